// SPDX-License-Identifier: Apache-2.0
// The command `simulate`.
#pragma once

#include <string>

#include "alice/detector.hpp"
#include "common/options.hpp"

namespace alice {

struct SimulationRequest {
  std::string system = "pp";      // or "pbpb" or "central"
  std::string dn_deta, pile_up;   // numbers, or empty for the system's own
  std::string format = "binary";  // or "csv"
  int run = 1;
  double bz = nominal_bz;
};

/// Replaces an earlier simulation in the folder. Throws UsageError for a wrong request, or files that are in the way.
void write_simulation(const common::SimulateOptions& options, const SimulationRequest& request);

}  // namespace alice
