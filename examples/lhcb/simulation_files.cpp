// SPDX-License-Identifier: Apache-2.0
#include "lhcb/simulation_files.hpp"

#include <optional>
#include <stdexcept>
#include <system_error>
#include <vector>

#include "common/errors.hpp"
#include "common/input_file.hpp"
#include "common/output_file.hpp"
#include "common/progress.hpp"
#include "common/report.hpp"
#include "common/text.hpp"
#include "lhcb/formats/bank_file.hpp"
#include "lhcb/formats/json_event.hpp"
#include "lhcb/formats/mdf_record.hpp"
#include "lhcb/formats/truth_files.hpp"
#include "lhcb/geometry.hpp"

namespace lhcb {
namespace {

namespace fs = std::filesystem;
using common::write_whole_file;

constexpr const char* manifest_name = "manifest.json";
constexpr const char* manifest_format = "reko-lhcb simulation";
constexpr int manifest_version = 1;
constexpr const char* bank_folder = "VP";
constexpr const char* mdf_name = "events.mdf";
constexpr std::uint32_t run_number = 1;

/// File names that differ by the event's index.
struct NumberedName {
  std::string_view prefix, suffix;

  [[nodiscard]] std::string of(std::uint32_t index) const {
    return std::string(prefix) + common::number_text(index) + std::string(suffix);
  }

  void find_in(const fs::path& folder, std::vector<fs::path>& files) const {
    std::error_code absent;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, absent)) {
      const std::string stem = entry.path().stem().string();
      const auto index =
          stem.starts_with(prefix) ? common::parse_number<std::uint32_t>(stem.substr(prefix.size())) : std::nullopt;
      if (index && entry.path().filename() == of(*index)) {
        files.push_back(entry.path());
      }
    }
  }
};

constexpr NumberedName raw_name{"1_", ".bin"};  // run_event
constexpr NumberedName json_name{"event_", ".json"};

void validate_request(const SimulationConfig& config, const std::string& format) {
  if (format != "bin" && format != "mdf" && format != "json") {
    throw common::UsageError("--format takes bin, mdf or json, not '" + format + "'");
  }
  try {
    validate(config);
  } catch (const std::invalid_argument& error) {
    throw common::UsageError(error.what());
  }
  if (format == "bin" && config.bank_version == 4) {
    throw common::UsageError("--bank-version 4 needs --format mdf, since a .bin file does not state its version");
  }
}

/// Removes the files of an earlier simulation, which would be read with the new ones.
void clear_folder(const fs::path& folder) {
  std::vector<fs::path> files;
  for (const char* name : {manifest_name, geometry_file_name, mdf_name}) {
    if (std::error_code absent; fs::exists(folder / name, absent)) {
      files.push_back(folder / name);
    }
  }
  json_name.find_in(folder, files);
  for (const char* subfolder : {bank_folder, particle_folder, vertex_folder}) {
    raw_name.find_in(folder / subfolder, files);
  }
  if (files.empty()) {
    return;
  }
  if (files.front().filename() != manifest_name ||
      common::read_whole_file(files.front()).find(manifest_format) == std::string::npos) {
    throw common::UsageError(files.front().string() + " is not from an earlier simulation; choose another --output");
  }
  for (std::size_t i = 1; i < files.size(); ++i) {
    fs::remove(files[i]);
  }
}

void write_manifest(const common::SimulateOptions& options, const SimulationConfig& config, const std::string& format,
                    bool complete) {
  common::Report manifest;
  manifest.set("/format", manifest_format);
  manifest.set("/format_version", manifest_version);
  manifest.set("/complete", complete);
  manifest.set("/events", options.events);
  manifest.set("/seed", options.seed);
  manifest.set("/event_format", format);
  manifest.set("/bank_version", config.bank_version);
  manifest.set("/pile_up", config.pile_up);
  manifest.set("/noise_pixels", config.noise_pixels);
  manifest.set("/hit_efficiency", config.hit_efficiency);
  write_whole_file(options.output / manifest_name, manifest.text());
}

}  // namespace

void write_simulation(const common::SimulateOptions& options, const SimulationConfig& config,
                      const std::string& format) {
  const fs::path& folder = options.output;
  validate_request(config, format);
  clear_folder(folder);
  write_manifest(options, config, format, false);
  const Geometry geometry = built_in_geometry();
  if (format != "json") {
    write_whole_file(folder / geometry_file_name, encode_geometry(geometry));
  }
  std::optional<common::OutputFile> mdf;
  if (format == "mdf") {
    mdf.emplace(folder / mdf_name);
  }
  common::Progress progress;
  for (std::uint32_t index = 0; index < options.events; ++index) {
    progress.show(index);
    const SimulatedEvent event = simulate_event(config, geometry, options.seed, index);
    if (format == "json") {
      write_whole_file(folder / json_name.of(index), encode_json_event(event.hits, &event.hit_truth));
      continue;
    }
    if (mdf) {
      mdf->write(encode_mdf_record(event.raw, {run_number, index}, true));
    } else {
      write_whole_file(folder / bank_folder / raw_name.of(index), encode_bank_file(event.raw));
    }
    write_whole_file(folder / particle_folder / raw_name.of(index), encode_particles(event.raw_truth));
    write_whole_file(folder / vertex_folder / raw_name.of(index), encode_vertices(event.raw_truth));
  }
  if (mdf) {
    mdf->commit();
  }
  write_manifest(options, config, format, true);
}

}  // namespace lhcb
