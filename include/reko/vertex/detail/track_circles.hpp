// SPDX-License-Identifier: Apache-2.0
// Tracks as circles in the transverse plane: where two cross, and how one passes a point.
#pragma once

#include <reko/vertex/vertex_track.hpp>

namespace reko::detail {

template <class Real>
struct WeightedPoint {
  Real x, y, weight;
};

/// The first `count` of two points.
template <class Real>
struct CircleCrossings {
  WeightedPoint<Real> first, second;
  int count;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION WeightedPoint<Real> operator[](int i) const {
    return {i == 0 ? first.x : second.x, i == 0 ? first.y : second.y, i == 0 ? first.weight : second.weight};
  }
};

/// Those within max_radius, not yet weighted. Circles that miss by less than max_gap give the point midway.
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION CircleCrossings<Real> cross_circles(const ThreeTrackConfig& config,
                                                                const VertexTrack<Real>& a,
                                                                const VertexTrack<Real>& b) {
  constexpr Real min_distance = static_cast<Real>(0.001);  // between the centres
  const Real dx = b.centre_x - a.centre_x, dy = b.centre_y - a.centre_y;
  const Real distance = square_root(dx * dx + dy * dy);
  const Real per_distance = reciprocal(distance);
  const Real ra = magnitude(a.radius), rb = magnitude(b.radius);
  const Real apart = distance - ra - rb, nested = magnitude(ra - rb) - distance;
  const Real gap = greater(apart, nested);
  const bool meet = gap <= 0;

  const Real midway = apart > 0 ? ra + gap / 2 : (ra > rb ? ra - gap / 2 : -ra - gap / 2);
  const Real along = meet ? (distance + (ra - rb) * (ra + rb) * per_distance) / 2 : midway;
  const Real across = meet ? square_root(greater((ra - along) * (ra + along), Real{})) : 0;
  const Real ex = dx * per_distance, ey = dy * per_distance;
  const Real x = a.centre_x + along * ex, y = a.centre_y + along * ey;
  const WeightedPoint<Real> left{x - across * ey, y + across * ex, 0}, right{x + across * ey, y - across * ex, 0};

  const Real limit2 = static_cast<Real>(config.max_radius) * static_cast<Real>(config.max_radius);
  const bool usable = distance >= min_distance && (meet || gap < static_cast<Real>(config.max_gap));
  const bool has_left = usable && left.x * left.x + left.y * left.y <= limit2;
  const bool has_right = usable && meet && right.x * right.x + right.y * right.y <= limit2;
  return {{has_left ? left.x : right.x, has_left ? left.y : right.y, 0}, right, int{has_left} + int{has_right}};
}

/// A track where it is nearest to a transverse point.
template <class Real>
struct CirclePassage {
  Real miss, z;
  Real variance;  ///< across the track
};

/// By the shorter way round from the first hit.
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION CirclePassage<Real> pass_point(const ThreeTrackConfig& config, const VertexTrack<Real>& t,
                                                           Real x, Real y) {
  const Real px = x - t.centre_x, py = y - t.centre_y;
  const Real hx = t.hit.x - t.centre_x, hy = t.hit.y - t.centre_y;
  const Real path = t.radius * angle_of(px * hx + py * hy, px * hy - py * hx);
  const auto hit_error = static_cast<Real>(config.hit_error);
  return {square_root(px * px + py * py) - magnitude(t.radius), t.hit.z - path * t.cot_theta,
          t.scattering * path * path + hit_error * hit_error};
}

template <class Real>
KOKKOS_FORCEINLINE_FUNCTION void weigh_crossings(const ThreeTrackConfig& config, const VertexTrack<Real>& a,
                                                 const VertexTrack<Real>& b, CircleCrossings<Real>& crossings) {
  for (int i = 0; i < crossings.count; ++i) {
    const WeightedPoint<Real> p = crossings[i];
    const Real weight = reciprocal(pass_point(config, a, p.x, p.y).variance + pass_point(config, b, p.x, p.y).variance);
    crossings.first.weight = i == 0 ? weight : crossings.first.weight;
    crossings.second.weight = weight;
  }
}

}  // namespace reko::detail
