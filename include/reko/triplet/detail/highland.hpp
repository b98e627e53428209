// SPDX-License-Identifier: Apache-2.0
// Scattering in a thin cylinder about z, by Highland's formula for beta = 1 and a unit charge.
#pragma once

#include <reko/math/material.hpp>
#include <reko/triplet/track_point.hpp>

namespace reko::detail {

/// (angle * momentum)^2 in GeV^2, for a track through `hit`. Its path is at most ten thicknesses.
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Real highland_variance(const Point3<Real>& hit, const Turn<Real>& azimuth, Real sin2_theta,
                                                   Real x_over_x0) {
  const Real outwards = hit.x * azimuth.cos + hit.y * azimuth.sin;
  const Real secant2 = (hit.x * hit.x + hit.y * hit.y) * reciprocal(sin2_theta * outwards * outwards);
  return highland_variance(x_over_x0 * square_root(lesser(secant2, as<Real>(100))), as<Real>(1));
}

}  // namespace reko::detail
