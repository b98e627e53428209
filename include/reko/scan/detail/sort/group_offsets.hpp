// SPDX-License-Identifier: Apache-2.0
// Offsets for the groups (bins, layers) of sorted segments.
#pragma once

#include <cstddef>

#include <reko/core/detail/flat.hpp>
#include <reko/scan/detail/sort/sort_by_key.hpp>

namespace reko::detail {

/// The keys that sort_by_key() was given: `count` groups, each of 2^bits successive keys, from 0 on.
struct KeyGroups {
  Index count;
  int bits;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION KeyRange range() const { return {0, (count << bits) - 1}; }
};

/// After sort_by_key() of a segment's `count` rows: writes the offsets of its groups, and the end of the last for the
/// batch's last segment. key_at(place) gives the sorted keys. A segment with a count of 0, as for a flagged one, needs
/// no sort, and gives all its rows to its last group.
template <class Team, class KeyAt>
KOKKOS_FUNCTION void write_group_offsets(const Team& team, const Index* offsets, std::size_t segment,
                                         std::size_t segments, int count, KeyGroups groups, const SortBins& bins,
                                         Index* group_offsets, const KeyAt& key_at) {
  const KeyBins key_bins(count, groups.range());
  const auto rows_below = [&](SortKey key) {
    const auto bin = static_cast<int>(key >> key_bins.shift);
    const Index begin = bins.start[bin];
    if (key_bins.shift <= groups.bits) return begin;  // a group starts with a bin
    return begin + count_before(key_bins.end_of(bins, bin) - begin, [&](Index k) { return key_at(begin + k) < key; });
  };
  Index* own = group_offsets + segment * groups.count;
  for_each(team, static_cast<int>(groups.count), [&](int group) {
    own[group] = offsets[segment] + (count > 0 ? rows_below(static_cast<SortKey>(group) << groups.bits) : 0);
  });
  if (segment + 1 == segments && team.rank() == 0) own[groups.count] = offsets[segments];
}

}  // namespace reko::detail
