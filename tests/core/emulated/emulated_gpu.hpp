// SPDX-License-Identifier: Apache-2.0
// Makes the library take the host's execution space for a GPU with waves of REKO_DETAIL_EMULATED_WAVE lanes. Must come
// before any header of the library, in every unit of a program that includes one.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <vector>

#include "core/emulated/fibers.hpp"

namespace reko::detail {

template <class T>
T emulated_read(T value, int source) {
  std::uint64_t word = 0;
  static_assert(sizeof(T) <= sizeof(word));
  std::memcpy(&word, &value, sizeof(T));
  std::memcpy(&value, test::fibers::exchange(word) + (source & (REKO_DETAIL_EMULATED_WAVE - 1)), sizeof(T));
  return value;
}

template <class T>
T emulated_read_below(T value, unsigned distance) {
  const int lane = test::fibers::lane(), source = lane - static_cast<int>(distance);
  return emulated_read(value, source < 0 ? lane : source);
}

inline std::uint64_t emulated_vote(bool vote) {
  const std::uint64_t* votes = test::fibers::exchange(vote ? 1 : 0);
  std::uint64_t bits = 0;
  for (int lane = 0; lane < REKO_DETAIL_EMULATED_WAVE; ++lane) bits |= votes[lane] << lane;
  return bits;
}

}  // namespace reko::detail

#include <reko/core/detail/launch.hpp>

namespace reko::test {

/// The part of a Kokkos team that WaveTeam uses.
struct FiberMember {
  int rank;

  [[nodiscard]] int team_rank() const { return rank; }
  static void team_barrier() { fibers::barrier(); }
};

template <class Kernel>
struct SharedOf {
  using Type = std::byte;
};
template <detail::SharesMemory Kernel>
struct SharedOf<Kernel> {
  using Type = typename Kernel::Shared;
};

/// Runs a team kernel as launch_teams() does on a GPU, with `at_once` teams at a time, the last task first.
template <int Threads, class Kernel>
void run_teams(std::size_t count, std::size_t at_once, const Kernel& kernel) {
  struct TeamMemory {
    std::array<std::uint64_t, Threads / detail::wave_width> exchange;
    typename SharedOf<Kernel>::Type shared;
  };
  std::vector<TeamMemory> memory(std::min(count, at_once));
  for (std::size_t left = count; left > 0; left -= std::min(left, at_once)) {
    std::memset(static_cast<void*>(memory.data()), 0xA5, memory.size() * sizeof(TeamMemory));
    fibers::run({static_cast<int>(std::min(left, at_once)), Threads, detail::wave_width}, [&](int slot, int rank) {
      const FiberMember member{rank};
      const detail::WaveTeam<FiberMember, Threads> team(member, memory[slot].exchange.data());
      if constexpr (detail::SharesMemory<Kernel>) {
        kernel(team, left - 1 - slot, memory[slot].shared);
      } else {
        kernel(team, left - 1 - slot);
      }
    });
  }
}

}  // namespace reko::test

namespace reko::detail {

template <>
inline constexpr bool is_host<Kokkos::DefaultExecutionSpace> = false;

// These two are more specialised than the library's, so its launchers call them.

template <class Kernel, class... Properties, class Closure>
void launch(const Kokkos::RangePolicy<Properties...>& policy, const Closure& closure) {
  for (std::size_t i = policy.end(); i > 0; --i) closure(i - 1);
}

template <const Shape& shape, class Kernel>
void launch_teams(const Kokkos::DefaultExecutionSpace& /*exec*/, std::size_t count, const Kernel& kernel) {
  test::run_teams<shape.threads>(count, 2, kernel);
}

}  // namespace reko::detail
