// SPDX-License-Identifier: Apache-2.0
// Hits of the ITS or of the TRD as a table.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <vector>

#include "support/app/alice/event.hpp"
#include "support/io/table.hpp"

namespace alice {

inline constexpr const char* point_columns = "event,layer,x,y,z,time,format_version";
inline constexpr std::size_t max_table_points = std::size_t{1} << 26U;

struct TimedPoints {
  Points points;             // without times
  std::vector<double> time;  // empty unless read for a frame
};

/// It is held whole, so its rows may come in any order.
class PointTable {
 public:
  /// Throws InputError.
  explicit PointTable(std::filesystem::path path);

  /// The hits of the event or frame with this number; none if the table does not name it. A table with no `event`
  /// serves only the first call, and one with several events needs a number. Throws InputError, naming `clusters`, if
  /// the hits cannot be told, or if those of a frame lack a time.
  TimedPoints take(std::optional<std::uint64_t> number, bool for_frame, const std::filesystem::path& clusters);

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] std::size_t events() const { return events_.size(); }

 private:
  std::filesystem::path path_;
  std::map<std::uint64_t, TimedPoints> events_;
  bool names_events_ = false;
  bool was_taken_ = false;
};

/// To a table with point_columns. Times count from `origin`, and stay empty if there are none.
void write_point_rows(common::TableWriter& table, std::uint64_t id, const Points& points, double origin = 0);

}  // namespace alice
