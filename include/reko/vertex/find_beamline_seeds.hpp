// SPDX-License-Identifier: Apache-2.0
// Allen's beam-line finder: seeds at the peaks of the tracks' density along the beam.
#pragma once

#include <cstddef>

#include <reko/core/ragged.hpp>
#include <reko/core/status.hpp>
#include <reko/kalman/line_state.hpp>
#include <reko/vertex/beamline_finder_config.hpp>
#include <reko/vertex/detail/beamline/beamline_kernels.hpp>
#include <reko/vertex/detail/team_memory.hpp>
#include <reko/vertex/vertex_seeds.hpp>

namespace reko {
namespace detail {

template <template <template <class> class> class Fields, class Exec>
void launch_beamline_seeds(const Exec& exec, const BeamlineFinderConfig& config,
                           const ConstRagged<Fields, MemoryOf<Exec>>& tracks, const VertexSeeds<MemoryOf<Exec>>& seeds,
                           const Status<MemoryOf<Exec>>& status) {
  const Require require("find_beamline_seeds");
  const std::size_t events = status.size();
  validate(config);
  require.bound("status", status);
  require.ragged("tracks", tracks, events);
  const Index capacity = require_seeds(require, seeds, events);
  check_offsets(exec, tracks.offsets.data(), tracks.rows.size(), status);
  launch_teams<Traits<Exec>::beamline>(
      exec, events, FindBeamlineSeeds<Fields>{config, tracks, {seeds.counts, seeds.z}, capacity, status});
}

}  // namespace detail

/// `tracks` has a segment for each event, of states at any z. Their order does not matter. A track whose fit failed,
/// whose variance is not positive or that is not finite is left out. An event gets overflow if it has more seeds than
/// room, and too_large if one bin reaches 4096 tracks. Needs no workspace.
template <class Exec>
void find_beamline_seeds(const Exec& exec, const BeamlineFinderConfig& config,
                         const ConstRagged<LineStateFields, MemoryOf<Exec>>& tracks,
                         const VertexSeeds<MemoryOf<Exec>>& seeds, const Status<MemoryOf<Exec>>& status) {
  detail::launch_beamline_seeds<LineStateFields>(exec, config, tracks, seeds, status);
}

/// The same for perigees, about the line along z through config.beam's x and y.
template <class Exec, template <class> class Field, class Memory>
void find_beamline_seeds(const Exec& exec, const BeamlineFinderConfig& config,
                         const BasicRagged<PerigeeFields, Field, Memory>& tracks,
                         const VertexSeeds<MemoryOf<Exec>>& seeds, const Status<MemoryOf<Exec>>& status) {
  detail::launch_beamline_seeds<PerigeeFields>(exec, config, tracks, seeds, status);
}

/// For any event.
KOKKOS_INLINE_FUNCTION std::size_t team_find_beamline_seeds_workspace_bytes() {
  return detail::bytes_for_one<detail::BeamlineShared>();
}

/// find_beamline_seeds() for one event and a team, with a config that validate() accepts. See Outcome for the rules of
/// a team call.
template <class Member>
KOKKOS_FUNCTION Outcome team_find_beamline_seeds(const Member& member, const BeamlineFinderConfig& config,
                                                 const ConstColumns<LineStateFields, AnyMemory>& tracks,
                                                 const Span<float, AnyMemory>& seeds,
                                                 const Workspace<AnyMemory>& workspace) {
  auto* shared = detail::carve_one<detail::BeamlineShared>(workspace);
  if (shared == nullptr) return {Fault::too_large, static_cast<Index>(tracks.size()), Quantity::tracks};
  if (config.bins < 3 || config.bins > BeamlineFinderConfig::max_bins) return detail::bad_input(Flaw::arguments);
  return detail::with_team(
      member, [&](const auto& team) { return detail::find_event_seeds(team, config, tracks, seeds, *shared); });
}

}  // namespace reko
