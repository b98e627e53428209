// SPDX-License-Identifier: Apache-2.0
// The neighbour finder, with a thread for each hit. A CPU takes a run of hits, which share what their row decides.
#pragma once

#include <cstddef>
#include <cstdint>

#include <reko/core/detail/scratch.hpp>
#include <reko/find/detail/automaton/row_grid.hpp>
#include <reko/find/neighbours.hpp>

namespace reko::detail {

/// A hit's two choices, the upper in the high half. For a hit that made none it is the least that it was offered: the
/// `offered` bit and the kink, and then the hit that offered it.
using Offer = std::uint64_t;
inline constexpr Offer no_offer = ~Offer{0};
inline constexpr Index offered = 1U << 31U;  ///< no place has this bit

KOKKOS_FORCEINLINE_FUNCTION Offer two_words(Index high, Index low) { return Offer{high} << 32U | low; }

struct NeighbourScratch {
  Offer* offers;

  KOKKOS_FUNCTION NeighbourScratch(ScratchCarver& carver, std::size_t hits) : offers(carver.span<Offer>(hits).data()) {}
};

template <bool Cylinders, Index Run>
struct ChooseNeighbours {
  static constexpr const char* label = "reko::find_neighbours::choose";
  static constexpr int max_near = 40, longest_link = 32, own_seed_steps = 6, busy_row = 32;
  /// The chance hits that a window may expect: if it is widened for steep tracks, and if it reaches over empty rows.
  static constexpr float chance_when_steep = 0.25F, chance_when_far = 16;
  static constexpr int few_hits = 8;  ///< in a row; their density means nothing
  NeighbourConfig config;
  Grids grids;
  int layers;
  NeighbourScratch scratch;

  /// From the hit to a neighbour, less what a straight line from the beam would have.
  struct alignas(8) Slopes {
    float y, z;
  };
  struct Pair {
    float kink;
    Index up, down;
  };

  /// Where a row's hits look for their neighbours on one side.
  struct Side {
    Index row;
    float per_dx, scale, half_y, half_z;
    float steep_from;  ///< the slope in y at which the window would end if it were not widened
  };

  static std::size_t tasks(std::size_t hits) { return (hits + Run - 1) / Run; }

  KOKKOS_FUNCTION void operator()(std::size_t task) const {
    Index place = static_cast<Index>(task) * Run;
    const Index end = lesser(place + Run, grids.hit_count());
    while (place < end) {
      const Index row = grids.hits[place].row, stop = Run == 1 ? end : lesser(grids.row_offsets[row + 1], end);
      link_row(row, place, stop);
      if (Run == 1) return;
      place = stop;
    }
  }

  /// For the row's hits in [place, end).
  KOKKOS_FORCEINLINE_FUNCTION void link_row(Index row, Index place, Index end) const {
    const int layer = grids.rows[row].layer, step = config.layer_step;
    const int up = next_live(row, layer, step), down = next_live(row, layer, -step);
    if (up == 0 || down == 0) return;
    const Side above = side_at(row, up), below = side_at(row, down);
    const bool is_top = is_edge(row + up, layer + up, step), is_bottom = is_edge(row + down, layer + down, -step);
    do {
      const GridHit hit = grids.hits[place];
      Pair best{config.max_kink * config.max_kink, no_link, no_link};
      try_pairs(hit, above, below, best);
      if constexpr (Cylinders) {
        const bool skips = best.down == no_link;
        for (int way = 1; skips && way >= -1; way -= 2) {
          const int further = next_live(row, layer, way * step, way > 0 ? up : down);
          if (further == 0) continue;
          const Side beyond = side_at(row, further);
          try_pairs(hit, way > 0 ? beyond : above, way > 0 ? below : beyond, best);
        }
        if (best.down == no_link) continue;
        // A hit's own choice comes first, and an offer that skips a layer last.
        const Offer offer = two_words(offered | (skips ? offered / 2 : 0) | same_bits<Index>(best.kink) / 2, place);
        Kokkos::atomic_min(&scratch.offers[place], two_words(best.up, best.down));
        Kokkos::atomic_min(&scratch.offers[best.up], offer);
        Kokkos::atomic_min(&scratch.offers[best.down], offer);
      } else if (best.down != no_link) {
        if (up == step && down == -step) {
          scratch.offers[place] = two_words(best.up, best.down);
        } else {  // it may get offers too
          Kokkos::atomic_min(&scratch.offers[place], two_words(best.up, best.down));
        }
        const Offer offer = two_words(offered | same_bits<Index>(best.kink), place);
        if (is_top) Kokkos::atomic_min(&scratch.offers[best.up], offer);
        if (is_bottom) Kokkos::atomic_min(&scratch.offers[best.down], offer);
      }
    } while (Run > 1 && ++place < end);
  }

  /// In the layers [begin, end), as far as they exist, of the sector that starts with this row.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Index hits_in(Index first_row, int begin, int end) const {
    return grids.hits_in(first_row + lesser(greater(begin, 0), layers), first_row + lesser(greater(end, 0), layers));
  }

  /// Whether the row's hits return offers, since they may find no pair: nothing lies beyond it in this direction, or it
  /// is a busy row beside a gap.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool is_edge(Index row, int layer, int step) const {
    const int next = layer + step;
    if (hits_in(row - layer, next, next + 1) > 0) return false;
    return hits_in(row - layer, step > 0 ? next : 0, step > 0 ? layers : next + 1) == 0 ||
           Index{grids.rows[row].y_cells} * grids.rows[row].z_cells > busy_row;
  }

  /// How many layers away a row's neighbours lie, beyond `passed`; 0 if nowhere. `step` has the direction. They are in
  /// the first row with hits that whole steps reach, or in a nearer one if both it and this row stand alone. Either
  /// rule leads back to this row, so links can be returned. On planes, rows that give seeds by themselves are not
  /// linked over a long gap, where a wrong link would spoil the seeds of two tracks.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int next_live(Index row, int layer, int step, int passed = 0) const {
    const int way = step > 0 ? 1 : -1, stride = way * step;
    const int last = lesser(step > 0 ? layers - 1 - layer : layer, int{longest_link});
    const auto hits_at = [&](int distance) { return grids.hits_in(row + distance, row + distance + 1); };
    REKO_DETAIL_KEEP_LOOP
    for (int far = way * passed + stride, whole = far; far <= last; ++far) {
      const int distance = way * far;
      whole += far > whole ? stride : 0;
      if (hits_at(distance) == 0) {
        if (!Cylinders && far == 2 * stride && ends_long_run(row, layer, step)) return 0;
        continue;
      }
      if (far == whole) return distance;
      const Index around =
          hits_in(row - layer, layer + lesser(distance, 0) - stride + 1, layer + greater(distance, 0) + stride);
      if (around == hits_at(0) + hits_at(distance)) return distance;
    }
    return 0;
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool ends_long_run(Index row, int layer, int step) const {
    REKO_DETAIL_KEEP_LOOP
    for (int k = 1; k <= own_seed_steps; ++k) {
      if (hits_in(row - layer, layer - k * step, layer - k * step + 1) == 0) return false;
    }
    return true;
  }

  /// Windows grow with the steps. One over empty rows that chance hits would fill gets a negative half_y.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Side side_at(Index row, int distance) const {
    const RowGrid grid = grids.rows[row + distance];
    const float own_x = grids.rows[row].x, per_x = quick_reciprocal(own_x), dx = grid.x - own_x,
                per_dx = quick_reciprocal(dx);
    const bool is_far = magnitude(distance) > config.layer_step;
    const float steps =
        is_far ? static_cast<float>(magnitude(distance)) * quick_reciprocal(static_cast<float>(config.layer_step)) : 1;
    const float half_y = steps * config.y_window + config.y_slope * magnitude(dx);
    const float half_z = steps * config.z_window + (config.z_slope + config.beam_spread * per_x) * magnitude(dx);
    const float chance = Index{grid.y_cells} * grid.z_cells <= few_hits ? 0 : 4 * half_z * grid.per_y * grid.per_z;
    const float steep =
        lesser(config.max_y_slope * magnitude(dx), chance_when_steep * quick_reciprocal(chance + 1e-9F));
    return {row + distance, per_dx,
            grid.x * per_x, is_far && chance * half_y > chance_when_far ? -1 : greater(half_y, steep),
            half_z,         steep > half_y ? half_y * magnitude(per_dx) : 1e30F};
  }

  /// Improves `best` by the pairs of these sides. On planes, where following steps over what has no
  /// seed, a hit with too many neighbours gets no pair.
  KOKKOS_FORCEINLINE_FUNCTION void try_pairs(const GridHit& hit, const Side& above, const Side& below,
                                             Pair& best) const {
    if (above.half_y < 0 || below.half_y < 0) return;
    Slopes slopes_above[max_near];
    Index places_above[max_near];
    int count = 0;
    for_each_neighbour(hit, above, [&](Index other, Slopes slopes) {
      if (count++ >= max_near) return;
      slopes_above[count - 1] = slopes;
      places_above[count - 1] = other;
    });
    if (count > max_near) {
      grids.count_capped(hit.row);
      count = Cylinders ? max_near : 0;
    }
    if (count == 0) return;

    float least = best.kink;
    int best_above = 0, count_below = 0;
    Index down = no_link;
    for_each_neighbour(hit, below, [&](Index other, Slopes slopes) {
      if (!Cylinders && count_below++ >= max_near) return;
      for (int k = 0; k < count; ++k) {
        const float y = slopes_above[k].y - slopes.y, z = slopes_above[k].z - slopes.z, kink = y * y + z * z;
        best_above = kink < least ? k : best_above;
        down = kink < least ? other : down;
        least = lesser(kink, least);
      }
    });
    if (count_below > max_near) return grids.count_capped(hit.row);
    // Soft spirals are steep too, and not worth following.
    const bool is_steep = magnitude(slopes_above[best_above].y) > above.steep_from;
    if (down == no_link || (is_steep && 25 * least > config.max_kink * config.max_kink)) return;
    best = {least, places_above[best_above], down};
  }

  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_neighbour(const GridHit& hit, const Side& side, const Visit& visit) const {
    const RowGrid grid = grids.rows[side.row];
    const float per_dx = side.per_dx, scale = side.scale;
    const auto slopes_to = [&](const GridHit& near, float dy, float dz) {
      if (!Cylinders || !config.bent_from_beam) return Slopes{dy * per_dx, dz * per_dx};
      const float per_dr = quick_reciprocal(near.x - hit.x);
      return Slopes{dy * per_dr * quick_reciprocal(scale), (near.z - hit.z) * per_dr};
    };
    const auto search = [&](float y) {
      const GridWindow window{y, config.z_from_origin ? hit.z * scale : hit.z, side.half_y, side.half_z};
      grids.for_each_near(grid, window, [&](Index other, const GridHit& near) {
        const float dy = near.y - window.y, dz = near.z - window.z;
        if (magnitude(dy) <= window.half_y && magnitude(dz) <= window.half_z) visit(other, slopes_to(near, dy, dz));
      });
    };
    search(hit.y * scale);
    if constexpr (Cylinders) search(hit.y * scale + (hit.y > 0 ? -2 : 2) * grid.half_width);
  }
};

struct CleanLinks {
  static constexpr const char* label = "reko::find_neighbours::clean";
  Grids grids;
  NeighbourScratch scratch;
  LinkFields<Pointer> links;

  KOKKOS_FUNCTION void operator()(std::size_t i) const {
    const auto place = static_cast<Index>(i);
    if (place >= grids.hit_count()) return;
    const LinkFields<Value> own = choice(place);
    links.up[place] = own.up != no_link && choice(own.up).down == place ? own.up : no_link;
    links.down[place] = own.down != no_link && choice(own.down).up == place ? own.down : no_link;
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION LinkFields<Value> choice(Index place) const {
    const auto high = static_cast<Index>(scratch.offers[place] >> 32U), low = static_cast<Index>(scratch.offers[place]);
    const bool chose = high < offered;  // places rise with the layer
    return {chose ? high : (low > place ? low : no_link), low < place ? low : no_link};
  }
};

}  // namespace reko::detail
