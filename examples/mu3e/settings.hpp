// SPDX-License-Identifier: Apache-2.0
// What `--set` changes in reko-mu3e. Units are mm, MeV and tesla.
#pragma once

#include "common/settings.hpp"
#include "mu3e/detector.hpp"

namespace mu3e {

struct Settings {
  float bz = static_cast<float>(nominal_bz);
  bool tracks = true;  // false: no chunk wants tracks, even for tables or scoring
};

void register_settings(common::Settings& registry, Settings& settings);

}  // namespace mu3e
