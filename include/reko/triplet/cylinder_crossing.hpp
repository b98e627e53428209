// SPDX-License-Identifier: Apache-2.0
// Extrapolation along a helix, in vacuum, to a cylinder about z.
#pragma once

#include <reko/triplet/track_point.hpp>

namespace reko {

template <class Real>
struct CylinderCrossing {
  TrackPoint<Real> track;
  Real path;                ///< in space, mm
  detail::MaskOf<Real> ok;  ///< if not, the helix misses the cylinder or is not finite, and the rest means nothing
};

/// Where the track next passes the cylinder outwards. One that is already outside and leaving is taken back to where
/// it left, with a negative path. k may be 0.
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION CylinderCrossing<Real> cross_cylinder(const TrackPoint<Real>& from,
                                                                  detail::Given<Real> radius) {
  using namespace detail;
  const Point3<Real>& p = from.position;
  const Turn<Real> azimuth{from.direction.cos_phi, from.direction.sin_phi};
  const Real k = magnitude(from.k) < negligible_curvature<Real> ? as<Real>(negligible_curvature<Real>) : from.k;
  const Real half_kt = k * reciprocal(2 * from.direction.sin_theta);

  // With g half the turn, y = tan g / half_kt solves bend y^2 + 2 outwards y = gap. It is kept as over / under, in the
  // form that does not cancel, so that the turn may pass half a circle.
  const Real outwards = p.x * azimuth.cos + p.y * azimuth.sin;
  const Real gap = radius * radius - (p.x * p.x + p.y * p.y);
  const Real bend = 1 + half_kt * (2 * (azimuth.cos * p.y - azimuth.sin * p.x) - gap * half_kt);
  const Real discriminant = outwards * outwards + gap * bend;
  const Real root = square_root(greater(discriminant, Real{})) + magnitude(outwards);
  const Real over = outwards >= 0 ? gap : root;
  const Turn<Real> g{outwards >= 0 ? root : bend, half_kt * over};  // not of length 1
  const Real per_norm2 = reciprocal(g.cos * g.cos + g.sin * g.sin);
  const Turn<Real> chord = azimuth + Turn<Real>{g.cos * per_norm2, g.sin * per_norm2};
  const Turn<Real> end = chord + g;
  const Real path = 2 * angle_of(g.cos, g.sin) * reciprocal(k);
  const Point3<Real> to{p.x + over * chord.cos, p.y + over * chord.sin, p.z + path * from.direction.cos_theta};
  return {{to, {end.cos, end.sin, from.direction.cos_theta, from.direction.sin_theta}, from.k},
          path,
          both(discriminant >= 0, is_finite(to.x + to.z))};
}

}  // namespace reko
