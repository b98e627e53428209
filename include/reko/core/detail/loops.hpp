// SPDX-License-Identifier: Apache-2.0
// Loops that a team shares out. None ends with a barrier.
#pragma once

#include <cstdint>

#include <reko/core/detail/pack_memory.hpp>
#include <reko/core/detail/team.hpp>

namespace reko::detail {

/// body(i) for each i in [0, count).
template <class Team, class Body>
KOKKOS_FORCEINLINE_FUNCTION void for_each(const Team& team, int count, const Body& body) {
  for (int i = team.rank(); i < count; i += team.size()) body(i);
}

/// body(first, remaining) for each group of Team::lanes indices. Lanes from `remaining` on are beyond the end.
template <class Team, class Body>
KOKKOS_FORCEINLINE_FUNCTION void for_each_pack(const Team& team, int count, const Body& body) {
  for (int first = team.rank() * Team::lanes; first < count; first += team.size() * Team::lanes) {
    body(first, count - first);
  }
}

/// body(i, i < count), as often in every thread, so that the body may make collective calls. Indices rise with rank.
template <class Team, class Body>
KOKKOS_FORCEINLINE_FUNCTION void for_each_in_step(const Team& team, int count, const Body& body) {
  REKO_DETAIL_KEEP_LOOP
  for (int first = 0; first < count; first += team.size()) {
    const int i = first + team.rank();
    body(i, Team::alone || i < count);
  }
}

/// for_each_pack(), as often in every thread: `remaining` may be 0 or less.
template <class Team, class Body>
KOKKOS_FORCEINLINE_FUNCTION void for_each_pack_in_step(const Team& team, int count, const Body& body) {
  REKO_DETAIL_KEEP_LOOP
  for (int start = 0; start < count; start += team.size() * Team::lanes) {
    const int first = start + team.rank() * Team::lanes;
    body(first, count - first);
  }
}

/// Collective. Where store_where() should put a thread's wanted lanes, in a list of `count` entries. Updates `count`.
template <class Team, class Mask>
KOKKOS_FORCEINLINE_FUNCTION int append_lanes(const Team& team, const Mask& wanted, int& count) {
  if constexpr (Team::lanes == 1) {
    return team.append(wanted, count);
  } else {
    return team.prefix(Kokkos::Experimental::popcount_builtin(lane_bits(wanted)), count);
  }
}

/// body(i) for each i that is wanted(i). Listing them first spares a CPU a mispredicted branch for each, and lets a
/// wave's threads run their few bodies together. body(i) must not change wanted(k) for another k.
template <class Team, class Wanted, class Body>
KOKKOS_FORCEINLINE_FUNCTION void for_each_where(const Team& team, int count, const Wanted& wanted, const Body& body) {
  if constexpr (Team::alone) {
    constexpr int chunk = 512;
    int listed[chunk];
    for (int first = 0; first < count; first += chunk) {
      int found = 0;
      for (int i = first; i < lesser(first + chunk, count); ++i) listed[team.append(wanted(i), found)] = i;
      for (int k = 0; k < found; ++k) body(listed[k]);
    }
  } else {
    for (int first = team.rank(); first < count; first += 32 * team.size()) {
      std::uint32_t listed = 0;
      for (int k = 0; k < 32 && first + k * team.size() < count; ++k)
        listed |= (wanted(first + k * team.size()) ? 1U : 0U) << k;
      for (; listed != 0; listed &= listed - 1)
        body(first + Kokkos::Experimental::countr_zero_builtin(listed) * team.size());
    }
  }
}

/// Collective. write(i, the sum of read(k) for all k < i) for each i in [0, count); returns the total. A thread reads
/// each of its values once, before it writes that one.
template <class Total, class Team, class Read, class Write>
KOKKOS_FORCEINLINE_FUNCTION Total exclusive_sums(const Team& team, int count, const Read& read, const Write& write) {
  constexpr int run = Team::alone ? 1 : 5;  // odd, so that neighbouring threads use different banks of shared memory
  Total total = 0;
  for (int start = 0; start < count; start += run * team.size()) {
    const int first = start + run * team.rank();
    decltype(read(0)) values[run];
    Total own = 0;
    REKO_DETAIL_UNROLL
    for (int k = 0; k < run; ++k) {
      values[k] = first + k < count ? read(first + k) : 0;
      own += values[k];
    }
    Total before = team.prefix(own, total);
    REKO_DETAIL_UNROLL
    for (int k = 0; k < run; ++k) {
      if (first + k < count) write(first + k, before);
      before += values[k];
    }
  }
  return total;
}

/// Collective, and ends with a barrier. judge(first) gives a struct for each pack of [0, count), whose bits `wanted`
/// name the lanes to keep. keep(place, judged) then gets the place of the first of them in the list, whose length is
/// returned. A pack is judged before anything is kept at or beyond its own place. A thread of a team takes Run packs
/// in a row, and so judges up to Run - 1 past the end.
template <int Run, class Team, class Judge, class Keep>
KOKKOS_FORCEINLINE_FUNCTION int select_packs(const Team& team, int count, const Judge& judge, const Keep& keep) {
  using Kokkos::Experimental::popcount_builtin;
  int total = 0;
  if constexpr (Team::alone) {
    for_each_pack(team, count, [&](int first, int remaining) {
      auto judged = judge(first);
      judged.wanted &= (1U << lesser(remaining, int{Team::lanes})) - 1;
      if (Team::lanes > 1 || judged.wanted != 0) keep(total, judged);
      total += popcount_builtin(judged.wanted);
    });
  } else {
    static_assert(Team::lanes == 1);
    for (int start = 0; start < count; start += Run * team.size()) {
      const int first = start + Run * team.rank();
      decltype(judge(0)) judged[Run];
      unsigned wanted = 0;
      if (first < count) {
        REKO_DETAIL_UNROLL
        for (int k = 0; k < Run; ++k) {
          judged[k] = judge(first + k);
          wanted |= (judged[k].wanted & 1U) << k;
        }
        wanted &= (1U << lesser(count - first, Run)) - 1;
      }
      int place = team.prefix(popcount_builtin(wanted), total);
      if (wanted == 0) continue;
      REKO_DETAIL_UNROLL
      for (int k = 0; k < Run; ++k) {
        if ((wanted >> k & 1U) != 0) keep(place++, judged[k]);
      }
    }
  }
  team.barrier();
  return total;
}

/// How many i in [0, count) are is_before(i), if those come first. Has no branch on the answers.
template <class IsBefore>
KOKKOS_FORCEINLINE_FUNCTION std::uint32_t count_before(std::uint32_t count, const IsBefore& is_before) {
  if (count == 0) return 0;
  std::uint32_t first = 0;
  for (; count > 1; count -= count / 2)
    first += count / 2 & -static_cast<std::uint32_t>(is_before(first + count / 2 - 1));
  return first + (is_before(first) ? 1 : 0);
}

/// count_before() for count >= 1, in half as many steps of three questions each: for a GPU that waits for the answers.
template <class IsBefore>
KOKKOS_FORCEINLINE_FUNCTION std::uint32_t count_before_by_quarters(std::uint32_t count, const IsBefore& is_before) {
  std::uint32_t first = 0;
  REKO_DETAIL_KEEP_LOOP
  for (; count >= 4; count -= count / 4 * 3) {
    const std::uint32_t quarter = count / 4, last = first + quarter - 1;
    first += (is_before(last) ? quarter : 0) + (is_before(last + quarter) ? quarter : 0) +
             (is_before(last + 2 * quarter) ? quarter : 0);
  }
  return first + (is_before(first) ? 1 : 0) + (is_before(first + count / 2) ? count / 2 : 0) +
         (is_before(first + count - 1) ? count / 3 : 0);
}

/// count_before() for the values below `limit`.
KOKKOS_FORCEINLINE_FUNCTION std::uint32_t count_below(const std::uint32_t* values, std::uint32_t count,
                                                      std::uint32_t limit) {
  return count_before(count, [&](std::uint32_t i) { return values[i] < limit; });
}

/// Asks for values[0, count) to be brought into the cache.
template <class Team, class T>
KOKKOS_FORCEINLINE_FUNCTION void prefetch([[maybe_unused]] const Team& team, [[maybe_unused]] const T* values,
                                          [[maybe_unused]] int count) {
#if defined(__CUDA_ARCH__)
  constexpr int in_sector = 32 / sizeof(T);
  const int i = team.rank() * in_sector;
  if (i < count) asm volatile("prefetch.L1 [%0];" : : "l"(values + i));
#elif defined(REKO_DETAIL_VECTORS)
  constexpr int in_line = 64 / sizeof(T);
  for (int i = team.rank() * in_line; i < count; i += team.size() * in_line) __builtin_prefetch(values + i);
#endif
}

/// For columns x, y, z and id.
template <class Team, class Points>
KOKKOS_FORCEINLINE_FUNCTION void prefetch_points(const Team& team, const Points& points, int count) {
  prefetch(team, points.x + 0, count);
  prefetch(team, points.y + 0, count);
  prefetch(team, points.z + 0, count);
  prefetch(team, points.id + 0, count);
}

/// Collective. True in every thread if any thread says so.
template <class Team>
KOKKOS_FORCEINLINE_FUNCTION bool any_thread(const Team& team, bool said) {
  return team.reduce(said ? 1 : 0, Most{}) != 0;
}

/// Collective. True in every thread if test(i) holds for any i in [0, count).
template <class Team, class Test>
KOKKOS_FORCEINLINE_FUNCTION bool any_of(const Team& team, int count, const Test& test) {
  int found = 0;
  for_each(team, count, [&](int i) { found |= test(i) ? 1 : 0; });
  return any_thread(team, found != 0);
}

/// Collective. The least i in [0, count) for which test(i) holds, or else count. Slower than any_of(), so it is for
/// finding the place of a fault.
template <class Team, class Test>
KOKKOS_FORCEINLINE_FUNCTION int first_of(const Team& team, int count, const Test& test) {
  int first = team.rank();
  REKO_DETAIL_KEEP_LOOP
  while (first < count && !test(first)) first += team.size();
  return team.reduce(lesser(first, count), Least{});
}

}  // namespace reko::detail
