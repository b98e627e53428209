// SPDX-License-Identifier: Apache-2.0
// reko-mu3e: Mu3e's online selection of frames that may hold a muon's decay to three electrons.

#include <string>

#include "support/app/command_line.hpp"
#include "support/app/mu3e/driver.hpp"
#include "support/app/run.hpp"
#include "support/app/stream.hpp"
#include "support/toys/mu3e/simulation_files.hpp"

int main(int argc, char** argv) {
  mu3e::Settings settings;
  mu3e::SimulationConfig simulation;
  std::string format = "binary";

  common::Program program;
  program.name = "reko-mu3e";
  program.description =
      "Keeps the frames of Mu3e that may hold a muon's decay to three electrons. An event is a frame of 64 ns.";
  program.input_help = "Hits as tables (.csv) or in chunks (.chunks), or folders of them, compressed or not";
  program.default_batch = common::Runtime::on_device() ? 262'144 : 16'384;
  program.default_streams = common::Runtime::on_device() ? 4 : 1;
  mu3e::register_settings(program.settings, settings);

  program.run = [&](const common::RunOptions& options) {
    const common::Runtime runtime;
    common::check_settings(settings);
    common::RunLog log(options, mu3e::Driver::more_event_columns);
    mu3e::Driver driver(settings, options, log);
    return common::run(driver, log, options, program.settings);
  };

  program.simulate_options = {
      {"--rate", "PER_SECOND", "Muons that stop in the target", &simulation.rate},
      {"--signal", "SHARE", "Frames that also hold one decay to three electrons, from 0 to 1", &simulation.signal},
      {"--tails", "SHARE", "Deflections that are three times wider, such as 0.03", &simulation.tails},
      {"--efficiency", "SHARE", "Crossings of a pixel layer that give a hit", &simulation.efficiency},
      {"--noise", "MEAN", "Noise hits in a frame", &simulation.noise},
      {"--format", "NAME", "binary or csv", &format}};
  program.simulate = [&](const common::SimulateOptions& options) {
    mu3e::write_simulation(options, simulation, format);
  };
  return common::run_program(program, argc, argv);
}
