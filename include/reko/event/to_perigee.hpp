// SPDX-License-Identifier: Apache-2.0
// From each fit's result to its perigee, with the full covariance.
#pragma once

#include <reko/core/columns.hpp>
#include <reko/event/perigee.hpp>
#include <reko/kalman/helix_state.hpp>
#include <reko/kalman/line_state.hpp>
#include <reko/kalman/track_hits.hpp>
#include <reko/math/field.hpp>
#include <reko/math/material.hpp>
#include <reko/triplet/track_point.hpp>
#include <reko/triplet/triplet_tracks.hpp>

namespace reko {
namespace detail {

/// Adds the kink of the config's cylinder to the covariance of a helix that runs along x, at its perigee.
KOKKOS_INLINE_FUNCTION void add_inner_scattering(const PerigeeConfig& config, const Helix<float>& helix,
                                                 Symmetric<float, 5>& c) {
  const float secant2 = 1 + helix.tan_dip * helix.tan_dip;
  const float per_pt = magnitude(config.bz) >= least_bending_field ? helix.q_over_pt : 1 / config.pt_without_field;
  const UniformMaterial unit{.radiation_length = 1, .mass = config.mass};
  const float across = secant2 * unit(config.x_over_x0 * square_root(secant2), per_pt * per_pt / secant2).scattering;
  const float along = secant2 * across;
  const float lever = square_root(greater(config.radius * config.radius - helix.y * helix.y, 0.0F));
  c(0, 0) += lever * lever * across;
  c(2, 0) -= lever * across;
  c(2, 2) += across;
  c(1, 1) += lever * lever * along;
  c(3, 1) -= lever * along;
  c(3, 3) += along;
}

/// For a helix in the frame that is turned by alpha.
KOKKOS_INLINE_FUNCTION Row<PerigeeFields> perigee_of(const PerigeeConfig& config, float alpha, Helix<float> helix,
                                                     const Symmetric<float, 5>& covariance) {
  const float cos = Kokkos::cos(alpha), sin = Kokkos::sin(alpha);
  helix.x -= config.x * cos + config.y * sin;
  helix.y -= config.y * cos - config.x * sin;
  const BeamApproach<float> near = nearest_to_beam(helix, alpha, config.bz);
  // In the frame of the direction at the perigee, that lies at x = 0.
  const HelixStep<float> step =
      step_to(helix, near.cos_phi * cos + near.sin_phi * sin, near.sin_phi * cos - near.cos_phi * sin, 0, config.bz);
  Symmetric<float, 5> c = similarity(step.jacobian, covariance);
  if (config.x_over_x0 > 0) add_inner_scattering(config, step.helix, c);

  const float d0 = near.y * near.cos_phi - near.x * near.sin_phi, t = helix.tan_dip;
  const float k = curvature(helix.q_over_pt, config.bz), sin_theta = 1 / square_root(1 + t * t);
  const float path_by_phi = -d0 / (1 + k * d0);  // a turned track comes closest elsewhere
  Matrix<float, 5> jacobian{};
  jacobian(0, 0) = jacobian(1, 1) = 1;
  jacobian(1, 2) = t * path_by_phi;
  jacobian(2, 2) = 1 + k * path_by_phi;
  jacobian(3, 3) = -sin_theta * sin_theta;
  jacobian(4, 3) = -helix.q_over_pt * t * sin_theta * sin_theta * sin_theta;
  jacobian(4, 4) = sin_theta;
  c = similarity(jacobian, c);
  float sum = d0 + near.z;
  for (const float element : c.elements) sum += element;
  if (!step.ok || !is_finite(sum)) return {};
  return {d0, near.z, Kokkos::atan2(near.sin_phi, near.cos_phi), Kokkos::atan2(1.0F, t), helix.q_over_pt * sin_theta,
          c};
}

}  // namespace detail

/// In a constant field, and without energy loss.
KOKKOS_INLINE_FUNCTION Row<PerigeeFields> to_perigee(const PerigeeConfig& config, const Row<HelixStateFields>& state) {
  if (state.status != HelixStatus::ok) return {};
  return detail::perigee_of(config, state.alpha, state.helix, state.covariance);
}

/// Reads only the reference line of the config, since a line's fit has its own scattering. q_over_p is 0, with a
/// variance of the order of 1. A line that is parallel to the beam has no perigee.
KOKKOS_INLINE_FUNCTION Row<PerigeeFields> to_perigee(const PerigeeConfig& config, const Row<LineStateFields>& line) {
  const float slope = Kokkos::hypot(line.tx, line.ty), sense = line.backward != 0 ? -1.0F : 1.0F;
  if (line.status != FitStatus::ok || !(slope > 1e-4F)) return {};
  const float cos = sense * line.tx / slope, sin = sense * line.ty / slope, t = sense / slope;
  const float position = line.var_position, direction = line.var_slope * t * t;
  auto c = Symmetric<float, 5>::diagonal({position, position * t * t, direction, direction * t * t, 1 + t * t});
  c(2, 0) = line.cov_position_slope * t;
  c(3, 1) = line.cov_position_slope * t * t * t;
  return detail::perigee_of({.bz = 0, .x = config.x, .y = config.y}, Kokkos::atan2(sin, cos),
                            {line.x * cos + line.y * sin, line.y * cos - line.x * sin, line.z, 0, t, 0}, c);
}

/// For a triplet fit at the first of `hits`. The errors of its direction follow from those of the first two hits and of
/// the curvature. The config's cylinder should be the first layer, with all that lies within it.
KOKKOS_INLINE_FUNCTION Row<PerigeeFields> to_perigee(const PerigeeConfig& config, const Row<TripletTrackFields>& fit,
                                                     const ConstColumns<TrackHitFields, AnyMemory>& hits) {
  if (fit.status != TripletStatus::ok || hits.size() < 2) return {};
  const Direction<float> flight{Kokkos::cos(fit.phi), Kokkos::sin(fit.phi), Kokkos::cos(fit.theta),
                                Kokkos::sin(fit.theta)};
  const TrackPoint<float> start{{hits.x[0], hits.y[0], hits.z[0]}, flight, fit.k};
  const float chord = Kokkos::hypot(hits.x[1] - hits.x[0], hits.y[1] - hits.y[0]);
  const float across = config.hit_error * config.hit_error, along = config.hit_error_z * config.hit_error_z;
  const float sigma_k = fit.sigma_k / flight.sin_theta, sigma_q = sigma_k / curvature(1.0F, config.bz);
  const float turn = sigma_k * chord / 2;  // of the direction, for one error of the transverse curvature
  auto c = Symmetric<float, 5>::diagonal(
      {across, along, 2 * across / (chord * chord) + turn * turn, 2 * along / (chord * chord), sigma_q * sigma_q});
  c(2, 0) = -across / chord;
  c(3, 1) = -along / chord;
  c(4, 2) = -turn * sigma_q;
  return detail::perigee_of(config, fit.phi, helix_of(start, config.bz, flight.cos_phi, flight.sin_phi), c);
}

}  // namespace reko
