// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstddef>

#include <reko/scan/detail/crew_sort.hpp>
#include <reko/scan/detail/segments.hpp>

namespace reko::detail {

template <class Crew, class Key>
KOKKOS_FUNCTION void sort_array(const Crew& crew, int count, const Key* keys, Index* order, const Binned& binned,
                                SortBins& bins) {
  const auto key_of = [keys](int i) { return sort_key(keys[i]); };
  crew_sort(crew, count, key_of, key_range(crew, count, key_of), order, binned, bins);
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

  template <class Crew>
  KOKKOS_FUNCTION void operator()(const Crew& crew, std::size_t segment, Shared& bins) const {
    if (!is_ok(status, segment)) {
      return for_each_flagged_row(crew, offsets, segment, scratch.binned.size(), [&](Index row) { order[row] = row; });
    }
    const Index first = offsets[segment];
    const auto count = static_cast<int>(offsets[segment + 1] - first);
    sort_array(crew, count, keys + first, order + first, scratch.binned.slice(first, count), bins);
    for_each(crew, count, [&](int place) { order[first + place] += first; });
  }
};

}  // namespace reko::detail
