// SPDX-License-Identifier: Apache-2.0
// Stable sorting of segments. Keys are floats (-0 before +0, NaNs at the ends) or integers of up to 32 bits.
#pragma once

#include <cstddef>

#include <reko/core/limits.hpp>
#include <reko/scan/detail/sort/short_sort.hpp>

namespace reko {

/// For up to limits.rows keys.
template <class Exec>
std::size_t sort_segments_workspace_bytes(const Exec& /*exec*/, const Limits& limits) {
  return detail::scratch_bytes<detail::SortScratch>(limits.rows);
}

/// Within each segment, keys[order[p]] rises with p, and equal keys keep their order. A flagged segment keeps its
/// order. At most one team sorts a segment, so this suits many segments of up to some ten thousand keys.
template <class Exec, class Key, class KeyMemory>
void sort_segments(const Exec& exec, const Span<const Index, MemoryOf<Exec>>& offsets, const Span<Key, KeyMemory>& keys,
                   const Span<Index, MemoryOf<Exec>>& order, const Workspace<MemoryOf<Exec>>& workspace,
                   const Status<MemoryOf<Exec>>& status) {
  detail::assert_reachable<MemoryOf<Exec>, KeyMemory>();
  const detail::Require require("sort_segments");
  detail::require_segments(require, offsets, keys, order, status);
  const auto scratch = detail::carve<detail::SortScratch>(require, workspace, keys.size());
  const detail::SortSegments<std::remove_const_t<Key>> kernel{offsets.data(), keys.data(), order.data(), scratch,
                                                              status};
  if (keys.size() < detail::Traits<Exec>::sort_by_quads_rows * status.size()) {
    detail::sort_short_segments(exec, kernel);
  } else {
    detail::launch_segments(exec, offsets.data(), keys.size(), status, kernel);
  }
}

/// For a segment of up to this many keys.
KOKKOS_INLINE_FUNCTION std::size_t team_sort_workspace_bytes(std::size_t keys) {
  return detail::scratch_bytes<detail::WithShared<detail::SortScratch, detail::SortBins>>(keys);
}

/// sort_segments() for one segment and a team. See Outcome for the rules of a team call.
template <class Member, class Key>
KOKKOS_FUNCTION Outcome team_sort(const Member& member, int count, const Key* keys, Index* order,
                                  const Workspace<AnyMemory>& workspace) {
  detail::ScratchCarver carver(workspace);
  const detail::WithShared<detail::SortScratch, detail::SortBins> own(carver, count);
  if (!carver.fits()) return {Fault::too_large, static_cast<Index>(count)};
  return detail::with_team(member, [&](const auto& team) {
    detail::sort_array(team, count, keys, order, own.scratch.binned, *own.shared);
    return Outcome{Fault::ok, static_cast<Index>(count)};
  });
}

}  // namespace reko
