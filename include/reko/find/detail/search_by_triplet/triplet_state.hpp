// SPDX-License-Identifier: Apache-2.0
// What Search by Triplet keeps about one event. Hits are numbered within the event, in 16 bits.
//
// A hit is the middle of at most one seed, which names the track that grows from it, and it extends at most one track.
// So no list can outgrow the number of hits.
#pragma once

#include <cstddef>
#include <cstdint>

#include <reko/core/detail/from_row.hpp>
#include <reko/core/detail/loops.hpp>
#include <reko/core/detail/scratch.hpp>
#include <reko/core/ragged.hpp>
#include <reko/find/detail/search_by_triplet/free_hits.hpp>
#include <reko/find/phi_sectors.hpp>
#include <reko/find/triplet_search_config.hpp>

namespace reko::detail {

inline constexpr Index no_hit = max_triplet_search_hits;
inline constexpr Index no_bid = 0xFFFFFFFFU;

// How many hits are tried: those nearest in the order of phi, half on either side.
inline constexpr int first_hit_candidates = 12;
inline constexpr int third_hit_candidates = 16;
inline constexpr int next_hit_candidates = 8;
/// Phi only rises or only falls along a line. So a third hit is tried with this many first hits: those on the other
/// side of the middle hit, and for the sake of scattering the nearest on its own.
inline constexpr int firsts_for_third = 8;

/// Two hit numbers in a word.
template <class Word>
KOKKOS_FORCEINLINE_FUNCTION Word halves(Word high, Word low) {
  return high << 16U | low;
}
template <class Word>
KOKKOS_FORCEINLINE_FUNCTION Word high_half(Word word) {
  return word >> 16U;
}
template <class Word>
KOKKOS_FORCEINLINE_FUNCTION Word low_half(Word word) {
  return word & 0xFFFFU;
}

/// A track's summary, from bit 0: its seed's middle hit (16 bits), its length (8), the layers missed since its last hit
/// (7), and whether it has lost a hit to another track.
namespace summary {
inline constexpr Index one_hit = 1U << 16U;
inline constexpr Index one_miss = 1U << 24U;
inline constexpr Index all_misses = 127U << 24U;
inline constexpr Index outbid = 1U << 31U;

template <class Word>
KOKKOS_FORCEINLINE_FUNCTION Word seed(Word summary) {
  return low_half(summary);
}
template <class Word>
KOKKOS_FORCEINLINE_FUNCTION Word length(Word summary) {
  return summary >> 16U & 0xFFU;
}
template <class Word>
KOKKOS_FORCEINLINE_FUNCTION Word misses(Word summary) {
  return (summary & all_misses) >> 24U;
}
}  // namespace summary

/// What a hit is used for.
namespace use {
inline constexpr std::uint8_t on_track = 1;  ///< of four or more hits
inline constexpr std::uint8_t middle = 2;    ///< of a seed that has no fourth hit yet
}  // namespace use

struct LayerSectors {
  PhiSectors lit;   ///< by this event's hits
  PhiSectors dead;  ///< as declared, or because they are silent in this event
};

/// One row for each hit.
template <template <class> class Field>
struct SearchFields {
  // By hit.
  Field<std::uint8_t> used;       ///< 0, or a `use`
  Field<Index> bid;               ///< halves(cost, seed) of the best track that wants it
  Field<std::uint16_t> previous;  ///< on the track that it extends
  Field<Index> seed_ends;         ///< halves(first hit, third hit) of the seed whose middle it is
  // By place in the list of live tracks.
  Field<Index> live_summary;
  Field<Index> live_tail;  ///< halves(last hit but one, last hit)
  Field<std::uint16_t> live_wish;
  // By place in the list of finished tracks.
  Field<Index> done_summary;
  Field<Index> done_tail;
};

/// The unused hits of the three layers that are being seeded are listed. The outer two lists are each followed by this
/// many repeats of their first hits, so that a run of neighbours needs no wrap at phi = pi.
inline constexpr int ring_overlap = 16;
static_assert(first_hit_candidates <= ring_overlap && third_hit_candidates <= ring_overlap &&
              host_lanes <= ring_overlap);

struct SearchScratch {
  Columns<SearchFields, AnyMemory> lists;
  FreeHit* free_hits;
  LayerSectors* sectors;
  Index* track_counts;
  Index* hit_counts;
  Index* hit_offsets;

  KOKKOS_FUNCTION SearchScratch(ScratchCarver& carver, std::size_t events, std::size_t hits)
      : lists(carver.columns<SearchFields>(hits)),
        free_hits(carve_free_hits(carver, hits + events * 2 * ring_overlap)),
        sectors(carver.span<LayerSectors>(events * max_triplet_search_layers).data()),
        track_counts(carver.span<Index>(events).data()),
        hit_counts(carver.span<Index>(events).data()),
        hit_offsets(carver.span<Index>(events + 1).data()) {}
};

struct SearchEvent {
  const Index* layer_offsets;
  int layers;
  SortedHitFields<ConstFromRow> hits;
  SearchFields<FromRow> lists;
  FreeHit* free_hits;             ///< one for each hit, and for two overlaps
  FromRow<LayerSectors> sectors;  ///< for each layer

  /// The number of a layer's first hit.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int start(int layer) const {
    return static_cast<int>(layer_offsets[layer] - layer_offsets[0]);
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int size(int layer) const { return start(layer + 1) - start(layer); }
  /// The rows after these, at the end of the top layer, are those that repeated hits have left.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int distinct_hits() const {
    const int first = start(layers - 1), rows = size(layers - 1);
    if (rows == 0 || hits.phi[first + rows - 1] != no_phi) return first + rows;
    return first + static_cast<int>(count_before(rows, [&](Index i) { return hits.phi[first + i] != no_phi; }));
  }
};

KOKKOS_FORCEINLINE_FUNCTION SearchEvent search_event(const ConstRagged<SortedHitFields, AnyMemory>& hits, int layers,
                                                     std::size_t event, const SearchScratch& scratch) {
  const Index* offsets = hits.offsets.data() + event * layers;
  const Index first = offsets[0];
  return {offsets,
          layers,
          from_row<ConstFromRow>(hits.rows, first),
          from_row<FromRow>(scratch.lists, first),
          scratch.free_hits + (first + event * 2 * ring_overlap),
          {scratch.sectors, static_cast<Index>(event * layers)}};
}

template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Real squared_limit(const ScatterCut& cut, Real step) {
  const Real spread = cut.angle * step;
  return lesser<Real>(cut.base * cut.base + spread * spread, cut.most * cut.most - Real{});
}

/// The square of the turn between two words that have phi in their high halves, in radians.
template <int W>
KOKKOS_FORCEINLINE_FUNCTION Floats<W> squared_turn(Words<W> from, Words<W> to) {
  const Floats<W> turn = convert<Floats<W>>(convert<Ints<W>>(to - from)) * (3.14159265F / 2147483648.0F);
  return turn * turn;
}

/// A word that orders as `cost` does, with NaN last, and has a candidate's number in its low 8 bits.
template <int W>
KOKKOS_FORCEINLINE_FUNCTION Words<W> cost_bits(Floats<W> cost) {
  return same_bits<Words<W>>(cost) & ~0xFFU;
}

/// An index that may have passed the end of a ring of count >= 1 entries. A second turn stays at the last entry.
template <class Place>
KOKKOS_FORCEINLINE_FUNCTION Place around_ring(Place index, int count) {
  return index < count ? index : lesser<Place>(index - count, count - 1 + Place{});
}

/// Where the `Run` entries start that lie around `value`, in a ring of count >= 1 rising keys, `Stride` apart.
template <int W, int Run, int Stride = 1>
KOKKOS_FORCEINLINE_FUNCTION Ints<W> neighbours_start(const std::int32_t* keys, int count, Ints<W> value) {
  static_assert(W == 1 || Stride == 1);
  Ints<W> below{};
  if constexpr (W == 1) {
    below = static_cast<int>(count_before_by_quarters(count, [&](Index i) { return keys[i * Stride] < value; }));
  } else if (count <= 6 * W) {  // cheaper than a chain of gathers
    for (int i = 0; i < count; ++i) below = keys[i] < value ? below + 1 : below;
  } else {
    for (int left = count; left > 1; left -= left / 2) {
      below += gather<W>(keys, below + (left / 2 - 1)) < value ? left / 2 : 0;
    }
    below += gather<W>(keys, below) < value ? 1 : 0;
  }
  const Ints<W> start = below - Run / 2;
  return start < 0 ? greater(start + count, Ints<W>{}) : start;
}

}  // namespace reko::detail
