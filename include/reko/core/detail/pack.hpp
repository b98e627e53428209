// SPDX-License-Identifier: Apache-2.0
// Vectors of W lanes. With one lane a Pack is the plain scalar, which is what GPUs run and what the wide ones are
// tested against. Arithmetic, comparisons and `?:` work lane by lane.
//
// These are the compiler's vector types, because Kokkos' SIMD types have one lane unless Kokkos itself was built for
// the processor, and their interface differs between 4.5 and 5.
#pragma once

#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>

#include <Kokkos_Core.hpp>

#if defined(__GNUC__) && !defined(__CUDACC__) && !defined(__HIPCC__) && !defined(REKO_DETAIL_EMULATED_WAVE)
#define REKO_DETAIL_VECTORS
#if defined(__AVX2__)
#define REKO_DETAIL_AVX2
#include <immintrin.h>
#endif
#if defined(__AVX512F__) && defined(__AVX512BW__) && defined(__AVX512VL__)
#define REKO_DETAIL_AVX512
#endif
#endif

// For a kernel whose lambdas a CPU's compiler would otherwise call.
#if defined(REKO_DETAIL_VECTORS) && !defined(__SANITIZE_ADDRESS__)
#define REKO_DETAIL_INLINE_ALL [[gnu::flatten]]
#else
#define REKO_DETAIL_INLINE_ALL
#endif

namespace reko::detail {

#if defined(REKO_DETAIL_AVX512)
inline constexpr int host_lanes = 16;
#elif defined(REKO_DETAIL_AVX2)
inline constexpr int host_lanes = 8;
#elif defined(REKO_DETAIL_VECTORS)
inline constexpr int host_lanes = 4;
#else
inline constexpr int host_lanes = 1;
#endif

template <class T, int W>
struct PackOf {
#if defined(REKO_DETAIL_VECTORS)
  using type [[gnu::vector_size(sizeof(T) * W)]] = T;
#endif
};
template <class T>
struct PackOf<T, 1> {
  using type = T;
};

template <class T, int W>
using Pack = typename PackOf<T, W>::type;
template <int W>
using Floats = Pack<float, W>;
template <int W>
using Ints = Pack<std::int32_t, W>;
template <int W>
using Words = Pack<std::uint32_t, W>;

template <class P>
KOKKOS_FORCEINLINE_FUNCTION auto lane(const P& pack, [[maybe_unused]] int i) {
  if constexpr (std::is_arithmetic_v<P>) {
    return pack;
  } else {
    return pack[i];
  }
}

template <int W, class T>
KOKKOS_FORCEINLINE_FUNCTION Pack<T, W> broadcast(T value) {
  return value - Pack<T, W>{};
}

/// 0, 1, 2...
template <int W>
KOKKOS_FORCEINLINE_FUNCTION Ints<W> lane_numbers() {
  Ints<W> numbers{};
  if constexpr (W > 1) {
    for (int i = 0; i < W; ++i) numbers[i] = i;
  }
  return numbers;
}

/// static_cast for each lane.
template <class To, class From>
KOKKOS_FORCEINLINE_FUNCTION To convert(const From& from) {
#if defined(REKO_DETAIL_VECTORS)
  if constexpr (!std::is_arithmetic_v<From>) {
    return __builtin_convertvector(from, To);
  } else
#endif
  {
    return static_cast<To>(from);
  }
}

template <class To, class From>
KOKKOS_FORCEINLINE_FUNCTION To same_bits(const From& from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(&to, &from, sizeof(To));
  return to;
}

/// The lesser of two; `b` where they do not compare.
template <class P>
KOKKOS_FORCEINLINE_FUNCTION P lesser(P a, P b) {
  return a < b ? a : b;
}
/// The greater of two; `b` where they do not compare.
template <class P>
KOKKOS_FORCEINLINE_FUNCTION P greater(P a, P b) {
  return a > b ? a : b;
}
template <class P>
KOKKOS_FORCEINLINE_FUNCTION P magnitude(P a) {
  return a < 0 ? -a : a;
}

/// 1 / value, to within 1 ulp for normal numbers.
template <class P>
KOKKOS_FORCEINLINE_FUNCTION P quick_reciprocal(P value) {
#if defined(__CUDA_ARCH__)
  float reciprocal;
  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(reciprocal) : "f"(value));
  return reciprocal;
#elif defined(__HIP_DEVICE_COMPILE__)
  return __builtin_amdgcn_rcpf(value);
#else
  return 1.0F / value;
#endif
}

/// Makes a value be computed here. nvcc 13.0 otherwise moves its computation into the loop that uses it.
template <class P>
KOKKOS_FORCEINLINE_FUNCTION P computed_here(P value) {
#if defined(__CUDA_ARCH__)
  asm volatile("" : "+f"(value));
#endif
  return value;
}

/// A constant for a loop that works in Real. In double, clang 19 otherwise widens all such constants before the loop,
/// and they overflow the 256 registers of AMD's RDNA cards.
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION float widened_here(float constant) {
#if defined(__HIP_DEVICE_COMPILE__)
  if constexpr (std::is_same_v<Real, double>) asm volatile("" : "+v"(constant));
#endif
  return constant;
}

/// count + 1 if value < limit, or else count.
KOKKOS_FORCEINLINE_FUNCTION std::uint32_t count_if_below(std::uint32_t count, std::uint32_t value,
                                                         std::uint32_t limit) {
#if defined(__CUDA_ARCH__)  // two instructions, where nvcc 13.0 makes three
  asm("{.reg .pred p; setp.lt.u32 p, %1, %2; @p add.u32 %0, %0, 1;}" : "+r"(count) : "r"(value), "r"(limit));
  return count;
#else
  return count + (value < limit ? 1 : 0);
#endif
}

/// `word`, whose lowest byte must be zero, with byte number `byte` of `source` there.
KOKKOS_FORCEINLINE_FUNCTION std::uint32_t with_byte(std::uint32_t word, std::uint32_t source, std::uint32_t byte) {
#if defined(__CUDA_ARCH__)
  return __byte_perm(word, source, 0x3214U + byte);
#else
  return word | (source >> 8 * byte & 0xFFU);
#endif
}

/// a * b, rounded before anything is added to it, whatever the compiler's rules for fused multiply-add.
template <class P>
KOKKOS_FORCEINLINE_FUNCTION P rounded_product(P a, P b) {
#if defined(__CUDA_ARCH__)
  return __fmul_rn(a, b);
#else
  P product = a * b;
#if defined(__HIP_DEVICE_COMPILE__) || defined(__x86_64__)
  asm("" : "+v"(product));
#else
  asm("" : "+m"(product));
#endif
  return product;
#endif
}

/// Joins all lanes with an associative and commutative operation.
template <class T, int W, class Join>
KOKKOS_FORCEINLINE_FUNCTION T across_lanes(const Pack<T, W>& pack, [[maybe_unused]] Join join) {
  if constexpr (W == 1) {
    return pack;
  } else if constexpr (W == 2) {
    return join(pack[0], pack[1]);
  } else {
    Pack<T, W / 2> halves[2];
    memcpy(halves, &pack, sizeof(pack));
    return across_lanes<T, W / 2>(join(halves[0], halves[1]), join);
  }
}

#if defined(REKO_DETAIL_VECTORS)
/// Lane i takes lane First + Step * i of `low` followed by `high`.
template <int First, int Step, class P, int... I>
KOKKOS_FORCEINLINE_FUNCTION P picked_lanes(const P& low, const P& high, std::integer_sequence<int, I...> /*lanes*/) {
#if defined(__clang__)
  return __builtin_shufflevector(low, high, (First + Step * I)...);
#else
  return __builtin_shuffle(low, high, Ints<sizeof...(I)>{(First + Step * I)...});
#endif
}
#endif

/// Each lane takes the sum of itself and all below it.
template <int W, int Distance = 1>
KOKKOS_FORCEINLINE_FUNCTION Words<W> running_sums(const Words<W>& pack) {
#if defined(REKO_DETAIL_VECTORS)
  if constexpr (Distance < W) {
    const Words<W> below = picked_lanes<W - Distance, 1>(Words<W>{}, pack, std::make_integer_sequence<int, W>{});
    return running_sums<W, 2 * Distance>(pack + below);
  }
#endif
  return pack;
}

struct Least {
  template <class P>
  KOKKOS_FORCEINLINE_FUNCTION P operator()(P a, P b) const {
    return lesser(a, b);
  }
};
struct Most {
  template <class P>
  KOKKOS_FORCEINLINE_FUNCTION P operator()(P a, P b) const {
    return greater(a, b);
  }
};
struct AnyBits {
  template <class P>
  KOKKOS_FORCEINLINE_FUNCTION P operator()(P a, P b) const {
    return a | b;
  }
};
struct Sum {
  template <class P>
  KOKKOS_FORCEINLINE_FUNCTION P operator()(P a, P b) const {
    return a + b;
  }
};

/// Bit i is set if a comparison holds in lane i.
template <class Mask>
KOKKOS_FORCEINLINE_FUNCTION unsigned lane_bits(const Mask& mask) {
  if constexpr (std::is_arithmetic_v<Mask>) {
    return mask ? 1 : 0;
  } else {
    constexpr int width = sizeof(Mask) / 4;
#if defined(REKO_DETAIL_AVX512)
    if constexpr (width == 16) return _mm512_test_epi32_mask(same_bits<__m512i>(mask), same_bits<__m512i>(mask));
#endif
#if defined(REKO_DETAIL_AVX2)
    if constexpr (width == 8) return static_cast<unsigned>(_mm256_movemask_ps(same_bits<__m256>(mask)));
#endif
    return static_cast<unsigned>(across_lanes<std::int32_t, width>(mask & (1 << lane_numbers<width>()), Sum{}));
  }
}

template <class Mask>
KOKKOS_FORCEINLINE_FUNCTION bool any_lane(const Mask& mask) {
  return lane_bits(mask) != 0;
}

/// body(lane) for each lane in which a comparison holds.
template <class Mask, class Body>
KOKKOS_FORCEINLINE_FUNCTION void for_each_lane(const Mask& mask, const Body& body) {
  if constexpr (std::is_arithmetic_v<Mask>) {
    if (mask) body(0);
  } else {
    for (unsigned bits = lane_bits(mask); bits != 0; bits &= bits - 1) {
      body(Kokkos::Experimental::countr_zero_builtin(bits));
    }
  }
}

}  // namespace reko::detail
