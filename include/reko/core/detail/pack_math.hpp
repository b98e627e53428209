// SPDX-License-Identifier: Apache-2.0
// Elementary functions of a Real: a float, a double, or a Pack of either. A lane's result never depends on the others.
#pragma once

#include <cstdint>
#include <numbers>
#include <type_traits>

#include <reko/core/detail/pack.hpp>
#include <reko/core/detail/wave.hpp>

namespace reko::detail {

template <class Real>
using ScalarOf = decltype(lane(Real{}, 0));
template <class Real>
inline constexpr int lanes_of = sizeof(Real) / sizeof(ScalarOf<Real>);  // NOLINT(bugprone-sizeof-expression)
template <class Real>
inline constexpr bool is_single = std::is_same_v<ScalarOf<Real>, float>;
/// What a comparison gives: bool for a scalar.
template <class Real>
using MaskOf = decltype(Real{} < Real{});

template <class Real, class T>
KOKKOS_FORCEINLINE_FUNCTION Real as(T value) {
  return broadcast<lanes_of<Real>>(static_cast<ScalarOf<Real>>(value));
}

/// Whether a scalar's condition fails. False for a Pack, whose other lanes must go on.
template <class Mask>
KOKKOS_FORCEINLINE_FUNCTION bool scalar_fails([[maybe_unused]] const Mask& holds) {
  if constexpr (std::is_arithmetic_v<Mask>) {
    return !holds;
  } else {
    return false;
  }
}

/// && and || of masks that are both computed.
template <class Mask>
KOKKOS_FORCEINLINE_FUNCTION Mask both(Mask a, Mask b) {
  return static_cast<Mask>(a & b);
}
template <class Mask>
KOKKOS_FORCEINLINE_FUNCTION Mask either(Mask a, Mask b) {
  return static_cast<Mask>(a | b);
}

/// any_lane() for lanes of any width.
template <class Mask>
KOKKOS_FORCEINLINE_FUNCTION bool anywhere(const Mask& holds) {
  if constexpr (std::is_arithmetic_v<Mask>) {
    return holds;
  } else {
    return any_lane(convert<Ints<lanes_of<Mask>>>(holds));
  }
}

template <class P, class T>
KOKKOS_FORCEINLINE_FUNCTION void set_lane(P& pack, [[maybe_unused]] int i, T value) {
  if constexpr (std::is_arithmetic_v<P>) {
    pack = static_cast<P>(value);
  } else {
    pack[i] = static_cast<ScalarOf<P>>(value);
  }
}

template <class Real>
KOKKOS_FORCEINLINE_FUNCTION MaskOf<Real> is_finite(Real value) {
  return magnitude(value) <= Kokkos::Experimental::finite_max_v<ScalarOf<Real>>;
}

/// `value` within [-limit, limit]; -limit for NaN.
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Real limited(Real value, ScalarOf<Real> limit) {
  return lesser(greater(value, as<Real>(-limit)), as<Real>(limit));
}

/// 1 / value, to within 1 ulp for normal numbers.
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Real reciprocal(Real value) {
  if constexpr (is_single<Real>) {
    return quick_reciprocal(value);
  } else {
    return 1 / value;
  }
}

template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Real square_root(Real value) {
  REKO_DETAIL_UNROLL
  for (int i = 0; i < lanes_of<Real>; ++i) set_lane(value, i, Kokkos::sqrt(lane(value, i)));
  return value;
}
/// To within 2 ulp for normal numbers.
KOKKOS_FORCEINLINE_FUNCTION float square_root(float value) {
#if defined(__CUDA_ARCH__)
  asm("sqrt.approx.ftz.f32 %0, %0;" : "+f"(value));
  return value;
#elif defined(__HIP_DEVICE_COMPILE__)
  return __builtin_amdgcn_sqrtf(value);
#else
  return Kokkos::sqrt(value);
#endif
}
#if defined(REKO_DETAIL_AVX2)
KOKKOS_FORCEINLINE_FUNCTION Floats<8> square_root(Floats<8> value) { return _mm256_sqrt_ps(value); }
#endif
#if defined(REKO_DETAIL_AVX512)
KOKKOS_FORCEINLINE_FUNCTION Floats<16> square_root(Floats<16> value) { return _mm512_maskz_sqrt_ps(0xFFFF, value); }
#endif

/// c0 + x (c1 + x (...))
template <class Real, class... Higher>
KOKKOS_FORCEINLINE_FUNCTION Real polynomial([[maybe_unused]] Real x, double c0, Higher... higher) {
  if constexpr (sizeof...(higher) == 0) {
    return as<Real>(c0);
  } else {
    return as<Real>(c0) + x * polynomial(x, higher...);
  }
}

/// logarithm() to within 0.03, in a tenth of the instructions and the same on every back end.
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Real rough_log(Real value) {
  return convert<Real>(convert<Ints<lanes_of<Real>>>(same_bits<Words<lanes_of<Real>>>(value) - 0x3F7A7DCDU)) *
         (0.69314718F / 0x1p23F);
}

/// Of a positive normal number. In float, to within 1e-6 plus rounding.
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Real logarithm(Real value) {
  if constexpr (is_single<Real>) {
    using Bits = Words<lanes_of<Real>>;
    const Bits from_root_half = same_bits<Bits>(value) - 0x3F3504F3U;
    const auto exponent = same_bits<Ints<lanes_of<Real>>>(from_root_half) >> 23;
    const Real mantissa = same_bits<Real>((from_root_half & 0x7FFFFFU) + 0x3F3504F3U);
    const Real u = (mantissa - 1) * reciprocal(mantissa + 1);
    return convert<Real>(exponent) * as<Real>(std::numbers::ln2) + u * polynomial(u * u, 2, 2. / 3, 2. / 5, 2. / 7);
  } else {
    for (int i = 0; i < lanes_of<Real>; ++i) set_lane(value, i, Kokkos::log(lane(value, i)));
    return value;
  }
}

/// log(1 + exp(x)) in float, to within 5e-7 of its value while that is a normal number. NaN stays.
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Real softplus(Real x) {
  constexpr float deepest = 104;                                       // exp(-deepest) rounds to zero
  constexpr float ln2_high = 0.693359375F, ln2_low = -2.12194440e-4F;  // whole multiples of the first are exact
  const Real depth = magnitude(x) < deepest ? magnitude(x) : as<Real>(deepest);
  const auto halvings = convert<Ints<lanes_of<Real>>>(depth * std::numbers::log2e_v<float> + 0.5F);
  const Real rest = convert<Real>(halvings) * ln2_high - depth + convert<Real>(halvings) * ln2_low;
  const Real scale = same_bits<Real>((127 + 64 - halvings) << 23);  // 2^64 too large, so that it is a normal number
  const Real small = polynomial(rest, 1, 1, 1. / 2, 1. / 6, 1. / 24, 1. / 120, 1. / 720, 1. / 5040) * scale * 0x1p-64F;
  const Real share = 1 / (2 + small), u = small * share;
  return (x < 0 ? Real{} : x) +
         small * (share * polynomial(u * u, 2, 2. / 3, 2. / 5, 2. / 7, 2. / 9, 2. / 11, 2. / 13, 2. / 15));
}

/// atan2(y, x), for (x, y) other than (0, 0).
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Real angle_of(Real x, Real y) {
  if constexpr (is_single<Real>) {
    constexpr float pi = std::numbers::pi_v<float>;
    const Real low = lesser(magnitude(x), magnitude(y));
    const Real high = greater(magnitude(x), magnitude(y));
    const auto near_diagonal = low > 0.41421356F * high;
    const Real u = (near_diagonal ? low - high : low) * reciprocal(near_diagonal ? low + high : high);
    Real angle = u * polynomial(u * u, 1, -1. / 3, 1. / 5, -1. / 7, 1. / 9, -1. / 11, 1. / 13, -1. / 15);
    angle = near_diagonal ? angle + pi / 4 : angle;
    angle = magnitude(y) > magnitude(x) ? pi / 2 - angle : angle;
    angle = x < 0 ? pi - angle : angle;
    return y < 0 ? -angle : angle;
  } else {
    for (int i = 0; i < lanes_of<Real>; ++i) set_lane(x, i, Kokkos::atan2(lane(y, i), lane(x, i)));
    return x;
  }
}

template <class Real>
struct Turn {
  Real cos, sin;

  /// The sum of two angles.
  KOKKOS_FORCEINLINE_FUNCTION Turn operator+(const Turn& other) const {
    return {cos * other.cos - sin * other.sin, sin * other.cos + cos * other.sin};
  }
};

/// Exactly {1, 0} for 0. In float, accurate up to 1e4 radians.
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Turn<Real> turn_by(Real angle) {
  if constexpr (is_single<Real>) {
    constexpr int bias = 8192;  // makes the conversion round to nearest
    const Real quarters = limited(angle * as<Real>(2 / std::numbers::pi), bias);
    const auto quadrant = convert<Ints<lanes_of<Real>>>(quarters + (bias + 0.5F)) - bias;
    const Real whole = convert<Real>(quadrant);
    const Real u = angle - whole * 1.5703125F - whole * as<Real>(std::numbers::pi / 2 - 1.5703125);
    const Real sin = u * polynomial(u * u, 1, -1. / 6, 1. / 120, -1. / 5040, 1. / 362880);
    const Real cos = polynomial(u * u, 1, -1. / 2, 1. / 24, -1. / 720, 1. / 40320);
    const auto odd = (quadrant & 1) != 0;
    const Real sign = (quadrant & 2) != 0 ? as<Real>(-1) : as<Real>(1);
    return {sign * (odd ? -sin : cos), sign * (odd ? cos : sin)};
  } else {
    Turn<Real> turn{};
    for (int i = 0; i < lanes_of<Real>; ++i) {
      set_lane(turn.cos, i, Kokkos::cos(lane(angle, i)));
      set_lane(turn.sin, i, Kokkos::sin(lane(angle, i)));
    }
    return turn;
  }
}

}  // namespace reko::detail
