// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstddef>

#include <reko/scan/detail/segments.hpp>
#include <reko/scan/detail/sort/sort_by_key.hpp>

namespace reko::detail {

template <class Team, class Key>
KOKKOS_FUNCTION void sort_array(const Team& team, int count, const Key* keys, Index* order, const Binned& binned,
                                SortBins& bins) {
  const auto key_of = [keys](int i) { return sort_key(keys[i]); };
  sort_by_key(team, count, key_of, key_range(team, count, key_of), order, binned, bins);
}

template <class Key>
struct SortSegments {
  static constexpr const char* label = "reko::sort_segments";
  using Shared = SortBins;
  const Index* offsets;
  const Key* keys;
  Index* order;
  SortScratch scratch;
  AnyStatus status;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team, std::size_t segment, Shared& bins) const {
    if (!is_ok(status, segment)) {
      return for_each_flagged_row(team, offsets, segment, scratch.binned.size(), [&](Index row) { order[row] = row; });
    }
    const Index first = offsets[segment];
    const auto count = static_cast<int>(offsets[segment + 1] - first);
    sort_array(team, count, keys + first, order + first, scratch.binned.slice(first, count), bins);
    for_each(team, count, [&](int place) { order[first + place] += first; });
  }
};

}  // namespace reko::detail
