// SPDX-License-Identifier: Apache-2.0
// What both finders do with a histogram: mark the bins above a threshold, then take seeds from each run of them.
#pragma once

#include <cstddef>
#include <cstdint>

#include <reko/core/detail/batch.hpp>
#include <reko/core/detail/require.hpp>
#include <reko/vertex/vertex_seeds.hpp>

namespace reko::detail {

/// A bit for each of up to Bins bins.
template <int Bins>
struct BinMarks {
  static constexpr int size = (Bins + 31) / 32;
  std::uint32_t words[size];

  /// The caller makes the barrier.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void clear(const Team& team) {
    for_each(team, size, [&](int word) { words[word] = 0; });
  }
  /// Marks the bins of a pack in which a comparison holds.
  template <class Team, class Mask>
  KOKKOS_FORCEINLINE_FUNCTION void mark(const Team& team, int first, const Mask& wanted) {
    if (const std::uint32_t bits = lane_bits(wanted); bits != 0) team.fetch_or(words[first / 32], bits << (first % 32));
  }
  /// The bits of a word at which a run starts.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION std::uint32_t starts(int word) const {
    return words[word] & ~(words[word] << 1U | (word > 0 ? words[word - 1] >> 31U : 0U));
  }
  /// The first unmarked bin after a marked one.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int run_end(int bin) const {
    int word = bin / 32;
    std::uint32_t unmarked = ~words[word] & ~0U << (bin % 32);
    while (unmarked == 0 && ++word < size) unmarked = ~words[word];
    return 32 * word + (unmarked == 0 ? 0 : Kokkos::Experimental::countr_zero_builtin(unmarked));
  }
};

/// Collective, and ends with a barrier. walk(first, end, emit) calls emit(z) for each seed of the run [first, end), in
/// order. It is called once, and again if a thread finds more than it can hold. Only the first `bins` may be marked.
/// The seeds follow `total` earlier ones.
template <class Team, int Bins, class Walk>
KOKKOS_FORCEINLINE_FUNCTION Outcome seeds_from_runs(const Team& team, const BinMarks<Bins>& marks, int bins,
                                                    const Span<float, AnyMemory>& seeds, const Walk& walk,
                                                    Index total = 0) {
  for_each_in_step(team, (bins + 31) / 32, [&](int word, bool is_word) {
    const std::uint32_t starts = is_word ? marks.starts(word) : 0;
    const auto walk_runs = [&](const auto& emit) {
      for (std::uint32_t left = starts; left != 0; left &= left - 1) {
        const int first = 32 * word + Kokkos::Experimental::countr_zero_builtin(left);
        walk(first, marks.run_end(first), emit);
      }
    };
    Index own = 0;
    float last = 0, last_but_one = 0;
    walk_runs([&](float z) {
      last_but_one = last;
      last = z;
      ++own;
    });
    Index place = team.prefix(own, total);
    const auto write = [&](float z) {
      if (place < seeds.size()) seeds[place] = z;
      ++place;
    };
    if (own > 2) return walk_runs(write);
    if (own > 1) write(last_but_one);
    if (own > 0) write(last);
  });
  team.barrier();
  return {total > seeds.size() ? Fault::overflow : Fault::ok, total, Quantity::vertex_seeds};
}

/// Collective. Gives an event the seeds of find(room), unless it is flagged.
template <class Team, class Find>
KOKKOS_FORCEINLINE_FUNCTION void seed_event(const Team& team, std::size_t event, const VertexSeeds<AnyMemory>& seeds,
                                            Index capacity, const AnyStatus& status, const Find& find) {
  const Outcome outcome = is_ok(status, event) ? find(seeds.z.slice(event * capacity, capacity)) : Outcome{};
  report(team, status, event, outcome);
  if (team.rank() == 0) seeds.counts[event] = outcome.fault == Fault::ok ? outcome.count : 0;
}

/// Throws unless there are seeds for this many events. Returns the room of each.
template <class Memory>
Index require_seeds(const Require& require, const VertexSeeds<Memory>& seeds, std::size_t events) {
  require.bound("seeds.counts", seeds.counts);
  require.bound("seeds.z", seeds.z);
  require.equal("the size of seeds.counts", seeds.counts.size(), events);
  return static_cast<Index>(seeds.room());
}

}  // namespace reko::detail
