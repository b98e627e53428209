// SPDX-License-Identifier: Apache-2.0
// The general triplet fit. Hit errors correlate the kinks of triplets that share a hit, so their covariance is banded.
// It is factorised a triplet at a time, in 2 x 2 blocks, and only the last two triplets are kept.
#pragma once

#include <reko/triplet/triplet_sum.hpp>

namespace reko::detail {

/// Its rows are a triplet's polar and azimuthal kinks.
template <class Real>
struct KinkBlock {
  Real m00, m01, m10, m11;

  KOKKOS_FORCEINLINE_FUNCTION KinkBlock operator+(const KinkBlock& o) const {
    return {m00 + o.m00, m01 + o.m01, m10 + o.m10, m11 + o.m11};
  }
  KOKKOS_FORCEINLINE_FUNCTION KinkBlock operator-(const KinkBlock& o) const {
    return {m00 - o.m00, m01 - o.m01, m10 - o.m10, m11 - o.m11};
  }
  KOKKOS_FORCEINLINE_FUNCTION KinkBlock operator*(const KinkBlock& o) const {
    return {m00 * o.m00 + m01 * o.m10, m00 * o.m01 + m01 * o.m11, m10 * o.m00 + m11 * o.m10, m10 * o.m01 + m11 * o.m11};
  }
  /// The transpose.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION KinkBlock t() const { return {m00, m10, m01, m11}; }
};

template <class Real>
struct ErrorAxes {
  Point3<Real> u, v;
};

/// How the kinks change, at a fixed curvature, when the end of an arc moves along each axis. `side` is -1 for the
/// triplet's first arc and 1 for its second.
template <int side, class Real>
KOKKOS_FORCEINLINE_FUNCTION KinkBlock<Real> kink_response(const TripletArc<Real>& arc, const Point3<Real>& start,
                                                          const Point3<Real>& end, const ErrorAxes<Real>& axes) {
  const Real dx = end.x - start.x, dy = end.y - start.y;
  const Real per_chord2 = reciprocal(dx * dx + dy * dy), per_length = reciprocal(arc.length);
  const auto respond = [&](const Point3<Real>& move, Real& polar, Real& azimuthal) {
    const Real stretch = arc.length * arc.polar.sin * (dx * move.x + dy * move.y) * per_chord2;
    const Real as_if_k = arc.k * per_length * (arc.polar.sin * stretch + arc.polar.cos * move.z);
    polar = side * ((arc.polar.cos * stretch - arc.polar.sin * move.z) * per_length + arc.polar_by_k * as_if_k);
    azimuthal = side * (dx * move.y - dy * move.x) * per_chord2 - arc.half_turn_by_k * as_if_k;
  };
  KinkBlock<Real> response{};
  respond(axes.u, response.m00, response.m10);
  respond(axes.v, response.m01, response.m11);
  return response;
}

template <class Real>
class KinkSum {
 public:
  /// The kinks are linearised at k.
  KOKKOS_FORCEINLINE_FUNCTION explicit KinkSum(Real k) : k_(k) {}

  /// The next triplet, with the square of its scattering angle. Once `counts` fails in a lane, it must always fail.
  KOKKOS_FORCEINLINE_FUNCTION void add(const TripletFit<Real>& fit, Real variance, const ErrorAxes<Real>& a,
                                       const ErrorAxes<Real>& b, const ErrorAxes<Real>& c, MaskOf<Real> counts) {
    const auto& s = fit.shape;
    const Block by_a = Block{} - kink_response<-1>(s.ab, s.a, s.b, a);
    const Block by_b = kink_response<-1>(s.ab, s.a, s.b, b) - kink_response<1>(s.bc, s.b, s.c, b);
    const Block by_c = kink_response<1>(s.bc, s.b, s.c, c);
    const Real from_ab = k_ - s.ab.k, from_bc = k_ - s.bc.k;
    const Block kinks_and_slopes{
        s.polar_kink + s.bc.polar_by_k * from_bc - s.ab.polar_by_k * from_ab, s.bc.polar_by_k - s.ab.polar_by_k,
        -s.ab.half_turn_by_k * from_ab - s.bc.half_turn_by_k * from_bc, -s.ab.half_turn_by_k - s.bc.half_turn_by_k};

    // This triplet's row of the Cholesky factor: `far` and `near` the diagonal, then the diagonal block's inverse.
    const Block far = by_a * before_last_.by_c.t() * before_last_.whitener.t();
    const Block near = (by_a * last_.by_b.t() + by_b * last_.by_c.t() - far * last_.near.t()) * last_.whitener.t();
    const Block scattering{variance, Real{}, Real{}, variance * reciprocal(s.sin2_theta)};
    const Block whitener = inverse_factor(
        scattering + (by_a * by_a.t() + by_b * by_b.t() + by_c * by_c.t() - far * far.t() - near * near.t()));
    const Block white = whitener * (kinks_and_slopes - near * last_.white - far * before_last_.white);

    const Block products = white.t() * white;
    kink_kink_ += counts ? products.m00 : Real{};
    kink_slope_ += counts ? products.m01 : Real{};
    slope_slope_ += counts ? products.m11 : Real{};
    before_last_ = last_;
    last_ = {by_b, by_c, near, whitener, white};
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION CurvatureFit<Real> result() const {
    const Real variance = reciprocal(slope_slope_);
    const Real shift = kink_slope_ * variance;
    return {k_ - shift, square_root(variance), greater(Real{}, kink_kink_ - kink_slope_ * shift)};
  }

 private:
  using Block = KinkBlock<Real>;
  struct Earlier {
    Block by_b, by_c, near, whitener, white;
  };

  /// The inverse of L, where L L^T = v.
  KOKKOS_FORCEINLINE_FUNCTION static Block inverse_factor(const Block& v) {
    const Real first = reciprocal(square_root(v.m00));
    const Real below = v.m10 * first;
    const Real second = reciprocal(square_root(v.m11 - below * below));
    return {first, Real{}, -below * first * second, second};
  }

  Real k_;
  Real kink_kink_{}, kink_slope_{}, slope_slope_{};
  Earlier last_{}, before_last_{};
};

}  // namespace reko::detail
