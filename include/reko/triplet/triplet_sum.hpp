// SPDX-License-Identifier: Apache-2.0
// One curvature from a track's overlapping triplets.
#pragma once

#include <reko/triplet/detail/highland.hpp>
#include <reko/triplet/triplet_fit.hpp>

namespace reko {

/// (k / scattering angle)^2, which does not depend on k, for a cylinder about z through the triplet's middle hit.
/// x_over_x0 is its thickness in radiation lengths. Neither that nor bz may be 0.
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Real material_weight(const TripletFit<Real>& fit, detail::Given<Real> x_over_x0,
                                                 detail::ScalarOf<Real> bz) {
  using namespace detail;
  return as<Real>(curvature_per_tesla * curvature_per_tesla) * (bz * bz) *
         reciprocal(highland_variance(fit.shape.b, fit.shape.middle, fit.shape.sin2_theta, x_over_x0));
}

/// n hits have 2 n - 5 degrees of freedom.
template <class Real>
struct CurvatureFit {
  Real k, sigma_k, chi2;
};

/// A triplet's weight is either 1 / (scattering angle)^2 or its material_weight(), the same way for all of a track.
template <class Real>
struct TripletSum {
  Real k, stiffness, kink2;  ///< as in TripletFit, with the weights applied

  /// `TripletSum<Real>{}` is empty.
  TripletSum() = default;
  KOKKOS_FORCEINLINE_FUNCTION TripletSum(const TripletFit<Real>& first, detail::Given<Real> weight)
      : k(first.k), stiffness(weight * first.stiffness), kink2(weight * first.kink2) {}

  KOKKOS_FORCEINLINE_FUNCTION void add(const TripletFit<Real>& fit, Real weight) {
    const Real added = weight * fit.stiffness;
    const Real gap = fit.k - k;
    const Real shift = gap * added * detail::reciprocal(stiffness + added);
    kink2 += weight * fit.kink2 + stiffness * gap * shift;
    k += shift;
    stiffness += added;
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION CurvatureFit<Real> with_given_angles() const {
    return {k, detail::reciprocal(detail::square_root(stiffness)), kink2};
  }

  /// The angles are those of the combined |k|, or of least_k if that is greater: a straight track would not scatter.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION CurvatureFit<Real> with_material(detail::ScalarOf<Real> least_k) const {
    using namespace detail;
    const Real scale = greater(magnitude(k), as<Real>(least_k));
    return {k, scale * reciprocal(square_root(stiffness)), kink2 * reciprocal(scale * scale)};
  }
};

}  // namespace reko
