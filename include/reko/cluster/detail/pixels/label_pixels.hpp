// SPDX-License-Identifier: Apache-2.0
// Connected components of one event's pixel blocks, by union-find.
//
// A block's lit pixels are connected unless an empty row parts them, so a block is one or two pieces. Pieces are listed
// by rising channel; each is joined to the earlier ones that it touches, and a cluster's root is its first piece.
#pragma once

#include <cstdint>
#include <type_traits>

#include <reko/core/detail/loops.hpp>
#include <reko/core/status.hpp>
#include <reko/raw/pixel_blocks.hpp>
#include <reko/scan/detail/sort/sort_by_key.hpp>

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
template <class Number>
KOKKOS_FORCEINLINE_FUNCTION Number lower_piece(Number pixels) {
  const Number rows = (pixels | pixels >> 4U) & 0xFU;
  const Number lowest_run = rows & ~(rows + (rows & (0U - rows)));
  return pixels & (lowest_run | lowest_run << 4U);
}

/// Collective. Adds the pieces of each thread's blocks to the `listed` ones: those of all first blocks, then those of
/// any second ones.
template <int Blocks, class Team>
KOKKOS_FORCEINLINE_FUNCTION void list_pieces(const Team& team, const Row<PixelBlockFields> (&blocks)[Blocks],
                                             const Pieces& pieces, int& listed) {
  static_assert(Blocks <= 2);
  Index lower[Blocks];
  Index own = 0, all = 0;  // counts of pieces, in 16 bits for each block
  REKO_DETAIL_UNROLL
  for (int k = 0; k < Blocks; ++k) {
    lower[k] = lower_piece<Index>(blocks[k].pixels);
    own |= ((lower[k] != 0 ? 1U : 0U) + (lower[k] != blocks[k].pixels ? 1U : 0U)) << 16 * k;
  }
  const Index before = team.prefix(own, all);
  REKO_DETAIL_UNROLL
  for (int k = 0; k < Blocks; ++k) {
    const int place = listed + static_cast<std::uint16_t>(before >> 16 * k);
    const auto write = [&](int piece, Index pixels) {
      pieces.channel[piece] = blocks[k].channel;
      pieces.pixels[piece] = static_cast<std::uint8_t>(pixels);
    };
    if (lower[k] != 0) write(place, lower[k]);
    if (lower[k] != blocks[k].pixels) write(place + 1, blocks[k].pixels ^ lower[k]);
    listed += static_cast<std::uint16_t>(all >> 16 * k);
  }
}

/// Collective. Lists the pieces of blocks whose channels rise, and returns their number.
template <class Team>
KOKKOS_FORCEINLINE_FUNCTION int list_pieces_in_order(const Team& team,
                                                     const ConstColumns<PixelBlockFields, AnyMemory>& blocks,
                                                     const Pieces& pieces) {
  constexpr int W = Team::lanes, run = Team::alone ? 1 : 2;  // a thread's blocks between two barriers
  const auto count = static_cast<int>(blocks.size());
  int listed = 0;
  REKO_DETAIL_KEEP_LOOP
  for (int first = 0; first < count; first += W * run * team.size()) {
    if constexpr (W > 1) {  // most packs are one piece for each block
      const Words<W> pixels = load_widened<W>(blocks.pixels + first, count - first);
      if (!any_lane(pixels == 0 || lower_piece(pixels) != pixels)) {
        store<W>(pieces.channel + listed, load<W>(blocks.channel + first), W);
        store_narrowed<W>(pieces.pixels + listed, pixels, W);
        listed += W;
        continue;
      }
    }
    for (int l = 0; l < W; ++l) {
      Row<PixelBlockFields> own[run];
      REKO_DETAIL_UNROLL
      for (int k = 0; k < run; ++k) {
        const int i = first + l + k * team.size() + team.rank();
        own[k] = i < count ? blocks.row(i) : Row<PixelBlockFields>{};
      }
      list_pieces(team, own, pieces, listed);
    }
  }
  return listed;
}

/// Collective. The same for blocks in any order, which may repeat. `order` has a row for each block.
template <class Team>
KOKKOS_FUNCTION int sort_and_list_pieces(const Team& team, const PixelLayout& layout,
                                         const ConstColumns<PixelBlockFields, AnyMemory>& blocks, const Pieces& pieces,
                                         Index* order, SortBins& bins) {
  const auto count = static_cast<int>(blocks.size());
  const std::uint32_t* channel = blocks.channel;
  const Binned binned{pieces.channel, pieces.parent};  // both are free until the pieces are listed
  sort_by_key(
      team, count, [&](int i) { return channel[i]; }, {0, layout.channel(layout.sensors(), 0U, 0U) - 1}, order, binned,
      bins);
  int listed = 0;
  for_each_in_step(team, count, [&](int i, bool inside) {
    Row<PixelBlockFields> block{};
    if (inside &&
        (i == 0 || channel[order[i - 1]] != channel[order[i]])) {  // the first of equal blocks takes all their pixels
      block.channel = channel[order[i]];
      for (int k = i; k < count && channel[order[k]] == block.channel; ++k) block.pixels |= blocks.pixels[order[k]];
    }
    list_pieces<1>(team, {block}, pieces, listed);
  });
  return listed;
}

/// Each piece on the way takes its grandparent as its parent, so no long way is walked often.
template <class Team>
KOKKOS_FORCEINLINE_FUNCTION Index find_root(const Team& team, Index* parent, Index piece) {
  for (Index above = team.peek(parent[piece]); above < piece;) {
    const Index next = team.peek(parent[above]);
    if (next < above) team.fetch_min(parent[piece], next);
    piece = above;
    above = next;
  }
  return piece;
}

/// Parents only ever fall, so any order of concurrent joins ends with the same roots.
template <class Team>
KOKKOS_FORCEINLINE_FUNCTION void join(const Team& team, Index* parent, Index a, Index b) {
  a = find_root(team, parent, a);
  b = find_root(team, parent, b);
  while (a != b) {
    const Index later = greater(a, b);
    a = lesser(a, b);
    b = team.fetch_min(parent[later], a);
    if (b == later) return;
  }
}

/// For the pieces from `first`, one in each lane: visit(distance, touches) for the pieces from `nearest` to `farthest`
/// places before, as long as they are near enough in channel. True if some beyond may be near too.
template <int W, class Visit>
KOKKOS_FORCEINLINE_FUNCTION bool visit_earlier(const PixelLayout& layout, const Pieces& pieces, int first,
                                               int remaining, int nearest, int farthest, const Visit& visit) {
  const Index left = layout.channel(0U, 2U, 0U);  // from a block to the one in the same rows and the columns before
  const Words<W> channel = load<W>(pieces.channel + first, remaining);
  const Words<W> pixels = load_widened<W>(pieces.pixels + first, remaining);
  const Words<W> none{};
  // In each earlier neighbour, the pixels that touch this piece.
  const auto has_below = layout.row(channel) > 0;
  const Words<W> edge = layout.column(channel) > 0 ? pixels & 0xFU : none;
  const Words<W> in_below = has_below && (pixels & 0x11U) != 0 ? none + 0x88U : none;
  const Words<W> in_left = ((edge | edge << 1U | edge >> 1U) & 0xFU) << 4U;
  const Words<W> in_left_below = has_below ? (edge & 1U) << 7U : none;
  const Words<W> in_left_above = layout.row(channel) + 4 < layout.rows() ? (edge & 8U) << 1U : none;
  const int last = lesser(first, farthest);
  for (int distance = nearest; distance <= last; ++distance) {
    const Words<W> step = channel - load<W>(pieces.channel + first - distance, remaining);
    if (!any_lane(step <= left + 4 && pixels != 0)) return false;
    const Words<W> touching = (step == 4 ? in_below : none) | (step == left ? in_left : none) |
                              (step == left + 4 ? in_left_below : none) | (step == left - 4 ? in_left_above : none);
    visit(distance, (touching & load_widened<W>(pieces.pixels + first - distance, remaining)) != 0);
  }
  return last < first;
}

/// Joins a piece to all earlier ones that it touches: those of the block below, and of three in the columns before.
template <class Team>
KOKKOS_FORCEINLINE_FUNCTION void join_all_earlier(const Team& team, const PixelLayout& layout, const Pieces& pieces,
                                                  int piece) {
  const Index channel = pieces.channel[piece], left = layout.channel(0U, 2U, 0U);
  const auto between = static_cast<int>(count_before(lesser<Index>(piece, layout.rows() / 2), [&](Index k) {
    return channel - pieces.channel[piece - 1 - k] < left - 4;
  }));
  REKO_DETAIL_KEEP_LOOP
  for (int side = 0; side < 2; ++side) {  // a block has up to two pieces
    const int nearest = side == 0 ? 1 : greater(between + 1, 4);
    visit_earlier<1>(layout, pieces, piece, 1, nearest, side == 0 ? 3 : between + 6, [&](int distance, bool touches) {
      if (touches) join(team, pieces.parent, piece, piece - distance);
    });
  }
}

/// The pieces that may touch more than one earlier piece, in any order.
struct Bridges {
  static constexpr int most = 896;  // with more, only one team would fit in a compute unit of AMD
  static constexpr int far = 15;
  int count;  ///< may pass `most`
  int pieces[most];
  std::uint16_t distances[most];  ///< bit d - 1 if it touches the piece d places back; bit `far` if maybe others
};

/// Each piece takes the earliest that it touches, up to Bridges::far places back, as its parent. Only bridges need a
/// join; if they are too many to list, all pieces get one. The list must start empty.
template <class Team>
KOKKOS_FORCEINLINE_FUNCTION void join_touching(const Team& team, const PixelLayout& layout, int count,
                                               const Pieces& pieces, Bridges& bridges) {
  const auto choose_parents = [&](auto lanes, int first, int remaining) {
    constexpr int W = decltype(lanes)::value;
    Ints<W> farthest{};
    Ints<W> distances{};
    const bool more =
        visit_earlier<W>(layout, pieces, first, remaining, 1, Bridges::far, [&](int distance, const auto& touches) {
          farthest = touches ? distance : farthest;
          distances = touches ? distances | 1 << (distance - 1) : distances;
        });
    if (more) distances |= lane_numbers<W>() < remaining ? 1 << Bridges::far : 0;
    store<W>(pieces.parent + first, convert<Words<W>>(lane_numbers<W>() + first - farthest), remaining);
    for_each_lane((distances & ((distances - 1) | 1 << Bridges::far)) != 0, [&](int l) {
      const int place = team.fetch_add(bridges.count, 1);
      if (place >= Bridges::most) return;
      bridges.pieces[place] = first + l;
      bridges.distances[place] = static_cast<std::uint16_t>(lane(distances, l));
    });
  };
  for_each_pack(team, count, [&](int first, int remaining) {
    constexpr int W = Team::lanes;
    // A vector's lanes look back together, so the last could not reach into the first pack.
    if (W > 1 && (first == 0 || pieces.channel[first] - pieces.channel[W - 1] <= layout.channel(0U, 2U, 0U) + 4)) {
      for (int l = 0; l < lesser(W, remaining); ++l) choose_parents(std::integral_constant<int, 1>{}, first + l, 1);
    } else {
      choose_parents(std::integral_constant<int, W>{}, first, remaining);
    }
  });
  team.barrier();
  const bool listed = bridges.count <= Bridges::most;
  for_each(team, listed ? bridges.count : count, [&](int i) {
    const int piece = listed ? bridges.pieces[i] : i;
    if (listed && bridges.distances[i] >> Bridges::far == 0) {  // the farthest is its parent already
      for (Index left = bridges.distances[i]; (left & (left - 1)) != 0; left &= left - 1)
        join(team, pieces.parent, piece, piece - 1 - Kokkos::Experimental::countr_zero_builtin(left));
      return;
    }
    join_all_earlier(team, layout, pieces, piece);
  });
}

/// Collective. Joins the pieces, with their parents in `parent`, and leaves the result in pieces.parent. Returns the
/// number of clusters.
template <class Team>
KOKKOS_FORCEINLINE_FUNCTION int number_clusters(const Team& team, const PixelLayout& layout, int count,
                                                const Pieces& pieces, Index* parent, Bridges& bridges) {
  join_touching(team, layout, count, {pieces.channel, pieces.pixels, parent}, bridges);
  team.barrier();
  const auto is_root = [&](int i) { return parent[i] == static_cast<Index>(i) ? 1U : 0U; };
  const Index clusters = exclusive_sums<Index>(team, count, is_root, [&](int i, Index before) {
    const Index own = parent[i];
    parent[i] = own == static_cast<Index>(i) ? root_mark + before : own;
  });
  team.barrier();
  if (parent != pieces.parent) for_each(team, count, [&](int i) { pieces.parent[i] = parent[i]; });
  return static_cast<int>(clusters);
}

/// A team's fast memory: first for sorting, then for the parents of an event that is small enough.
struct LabelMemory {
  static constexpr int pieces = 5632;
  union {
    SortBins bins;
    Index parent[pieces];
  };
  Bridges bridges;
};

struct Labelled {
  Outcome outcome;
  int pieces = 0;
  int clusters = 0;
};

/// Collective. `order` has a row for each block.
template <class Team>
KOKKOS_FORCEINLINE_FUNCTION Labelled label_pixels(const Team& team, const PixelLayout layout,
                                                  const ConstColumns<PixelBlockFields, AnyMemory> blocks,
                                                  const Pieces pieces, Index* order, LabelMemory& fast) {
  const auto count = static_cast<int>(blocks.size());
  const std::uint32_t* channel = blocks.channel;
  const Index within_block = layout.channel(0U, 1U, 3U);
  const auto is_outside = [&](int i) {
    const Index own = channel[i];
    return layout.sensor(own) >= layout.sensors() || layout.column(own) >= layout.columns() ||
           layout.row(own) >= layout.rows() || (own & within_block) != 0;
  };
  if constexpr (!Team::alone) {
    prefetch(team, channel, count);
    prefetch(team, blocks.pixels, count);
  }
  constexpr int out_of_order = 1, outside = 2;
  int flaws = 0;
  for_each(team, count - 1, [&](int i) {
    flaws |= (is_outside(i + 1) ? outside : 0) | (channel[i] >= channel[i + 1] ? out_of_order : 0);
  });
  if (team.rank() == 0) {
    flaws |= count > 0 && is_outside(0) ? outside : 0;
    fast.bridges.count = 0;
  }
  flaws = team.reduce(flaws, Most{});
  if (flaws >= outside) return {bad_input(Flaw::pixel_block, first_of(team, count, is_outside))};
  const bool in_order = flaws == 0;
  Labelled result;
  result.pieces = in_order ? list_pieces_in_order(team, blocks, pieces)
                           : sort_and_list_pieces(team, layout, blocks, pieces, order, fast.bins);
  team.barrier();
  result.clusters = result.pieces <= LabelMemory::pieces
                        ? number_clusters(team, layout, result.pieces, pieces, fast.parent, fast.bridges)
                        : number_clusters(team, layout, result.pieces, pieces, pieces.parent, fast.bridges);
  return result;
}

}  // namespace reko::detail
