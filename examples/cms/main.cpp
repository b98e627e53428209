// SPDX-License-Identifier: Apache-2.0
// reko-cms: clusters in CMS's strip tracker, from FED buffers or digis.

#include <memory>
#include <string>

#include "support/app/cms/driver.hpp"
#include "support/app/command_line.hpp"
#include "support/app/run.hpp"
#include "support/app/stream.hpp"
#include "support/io/parallel.hpp"
#include "support/toys/cms/simulation_files.hpp"

int main(int argc, char** argv) {
  cms::Settings settings;
  std::string conditions_file, geometry_file;
  cms::SimulationRequest simulation;

  common::Program program;
  program.name = "reko-cms";
  program.description = "Finds clusters in CMS's silicon strip tracker.";
  program.input_help =
      "FED buffers (.fed, or the DAQ's .raw), tables of digis (.csv) or folders of them, compressed or not";
  program.default_batch = common::Runtime::on_device() ? 32 : 2 * common::file_threads();
  program.default_streams = common::Runtime::on_device() ? 4 : 1;
  cms::register_settings(program.settings, settings);

  program.run_options = {
      {"--conditions", "FILE", "For FED buffers; by default conditions.csv in each input's folder or the one above",
       &conditions_file},
      {"--geometry", "FILE", "Add global positions, from this table; 'approximate' takes a rough built-in one",
       &geometry_file}};
  program.run = [&](const common::RunOptions& options) {
    const common::Runtime runtime;
    settings.positions = !geometry_file.empty();
    common::check_settings(settings);
    const auto geometry = settings.positions ? std::make_unique<const cms::Geometry>(geometry_file) : nullptr;
    cms::ConditionsFinder conditions(conditions_file, geometry.get(), settings.thickness);
    common::RunLog log(options, cms::Driver::more_event_columns);
    cms::Driver driver(settings, std::move(conditions), geometry.get(), log);
    return common::run(driver, log, options, program.settings);
  };

  program.simulate_options = {
      {"--format", "NAME", "fed or lite for FED buffers, as CMS simulates or records them; csv for digis",
       &simulation.format},
      {"--pile-up", "MEAN", "Collisions in an event, beside the hard one", &simulation.pile_up}};
  program.simulate = [&](const common::SimulateOptions& options) { cms::write_simulation(options, simulation); };
  return common::run_program(program, argc, argv);
}
