// SPDX-License-Identifier: Apache-2.0
#include "alice/settings.hpp"

namespace alice {

void register_settings(common::Settings& registry, Settings& settings) {
  registry.add("run", settings.run, "", "Run of the LHC, for the rows and errors: 1 or 2 (159 rows), or 3 (152)");
  registry.add("bz", settings.bz, "T", "Field at the centre; 0 for none");
}

}  // namespace alice
