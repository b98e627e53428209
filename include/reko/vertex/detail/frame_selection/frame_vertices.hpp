// SPDX-License-Identifier: Apache-2.0
// The best decay among a frame's tracks. A few sums refuse nearly all triples, so that the rest can be judged at
// leisure.
#pragma once

#include <cstdint>

#include <reko/vertex/detail/frame_selection/decay_judge.hpp>

namespace reko::detail {

template <template <class> class Field>
struct TrackListFields {
  Field<std::int32_t> by_charge;
  Field<std::int32_t> near;  ///< those with the parent's charge whose range of z meets that of one with the other
};

class FrameVertexer {
 public:
  KOKKOS_FORCEINLINE_FUNCTION FrameVertexer(const FrameSelectionConfig& config, const FrameTracks& found,
                                            const TrackListFields<Pointer>& lists)
      : config_(config), found_(found), lists_(lists) {}

  /// Collective. Gives each thread the best of its share of the triples, unless `best` is
  /// better. False if there are too many triples.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION bool find(const Team& team, FrameQueues& queues, Decay& best) const {
    const int like = sort_by_charge(team, lists_.by_charge);
    if (has_too_many_sums(team, like)) return false;
    int triples = 0;
    for (Cursor next{0, like, 0}; like >= 2 && next.odd < found_.count;) {
      const int count = queue_triples(team, like, next, queues);
      triples += count;
      if (triples > config_.max_triples) return false;
      team.barrier();
      for_each(team, count, [&](int i) {
        DecayJudge(config_, found_).judge(queues.pairs[i] >> 16, queues.pairs[i] & 0xFFFF, queues.triplets[i], best);
      });
      team.barrier();
    }
    return true;
  }

 private:
  /// Places in the lists: the first of a team's width of near tracks, one of the other charge, and a third near one.
  struct Cursor {
    int first, odd, a;
  };

  /// Collective. The triples that queue_triples() would try are counted only if there could be too many.
  template <class Team>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool has_too_many_sums(const Team& team, int like) const {
    if (std::int64_t{like * (like - 1) / 2} * (found_.count - like) <= config_.max_combinations) return false;
    int sums = 0;
    for (int odd = like; odd < found_.count && sums <= config_.max_combinations; ++odd) {
      const int near = list_near(team, like, lists_.by_charge[odd]);
      sums += near * (near - 1) / 2;
    }
    return sums > config_.max_combinations;
  }

  /// Collective. Goes on from `next` until the queue is full, with the triples whose sums are near those of a decay.
  /// A track's pT at a point is its arm from the centre, turned. So three balance only at the sum of their centres,
  /// each with its charge, and that has to be near the target.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION int queue_triples(const Team& team, int like, Cursor& next, FrameQueues& queues) const {
    constexpr int W = Team::lanes;
    const FoundTrackFields<Pointer>& t = found_.tracks;
    const ThreeTrackConfig& cuts = config_.vertex;
    const float momentum_per_mm = magnitude(curvature(1.0F, cuts.bz));
    // A GPU's batch lasts as long as its busiest frame, whose one wave would wait here for each load.
    constexpr int at_once = Team::alone ? 1 : FrameQueues::size / (2 * Team::size());
    static_assert(at_once >= 1);
    const int width = W * team.size();
    int count = 0;
    for (; next.odd < found_.count; ++next.odd, next.first = 0) {
      const int odd = lists_.by_charge[next.odd], near = list_near(team, like, odd);
      for (; near >= 2 && next.first < near; next.first += width, next.a = 0) {
        const Ints<W> place = lane_numbers<W>() + (next.first + W * team.rank());
        const Ints<W> b = load_clamped<W>(lists_.near, next.first + W * team.rank(), near);
        const Floats<W> x = gather<W>(t.centre_x, b) - t.centre_x[odd], y = gather<W>(t.centre_y, b) - t.centre_y[odd];
        const Floats<W> pz = gather<W>(t.pz, b) + t.pz[odd];
        const Floats<W> energy = gather<W>(t.energy, b) + t.energy[odd];
        const Floats<W> low_z = gather<W>(t.low_z, b), high_z = gather<W>(t.high_z, b);
        const auto fits_with = [&](int a) {
          const Floats<W> sum_x = x + t.centre_x[a], sum_y = y + t.centre_y[a], sum_pz = pz + t.pz[a];
          const Floats<W> sum_pt =
              momentum_per_mm * greater(square_root(sum_x * sum_x + sum_y * sum_y) - cuts.max_radius, Floats<W>{});
          return both(both(t.low_z[a] < high_z, low_z < t.high_z[a]),
                      both(magnitude(energy + t.energy[a] - cuts.energy) < cuts.energy_window,
                           sum_pt * sum_pt + sum_pz * sum_pz < cuts.max_momentum * cuts.max_momentum));
        };
        for (const int end = lesser(next.first + width, near) - 1; next.a < end; next.a += at_once) {
          if (count + at_once * width > FrameQueues::size) return count;
          MaskOf<Floats<W>> wanted[at_once];
          bool wants_any = false;
          REKO_DETAIL_UNROLL
          for (int k = 0; k < at_once; ++k) {
            wanted[k] = both(both(place > next.a + k, place < near), fits_with(lists_.near[lesser(next.a + k, end)]));
            wants_any |= any_lane(wanted[k]);
          }
          if (!any_thread(team, wants_any)) continue;
          REKO_DETAIL_UNROLL
          for (int k = 0; k < at_once; ++k) {
            const int at = append_lanes(team, wanted[k], count);
            store_where<W>(queues.pairs + at, b | lists_.near[lesser(next.a + k, end)] << 16, wanted[k]);
            store_where<W>(queues.triplets + at, broadcast<W>(odd), wanted[k]);
          }
        }
      }
    }
    return count;
  }

  /// Collective. Returns the length of the list.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION int list_near(const Team& team, int like, int odd) const {
    const FoundTrackFields<Pointer>& t = found_.tracks;
    int count = 0;
    team.barrier();
    for_each_in_step(team, like, [&](int i, bool exists) {
      const int track = exists ? lists_.by_charge[i] : odd;
      const bool is_near = both(exists, both(t.low_z[track] < t.high_z[odd], t.low_z[odd] < t.high_z[track]));
      const int place = team.append(is_near, count);
      if (Team::alone || is_near) lists_.near[place] = track;
    });
    team.barrier();
    return count;
  }

  /// Collective. Those with the parent's charge come first; returns their number.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION int sort_by_charge(const Team& team, std::int32_t* order) const {
    const float like_parent = -config_.vertex.bz * static_cast<float>(config_.parent_charge);
    int like = 0;
    for_each_in_step(team, found_.count, [&](int track, bool exists) {
      const bool is_like = exists && found_.tracks.k[track] * like_parent > 0;
      const int place = team.append(is_like, like);
      if (exists) order[is_like ? place : found_.count - 1 - (track - place)] = track;
    });
    team.barrier();
    return like;
  }

  const FrameSelectionConfig& config_;
  const FrameTracks& found_;
  TrackListFields<Pointer> lists_;
};

}  // namespace reko::detail
