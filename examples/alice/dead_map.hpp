// SPDX-License-Identifier: Apache-2.0
// The parts of the TPC that are declared dead.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace alice {

struct DeadRegion {
  std::uint8_t sector = 0, first_row = 0, last_row = 0;  // rows that an event's run lacks are ignored
  float y_low = 0, y_high = 0;                           // cm, in the sector's frame
};

struct DeadMap {
  std::string file;  // empty if there is no map
  std::vector<DeadRegion> regions;
};

/// From a table. Throws common::InputError.
DeadMap read_dead_map(const std::string& file);

}  // namespace alice
