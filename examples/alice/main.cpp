// SPDX-License-Identifier: Apache-2.0
// reko-alice: tracks in ALICE's time projection chamber, from clusters.

#include <optional>
#include <stdexcept>
#include <string>
#include <utility>

#include "support/app/alice/driver.hpp"
#include "support/app/command_line.hpp"
#include "support/app/run.hpp"
#include "support/app/stream.hpp"
#include "support/toys/alice/simulation_files.hpp"

int main(int argc, char** argv) {
  alice::Settings settings{.vertices = true};
  alice::SliceLimits slices;
  std::string reference_folder, its_file, trd_file, map_file, dead_file;
  alice::SimulationRequest simulation;

  common::Program program;
  program.name = "reko-alice";
  program.description = "Finds, merges and fits tracks in ALICE's time projection chamber.";
  program.input_help =
      "Events or time frames, as tables (.csv) or in binary form (.tpc), or folders of them, compressed or not";
  program.default_batch = common::Runtime::on_device() ? 256 : 16;
  program.default_streams = common::Runtime::on_device() ? 4 : 1;
  alice::register_settings(program.settings, settings);
  alice::register_settings(program.settings, slices);

  program.run_options = {
      {"--reference", "FOLDER", "Compare with ALICE's own tracks, in its events.csv and tracks.csv", &reference_folder},
      {"--its", "FILE", "Hits of the silicon tracker, as a table; by default NAME.its.csv beside each input",
       &its_file},
      {"--trd", "FILE", "Hits of the TRD, as a table; by default NAME.trd.csv beside each input", &trd_file},
      {"--map", "FILE", "Distortions and gains; by default NAME.map beside each input", &map_file},
      {"--dead", "FILE", "A table of dead regions, in which a track then has no misses", &dead_file}};
  program.run = [&](const common::RunOptions& options) {
    // Plain tables would hide gzipped ones, even though they replace nothing.
    if (std::error_code absent; std::filesystem::equivalent(reference_folder, options.output, absent)) {
      throw common::UsageError("--output would replace the tables of --reference; choose another folder");
    }
    try {
      alice::slice_config(slices, settings.drift_velocity);
    } catch (const std::invalid_argument& error) {
      throw common::UsageError(error.what());
    }
    if (!dead_file.empty()) settings.dead = alice::read_dead_map(dead_file);
    const common::Runtime runtime;
    common::check_settings(settings);
    std::optional<alice::Reference> reference;
    if (!reference_folder.empty()) reference = alice::read_reference(reference_folder);
    alice::SideInputs side = alice::SideInputs::read(its_file, trd_file, map_file);
    common::RunLog log(options, alice::Driver::more_event_columns);
    alice::Driver driver(settings, slices, program.settings, std::move(side), std::move(reference), log);
    return common::run(driver, log, options, program.settings);
  };

  program.simulate_options = {
      {"--system", "NAME", "pp, pbpb (minimum bias) or central (Pb-Pb)", &simulation.system},
      {"--dn-deta", "MEAN", "Charged primaries in a unit of eta, as a Poisson count, in place of the system's",
       &simulation.dn_deta},
      {"--pile-up", "MEAN", "Other collisions within 100 us either side; by default 6 in pp and 0.2 in Pb-Pb",
       &simulation.pile_up},
      {"--run", "N", "Run of the LHC: 1 or 2 (159 rows), or 3 (152)", &simulation.run},
      {"--bz", "TESLA", "Field at the centre; 0 for none", &simulation.bz},
      {"--rate", "KHZ", "Make time frames, which --events then counts, at this rate of collisions; 50 if left out",
       &simulation.rate},
      {"--length", "MS", "Make time frames with collisions for this long; 1 if left out", &simulation.length},
      {"--distortions", "CM", "Distort frames by up to this, 5 at most, and write their map", &simulation.distortions},
      {"--alone", "", "Write each collision of the frames as a triggered event, with no pile-up", &simulation.alone},
      {"--no-truth", "", "Write no truth, as long frames need", &simulation.no_truth},
      {"--format", "NAME", "binary or csv", &simulation.format}};
  program.simulate = [&](const common::SimulateOptions& options) { alice::write_simulation(options, simulation); };
  return common::run_program(program, argc, argv);
}
