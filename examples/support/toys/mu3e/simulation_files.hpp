// SPDX-License-Identifier: Apache-2.0
// The command `simulate`.
#pragma once

#include <string>

#include "support/app/options.hpp"
#include "support/toys/mu3e/simulation.hpp"

namespace mu3e {

/// `format` is "binary" or "csv". Replaces an earlier simulation in the folder. Throws UsageError for a value out of
/// range, or files that are in the way.
void write_simulation(const common::SimulateOptions& options, const SimulationConfig& config,
                      const std::string& format);

}  // namespace mu3e
