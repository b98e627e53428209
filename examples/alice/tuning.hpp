// SPDX-License-Identifier: Apache-2.0
// The TPC and the settings, in the library's types and units.
#pragma once

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include <reko/find.hpp>
#include <reko/kalman.hpp>
#include <reko/math.hpp>

#include "alice/settings.hpp"

namespace alice {

inline constexpr float mm_in_cm = 10;
inline constexpr float least_field = 0.01F;  // tesla; below this no momentum is measured

inline reko::DriftErrors cluster_errors(int run) {
  constexpr double to_mm[6] = {100, 10, 100, 1, 100, 10};
  reko::DriftErrors errors{.drift_length = static_cast<float>(mm_in_cm * full_drift_length), .least_variance = 0.01F};
  int first_row = 0;
  for (int group = 0; group < reko::DriftErrors::max_zones; ++group) {
    const ClusterVariances variances = variances_of(run, group);
    auto& zone = errors.zones[group];
    zone.first_layer = first_row;
    for (std::size_t i = 0; i < variances.y.size(); ++i) {
      zone.y[i] = static_cast<float>(to_mm[i] * variances.y[i]);
      zone.z[i] = static_cast<float>(to_mm[i] * variances.z[i]);
    }
    first_row += layout_of_run(run).groups[group].rows;
  }
  return errors;
}

inline reko::PolynomialField field_of(float bz) {
  reko::PolynomialField field;
  for (std::size_t i = 0; i < field_map[0].size(); ++i) {
    const double scale = bz / std::pow(mm_in_cm, i == 0 ? 0 : (i < 4 ? 1 : 2));
    field.bx[i] = static_cast<float>(scale * field_map[0][i]);
    field.by[i] = static_cast<float>(scale * field_map[1][i]);
    field.bz[i] = static_cast<float>(scale * field_map[2][i]);
  }
  return field;
}

struct Tuning {
  reko::PolynomialField field;
  reko::UniformMaterial gas{.radiation_length = static_cast<float>(mm_in_cm * gas_radiation_length),
                            .density = static_cast<float>(gas_density)};
  reko::DriftErrors errors;
  reko::NeighbourConfig neighbours;
  reko::TrackModel model;
  reko::FollowConfig follow;
  reko::MergeConfig merge;
  reko::HelixFitConfig fit;
  reko::TrackCuts cuts;

  /// Throws std::invalid_argument for settings out of range.
  explicit Tuning(const Settings& s) {
    if (s.run < 1 || s.run > 3) throw std::invalid_argument("run must be 1, 2 or 3");
    if (!(s.min_pt >= 1e-3F)) throw std::invalid_argument("min_pt must be at least 0.001");
    const float root_mm = std::sqrt(mm_in_cm);
    field = field_of(s.bz);
    errors = cluster_errors(s.run);
    neighbours = {
        .layer_step = 2, .y_window = mm_in_cm * s.neighbour_y, .z_slope = s.neighbour_z_slope, .max_kink = s.max_kink};
    model = {.bz = s.bz,
             .max_q_over_pt = 1 / s.min_pt,
             .extra_error = mm_in_cm * s.extra_error,
             .scattering = s.scattering / root_mm,
             .curvature_drift = s.curvature_drift / root_mm,
             .distortion = s.distortion / root_mm};
    follow = {.max_chi2 = s.follow_chi2,
              .max_window = mm_in_cm * s.follow_window,
              .least_density = s.least_density / (mm_in_cm * mm_in_cm),
              .miss_cost = s.miss_cost,
              .edge_width = mm_in_cm * s.edge_width,
              .give_up = s.give_up,
              .min_hits = s.piece_clusters,
              .max_shared = s.max_shared};
    merge = {.max_chi2 = s.merge_chi2,
             .max_gap = mm_in_cm * s.merge_gap,
             .side_error = mm_in_cm * s.side_error,
             .max_looper_radius = mm_in_cm * s.looper_radius};
    fit = {.outlier_chi2 = s.outlier_chi2,
           .shared_outlier_chi2 = s.outlier_chi2,
           .shared_scale = s.shared_scale,
           .shared_variance = mm_in_cm * mm_in_cm * s.shared_error * s.shared_error,
           .crossing_variance = merge.side_error * merge.side_error,
           .max_q_over_pt = model.max_q_over_pt};
    cuts = {.min_hits = s.min_clusters,
            .min_soft_hits = s.min_soft_clusters,
            .soft_q_over_pt = 2.5F / std::max(std::abs(s.bz), least_field)};
    reko::validate(fit);
    reko::validate(neighbours);
    reko::validate(model);
    reko::validate(follow);
    reko::validate(merge);
  }
};

}  // namespace alice
