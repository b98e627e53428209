// SPDX-License-Identifier: Apache-2.0
// One track's search through sparse layers: depth first, the cheapest hit first. Costs only grow, so a hypothesis ends
// as soon as it costs as much as the best whole one.
#pragma once

#include <cstddef>
#include <cstdint>

#include <reko/core/detail/flat.hpp>
#include <reko/find/detail/prolongation/layer_steps.hpp>
#include <reko/find/prolong_config.hpp>
#include <reko/kalman/helix_state.hpp>

namespace reko::detail {

/// The ways on from the layers that a search has reached. The last is tried next.
struct Branches {
  static constexpr int capacity =
      ProlongConfig::most_first_hits + (ProlongConfig::most_hypotheses + 1) * int{max_sparse_layers};
  struct alignas(8) Branch {
    float cost;
    Index place;  ///< in the grids; no_layer_hit for a hole
  };
  Branch all[capacity];

  /// Keeps [first, end) sorted, the cheapest last, and no more than `most` long. Of equals the earlier is cheaper.
  KOKKOS_FORCEINLINE_FUNCTION void offer(int first, int& end, int most, Branch branch) {
    int i = first;
    if (end - first < most) {
      for (i = end++; i > first && all[i - 1].cost <= branch.cost; --i) all[i] = all[i - 1];
    } else {
      if (!(branch.cost < all[first].cost)) return;
      for (; i + 1 < end && all[i + 1].cost > branch.cost; ++i) all[i] = all[i + 1];
    }
    all[i] = branch;
  }
};

/// A track's time as a hit's residuals would make it.
struct TimeOfHit {
  float time, by_y, by_z, error;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION float at(float dy, float dz) const { return time + by_y * dy + by_z * dz; }
};

/// The inverse covariance of a hit's residuals.
struct ResidualWeights {
  float var_y, var_z, yy, yz, zz;

  KOKKOS_FORCEINLINE_FUNCTION ResidualWeights(const Symmetric<float, 5>& c, float hit_var_y, float hit_var_z)
      : var_y(c(0, 0) + hit_var_y), var_z(c(1, 1) + hit_var_z) {
    const float per_determinant = reciprocal(var_y * var_z - c(1, 0) * c(1, 0));
    yy = var_z * per_determinant;
    yz = -c(1, 0) * per_determinant;
    zz = var_y * per_determinant;
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION float chi2(float dy, float dz) const {
    return dy * (yy * dy + 2 * yz * dz) + zz * dz * dz;
  }
  /// Until a track has taken a hit, the covariance of its z and its time is what it started with.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION TimeOfHit time_of_hit(const DriftingTime& t) const {
    const float variance = t.error * t.error, with_z = t.z_per_time * variance;
    return {t.time, with_z * yz, with_z * zz, square_root(greater(variance - with_z * with_z * zz, variance * 1e-6F))};
  }
};

template <class Field>
struct ProlongTracks {
  static constexpr const char* label = "reko::prolong_tracks";
  static constexpr Index max_visited = 1024;
  ProlongConfig config;
  Field field;
  LayerSteps steps;
  Grids grids;
  const Index* hit_offsets;
  Span<const float, AnyMemory> hit_times;
  RowEvents events;
  HelixStateFields<ConstPointer> states;
  DriftingTimes times;
  LayerMatchFields<Pointer> found;
  Columns<TrackTimeFields, AnyMemory> better_times;
  const float* masses;
  Span<std::uint8_t, AnyMemory> caps;

  /// A hypothesis as it arrives at a layer.
  struct Node {
    FramedFilter filter;
    int hits, holes;
    float bz = 0;  ///< there
  };
  /// What a search has saved for a layer.
  struct Level {
    Node node;
    int first_branch;
    float crowding;  ///< what each of its hits costs beyond its chi2
    Index place;
  };
  /// What is common to a track's hypotheses.
  struct Search {
    Index event, track;
    int layers_with_hits;
    Traveller traveller;
    DriftingTime start_time, time, best_time;  ///< `time` is that of the present hypothesis
    float best_cost;
  };

  KOKKOS_FUNCTION void operator()(std::size_t track) const {
    const Index event = events.event_of(track);
    if (event == events.events()) return;
    Search s{event, static_cast<Index>(track), 0, {}, {}, {}, {}, config.max_cost};
    for (std::size_t layer = 0; layer < max_sparse_layers; ++layer) found.hits[track][layer] = no_layer_hit;
    if (caps.size() > 0) caps[track] = 0;
    for (int layer = 0; layer < steps.count; ++layer) s.layers_with_hits += steps.has_hits(layer) ? 1 : 0;
    if (states.status[track] != HelixStatus::ok || grids.first_hit(event) == grids.first_hit(event + 1)) return;
    Node node{{{states.helix[track], states.covariance[track], 0}, states.alpha[track]}, 0, 0};
    node.bz = node.filter.bz_in(field);
    s.traveller = {q_without_field(node.filter, field, config.pt_without_field),
                   read_masses<float>(masses, static_cast<int>(track))};
    if (s.traveller.fixed_q == 0 && !(magnitude(node.filter.helix.q_over_pt) <= config.max_q_over_pt)) return;
    s.start_time = times.of(track);
    steps.loosen(node.filter, s.start_time);
    s.start_time.error = square_root(s.start_time.error * s.start_time.error + mismatch_in_time(s));
    search(s, node);
    if (better_times.size() > 0 && s.start_time.z_per_time != 0) write_time(s);
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION void write_time(const Search& s) const {
    Row<TrackTimeFields> own = times.times.row(s.track);
    if (s.best_cost < config.max_cost) {
      if (s.best_time.error < own.error) own = {s.best_time.time, s.best_time.error, TimeSource::other_detector};
    } else {
      if (own.source != TimeSource::beam_line || config.unmatched_spread == 0) return;
      const float more = config.unmatched_spread * reciprocal(s.start_time.z_per_time);
      own.error = square_root(own.error * own.error + more * more);
    }
    better_times.set_row(s.track, own);
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int layer_at(int level) const {
    return config.inwards ? steps.count - 1 - level : level;
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION float cost_of(const Node& node, int holes) const {
    return node.filter.chi2 + config.hole_cost * static_cast<float>(holes);
  }

  /// For a track that drifts, a shift in z against the layers cannot be told from one of its time. The variance of
  /// that.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION float mismatch_in_time(const Search& s) const {
    const float speed = s.start_time.z_per_time;
    return speed == 0 ? 0 : steps.mismatch.z * reciprocal(speed * speed);
  }
  KOKKOS_FORCEINLINE_FUNCTION void note(const Search& s, std::uint8_t cap) const {
    if (caps.size() > 0) caps[s.track] |= cap;
  }

  /// The outer loop takes the hypothesis without hits from layer to layer, so that the threads of a wave look through
  /// their wide windows together. The inner one tries all that have their first hit there.
  KOKKOS_FORCEINLINE_FUNCTION void search(Search& s, Node node) const {
    Level levels[max_sparse_layers];
    Branches branches;
    int steps_left = config.max_steps, root = 0;
    repeat_together([&] {
      if (root == steps.count || s.layers_with_hits - node.holes < config.min_hits ||
          !(cost_of(node, node.holes) < s.best_cost))
        return false;
      s.time = s.start_time;
      int level = root, end = 0;
      bool has_ended = false;
      repeat_together([&] {
        const bool goes_on = node.hits + node.holes < s.layers_with_hits;
        if (goes_on && steps_left <= 0) note(s, reached_max_steps);
        if (steps_left-- > 0 && goes_on &&
            steps.go_to(layer_at(level), false, {}, node.filter, node.bz, field, s.traveller, true)) {
          levels[level].node = node;
          levels[level].first_branch = end;
          levels[level].crowding = branch_out(s, node, layer_at(level), branches, end);
        } else {
          has_ended = level == root;
          if (has_ended) return false;
          keep_if_best(s, node, levels, root, level);
          --level;
        }
        return take_next(s, levels, branches, end, level, node);
      });
      if (has_ended) return false;
      node = levels[root].node;
      node.filter.chi2 += levels[root].crowding;
      node.holes += steps.has_hits(layer_at(root)) ? 1 : 0;
      steps.cross(layer_at(root++), node.filter, !config.inwards, s.traveller);
      return true;
    });
  }

  /// Makes `node` the next branch that is still worth trying, beyond its layer, and `level` that of the layer after.
  KOKKOS_FORCEINLINE_FUNCTION bool take_next(Search& s, Level* levels, const Branches& branches, int& end, int& level,
                                             Node& node) const {
    while (end > 0) {
      const Branches::Branch branch = branches.all[--end];
      if (!(branch.cost < s.best_cost)) continue;
      while (levels[level].first_branch > end) --level;
      const int layer = layer_at(level);
      node = levels[level].node;
      if (branch.place == no_layer_hit) {
        node.holes += steps.has_hits(layer) ? 1 : 0;
      } else {
        if (!take_hit(s, layer, branch.place, node)) continue;
        node.filter.chi2 += levels[level].crowding;
      }
      steps.cross(layer, node.filter, !config.inwards, s.traveller);
      levels[level++].place = branch.place;
      return true;
    }
    return false;
  }

  KOKKOS_FORCEINLINE_FUNCTION bool take_hit(Search& s, int layer, Index place, Node& node) const {
    const GridHit hit = grids.hits[place];
    const auto sector = static_cast<int>(hit.row / steps.count % steps.sectors);
    const float y = steps.y_on_plane(hit.y), var_y = steps.layers.var_y[layer], var_z = steps.layers.var_z[layer];
    FramedFilter& filter = node.filter;
    if (!filter.shift_to(steps.plane_of_hit(layer, sector, hit.x, hit.y), node.bz)) return false;
    if (node.hits++ == 0) {
      const TimeOfHit t = ResidualWeights(filter.covariance, var_y, var_z).time_of_hit(s.start_time);
      s.time = {t.at(y - filter.helix.y, hit.z - filter.helix.z), t.error, 0};
    }
    return filter.update(y, hit.z, var_y, var_z);
  }

  /// For a hypothesis that has passed the levels [root, end), and has holes in all others.
  KOKKOS_FORCEINLINE_FUNCTION void keep_if_best(Search& s, const Node& node, const Level* levels, int root,
                                                int end) const {
    const float cost = cost_of(node, s.layers_with_hits - node.hits);
    if (node.hits < config.min_hits || !(cost < s.best_cost)) return;
    s.best_cost = cost;
    // The more hits would fit, the likelier it is that the first, which tells the time, is another track's.
    const float crowding = levels[root].node.filter.chi2 + levels[root].crowding;
    s.best_time = s.time;
    s.best_time.error *= square_root(1 + 0.15F * crowding * reciprocal(greater(config.crowding_cost, 1.0F)));
    for (int level = 0; level < steps.count; ++level) {
      const Index place = level >= root && level < end ? levels[level].place : no_layer_hit;
      found.hits[s.track][layer_at(level)] = place == no_layer_hit ? no_layer_hit : grids.ids[place];
    }
  }

  /// Appends the best hits of a layer, and the hole unless the hypothesis has no hits. Returns the crowding.
  KOKKOS_FORCEINLINE_FUNCTION float branch_out(const Search& s, const Node& node, int layer, Branches& branches,
                                               int& end) const {
    const int first = end, holes = node.holes + (steps.has_hits(layer) ? 1 : 0);
    const int most = node.hits == 0 ? config.first_hits : config.hypotheses;
    const float cost = cost_of(node, node.holes);
    const float max_chi2 = lesser(config.max_chi2, s.best_cost - cost);
    float fitting = 0;
    if (steps.has_hits(layer) && max_chi2 > 0) {
      const float max_crowd = node.hits == 0 ? config.max_first_crowd : config.max_crowd;
      for_each_hit(s, node.filter, node.bz, layer, max_chi2, max_crowd, [&](Index place, float chi2) {
        branches.offer(first, end, most, {cost + chi2, place});
        ++fitting;
      });
    }
    // The others are scaled to the whole window, of which only the part that can still win was searched.
    float crowding =
        fitting > 1 ? config.crowding_cost * logarithm(1 + (fitting - 1) * config.max_chi2 * reciprocal(max_chi2)) : 0;
    if (node.hits == 0) crowding = greater(crowding - node.filter.chi2, 0.0F);  // it has paid for earlier layers
    for (int i = first; i < end; ++i) branches.all[i].cost += crowding;
    if (node.hits > 0 && s.layers_with_hits - holes >= config.min_hits)
      branches.offer(first, end, most + 1, {cost_of(node, holes), no_layer_hit});
    return crowding;
  }

  /// visit(side, the part of the window where its hits can be in time) for the sides that can have any. `slack` is how
  /// far a hit's time may be from the one that its z implies.
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_side(const GridWindow& window, const TimeOfHit& time, float slack,
                                                 const Visit& visit) const {
    int first = 0, bins = steps.sides;
    bool narrows = false;
    if (steps.sides > 1 && hit_times.size() > 0) {
      const float reach = slack + magnitude(time.by_z) * window.half_z;
      first = whole_below((time.time - reach) / steps.time_bin);
      bins = whole_below((time.time + reach) / steps.time_bin) - first + 1;
      narrows = bins <= steps.sides && time.by_z != 0;
    }
    REKO_DETAIL_KEEP_LOOP
    for (int bin = first; bin < first + lesser(bins, steps.sides); ++bin) {
      GridWindow part = window;
      if (narrows) {
        const float z_per_time = reciprocal(time.by_z);
        const float middle = ((static_cast<float>(bin) + 0.5F) * steps.time_bin - time.time) * z_per_time;
        const float half = (steps.time_bin / 2 + slack) * magnitude(z_per_time);
        const float low = greater(middle - half, -window.half_z), high = lesser(middle + half, window.half_z);
        part = {window.y, window.z + (low + high) / 2, window.half_y, greater((high - low) / 2, 0.0F)};
      }
      visit(steps.sides > 1 ? wrapped(bin, steps.sides) : 0, part);
    }
  }

  /// visit(place, chi2) for the hits that agree with the filter in place and time. A window that passes the end of its
  /// row goes on in the next sector, or at the other end of the cylinder.
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_hit(const Search& s, FramedFilter filter, float bz, int layer,
                                                float max_chi2, float max_crowd, const Visit& visit) const {
    const float depth = steps.layers.depth[layer], x = steps.places.x[layer];
    int sector = steps.sector_at(filter.alpha);
    float azimuth = filter.alpha - steps.first_alpha;
    azimuth -= LayerSteps::full_turn * Kokkos::floor(azimuth / LayerSteps::full_turn + 0.5F);
    REKO_DETAIL_KEEP_LOOP
    for (int row = 0; row < 2; ++row) {
      const Helix<float> h = filter.helix;
      const ResidualWeights weights(filter.covariance, steps.layers.var_y[layer], steps.layers.var_z[layer]);
      const TimeOfHit time = weights.time_of_hit(s.time);
      const float time_window =
          config.time_window + config.time_sigmas * square_root(time.error * time.error + mismatch_in_time(s));
      const float per_cos = reciprocal(cosine_of(h.sin_phi));
      const float y_slope = h.sin_phi * per_cos, z_slope = h.tan_dip * per_cos;
      const float bend = curvature(h.q_over_pt, bz) * per_cos * per_cos * per_cos / 2;
      const float centre = steps.cylinders ? x * azimuth : 0, per_x = reciprocal(x);
      const GridWindow window{
          centre + h.y, h.z,
          (lesser(square_root(max_chi2 * weights.var_y), config.max_y_window) + depth * magnitude(y_slope)) *
              (steps.cylinders ? x * reciprocal(x - depth) : 1),
          lesser(square_root(max_chi2 * weights.var_z), config.max_z_window) + depth * magnitude(z_slope)};
      Index visited = 0;
      const auto judge = [&](Index place, const GridHit& hit) {
        ++visited;
        if (!(magnitude(hit.y - window.y) <= window.half_y && magnitude(hit.z - window.z) <= window.half_z)) return;
        const Turn<float> turn = steps.cylinders ? turn_by((hit.y - centre) * per_x) : Turn<float>{1, 0};
        const float dx = hit.x * turn.cos - x;
        const float dy = (steps.cylinders ? hit.x * turn.sin : hit.y) - h.y - dx * (y_slope + dx * bend);
        const float dz = hit.z - h.z - dx * z_slope;
        const float chi2 = weights.chi2(dy, dz);
        if (!(chi2 >= 0 && chi2 < max_chi2)) return;
        if (hit_times.size() > 0) {
          const std::size_t input = std::size_t{hit_offsets[s.event]} + grids.ids[place];
          if (input >= hit_times.size() || !(magnitude(hit_times[input] - time.at(dy, dz)) <= time_window)) return;
        }
        visit(place, chi2);
      };
      const float slack = time_window + magnitude(time.by_y) * window.half_y + magnitude(time.by_z * z_slope) * depth;
      for_each_side(window, time, slack, [&](int side, const GridWindow& part) {
        const Index own = s.event * grids.rows_in_event + (side * steps.sectors + sector) * steps.count + layer;
        const auto in_row = static_cast<float>(grids.row_offsets[own + 1] - grids.row_offsets[own]);
        if (in_row == 0) return;
        const RowGrid grid = grids.rows[own];
        const float cells = lesser(2 * part.half_y * grid.per_y, static_cast<float>(grid.y_cells)) *
                            lesser(2 * part.half_z * grid.per_z, static_cast<float>(grid.z_cells));
        if (!(lesser(cells, in_row) <= max_crowd)) return note(s, met_crowded_window);
        visited = 0;
        grids.for_each_near(grid, part, judge, max_visited);
        if (visited == max_visited) note(s, met_full_window);
      });

      if (row == 1 || !(magnitude(window.y) + window.half_y > steps.places.half_width[layer])) return;
      if (steps.cylinders) {
        azimuth -= window.y > 0 ? LayerSteps::full_turn : -LayerSteps::full_turn;
      } else {
        sector = (sector + (window.y > 0 ? 1 : steps.sectors - 1)) % steps.sectors;
        if (!filter.shift_to({steps.alpha_of(sector), x}, bz)) return;
      }
    }
  }
};

}  // namespace reko::detail
