// SPDX-License-Identifier: Apache-2.0
// The sensors that are declared dead.
#pragma once

#include <bitset>
#include <string>

#include "lhcb/detector.hpp"

namespace lhcb {

struct DeadMap {
  std::string file;  // empty if there is no map
  std::bitset<sensor_count> sensors;
};

/// From a table. Throws common::InputError.
DeadMap read_dead_map(const std::string& file);

}  // namespace lhcb
