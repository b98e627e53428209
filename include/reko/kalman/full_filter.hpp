// SPDX-License-Identifier: Apache-2.0
// The five-parameter Kalman filter, with any field and a medium.
#pragma once

#include <reko/kalman/detail/helix/measurement.hpp>
#include <reko/kalman/detail/helix/transport.hpp>
#include <reko/math/field.hpp>
#include <reko/math/helix.hpp>
#include <reko/math/material.hpp>
#include <reko/math/symmetric.hpp>

namespace reko {

namespace detail {

/// Takes in a measurement of parameter I, whatever comes of it. Returns its chi2.
template <int I, class Real>
KOKKOS_FORCEINLINE_FUNCTION Real take_in(Helix<Real>& helix, Symmetric<Real, 5>& covariance, Real residual,
                                         Real variance) {
  const Correction<Real, 5> correction = measure<I>(covariance, residual, variance);
  helix.y += correction.shift[0];
  helix.z += correction.shift[1];
  helix.sin_phi += correction.shift[2];
  helix.tan_dip += correction.shift[3];
  helix.q_over_pt += correction.shift[4];
  return correction.chi2;
}

}  // namespace detail

/// Each member returns whether it succeeded, and leaves the filter as it was if not. With a vector for Real it returns
/// a mask, and the lanes that failed are unspecified.
template <class Real>
struct FullFilter {
  Helix<Real> helix;
  Symmetric<Real, 5> covariance;  ///< of y, z, sin_phi, tan_dip and q_over_pt
  Real chi2;

  /// The exact step in a constant field and a vacuum, by step_to().
  KOKKOS_FORCEINLINE_FUNCTION detail::MaskOf<Real> move_to(Real x, Real bz) { return take(step_to(helix, x, bz)); }

  /// A step through a medium. `field` is the mean over the step, as field_in_frame() gives it halfway.
  template <class Material>
  KOKKOS_FORCEINLINE_FUNCTION detail::MaskOf<Real> move_to(Real x, const FieldVector<Real>& field,
                                                           const Material& material) {
    const HelixStep<Real> step =
        detail::transport<false>(helix, covariance, {detail::as<Real>(1), Real{}}, {step_to(helix, x, field.z), field},
                                 material, helix.q_over_pt);
    if (!detail::scalar_fails(step.ok)) helix = step.helix;
    return step.ok;
  }

  /// Turns the frame further by an angle, by rotate_frame(). Fails if the track would run sideways or backwards.
  KOKKOS_FORCEINLINE_FUNCTION detail::MaskOf<Real> rotate(Real cos_angle, Real sin_angle, Real bz) {
    return take(rotate_frame(helix, cos_angle, sin_angle, bz));
  }

  /// Takes in a hit at the present x. Fails if |sin_phi| would reach 0.99, or chi2 would not be finite.
  KOKKOS_FORCEINLINE_FUNCTION detail::MaskOf<Real> update(Real y, Real z, Real var_y, Real var_z) {
    FullFilter next = *this;
    next.chi2 += detail::take_in<0>(next.helix, next.covariance, y - next.helix.y, var_y);
    next.chi2 += detail::take_in<1>(next.helix, next.covariance, z - next.helix.z, var_z);
    const auto ok = next.helix.sin_phi * next.helix.sin_phi < detail::steepest_update * detail::steepest_update &&
                    next.chi2 <= Kokkos::Experimental::finite_max_v<float>;
    if (!detail::scalar_fails(ok)) *this = next;
    return ok;
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION detail::MaskOf<Real> take(const HelixStep<Real>& step) {
    if (detail::scalar_fails(step.ok)) return step.ok;
    helix = step.helix;
    covariance = similarity(step.jacobian, covariance);
    return step.ok;
  }
};

}  // namespace reko
