// SPDX-License-Identifier: Apache-2.0
// From a seed to a tracklet: fit the seed, follow it outwards, then choose all hits afresh on the way back in.
// On a CPU each vector lane has a seed, and takes the next as soon as it is done.
#pragma once

#include <cstdint>

#include <reko/find/detail/following/walker.hpp>
#include <reko/find/neighbours.hpp>

namespace reko::detail {

/// In place of a hit, where the layer is dead.
inline constexpr Index dead_layer = no_link - 1;

KOKKOS_FORCEINLINE_FUNCTION bool is_hit(Index entry) { return entry < dead_layer; }

/// Has a hit, dead_layer or no_link for each layer from `lowest` to `highest`.
struct Tracklet {
  Index hits[max_sector_layers];
  int lowest, highest;
  float score;
};

/// Where a track has got to, in each lane.
template <int W>
struct Place {
  SimplifiedFilter<Floats<W>> filter;
  Words<W> row;
  Floats<W> shift;  ///< of the last hit's x from its layer's

  KOKKOS_FORCEINLINE_FUNCTION void put(int l, const Place<1>& own) {
    put_in_lane(filter.helix, l, own.filter.helix);
    put_in_lane(filter.bend, l, own.filter.bend);
    put_in_lane(filter.dip, l, own.filter.dip);
    set_lane(filter.chi2, l, own.filter.chi2);
    set_lane(row, l, own.row);
    set_lane(shift, l, own.shift);
  }
};

template <class Mask, int W>
KOKKOS_FORCEINLINE_FUNCTION Place<W> choose(const Mask& first, const Place<W>& a, const Place<W>& b) {
  return {choose(first, a.filter, b.filter), first ? a.row : b.row, first ? a.shift : b.shift};
}

template <int W>
struct Walk {
  Place<W> place;
  Place<W> best;  ///< on the way out, where the score was highest
  Ints<W> way;    ///< 1 outwards, -1 inwards, and 0 for a lane without a seed
  Ints<W> layer, best_layer, highest;
  Floats<W> score, best_score;  ///< of this way
};

template <class Errors>
struct Follower : Walker<Errors> {
  using Filter = SimplifiedFilter<float>;
  using Walker<Errors>::grids;
  using Walker<Errors>::model;
  using Walker<Errors>::sectors;
  template <int W>
  using Mask = MaskOf<Floats<W>>;
  static constexpr int seed_hits = 5;
  FollowConfig config;
  const Index* up;
  const Index* starts;                ///< each seed's first hit
  const std::uint8_t* chain_lengths;  ///< by first hit; at least three

  /// done(seed, its tracklet) for the seeds [next, end), in any order. A seed that leads nowhere has no score above 0.
  /// One lane takes only one seed, which spares a GPU registers.
  template <int W, class Done>
  KOKKOS_FORCEINLINE_FUNCTION void follow(Index next, Index end, const Done& done) const {
    Tracklet tracklets[W];
    Words<W> seeds{};
    Walk<W> walk{};
    do {
      for_each_lane(walk.way == 0, [&](int l) {
        for (; next < end && lane(walk.way, l) == 0; ++next) {
          set_lane(seeds, l, next);
          tracklets[l].score = 0;
          if (!begin(walk, l, starts[next])) done(next, tracklets[l]);
        }
      });
      if (!any_lane(walk.way != 0)) return;
      Mask<W> ended{};
      while (!any_lane(ended)) ended = step(walk, tracklets);
      for_each_lane(ended, [&](int l) {
        tracklets[l].lowest = lane(walk.best_layer, l);
        tracklets[l].highest = lane(walk.highest, l);
        tracklets[l].score = lane(walk.best_score, l);
        done(lane(seeds, l), tracklets[l]);
      });
      walk.way = ended ? 0 : walk.way;
    } while (W > 1);
  }

  /// Gives lane l the seed at a hit, unless its fit fails.
  template <int W>
  KOKKOS_FORCEINLINE_FUNCTION bool begin(Walk<W>& walk, int l, Index hit) const {
    Place<1> place{};
    if (!fit_seed(hit, chain_lengths[hit], place)) return false;
    walk.place.put(l, place);
    walk.best.put(l, place);
    set_lane(walk.way, l, 1);
    set_lane(walk.layer, l, grids.rows[place.row].layer);
    set_lane(walk.best_layer, l, lane(walk.layer, l));
    set_lane(walk.score, l, 0);
    set_lane(walk.best_score, l, 0);
    return true;
  }

  /// Goes on by a layer, or turns round. Returns the lanes that are done. One body for both ways keeps the threads of
  /// a wave in the same code.
  template <int W>
  KOKKOS_FORCEINLINE_FUNCTION Mask<W> step(Walk<W>& walk, Tracklet* tracklets) const {
    walk.layer += walk.way;
    walk.place.row += convert<Words<W>>(walk.way);
    const Mask<W> tries = walk.way != 0 && convert<Words<W>>(walk.layer) < sectors.layers &&
                          walk.score > walk.best_score - config.give_up;
    Words<W> hit = broadcast<W>(no_link);
    const Mask<W> moved = advance(walk.place, walk.layer, walk.way, tries, hit, walk.score);
    for_each_lane(moved && walk.way < 0, [&](int l) { tracklets[l].hits[lane(walk.layer, l)] = lane(hit, l); });
    const Mask<W> better = moved && walk.score > walk.best_score;
    walk.best_score = better ? walk.score : walk.best_score;
    walk.best_layer = better ? walk.layer : walk.best_layer;
    walk.best = choose(better && walk.way > 0, walk.place, walk.best);

    const Mask<W> turns = !moved && walk.way > 0, ends = !moved && walk.way < 0;
    if (!any_lane(turns)) return ends;
    Place<W> outermost = walk.best;
    this->loosen(outermost.filter, 4);
    outermost.row += 1;
    walk.place = choose(turns, outermost, walk.place);
    walk.highest = turns ? walk.best_layer : walk.highest;
    walk.layer = turns ? walk.best_layer + 1 : walk.layer;
    walk.way = turns ? -1 : walk.way;
    walk.score = turns ? Floats<W>{} : walk.score;
    walk.best_score = turns ? Floats<W>{} : walk.best_score;
    return ends;
  }

  /// Takes the middle of the chain, since its ends are the likeliest to be wrong.
  KOKKOS_FORCEINLINE_FUNCTION bool fit_seed(Index hit, int length, Place<1>& place) const {
    for (; length > seed_hits + 1; length -= 2) hit = up[hit];
    Filter& filter = place.filter = this->start(grids.hits[hit], grids.hits[up[up[hit]]]);
    for (int k = 0; k < lesser(length, seed_hits); ++k, hit = up[hit]) {
      const GridHit own = grids.hits[hit];
      Filter next = filter;
      if (!this->move(next, own.x)) return k >= 3;
      const HitVariances<float> variances = this->variances(next, grids.rows[own.row].layer);
      if (!next.update(own.y, own.z, variances.y, variances.z) || next.chi2 > filter.chi2 + config.max_chi2)
        return k >= 3;
      filter = next;
      place.row = own.row;
      place.shift = own.x - grids.rows[own.row].x;
    }
    return true;
  }

  /// A row's grid in each lane.
  template <int W>
  struct RowLanes {
    RowGrid grids[W];
    Floats<W> x, half_width, density;
    Words<W> dead;

    KOKKOS_FORCEINLINE_FUNCTION RowLanes(const RowGrid* all, Words<W> rows) : x{}, half_width{}, density{}, dead{} {
      REKO_DETAIL_UNROLL
      for (int l = 0; l < W; ++l) {
        const RowGrid& own = grids[l] = all[lane(rows, l)];
        set_lane(x, l, own.x);
        set_lane(half_width, l, own.half_width);
        set_lane(density, l, own.per_y * own.per_z);
        set_lane(dead, l, Index{own.dead});
      }
    }
  };

  /// Moves the lanes that are `ok` to place.row, or past a border to the row beside it, and takes the best hit. Returns
  /// those whose tracks go on; the others' places are lost.
  template <int W>
  KOKKOS_FORCEINLINE_FUNCTION Mask<W> advance(Place<W>& place, Ints<W> layer, Ints<W> way, Mask<W> ok, Words<W>& taken,
                                              Floats<W>& score) const {
    if (scalar_fails(ok)) return ok;
    RowLanes<W> row(grids.rows, ok ? place.row : Words<W>{});
    ok = both(ok, this->move(place.filter, row.x + place.shift));
    if (scalar_fails(ok)) return ok;
    const Mask<W> crosses = ok && magnitude(place.filter.helix.y) > row.half_width;
    if (any_lane(crosses)) {
      const Mask<W> rises = place.filter.helix.y > 0;
      const auto sin_angle = broadcast<W>(sectors.sin_angle);
      SimplifiedFilter<Floats<W>> beside = place.filter;
      const Mask<W> turned =
          beside.rotate(broadcast<W>(sectors.cos_angle), rises ? sin_angle : -sin_angle, broadcast<W>(model.bz));
      const Mask<W> arrived = both(turned, this->move(beside, row.x + place.shift));
      ok = crosses ? arrived : ok;
      if (scalar_fails(ok)) return ok;
      place.filter = choose(crosses, beside, place.filter);
      for_each_lane(crosses, [&](int l) {
        set_lane(place.row, l, sectors.beside(lane(place.row, l), row.grids[l].sector, lane(rises, l) ? 1 : -1));
      });
      row = RowLanes<W>(grids.rows, ok ? place.row : Words<W>{});
    }
    // A user's Errors is asked about every lane.
    if constexpr (W > 1) place.filter.helix = choose(ok, place.filter.helix, Helix<Floats<W>>{});
    return take_best_hit(place, row, ok ? layer : 0, way, ok, taken, score);
  }

  template <int W>
  KOKKOS_FORCEINLINE_FUNCTION Mask<W> take_best_hit(Place<W>& place, const RowLanes<W>& row, Ints<W> layer, Ints<W> way,
                                                    Mask<W> ok, Words<W>& taken, Floats<W>& score) const {
    using Reals = Floats<W>;
    const Helix<Reals> helix = place.filter.helix;
    const HitVariances<Reals> variances = this->variances(place.filter, layer);
    const Reals var_y = place.filter.bend(0, 0) + variances.y, var_z = place.filter.dip(0, 0) + variances.z;
    const Reals density = greater(row.density, broadcast<W>(config.least_density));
    constexpr float two_pi_squared = 39.478F;
    const Reals odds = -0.5F * rough_log(two_pi_squared * var_y * var_z * density * density);
    const Mask<W> at_edge = magnitude(helix.y) > row.half_width - config.edge_width;
    const Reals miss = at_edge ? broadcast<W>(config.miss_cost / 8) : broadcast<W>(config.miss_cost);
    const Reals cut = lesser(broadcast<W>(config.max_chi2), 2 * (odds + miss));

    const Reals per_cos = reciprocal(cosine_of(helix.sin_phi));
    const Reals y_slope = helix.sin_phi * per_cos, z_slope = helix.tan_dip * per_cos;
    const Reals weight_y = reciprocal(var_y), weight_z = reciprocal(var_z);
    const auto half_width = [&](Reals variance) {
      return lesser(square_root(greater(cut, Reals{}) * variance), broadcast<W>(config.max_window));
    };
    const Reals half_y = half_width(var_y), half_z = half_width(var_z);
    Reals least = cut, x = helix.x, y = helix.y, z = helix.z;
    const Mask<W> searches = ok && cut > 1e-3F;
    Grids::Cells cells[W];  // found for all lanes first, so that they wait for memory together
    for_each_lane(searches, [&](int l) {
      cells[l] = grids.cells_in(row.grids[l], {lane(helix.y, l), lane(helix.z, l), lane(half_y, l), lane(half_z, l)});
    });
    for_each_lane(searches, [&](int l) {
      const float own_y = lane(helix.y, l), own_z = lane(helix.z, l);
      float own_least = lane(cut, l);
      Index own_taken = no_link;
      GridHit nearest{};
      grids.for_each_in(cells[l], [&](Index hit, const GridHit& own) {
        const float dx = own.x - lane(helix.x, l);
        const float dy = own.y - lane(y_slope, l) * dx - own_y, dz = own.z - lane(z_slope, l) * dx - own_z;
        const float chi2 = dy * dy * lane(weight_y, l) + dz * dz * lane(weight_z, l);
        if (!(chi2 < own_least && greater(magnitude(dy), magnitude(dz)) <= config.max_window)) return;
        own_least = chi2;
        own_taken = hit;
        nearest = {own.x, own_y + dy, own_z + dz, 0};
      });
      set_lane(least, l, own_least);
      set_lane(taken, l, own_taken);
      set_lane(x, l, nearest.x);
      set_lane(y, l, nearest.y);
      set_lane(z, l, nearest.z);
    });

    const Mask<W> found = taken != no_link;
    // A dead row is a miss like any other once the track is less sure than the largest window. One on its way out that
    // has enough for a piece must be surer: it might not find its way back, and the merger can join it.
    const Mask<W> has_piece = way > 0 && score > 6 * static_cast<float>(config.min_hits);
    const Reals max_error = has_piece ? broadcast<W>(config.max_window / 5) : broadcast<W>(config.max_window);
    const Mask<W> is_dead = !found && (row.dead >> RowGrid::strip_at<W>(helix.y, row.half_width) & 1U) != 0 &&
                            place.filter.bend(0, 0) < max_error * max_error;
    score += found ? odds - 0.5F * least : (is_dead ? Reals{} : -miss);
    taken = is_dead ? broadcast<W>(dead_layer) : taken;
    if (scalar_fails(found)) return ok;
    place.shift = found ? x - row.x : place.shift;
    SimplifiedFilter<Reals> next = place.filter;
    const Mask<W> updated = next.update(y, z, variances.y, variances.z);
    place.filter = choose(found, next, place.filter);
    return found ? updated : ok;
  }
};

}  // namespace reko::detail
