// SPDX-License-Identifier: Apache-2.0
// From the sizes of an output's segments, of which each event has several, to their offsets.
#pragma once

#include <cstddef>
#include <cstdint>

#include <reko/core/detail/batch.hpp>

namespace reko::detail {

template <class Sizes>
struct SumSegmentSizes {
  static constexpr const char* label = "reko::allot_segments::sum";
  Sizes sizes;
  Index* event_sizes;
  AnyStatus status;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team, std::size_t event) const {
    if (!is_ok(status, event)) return;
    const std::size_t first = sizes.first(event);
    std::uint64_t sum = 0;
    for_each(team, static_cast<int>(sizes.first(event + 1) - first), [&](int i) { sum += sizes(first + i); });
    sum = team.reduce(sum, Sum{});
    if (team.rank() == 0) event_sizes[event] = saturated(sum);
  }
};

template <class Sizes>
struct PlaceSegments {
  static constexpr const char* label = "reko::allot_segments::place";
  Sizes sizes;
  const Index* event_offsets;
  Span<Index, AnyMemory> offsets;
  AnyStatus status;

  /// The task after the last event writes the last offset.
  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team, std::size_t event) const {
    const bool is_last = event == status.size(), has_rows = !is_last && is_ok(status, event);
    const std::size_t first = sizes.first(event), end = is_last ? first + 1 : sizes.first(event + 1);
    if (first > end || end > offsets.size()) return;
    const Index start = event_offsets[event];
    exclusive_sums<Index>(
        team, static_cast<int>(end - first), [&](int i) { return has_rows ? sizes(first + i) : 0; },
        [&](int i, Index before) { offsets[first + i] = start + before; });
  }
};

/// Writes the offsets of a Ragged. sizes.first(event) is the event's first segment, and sizes(segment) gives its rows.
/// The scratch has an entry for each event, and `event_offsets` one more. An event that does not fit gets overflow,
/// and like any flagged one has empty segments.
template <const Shape& shape, class Exec, class Sizes, class Output>
void allot_segments(const Exec& exec, const Sizes& sizes, Index* event_sizes, Index* event_offsets,
                    const Output& output, Quantity quantity, const AnyStatus& status) {
  launch_teams<shape>(exec, status.size(), SumSegmentSizes<Sizes>{sizes, event_sizes, status});
  allot(exec, status, Allotment{event_sizes, event_offsets, static_cast<Index>(output.rows.size()), quantity});
  launch_teams<shape>(exec, status.size() + 1, PlaceSegments<Sizes>{sizes, event_offsets, output.offsets, status});
}

}  // namespace reko::detail
