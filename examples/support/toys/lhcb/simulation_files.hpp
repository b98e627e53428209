// SPDX-License-Identifier: Apache-2.0
// The command `simulate`.
#pragma once

#include <string>

#include "support/app/options.hpp"
#include "support/toys/lhcb/simulation.hpp"

namespace lhcb {

/// Writes events with their truth, in the layout that `run` reads; `format` is bin, mdf, retina or json. Replaces an
/// earlier simulation in the folder, and nothing else. Throws common::UsageError before writing anything.
void write_simulation(const common::SimulateOptions& options, SimulationConfig config, const std::string& format);

}  // namespace lhcb
