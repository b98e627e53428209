// SPDX-License-Identifier: Apache-2.0
// Seeds: for each unused hit of a layer, the straightest triplet with unused hits of the layers on either side, or
// of those beyond where they are dead.
#pragma once

#include <reko/find/detail/search_by_triplet/triplet_state.hpp>

namespace reko::detail {

struct FreeList {
  int first;
  int count;
};

/// Lists the hits of a layer that has any: those in its `sectors` that have no `barred` use.
template <int W>
struct FreeHitLister {
  int start, size;
  Index barred;
  PhiSectors sectors;
  FreeList list;
  FreeHits<W> hits{};  ///< as last read
  Words<W> used{};

  KOKKOS_FORCEINLINE_FUNCTION void read(const SearchEvent& event, int i) {
    const int hit = start + lesser(i, size - 1), count = start + size - hit;
    hits = {load<W>(event.hits.x + hit, count), load<W>(event.hits.y + hit, count), load<W>(event.hits.z + hit, count),
            load<W>(event.hits.phi + hit, count)};
    used = load_widened<W>(event.lists.used + hit, count);
  }
  /// Collective.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void add(const Team& team, const FreeHitTable<W>& table, int i) {
    const Ints<W> number = lane_numbers<W>() + i;
    const auto is_free = ((used & barred) | (sector_of<W>(hits.key) & ~sectors)) == 0 && number < size;
    hits.key = convert<Ints<W>>(halves(convert<Words<W>>(hits.key), convert<Words<W>>(number + start)));
    table.put_where(list.first + append_lanes(team, is_free, list.count), hits, is_free);
  }
};

/// Collective. A wave waits once for the hits of all these layers.
template <class Team, class... Listers>
KOKKOS_FORCEINLINE_FUNCTION void list_free_hits(const Team& team, const SearchEvent& event,
                                                const FreeHitTable<Team::lanes>& table, Listers&... listers) {
  if constexpr (Team::alone && sizeof...(Listers) > 1) {
    (list_free_hits(team, event, table, listers), ...);
  } else {
    int most = 0;
    ((most = greater(most, listers.size)), ...);
    for_each_pack_in_step(team, most, [&](int i, int /*remaining*/) {
      (listers.read(event, i), ...);
      (listers.add(team, table, i), ...);
    });
  }
}

template <class Team>
KOKKOS_FORCEINLINE_FUNCTION void close_rings(const Team& team, const FreeHitTable<Team::lanes>& hits, FreeList a,
                                             FreeList b) {
  constexpr int W = Team::lanes;
  for_each_pack_in_step(team, 2 * ring_overlap, [&](int i, int remaining) {
    if (remaining <= 0) return;
    const FreeList list = i < ring_overlap ? a : b;
    const int to = list.first + list.count + i % ring_overlap;
    Ints<W> from = lane_numbers<W>() + i % ring_overlap;
    REKO_DETAIL_UNROLL
    for (int turns = ring_overlap / 2; turns > 0; turns /= 2)  // a short list goes round several times
      from = from >= turns * list.count ? from - turns * list.count : from;
    hits.put(to, hits.gathered(from + list.first));
  });
}

/// The cost_bits() of the best triplet around free hit `middle`, with third candidate << 4 | first candidate. The cost
/// is the third hit's squared distance from the line, plus `penalty` times the first step's squared turn.
template <int W>
KOKKOS_FORCEINLINE_FUNCTION Index best_triplet(const FreeHitTable<W>& hits, int firsts, int middle, int thirds,
                                               float penalty) {
  const FreeHit own = hits.at(middle);
  const float x = own.x, y = own.y, z = own.z;
  const Words<W> phi = broadcast<W>(static_cast<Index>(own.key));

  constexpr int padded = (first_hit_candidates + W - 1) / W * W;
  float tx[padded];
  float ty[padded];
  float turn_cost[padded];
  REKO_DETAIL_UNROLL
  for (int k = 0; k < padded; k += W) {
    const FreeHits<W> first = hits.from(firsts + k);
    const Floats<W> per_z = quick_reciprocal(first.z - z);
    store<W>(tx + k, computed_here((first.x - x) * per_z), W);
    store<W>(ty + k, computed_here((first.y - y) * per_z), W);
    const Floats<W> turn = squared_turn<W>(convert<Words<W>>(first.key), phi);
    store<W>(turn_cost + k, computed_here(penalty * turn), W);
  }

  const auto cost = [](Floats<W> turn, Floats<W> dx, Floats<W> dy) { return turn + dx * dx + dy * dy; };

  // The best third hit is found first, and then its partner, so that the inner loop has no numbers to keep.
  Words<W> best = broadcast<W>(no_bid);
  const auto try_thirds = [&](int third, const auto& of_first) {
    const FreeHits<W> end = hits.from(thirds + third);
    const Floats<W> off_x = x - end.x;
    const Floats<W> off_y = y - end.y;
    const Floats<W> step = end.z - z;
    Words<W> least = broadcast<W>(no_bid);
    REKO_DETAIL_UNROLL
    for (int k = 0; k < firsts_for_third; ++k) {
      const Floats<W> tried =
          cost(of_first(turn_cost + k), off_x + of_first(tx + k) * step, off_y + of_first(ty + k) * step);
      least = lesser(least, same_bits<Words<W>>(tried));
    }
    best = lesser(best, (least & ~0xFFU) | convert<Words<W>>(lane_numbers<W>() + third));
  };
  constexpr int half = third_hit_candidates / 2, skipped = first_hit_candidates - firsts_for_third;
  if constexpr (W > half) {
    try_thirds(
        0, [&](const float* at) { return lane_numbers<W>() < half ? broadcast<W>(at[skipped]) : broadcast<W>(*at); });
  } else {
    REKO_DETAIL_KEEP_LOOP
    for (int third = 0; third < half; third += W) {
      try_thirds(third, [&](const float* at) { return broadcast<W>(at[skipped]); });
      try_thirds(third + half, [&](const float* at) { return broadcast<W>(*at); });
    }
  }
  const Index third = across_lanes<Index, W>(best, Least{}) & 15U;

  const FreeHit end = hits.at(thirds + static_cast<int>(third));
  const float off_x = x - end.x;
  const float off_y = y - end.y;
  const float step = end.z - z;
  best = broadcast<W>(no_bid);
  REKO_DETAIL_UNROLL
  for (int k = 0; k < padded; k += W) {
    const Ints<W> first = lane_numbers<W>() + k;
    const Words<W> bits =
        cost_bits<W>(cost(load<W>(turn_cost + k), off_x + load<W>(tx + k) * step, off_y + load<W>(ty + k) * step));
    best = first < first_hit_candidates ? lesser(best, bits | convert<Words<W>>(first)) : best;
  }
  return across_lanes<Index, W>(best, Least{}) | third << 4U;
}

struct SeedLayers {
  int first, middle, third;
  PhiSectors sectors;  ///< of the middle hits
};

/// Collective. Adds to the `live` tracks the seeds in these layers, whose last step in z is `step`.
template <class Team>
KOKKOS_FORCEINLINE_FUNCTION void add_seeds(const Team& team, const TripletSearchConfig& config,
                                           const SearchEvent& event, const SeedLayers& layers, float step, int& live) {
  constexpr int W = Team::lanes;
  constexpr int key_stride = FreeHitTable<W>::key_stride;
  const auto lister = [&](int layer, Index barred, PhiSectors sectors, int first) {
    return FreeHitLister<W>{event.start(layer), event.size(layer), barred, sectors, {first, 0}};
  };
  FreeHitLister<W> of_middle = lister(layers.middle, use::on_track | use::middle, layers.sectors, 0);
  FreeHitLister<W> of_first = lister(layers.first, use::on_track, all_phi_sectors, of_middle.size);
  FreeHitLister<W> of_third =
      lister(layers.third, use::on_track, all_phi_sectors, of_middle.size + of_first.size + ring_overlap);
  if (of_first.size == 0 || of_middle.size == 0 || of_third.size == 0) return;
  const FreeHitTable<W> hits(event.free_hits, of_third.list.first + of_third.size + ring_overlap);
  list_free_hits(team, event, hits, of_middle, of_first, of_third);
  const FreeList middles = of_middle.list, firsts = of_first.list, thirds = of_third.list;
  if (firsts.count == 0 || middles.count == 0 || thirds.count == 0) return;
  team.barrier();
  close_rings(team, hits, firsts, thirds);
  team.barrier();

  const float limit = squared_limit(config.seed, step);
  for_each_pack_in_step(team, middles.count, [&](int first, int remaining) {
    Words<W> best = broadcast<W>(no_bid);
    Words<W> middle_hit{};
    Words<W> ends{};
    if (remaining > 0) {
      const Ints<W> key = load<W>(hits.keys(first), remaining);
      const Ints<W> phi = key & ~0xFFFF;
      const Ints<W> from_first = firsts.first + neighbours_start<W, first_hit_candidates, key_stride>(
                                                    hits.keys(firsts.first), firsts.count, phi);
      const Ints<W> from_third = thirds.first + neighbours_start<W, third_hit_candidates, key_stride>(
                                                    hits.keys(thirds.first), thirds.count, phi);
      for (int l = 0; l < lesser(W, remaining); ++l) {
        const Index own =
            best_triplet<W>(hits, lane(from_first, l), first + l, lane(from_third, l), config.phi_penalty * limit);
        best = lane_numbers<W>() == l ? broadcast<W>(own) : best;
      }
      const auto hit_at = [&](Ints<W> from, Words<W> candidate) {
        return low_half(
            convert<Words<W>>(gather<W>(hits.keys(0), key_stride * (from + convert<Ints<W>>(candidate & 15U)))));
      };
      middle_hit = low_half(convert<Words<W>>(key));
      ends = halves(hit_at(from_first, best), hit_at(from_third, best >> 4U));
    }
    const auto found = best < cost_bits<1>(limit);
    for_each_lane(found, [&](int l) {
      event.lists.seed_ends[lane(middle_hit, l)] = lane(ends, l);
      event.lists.used[lane(middle_hit, l)] = use::middle;
    });
    const int place = append_lanes(team, found, live);
    store_where<W>(event.lists.live_summary + place, middle_hit + 3 * summary::one_hit, found);
    store_where<W>(event.lists.live_tail + place, halves(middle_hit, low_half(ends)), found);
  });
}

/// Collective. Adds the seeds that end in layer `third` and step over dead sectors. On either side a middle hit tries
/// the next layer and then, if that is dead in the hit's sector, the nearest that is not. It keeps the first seed it
/// finds.
template <class Team>
KOKKOS_FORCEINLINE_FUNCTION void add_seeds_over_dead_sectors(const Team& team, const TripletSearchConfig& config,
                                                             const SearchEvent& event, const float* layer_z, int third,
                                                             int& live) {
  const auto dead = [&](int layer) { return event.sectors[layer].dead; };
  if ((dead(third + 1) | dead(third + 2)) == 0) return;
  PhiSectors below = all_phi_sectors;  // where the middle layer's hits try `third`
  for (int middle = third + 1; below != 0 && middle + 1 < event.layers; ++middle) {
    PhiSectors above = below & event.sectors[middle].lit;
    for (int first = middle + 1; above != 0 && first < event.layers; ++first) {
      const PhiSectors sectors = first == middle + 1 ? above : above & ~dead(first);
      if (first > third + 2 && sectors != 0 && event.size(first) > 0) {
        add_seeds(team, config, event, {first, middle, third, sectors}, layer_z[middle] - layer_z[third], live);
        team.barrier();
      }
      above &= dead(first);
    }
    below &= dead(middle) & ~dead(third);
  }
}

}  // namespace reko::detail
