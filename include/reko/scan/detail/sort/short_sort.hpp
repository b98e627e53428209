// SPDX-License-Identifier: Apache-2.0
// Sorting many short segments, by comparing each key with all others of its segment.
#pragma once

#include <cstddef>
#include <cstdint>

#include <reko/scan/detail/quad.hpp>
#include <reko/scan/detail/sort/sort_kernels.hpp>

namespace reko::detail {

/// A team takes many segments, each padded to whole quads of keys. A thread takes a quad, and counts the keys of its
/// segment that go before each of the four. If a segment is long or flagged, the team sorts them in turn instead.
template <class Key>
struct SortShortSegments {
  static constexpr const char* label = "reko::sort_segments::short";
  static constexpr Index max_quads = 512, longest = 512;
  static constexpr SortKey last_key = ~SortKey{0};

  /// The segment that a quad is of.
  struct alignas(8) Home {
    Index first_row;
    std::uint16_t first_quad, rows;
  };
  struct Shared {
    union {
      SortBins bins;
      Quad quads[max_quads];
    };
    Home homes[max_quads];
  };
  SortSegments<Key> sort;
  Index segments_each;
  bool checks_offsets;  ///< each team checks them all, which spares a small batch a launch

  /// So many that on average they take a little under half of max_quads.
  static Index segments_for_a_team(std::size_t keys, std::size_t segments) {
    const double mean_quads = static_cast<double>(keys) / static_cast<double>(segments) / 4 + 3.0 / 8;
    return static_cast<Index>(0.46 * max_quads / greater(mean_quads, 1.0));
  }

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team, std::size_t task, Shared& shared) const {
    if (checks_offsets) {
      CheckOffsets{sort.offsets, 1, static_cast<Index>(sort.scratch.binned.size()), sort.status,
                   static_cast<int>(sort.status.size())}(team, 0);
      team.barrier();
    }
    const std::size_t first_segment = task * segments_each;
    const auto segments = static_cast<int>(lesser<std::size_t>(segments_each, sort.status.size() - first_segment));
    const Index quads = list_quads(team, first_segment, segments, shared.homes);
    team.barrier();
    if (quads > max_quads) {
      for (int s = 0; s < segments; ++s) sort(team, first_segment + s, shared.bins);
      return;
    }
    REKO_DETAIL_KEEP_LOOP
    for (Index quad = team.rank(); quad < quads; quad += team.size()) {
      const Home home = shared.homes[quad];
      const Index row = 4 * (quad - home.first_quad);
      const Key* keys = sort.keys + home.first_row + row;
      Quad own;
      REKO_DETAIL_UNROLL
      for (Index k = 0; k < 4; ++k) own.value[k] = k == 0 || row + k < home.rows ? sort_key(keys[k]) : last_key;
      shared.quads[quad] = own;
    }
    team.barrier();
    REKO_DETAIL_KEEP_LOOP
    for (Index quad = team.rank(); quad < quads; quad += team.size()) {
      const Home home = shared.homes[quad];
      place(shared.quads + home.first_quad, quad - home.first_quad, home);
    }
  }

 private:
  /// Collective. Returns their number, or more than max_quads if the segments do not suit this kernel.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION Index list_quads(const Team& team, std::size_t first_segment, int segments,
                                               Home* homes) const {
    const Index* const offsets = sort.offsets + first_segment;
    Index total = 0;
    for_each_in_step(team, segments, [&](int s, bool exists) {
      const Index first_row = exists ? offsets[s] : 0, rows = exists ? offsets[s + 1] - first_row : 0;
      const bool suits = (!exists || is_ok(sort.status, first_segment + s)) && rows <= longest;
      const Index quads = suits ? (rows + 3) / 4 : max_quads + 1;
      const Index first = team.prefix(quads, total);
      if (total > max_quads) return;
      const Home home{first_row, static_cast<std::uint16_t>(first), static_cast<std::uint16_t>(rows)};
      REKO_DETAIL_KEEP_LOOP
      for (Index quad = first; quad < first + quads; ++quad) homes[quad] = home;
    });
    return total;
  }

  /// Writes the order's entries for one of a segment's quads.
  KOKKOS_FORCEINLINE_FUNCTION void place(const Quad* segment, Index quad, Home home) const {
    const Quad own = segment[quad];
    Index places[4];
    // In earlier quads equal keys count too, so the limit is one higher. For last_key that wraps round, and counts
    // none.
    REKO_DETAIL_UNROLL
    for (int k = 0; k < 4; ++k) {
      Index passed = 0;
      places[k] = (own.value[k] == last_key ? 4 * quad : 0) + k;
      REKO_DETAIL_UNROLL
      for (int j = 0; j < 4; ++j) {
        if (j < k) passed = count_if_below(passed, own.value[k], own.value[j]);
        if (j > k) places[k] = count_if_below(places[k], own.value[j], own.value[k]);
      }
      places[k] -= passed;
    }
    const Index others = (home.rows - 1U) / 4;
    REKO_DETAIL_KEEP_LOOP
    for (Index other = 0; other < others; ++other) {
      const Index earlier = other < quad ? 1 : 0;
      const Quad keys = segment[other + 1 - earlier];
      REKO_DETAIL_UNROLL
      for (int j = 0; j < 4; ++j) {
        REKO_DETAIL_UNROLL
        for (int k = 0; k < 4; ++k) places[k] = count_if_below(places[k], keys.value[j], own.value[k] + earlier);
      }
    }
    REKO_DETAIL_UNROLL
    for (Index k = 0; k < 4; ++k) {
      if (k == 0 || 4 * quad + k < home.rows) sort.order[home.first_row + places[k]] = home.first_row + 4 * quad + k;
    }
  }
};

/// Checks the offsets too.
template <class Exec, class Key>
void sort_short_segments(const Exec& exec, const SortSegments<Key>& sort) {
  const std::size_t keys = sort.scratch.binned.size(), segments = sort.status.size();
  const Index each = SortShortSegments<Key>::segments_for_a_team(keys, segments);
  const bool few = !is_host<Exec> && segments <= Traits<Exec>::sort_few_segments;
  if (!few) check_offsets(exec, sort.offsets, keys, sort.status);
  launch_teams<Traits<Exec>::sort_by_quads>(exec, (segments + each - 1) / each,
                                            SortShortSegments<Key>{sort, each, few});
}

}  // namespace reko::detail
