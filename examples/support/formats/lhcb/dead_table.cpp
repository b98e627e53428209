// SPDX-License-Identifier: Apache-2.0
// The table of --dead.

#include <cstdint>

#include "lhcb/dead_map.hpp"
#include "support/io/whole_table.hpp"

namespace lhcb {

DeadMap read_dead_map(const std::string& file) {
  enum Column : std::uint8_t { module, sensor, version };
  constexpr std::size_t max_rows = 100'000;
  DeadMap map{file, {}};
  const auto add_row = [&](const common::CsvReader& table) {
    common::check_table_version(table, version, 1);
    const std::int64_t first = sensors_per_module * table.whole(module, 0, module_count - 1);
    for (int own = 0; own < sensors_per_module; ++own) {
      if (!table.has(sensor) || table.whole(sensor, 0, sensors_per_module - 1) == own) map.sensors.set(first + own);
    }
  };
  common::read_whole_table(file, {"module"}, {"sensor", "format_version"}, max_rows, add_row, /*may_be_empty=*/true);
  return map;
}

}  // namespace lhcb
