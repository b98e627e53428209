// SPDX-License-Identifier: Apache-2.0
// Following: each live track bids for the hit of the next layer that is nearest its line, and the best bid takes the
// hit.
#pragma once

#include <reko/find/detail/search_by_triplet/triplet_state.hpp>

namespace reko::detail {

/// The line through (x, y, z) with slopes tx and ty.
struct Ray {
  float x, y, z, tx, ty;
};

/// The cost_bits() of the least squared distance from `ray`, with the candidate's number. The candidates start at
/// `from` in a layer of `count` hits that starts at hit `start`.
template <int W>
KOKKOS_FORCEINLINE_FUNCTION Index nearest_hit(const SortedHitFields<ConstFromRow>& hits, int start, int count, int from,
                                              const Ray& ray) {
  Words<W> best = broadcast<W>(no_bid);
  REKO_DETAIL_UNROLL_BY_4
  for (int k = 0; k < next_hit_candidates; k += W) {
    const Ints<W> candidate = lane_numbers<W>() + k;
    const auto read = [&](ConstFromRow<float> column) {
      if (W > 1 && from + k + W <= count) return load<W>(column + start + from + k);
      return gather<W>(column, start + around_ring(from + candidate, count));
    };
    const Floats<W> step = read(hits.z) - ray.z;
    const Floats<W> dx = ray.x - read(hits.x) + ray.tx * step;
    const Floats<W> dy = ray.y - read(hits.y) + ray.ty * step;
    best = lesser(best, cost_bits<W>(dx * dx + dy * dy) | convert<Words<W>>(candidate));
  }
  return across_lanes<Index, W>(best, Least{});
}

/// Sets each live track's wish in a layer that has hits, at `layer_z`. A track of four or more hits outbids any seed;
/// among equals the distance decides, as a share of its limit. A track that finds no hit in a dead sector is let off
/// the miss.
template <class Team>
KOKKOS_FORCEINLINE_FUNCTION void place_bids(const Team& team, const ScatterCut& cut, const SearchEvent& event,
                                            int layer, float layer_z, int live) {
  constexpr int W = Team::lanes;
  const SortedHitFields<ConstFromRow>& hits = event.hits;
  const SearchFields<FromRow>& lists = event.lists;
  const int start = event.start(layer);
  const int count = event.size(layer);
  const PhiSectors dead = event.sectors[layer].dead;
  for_each_pack(team, live, [&](int first, int remaining) {
    const Words<W> tail = load<W>(lists.live_tail + first, remaining);
    const Words<W> track = load<W>(lists.live_summary + first, remaining);
    const auto last = convert<Ints<W>>(low_half(tail));
    const auto before = convert<Ints<W>>(high_half(tail));
    const Floats<W> x = gather<W>(hits.x, last);
    const Floats<W> y = gather<W>(hits.y, last);
    const Floats<W> z = gather<W>(hits.z, last);
    const Floats<W> per_z = quick_reciprocal(z - gather<W>(hits.z, before));
    const Floats<W> tx = (x - gather<W>(hits.x, before)) * per_z;
    const Floats<W> ty = (y - gather<W>(hits.y, before)) * per_z;
    const Floats<W> step = layer_z - z;
    const Ints<W> phi = pseudo_phi<W>(x + tx * step, y + ty * step);
    const Ints<W> from = neighbours_start<W, next_hit_candidates>(hits.phi + start, count, phi);

    Words<W> best = broadcast<W>(no_bid);
    for (int l = 0; l < lesser(W, remaining); ++l) {
      const Ray ray{lane(x, l), lane(y, l), lane(z, l), lane(tx, l), lane(ty, l)};
      constexpr int window_lanes = W < next_hit_candidates ? W : next_hit_candidates;
      const Index own = nearest_hit<window_lanes>(hits, start, count, lane(from, l), ray);
      best = lane_numbers<W>() == l ? broadcast<W>(own) : best;
    }

    const Floats<W> share = same_bits<Floats<W>>(best & ~0xFFU) * quick_reciprocal(squared_limit(cut, step));
    const auto found = share < 1.0F;
    const auto wish = convert<Words<W>>(start + around_ring(from + convert<Ints<W>>(best & 0xFFU), count));
    const Ints<W> cost =
        convert<Ints<W>>(lesser(share, broadcast<W>(1.0F)) * 32767.0F) + (summary::length(track) == 3 ? 32768 : 0);
    const Words<W> bid = halves(convert<Words<W>>(cost), summary::seed(track));
    store_narrowed<W>(lists.live_wish + first, found ? wish : broadcast<W>(no_hit), remaining);
    for_each_lane(found, [&](int l) { team.fetch_min(lists.bid[lane(wish, l)], lane(bid, l)); });
    if (dead == 0) return;
    for_each_lane(!found && (sector_of<W>(phi) & dead) != 0,
                  [&](int l) { lists.live_summary[first + l] -= summary::one_miss; });  // settle_bids() adds it again
  });
}

/// Collective. Extends the tracks whose bids won, and moves those that have missed too many layers to the finished
/// list.
template <class Team>
KOKKOS_FORCEINLINE_FUNCTION void settle_bids(const Team& team, Index max_misses, const SearchFields<FromRow>& lists,
                                             int& live, int& done) {
  constexpr int W = Team::lanes;
  const int bidders = live;
  live = 0;
  for_each_pack_in_step(team, bidders, [&](int first, int remaining) {
    Words<W> tail{};
    Words<W> track{};
    if (remaining > 0) {
      tail = load<W>(lists.live_tail + first, remaining);
      track = load<W>(lists.live_summary + first, remaining);
      const Words<W> wish = load_widened<W>(lists.live_wish + first, remaining);
      const auto has_bid = wish != no_hit && lane_numbers<W>() < remaining;
      const Words<W> best_bid = gather<W>(lists.bid, convert<Ints<W>>(has_bid ? wish : low_half(tail)));
      const auto won = has_bid && low_half(best_bid) == summary::seed(track);
      for_each_lane(won, [&](int l) {
        lists.used[lane(wish, l)] = use::on_track;
        lists.previous[lane(wish, l)] = static_cast<std::uint16_t>(low_half(lane(tail, l)));
      });
      for_each_lane(won && summary::length(track) == 3, [&](int l) {
        const Index middle = high_half(lane(tail, l));
        team.raise(lists.used[high_half(lists.seed_ends[middle])]);
        team.raise(lists.used[middle]);
        team.raise(lists.used[low_half(lane(tail, l))]);
      });
      const Words<W> missed = (has_bid ? track | summary::outbid : track) + summary::one_miss;
      tail = won ? halves(low_half(tail), wish) : tail;
      track = won ? (track & ~summary::all_misses) + summary::one_hit : missed;
    }
    const auto goes_on = lane_numbers<W>() < remaining && summary::misses(track) <= max_misses;
    const auto ends = summary::misses(track) > max_misses && lane_numbers<W>() < remaining;
    const int live_place = append_lanes(team, goes_on, live);
    const int done_place = append_lanes(team, ends, done);
    store_where<W>(lists.live_tail + live_place, tail, goes_on);
    store_where<W>(lists.live_summary + live_place, track, goes_on);
    store_where<W>(lists.done_tail + done_place, tail, ends);
    store_where<W>(lists.done_summary + done_place, track, ends);
  });
}

}  // namespace reko::detail
