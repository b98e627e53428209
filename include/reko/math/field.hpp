// SPDX-License-Identifier: Apache-2.0
// Magnetic fields. A field is a trivially copyable functor that a kernel can call as field(X, Y, Z), in global mm, for
// a FieldVector. Your own needs to take only the scalar type of the fit.
#pragma once

#include <type_traits>

#include <reko/core/detail/pack_math.hpp>

namespace reko {

/// Tesla. Where |Bz| is less, tracks count as straight and have no measured momentum.
inline constexpr float least_bending_field = 0.01F;

/// Tesla.
template <class Real>
struct FieldVector {
  Real x, y, z;
};

/// Along z.
struct ConstantField {
  float bz = 0;

  template <class Real>
  KOKKOS_FORCEINLINE_FUNCTION FieldVector<Real> operator()(Real /*x*/, Real /*y*/, Real /*z*/) const {
    return {Real{}, Real{}, detail::as<Real>(bz)};
  }
};

/// Each component's factors of 1, X, Y, Z, XX, XY, XZ, YY, YZ and ZZ, in tesla and mm.
struct PolynomialField {
  float bx[10]{}, by[10]{}, bz[10]{};

  template <class Real>
  KOKKOS_FORCEINLINE_FUNCTION FieldVector<Real> operator()(Real x, Real y, Real z) const {
    return {quadratic(bx, x, y, z), quadratic(by, x, y, z), quadratic(bz, x, y, z)};
  }

 private:
  template <class Real>
  KOKKOS_FORCEINLINE_FUNCTION static Real quadratic(const float (&factors)[10], Real x, Real y, Real z) {
    const auto f = [&](int i) { return detail::widened_here<Real>(factors[i]); };
    return f(0) + x * (f(1) + x * f(4) + y * f(5) + z * f(6)) + y * (f(2) + y * f(7) + z * f(8)) +
           z * (f(3) + z * f(9));
  }
};

/// The field at a point of the frame that is turned by alpha about z, in that frame's components.
template <class Field, class Real>
KOKKOS_FORCEINLINE_FUNCTION FieldVector<Real> field_in_frame(const Field& field, Real cos_alpha, Real sin_alpha, Real x,
                                                             Real y, Real z) {
  if constexpr (std::is_same_v<Field, ConstantField>) {
    return field(x, y, z);
  } else {
    const Real global_x = x * cos_alpha - y * sin_alpha;
    const Real global_y = x * sin_alpha + y * cos_alpha;
    FieldVector<Real> b{};
    if constexpr (std::is_same_v<Field, PolynomialField>) {
      b = field(global_x, global_y, z);
    } else {
      using Scalar = detail::ScalarOf<Real>;
      FieldVector<Kokkos::Array<Scalar, detail::lanes_of<Real>>> lanes{};
      for (int i = 0; i < detail::lanes_of<Real>; ++i) {
        const auto own = field(detail::lane(global_x, i), detail::lane(global_y, i), detail::lane(z, i));
        lanes.x[i] = static_cast<Scalar>(own.x);
        lanes.y[i] = static_cast<Scalar>(own.y);
        lanes.z[i] = static_cast<Scalar>(own.z);
      }
      b = {Kokkos::bit_cast<Real>(lanes.x), Kokkos::bit_cast<Real>(lanes.y), Kokkos::bit_cast<Real>(lanes.z)};
    }
    return {b.x * cos_alpha + b.y * sin_alpha, b.y * cos_alpha - b.x * sin_alpha, b.z};
  }
}

}  // namespace reko
