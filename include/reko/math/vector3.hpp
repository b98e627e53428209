// SPDX-License-Identifier: Apache-2.0
// Points and directions in space. Needs no Kokkos.
#pragma once

#include <reko/core/detail/annotations.hpp>

namespace reko {

template <class Real>
struct Vector3 {
  Real x, y, z;

  friend REKO_DETAIL_INLINE constexpr Vector3 operator+(const Vector3& a, const Vector3& b) {
    return {a.x + b.x, a.y + b.y, a.z + b.z};
  }
  friend REKO_DETAIL_INLINE constexpr Vector3 operator-(const Vector3& a, const Vector3& b) {
    return {a.x - b.x, a.y - b.y, a.z - b.z};
  }
  friend REKO_DETAIL_INLINE constexpr Vector3 operator*(const Real& factor, const Vector3& a) {
    return {factor * a.x, factor * a.y, factor * a.z};
  }
  friend REKO_DETAIL_INLINE constexpr Real dot(const Vector3& a, const Vector3& b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
  }
  friend REKO_DETAIL_INLINE constexpr Vector3 cross(const Vector3& a, const Vector3& b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
  }
};

}  // namespace reko
