// SPDX-License-Identifier: Apache-2.0
// Noise that strikes many pads at once makes a sheet of hits at one z. It is far denser than its rows' mean, by which
// pieces are scored, so chance hits in it pass for pieces.
#pragma once

#include <cstddef>
#include <cstdint>

#include <reko/find/detail/merging/piece_ends.hpp>

namespace reko::detail {

/// Drops and counts each piece that lies in a sheet of hits that no piece has. Tracks in one plane leave no such hits,
/// and those of a flat looper's turns lie on top of each other.
struct DropBurstPieces {
  static constexpr const char* label = "reko::merge_tracks::bursts";
  static constexpr int samples = 6, min_places_in_row = 3, min_contrast = 4;
  static constexpr float place_width = 10;  // mm in y
  RowEvents events;
  Grids grids;
  ConstRagged<PieceHitFields, AnyMemory> pieces;
  PieceEnd* ends;
  const Index* uses;
  float depth;

  KOKKOS_FUNCTION void operator()(std::size_t piece) const {
    if (!events.is_live(piece) || ends[2 * piece].hits == 0) return;
    if (!(magnitude(ends[2 * piece].z - ends[2 * piece + 1].z) < depth)) return;
    const Index* const hits = pieces[piece].place;
    const auto count = static_cast<int>(pieces[piece].size());
    int below = 0, within = 0, above = 0;  // in three slices of z, each `depth` deep
    int places = 0;                        // that the middle slice's hits take
    REKO_DETAIL_KEEP_LOOP
    for (int sample = 0; sample < samples; ++sample) {
      const GridHit own = grids.hits[hits[(2 * sample + 1) * count / (2 * samples)]];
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
    if (places < min_places_in_row * samples || within <= min_contrast * greater(below, above)) return;
    ends[2 * piece].hits = ends[2 * piece + 1].hits = 0;
    grids.count_capped(grids.hits[hits[0]].row);
  }
};

}  // namespace reko::detail
