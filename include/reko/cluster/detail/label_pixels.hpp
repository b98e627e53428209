// SPDX-License-Identifier: Apache-2.0
// Connected components of one event's pixel blocks, by union-find.
//
// A block's lit pixels are connected unless an empty row parts them, so a block is one or two pieces. Pieces are listed
// by rising channel; each is joined to the earlier ones that it touches, and a cluster's root is its first piece.
#pragma once

#include <cstdint>

#include <reko/core/detail/loops.hpp>
#include <reko/core/status.hpp>
#include <reko/raw/pixel_blocks.hpp>
#include <reko/scan/detail/crew_sort.hpp>

namespace reko::detail {

/// Two rows for each block.
template <template <class> class Field>
struct PieceFields {
  Field<std::uint32_t> channel;
  Field<std::uint8_t> pixels;
  Field<Index>
      parent;  ///< an earlier piece of the cluster; for a root itself, and at the end root_mark + cluster number
};
using Pieces = PieceFields<Pointer>;

inline constexpr Index root_mark = 0x80000000U;

/// The pixels that are connected to the lowest lit row.
KOKKOS_FORCEINLINE_FUNCTION Index lower_piece(Index pixels) {
  const Index rows = (pixels | pixels >> 4U) & 0xFU;
  const Index lowest_run = rows & ~(rows + (rows & (0U - rows)));
  return pixels & lowest_run * 0x11U;
}

/// Lists the pieces of `count` blocks, given by rising channel as block_at(i), and returns their number.
template <class Crew, class BlockAt>
KOKKOS_FORCEINLINE_FUNCTION int list_pieces(const Crew& crew, int count, const Pieces pieces, const BlockAt& block_at) {
  int listed = 0;
  for_each_in_step(crew, count, [&](int i, bool inside) {
    const Row<PixelBlockFields> block = inside ? block_at(i) : Row<PixelBlockFields>{};
    const Index lower = lower_piece(block.pixels);
    const Index upper = block.pixels ^ lower;
    const int place = crew.prefix((lower != 0 ? 1 : 0) + (upper != 0 ? 1 : 0), listed);
    const auto write = [&](int piece, Index pixels) {
      pieces.channel[piece] = block.channel;
      pieces.pixels[piece] = static_cast<std::uint8_t>(pixels);
      pieces.parent[piece] = static_cast<Index>(piece);
    };
    if (lower != 0) write(place, lower);
    if (upper != 0) write(place + 1, upper);
  });
  return listed;
}

template <class Crew>
KOKKOS_FORCEINLINE_FUNCTION Index find_root(const Crew& crew, Index* parent, Index piece) {
  for (Index above = crew.peek(parent[piece]); above != piece; above = crew.peek(parent[piece])) piece = above;
  return piece;
}

/// Parents only ever fall, so any order of concurrent joins ends with the same roots.
template <class Crew>
KOKKOS_FORCEINLINE_FUNCTION void join(const Crew& crew, Index* parent, Index a, Index b) {
  a = find_root(crew, parent, a);
  b = find_root(crew, parent, b);
  while (a != b) {
    const Index later = greater(a, b);
    a = lesser(a, b);
    b = crew.fetch_min(parent[later], a);
    if (b == later) return;
  }
}

template <class Crew>
KOKKOS_FORCEINLINE_FUNCTION void join_touching(const Crew& crew, const PixelLayout layout, int count,
                                               const Pieces pieces) {
  const Index left = layout.channel(0U, 2U, 0U);  // from a block to the one in the same rows and the columns before
  const auto in_reach = [&](int piece, int earlier) {
    return pieces.channel[piece] - pieces.channel[earlier] <= left + 4;
  };
  for_each_where(
      crew, count - 1, [&](int before) { return in_reach(before + 1, before); },
      [&](int before) {
        const int piece = before + 1;
        const Index channel = pieces.channel[piece];
        const Index pixels = pieces.pixels[piece];
        // In each earlier neighbour, the pixels that touch this piece.
        const bool has_below = layout.row(channel) > 0;
        const bool has_above = layout.row(channel) + 4 < layout.rows();
        const Index edge = layout.column(channel) > 0 ? pixels & 0xFU : 0;
        const Index in_below = has_below && (pixels & 0x11U) != 0 ? 0x88U : 0;
        const Index in_left = ((edge | edge << 1U | edge >> 1U) & 0xFU) << 4U;
        const Index in_left_below = has_below ? (edge & 1U) << 7U : 0;
        const Index in_left_above = has_above ? (edge & 8U) << 1U : 0;
        for (int earlier = before; earlier >= 0 && in_reach(piece, earlier); --earlier) {
          const Index step = channel - pieces.channel[earlier];
          const Index touching = (step == 4 ? in_below : 0) | (step == left ? in_left : 0) |
                                 (step == left + 4 ? in_left_below : 0) | (step == left - 4 ? in_left_above : 0);
          if ((touching & pieces.pixels[earlier]) != 0) join(crew, pieces.parent, piece, earlier);
        }
      });
}

struct Labelled {
  Fault fault = Fault::ok;
  int pieces = 0;
  int clusters = 0;
};

/// Collective. `order` has a row for each block.
template <class Crew>
KOKKOS_FUNCTION Labelled label_pixels(const Crew& crew, const PixelLayout layout,
                                      const ConstColumns<PixelBlockFields, AnyMemory> blocks, const Pieces pieces,
                                      Index* order, SortBins& bins) {
  const auto count = static_cast<int>(blocks.size());
  const std::uint32_t* channel = blocks.channel;
  const auto is_outside = [&](int i) {
    return (layout.sensor(channel[i]) >= layout.sensors()) | (layout.column(channel[i]) >= layout.columns()) |
           (layout.row(channel[i]) >= layout.rows()) | ((channel[i] & layout.channel(0U, 1U, 3U)) != 0);
  };
  if (any_of(crew, count, is_outside)) return {Fault::bad_input};

  Labelled result;
  if (any_of(crew, count - 1, [&](int i) { return channel[i] >= channel[i + 1]; })) {
    const Binned binned{pieces.channel, pieces.parent};  // both are free until the pieces are listed
    crew_sort(
        crew, count, [&](int i) { return channel[i]; }, {0, layout.channel(layout.sensors(), 0U, 0U) - 1}, order,
        binned, bins);
    result.pieces = list_pieces(crew, count, pieces, [&](int i) {  // the first of equal blocks takes all their pixels
      Row<PixelBlockFields> block{channel[order[i]], 0};
      if (i > 0 && channel[order[i - 1]] == block.channel) return block;
      for (int k = i; k < count && channel[order[k]] == block.channel; ++k) block.pixels |= blocks.pixels[order[k]];
      return block;
    });
  } else {
    result.pieces = list_pieces(crew, count, pieces, [&](int i) { return blocks.row(i); });
  }
  crew.barrier();
  join_touching(crew, layout, result.pieces, pieces);
  crew.barrier();
  result.clusters = static_cast<int>(exclusive_sums<Index>(
      crew, result.pieces, [&](int i) { return pieces.parent[i] == static_cast<Index>(i) ? 1U : 0U; },
      [&](int i, Index before) {
        const Index parent = pieces.parent[i];
        pieces.parent[i] = parent == static_cast<Index>(i) ? root_mark + before : parent;
      }));
  return result;
}

}  // namespace reko::detail
