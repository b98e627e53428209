// SPDX-License-Identifier: Apache-2.0
// Seeds that never found a fourth hit are tracks only if they are straight and their hits are their own.
#pragma once

#include <reko/find/detail/search_by_triplet/triplet_state.hpp>

namespace reko::detail {

/// The seed's cost as a share of its limit.
KOKKOS_FORCEINLINE_FUNCTION float three_hit_share(const TripletSearchConfig& config,
                                                  const SortedHitFields<ConstFromRow>& hits, const Index (&hit)[3]) {
  const float first_step = hits.z[hit[1]] - hits.z[hit[0]];
  const float second_step = hits.z[hit[2]] - hits.z[hit[1]];
  const float length = first_step + second_step;
  // Three points have one residual from their least-squares line: along (second_step, -length, first_step).
  const auto bend = [&](ConstFromRow<float> at) {
    return second_step * (at[hit[0]] - at[hit[1]]) + first_step * (at[hit[2]] - at[hit[1]]);
  };
  const float bend_x = bend(hits.x);
  const float bend_y = bend(hits.y);
  const float norm = first_step * first_step + second_step * second_step + length * length;
  const float turn =
      squared_turn<1>(static_cast<Index>(hits.phi[hit[0]]) << 16U, static_cast<Index>(hits.phi[hit[1]]) << 16U);
  return (bend_x * bend_x + bend_y * bend_y) / (norm * squared_limit(config.three_hit, 0.5F * length)) +
         config.phi_penalty * turn;
}

/// Collective. Drops from the `done` finished tracks the seeds that fail, and returns how many tracks remain.
/// A seed may have one hit of a longer track only if it was outbid: that is how the second track of a close pair looks.
/// Of seeds that share another hit, the straightest stays.
template <class Team>
KOKKOS_FORCEINLINE_FUNCTION int filter_three_hit_tracks(const Team& team, const TripletSearchConfig& config,
                                                        const SearchEvent& event, int done) {
  const SearchFields<FromRow>& lists = event.lists;
  const auto is_taken = [&](Index hit) { return lists.used[hit] & use::on_track; };
  const auto for_each_seed = [&](const auto& passes) {
    for_each_where(
        team, done, [&](int t) { return summary::length(lists.done_summary[t]) == 3; },
        [&](int t) {
          const Index track = lists.done_summary[t];
          const Index ends = lists.seed_ends[summary::seed(track)];
          const Index hit[] = {high_half(ends), summary::seed(track), low_half(ends)};
          if (!passes(track, hit)) lists.done_summary[t] = 0;
        });
    team.barrier();
  };

  for_each_seed([&](Index track, const Index(&hit)[3]) {
    const int taken = is_taken(hit[0]) + is_taken(hit[1]) + is_taken(hit[2]);
    if (taken > ((track & summary::outbid) != 0 ? 1 : 0)) return false;
    const float share = three_hit_share(config, event.hits, hit);
    if (!(share < 1.0F)) return false;
    // A hit that is still unused has had no bid so far.
    for (const Index h : hit) team.fetch_min(lists.bid[h], halves(static_cast<Index>(share * 65535.0F), hit[1]));
    return true;
  });
  for_each_seed([&](Index /*track*/, const Index(&hit)[3]) {
    bool owns_all = true;
    for (const Index h : hit) owns_all &= is_taken(h) != 0 || low_half(lists.bid[h]) == hit[1];
    return owns_all;
  });

  constexpr int W = Team::lanes;
  int kept = 0;
  for_each_pack_in_step(team, done, [&](int first, int remaining) {
    const Words<W> track = remaining > 0 ? load<W>(lists.done_summary + first, remaining) : Words<W>{};
    const Words<W> tail = remaining > 0 ? load<W>(lists.done_tail + first, remaining) : Words<W>{};
    const int place = append_lanes(team, track != 0, kept);
    store_where<W>(lists.done_summary + place, track, track != 0);
    store_where<W>(lists.done_tail + place, tail, track != 0);
  });
  team.barrier();
  return kept;
}

}  // namespace reko::detail
