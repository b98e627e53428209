// SPDX-License-Identifier: Apache-2.0
// What `--set` changes in reko-mu3e. Units are mm, MeV and tesla.
#pragma once

#include "mu3e/detector.hpp"
#include "support/app/settings.hpp"

namespace mu3e {

struct Settings {
  float bz = static_cast<float>(nominal_bz);
  bool tracks = true;  // false: no chunk wants tracks, even for tables or scoring
  bool published = false;

  float slope_change = 0.5F;
  float first_angle = 0.3F, second_angle = 0.9F;
  float min_radius = 30, max_radius = 250;
  float triplet_chi2 = 56, track_chi2 = 34;
  int max_triplets = 100000, max_tracks = 1024, max_triples = 20000;

  float energy_window = 16;
  float max_gap = 3;
  float vertex_radius = 23;
  float vertex_chi2 = 800;
  float target_distance = 8;
  float momentum = 12;

  float max_score = 40;
  float quiet_gain = 18;
  int busy_tracks = 130;
  float vertex_weight = 0.1F, track_weight = 0.45F;
  float momentum_error = 1.1F;
  float kick = 0.6F;
  float z_margin = 1.5F;
  int shared_hits = 0;
  float suspect_penalty = 15;
  float duplicate_margin = 3.3F;
  float recurl_angle = 0.06F;

  int max_combinations = 10'000'000;
  float fibre_thickness = static_cast<float>(fibres.thickness);
  bool check_field = true;
};

/// The published steps alone, with cuts tuned on the toy, since the published ones are not known. At 1e9 stops/s most
/// frames pass its limits.
inline Settings published_settings(float bz) {
  return {.bz = bz,
          .second_angle = 0.8F,
          .triplet_chi2 = 64,
          .track_chi2 = 32,
          .max_triplets = 768,
          .max_tracks = 128,
          .max_triples = 1 << 30,
          .energy_window = 15,
          .max_gap = 2,
          .vertex_radius = 25,
          .vertex_chi2 = 100,
          .target_distance = 6,
          .momentum = 15,
          .max_score = 1e30F,
          .vertex_weight = 1,
          .track_weight = 0,
          .momentum_error = 1.5F,
          .kick = 1e4F,
          .z_margin = 1e30F,
          .shared_hits = 4,
          .suspect_penalty = 0,
          .fibre_thickness = 0};
}

void register_settings(common::Settings& registry, Settings& settings);

}  // namespace mu3e
