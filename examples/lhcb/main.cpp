// SPDX-License-Identifier: Apache-2.0
// reko-lhcb: VELO tracks and primary vertices from raw banks or clusters.

#include <string>

#include "support/app/command_line.hpp"
#include "support/app/lhcb/driver.hpp"
#include "support/app/run.hpp"
#include "support/app/stream.hpp"
#include "support/toys/lhcb/simulation_files.hpp"

int main(int argc, char** argv) {
  lhcb::Settings settings = lhcb::default_settings();
  std::string geometry_file;
  std::string dead_file;
  std::string model_file;
  std::string model_join;
  lhcb::SimulationConfig simulation;
  std::string format = "bin";

  common::Program program;
  program.name = "reko-lhcb";
  program.description = "Finds and fits tracks and primary vertices in LHCb's VELO.";
  program.input_help = "JSON events, raw banks (.bin, .mdf) or folders of them, compressed or not";
  program.default_batch = common::Runtime::on_device() ? 2048 : 256;
  program.default_streams = common::Runtime::on_device() ? 4 : 1;
  lhcb::register_settings(program.settings, settings);

  program.run_options = {
      {"--geometry", "FILE", "For raw banks; by default velo_geometry.bin in each input's folder or the one above",
       &geometry_file},
      {"--dead", "FILE", "A table of dead modules and sensors, which tracks then step over", &dead_file},
      {"--model", "FILE",
       "PVFinder's weights, in place of those trained on the toy: safetensors, pvfinder_model.json, or Allen's "
       "cnn_weights.bin with "
       "fc_weights.bin beside it",
       &model_file},
      {"--model-join", "NAME", "none, add or concatenate: the skip connections of a --model that does not record them",
       &model_join}};
  program.run = [&](const common::RunOptions& options) {
    settings.details = options.details;
    if (!model_file.empty()) {
      settings.vertices.model = lhcb::read_model(model_file, model_join);
    } else if (!model_join.empty()) {
      throw common::UsageError("--model-join needs --model");
    }
    if (!dead_file.empty()) settings.dead = lhcb::read_dead_map(dead_file);
    const common::Runtime runtime;
    common::check_settings(settings, nullptr);
    lhcb::GeometryFinder geometries(geometry_file);
    common::RunLog log(options, lhcb::Driver::more_event_columns);
    lhcb::Driver driver(settings, program.settings, std::move(geometries), log);
    if (log.job().ranks() > 1) driver.agree_on_beam(options.inputs);
    return common::run(driver, log, options, program.settings);
  };

  program.simulate_options = {
      {"--format", "NAME", "bin or mdf for super-pixel banks; retina for an MDF of Retina banks; json for clusters",
       &format},
      {"--bank-version", "N", "2, 3 or, in an MDF, 4", &simulation.bank_version},
      {"--pile-up", "MEAN", "Collisions in an event", &simulation.pile_up}};
  program.simulate = [&](const common::SimulateOptions& options) {
    lhcb::write_simulation(options, simulation, format);
  };
  return common::run_program(program, argc, argv);
}
