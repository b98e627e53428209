// SPDX-License-Identifier: Apache-2.0
// Hits, arranged for track finding.
#pragma once

#include <cstddef>

#include <reko/cluster/hits.hpp>
#include <reko/core/limits.hpp>
#include <reko/find/detail/search_by_triplet/phi_sort_kernels.hpp>
#include <reko/find/phi.hpp>

namespace reko {

/// For up to limits.rows hits.
template <class Exec>
std::size_t sort_by_phi_workspace_bytes(const Exec& /*exec*/, const Limits& limits) {
  return detail::scratch_bytes<detail::PhiSortScratch>(limits.rows);
}

/// Copies each event's hits to the same rows of `sorted`, ordered by layer, then phi, z, x, y and id, so the order of
/// the input does not matter. Segment event * layers + layer of `sorted` is that layer of that event.
///
/// Of a layer's hits at one position only that with the least id is kept. Each of the others leaves a row with no_phi
/// at the end of the event's last layer.
///
/// An event gets bad_input if a hit has no such layer, or is not finite and within 1e9 mm, and too_large if it has more
/// than max_triplet_search_hits. A flagged event keeps its rows, as zeros in its last layer.
template <class Exec>
void sort_by_phi(const Exec& exec, Index layers, const ConstRagged<HitFields, MemoryOf<Exec>>& hits,
                 const Ragged<SortedHitFields, MemoryOf<Exec>>& sorted, const Workspace<MemoryOf<Exec>>& workspace,
                 const Status<MemoryOf<Exec>>& status) {
  const detail::Require require("sort_by_phi");
  const std::size_t events = status.size();
  require.bound("status", status);
  require.that(layers >= 1 && layers <= 65536, "there must be 1 to 65,536 layers");
  require.ragged("hits", hits, events);
  require.ragged("sorted", sorted, events * layers);
  require.at_least("the capacity of sorted", sorted.rows.size(), hits.rows.size());
  const auto scratch = detail::carve<detail::PhiSortScratch>(require, workspace, hits.rows.size());

  if (events == 0) detail::launch_range(exec, 1, detail::FillWith<Index>{sorted.offsets.data(), 0});
  detail::check_offsets(exec, hits.offsets.data(), hits.rows.size(), status);
  detail::launch_teams<detail::Traits<Exec>::sort_hits>(exec, events,
                                                        detail::SortByPhi{layers, hits, sorted, scratch, status});
}

/// For an event of up to this many hits.
KOKKOS_INLINE_FUNCTION std::size_t team_sort_by_phi_workspace_bytes(std::size_t hits) {
  return detail::scratch_bytes<detail::WithShared<detail::PhiSortScratch, detail::SortBins>>(hits);
}

/// sort_by_phi() for one event and a team. `sorted` has a segment for each layer, 1 to 65,536 of them.
/// See Outcome for the rules of a team call.
template <class Member>
KOKKOS_FUNCTION Outcome team_sort_by_phi(const Member& member, const ConstColumns<HitFields, AnyMemory>& hits,
                                         const Ragged<SortedHitFields, AnyMemory>& sorted,
                                         const Workspace<AnyMemory>& workspace) {
  const auto count = static_cast<Index>(hits.size());
  const auto layers = static_cast<Index>(sorted.segments());
  detail::ScratchCarver carver(workspace);
  const detail::WithShared<detail::PhiSortScratch, detail::SortBins> own(carver, count);
  if (!carver.fits() || count > max_triplet_search_hits) return {Fault::too_large, count, Quantity::hits};
  if (count > sorted.rows.size()) return {Fault::overflow, count, Quantity::hits};
  if (layers < 1 || layers > 65536) return detail::bad_input(Flaw::arguments);
  return detail::with_team(member, [&](const auto& team) {
    const int kept = detail::sort_hits(team, layers, hits, sorted.rows, own.scratch, own.scratch.binned, *own.shared);
    if (kept == detail::has_bad_hit) return detail::bad_hit(team, layers, hits);
    const Index offsets[] = {0, count};
    detail::write_layer_offsets(team, offsets, 0, 1, kept, layers, own.scratch, *own.shared, sorted.offsets.data());
    team.barrier();
    return Outcome{Fault::ok, count, Quantity::hits};
  });
}

}  // namespace reko
