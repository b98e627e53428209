// SPDX-License-Identifier: Apache-2.0
// What `--set` changes in reko-alice. Units are cm, GeV and tesla; the defaults are tuned for the TPC.
#pragma once

#include <memory>

#include "alice/calibration.hpp"
#include "alice/dead_map.hpp"
#include "alice/detector.hpp"
#include "support/app/settings.hpp"

namespace alice {

struct Settings {
  int run = 1;  // of the LHC: 1, 2 or 3
  float bz = static_cast<float>(nominal_bz);
  float min_pt = 0.01F;

  float neighbour_y = 3;
  float neighbour_z_slope = 2.5F;
  float neighbour_y_slope = 2.2F;
  float max_kink = 2;

  float extra_error = 0.1F;
  float scattering = 1.5e-4F;
  float curvature_drift = 2e-4F;
  float distortion = 1e-4F;

  float follow_chi2 = 20;
  float follow_window = 2;
  float least_density = 0.003F;
  float miss_cost = 2;
  float edge_width = 2.2F;
  float give_up = 16;
  int piece_clusters = 10;
  float max_shared = 0.25F;

  float merge_chi2 = 40;
  float merge_gap = 180;
  float side_error = 0.7F;
  float looper_radius = 140;
  float burst_depth = 4;

  float outlier_chi2 = 10;
  float shared_scale = 3;
  float shared_error = 0.17F;
  int min_clusters = 29;
  int min_soft_clusters = 15;

  float vertex_spread = 6;
  float max_impact = 25;
  float crossing_error = 0.01F;
  float map_distortion = 2e-4F;
  float drift_velocity = static_cast<float>(drift_velocity_of(1));  // cm/us
  std::shared_ptr<const Calibration> calibration{};                 // null for no distortions and even gains

  float its_min_pt = 0.08F;
  float trd_min_pt = 0.5F;
  float its_error = 0.002F;
  float its_y_offset = 0.15F;
  float its_z_offset = 0.6F;
  float its_angle = 1e-3F;
  float point_chi2 = 16;
  float hole_cost = 12;
  float crowding_cost = 5;
  float max_cost = 50;
  int min_points = 3;
  int hypotheses = 3;
  int first_points = 16;
  int max_steps = 90;
  float first_crowd = 60;
  float crowd = 8;

  bool vertices = false;  // reko-alice turns it on
  int vertex_tracks = 3;

  DeadMap dead{};  // from --dead
};

void register_settings(common::Settings& registry, Settings& settings);

}  // namespace alice
