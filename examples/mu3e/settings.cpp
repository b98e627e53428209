// SPDX-License-Identifier: Apache-2.0
#include "mu3e/settings.hpp"

namespace mu3e {

void register_settings(common::Settings& registry, Settings& s) {
  registry.add("bz", s.bz, "T", "The field");
  registry.add("tracks", s.tracks, "", "List the tracks, in a second pass, if there is --output or truth");
}

}  // namespace mu3e
