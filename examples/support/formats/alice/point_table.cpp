// SPDX-License-Identifier: Apache-2.0
#include "support/formats/alice/point_table.hpp"

#include <utility>

#include "alice/detector.hpp"
#include "support/formats/alice/table_values.hpp"

namespace alice {

PointTable::PointTable(std::filesystem::path path) : path_(std::move(path)) {
  struct Column {
    enum : std::uint8_t { layer, x, y, z, event, time, version };
  };
  static_assert(its_radii.size() == trd_planes.size());
  common::InputFile file(path_);
  try {
    common::CsvReader table(file, {"layer", "x", "y", "z"}, {"event", "time", "format_version"});
    table.expect_units({{Column::x, "cm"}, {Column::y, "cm"}, {Column::z, "cm"}, {Column::time, "us"}});
    names_events_ = table.has_column(Column::event);
    for (std::size_t rows = 0; table.next(); ++rows) {
      if (rows == max_table_points) table.fail("there are more than 2^26 rows");
      table.require_whole_row();
      check_table_version(table, Column::version);
      auto& [points, times] = events_[names_events_ ? event_number_in(table, Column::event) : 0];
      points.layer.push_back(static_cast<std::uint8_t>(table.whole(Column::layer, 0, its_radii.size() - 1)));
      points.x.push_back(coordinate_in(table, Column::x));
      points.y.push_back(coordinate_in(table, Column::y));
      points.z.push_back(coordinate_in(table, Column::z));
      if (table.has(Column::time)) times.push_back(time_in(table, Column::time));
    }
  } catch (const common::FormatError& error) {
    throw common::InputError(path_, error.what());
  }
}

TimedPoints PointTable::take(std::optional<std::uint64_t> number, bool for_frame,
                             const std::filesystem::path& clusters) {
  const auto refusal = [&](const char* before, const char* after) {
    return common::InputError(path_, before + clusters.string() + after);
  };
  if (events_.empty()) return {};
  if (!names_events_ && std::exchange(was_taken_, true)) {
    throw refusal("the table needs the column event, to serve a further event in ", "");
  }
  if (!number && events_.size() > 1) {
    throw refusal("the table holds several events, and ", " has no number in a column event or in its name");
  }
  const auto found = names_events_ && number ? events_.find(*number) : events_.begin();
  if (found == events_.end()) return {};
  const auto& [points, times] = found->second;
  if (!for_frame) return {points, {}};
  if (times.size() != points.layer.size()) throw refusal("every hit needs a time, because ", " holds time frames");
  return found->second;
}

void write_point_rows(common::TableWriter& table, std::uint64_t id, const Points& points, double origin) {
  for (std::size_t i = 0; i < points.layer.size(); ++i) {
    table.add_row(id, int{points.layer[i]}, points.x[i], points.y[i], points.z[i],
                  points.time.empty() ? "" : common::number_text(origin + points.time[i]), table_version);
  }
}

}  // namespace alice
