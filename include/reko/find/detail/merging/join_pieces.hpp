// SPDX-License-Identifier: Apache-2.0
// Ends that chose each other join pieces into legs, and legs into tracks. A track's first piece writes it.
#pragma once

#include <cstddef>
#include <cstdint>

#include <reko/find/detail/merging/match_ends.hpp>
#include <reko/find/detail/pack_tracks.hpp>
#include <reko/kalman/frame_hits.hpp>

namespace reko::detail {

struct PieceChains {
  static constexpr int max_legs = 64;  ///< the legs of a longer looper, or of a closed ring, stay apart
  RowEvents events;
  Grids grids;
  ConstRagged<PieceHitFields, AnyMemory> pieces;
  const PieceEnd* ends;
  Index* sizes;
  float looper_radius;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Index partner(Index end) const {
    const auto other = static_cast<Index>(ends[end].offer);
    return ends[end].offer != 0 && static_cast<Index>(ends[other].offer) == end ? other : no_end;
  }
  /// The next piece of the leg, beyond this end; no_end if the leg ends or turns there.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Index onward(Index end) const {
    const Index other = partner(end);
    return other != no_end && is_outer(other) != is_outer(end) ? other : no_end;
  }
  /// From one end of a leg to its other. Layers rise or fall along a leg, so this is bounded.
  [[nodiscard]] KOKKOS_FUNCTION Index far_end(Index end) const {
    while (onward(end ^ 1U) != no_end) end = onward(end ^ 1U);
    return end ^ 1U;
  }
  /// The free end that lies beyond this end of a leg. Adds the legs on the way, up to one more than max_legs.
  KOKKOS_FUNCTION Index free_end(Index end, int& legs) const {
    for (; partner(end) != no_end && legs <= max_legs; ++legs) end = far_end(partner(end));
    return end;
  }
  /// A track starts at an inner end if it can, and otherwise nearer to z = 0. One that is too stiff to loop starts with
  /// its lower half, in which a cosmic runs outwards, unless that is much the shorter.
  [[nodiscard]] KOKKOS_FUNCTION bool starts_before(Index a, Index b) const {
    if (is_outer(a) != is_outer(b)) return !is_outer(a);
    if (is_outer(a) && greater(magnitude(ends[a].curvature), magnitude(ends[b].curvature)) * looper_radius < 1) {
      const bool is_lower = ends[a].y < ends[b].y || (!(ends[b].y < ends[a].y) && a < b);
      return is_lower ? 3 * ends[a].hits >= 2 * ends[b].hits : 3 * ends[b].hits < 2 * ends[a].hits;
    }
    const float za = magnitude(ends[a].z), zb = magnitude(ends[b].z);
    return za < zb || (!(zb < za) && a < b);
  }

  /// visit(hits, their number, their leg) for each piece of the track that starts with this piece, if one does.
  /// Returns whether it has too many legs.
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION bool for_each_piece(Index piece, const Visit& visit) const {
    const Index inner = 2 * piece;
    if (ends[inner].hits == 0 || onward(inner) != no_end) return false;
    const Index outer = far_end(inner);
    int legs = 1;
    const Index below = free_end(inner, legs), above = free_end(outer, legs);
    Index entry = starts_before(below, above) ? below : above;
    const bool is_capped = legs > max_legs;
    if (is_capped) {
      legs = 1;
      entry = inner;
    }
    if (entry != inner && entry != outer) return false;
    for (int leg = 0; leg < legs; ++leg) {
      const Index exit = far_end(entry);
      int done = -1;
      for (Index end = is_outer(entry) ? exit : entry; end != no_end; end = onward(end + 1)) {
        const auto hits = pieces[end / 2];
        const auto count = static_cast<Index>(hits.size());
        const auto is_done = [&](Index k) { return grids.rows[grids.hits[hits.place[k]].row].layer <= done; };
        const Index overlap = ends[end].first_layer > done ? 0 : count_before(count, is_done);
        visit(hits.place + overlap, count - overlap, leg);
        done = ends[end].last_layer;
      }
      entry = partner(exit);
    }
    return is_capped;
  }
};

struct MeasureTracks : PieceChains {
  static constexpr const char* label = "reko::merge_tracks::measure";

  KOKKOS_FUNCTION void operator()(std::size_t piece) const {
    if (!events.is_live(piece)) return;
    Index count = 0;
    const auto add = [&](const Index* /*hits*/, Index own, int /*leg*/) { count += own; };
    if (for_each_piece(static_cast<Index>(piece), add)) grids.count_capped(grids.hits[pieces[piece].place[0]].row);
    sizes[piece] = count;
  }
};

struct JoinPieces : PieceChains {
  static constexpr const char* label = "reko::merge_tracks::join";
  Sectors sectors;
  const Index* uses;
  Ragged<FrameHitFields, AnyMemory> tracks;
  Index* ids;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team, Index piece) const {
    if (!events.is_live(piece) || sizes[piece] == no_track) return;
    Index first = tracks.offsets[sizes[piece]];
    for_each_piece(piece, [&](const Index* hits, Index count, int leg) {
      for_each(team, static_cast<int>(count), [&](int k) {
        const GridHit own = grids.hits[hits[k]];
        const RowGrid& row = grids.rows[own.row];
        const auto flags =
            static_cast<std::uint8_t>((uses[hits[k]] > 1 ? shared_hit : 0) | (leg > 0 ? later_leg_hit : 0));
        ids[first + k] = grids.ids[hits[k]];
        tracks.rows.set_row(
            first + k, {own.x, own.y, own.z, sectors.alpha(row.sector), static_cast<std::uint8_t>(row.layer), flags});
      });
      first += count;
    });
  }
};

}  // namespace reko::detail
