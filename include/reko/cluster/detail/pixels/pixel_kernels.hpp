// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstddef>
#include <cstdint>

#include <reko/cluster/detail/pixels/label_pixels.hpp>
#include <reko/cluster/pixel_geometry.hpp>
#include <reko/core/detail/batch.hpp>
#include <reko/core/ragged.hpp>

namespace reko::detail {

/// One row for each cluster.
template <template <class> class Field>
struct MomentFields {
  Field<Index> pixels, column_sum, row_sum;
};

/// The moments of pieces, by a population count in each nibble.
template <class Number>
KOKKOS_FORCEINLINE_FUNCTION auto piece_moments(const PixelLayout& layout, Number channel, Number pixels) {
  const auto lit_in_nibbles = [](Number bits) {
    const Number pairs = bits - (bits >> 1U & 0x55555555U);
    return (pairs & 0x33333333U) + (pairs >> 2U & 0x33333333U);
  };
  // Bytes 0, 1 and 2: all pixels, those in rows 1 and 3, those in rows 2 and 3.
  const Number lit = lit_in_nibbles(pixels * 0x010101U & 0xCCAAFFU);
  const Number in_bytes = lit + (lit >> 4U);
  const Number count = in_bytes & 0xFU;
  return Kokkos::Array<Number, 3>{count, count * layout.column(channel) + (lit >> 4U & 0xFU),
                                  count * layout.row(channel) + (in_bytes >> 8U & 0xFU) + (in_bytes >> 15U & 0x1EU)};
}

/// Collective; ends with a barrier. Writes each cluster's moments and sensor. Gives up if a piece is far from its root.
template <class Team>
KOKKOS_FORCEINLINE_FUNCTION bool add_up_pieces(const Team& team, const PixelLayout& layout, int piece_count,
                                               const Pieces& pieces, const MomentFields<Pointer>& moments,
                                               Index* sensors) {
  constexpr int W = Team::lanes;
  // Roots start their cluster's sums.
  for_each_pack(team, piece_count, [&](int first, int remaining) {
    const Words<W> parent = load<W>(pieces.parent + first, remaining);
    const Words<W> channel = load<W>(pieces.channel + first, remaining);
    const auto own = piece_moments(layout, channel, load_widened<W>(pieces.pixels + first, remaining));
    const auto is_root = parent >= root_mark;
    if (!any_lane(is_root)) return;
    const Index cluster = across_lanes<Index, W>(parent - root_mark, Least{});  // the roots' clusters follow this one
    store_where<W>(moments.pixels + cluster, own[0], is_root);
    store_where<W>(moments.column_sum + cluster, own[1], is_root);
    store_where<W>(moments.row_sum + cluster, own[2], is_root);
    store_where<W>(sensors + cluster, layout.sensor(channel), is_root);
  });
  team.barrier();
  bool too_far = false;
  for_each_where(
      team, piece_count, [&](int i) { return pieces.parent[i] < root_mark; },
      [&](int i) {
        Index above = pieces.parent[pieces.parent[i]];
        REKO_DETAIL_KEEP_LOOP
        for (int steps = 0; above < root_mark; ++steps) {
          too_far |= steps == 32;
          if (too_far) return;
          above = pieces.parent[above];
        }
        const Index cluster = above - root_mark;
        const auto own = piece_moments<Index>(layout, pieces.channel[i], pieces.pixels[i]);
        team.fetch_add(moments.pixels[cluster], own[0]);
        team.fetch_add(moments.column_sum[cluster], own[1]);
        team.fetch_add(moments.row_sum[cluster], own[2]);
      });
  return !any_thread(team, too_far);
}

/// Collective. Writes each cluster's hit. If a cluster is long, its pieces first get their root as their parent.
template <class Team>
KOKKOS_FORCEINLINE_FUNCTION void place_clusters(const Team& team, const PixelGeometry<AnyMemory>& shared_geometry,
                                                int piece_count, const Pieces pieces,
                                                const MomentFields<Pointer> moments,
                                                const Columns<HitFields, AnyMemory> hits) {
  constexpr int W = Team::lanes;
  const PixelGeometry<AnyMemory> geometry = shared_geometry;  // a copy that the stores cannot alias
  const PixelLayout layout = geometry.layout;

  if constexpr (!Team::alone) {  // or each thread would wait for one row after another
    prefetch(team, pieces.parent, piece_count);
    prefetch(team, pieces.channel, piece_count);
    prefetch(team, pieces.pixels, piece_count);
  }
  while (!add_up_pieces(team, layout, piece_count, pieces, moments, hits.id)) {
    for_each(team, piece_count, [&](int i) {
      const Index root = find_root(team, pieces.parent, i);
      if (root != static_cast<Index>(i)) team.fetch_min(pieces.parent[i], root);
    });
    team.barrier();
  }
  for_each_pack(team, static_cast<int>(hits.size()), [&](int first, int remaining) {
    const Words<W> pixels = greater(load<W>(moments.pixels + first, remaining), broadcast<W>(1U));
    const auto hit =
        place<W>(geometry, load<W>(hits.id + first, remaining), pixels, load<W>(moments.column_sum + first, remaining),
                 load<W>(moments.row_sum + first, remaining));
    store<W>(hits.x + first, hit.x, remaining);
    store<W>(hits.y + first, hit.y, remaining);
    store<W>(hits.z + first, hit.z, remaining);
    store<W>(hits.id + first, hit.id, remaining);
    store_narrowed<W>(hits.layer + first, hit.layer, remaining);
  });
}

struct ClusterScratch {
  Columns<PieceFields, AnyMemory> pieces;
  Index* order;
  Columns<MomentFields, AnyMemory> moments;
  Index* piece_counts;
  Index* cluster_counts;

  KOKKOS_FUNCTION ClusterScratch(ScratchCarver& carver, std::size_t events, std::size_t blocks, std::size_t hits)
      : pieces(carver.columns<PieceFields>(2 * blocks)),
        order(carver.span<Index>(blocks).data()),
        moments(carver.columns<MomentFields>(hits)),
        piece_counts(carver.span<Index>(events).data()),
        cluster_counts(carver.span<Index>(events).data()) {}

  [[nodiscard]] KOKKOS_FUNCTION Pieces pieces_from(std::size_t block) const { return pieces.slice(2 * block, 0); }
};

struct LabelPixels {
  static constexpr const char* label = "reko::cluster_pixels::label";
  using Shared = LabelMemory;
  PixelLayout layout;
  ConstRagged<PixelBlockFields, AnyMemory> blocks;
  ClusterScratch scratch;
  AnyStatus status;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team, std::size_t event, Shared& fast) const {
    if (!is_ok(status, event)) return;
    const Index first = blocks.offsets[event];
    const Labelled found =
        label_pixels(team, layout, blocks[event], scratch.pieces_from(first), scratch.order + first, fast);
    if (team.rank() == 0) {
      scratch.piece_counts[event] = static_cast<Index>(found.pieces);
      scratch.cluster_counts[event] = static_cast<Index>(found.clusters);
    }
    report(team, status, event, found.outcome);
  }
};

struct PlaceClusters {
  static constexpr const char* label = "reko::cluster_pixels::place";
  /// The moments of an event that is small enough.
  struct Shared {
    static constexpr std::size_t rows = 3328;
    Index pixels[rows], column_sum[rows], row_sum[rows];
  };
  PixelGeometry<AnyMemory> geometry;
  const Index* block_offsets;
  Ragged<HitFields, AnyMemory> hits;
  ClusterScratch scratch;
  AnyStatus status;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team, std::size_t event, Shared& shared) const {
    if (!is_ok(status, event)) return;
    const auto count = static_cast<int>(scratch.piece_counts[event]);
    const Pieces pieces = scratch.pieces_from(block_offsets[event]);
    if (hits[event].size() <= Shared::rows) {
      place_clusters(team, geometry, count, pieces, {shared.pixels, shared.column_sum, shared.row_sum}, hits[event]);
    } else {
      place_clusters(team, geometry, count, pieces, scratch.moments.slice(hits.offsets[event], 0), hits[event]);
    }
  }
};

}  // namespace reko::detail
