// SPDX-License-Identifier: Apache-2.0
// Noise that strikes many pads at once makes a sheet or a cloud of hits. It is far denser than its rows' mean, by which
// pieces are scored, so chance hits in it pass for pieces.
#pragma once

#include <cstddef>
#include <cstdint>

#include <reko/find/detail/merging/piece_ends.hpp>

namespace reko::detail {

/// Drops and counts each piece that lies in a sheet or a cloud of hits that no piece has. Tracks leave no such hits,
/// and those of a flat looper's turns lie on top of each other.
struct DropBurstPieces {
  static constexpr const char* label = "reko::merge_tracks::bursts";
  static constexpr int samples = 6;  // of a piece's hits
  RowEvents events;
  Grids grids;
  ConstRagged<PieceHitFields, AnyMemory> pieces;
  PieceEnd* ends;
  const Index* uses;
  float depth;
  Index layers;

  KOKKOS_FUNCTION void operator()(std::size_t piece) const {
    if (!events.is_live(piece) || ends[2 * piece].hits == 0) return;
    const Index* const hits = pieces[piece].place;
    const auto count = static_cast<int>(pieces[piece].size());
    const bool is_flat = magnitude(ends[2 * piece].z - ends[2 * piece + 1].z) < depth;
    if (!(is_flat && lies_in_sheet(hits, count)) && !lies_in_cloud(hits, count)) return;
    ends[2 * piece].hits = ends[2 * piece + 1].hits = 0;
    grids.count_capped(grids.hits[hits[0]].row);
  }

  [[nodiscard]] KOKKOS_FUNCTION GridHit sampled(const Index* hits, int count, int sample) const {
    return grids.hits[hits[(2 * sample + 1) * count / (2 * samples)]];
  }

  [[nodiscard]] KOKKOS_FUNCTION bool lies_in_sheet(const Index* hits, int count) const {
    constexpr int min_places_in_row = 3, min_contrast = 4;
    constexpr float place_width = 10;      // mm in y
    int below = 0, within = 0, above = 0;  // in three slices of z, each `depth` deep
    int places = 0;                        // that the middle slice's hits take
    REKO_DETAIL_KEEP_LOOP
    for (int sample = 0; sample < samples; ++sample) {
      const GridHit own = sampled(hits, count, sample);
      const RowGrid row = grids.rows[own.row];
      const Index first = grids.cells[row.first_cell + row.z_cell(own.z - 1.5F * depth) * row.y_cells];
      const Index end = grids.cells[row.first_cell + (row.z_cell(own.z + 1.5F * depth) + 1) * row.y_cells];
      const Index step = (end - first) / Grids::max_visited + 1;
      std::uint64_t taken = 0;
      for (Index hit = first; hit < end; hit += step) {
        const float dz = (grids.hits[hit].z - own.z) / depth;
        if (uses[hit] > 0 || magnitude(dz) > 1.5F) continue;
        below += dz < -0.5F ? 1 : 0;
        within += magnitude(dz) <= 0.5F ? 1 : 0;
        above += dz > 0.5F ? 1 : 0;
        const std::uint64_t place = std::uint64_t{1} << (static_cast<int>(grids.hits[hit].y / place_width) & 63);
        if (magnitude(dz) > 0.5F || (taken & place) != 0) continue;
        taken |= place;
        ++places;
      }
    }
    return places >= min_places_in_row * samples && within > min_contrast * greater(below, above);
  }

  /// Around a hit lie 8 by 8 places, which reach `depth` to each side. Chance gives no piece of more than max_hits.
  [[nodiscard]] KOKKOS_FUNCTION bool lies_in_cloud(const Index* hits, int count) const {
    constexpr int max_hits = 80, min_places = 5, max_clear_samples = 2;
    constexpr float min_contrast = 1.5F;  // of the unused hits there, with all in the row, or in the next sector's
    if (count > max_hits) return false;
    int clear = 0;
    REKO_DETAIL_KEEP_LOOP
    for (int sample = 0; sample < samples && clear <= max_clear_samples; ++sample) {
      const GridHit own = sampled(hits, count, sample);
      const Index in_event = own.row % grids.rows_in_event;
      const RowGrid row = grids.rows[own.row];
      const RowGrid beside = grids.rows[own.row - in_event + (in_event + layers) % grids.rows_in_event];
      std::uint64_t taken = 0;
      float unused = 0;
      grids.for_each_near(row, {own.y, own.z, depth, depth}, [&](Index number, GridHit hit) {
        const float y = 4 + 4 * (hit.y - own.y) / depth, z = 4 + 4 * (hit.z - own.z) / depth;
        if (!(y >= 0 && y < 8 && z >= 0 && z < 8) || uses[number] > 0) return;
        taken |= std::uint64_t{1} << (8 * static_cast<int>(z) + static_cast<int>(y));
        ++unused;
      });
      const bool is_crowded =
          Kokkos::Experimental::popcount_builtin(taken) >= min_places &&
          unused >= min_contrast * 4 * depth * depth * lesser(row.per_y * row.per_z, beside.per_y * beside.per_z);
      clear += is_crowded ? 0 : 1;
    }
    return clear <= max_clear_samples;
  }
};

}  // namespace reko::detail
