// SPDX-License-Identifier: Apache-2.0
// The adaptive multi-vertex fit, for the seeds of any finder.
#pragma once

#include <cstddef>

#include <reko/core/limits.hpp>
#include <reko/core/ragged.hpp>
#include <reko/core/status.hpp>
#include <reko/kalman/line_state.hpp>
#include <reko/vertex/detail/fit/vertex_fit_kernels.hpp>
#include <reko/vertex/detail/seed_runs.hpp>
#include <reko/vertex/detail/team_memory.hpp>
#include <reko/vertex/primary_vertices.hpp>
#include <reko/vertex/vertex_fit_config.hpp>
#include <reko/vertex/vertex_seeds.hpp>

namespace reko::detail {

template <template <template <class> class> class Fields, bool Spills, class Exec>
void launch_vertex_fit(const Exec& exec, const VertexFitConfig& config,
                       const ConstRagged<Fields, MemoryOf<Exec>>& tracks, const VertexSeeds<MemoryOf<Exec>>& seeds,
                       const PrimaryVertices<MemoryOf<Exec>>& vertices, const KeptTracks& spill,
                       const Status<MemoryOf<Exec>>& status) {
  const Require require("fit_primary_vertices");
  const std::size_t events = status.size();
  validate(config);
  require.bound("status", status);
  require.ragged("tracks", tracks, events);
  const Index capacity = require_seeds(require, seeds, events);
  require.bound("vertices.counts", vertices.counts);
  require.bound("vertices.rows", vertices.rows);
  require.equal("the size of vertices.counts", vertices.counts.size(), events);
  require.at_least("the room of vertices", vertices.room(), capacity);
  check_offsets(exec, tracks.offsets.data(), tracks.rows.size(), status);
  launch_teams<Traits<Exec>::vertex_fit>(exec, events,
                                         FitPrimaryVertices<Fields, Spills>{config,
                                                                            tracks,
                                                                            {seeds.counts, seeds.z},
                                                                            {vertices.counts, vertices.rows},
                                                                            capacity,
                                                                            static_cast<Index>(vertices.room()),
                                                                            spill,
                                                                            status});
}

}  // namespace reko::detail

namespace reko {

/// 28 bytes for each of limits.rows lines.
template <class Exec>
std::size_t fit_primary_vertices_workspace_bytes(const Exec& /*exec*/, const Limits& limits) {
  return detail::scratch_bytes<detail::VertexFitScratch<detail::VertexModel<LineStateFields>>>(limits.rows);
}

/// 36 bytes for each of limits.rows perigees.
template <class Exec>
std::size_t fit_perigee_vertices_workspace_bytes(const Exec& /*exec*/, const Limits& limits) {
  return detail::scratch_bytes<detail::VertexFitScratch<detail::VertexModel<PerigeeFields>>>(limits.rows);
}

/// Fits each seed, from the beam, while the event's other seeds compete for its tracks. Drops a fit that fails a cut,
/// whose tracks are too nearly parallel to fix z, or that is near one with more tracks. `tracks` is as for
/// find_beamline_seeds(), but their order affects the rounding. `vertices` must have the room of `seeds`, or more; rows
/// beyond an event's count mean nothing. An event gets bad_input if its count of seeds passes their room, or a seed is
/// not within 1e7 mm. It gets too_large if seeds * (tracks + seeds) is above 2^23.
template <class Exec>
void fit_primary_vertices(const Exec& exec, const VertexFitConfig& config,
                          const ConstRagged<LineStateFields, MemoryOf<Exec>>& tracks,
                          const VertexSeeds<MemoryOf<Exec>>& seeds, const PrimaryVertices<MemoryOf<Exec>>& vertices,
                          const Workspace<MemoryOf<Exec>>& workspace, const Status<MemoryOf<Exec>>& status) {
  const auto scratch = detail::carve<detail::VertexFitScratch<detail::VertexModel<LineStateFields>>>(
      detail::Require("fit_primary_vertices"), workspace, tracks.rows.size());
  detail::launch_vertex_fit<LineStateFields, true>(exec, config, tracks, seeds, vertices, scratch.spill, status);
}

/// The same for perigees, about the line along z through config.beam's x and y, with the covariance of their d0 and z0.
/// fit_perigee_vertices_workspace_bytes() sizes its workspace.
template <class Exec, template <class> class Field, class Memory>
void fit_primary_vertices(const Exec& exec, const VertexFitConfig& config,
                          const BasicRagged<PerigeeFields, Field, Memory>& tracks,
                          const VertexSeeds<MemoryOf<Exec>>& seeds, const PrimaryVertices<MemoryOf<Exec>>& vertices,
                          const Workspace<MemoryOf<Exec>>& workspace, const Status<MemoryOf<Exec>>& status) {
  const auto scratch = detail::carve<detail::VertexFitScratch<detail::VertexModel<PerigeeFields>>>(
      detail::Require("fit_primary_vertices"), workspace, tracks.rows.size());
  detail::launch_vertex_fit<PerigeeFields, true>(exec, config, tracks, seeds, vertices, scratch.spill, status);
}

/// For lines without a workspace, which is slower for an event of more than 768 tracks. That also gets too_large if
/// seeds^2 * (tracks - 768) is above 2^27.
template <class Exec>
void fit_primary_vertices(const Exec& exec, const VertexFitConfig& config,
                          const ConstRagged<LineStateFields, MemoryOf<Exec>>& tracks,
                          const VertexSeeds<MemoryOf<Exec>>& seeds, const PrimaryVertices<MemoryOf<Exec>>& vertices,
                          const Status<MemoryOf<Exec>>& status) {
  detail::launch_vertex_fit<LineStateFields, false>(exec, config, tracks, seeds, vertices, {}, status);
}

/// For any event.
KOKKOS_INLINE_FUNCTION std::size_t team_fit_primary_vertices_workspace_bytes() {
  return detail::bytes_for_one<detail::TrackCache>();
}

/// fit_primary_vertices() for one event and a team, with the limits of the form without a workspace. Gives overflow
/// unless `vertices` has a row for each seed. On a GPU a team of less than a wave rounds otherwise than larger ones.
/// See Outcome for the rules of a team call.
template <class Member>
KOKKOS_FUNCTION Outcome team_fit_primary_vertices(const Member& member, const VertexFitConfig& config,
                                                  const ConstColumns<LineStateFields, AnyMemory>& tracks,
                                                  const Span<const float, AnyMemory>& seeds,
                                                  const Columns<PrimaryVertexFields, AnyMemory>& vertices,
                                                  const Workspace<AnyMemory>& workspace) {
  auto* cache = detail::carve_one<detail::TrackCache>(workspace);
  if (cache == nullptr) return {Fault::too_large, static_cast<Index>(tracks.size()), Quantity::tracks};
  if (seeds.size() > vertices.size())
    return {Fault::overflow, static_cast<Index>(seeds.size()), Quantity::vertex_seeds};
  return detail::with_team(member, [&](const auto& team) {
    return detail::fit_event_vertices<detail::VertexModel<LineStateFields>, false>(team, config, tracks, seeds,
                                                                                   vertices, *cache);
  });
}

}  // namespace reko
