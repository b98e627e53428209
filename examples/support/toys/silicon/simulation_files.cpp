// SPDX-License-Identifier: Apache-2.0
#include "support/toys/silicon/simulation_files.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <system_error>
#include <utility>
#include <vector>

#include "support/app/progress.hpp"
#include "support/formats/silicon/detector_file.hpp"
#include "support/formats/silicon/truth_files.hpp"
#include "support/formats/surfaces/detector_files.hpp"
#include "support/io/input_file.hpp"
#include "support/toys/silicon/layouts.hpp"
#include "support/toys/simulation_folder.hpp"

namespace silicon {
namespace {
namespace simulation_files {

namespace fs = std::filesystem;

constexpr const char* format = "reko-silicon simulation";
constexpr int generator_version = 1;
constexpr std::string_view prefix = "event";
constexpr int digits = 9;

std::string name_of(std::uint32_t index, const std::string& table) {
  std::string number = common::padded(common::number_text(index), digits);
  std::ranges::replace(number, ' ', '0');
  return std::string(prefix) + number + "-" + table + ".csv";
}

std::vector<fs::path> earlier_files(const fs::path& folder) {
  std::vector<fs::path> files{folder / detector_file_name, folder / field_file_name};
  std::error_code absent;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, absent)) {
    const std::string name = entry.path().filename().string();
    const auto index =
        common::parse_number<std::uint32_t>(name.starts_with(prefix) ? name.substr(prefix.size(), digits) : "");
    for (const char* table : {"hits", "labels", "particles"}) {
      if (index && name == name_of(*index, table)) files.push_back(entry.path());
    }
  }
  return files;
}

Detector detector_of(const SimulationRequest& request) try {
  validate(request.config);
  if (!(std::abs(request.bz) <= 50)) throw common::UsageError("--bz must be within 50 tesla");
  if (!request.layout.empty() && !request.detector.empty())
    throw common::UsageError("give either --layout or --detector, and not both");
  const FieldChoice field{request.field, static_cast<float>(request.bz)};
  if (!request.detector.empty()) return load_detector(request.detector, field).detector;
  Detector detector = request.layout.empty() ? built_in_layout() : built_in_layout(request.layout);
  if (auto map = field.read()) detector.field = std::move(*map);
  return detector;
} catch (const std::invalid_argument& error) {
  throw common::UsageError(error.what());
}

common::Report manifest_details(const SimulationRequest& request) {
  const SimulationConfig& config = request.config;
  common::Report details;
  details.set("/generator_version", generator_version);
  details.set("/layout", request.layout);
  details.set("/detector", request.detector);
  details.set("/field", request.field);
  details.set("/bz", request.bz);
  details.set("/pile_up", config.pile_up);
  details.set("/beam_x", config.beam_x);
  details.set("/beam_y", config.beam_y);
  details.set("/beam_z", config.beam_z);
  details.set("/efficiency", config.efficiency);
  details.set("/noise", config.noise);
  details.set("/dead_modules", config.dead_modules);
  details.set("/noisy_modules", config.noisy_modules);
  details.set("/noisy_hits", config.noisy_hits);
  return details;
}

}  // namespace simulation_files
}  // namespace

void write_simulation(const common::SimulateOptions& options, const SimulationRequest& request) {
  using namespace simulation_files;
  const Detector detector = detector_of(request);
  const Simulation simulation(detector, request.config, options.seed);
  const common::SimulationFolder output(options, format, manifest_details(request), earlier_files(options.output));
  write_modules(options.output / detector_file_name, detector.modules);
  surfaces::write_field_map(options.output / field_file_name, detector.field);
  common::Progress progress;
  for (std::uint32_t index = 0; index < options.events; ++index) {
    progress.show(index);
    const Event event = simulation.event(index);
    const fs::path file = options.output / name_of(index, "hits");
    if (event.truth) write_truth(file, *event.truth);
    write_hits(file, detector, event.data);
  }
  output.complete();
}

void check_manifest(const std::filesystem::path& file) {
  const std::string text = common::read_whole_file(file);
  if (text.find(simulation_files::format) != std::string::npos && text.find("\"complete\": false") != std::string::npos)
    throw common::FormatError("the simulation did not finish, so this folder lacks events; run simulate again");
  throw common::NotAnEvent("a manifest is not a table of hits");
}

}  // namespace silicon
