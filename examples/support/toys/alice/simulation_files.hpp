// SPDX-License-Identifier: Apache-2.0
// The command `simulate`.
#pragma once

#include <string>

#include "alice/detector.hpp"
#include "support/app/options.hpp"

namespace alice {

struct SimulationRequest {
  std::string system = "pp";         // or "pbpb" or "central"
  std::string dn_deta{}, pile_up{};  // numbers, or empty for the system's own
  std::string format = "binary";     // or "csv"
  int run = 1;
  double bz = nominal_bz;
  std::string rate{}, length{};  // kHz and ms; either asks for time frames
  std::string distortions{};     // cm
  bool alone = false;            // the frames' collisions as triggered events
  bool no_truth = false;
};

/// Replaces an earlier simulation in the folder. Throws UsageError for a wrong request, or files that are in the way.
void write_simulation(const common::SimulateOptions& options, const SimulationRequest& request);

}  // namespace alice
