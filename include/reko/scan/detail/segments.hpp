// SPDX-License-Identifier: Apache-2.0
// What the launchers that give each segment a team have in common.
#pragma once

#include <cstddef>

#include <reko/core/detail/batch.hpp>
#include <reko/core/detail/require.hpp>

namespace reko::detail {

template <class Offsets, class Input, class Output>
void require_segments(const Require& require, const Offsets& offsets, const Input& input, const Output& output,
                      const AnyStatus& status) {
  require.bound("offsets", offsets);
  require.bound("the input", input);
  require.bound("the output", output);
  require.bound("status", status);
  require.equal("the number of offsets", offsets.size(), status.size() + 1);
  require.at_least("the size of the output", output.size(), input.size());
}

/// body(row) for the rows of a flagged segment, unless its offsets pass `capacity`.
template <class Team, class Body>
KOKKOS_FUNCTION void for_each_flagged_row(const Team& team, const Index* offsets, std::size_t segment,
                                          std::size_t capacity, const Body& body) {
  const Index first = offsets[segment];
  const Index end = offsets[segment + 1];
  if (first <= end && end <= capacity) for_each(team, static_cast<int>(end - first), [&](int i) { body(first + i); });
}

/// Checks the offsets, then launches a team that suits the mean segment.
template <class Exec, class Kernel>
void launch_segments(const Exec& exec, const Index* offsets, std::size_t rows, const AnyStatus& status,
                     const Kernel& kernel) {
  check_offsets(exec, offsets, rows, status);
  if (rows <= Traits<Exec>::short_segment_rows * status.size()) {
    launch_teams<Traits<Exec>::short_segment>(exec, status.size(), kernel);
  } else {
    launch_teams<Traits<Exec>::long_segment>(exec, status.size(), kernel);
  }
}

}  // namespace reko::detail
