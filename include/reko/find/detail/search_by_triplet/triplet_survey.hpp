// SPDX-License-Identifier: Apache-2.0
// What one event's hits say of a layer: where it may be dead, and whether it is too crowded to search.
#pragma once

#include <reko/find/detail/search_by_triplet/triplet_state.hpp>

namespace reko::detail {

/// A crowd is a run of this many hits that lies within crowd_phi counts of phi, and within the seed cut's base along
/// it.
inline constexpr int crowd_hits = next_hit_candidates + 1;
inline constexpr Index crowd_phi = 32;
/// A layer is crowded if more than one in so many of its hits starts a crowd.
inline constexpr int hits_for_crowd = 64;
/// An event with more crowded layers than this is refused.
inline constexpr int max_crowded_layers = 2;

/// The sectors in runs of empty ones that would hold over ten of the layer's `hits` if those were spread evenly. A run
/// of 12 is always enough, so half a layer is seen to be silent in any event.
KOKKOS_FORCEINLINE_FUNCTION PhiSectors silent_sectors(PhiSectors lit, int hits) {
  using Kokkos::Experimental::rotl_builtin;
  using Kokkos::Experimental::rotr_builtin;
  if (lit == 0) return all_phi_sectors;
  PhiSectors silent = ~lit;  // then the first sector of each run
  int run = 1;
  for (; silent != 0 && run < 12 && (run - 1) * hits <= 10 * 32; ++run) silent &= rotr_builtin(silent, 1);
  if (silent == 0) return 0;
  for (; run > 1; --run) silent |= rotl_builtin(silent, 1);
  // A dead region ends within the lit sector beside it. Among few hits that sector is more likely to hold a track.
  if (Kokkos::Experimental::popcount_builtin(lit) < 8) return silent;
  return silent | rotl_builtin(silent, 1) | rotr_builtin(silent, 1);
}

/// Collective. Whether the layer of `count` hits from `start` on is crowded.
template <class Team>
KOKKOS_FORCEINLINE_FUNCTION bool is_crowded(const Team& team, const TripletSearchConfig& config,
                                            const SortedHitFields<ConstFromRow>& hits, int start, int count) {
  int crowds = 0;
  REKO_DETAIL_KEEP_LOOP
  for (int a = start + team.rank(), b = a + crowd_hits - 1; b < start + count; a += team.size(), b += team.size()) {
    if (static_cast<Index>(hits.phi[b]) - static_cast<Index>(hits.phi[a]) >= crowd_phi) continue;
    const float x = hits.x[a], y = hits.y[a], across = x * hits.y[b] - y * hits.x[b];
    crowds += across * across <= config.seed.base * config.seed.base * (x * x + y * y) ? 1 : 0;
  }
  return hits_for_crowd * team.reduce(crowds, Sum{}) > count;
}

/// Collective. The sectors that a layer's `count` hits from `start` on light, and for `dead` 1 if it is crowded.
template <class Team>
KOKKOS_FORCEINLINE_FUNCTION LayerSectors survey_layer(const Team& team, const TripletSearchConfig& config,
                                                      const SortedHitFields<ConstFromRow>& hits, int start, int count) {
  constexpr int W = Team::lanes, at_once = Team::alone ? 1 : 4;
  Words<W> lit{}, close{};
  REKO_DETAIL_KEEP_LOOP
  for (int first = 0; first < count; first += at_once * W * team.size()) {
    REKO_DETAIL_UNROLL
    for (int k = 0; k < at_once; ++k) {
      const int i = first + W * (k * team.size() + team.rank());
      const Ints<W> here = load_clamped<W>(hits.phi + start, i, count);
      const Ints<W> later = load_clamped<W>(hits.phi + start, i + crowd_hits - 1, count);
      const auto has_run = lane_numbers<W>() < count - (crowd_hits - 1) - i;
      lit |= sector_of<W>(here);
      close |= has_run && convert<Words<W>>(later) - convert<Words<W>>(here) < Index{crowd_phi} ? 1U : 0U;
    }
  }
  const PhiSectors all_lit = team.reduce(across_lanes<Index, W>(lit, AnyBits{}), AnyBits{});
  return {all_lit, any_thread(team, any_lane(close != 0)) && is_crowded(team, config, hits, start, count) ? 1U : 0U};
}

/// Collective; ends with a barrier. Writes each layer's LayerSectors, and returns how many layers are crowded. A whole
/// layer counts as dead if it has far fewer hits than both its neighbours, or is crowded and has far more.
template <class Team>
KOKKOS_FORCEINLINE_FUNCTION int survey_layers(const Team& team, const TripletSearchConfig& config,
                                              const SearchEvent& event, const PhiSectors* declared) {
  const SortedHitFields<ConstFromRow>& hits = event.hits;
  const int top = event.layers - 1, end = event.distinct_hits();
  const auto size = [&](int layer) { return lesser(event.start(layer + 1), end) - event.start(layer); };
  if constexpr (!Team::alone) {
    for (int first = 0; first < end; first += 8 * team.size()) prefetch(team, hits.phi + first, end - first);
  }
  int crowded_layers = 0;
  for (int layer = 0; layer <= top; ++layer) {
    const LayerSectors found = survey_layer(team, config, hits, event.start(layer), size(layer));
    crowded_layers += static_cast<int>(found.dead);
    if (team.rank() == 0) event.sectors[layer] = found;
  }
  team.barrier();
  for_each(team, event.layers, [&](int layer) {
    PhiSectors& dead = event.sectors[layer].dead;  // so far 1 if the layer is crowded
    const int own = size(layer), below = size(greater(layer - 1, 0)), above = size(lesser(layer + 1, top));
    const bool is_faint = lesser(below, above) > 4 * (own + 2), is_hot = dead != 0 && own > 4 * greater(below, above);
    dead = is_faint || is_hot ? PhiSectors{all_phi_sectors} : silent_sectors(event.sectors[layer].lit, own);
    if (declared != nullptr) dead |= declared[layer];
  });
  team.barrier();
  return crowded_layers;
}

}  // namespace reko::detail
