// SPDX-License-Identifier: Apache-2.0
// The cellular automaton. Triplets that share a doublet make a chain, and the innermost triplet of a chain is a seed.
#pragma once

#include <reko/find/detail/tracker/state.hpp>

namespace reko::detail::tracker {

struct LinkTriplets {
  static constexpr const char* label = "reko::find_tracks::link";
  Tracker all;

  KOKKOS_FUNCTION void operator()(std::size_t row) const {
    if (!all.events.is_live(row)) return;
    for (int i = 0; i < all.triplet_counts[row]; ++i) {
      Triplet& own = all.triplets[row].best[i];
      float least = 14;
      for (int j = 0; j < all.triplet_counts[own.outer]; ++j) {
        const Triplet& other = all.triplets[own.outer].best[j];
        const float change = other.curvature - own.curvature, slack = 0.03F * own.curvature;
        const float chi2 = change * change / (own.var_curvature + other.var_curvature + slack * slack);
        if (other.inner != row || !(chi2 < least)) continue;
        least = chi2;
        own.next = static_cast<std::uint8_t>(j + 1);
      }
      if (own.next > 0) KokkosTeam<int>::raise(all.triplets[own.outer].best[own.next - 1].is_continued);
    }
  }
};

/// Leaves each hit only its best seeds, and lists the hits that have any.
struct ChooseSeeds {
  static constexpr const char* label = "reko::find_tracks::choose_seeds";
  static constexpr int longest_chain = 3, most_seeds = 2;

  Tracker all;
  int min_chain;

  KOKKOS_FUNCTION void operator()(std::size_t row) const {
    const Index event = all.events.event_of(row);
    if (event == all.events.events() || all.triplet_counts[row] == 0) return;
    int chains[Triplets::most]{};
    for (int i = 0; i < all.triplet_counts[row]; ++i) {
      const Triplet* link = all.triplets[row].best + i;
      if (link->is_continued != 0 || has_twin(static_cast<Index>(row), *link)) continue;
      for (chains[i] = 1; link->next > 0 && chains[i] < longest_chain; ++chains[i])
        link = all.triplets[link->outer].best + link->next - 1;
    }
    Candidate& candidate = all.candidates[row];
    candidate.count = 0;  // until they are followed, its hits are the places of its seeds
    for (int chain = longest_chain; chain >= min_chain && candidate.count == 0; --chain) {
      for (int i = 0; i < Triplets::most && candidate.count < most_seeds; ++i) {
        if (chains[i] != chain) continue;
        // One that differs only in its inner hit leads to the same track.
        const Triplet* const best = all.triplets[row].best;
        const float change = best[i].curvature - best[candidate.count > 0 ? candidate.hits[0] : i].curvature;
        if (candidate.count > 0 && change * change < 9 * best[i].var_curvature) continue;
        candidate.hits[candidate.count++] = i;
      }
    }
    if (candidate.count > 0)
      all.seeded[all.events.offsets[event] + Kokkos::atomic_fetch_inc(all.seeded_counts + event)] =
          static_cast<Index>(row);
  }

  /// Whether an earlier hit, on a module that overlaps this one's, leads into the same chain.
  [[nodiscard]] KOKKOS_FUNCTION bool has_twin(Index row, const Triplet& own) const {
    if (own.next == 0) return false;
    const Triplet* const next = all.triplets[own.outer].best;
    const Triplet& mine = next[own.next - 1];
    for (int j = 0; j < all.triplet_counts[own.outer]; ++j) {
      const float change = next[j].curvature - mine.curvature;
      if (next[j].inner < row && next[j].is_continued != 0 && next[j].outer == mine.outer &&
          change * change < mine.var_curvature && all.layer_of[next[j].inner] == all.layer_of[row] &&
          all.hits[next[j].inner].surface != all.hits[row].surface)
        return true;
    }
    return false;
  }
};

}  // namespace reko::detail::tracker
