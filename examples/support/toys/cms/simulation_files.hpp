// SPDX-License-Identifier: Apache-2.0
// The command `simulate`.
#pragma once

#include <string>

#include "support/app/options.hpp"

namespace cms {

struct SimulationRequest {
  double pile_up = 70;
  std::string format = "fed";  // or "lite" or "csv"
};

/// Replaces an earlier simulation in the folder. Throws UsageError for a wrong request, or files that are in the way.
void write_simulation(const common::SimulateOptions& options, const SimulationRequest& request);

}  // namespace cms
