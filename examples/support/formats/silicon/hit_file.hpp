// SPDX-License-Identifier: Apache-2.0
// TrackML's table of one event's hits. docs/silicon-files.md has the columns.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <unordered_map>
#include <vector>

#include "support/app/silicon/event.hpp"
#include "support/io/errors.hpp"
#include "support/scoring/silicon/truth.hpp"

namespace common {
class CsvReader;
}

namespace silicon {

inline constexpr std::size_t max_event_hits = std::size_t{1} << 23U;

struct Event {
  Hits data{};
  std::optional<Truth> truth{};
  std::filesystem::path source{};
  bool damaged = false;  // it then has no hits and no truth
};

class HitReader {
 public:
  /// `detector` must outlive this object.
  explicit HitReader(const Detector& detector);

  /// With the truth that lies beside the file, if any. A wrong row damages the event, and goes to `on_problem`, as does
  /// wrong truth. Throws InputError, FormatError or NotAnEvent if there is no table of hits. Any thread may call it.
  [[nodiscard]] Event read(const std::filesystem::path& file, const common::ProblemSink& on_problem) const;

 private:
  [[nodiscard]] Hit read_row(const common::CsvReader& table) const;

  const Detector* detector_;
  std::unordered_map<std::uint64_t, reko::Index> rows_;  // by module_key
};

/// Throws as HitReader::read does, unless the file starts as a table of hits.
void require_hit_table(const std::filesystem::path& file);

/// False for the tables that go with hits, by their names, and for what is no table.
bool may_hold_hits(const std::filesystem::path& file);

/// hit_id counts from 1.
void write_hits(const std::filesystem::path& file, const Detector& detector, const Hits& hits);

}  // namespace silicon
