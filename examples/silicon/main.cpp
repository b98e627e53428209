// SPDX-License-Identifier: Apache-2.0
// reko-silicon: tracks and primary vertices in a silicon tracker with barrels and discs.

#include <stdexcept>
#include <string>

#include "support/app/command_line.hpp"
#include "support/app/run.hpp"
#include "support/app/silicon/driver.hpp"
#include "support/app/stream.hpp"
#include "support/toys/silicon/simulation_files.hpp"

int main(int argc, char** argv) {
  silicon::Settings settings;
  std::string detector_file;
  std::string field_file;
  silicon::SimulationRequest request;
  silicon::SimulationConfig& toy = request.config;

  common::Program program;
  program.name = "reko-silicon";
  program.description = "Finds and fits tracks and primary vertices in a silicon tracker with barrels and discs.";
  program.input_help =
      "Tables of one event's hits, as TrackML's event*-hits.csv, or folders of them, compressed or not";
  program.default_batch = common::Runtime::on_device() ? 16 : 2;
  program.default_streams = common::Runtime::on_device() ? 4 : 1;
  silicon::register_settings(program.settings, settings);

  program.run_options = {
      {"--detector", "FILE", "The table of modules; by default detectors.csv in each input's folder or the one above",
       &detector_file},
      {"--field", "FILE", "A field map; by default field.csv beside the table of modules, or else TrackML's field",
       &field_file}};
  program.run = [&](const common::RunOptions& options) {
    try {
      silicon::validate(settings);
    } catch (const std::invalid_argument& error) {
      throw common::UsageError(error.what());
    }
    const silicon::DetectorFinder detectors(options.inputs, detector_file, {field_file, settings.bz}, settings.pipe);
    const common::Runtime runtime;
    common::RunLog log(options, silicon::Driver::more_event_columns);
    silicon::Driver driver(settings, detectors, log);
    return common::run(driver, log, options, program.settings);
  };

  program.simulate_options = {
      {"--pileup", "MEAN", "Collisions in an event", &toy.pile_up},
      {"--pile-up", "MEAN", "The same", &toy.pile_up},
      {"--layout", "NAME", "A built-in detector: wide, which is the default, or compact", &request.layout},
      {"--detector", "FILE", "A table of modules, in place of that", &request.detector},
      {"--field", "FILE", "A field map, in place of the detector's", &request.field},
      {"--bz", "TESLA", "A uniform field, likewise; 0 for the detector's", &request.bz},
      {"--beam-x", "MM", "The middle of the beam region", &toy.beam_x},
      {"--beam-y", "MM", "Likewise", &toy.beam_y},
      {"--beam-z", "MM", "Likewise", &toy.beam_z},
      {"--efficiency", "SHARE", "Crossings of a module that give a hit", &toy.efficiency},
      {"--noise", "SHARE", "Hits that are noise", &toy.noise},
      {"--dead-modules", "SHARE", "Modules that give no hits", &toy.dead_modules},
      {"--noisy-modules", "SHARE", "Modules that give --noisy-hits more", &toy.noisy_modules},
      {"--noisy-hits", "MEAN", "On each of those, in an event", &toy.noisy_hits}};
  program.simulate = [&](const common::SimulateOptions& options) { silicon::write_simulation(options, request); };
  return common::run_program(program, argc, argv);
}
