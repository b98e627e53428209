// SPDX-License-Identifier: Apache-2.0
// Sorting by one team: a counting sort on the keys' top bits, then each item counts its way past its bin's other items.
// If a bin is crowded that would take quadratic time, and a merge sort does the work.
#pragma once

#include <cstddef>
#include <cstdint>

#include <reko/core/detail/loops.hpp>
#include <reko/core/detail/scratch.hpp>

namespace reko::detail {

using SortKey = std::uint32_t;

struct SortBins {
  static constexpr int most = 2048;
  static constexpr Index crowded = 128;
  Index start[most];
};

/// One entry for each item.
template <template <class> class Field>
struct BinnedFields {
  Field<SortKey> key;
  Field<Index> item;
};
using Binned = BinnedFields<Pointer>;

struct KeyRange {
  SortKey low;
  SortKey high;
};

/// How a sort shares out its keys among the bins.
class KeyBins {
 public:
  KOKKOS_FORCEINLINE_FUNCTION KeyBins(int items, KeyRange range) : items_(static_cast<Index>(items)) {
    using Kokkos::Experimental::countl_zero_builtin;
    const auto wanted = static_cast<SortKey>(2 * lesser(items + 1, SortBins::most / 2));
    const SortKey span = range.high - range.low;
    shift = greater(countl_zero_builtin(wanted) - countl_zero_builtin(span), 0);
    shift += (span >> shift) >= wanted ? 1 : 0;
    count = static_cast<int>(span >> shift) + 1;
  }

  /// After the sort: where the bin's items end.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Index end_of(const SortBins& bins, int bin) const {
    return bin + 1 < count ? bins.start[bin + 1] : items_;
  }

  int shift;  ///< from a key, less the range's lowest, to its bin
  int count;

 private:
  Index items_;
};

/// Equal keys keep their order.
struct Stable {
  KOKKOS_FORCEINLINE_FUNCTION bool operator()(Index a, Index b) const { return a < b; }
};

template <class Team, class Before>
KOKKOS_FUNCTION void merge_sort(const Team& team, int count, Index* order, Index* spare, const Before& before) {
  int passes = 0;
  while ((1 << passes) < count) ++passes;
  Index* from = passes % 2 == 0 ? order : spare;
  Index* to = passes % 2 == 0 ? spare : order;
  for_each(team, count, [&](int i) { from[i] = static_cast<Index>(i); });
  for (int pass = 0; pass < passes; ++pass) {
    team.barrier();
    const int run = 1 << pass;
    if constexpr (Team::alone) {
      for (int place = 0; place < count;) {
        const int middle = place + lesser(run, count - place), end = middle + lesser(run, count - middle);
        for (int a = place, b = middle; place < end; ++place)
          to[place] = from[a == middle || (b < end && before(from[b], from[a])) ? b++ : a++];
      }
    } else {  // each item finds its place in the other run
      for_each(team, count, [&](int i) {
        const int other = lesser((i ^ run) & ~(run - 1), count);
        const Index passed =
            count_before(lesser(run, count - other), [&](Index k) { return before(from[other + k], from[i]); });
        to[(i & ~run) + passed] = from[i];
      });
    }
    Kokkos::kokkos_swap(from, to);
  }
}

/// How many of its bin's items on one side (Step 1 or -1) each binned item from `first` on must pass.
template <int W, int Step, class Ties>
KOKKOS_FORCEINLINE_FUNCTION Ints<W> items_to_pass(const Binned& binned, int count, int first, int shift,
                                                  const Ties& ties) {
  const Ints<W> place = lane_numbers<W>() + first;
  const Words<W> key = load_clamped<W>(binned.key, first, count);
  Ints<W> passed{};
  for (int step = Step;; step += Step) {
    const Words<W> other = load_clamped<W>(binned.key, first + step, count);
    const auto in_bin = place < count && place + step >= 0 && place + step < count && ((other ^ key) >> shift) == 0;
    if (!any_lane(in_bin)) return passed;
    passed += in_bin && (Step > 0 ? other < key : other > key) ? 1 : 0;
    const auto tied = in_bin && other == key;
    for_each_lane(tied, [&](int l) {
      const bool passes = ties(binned.item[first + l + step], binned.item[first + l]) == (Step > 0);
      passed += lane_numbers<W>() == (passes ? l : -1) ? 1 : 0;
    });
  }
}

/// The place of binned item i, whose bin is [begin, end). This is for teams without lanes.
template <class Ties>
KOKKOS_FORCEINLINE_FUNCTION Index place_in_bin(const Binned& binned, Index i, Index begin, Index end,
                                               const Ties& ties) {
  const SortKey key = binned.key[i];
  Index place = begin, equals = 0;
  REKO_DETAIL_KEEP_LOOP
  for (Index k = begin; k < end; ++k) {
    place += binned.key[k] < key ? 1 : 0;
    equals += binned.key[k] == key ? 1 : 0;
  }
  if (equals == 1) return place;
  REKO_DETAIL_KEEP_LOOP
  for (Index k = begin; k < end; ++k)
    place += k != i && binned.key[k] == key && ties(binned.item[k], binned.item[i]) ? 1 : 0;
  return place;
}

/// order[p] = the item that belongs at place p, by rising key_of(item), each in `range`. ties(a, b) is a strict total
/// order that decides between equal keys. Collective; ends with a barrier. Leaves in `bins` where each
/// of the KeyBins starts.
template <class Team, class KeyOf, class Ties = Stable>
KOKKOS_FORCEINLINE_FUNCTION void sort_by_key(const Team& team, int count, const KeyOf& key_of, KeyRange range,
                                             Index* order, const Binned& binned, SortBins& bins,
                                             const Ties& ties = {}) {
  const KeyBins key_bins(count, range);
  const int shift = key_bins.shift;

  for_each(team, key_bins.count, [&](int bin) { bins.start[bin] = 0; });
  team.barrier();
  Index fullest = 0;
  for_each(team, count, [&](int i) {
    order[i] = team.fetch_add(bins.start[(key_of(i) - range.low) >> shift], Index{1});
    fullest = greater(fullest, order[i]);
  });

  fullest = team.reduce(fullest, Most{});
  exclusive_sums<Index>(
      team, key_bins.count, [&](int bin) { return bins.start[bin]; },
      [&](int bin, Index before) { bins.start[bin] = before; });

  if (fullest >= SortBins::crowded) {
    merge_sort(team, count, order, binned.item, [&](Index a, Index b) {
      const SortKey key_a = key_of(static_cast<int>(a));
      const SortKey key_b = key_of(static_cast<int>(b));
      return key_a != key_b ? key_a < key_b : ties(a, b);
    });
  } else {
    team.barrier();
    for_each(team, count, [&](int i) {
      const SortKey key = key_of(i) - range.low;
      const Index place = bins.start[key >> shift] + order[i];
      binned.key[place] = key;
      binned.item[place] = static_cast<Index>(i);
    });
    team.barrier();
    for_each_pack(team, count, [&](int first, int remaining) {
      constexpr int W = Team::lanes;
      if constexpr (W == 1) {
        const auto bin = static_cast<int>(binned.key[first] >> shift);
        order[place_in_bin(binned, first, bins.start[bin], key_bins.end_of(bins, bin), ties)] = binned.item[first];
      } else {
        const Ints<W> place = lane_numbers<W>() + first + items_to_pass<W, 1>(binned, count, first, shift, ties) -
                              items_to_pass<W, -1>(binned, count, first, shift, ties);
        for (int l = 0; l < lesser(W, remaining); ++l) order[lane(place, l)] = binned.item[first + l];
      }
    });
  }
  team.barrier();
}

/// Collective.
template <class Team, class KeyOf>
KOKKOS_FUNCTION KeyRange key_range(const Team& team, int count, const KeyOf& key_of) {
  KeyRange own{count > 0 ? ~SortKey{0} : 0, 0};
  for_each(team, count, [&](int i) {
    const SortKey key = key_of(i);
    own = {lesser(own.low, key), greater(own.high, key)};
  });
  const SortKey low = team.reduce(own.low, Least{});
  return {low, team.reduce(own.high, Most{})};
}

struct SortScratch {
  Columns<BinnedFields, AnyMemory> binned;

  KOKKOS_FUNCTION SortScratch(ScratchCarver& carver, std::size_t rows) : binned(carver.columns<BinnedFields>(rows)) {}
};

/// Unsigned numbers in the order of the keys. For floats that is IEEE 754's total order.
template <class Key>
KOKKOS_FORCEINLINE_FUNCTION SortKey sort_key(Key key) {
  static_assert(sizeof(Key) <= 4 && std::is_arithmetic_v<Key>,
                "reko: a sort key is a float or an integer of up to 32 bits");
  constexpr SortKey sign = 0x80000000U;
  if constexpr (std::is_floating_point_v<Key>) {
    const auto bits = same_bits<SortKey>(key);
    return (bits & sign) != 0 ? ~bits : bits | sign;
  } else if constexpr (std::is_signed_v<Key>) {
    return static_cast<SortKey>(static_cast<std::int32_t>(key)) ^ sign;
  } else {
    return key;
  }
}

}  // namespace reko::detail
