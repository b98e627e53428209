// SPDX-License-Identifier: Apache-2.0
// The TPC and the settings, in the library's types and units.
#pragma once

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include <reko/event/perigee.hpp>
#include <reko/find.hpp>
#include <reko/kalman.hpp>
#include <reko/math.hpp>
#include <reko/vertex/barrel_vertex_config.hpp>

#include "alice/settings.hpp"
#include "support/app/alice/event.hpp"

namespace alice {

inline constexpr float mm_in_cm = 10;
inline constexpr float ns_in_us = 1000;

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

/// The errors after one drift length, whatever the z.
inline reko::DriftErrors at_fixed_drift(reko::DriftErrors errors, float drift) {
  for (auto& zone : errors.zones) {
    for (float* f : {zone.y, zone.z}) {
      f[0] += drift * (f[1] + drift * f[3]);
      f[2] += drift * f[5];
      f[1] = f[3] = f[5] = 0;
    }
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

/// All that lies inside the TPC, as one cylinder that scatters as much at the beam.
inline reko::PerigeeConfig perigee_of(float bz) {
  double thickness = 0, moment = 0;
  for (const auto& [radius, radiation_lengths] : inner_material) {
    thickness += radiation_lengths;
    moment += radiation_lengths * radius * radius;
  }
  return {.bz = bz,
          .x_over_x0 = static_cast<float>(thickness),
          .radius = static_cast<float>(mm_in_cm * std::sqrt(moment / thickness))};
}

/// What differs between triggered events and slices, whose drift lengths are not known until tracks are found.
struct Finding {
  reko::DriftErrors errors;
  reko::TrackModel model;
  reko::MergeConfig merge;
};

struct Tuning {
  float drift_length = static_cast<float>(mm_in_cm * full_drift_length), drift_velocity;
  reko::SplineKnots knots;
  reko::DriftTransformConfig transform{.t0 = ns_in_us * max_slice_time, .is_time_frame = true, .pad_margin = pad_slack};
  reko::PolynomialField field;
  reko::UniformMaterial gas{.radiation_length = static_cast<float>(mm_in_cm * gas_radiation_length),
                            .density = static_cast<float>(gas_density)};
  reko::DriftErrors errors;
  reko::NeighbourConfig neighbours;
  reko::FollowConfig follow;
  Finding in_events, in_slices;
  reko::TrackTimeConfig times;
  reko::EnergyLossConfig loss;
  reko::MassConfig masses{.minimum_dedx = 1 / mm_in_cm};
  reko::HelixFitConfig fit;
  reko::TrackCuts cuts;
  reko::PerigeeConfig perigee;
  // The beam may lie some mm off the axis, which is about the error of one track there.
  reko::BarrelVertexConfig vertices = reko::barrel_vertex_config({}, 5, 3, 400);

  /// Throws std::invalid_argument for settings out of range.
  explicit Tuning(const Settings& s) : drift_velocity(mm_in_cm / ns_in_us * s.drift_velocity) {
    if (s.run < 1 || s.run > 3) throw std::invalid_argument("run must be 1, 2 or 3");
    if (!(s.min_pt >= 1e-3F)) throw std::invalid_argument("min_pt must be at least 0.001");
    if (!(s.drift_velocity >= 0.5F && s.drift_velocity <= 20))
      throw std::invalid_argument("drift_velocity must be from 0.5 to 20");
    reko::TrackModel& model = in_events.model;
    reko::MergeConfig& merge = in_events.merge;
    const float root_mm = std::sqrt(mm_in_cm);
    field = field_of(s.bz);
    errors = in_events.errors = cluster_errors(s.run);
    neighbours = {.layer_step = 2,
                  .y_window = mm_in_cm * s.neighbour_y,
                  .z_slope = s.neighbour_z_slope,
                  .max_kink = s.max_kink,
                  .max_y_slope = s.neighbour_y_slope};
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
             .max_looper_radius = mm_in_cm * s.looper_radius,
             .burst_depth = mm_in_cm * s.burst_depth};
    fit = {.outlier_chi2 = s.outlier_chi2,
           .shared_outlier_chi2 = s.outlier_chi2,
           .shared_scale = s.shared_scale,
           .shared_variance = mm_in_cm * mm_in_cm * s.shared_error * s.shared_error,
           .crossing_variance = merge.side_error * merge.side_error,
           .max_q_over_pt = model.max_q_over_pt};
    cuts = {.min_hits = s.min_clusters,
            .min_soft_hits = s.min_soft_clusters,
            .soft_q_over_pt = 2.5F / std::max(std::abs(s.bz), reko::least_bending_field)};
    times = {.vertex_spread = mm_in_cm * s.vertex_spread,
             .max_impact = mm_in_cm * s.max_impact,
             .crossing_error = mm_in_cm * s.crossing_error};
    loss = {.bz = s.bz, .edge_width = follow.edge_width};
    in_slices = {at_fixed_drift(errors, 0.7F * drift_length), model, merge};
    in_slices.merge.is_time_frame = true;
    if (s.calibration) {
      knots = {s.calibration->pad_knots, s.calibration->drift_knots};
      in_slices.model.distortion = std::hypot(s.distortion, s.map_distortion) / root_mm;
    }
    perigee = perigee_of(s.bz);
    vertices.fit.max_track_sigma_z = 15;  // else secondaries make a vertex beside each large collision
    vertices.fit.min_tracks = vertices.fit.gas_min_tracks = s.vertex_tracks;
    reko::validate(vertices.fit);
    reko::validate(knots);
    reko::validate(times);
    reko::validate(in_slices.model);
    reko::validate(fit);
    reko::validate(neighbours);
    reko::validate(model);
    reko::validate(follow);
    reko::validate(merge);
  }
};

}  // namespace alice
