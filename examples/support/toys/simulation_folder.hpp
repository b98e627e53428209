// SPDX-License-Identifier: Apache-2.0
// The folder that `simulate` writes, with the manifest.json that says what it holds.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "support/app/options.hpp"
#include "support/app/report.hpp"

namespace common {

class SimulationFolder {
 public:
  /// Removes `old_files`, which would be read with the new ones, and writes a manifest that says "not complete".
  /// Throws UsageError if any of them exists without a manifest of this `format`.
  SimulationFolder(SimulateOptions options, std::string format, Report details,
                   const std::vector<std::filesystem::path>& old_files);

  void complete() const { write_manifest(true); }

 private:
  void write_manifest(bool complete) const;

  SimulateOptions options_;
  std::string format_;
  Report details_;
};

}  // namespace common
