// SPDX-License-Identifier: Apache-2.0
#include <string>

#include <reko/nn/pvfinder.hpp>

#include "lhcb/settings.hpp"

namespace lhcb {
namespace {

void register_vertex_settings(common::Settings& registry, VertexSettings& settings) {
  reko::BeamlineFinderConfig& beamline = settings.beamline;
  registry.add("beamline", settings.runs.beamline, "", "Run the beam-line finder of primary vertices");
  registry.add("beamline_max_chi2", beamline.max_beam_chi2, "", "Limit on a track's distance from the beam");
  registry.add("beamline_max_sigma_z", beamline.collisions.max_sigma_z, "mm", "Limit on a track's error in z");
  registry.add("beamline_min_tracks", beamline.collisions.min_tracks, "", "A seed must have more tracks");
  registry.add("beamline_gas_max_sigma_z", beamline.gas.max_sigma_z, "mm", "That limit below z = -341 mm");
  registry.add("beamline_gas_min_tracks", beamline.gas.min_tracks, "", "That number below z = -341 mm");
  registry.add("beamline_min_dip", beamline.min_dip_density, "1/mm", "Depth of a dip that parts two seeds");

  reko::PeakConfig& peaks = settings.peaks;
  registry.add("pvfinder", settings.runs.pvfinder, "", "Run PVFinder, the neural finder of primary vertices");
  registry.add("pvfinder_bf16", settings.bf16, "", "Compute in BF16, not FP32; faster with tensor cores only");
  registry.add("pvfinder_grid_start", peaks.grid_start, "mm", "Where PVFinder's bin 0 starts");
  registry.add("pvfinder_gas_below_z", peaks.gas.below_z, "mm", "Below this z PVFinder sees all lengths scaled down");
  registry.add("pvfinder_gas_scale", peaks.gas.scale, "", "by this factor");
  registry.add("peak_threshold", peaks.threshold, "", "Height from which a bin of PVFinder's belongs to a peak");
  registry.add("peak_min_integral", peaks.min_integral, "", "Least sum of a peak's bins");
  registry.add("peak_min_width", peaks.min_width, "", "Least number of a peak's bins");
  registry.add("peak_split_drop", peaks.split_drop, "", "A peak ends at a rise after a fall by more than this");
  registry.add("peak_split_ratio", peaks.split_ratio, "", "and by more than this factor");

  reko::VertexFitConfig& fit = settings.fit;
  registry.add("vertex_max_chi2", fit.max_chi2, "", "Limit on a track's distance from a vertex, for both finders");
  registry.add("vertex_half_weight_chi2", fit.half_weight_chi2, "", "Distance at which a track has half its weight");
  registry.add("vertex_max_steps", fit.max_steps, "", "Most steps of a vertex's fit");
  registry.add("vertex_min_tracks", fit.min_tracks, "", "Least number of a vertex's tracks");
  registry.add("vertex_gas_min_tracks", fit.gas_min_tracks, "", "That number below z = -341 mm");
  registry.add("vertex_max_radius2", fit.max_radius2, "mm^2", "Limit on a vertex's squared distance from the beam");
  registry.add("vertex_min_separation", fit.min_separation_chi2, "", "Least chi2 in z between two vertices");
}

}  // namespace

Settings tracking_settings() {
  return {.search = {.seed = {.base = 0.24F, .angle = 1.9e-3F, .most = 0.7F},
                     .follow = {.base = 0.22F, .angle = 3.0e-3F, .most = 0.6F},
                     .three_hit = {.base = 0.04F, .angle = 1.3e-3F, .most = 0.3F},
                     .phi_penalty = 1.0F,
                     .max_skipped_layers = 1},
          .fit = {.hit_error = 0.0125F, .scattering = 1e-4F, .slope_scattering = 2.6457513e-3F}};
}

Settings default_settings() {
  Settings settings = tracking_settings();
  // The peaks' cuts suit the built-in model. The wide grid ends at z = 760 mm, beyond the last module.
  settings.vertices = {
      .runs = {true, true},
      .model = built_in_model(),
      .bf16 = reko::nn::has_tensor_cores<Kokkos::DefaultExecutionSpace>,
      .peaks = {.min_integral = 1.1F, .grid_start = -200, .max_intervals = reko::PvGrid::wide_intervals}};
  return settings;
}

void register_settings(common::Settings& registry, Settings& settings) {
  const auto add_cut = [&](const std::string& name, reko::ScatterCut& cut, const std::string& what) {
    registry.add(name + "_base", cut.base, "mm", "Limit on " + what + ", for a short step in z");
    registry.add(name + "_angle", cut.angle, "rad", "How that limit grows with the step");
    registry.add(name + "_most", cut.most, "mm", "The most that it grows to");
  };
  registry.add("prefer_super_pixels", settings.prefer_super_pixels, "",
               "Cluster a record's super-pixels, even if it has Retina clusters");
  add_cut("seed", settings.search.seed, "the distance of a seed's third hit from its line");
  add_cut("follow", settings.search.follow, "the distance of a track's next hit from its line");
  add_cut("three_hit", settings.search.three_hit, "the residuals of a three-hit track");
  registry.add("phi_penalty", settings.search.phi_penalty, "1/rad^2",
               "Share of a seed's limit that a turn in phi uses up");
  registry.add("max_skipped_layers", settings.search.max_skipped_layers, "",
               "Module pairs that a track may miss in a row");
  registry.add("hit_error", settings.fit.hit_error, "mm", "Error of a hit in x and y");
  registry.add("scattering", settings.fit.scattering, "rad", "Scattering at each hit");
  registry.add("slope_scattering", settings.fit.slope_scattering, "rad", "Further scattering for each unit of slope");
  registry.add("beam_x", settings.beam.x, "mm", "Position of the beam at z = 0; measured unless it is given");
  registry.add("beam_y", settings.beam.y, "mm", "Likewise in y");
  registry.add("beam_tx", settings.beam.tx, "", "Slope of the beam; measured unless it is given");
  registry.add("beam_ty", settings.beam.ty, "", "Likewise in y");
  register_vertex_settings(registry, settings.vertices);
}

}  // namespace lhcb
