// SPDX-License-Identifier: Apache-2.0
// The combinatorial Kalman filter. It follows a seed outwards and then inwards, depth first. A track's score is the
// logarithm of how much likelier its hits and holes are for a particle than for chance.
#pragma once

#include <reko/find/detail/tracker/automaton.hpp>
#include <reko/find/detail/tracker/filter.hpp>

namespace reko::detail::tracker {

/// Hits in the order in which they were reached.
struct Trail {
  int count = 0;
  Index hits[max_found_hits];
  std::uint8_t gains[max_found_hits];
};

template <class Field>
struct FollowSeeds : Pass<Field> {
  using Pass<Field>::all;
  static constexpr const char* label = "reko::find_tracks::follow";
  int min_hits, max_holes, max_steps;

  KOKKOS_FUNCTION void operator()(std::size_t place) const;
};

template <class Field>
class Follower {
 public:
  KOKKOS_FORCEINLINE_FUNCTION Follower(const FollowSeeds<Field>& pass, Index event)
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
    if (outer.count == 0 || outwards.score + 16 < greater(pass_.cuts.min_score, best.score)) return;

    // On the way back the filter starts anew, from the momentum that it has found.
    filter = outwards.filter;
    const int last = lesser(outer.count, 4) - 1;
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
    best.d0 = beam.d0;
    best.var_d0 = beam.var_d0;
    best.cos = inwards.filter.cos * arc.cos - inwards.filter.sin * arc.sin;
    best.sin = inwards.filter.sin * arc.cos + inwards.filter.cos * arc.sin;
  }

 private:
  static constexpr int stack_size = 6, most_near = 6, most_layers = 24;

  struct Branch {
    Filter filter;
    int layer, barrel, disc;  ///< the present one, and the next of each kind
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

  /// The hits of a layer that might belong to the track, best first.
  struct Near {
    int count = 0;
    Index hits[most_near];
    float gains[most_near];
    float log_density;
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
    loosen(filter, lesser(4 * seed.var_curvature * per_by_q * per_by_q, 30.0F) + 1e-3F * filter.q * filter.q);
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
    filter.cross(layer(static_cast<int>(all_.layer_of[row])), pass_.mass, way);
  }

  /// From the layer of `first`, which the filter has taken in.
  KOKKOS_INLINE_FUNCTION Ending search(const Filter& filter, Index first, int way, Trail& best) {
    Branch stack[stack_size];
    float best_scores[most_layers], scores[most_layers];
    int waiting = 0, best_steps = 0;
    Trail trail;
    Ending ending{filter, -1e9F}, at_hit{filter, 0};
    Branch own{filter, static_cast<int>(all_.layer_of[first]), 0, 0, 0, 0, 0, 0, 0, 0, no_hit, 0};
    aim_at_layers(own, way);
    Near near;
    if (way > 0) {
      look(own, near);
      take_overlaps(own, near, first, way, trail);
    }
    for (int budget = pass_.max_steps;; --budget) {
      has_reached_bound = has_reached_bound || budget == 0;
      const bool is_behind = own.steps > 0 && own.steps <= best_steps && own.score < best_scores[own.steps - 1] - 3;
      const bool goes_on = budget > 0 && !is_behind && own.holes <= pass_.max_holes &&
                           own.holes_in_row < (way < 0 ? 3 : 2) && own.steps < most_layers &&
                           own.count + 4 <= max_found_hits;
      const bool has_left = goes_on && !advance(own, way);
      if (goes_on && !has_left) {
        const float hole = look(own, near);
        const int hits = near.count > 0 && near.gains[0] > hole ? 1 : 0;
        const float least = (hits > 0 ? near.gains[0] : hole) - 4;
        const auto defer = [&](Index choice, float gain) {
          if (waiting == stack_size || !(gain > least)) return;
          stack[waiting] = own;
          stack[waiting].choice = choice;
          stack[waiting++].gain = gain;
        };
        if (hits > 0) defer(no_hit, hole);
        const int before = waiting;
        for (int i = lesser(near.count, hits + 2) - 1; i >= hits; --i) defer(near.hits[i], near.gains[i]);
        own.choice = hits > 0 ? near.hits[0] : no_hit;
        own.gain = hits > 0 ? near.gains[0] : hole;
        const int count = own.count;
        choose(own, near, way, trail);
        // A branch for a hit that has been taken as an overlap would repeat this one.
        for (int i = waiting - 1; i >= before; --i) {
          bool is_taken = false;
          for (int k = count; k < own.count; ++k) is_taken = is_taken || trail.hits[k] == stack[i].choice;
          if (is_taken) stack[i] = stack[--waiting];
        }
      } else {
        float score = own.score_at_hit - 3.5F;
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
        if (own.choice != no_hit) look(own, near);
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
    const float off = magnitude(beam.z0 - pass_.beam_z) / 150, off4 = off * off * off * off;
    return logarithm(3 * (prompt * reciprocal(1 + off4) + 0.02F * reciprocal((magnitude(beam.d0) + 2) * (1 + off))) +
                     1e-20F);
  }

  KOKKOS_FORCEINLINE_FUNCTION void aim_at_layers(Branch& own, int way) const {
    const Filter& filter = own.filter;
    const TrackerLayer& present = layer(own.layer);
    const int barrels = all_.geometry.barrels, side = filter.slope * static_cast<float>(way) > 0 ? 1 : -1;
    const auto next = [&](int first, int end, float place, int direction) {
      const auto below =
          count_before(end - first, [&](Index i) { return layer(first + static_cast<int>(i)).place < place; });
      return first + static_cast<int>(below) - (direction < 0 ? 1 : 0);
    };
    const float radius = square_root(filter.at.x * filter.at.x + filter.at.y * filter.at.y);
    own.barrel = present.is_disc ? next(0, barrels, radius, way) : own.layer + way;
    own.disc = present.is_disc ? own.layer + side : next(barrels, all_.layer_count(), filter.at.z, side);
  }

  /// Moves to the next layer that the track may cross, if there is any.
  KOKKOS_INLINE_FUNCTION bool advance(Branch& own, int way) const {
    Filter& filter = own.filter;
    const int barrels = all_.geometry.barrels, side = filter.slope * static_cast<float>(way) > 0 ? 1 : -1;
    const float bend = filter.curvature(), sense = static_cast<float>(way), per_slope = reciprocal(filter.slope);
    if (!(magnitude(filter.q) < 30)) return false;
    const bool grows = filter.at.x * filter.cos + filter.at.y * filter.sin > 0;
    const float farthest =
        way > 0 ? 2.4F * reciprocal(magnitude(bend) + 1e-5F) : -filter.approach(beam_x_, beam_y_).path;
    const auto to_barrel = [&] {
      const float path = grows && own.barrel >= 0 && own.barrel < barrels
                             ? sense * filter.path_to_radius(layer(own.barrel).place, bend)
                             : unbounded;
      return path > -20 ? path : unbounded;
    };
    const auto to_disc = [&] {
      const float path = own.disc >= barrels && own.disc < all_.layer_count()
                             ? sense * (layer(own.disc).place - filter.at.z) * per_slope
                             : unbounded;
      return path > -20 ? path : unbounded;
    };
    for (float barrel = to_barrel(), disc = to_disc(); lesser(barrel, disc) < farthest;) {
      const bool is_disc = disc < barrel;
      const float path = sense * lesser(barrel, disc);
      own.layer = is_disc ? own.disc : own.barrel;
      const TrackerLayer& next = layer(own.layer);
      const Filter::Arc arc = Filter::arc_of(bend, path);
      const Vector there = filter.after(arc.ahead, arc.left, filter.slope * path);
      const float along = is_disc ? square_root(there.x * there.x + there.y * there.y) : there.z;
      const float steepness = is_disc ? magnitude(per_slope) : magnitude(filter.slope);
      const float margin = 2 + next.half_depth * steepness +
                           magnitude(path) * (is_disc ? 1 : 1 + steepness) * (0.01F + 0.01F * magnitude(filter.q));
      (is_disc ? own.disc : own.barrel) += is_disc ? side : way;
      if (along > next.low - margin && along < next.high + margin) {
        filter.move(pass_.field, path, arc);
        return true;
      }
      (is_disc ? disc : barrel) = is_disc ? to_disc() : to_barrel();
    }
    return false;
  }

  /// The gain of a hit, for tails like those of Student's distribution.
  KOKKOS_FORCEINLINE_FUNCTION static float gain_of(const Filter::Match& match, float log_density) {
    const float tail = 4, spread = 1 + match.chi2 / tail;
    return -1.84F - log_density - logarithm(match.determinant) / 2 - (tail / 2 + 1) * logarithm(spread);
  }

  /// Fills `near`, and returns the gain of a hole.
  KOKKOS_INLINE_FUNCTION float look(const Branch& own, Near& near) const {
    const float max_chi2 = 36, sigmas = 5;
    const Filter& f = own.filter;
    const TrackerLayer& present = layer(own.layer);
    const LayerGrid& grid = all_.grid(event_, own.layer);
    const float r = square_root(f.at.x * f.at.x + f.at.y * f.at.y), per_r = reciprocal(r), bend = f.curvature();
    const float outwards = (f.at.x * f.cos + f.at.y * f.sin) * per_r,
                around = (f.at.x * f.sin - f.at.y * f.cos) * per_r;
    const float side = square_root(f.c(0, 0)), z = square_root(f.c(1, 1));
    const float facing = greater(magnitude(present.is_disc ? f.slope : outwards), 0.1F),
                per_facing = reciprocal(facing);
    const float to_middle = present.is_disc ? (present.place - f.at.z) * geo::sign_of(f.slope) * per_facing
                                            : (present.place - r) * per_facing;
    const float rise = present.is_disc ? outwards : f.slope, along = (present.is_disc ? r : f.at.z) + rise * to_middle;
    // The track's own errors shift the place where it meets the layer along its way, too.
    const float lag = present.is_disc ? z * per_facing : side * magnitude(around) * per_facing;
    const float along_error = magnitude(rise) * lag + (present.is_disc ? side * magnitude(around) : z);
    const float across_error = magnitude(around) * lag + side * magnitude(outwards),
                depth = present.half_depth * per_facing;
    const auto widened = [&](float a, float b) { return lesser(sigmas * square_root(a * a + b * b), 100.0F); };
    const float half_along = widened(along_error, grid.error_along) + magnitude(rise) * depth;
    const float half_across = widened(across_error, grid.error_across) + magnitude(around) * depth;
    const Window window{along - half_along, along + half_along,
                        angle_of(f.at.x + 1e-20F, f.at.y) + limited(around * to_middle * per_r, 1),
                        half_across * per_r};

    near.count = 0;
    near.log_density =
        grid.log_density[Tracker::slice_of(present, along, TrackerLayer::zone_count)] + rough_log(per_facing);
    const float reach =
        sigmas * (side + grid.error_across + (present.is_disc ? grid.error_along * magnitude(around) : 0)) +
        magnitude(bend) * depth * depth + 0.02F * depth;
    int budget = 256;
    if (window.high > present.low && window.low < present.high) {
      all_.for_ranges(present, grid, window, [&](Index first, Index end) {
        for (Index place = first; place < end && budget-- > 0; ++place) {
          const float dx = all_.x[place] - f.at.x, dy = all_.y[place] - f.at.y, ahead = dx * f.cos + dy * f.sin;
          if (magnitude(dy * f.cos - dx * f.sin - bend * ahead * ahead / 2) > reach) continue;
          const Index row = all_.hit_at[place];
          const Miss miss = f.miss_of(all_.hits[row], bend);
          const Filter::Match match = f.match(miss);
          if (!(match.chi2 < max_chi2) || magnitude(bend * miss.path) > 0.5F) continue;
          const float gain = gain_of(match, near.log_density);
          int k = near.count;
          near.count = lesser(near.count + 1, int{most_near});
          for (; k > 0 && gain > near.gains[k - 1]; --k) {
            if (k == most_near) continue;
            near.gains[k] = near.gains[k - 1];
            near.hits[k] = near.hits[k - 1];
          }
          if (k == most_near) continue;
          near.gains[k] = gain;
          near.hits[k] = row;
        }
      });
    }
    const float edge = 2 * along_error + magnitude(rise) * depth + 1;
    if (!grid.has_hits || along < present.low + edge || along > present.high - edge) return 0;
    return present.coverage < 0.9F ? logarithm(1 - present.coverage) : -2.5F;
  }

  KOKKOS_FORCEINLINE_FUNCTION static std::uint8_t stored(float gain) {
    return static_cast<std::uint8_t>(lesser(greater(gain + 0.5F, 0.0F), 255.0F));
  }

  KOKKOS_INLINE_FUNCTION void choose(Branch& own, const Near& near, int way, Trail& trail) const {
    own.score += own.gain;
    if (own.choice == no_hit) {
      const bool is_hole = own.gain < -2;
      own.holes += is_hole ? 1 : 0;
      own.holes_in_row += is_hole ? 1 : 0;
      if (is_hole || !all_.grid(event_, own.layer).has_hits)
        own.filter.cross(layer(own.layer), pass_.mass, static_cast<float>(way));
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
  KOKKOS_INLINE_FUNCTION void take_overlaps(Branch& own, const Near& near, Index first, int way, Trail& trail) const {
    const int start = own.count > 0 && trail.hits[own.count - 1] == first ? own.count - 1 : own.count;
    for (int round = 0; round < 3 && near.count > 1 + round; ++round) {
      const float bend = own.filter.curvature();
      Index best = no_hit;
      float best_gain = 0;
      for (int i = 0; i < near.count; ++i) {
        const SpaceHit& hit = all_.hits[near.hits[i]];
        bool is_new = hit.surface != all_.hits[first].surface;
        for (int k = start; k < own.count; ++k) is_new = is_new && hit.surface != all_.hits[trail.hits[k]].surface;
        if (!is_new) continue;
        const float gain = gain_of(own.filter.match(own.filter.miss_of(hit, bend)), near.log_density) - 1.5F;
        if (gain <= best_gain) continue;
        best = near.hits[i];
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

  const FollowSeeds<Field>& pass_;
  const Tracker& all_;
  Index event_;
  float beam_x_, beam_y_;
};

template <class Field>
KOKKOS_FUNCTION void FollowSeeds<Field>::operator()(std::size_t place) const {
  const Index event = all.events.event_of(place);
  if (event == all.events.events() || place - all.events.offsets[event] >= all.seeded_counts[event]) return;
  const Index row = all.seeded[place];
  Candidate& candidate = all.candidates[row];
  const int count = candidate.count;
  const Index seeds[] = {candidate.hits[0], candidate.hits[1]};
  candidate.count = 0;
  candidate.score = 0;
  Follower<Field> follower(*this, event);
  for (int i = 0; i < count; ++i) follower.follow(row, all.triplets[row].best[seeds[i]], candidate);
  if (follower.has_reached_bound) Kokkos::atomic_inc(all.counts.long_searches + event);
}

}  // namespace reko::detail::tracker
