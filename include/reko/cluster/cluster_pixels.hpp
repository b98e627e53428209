// SPDX-License-Identifier: Apache-2.0
// Exact 8-connected clustering of binary pixels, to hits in the global frame.
#pragma once

#include <cstddef>

#include <reko/cluster/detail/pixels/pixel_kernels.hpp>
#include <reko/cluster/hits.hpp>
#include <reko/cluster/pixel_geometry.hpp>
#include <reko/core/limits.hpp>

namespace reko {

/// For up to limits.events events and limits.rows blocks, and an output of `hit_capacity` rows.
template <class Exec>
std::size_t cluster_pixels_workspace_bytes(const Exec& /*exec*/, const Limits& limits, std::size_t hit_capacity) {
  return detail::scratch_bytes<detail::ClusterScratch>(limits.events, limits.rows, hit_capacity);
}

/// Writes a pixel_cluster_hit() for each set of lit pixels of one sensor that touch by sides or corners, whatever its
/// size. Blocks may be empty, repeat, and come in any order (rising channels are fastest); the hits do not depend on
/// that, and are ordered by their first block. Two hits for each block are always enough. An event gets bad_input if a
/// channel is not the first pixel of a block of the layout.
template <class Exec>
void cluster_pixels(const Exec& exec, const PixelGeometry<MemoryOf<Exec>>& geometry,
                    const ConstRagged<PixelBlockFields, MemoryOf<Exec>>& blocks,
                    const Ragged<HitFields, MemoryOf<Exec>>& hits, const Workspace<MemoryOf<Exec>>& workspace,
                    const Status<MemoryOf<Exec>>& status) {
  using Traits = detail::Traits<Exec>;
  const detail::Require require("cluster_pixels");
  const std::size_t events = status.size();
  require.bound("status", status);
  detail::require_geometry(require, geometry);
  require.ragged("blocks", blocks, events);
  require.at_most("the number of blocks", blocks.rows.size(), max_rows / 2);
  require.ragged("hits", hits, events);
  const auto scratch =
      detail::carve<detail::ClusterScratch>(require, workspace, events, blocks.rows.size(), hits.rows.size());

  detail::check_offsets(exec, blocks.offsets.data(), blocks.rows.size(), status);
  detail::launch_teams<Traits::label_pixels>(exec, events,
                                             detail::LabelPixels{geometry.layout, blocks, scratch, status});
  detail::allot(exec, status, detail::allotment(scratch.cluster_counts, hits, Quantity::hits));
  detail::launch_teams<Traits::place_clusters>(
      exec, events, detail::PlaceClusters{detail::anywhere(geometry), blocks.offsets.data(), hits, scratch, status});
}

/// For an event of up to this many blocks, and an output of `hit_capacity` rows.
KOKKOS_INLINE_FUNCTION std::size_t team_cluster_pixels_workspace_bytes(std::size_t blocks, std::size_t hit_capacity) {
  return detail::scratch_bytes<detail::WithShared<detail::ClusterScratch, detail::LabelMemory>>(0, blocks,
                                                                                                hit_capacity);
}

/// cluster_pixels() for one event and a team. See Outcome for the rules of a team call.
template <class Member, class Memory>
KOKKOS_FUNCTION Outcome team_cluster_pixels(const Member& member, const PixelGeometry<Memory>& geometry,
                                            const ConstColumns<PixelBlockFields, AnyMemory>& blocks,
                                            const Columns<HitFields, AnyMemory>& hits,
                                            const Workspace<AnyMemory>& workspace) {
  detail::ScratchCarver carver(workspace);
  const detail::WithShared<detail::ClusterScratch, detail::LabelMemory> own(carver, 0, blocks.size(), hits.size());
  if (!carver.fits()) return {Fault::too_large, static_cast<Index>(blocks.size()), Quantity::pixel_blocks};
  return detail::with_team(member, [&](const auto& team) {
    const auto& scratch = own.scratch;
    const auto found = detail::label_pixels(team, geometry.layout, blocks, scratch.pieces, scratch.order, *own.shared);
    const auto clusters = static_cast<Index>(found.clusters);
    team.barrier();
    if (found.outcome.fault != Fault::ok) return found.outcome;
    if (clusters > hits.size()) return Outcome{Fault::overflow, clusters, Quantity::hits};
    detail::place_clusters(team, detail::anywhere(geometry), found.pieces, scratch.pieces, scratch.moments,
                           hits.slice(0, clusters));
    team.barrier();
    return Outcome{Fault::ok, clusters, Quantity::hits};
  });
}

}  // namespace reko
