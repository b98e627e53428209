// SPDX-License-Identifier: Apache-2.0
// The examples of docs/sector-tracking.md, docs/time-frames.md and docs/prolongation.md.
#pragma once

#include <algorithm>
#include <cstddef>

#include <reko/find.hpp>
#include <reko/kalman.hpp>

#include "core.hpp"

namespace snippets {

// [sectors]
inline reko::MergedTracks<Memory> find_chamber_tracks(const Exec& exec, reko::Carver<Memory>& memory,
                                                      const reko::LayerGeometry<Memory>& geometry,
                                                      const reko::ConstRagged<reko::LayerHitFields, Memory>& hits,
                                                      bool is_time_frame, const reko::Status<Memory>& status) {
  const reko::NeighbourConfig neighbours{
      .layer_step = 2, .y_window = 30, .z_slope = 2.5F, .max_kink = 2, .max_y_slope = 2.2F};
  const reko::TrackModel model{.bz = 0.5F, .max_q_over_pt = 100, .extra_error = 1, .scattering = 5e-5F};
  const reko::ConstantErrors errors{.var_y = 0.25F, .var_z = 0.25F};
  const reko::FollowConfig follow{.max_window = 20, .least_density = 3e-5F, .edge_width = 22};
  const reko::MergeConfig merge{.max_gap = 1800, .side_error = 7, .is_time_frame = is_time_frame};

  const reko::Limits limits{.events = status.size(), .rows = hits.rows.size()};
  const std::size_t room = reko::most_pieces(follow, limits.rows);
  const std::size_t hit_room = reko::most_piece_hits(follow, limits.rows);
  const reko::RowGrids<Memory> grids(memory, geometry.rows(), limits);
  const auto links = memory.columns<reko::LinkFields>(limits.rows);
  const auto piece_offsets = memory.span<Index>(limits.events + 1);
  const auto track_offsets = memory.span<Index>(limits.events + 1);
  const auto pieces = memory.ragged<reko::PieceHitFields>(room, hit_room);
  const auto track_hits = memory.ragged<reko::FrameHitFields>(room, hit_room);
  const auto ids = memory.columns<reko::HitIdFields>(hit_room);
  const std::size_t bytes = std::max({reko::build_row_grids_workspace_bytes(exec, limits, geometry.rows()),
                                      reko::find_neighbours_workspace_bytes(exec, limits),
                                      reko::follow_tracks_workspace_bytes(exec, limits, follow),
                                      reko::merge_tracks_workspace_bytes(exec, limits, room, geometry.sectors)});
  const auto workspace = memory.workspace(bytes);

  reko::build_row_grids(exec, geometry, hits, grids, workspace, status);
  reko::find_neighbours(exec, neighbours, geometry, grids, links, workspace, status);
  reko::follow_tracks(exec, follow, model, errors, geometry, grids, links, piece_offsets, pieces, workspace, status);
  reko::merge_tracks(exec, merge, model, errors, geometry, grids, piece_offsets, pieces, track_offsets, track_hits, ids,
                     workspace, status);
  return {track_offsets, track_hits, ids};
}
// [/sectors]

// [time-frames]
/// Each track's t0, for a slice whose hits all arrive before `end_time`.
inline reko::Columns<reko::TrackTimeFields, Memory> time_tracks(const Exec& exec, reko::Carver<Memory>& memory,
                                                                const reko::DriftChamber<Memory>& chamber,
                                                                const reko::LayerGeometry<Memory>& geometry,
                                                                const reko::DriftHits<Memory>& hits, float end_time,
                                                                const reko::Status<Memory>& status) {
  const auto placed = memory.columns<reko::LayerHitFields>(hits.read.rows.size());
  reko::transform_drift_hits(exec, {.t0 = end_time, .is_time_frame = true}, chamber, hits, placed, status);

  const auto tracks = find_chamber_tracks(exec, memory, geometry, {hits.read.offsets, placed}, true, status);

  const reko::TrackTimeConfig config{.vertex_spread = 60, .max_impact = 250, .crossing_error = 5};
  const auto times = memory.columns<reko::TrackTimeFields>(tracks.hits.segments());
  reko::estimate_track_times(exec, config, chamber, hits, tracks, times, status);
  reko::correct_track_hits(exec, chamber, hits, times, tracks, status);  // tracks.hits are now ready to be fitted
  return times;
}
// [/time-frames]

// [prolongation]
/// For each fitted track of triggered events, its hit in each layer inside the chamber.
inline reko::Columns<reko::LayerMatchFields, Memory> find_inner_hits(
    const Exec& exec, reko::Carver<Memory>& memory, const reko::SparseLayers<Memory>& layers,
    const reko::Span<const Index, Memory>& track_offsets,
    const reko::ConstColumns<reko::HelixStateFields, Memory>& states, const reko::Status<Memory>& status) {
  const reko::ProlongConfig config{.inwards = true, .max_q_over_pt = 12.5F, .max_y_window = 30, .max_z_window = 220};
  const reko::Limits limits{.events = status.size(), .rows = layers.hits.rows.size()};
  const Index rows = layers.geometry.rows();
  const reko::RowGrids<Memory> grids(memory, rows, limits);
  const auto found = memory.columns<reko::LayerMatchFields>(states.size());
  const auto workspace = memory.workspace(reko::build_row_grids_workspace_bytes(exec, limits, rows));

  reko::build_row_grids(exec, layers.geometry, layers.hits, grids, workspace, status);
  reko::prolong_tracks(exec, config, reko::ConstantField{.bz = 0.5F}, layers, grids, track_offsets, states,
                       /*timing=*/{}, found, /*better_times=*/{}, status);
  return found;
}
// [/prolongation]

}  // namespace snippets
