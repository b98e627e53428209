// SPDX-License-Identifier: Apache-2.0
// Exclusive sums for a team, and within the segments of a batch.
#pragma once

#include <cstddef>
#include <cstdint>

#include <reko/core/detail/batch.hpp>
#include <reko/scan/detail/segments.hpp>

namespace reko {

namespace detail {

template <class Team>
KOKKOS_FUNCTION std::uint64_t sum_array(const Team& team, int count, const Index* values, Index* sums) {
  return exclusive_sums<std::uint64_t>(
      team, count, [&](int i) { return values[i]; },
      [&](int i, std::uint64_t before) { sums[i] = static_cast<Index>(before); });
}

struct SumSegments {
  static constexpr const char* label = "reko::sum_segments";
  const Index* offsets;
  const Index* values;
  Index* sums;
  Index* totals;
  AnyStatus status;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team, std::size_t segment) const {
    std::uint64_t total = 0;
    if (is_ok(status, segment)) {
      const Index first = offsets[segment];
      total = sum_array(team, static_cast<int>(offsets[segment + 1] - first), values + first, sums + first);
    }
    const bool wrapped = total != static_cast<Index>(total);
    if (team.rank() == 0) totals[segment] = wrapped ? 0 : static_cast<Index>(total);
    if (wrapped) report(team, status, segment, {Fault::too_large, ~Index{0}});
  }
};

}  // namespace detail

/// sums[i] = the sum of values[0, i), for i in [0, count), modulo 2^32. The two may be the same array. Each thread gets
/// the exact total. See Outcome for the rules of a team call.
template <class Member>
KOKKOS_FUNCTION std::uint64_t team_exclusive_sums(const Member& member, int count, const Index* values, Index* sums) {
  return detail::with_team(member, [&](const auto& team) {
    const std::uint64_t total = detail::sum_array(team, count, values, sums);
    team.barrier();
    return total;
  });
}

/// For each segment, sums[i] = the sum of its values before i, and its total. `values` and `sums` may be the same
/// array. A segment whose total needs more than 32 bits gets too_large. A flagged segment's total is 0.
template <class Exec>
void sum_segments(const Exec& exec, const Span<const Index, MemoryOf<Exec>>& offsets,
                  const Span<const Index, MemoryOf<Exec>>& values, const Span<Index, MemoryOf<Exec>>& sums,
                  const Span<Index, MemoryOf<Exec>>& totals, const Status<MemoryOf<Exec>>& status) {
  const detail::Require require("sum_segments");
  detail::require_segments(require, offsets, values, sums, status);
  require.bound("totals", totals);
  require.equal("the number of totals", totals.size(), status.size());
  detail::launch_segments(exec, offsets.data(), values.size(), status,
                          detail::SumSegments{offsets.data(), values.data(), sums.data(), totals.data(), status});
}

}  // namespace reko
