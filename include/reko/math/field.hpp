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

/// The same everywhere, in any direction. Tesla.
struct UniformField {
  float bx = 0, by = 0, bz = 0;

  template <class Real>
  KOKKOS_FORCEINLINE_FUNCTION FieldVector<Real> operator()(Real /*x*/, Real /*y*/, Real /*z*/) const {
    return {detail::as<Real>(bx), detail::as<Real>(by), detail::as<Real>(bz)};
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

namespace detail {

template <class Field>
inline constexpr bool takes_packs = std::is_same_v<Field, ConstantField> || std::is_same_v<Field, UniformField> ||
                                    std::is_same_v<Field, PolynomialField>;

/// A user's field is called for each lane.
template <class Field, class Real>
KOKKOS_FORCEINLINE_FUNCTION FieldVector<Real> call_field(const Field& field, Real x, Real y, Real z) {
  if constexpr (takes_packs<Field>) {
    return field(x, y, z);
  } else {
    using Scalar = ScalarOf<Real>;
    FieldVector<Kokkos::Array<Scalar, lanes_of<Real>>> lanes{};
    for (int i = 0; i < lanes_of<Real>; ++i) {
      const auto own = field(lane(x, i), lane(y, i), lane(z, i));
      lanes.x[i] = static_cast<Scalar>(own.x);
      lanes.y[i] = static_cast<Scalar>(own.y);
      lanes.z[i] = static_cast<Scalar>(own.z);
    }
    return {Kokkos::bit_cast<Real>(lanes.x), Kokkos::bit_cast<Real>(lanes.y), Kokkos::bit_cast<Real>(lanes.z)};
  }
}

}  // namespace detail

/// The field at a point of the frame that is turned by alpha about z, in that frame's components.
template <class Field, class Real>
KOKKOS_FORCEINLINE_FUNCTION FieldVector<Real> field_in_frame(const Field& field, Real cos_alpha, Real sin_alpha, Real x,
                                                             Real y, Real z) {
  if constexpr (std::is_same_v<Field, ConstantField>) {
    return field(x, y, z);
  } else {
    const Real global_x = x * cos_alpha - y * sin_alpha;
    const Real global_y = x * sin_alpha + y * cos_alpha;
    const FieldVector<Real> b = detail::call_field(field, global_x, global_y, z);
    return {b.x * cos_alpha + b.y * sin_alpha, b.y * cos_alpha - b.x * sin_alpha, b.z};
  }
}

}  // namespace reko
