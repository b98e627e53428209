// SPDX-License-Identifier: Apache-2.0
// Hits sorted by row and by cell, so that those in a window are found at once.
#pragma once

#include <cmath>
#include <cstddef>

#include <reko/core/fields.hpp>
#include <reko/core/limits.hpp>
#include <reko/find/detail/automaton/grid_kernels.hpp>
#include <reko/find/layer_geometry.hpp>

namespace reko {

/// What an event's searches left out. build_row_grids() starts these counts, and calls that take the grids add to them.
template <template <class> class Field>
struct SearchCountFields {
  Field<Index> repeated_hits;    ///< exact copies of an earlier hit, which no search finds
  Field<Index> capped_searches;  ///< that met more hits than they look at, so that tracks may be lost there

  static constexpr ColumnInfo columns[] = {{"repeated_hits"}, {"capped_searches"}};
};

/// Takes 24 bytes a hit and 44 a row. Neighbours, tracklets and pieces name a hit by its place here.
template <class Memory>
struct RowGrids {
  /// Hits of row (event * sides * sectors + sector) * layers + layer have the places from its offset to the next.
  Span<Index, Memory> row_offsets;
  Span<Index, Memory> ids;  ///< for each place, the hit's position in its event's input

  /// Only the library's kernels know what these hold.
  struct Storage {
    Span<detail::RowGrid, Memory> rows;
    Span<Index, Memory> cells;
    Span<detail::GridHit, Memory> hits;
  } storage;

  Columns<SearchCountFields, Memory> counts;  ///< for each event; you may put columns of your own in their place

  RowGrids() = default;
  /// For batches of exactly limits.events events, with up to limits.rows hits. `rows` is the geometry's rows().
  RowGrids(Carver<Memory>& carver, std::size_t rows, const Limits& limits)
      : row_offsets(carver.template span<Index>(limits.events * rows + 1)),
        ids(carver.template span<Index>(limits.rows)),
        storage{carver.template span<detail::RowGrid>(limits.events * rows),
                carver.template span<Index>(limits.rows + detail::spare_cells * limits.events * rows),
                carver.template span<detail::GridHit>(limits.rows)},
        counts(carver.template columns<SearchCountFields>(limits.events)) {}

  template <class From>
  RowGrids(const RowGrids<From>& other)
      : row_offsets(other.row_offsets),
        ids(other.ids),
        storage{other.storage.rows, other.storage.cells, other.storage.hits},
        counts(other.counts) {}
};

namespace detail {

/// Checks that the geometry, the grids and the status go together.
template <class Memory>
Grids require_grids(const Require& require, const LayerGeometry<Memory>& geometry, const RowGrids<Memory>& grids,
                    const Status<Memory>& status) {
  require.bound("status", status);
  require.bound("geometry.layers", geometry.layers);
  require.at_least("the number of layers", geometry.layers.size(), 1);
  require.at_most("the number of layers", geometry.layers.size(), max_sector_layers);
  require.at_least("the number of sectors", std::size_t{geometry.sectors} * geometry.sides, 1);
  require.at_most("the number of sectors", std::size_t{geometry.sectors} * geometry.sides, 256);
  require.that(std::isfinite(geometry.first_alpha), "first_alpha must be finite");
  require.that(!geometry.cylinders || geometry.sectors == 1, "cylinders have one sector on each side");
  const std::size_t rows = status.size() * geometry.rows();
  const auto& storage = grids.storage;
  require.that(grids.row_offsets.is_bound() && grids.ids.is_bound() && storage.rows.is_bound() &&
                   storage.cells.is_bound() && storage.hits.is_bound() && grids.counts.is_bound(),
               "grids has a null pointer, or more than 2^30 rows");
  require.equal("the number of rows in grids", storage.rows.size(), rows);
  require.equal("the number of grids.row_offsets", grids.row_offsets.size(), rows + 1);
  require.equal("the size of grids.ids", grids.ids.size(), storage.hits.size());
  require.equal("the size of grids.counts", grids.counts.size(), status.size());
  return {grids.row_offsets.data(), storage.rows.data(),      storage.cells.data(), storage.hits.data(),
          grids.ids.data(),         static_cast<Index>(rows), geometry.rows(),      grids.counts.capped_searches};
}

}  // namespace detail

/// For up to limits.events events and limits.rows hits. `rows` is the geometry's rows().
template <class Exec>
std::size_t build_row_grids_workspace_bytes(const Exec& /*exec*/, const Limits& limits, std::size_t rows) {
  return detail::scratch_bytes<detail::GridScratch<Exec>>(limits.events, limits.events * rows, limits.rows);
}

/// `hits` has a segment for each event, in any order within it. An event gets bad_input if a sector or layer is out of
/// range, or a hit is not finite or beyond 1 km. All do if one of geometry.dead is out of range, or ends before it
/// starts. One with more than max_row_hits in a row gets too_large. Flagged events have no hits in the grids.
template <class Exec>
void build_row_grids(const Exec& exec, const LayerGeometry<MemoryOf<Exec>>& geometry,
                     const ConstRagged<LayerHitFields, MemoryOf<Exec>>& hits, const RowGrids<MemoryOf<Exec>>& grids,
                     const Workspace<MemoryOf<Exec>>& workspace, const Status<MemoryOf<Exec>>& status) {
  const detail::Require require("build_row_grids");
  const std::size_t rows = detail::require_grids(require, geometry, grids, status).row_count;
  const std::size_t events = status.size(), capacity = hits.rows.size();
  require.ragged("hits", hits, events);
  require.bound("geometry.dead", geometry.dead);
  require.at_least("the room for hits in grids", grids.ids.size(), capacity);
  const auto scratch = detail::carve<detail::GridScratch<Exec>>(require, workspace, events, rows, capacity);
  const detail::GridInput input{{hits.offsets.data(), status},
                                hits.rows,
                                geometry.sectors * geometry.sides,
                                static_cast<Index>(geometry.layers.size())};
  const detail::GridChecks checks(scratch.counts + rows, events);
  Index* const offsets = grids.row_offsets.data();

  detail::check_offsets(exec, hits.offsets.data(), capacity, status);
  detail::launch_range(exec, rows + detail::GridChecks::size(events, rows), detail::FillWith<Index>{scratch.counts, 0});
  detail::launch_range(exec, capacity / detail::CountRows::run + 1,
                       detail::CountRows{input, scratch.counts, checks, scratch.places});
  detail::launch_range(exec, events > 0 ? geometry.dead.size() : 0,
                       detail::MarkDeadStrips{input, geometry.dead, geometry.layers.half_width, checks});
  detail::launch_range(exec, rows,
                       detail::DropBadEvents{geometry.rows(), checks, scratch.counts, grids.counts.repeated_hits,
                                             grids.counts.capped_searches, status});
  detail::device_scan(exec, detail::RowOffsetsJob{rows, scratch.counts, offsets}, scratch.scan);
  detail::launch_range(exec, capacity, detail::ListRows{input, offsets, scratch.places, scratch.listed});
  detail::launch_teams<detail::Traits<Exec>::short_segment>(
      exec, rows,
      detail::SortRows{input, geometry.layers, offsets, checks.dead, scratch.listed, scratch.places, scratch.sort,
                       grids.storage.rows.data(), grids.storage.cells.data(), grids.storage.hits.data(),
                       grids.ids.data(), grids.counts.repeated_hits});
}

}  // namespace reko
