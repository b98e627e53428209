// SPDX-License-Identifier: Apache-2.0
// Grouping the rows of each segment by bin.
#pragma once

#include <cstddef>

#include <reko/core/limits.hpp>
#include <reko/scan/detail/segments.hpp>
#include <reko/scan/detail/sort/group_offsets.hpp>

namespace reko {
namespace detail {

struct BinSegments {
  static constexpr const char* label = "reko::bin_segments";
  using Shared = SortBins;
  Index bin_count;
  const Index* offsets;
  const Index* bin_of_row;
  Index* bin_offsets;
  Index* order;
  SortScratch scratch;
  AnyStatus status;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team, std::size_t segment, Shared& bins) const {
    const Index first = offsets[segment];
    int count = is_ok(status, segment) ? static_cast<int>(offsets[segment + 1] - first) : 0;
    const auto bin_of = [&](int i) { return bin_of_row[first + i]; };
    const auto is_beyond = [&](int i) { return bin_of(i) >= bin_count; };
    if (any_of(team, count, is_beyond)) {
      report(team, status, segment, bad_input(Flaw::bin, first_of(team, count, is_beyond)));
      count = 0;
    }
    const KeyGroups groups{bin_count, 0};
    if (count > 0) {
      sort_by_key(team, count, bin_of, groups.range(), order + first, scratch.binned.slice(first, count), bins);
    } else {
      for_each_flagged_row(team, offsets, segment, scratch.binned.size(), [&](Index row) { order[row] = row; });
    }
    for_each(team, count, [&](int place) { order[first + place] += first; });
    team.barrier();
    write_group_offsets(team, offsets, segment, status.size(), count, groups, bins, bin_offsets,
                        [&](Index place) { return bin_of_row[order[first + place]]; });
  }
};

}  // namespace detail

/// For up to limits.rows rows.
template <class Exec>
std::size_t bin_segments_workspace_bytes(const Exec& /*exec*/, const Limits& limits) {
  return detail::scratch_bytes<detail::SortScratch>(limits.rows);
}

/// The rows of segment s that are in bin b are order[p], in rising order, for p from bin_offsets[s * bin_count + b] to
/// the next offset. A segment with a bin of bin_count or more gets bad_input. A flagged segment keeps its order, all in
/// the last bin.
template <class Exec>
void bin_segments(const Exec& exec, Index bin_count, const Span<const Index, MemoryOf<Exec>>& offsets,
                  const Span<const Index, MemoryOf<Exec>>& bin_of_row, const Span<Index, MemoryOf<Exec>>& bin_offsets,
                  const Span<Index, MemoryOf<Exec>>& order, const Workspace<MemoryOf<Exec>>& workspace,
                  const Status<MemoryOf<Exec>>& status) {
  const detail::Require require("bin_segments");
  detail::require_segments(require, offsets, bin_of_row, order, status);
  require.at_least("bin_count", bin_count, 1);
  require.bound("bin_offsets", bin_offsets);
  require.equal("the number of bin_offsets", bin_offsets.size(), status.size() * bin_count + 1);
  const auto scratch = detail::carve<detail::SortScratch>(require, workspace, bin_of_row.size());
  if (status.size() == 0) detail::launch_range(exec, 1, detail::FillWith<Index>{bin_offsets.data(), 0});
  detail::launch_segments(exec, offsets.data(), bin_of_row.size(), status,
                          detail::BinSegments{bin_count, offsets.data(), bin_of_row.data(), bin_offsets.data(),
                                              order.data(), scratch, status});
}

}  // namespace reko
