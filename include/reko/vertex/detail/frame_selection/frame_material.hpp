// SPDX-License-Identifier: Apache-2.0
// The scattering of a track of four hits. A kink at a share f of the way from the second hit to the third moves the
// hits as would 1 - f of it at the second, and f of it at the third. So it adds to both, and correlates them.
#pragma once

#include <cmath>

#include <reko/triplet/triplet_sum.hpp>
#include <reko/vertex/frame_selection.hpp>

namespace reko::detail {

struct KinkMaterial {
  float x_over_x0[2];  ///< as if all lay at the second and third hits
  float correlation;
  float per_determinant;  ///< 1 / (1 - correlation^2)
};

inline KinkMaterial kink_material(const FrameSelectionConfig& config) {
  const float passive = config.passive_x_over_x0, f = config.passive_place;
  const float second = config.x_over_x0[0] + (1 - f) * (1 - f) * passive, third = config.x_over_x0[1] + f * f * passive;
  const float correlation = f * (1 - f) * passive / std::sqrt(second * third);
  return {{second, third}, correlation, 1 / (1 - correlation * correlation)};
}

/// TripletSum::add() for the second of two triplets. The kinks that k cannot absorb are taken as independent, which
/// leaves the chi2's mean as it is.
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION void add_outer(const KinkMaterial& material, TripletSum<Real>& sum,
                                           const TripletFit<Real>& fit, Real weight) {
  const Real added = weight * fit.stiffness, product = sum.stiffness * added;
  const Real shared = material.correlation * square_root(product);
  const Real total = sum.stiffness + added - 2 * shared;
  const Real gap = fit.k - sum.k, step = gap * reciprocal(total);
  sum.kink2 += weight * fit.kink2 + product * gap * step;
  sum.k += (added - shared) * step;
  sum.stiffness = material.per_determinant * total;
}

}  // namespace reko::detail
