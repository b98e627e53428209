// SPDX-License-Identifier: Apache-2.0
// The combinatorial Kalman filter. It follows a seed outwards and then inwards, depth first. A track's score is the
// logarithm of how much likelier its hits and holes are for a particle than for chance.
#pragma once

#include <reko/find/detail/tracker/course.hpp>
#include <reko/find/detail/tracker/near_hits.hpp>

namespace reko::detail::tracker {

/// Hits in the order in which they were reached.
struct Trail {
  int count = 0;
  Index hits[max_found_hits];
  std::uint8_t gains[max_found_hits];
};

template <class Field, int W>
struct FollowSeeds : Pass<Field> {
  using Pass<Field>::all;
  static constexpr const char* label = "reko::find_tracks::follow";
  int min_hits, max_holes, max_steps;

  KOKKOS_FUNCTION void operator()(std::size_t place) const;
};

template <class Field, int W>
class Follower {
 public:
  KOKKOS_FORCEINLINE_FUNCTION Follower(const FollowSeeds<Field, W>& pass, Index event)
      : pass_(pass),
        all_(pass.all),
        event_(event),
        beam_x_(all_.counts.beam_x[event]),
        beam_y_(all_.counts.beam_y[event]) {}

  bool has_reached_bound = false;

  /// Replaces `best` if the seed leads to a better track.
  KOKKOS_INLINE_FUNCTION void follow(Index middle, const Triplet& seed, Candidate& best) {
    Filter filter = start(middle, seed);
    const Index given[] = {seed.inner, middle};
    REKO_DETAIL_KEEP_LOOP
    for (const Index hit : given) take_known(filter, hit, 1, hit == seed.inner);
    Trail outer;
    const Ending outwards = search(filter, middle, 1, outer);
    if (outer.count == 0 || outwards.score < greater(0.0F, greater(pass_.cuts.min_score, best.score) - inward_promise))
      return;

    // On the way back the filter starts anew, from the momentum that it has found.
    filter = outwards.filter;
    const int last = lesser(outer.count, int{refitted_hits}) - 1;
    if (last + 1 < outer.count) filter = restart(outer, last, middle, filter);
    loosen(filter, 4 * filter.c(4, 4) + 1e-3F * filter.q * filter.q);
    REKO_DETAIL_KEEP_LOOP
    for (int i = last; i >= -1; --i) take_known(filter, i < 0 ? middle : outer.hits[i], -1, false);
    Trail inner;
    const Ending inwards = search(filter, middle, -1, inner);
    const float score = outwards.score + inwards.score;
    const int count = inner.count + 1 + outer.count;
    if (count < pass_.min_hits || !(score > greater(pass_.cuts.min_score, best.score))) return;

    has_reached_bound = has_reached_bound || count > max_found_hits;
    best.score = score;
    best.count = lesser(count, max_found_hits);
    for (int i = 0; i < best.count; ++i) {
      const int k = i - inner.count;
      best.hits[i] = k < 0 ? inner.hits[-k - 1] : k == 0 ? middle : outer.hits[k - 1];
      best.gains[i] = k < 0 ? inner.gains[-k - 1] : k == 0 ? 8 : outer.gains[k - 1];
    }
    const Filter::Approach beam = inwards.filter.approach(beam_x_, beam_y_);
    const Filter::Arc arc = Filter::arc_of(inwards.filter.curvature(), beam.path);

    best.var_d0 = beam.var_d0;
    best.cos = inwards.filter.cos * arc.cos - inwards.filter.sin * arc.sin;
    best.sin = inwards.filter.sin * arc.cos + inwards.filter.cos * arc.sin;
    best.d0 = beam.d0 + beam_y_ * best.cos - beam_x_ * best.sin;
  }

 private:
  static constexpr int stack_size = 6, most_layers = max_found_hits;
  static constexpr int refitted_hits = 3;  // of the outer ones, on the way back
  // These are differences of scores.
  static constexpr float inward_promise = 12;  // what the way inwards is trusted to add
  static constexpr float branch_margin = 4;    // a choice that is worse than the best by more gets no branch
  static constexpr float most_behind = 3;      // a branch ends when it is so far behind the best one in the same step
  static constexpr float early_end = 2.5F;     // the cost of ending within the detector
  static constexpr float overlap_cost = 1.5F;  // of a further hit in one layer

  struct Branch : Course {
    int steps, count, holes, holes_in_row;
    float score;
    float score_at_hit;  ///< at the last one
    Index choice;        ///< the hit to take in the present layer, or no_hit
    float gain;          ///< of that choice
  };

  struct Ending {
    Filter filter;
    float score;
  };

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION const TrackerLayer& layer(int number) const {
    return all_.geometry.layers[number];
  }

  KOKKOS_FORCEINLINE_FUNCTION static void loosen(Filter& filter, float var_q) {
    const float secant2 = 1 + filter.slope * filter.slope;
    filter.c = Symmetric<float, 5>::diagonal({1, 4 * secant2, 1e-3F, 1e-3F * secant2 * secant2, var_q});
  }

  /// At `from`, on the circle of this curvature that leads to `to`.
  KOKKOS_FORCEINLINE_FUNCTION Filter aimed(const Vector& from, const Vector& to, float bend, float way) const {
    const Vector d = way * (to - from);
    const float length = square_root(d.x * d.x + d.y * d.y + 1e-6F), per_length = reciprocal(length);
    const float sine = limited(way * bend * length / 2, 0.9F), cosine = square_root(1 - sine * sine);
    return {from,
            (d.x * cosine + d.y * sine) * per_length,
            (d.y * cosine - d.x * sine) * per_length,
            d.z * per_length * (1 - sine * sine / 6),
            0,
            {},
            geo::field_at(pass_.field, from)};
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Filter start(Index middle, const Triplet& seed) const {
    Filter filter = aimed(all_.hits[seed.inner].at, all_.hits[middle].at, seed.curvature, 1);
    const float by_q = filter.bending_in(filter.field, filter.cos, filter.sin);
    const float per_by_q = by_q * reciprocal(greater(by_q * by_q, 1e-9F));
    filter.q = seed.curvature * per_by_q;
    loosen(filter, lesser(3 * seed.var_curvature * per_by_q * per_by_q, 30.0F) + 1e-3F * filter.q * filter.q);
    if (pass_.cuts.max_d0 > 2) return filter;
    const Filter::Approach beam = filter.approach(beam_x_, beam_y_);
    filter.constrain(beam, pass_.cuts.max_d0 * pass_.cuts.max_d0 +
                               4 * seed.var_curvature * beam.path * beam.path * beam.path * beam.path);
    return filter;
  }

  /// At a hit of the trail, with the momentum of `end`.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Filter restart(const Trail& trail, int place, Index middle,
                                                           const Filter& end) const {
    const Vector& at = all_.hits[trail.hits[place]].at;
    Filter filter = aimed(at, all_.hits[middle].at, 0, -1);
    const float q = end.q * square_root((1 + filter.slope * filter.slope) * reciprocal(1 + end.slope * end.slope));
    filter = aimed(at, all_.hits[middle].at, q * filter.bending_in(filter.field, filter.cos, filter.sin), -1);
    filter.q = q;
    filter.c(4, 4) = end.c(4, 4);
    return filter;
  }

  KOKKOS_INLINE_FUNCTION void take_known(Filter& filter, Index row, float way, bool is_there) const {
    const SpaceHit& hit = all_.hits[row];
    const Vector d = hit.at - filter.at;
    const float length2 = d.x * d.x + d.y * d.y, bend = filter.curvature();
    if (!is_there && length2 > 4) {
      const float turn2 = lesser(bend * bend * length2, 3.0F);
      const float path = geo::sign_of(d.x * filter.cos + d.y * filter.sin) * square_root(length2) *
                         polynomial(turn2, 1, 1. / 24, 3. / 640);
      filter.move(pass_.field, path, Filter::arc_of(bend, path));
    }
    take(filter, row, way);
  }

  KOKKOS_INLINE_FUNCTION void take(Filter& filter, Index row, float way) const {
    const float bend = filter.curvature();
    filter.update(filter.miss_of(all_.hits[row], bend), bend);
    filter.cross(all_.hits[row].slab, pass_.mass, way);
  }

  /// From the layer of `first`, which the filter has taken in.
  KOKKOS_INLINE_FUNCTION Ending search(const Filter& filter, Index first, int way, Trail& best) {
    Branch stack[stack_size];
    float best_scores[most_layers], scores[most_layers];
    int waiting = 0, best_steps = 0;
    Trail trail{};
    Ending ending{filter, -1e9F}, at_hit{filter, 0};
    Branch own{{filter, static_cast<int>(all_.layer_of[first]), 0, 0}, 0, 0, 0, 0, 0, 0, no_hit, 0};
    own.aim(all_.geometry, way);
    NearHits near;
    if (way > 0) {
      near.look<W>(all_, event_, own.layer, own.filter);
      take_overlaps(own, near, first, way, trail);
    }
    for (int budget = pass_.max_steps;; --budget) {
      const bool has_room = budget > 0 && own.steps < most_layers && own.count + 4 <= max_found_hits;
      has_reached_bound = has_reached_bound || !has_room;
      const bool is_behind =
          own.steps > 0 && own.steps <= best_steps && own.score < best_scores[own.steps - 1] - most_behind;
      const bool goes_on =
          has_room && !is_behind && own.holes <= pass_.max_holes && own.holes_in_row < (way < 0 ? 3 : 2);
      const bool has_left = goes_on && !own.advance(all_.geometry, pass_.field, beam_x_, beam_y_, way);
      if (goes_on && !has_left) {
        const float hole = near.look<W>(all_, event_, own.layer, own.filter);
        const int hits = near.count > 0 && near.best[0].gain > hole ? 1 : 0;
        const float least = (hits > 0 ? near.best[0].gain : hole) - branch_margin;
        const auto defer = [&](Index choice, float gain) {
          if (waiting == stack_size || !(gain > least)) return;
          stack[waiting] = own;
          stack[waiting].choice = choice;
          stack[waiting++].gain = gain;
        };
        if (hits > 0) defer(no_hit, hole);
        const int before = waiting;
        for (int i = lesser(near.count, hits + 2) - 1; i >= hits; --i) defer(near.best[i].hit, near.best[i].gain);
        own.choice = hits > 0 ? near.best[0].hit : no_hit;
        own.gain = hits > 0 ? near.best[0].gain : hole;
        const int count = own.count;
        choose(own, near, way, trail);
        // A branch for a hit that has been taken as an overlap would repeat this one.
        for (int i = waiting - 1; i >= before; --i) {
          bool is_taken = false;
          for (int k = count; k < own.count; ++k) is_taken = is_taken || trail.hits[k] == stack[i].choice;
          if (is_taken) stack[i] = stack[--waiting];
        }
      } else {
        float score = own.score_at_hit - early_end;
        if (has_left) score = greater(score, own.score);
        if (way < 0) score += beam_gain(own.filter);
        if (!is_behind && score > ending.score) {
          ending = {own.holes_in_row > 0 || own.choice == no_hit ? at_hit.filter : own.filter, score};
          best.count = own.count;
          for (int i = 0; i < own.count; ++i) {
            best.hits[i] = trail.hits[i];
            best.gains[i] = trail.gains[i];
          }
          best_steps = own.steps;
          for (int i = 0; i < own.steps; ++i) best_scores[i] = scores[i];
        }
        if (waiting == 0 || budget <= 0) return ending;
        own = stack[--waiting];
        at_hit.filter = own.filter;
        if (own.choice != no_hit) near.look<W>(all_, event_, own.layer, own.filter);
        choose(own, near, way, trail);
      }
      if (own.choice != no_hit) at_hit.filter = own.filter;
      scores[own.steps++] = own.score;
    }
  }

  /// Of a track that comes from the beam, as most do.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION float beam_gain(const Filter& filter) const {
    const Filter::Approach beam = filter.approach(beam_x_, beam_y_);
    const float variance = 1.5F * beam.var_d0 + 1e-3F, spread = 1 + beam.d0 * beam.d0 * reciprocal(6 * variance);
    const float prompt = 0.4F * reciprocal(square_root(variance) * spread * spread * spread);
    const float off = magnitude(beam.z0 - pass_.beam_z) / (0.75F * pass_.max_z0), off4 = off * off * off * off;
    return logarithm(greater(
        5.5F * (prompt * reciprocal(1 + off4) + 0.02F * reciprocal((magnitude(beam.d0) + 2) * (1 + off))), 1e-20F));
  }

  KOKKOS_FORCEINLINE_FUNCTION static std::uint8_t stored(float gain) {
    return static_cast<std::uint8_t>(lesser(greater(gain + 0.5F, 0.0F), 255.0F));
  }

  KOKKOS_INLINE_FUNCTION void choose(Branch& own, const NearHits& near, int way, Trail& trail) const {
    own.score += own.gain;
    if (own.choice == no_hit) {
      const bool is_hole = own.gain < -2;
      own.holes += is_hole ? 1 : 0;
      own.holes_in_row += is_hole ? 1 : 0;
      if (is_hole || !all_.grid(event_, own.layer).has_hits)
        own.filter.cross(Slab::of(layer(own.layer).material, layer(own.layer).is_disc), pass_.mass,
                         static_cast<float>(way));
      return;
    }
    take(own.filter, own.choice, static_cast<float>(way));
    trail.hits[own.count] = own.choice;
    trail.gains[own.count++] = stored(own.gain);
    own.holes_in_row = 0;
    take_overlaps(own, near, own.choice, way, trail);
    own.score_at_hit = own.score;
  }

  /// Hits on other modules of the layer in which the track has just taken `first`.
  KOKKOS_INLINE_FUNCTION void take_overlaps(Branch& own, const NearHits& near, Index first, int way,
                                            Trail& trail) const {
    const int start = own.count > 0 && trail.hits[own.count - 1] == first ? own.count - 1 : own.count;
    for (int round = 0; round < 3 && near.count > 1 + round; ++round) {
      const float bend = own.filter.curvature();
      Index best = no_hit;
      float best_gain = 0;
      for (int i = 0; i < near.count; ++i) {
        const SpaceHit& hit = all_.hits[near.best[i].hit];
        bool is_new = hit.surface != all_.hits[first].surface;
        for (int k = start; k < own.count; ++k) is_new = is_new && hit.surface != all_.hits[trail.hits[k]].surface;
        if (!is_new) continue;
        const Filter::Match match = own.filter.match(own.filter.miss_of(hit, bend));
        const float gain = near.gain_of(match) - overlap_cost;
        if (!(match.chi2 >= 0 && gain > best_gain)) continue;
        best = near.best[i].hit;
        best_gain = gain;
      }
      if (best == no_hit) return;
      take(own.filter, best, static_cast<float>(way));
      trail.hits[own.count] = best;
      trail.gains[own.count++] = stored(best_gain);
      own.score += best_gain;
      own.score_at_hit = own.score;
    }
  }

  const FollowSeeds<Field, W>& pass_;
  const Tracker& all_;
  Index event_;
  float beam_x_, beam_y_;
};

template <class Field, int W>
KOKKOS_FUNCTION void FollowSeeds<Field, W>::operator()(std::size_t place) const {
  const Index event = all.events.event_of(place);
  if (event == all.events.events() || place - all.events.offsets[event] >= all.seeded_counts[event]) return;
  const Index row = all.seeded[place];
  Candidate& candidate = all.candidates[row];
  const int count = candidate.count;
  const Index seeds[] = {candidate.hits[0], candidate.hits[count - 1]};
  candidate.count = 0;
  candidate.score = 0;
  Follower<Field, W> follower(*this, event);
  for (int i = 0; i < count; ++i) follower.follow(row, all.triplets[row].best[seeds[i]], candidate);
  if (follower.has_reached_bound) Kokkos::atomic_inc(all.counts.long_searches + event);
}

}  // namespace reko::detail::tracker
