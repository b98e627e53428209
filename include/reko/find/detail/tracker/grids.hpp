// SPDX-License-Identifier: Apache-2.0
// From measurements to points in space, and from those that are still free to each layer's grid.
#pragma once

#include <reko/find/detail/tracker/state.hpp>
#include <reko/kalman/detail/surfaces/hit_lanes.hpp>

namespace reko::detail::tracker {

struct PlaceHits {
  static constexpr const char* label = "reko::find_tracks::place_hits";
  Tracker all;
  Detector<AnyMemory> detector;
  MeasurementFields<ConstPointer> measurements;
  float beam_x, beam_y;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team, std::size_t event) const {
    const AnyStatus& status = all.events.status;
    if (team.rank() == 0) all.counts.set_row(event, {0, 0, 0, 0, beam_x, beam_y, 0});
    if (!is_ok(status, event)) return;
    const Index first = all.events.offsets[event];
    const auto size = static_cast<int>(all.events.offsets[event + 1] - first);
    int first_bad = size;
    for_each(team, size, [&](int i) { first_bad = place(first + i) ? first_bad : lesser(first_bad, i); });
    first_bad = team.reduce(first_bad, Least{});
    if (first_bad < size) report(team, status, event, bad_input(Flaw::measurement, first_bad));
  }

  /// Returns whether the measurement is sound. One of no dimensions, or on a line, gets a bin beyond the layers.
  [[nodiscard]] KOKKOS_FUNCTION bool place(Index row) const {
    int dimensions = 0;
    const TrackStatus fault =
        geo::check_measurements(measurements, static_cast<int>(row), 1, detector.surfaces.size(), dimensions);
    if (fault != TrackStatus::ok && fault != TrackStatus::too_few_hits) return false;
    const Index surface = measurements.surface[row];
    const bool is_used =
        dimensions > 0 && surface < all.geometry.of_surface.size() && all.geometry.of_surface[surface] != no_layer;
    all.layer_of[row] = is_used ? all.geometry.of_surface[surface] : all.layer_count();
    all.is_taken[row] = all.triplet_counts[row] = 0;
    all.plan.sizes[row] = 0;
    all.hit_at[row] = no_hit;
    if (!is_used) return true;

    const TrackerLayer& layer = all.geometry.layers[all.layer_of[row]];
    const geo::SurfaceHit<float> hit(detector.surfaces, measurements, static_cast<int>(row));
    const Placement<float> plane = hit.shape.plane(hit.angle());
    const geo::Ray<float> strip = hit.strip();
    const Bounds& bounds = detector.surfaces.bounds[surface];
    const float length =
        lesser(magnitude(hit.axes.sin) < 0.5F ? bounds.half_v : bounds.half_u, lesser(bounds.r_max, 1e3F));
    const float first = square_root(hit.covariance(0, 0)), shared = hit.covariance(1, 0) * reciprocal(first);
    const float second = square_root(dimensions > 1 ? hit.covariance(1, 1) - shared * shared : length * length / 3);
    const SpaceHit own{strip.point,
                       {first * (hit.axes.cos * plane.u + hit.axes.sin * plane.v) + shared * strip.direction,
                        second * strip.direction},
                       surface,
                       Slab::of(detector.surfaces.material[surface], layer.is_disc)};
    HitPoint<float> point{own.at, 0, 0, 0, {}};
    const float per_r2 = reciprocal(own.at.x * own.at.x + own.at.y * own.at.y + 1e-6F);
    for (const Vector& error : own.errors) {
      const float across = error.y * own.at.x - error.x * own.at.y, radial = error.x * own.at.x + error.y * own.at.y;
      point.var_across += across * across * per_r2;
      point.var_radial += radial * radial * per_r2;
      point.var_z += error.z * error.z;
    }
    all.hits[row] = own;
    all.points[row] = point;
    const float along = layer.is_disc ? square_root(own.at.x * own.at.x + own.at.y * own.at.y) : own.at.z;
    all.spots[row] = {static_cast<std::uint16_t>(Tracker::sector_of(angle_of(own.at.x + 1e-20F, own.at.y), 1 << 16)),
                      static_cast<std::uint16_t>(Tracker::slice_of(layer, along, 1 << 16))};
    return true;
  }
};

/// A team for each event and layer.
struct BuildGrids {
  static constexpr const char* label = "reko::find_tracks::build_grids";
  /// A cell has half a hit on average. But where an event has few hits the cells are large, and one may hold a whole
  /// jet.
  static constexpr Index noisy_cell = 512;
  Tracker all;
  bool cleans;  ///< takes repeated and noisy hits away, and leaves the grid unusable

  struct Shared {
    Index zones[TrackerLayer::zone_count];
  };

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team, std::size_t task, Shared& shared) const {
    const std::size_t event = task / all.geometry.layers.size();
    if (!is_ok(all.events.status, event)) return;
    const TrackerLayer& layer = all.geometry.layers[task % all.geometry.layers.size()];
    const Index first = all.layer_offsets[task + event];
    const auto size = static_cast<int>(all.layer_offsets[task + event + 1] - first);
    const Index* const rows = all.by_layer + first;
    int free = 0;
    for_each(team, TrackerLayer::zone_count, [&](int zone) { shared.zones[zone] = 0; });
    for_each(team, size, [&](int i) {
      free += all.is_taken[rows[i]] == 0 ? 1 : 0;
      all.hit_at[first + i] = no_hit;
      all.triplet_counts[rows[i]] = 0;
    });
    free = team.reduce(free, Sum{});
    int side = static_cast<int>(square_root(2 * static_cast<float>(free)));
    side = lesser(greater(side * side > 2 * free ? side - 1 : side, 1), 1 << 14);
    const auto first_cell = static_cast<Index>(2 * (first + task));
    Index* const ends = all.cells + first_cell + 1;
    for_each(team, side * side + 1, [&](int cell) { ends[cell - 1] = cell == 0 ? first : 0; });
    team.barrier();

    for_each(team, size, [&](int i) {
      if (all.is_taken[rows[i]] != 0) return;
      team.fetch_add(ends[all.spots[rows[i]].cell(side)], Index{1});
      team.fetch_add(shared.zones[all.spots[rows[i]].along * TrackerLayer::zone_count >> 16], Index{1});
    });
    team.barrier();
    exclusive_sums<Index>(
        team, side * side, [&](int cell) { return ends[cell]; },
        [&](int cell, Index before) { ends[cell] = first + before; });
    team.barrier();
    for_each(team, size, [&](int i) {
      if (all.is_taken[rows[i]] == 0)
        all.hit_at[team.fetch_add(ends[all.spots[rows[i]].cell(side)], Index{1})] = rows[i];
    });
    team.barrier();
    if (cleans || !Team::alone) for_each(team, side * side, [&](int cell) { tidy(event, ends[cell - 1], ends[cell]); });
    team.barrier();
    if (cleans) return;
    const float beam_x = all.counts.beam_x[event], beam_y = all.counts.beam_y[event];
    float var_across = 0, var_along = 0;
    for_each(team, free, [&](int i) {
      const HitPoint<float>& hit = all.points[all.hit_at[first + i]];
      const float x = hit.at.x - beam_x, y = hit.at.y - beam_y;
      all.x[first + i] = hit.at.x;
      all.y[first + i] = hit.at.y;
      all.z[first + i] = hit.at.z;
      all.per_r[first + i] = reciprocal(square_root(x * x + y * y + 1e-6F));
      var_across = greater(var_across, hit.var_across);
      var_along = greater(var_along, layer.is_disc ? hit.var_radial : hit.var_z);
    });
    var_across = team.reduce(var_across, Most{});
    var_along = team.reduce(var_along, Most{});

    LayerGrid& grid = all.grids[task];
    for_each(team, TrackerLayer::zone_count, [&](int zone) {
      const float length = (layer.high - layer.low) / TrackerLayer::zone_count;
      const float radius = layer.is_disc ? layer.low + (static_cast<float>(zone) + 0.5F) * length : layer.place;
      grid.log_density[zone] = logarithm(static_cast<float>(shared.zones[zone] + 1) / (2 * pi * radius * length));
    });
    if (team.rank() != 0) return;
    grid.side = side;
    grid.first_cell = first_cell;
    grid.has_hits = size > 0;
    grid.error_across = square_root(var_across);
    grid.error_along = square_root(var_along);
    grid.empty_before = 0;
    const Index* const firsts = all.layer_offsets + event * (all.geometry.layers.size() + 1);
    for (int other = 0; other < all.layer_count(); ++other) {
      const TrackerLayer& own = all.geometry.layers[other];
      const bool is_before = own.is_disc == layer.is_disc
                                 ? own.place * layer.place > 0 && magnitude(own.place) < magnitude(layer.place)
                                 : layer.is_disc;
      grid.empty_before += is_before && firsts[other] == firsts[other + 1] ? 1 : 0;
    }
    if (task % all.geometry.layers.size() == 0) all.seeded_counts[event] = 0;
  }

  /// Puts a cell's hits in the order of their rows.
  KOKKOS_FUNCTION void tidy(std::size_t event, Index first, Index end) const {
    if (cleans && end - first > noisy_cell) {
      for (Index i = first; i < end; ++i) all.is_taken[all.hit_at[i]] = 1;
      Kokkos::atomic_add(all.counts.noisy_hits + event, end - first);
      return;
    }
    for (Index i = first + 1; i < end; ++i) {
      const Index own = all.hit_at[i];
      Index place = i;
      for (; place > first && all.hit_at[place - 1] > own; --place) all.hit_at[place] = all.hit_at[place - 1];
      all.hit_at[place] = own;
    }
    for (Index i = first + 1; cleans && i < end; ++i) {
      bool is_repeated = false;
      for (Index j = first; j < i; ++j) {
        const Vector apart = all.hits[all.hit_at[i]].at - all.hits[all.hit_at[j]].at;
        is_repeated = is_repeated || dot(apart, apart) == 0;
      }
      all.is_taken[all.hit_at[i]] = is_repeated ? 1 : 0;
      if (is_repeated) Kokkos::atomic_inc(all.counts.repeated_hits + event);
    }
  }
};

}  // namespace reko::detail::tracker
