// SPDX-License-Identifier: Apache-2.0
// Exchanges among the threads of one warp or wavefront, all of which must take part. On a host a wave is one thread.
// A test that emulates waves defines REKO_DETAIL_EMULATED_WAVE as their width, and the emulated_ functions.
#pragma once

#include <cstdint>

#include <Kokkos_Core.hpp>

#include <reko/core/detail/annotations.hpp>

namespace reko::detail {

/// Threads in a wave of the GPU that this build is for.
#if defined(REKO_DETAIL_EMULATED_WAVE)
inline constexpr int wave_width = REKO_DETAIL_EMULATED_WAVE;
#elif defined(KOKKOS_ENABLE_HIP)
inline constexpr int wave_width = Kokkos::Impl::HIPTraits::WarpSize;
#elif defined(KOKKOS_ENABLE_CUDA)
inline constexpr int wave_width = 32;
#else
inline constexpr int wave_width = 1;
#endif

/// The value that lane `source` holds.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T wave_read(T value, [[maybe_unused]] int source) {
#if defined(__CUDA_ARCH__)
  return __shfl_sync(~0U, value, source);
#elif defined(__HIP_DEVICE_COMPILE__)
  return __shfl(value, source);
#elif defined(REKO_DETAIL_EMULATED_WAVE)
  return emulated_read(value, source);
#else
  return value;
#endif
}

/// The value of the lane `distance` below; its own for a lane that has none.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T wave_read_below(T value, [[maybe_unused]] unsigned distance) {
#if defined(__CUDA_ARCH__)
  return __shfl_up_sync(~0U, value, distance);
#elif defined(__HIP_DEVICE_COMPILE__)
  return __shfl_up(value, distance);
#elif defined(REKO_DETAIL_EMULATED_WAVE)
  return emulated_read_below(value, distance);
#else
  return value;
#endif
}

using LaneMask = std::conditional_t<(wave_width > 32), std::uint64_t, std::uint32_t>;

/// Bit i is lane i's vote.
KOKKOS_FORCEINLINE_FUNCTION LaneMask wave_vote(bool vote) {
#if defined(__CUDA_ARCH__)
  return __ballot_sync(~0U, vote);
#elif defined(__HIP_DEVICE_COMPILE__)
  return static_cast<LaneMask>(__ballot(vote));
#elif defined(REKO_DETAIL_EMULATED_WAVE)
  return static_cast<LaneMask>(emulated_vote(vote));
#else
  return vote ? 1 : 0;
#endif
}

/// Calls step() until it returns false. Here any of a wave's threads may take part, and those that arrive together take
/// each step together: NVIDIA's cards may otherwise run them one by one, once they have parted in a loop of loops.
template <class Step>
KOKKOS_FORCEINLINE_FUNCTION void repeat_together(const Step& step) {
  bool goes_on = true;
#if defined(__CUDA_ARCH__)
  for (const unsigned together = __activemask(); __any_sync(together, goes_on);)
#else
  while (goes_on)
#endif
    goes_on = goes_on && step();
}

struct Sum;
struct AnyBits;
struct Least;
struct Most;

/// The join of the values of this lane and all below it.
template <class T, class Join>
KOKKOS_FORCEINLINE_FUNCTION T wave_inclusive_scan(T value, int lane, Join join) {
  for (int distance = 1; distance < wave_width; distance *= 2) {
#if defined(__CUDA_ARCH__)  // two instructions in place of four: the shuffle says whether there is such a lane
    if constexpr (std::is_same_v<Join, Sum> && std::is_integral_v<T> && sizeof(T) == 4) {
      asm volatile("{.reg .u32 v; .reg .pred p; shfl.sync.up.b32 v|p, %0, %1, 0, -1; @p add.u32 %0, %0, v;}"
                   : "+r"(value)
                   : "r"(distance));
      continue;
    }
#endif
    const T below = wave_read_below(value, static_cast<unsigned>(distance));
    if (lane >= distance) value = join(below, value);
  }
  return value;
}

/// Whether one instruction reduces a wave's values of this type.
template <class T>
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
inline constexpr bool wave_reduces_at_once = std::is_integral_v<T> && sizeof(T) == 4;
#else
inline constexpr bool wave_reduces_at_once = false;
#endif

/// The join of all lanes' values, in every lane. For integers.
template <class T, class Join>
KOKKOS_FORCEINLINE_FUNCTION T wave_reduce(T value, [[maybe_unused]] int lane, [[maybe_unused]] Join join) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  if constexpr (wave_reduces_at_once<T> && std::is_same_v<Join, Sum>) {
    return __reduce_add_sync(~0U, value);
  } else if constexpr (wave_reduces_at_once<T> && std::is_same_v<Join, Least>) {
    return __reduce_min_sync(~0U, value);
  } else if constexpr (wave_reduces_at_once<T> && std::is_same_v<Join, Most>) {
    return __reduce_max_sync(~0U, value);
  } else if constexpr (wave_reduces_at_once<T> && std::is_same_v<Join, AnyBits>) {
    return __reduce_or_sync(~0U, value);
  } else
#endif
  {
    for (int distance = 1; distance < wave_width; distance *= 2) value = join(value, wave_read(value, lane ^ distance));
    return value;
  }
}

}  // namespace reko::detail
