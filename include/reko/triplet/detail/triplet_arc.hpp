// SPDX-License-Identifier: Apache-2.0
// The helix between two hits of a triplet, and how it changes with the curvature while its ends stay put.
#pragma once

#include <numbers>

#include <reko/triplet/track_point.hpp>

namespace reko::detail {

/// On the transverse circle through the triplet's three hits.
template <class Real>
struct TripletArc {
  Turn<Real> azimuth;  ///< at the end that is not the middle hit
  Turn<Real> polar;
  Real length, k;
  Real half_turn_by_k, polar_by_k;  ///< derivatives
  MaskOf<Real> is_open;             ///< it turns by less than a full circle
  MaskOf<Real> is_linear;           ///< the derivatives are of use
};

/// The circle through three points, whose chords are u, v and w = u + v.
template <class Real>
struct TripletCircle {
  Real cross;  ///< u ^ v, but never 0
  Real per_cross;
  Real diameter;  ///< signed
  MaskOf<Real> is_straight;
};

/// `dot` is the product of the other two chords: an inscribed angle is half the arc's turn.
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION TripletArc<Real> arc_on(const TripletCircle<Real>& circle, Real dot, Real rise,
                                                    const Turn<Real>& azimuth) {
  constexpr double widest_half_turn = std::numbers::pi - 1e-4;
  constexpr double min_stiffness = 0.05;
  const Real h = angle_of(dot, circle.cross);
  const Real transverse = h * circle.diameter;
  const Real length = square_root(transverse * transverse + rise * rise);
  const Real per_length = reciprocal(length);
  const Turn<Real> polar{rise * per_length, transverse * per_length};
  const Real h2 = h * h;
  const Real series = h2 * polynomial(h2, 1. / 3, 1. / 45, 2. / 945, 1. / 4725, 2. / 93555);
  const Real bulge = h2 < as<Real>(0.0625) ? series : 1 - h * dot * circle.per_cross;  // 1 - h cot h
  const Real stiffness = 1 - bulge * polar.sin * polar.sin;
  const Real scale = as<Real>(0.5) * length * reciprocal(h * stiffness);
  return {azimuth,
          polar,
          length,
          circle.is_straight ? Real{} : 2 * h * per_length,
          scale * h,
          scale * bulge * polar.sin * polar.cos,
          h2 < as<Real>(widest_half_turn * widest_half_turn),
          stiffness * stiffness >= as<Real>(min_stiffness * min_stiffness)};
}

/// At the arc's outer end, for a curvature k. `side` is -1 if that is where it starts, and 1 if where it ends.
template <int side, class Real>
KOKKOS_FORCEINLINE_FUNCTION Direction<Real> direction_of(const TripletArc<Real>& arc, Real k) {
  const Turn<Real> azimuth = arc.azimuth + turn_by(side * arc.half_turn_by_k * (k - arc.k));
  const Turn<Real> polar = arc.polar + turn_by(arc.polar_by_k * (k - arc.k));
  return {azimuth.cos, azimuth.sin, polar.cos, polar.sin};
}

}  // namespace reko::detail
