// SPDX-License-Identifier: Apache-2.0
#include "support/toys/simulation_folder.hpp"

#include <system_error>
#include <utility>

#include "support/io/errors.hpp"
#include "support/io/input_file.hpp"
#include "support/io/output_file.hpp"

namespace common {
namespace {

namespace fs = std::filesystem;

constexpr const char* manifest_name = "manifest.json";
constexpr int manifest_version = 1;

bool is_there(const fs::path& file) {
  std::error_code absent;
  return fs::exists(file, absent);
}

}  // namespace

SimulationFolder::SimulationFolder(SimulateOptions options, std::string format, Report details,
                                   const std::vector<fs::path>& old_files)
    : options_(std::move(options)), format_(std::move(format)), details_(std::move(details)) {
  const fs::path manifest = options_.output / manifest_name;
  const auto refuse_if_there = [](const fs::path& file) {
    if (is_there(file)) throw UsageError(file.string() + " is not from an earlier simulation; choose another --output");
  };
  if (!is_there(manifest) || read_whole_file(manifest).find(format_) == std::string::npos) {
    refuse_if_there(manifest);
    for (const fs::path& file : old_files) refuse_if_there(file);
  }
  write_manifest(false);
  for (const fs::path& file : old_files) fs::remove(file);
}

void SimulationFolder::write_manifest(bool complete) const {
  Report manifest;
  manifest.set("/format", format_);
  manifest.set("/format_version", manifest_version);
  manifest.set("/complete", complete);
  manifest.set("/events", options_.events);
  manifest.set("/seed", options_.seed);
  manifest.append(details_);
  write_whole_file(options_.output / manifest_name, manifest.text());
}

}  // namespace common
