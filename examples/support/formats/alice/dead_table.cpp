// SPDX-License-Identifier: Apache-2.0
// The table of --dead.

#include "alice/dead_map.hpp"
#include "alice/detector.hpp"
#include "support/formats/alice/table_values.hpp"
#include "support/io/whole_table.hpp"

namespace alice {

DeadMap read_dead_map(const std::string& file) {
  enum Column : std::uint8_t { sector_column, first_row, last_row, y_low, y_high, version_column };
  constexpr std::size_t max_rows = 100'000;
  DeadMap map{file, {}};
  const auto add_row = [&](const common::CsvReader& table) {
    check_table_version(table, version_column);
    DeadRegion& region = map.regions.emplace_back();
    region.sector = static_cast<std::uint8_t>(table.whole(sector_column, 0, sector_count - 1));
    region.first_row = static_cast<std::uint8_t>(table.whole(first_row, 0, run1_layout.rows() - 1));
    region.last_row = static_cast<std::uint8_t>(table.whole(last_row, region.first_row, run1_layout.rows() - 1));
    region.y_low = table.has(y_low) ? coordinate_in(table, y_low) : -max_coordinate;
    region.y_high =
        table.has(y_high) ? value_within(table, y_high, region.y_low, max_coordinate, " cm") : max_coordinate;
  };
  common::read_whole_table(file, {"sector", "first_row", "last_row"}, {"y_low", "y_high", "format_version"}, max_rows,
                           add_row, /*may_be_empty=*/true);
  return map;
}

}  // namespace alice
