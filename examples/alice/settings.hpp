// SPDX-License-Identifier: Apache-2.0
// What `--set` changes in reko-alice. Units are cm, GeV and tesla.
#pragma once

#include "alice/detector.hpp"
#include "common/settings.hpp"

namespace alice {

struct Settings {
  int run = 1;  // of the LHC: 1, 2 or 3
  float bz = static_cast<float>(nominal_bz);
};

void register_settings(common::Settings& registry, Settings& settings);

}  // namespace alice
