// SPDX-License-Identifier: Apache-2.0
// The Kalman filter for track finding: a constant field, no material, and no correlation between bending and dip.
#pragma once

#include <reko/kalman/detail/helix/measurement.hpp>
#include <reko/math/helix.hpp>
#include <reko/math/symmetric.hpp>

namespace reko {

/// Each member returns whether it succeeded, and leaves the filter as it was if not. With a vector for Real it returns
/// a mask, and the lanes that failed are unspecified.
template <class Real>
struct SimplifiedFilter {
  Helix<Real> helix;
  Symmetric<Real, 3> bend;  ///< the covariance of y, sin_phi and q_over_pt
  Symmetric<Real, 2> dip;   ///< of z and tan_dip
  Real chi2;

  /// A short step, expanded about a straight line of direction (cos0, sin0). The variances of y and z never shrink in
  /// it. Fails if cos0 < 0.01, or if |sin_phi| would pass 0.999.
  KOKKOS_FORCEINLINE_FUNCTION detail::MaskOf<Real> move_to(Real x, Real bz, Real sin0, Real cos0) {
    const Real dx = x - helix.x;
    const Real sin_q = curvature(dx, bz);
    const Real sin_phi = helix.sin_phi + sin_q * helix.q_over_pt;
    const auto ok = sin_phi * sin_phi <= detail::steepest_step * detail::steepest_step && cos0 >= detail::least_cos_phi;
    if (detail::scalar_fails(ok)) return ok;

    const Real per_cos = detail::reciprocal(cos0);
    const Real path = dx * per_cos;
    const Real y_sin = path * (per_cos * per_cos);
    const Real y_q = y_sin * (sin_q / 2);
    helix.x = x;
    helix.y += path * sin0 + y_sin * (helix.sin_phi - sin0) + y_q * helix.q_over_pt;
    helix.z += path * helix.tan_dip;
    helix.sin_phi = sin_phi;
    const Real var_y = bend(0, 0);
    const Real var_z = dip(0, 0);
    transport(y_sin, y_q, sin_q, path);
    bend(0, 0) = detail::greater(var_y, bend(0, 0));
    dip(0, 0) = detail::greater(var_z, dip(0, 0));
    return ok;
  }

  /// The same about the track's own direction.
  KOKKOS_FORCEINLINE_FUNCTION detail::MaskOf<Real> move_to(Real x, Real bz) {
    return move_to(x, bz, helix.sin_phi, detail::cosine_of(helix.sin_phi));
  }

  /// A step of any length, by step_to().
  KOKKOS_FORCEINLINE_FUNCTION detail::MaskOf<Real> move_exactly_to(Real x, Real bz) {
    const HelixStep<Real> step = step_to(helix, x, bz);
    if (detail::scalar_fails(step.ok)) return step.ok;
    helix = step.helix;
    transport(step.jacobian.y_sin, step.jacobian.y_q, step.jacobian.sin_q, step.path);
    return step.ok;
  }

  /// Turns the frame further by an angle, by rotate_frame(). Fails if the track would run sideways or backwards.
  KOKKOS_FORCEINLINE_FUNCTION detail::MaskOf<Real> rotate(Real cos_angle, Real sin_angle, Real bz) {
    const HelixStep<Real> step = rotate_frame(helix, cos_angle, sin_angle, bz);
    if (detail::scalar_fails(step.ok)) return step.ok;
    const HelixJacobian<Real>& f = step.jacobian;
    const Real sin_with_y = f.sin_y * bend(0, 0) + f.sin_sin * bend(1, 0);
    const Real sin_with_sin = f.sin_y * bend(1, 0) + f.sin_sin * bend(1, 1);
    helix = step.helix;
    bend = {{f.y_y * f.y_y * bend(0, 0), f.y_y * sin_with_y, f.sin_y * sin_with_y + f.sin_sin * sin_with_sin,
             f.y_y * bend(2, 0), f.sin_y * bend(2, 0) + f.sin_sin * bend(2, 1), bend(2, 2)}};
    return step.ok;
  }

  /// Takes in a hit at the present x. Fails if |sin_phi| would reach 0.99, or chi2 would not be finite.
  KOKKOS_FORCEINLINE_FUNCTION detail::MaskOf<Real> update(Real y, Real z, Real var_y, Real var_z) {
    SimplifiedFilter next = *this;
    const auto bent = detail::measure<0>(next.bend, y - helix.y, var_y);
    const auto dipped = detail::measure<0>(next.dip, z - helix.z, var_z);
    next.helix.y += bent.shift[0];
    next.helix.sin_phi += bent.shift[1];
    next.helix.q_over_pt += bent.shift[2];
    next.helix.z += dipped.shift[0];
    next.helix.tan_dip += dipped.shift[1];
    next.chi2 += bent.chi2 + dipped.chi2;
    const auto ok = next.helix.sin_phi * next.helix.sin_phi < detail::steepest_update * detail::steepest_update &&
                    next.chi2 <= Kokkos::Experimental::finite_max_v<float>;
    if (!detail::scalar_fails(ok)) *this = next;
    return ok;
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION void transport(Real y_sin, Real y_q, Real sin_q, Real path) {
    const Real y_with_y = bend(0, 0) + y_sin * bend(1, 0) + y_q * bend(2, 0);
    const Real y_with_sin = bend(1, 0) + y_sin * bend(1, 1) + y_q * bend(2, 1);
    const Real y_with_q = bend(2, 0) + y_sin * bend(2, 1) + y_q * bend(2, 2);
    const Real sin_with_q = bend(2, 1) + sin_q * bend(2, 2);
    bend = {{y_with_y + y_sin * y_with_sin + y_q * y_with_q, y_with_sin + sin_q * y_with_q,
             bend(1, 1) + sin_q * (bend(2, 1) + sin_with_q), y_with_q, sin_with_q, bend(2, 2)}};
    const Real z_with_tan = dip(1, 0) + path * dip(1, 1);
    dip = {{dip(0, 0) + path * (dip(1, 0) + z_with_tan), z_with_tan, dip(1, 1)}};
  }
};

namespace detail {

template <class Mask, class Real>
KOKKOS_FORCEINLINE_FUNCTION SimplifiedFilter<Real> choose(const Mask& first, const SimplifiedFilter<Real>& a,
                                                          const SimplifiedFilter<Real>& b) {
  return {choose(first, a.helix, b.helix), choose(first, a.bend, b.bend), choose(first, a.dip, b.dip),
          first ? a.chi2 : b.chi2};
}

}  // namespace detail
}  // namespace reko
