// SPDX-License-Identifier: Apache-2.0
#include "support/toys/lhcb/simulation_files.hpp"

#include <optional>
#include <stdexcept>
#include <system_error>
#include <vector>

#include "support/app/progress.hpp"
#include "support/formats/lhcb/bank_file.hpp"
#include "support/formats/lhcb/geometry.hpp"
#include "support/formats/lhcb/json_event.hpp"
#include "support/formats/lhcb/mdf_record.hpp"
#include "support/formats/lhcb/truth_files.hpp"
#include "support/io/errors.hpp"
#include "support/io/output_file.hpp"
#include "support/io/table.hpp"
#include "support/io/text.hpp"
#include "support/toys/simulation_folder.hpp"

namespace lhcb {
namespace {

namespace fs = std::filesystem;
using common::write_whole_file;

constexpr const char* bank_folder = "VP";
constexpr const char* mdf_name = "events.mdf";
constexpr const char* collisions_name = "collisions.csv";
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
  if (format != "bin" && format != "mdf" && format != "retina" && format != "json") {
    throw common::UsageError("--format takes bin, mdf, retina or json, not '" + format + "'");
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

std::vector<fs::path> earlier_files(const fs::path& folder) {
  std::vector<fs::path> files{folder / geometry_file_name, folder / mdf_name, folder / collisions_name};
  json_name.find_in(folder, files);
  for (const char* subfolder : {bank_folder, particle_folder, vertex_folder}) {
    raw_name.find_in(folder / subfolder, files);
  }
  return files;
}

common::Report describe(const SimulationConfig& config, const std::string& format) {
  common::Report details;
  details.set("/generator_version", generator_version);
  details.set("/event_format", format);
  details.set("/bank_version", config.bank_version);
  details.set("/pile_up", config.pile_up);
  details.set("/noise_pixels", config.noise_pixels);
  details.set("/hit_efficiency", config.hit_efficiency);
  return details;
}

void add_collisions(std::uint32_t index, const SimulatedEvent& event, common::TableWriter& table) {
  for (std::size_t i = 0; i < event.fast_primaries.size(); ++i) {
    const Vertex& vertex = event.hit_truth.vertices[i];
    table.add_row(index, vertex.x, vertex.y, vertex.z, vertex.tracks, event.fast_primaries[i]);
  }
}

}  // namespace

void write_simulation(const common::SimulateOptions& options, SimulationConfig config, const std::string& format) {
  const fs::path& folder = options.output;
  validate_request(config, format);
  config.retina = format == "retina";
  const common::SimulationFolder output(options, "reko-lhcb simulation", describe(config, format),
                                        earlier_files(folder));
  const Geometry geometry = built_in_geometry();
  if (format != "json") {
    write_whole_file(folder / geometry_file_name, encode_geometry(geometry));
  }
  std::optional<common::OutputFile> mdf;
  if (format == "mdf" || config.retina) {
    mdf.emplace(folder / mdf_name);
  }
  common::TableWriter collisions(folder / collisions_name, "event,x,y,z,particles,fast_primaries");
  common::Progress progress;
  for (std::uint32_t index = 0; index < options.events; ++index) {
    progress.show(index);
    const SimulatedEvent event = simulate_event(config, geometry, options.seed, index);
    add_collisions(index, event, collisions);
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
  collisions.file().commit();
  output.complete();
}

}  // namespace lhcb
