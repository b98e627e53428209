// SPDX-License-Identifier: Apache-2.0
// The command `simulate`.
#pragma once

#include <filesystem>
#include <string>

#include "support/app/options.hpp"
#include "support/toys/silicon/simulation.hpp"

namespace silicon {

struct SimulationRequest {
  SimulationConfig config{};
  std::string layout{};             // a built-in one; with no `detector` either, the default
  std::string detector{}, field{};  // files
  double bz = 0;
};

/// Throws UsageError for a wrong request, and InputError for a wrong file.
void write_simulation(const common::SimulateOptions& options, const SimulationRequest& request);

inline bool is_manifest(const std::filesystem::path& file) { return file.filename() == "manifest.json"; }

/// Each event has files of its own, so only the manifest tells that some are missing. Throws FormatError if it does,
/// and NotAnEvent otherwise.
[[noreturn]] void check_manifest(const std::filesystem::path& file);

}  // namespace silicon
