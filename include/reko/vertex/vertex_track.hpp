// SPDX-License-Identifier: Apache-2.0
// A track, prepared once for all the vertices that it may be tried in.
#pragma once

#include <reko/triplet/detail/highland.hpp>
#include <reko/triplet/track_point.hpp>
#include <reko/vertex/three_track_config.hpp>

namespace reko {

/// In mm and GeV.
template <class Real>
struct VertexTrack {
  Point3<Real> hit;         ///< the first
  Real centre_x, centre_y;  ///< of the transverse circle
  Real radius;              ///< with the sign of k
  Real cot_theta;
  Real pt, pz, energy;
  Real scattering;  ///< the variance of the position, over the square of the transverse path back from the hit
};

/// From the track at its first hit. Real may be a vector.
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION VertexTrack<Real> vertex_track(const ThreeTrackConfig& config,
                                                           const TrackPoint<Real>& start) {
  using namespace detail;
  const Direction<Real>& d = start.direction;
  const Real radius = d.sin_theta * reciprocal(start.k);
  const Real p = momentum_of_curvature(start.k, config.bz);
  const Real pt = p * d.sin_theta;
  const Real per_pt = reciprocal(pt);
  const Real variance = highland_variance(start.position, {d.cos_phi, d.sin_phi}, d.sin_theta * d.sin_theta,
                                          as<Real>(greater(config.x_over_x0, 1e-20F)));
  return {start.position,
          start.position.x - radius * d.sin_phi,
          start.position.y + radius * d.cos_phi,
          radius,
          p * d.cos_theta * per_pt,
          pt,
          p * d.cos_theta,
          square_root(p * p + as<Real>(config.mass) * as<Real>(config.mass)),
          variance * per_pt * per_pt};
}

}  // namespace reko
