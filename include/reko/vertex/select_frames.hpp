// SPDX-License-Identifier: Apache-2.0
// A trigger for a decay at rest into three charged particles: cuts, triplet fit, fourth hit, vertex and decision, in
// one kernel. `frame_offsets` and `status` must be those that read_frame_chunks() gave for these chunks.
#pragma once

#include <cstddef>

#include <reko/core/detail/allot_segments.hpp>
#include <reko/vertex/detail/frame_selection/frame_kernels.hpp>

namespace reko {

/// Throws std::invalid_argument for a value that is out of range.
inline void validate(const FrameSelectionConfig& config) {
  validate(config.cuts);
  validate(config.vertex);
  const detail::Require require("FrameSelectionConfig");
  for (const float thickness : config.x_over_x0)
    require.that(thickness >= 1e-6F && thickness <= 1, "x_over_x0 must be from 1e-6 to 1");
  for (const float share : {config.passive_x_over_x0, config.passive_place})
    require.that(share >= 0 && share <= 1, "passive_x_over_x0 and passive_place must be from 0 to 1");
  require.that(config.last_radius > 0 && config.last_radius <= 1e6F, "last_radius must be above 0 and up to 1e6");
  require.that(config.max_triplet_chi2 > 0 && config.max_track_chi2 > 0,
               "max_triplet_chi2 and max_track_chi2 must be above 0");
  require.that(config.max_triplets >= 0 && config.max_triplets <= 1 << 30, "max_triplets must be from 0 to 2^30");
  require.that(config.max_triples >= 0 && config.max_triples <= 1 << 30, "max_triples must be from 0 to 2^30");
  require.that(config.max_combinations >= 0 && config.max_combinations <= 1 << 30,
               "max_combinations must be from 0 to 2^30");
  require.that(config.max_tracks >= 0 && config.max_tracks <= 8192, "max_tracks must be from 0 to 8192");
  require.that(config.parent_charge == 1 || config.parent_charge == -1, "parent_charge must be 1 or -1");
  const DecayCuts& decay = config.decay;
  require.that(decay.momentum_error > 0 && decay.kick > 0, "momentum_error and kick must be above 0");
  require.that(decay.max_score >= 0 && decay.vertex_weight >= 0 && decay.track_weight >= 0 &&
                   decay.max_shared_hits >= 0 && decay.z_margin >= 0 && decay.quiet_gain >= 0 &&
                   decay.suspect_penalty >= 0 && decay.duplicate_margin >= 0 && decay.recurl_angle >= 0,
               "the decay's cuts and weights must be at least 0");
}

/// For both calls below, with up to limits.events chunks of any size. It follows max_tracks and the threads of `exec`.
template <class Exec>
std::size_t select_frames_workspace_bytes(const Exec& exec, const Limits& limits, const FrameSelectionConfig& config) {
  validate(config);
  return detail::scratch_bytes<detail::FrameScratch>(limits.events, detail::frame_teams(exec) * config.max_tracks);
}

namespace detail {

template <class Exec, class Memory>
SelectFrames frame_kernel(const Exec& exec, const Require& require, const FrameSelectionConfig& config,
                          const FrameChunks<Memory>& chunks, const Span<const Index, Memory>& frame_offsets,
                          const ConstColumns<FrameDecisionFields, Memory>& decisions,
                          const Workspace<Memory>& workspace, const Status<Memory>& status) {
  validate(config);
  require.bound("frame_offsets", frame_offsets);
  require.bound("decisions", decisions);
  return {config,
          kink_material(config),
          require_chunks(require, chunks, frame_offsets.size(), status),
          {frame_offsets.data(), status},
          static_cast<Index>(decisions.size()),
          carve<FrameScratch>(require, workspace, status.size(), frame_teams(exec) * config.max_tracks),
          {},
          {}};
}

template <class Exec>
void launch_frames(const Exec& exec, const SelectFrames& kernel) {
  launch_range(exec, 1, FillWith<Index>{kernel.scratch.next_frame, 0});
  launch_teams<Traits<Exec>::frame>(exec, frame_teams(exec), kernel);
}

}  // namespace detail

/// Writes a row of `decisions` for each frame; its size is the frame_capacity of read_frame_chunks(). A frame that
/// cannot be judged is kept, never dropped.
template <class Exec>
void select_frames(const Exec& exec, const FrameSelectionConfig& config, const FrameChunks<MemoryOf<Exec>>& chunks,
                   const Span<const Index, MemoryOf<Exec>>& frame_offsets,
                   const Columns<FrameDecisionFields, MemoryOf<Exec>>& decisions,
                   const Workspace<MemoryOf<Exec>>& workspace, const Status<MemoryOf<Exec>>& status) {
  const detail::Require require("select_frames");
  auto kernel = detail::frame_kernel<Exec, MemoryOf<Exec>>(exec, require, config, chunks, frame_offsets, decisions,
                                                           workspace, status);
  kernel.decisions = decisions;
  detail::check_offsets(exec, frame_offsets.data(), decisions.size(), status);
  detail::launch_frames(exec, kernel);
}

/// Finds the tracks behind `decisions` once more, with the same configuration, and writes a segment for each frame.
/// It takes about as long as select_frames(). A chunk whose tracks do not fit gets overflow.
template <class Exec>
void list_frame_tracks(const Exec& exec, const FrameSelectionConfig& config, const FrameChunks<MemoryOf<Exec>>& chunks,
                       const Span<const Index, MemoryOf<Exec>>& frame_offsets,
                       const ConstColumns<FrameDecisionFields, MemoryOf<Exec>>& decisions,
                       const Ragged<FrameTrackFields, MemoryOf<Exec>>& tracks,
                       const Workspace<MemoryOf<Exec>>& workspace, const Status<MemoryOf<Exec>>& status) {
  using namespace detail;
  const Require require("list_frame_tracks");
  auto kernel =
      frame_kernel<Exec, MemoryOf<Exec>>(exec, require, config, chunks, frame_offsets, decisions, workspace, status);
  require.ragged("tracks", tracks, decisions.size());
  kernel.listed = tracks;

  check_offsets(exec, frame_offsets.data(), decisions.size(), status);
  allot_segments<Traits<Exec>::long_segment>(exec, FrameTrackCounts{frame_offsets.data(), decisions.tracks},
                                             kernel.scratch.chunk_tracks, kernel.scratch.first_tracks, tracks,
                                             Quantity::tracks, status);
  launch_frames(exec, kernel);
}

}  // namespace reko
