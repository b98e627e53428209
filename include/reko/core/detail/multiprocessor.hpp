// SPDX-License-Identifier: Apache-2.0
// How many teams a multiprocessor of an NVIDIA card holds at once.
#pragma once

#include <algorithm>

#include <Kokkos_Macros.hpp>

namespace reko::detail {

/// The limits that differ between cards. All have 65,536 registers, and allow a team 1024 threads and 48 KiB.
struct Multiprocessor {
  int threads, teams, shared_kib;

  /// How many of `wanted` teams fit, if each has this many threads and bytes of shared memory.
  [[nodiscard]] constexpr int holds(int wanted, int team_threads, int team_bytes) const {
    return std::min({wanted, teams, threads / team_threads, shared_kib * 1024 / team_bytes});
  }
};

/// Turing's. No later card has less of anything.
inline constexpr Multiprocessor smallest_multiprocessor{1024, 16, 64};

/// That of the architecture which Kokkos was built for. The program may still be started on a card with less.
#if defined(KOKKOS_ARCH_HOPPER90) || defined(KOKKOS_ARCH_BLACKWELL100) || defined(KOKKOS_ARCH_BLACKWELL103)
inline constexpr Multiprocessor target_multiprocessor{2048, 32, 228};
#elif defined(KOKKOS_ARCH_AMPERE80)
inline constexpr Multiprocessor target_multiprocessor{2048, 32, 164};
#elif defined(KOKKOS_ARCH_AMPERE86) || defined(KOKKOS_ARCH_AMPERE87)
inline constexpr Multiprocessor target_multiprocessor{1536, 16, 100};
#elif defined(KOKKOS_ARCH_ADA89) || defined(KOKKOS_ARCH_BLACKWELL120) || defined(KOKKOS_ARCH_BLACKWELL121)
inline constexpr Multiprocessor target_multiprocessor{1536, 24, 100};
#else
inline constexpr Multiprocessor target_multiprocessor = smallest_multiprocessor;
#endif

}  // namespace reko::detail
