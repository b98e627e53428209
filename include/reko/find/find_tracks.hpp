// SPDX-License-Identifier: Apache-2.0
// Track finding in barrels and discs about a beam along z, in a solenoid: a cellular automaton makes seeds, and a
// combinatorial Kalman filter follows them.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>

#include <reko/core/limits.hpp>
#include <reko/find/detail/tracker/ambiguities.hpp>
#include <reko/find/detail/tracker/automaton.hpp>
#include <reko/find/detail/tracker/beam.hpp>
#include <reko/find/detail/tracker/follower.hpp>
#include <reko/find/detail/tracker/grids.hpp>
#include <reko/find/detail/tracker/triplets.hpp>
#include <reko/geometry/detail/checks.hpp>
#include <reko/scan/bin.hpp>

namespace reko {

/// Throws std::invalid_argument for a value that is out of range.
inline void validate(const TrackerConfig& config) {
  const detail::Require require("TrackerConfig");
  require.that(std::abs(config.beam_x) + std::abs(config.beam_y) + std::abs(config.beam_z) <= 1e5F,
               "the beam must be within 1e5 mm");
  require.that(config.mass > 0 && config.mass <= 1e4F, "mass must be positive, and at most 10000 GeV");
  require.that(config.min_pt >= 0.01F && config.min_pt <= 1e4F, "min_pt must be from 0.01 to 10000 GeV");
  require.that(config.min_hits >= 3 && config.min_hits <= max_found_hits, "min_hits must be from 3 to 32");
  require.that(config.max_z0 >= 1 && config.max_z0 <= 1e4F, "max_z0 must be from 1 to 10000 mm");
  require.that(config.max_holes >= 0, "max_holes must be at least 0");
  require.that(config.max_steps >= 1 && config.max_steps <= 1024, "max_steps must be from 1 to 1024");
  require.that(config.pass_count >= 1 && config.pass_count <= max_tracker_passes, "pass_count must be from 1 to 16");
  for (int i = 0; i < config.pass_count; ++i) {
    const TrackerPass& pass = config.passes[i];
    for (const float value : {pass.min_pt, pass.max_d0, pass.z0_margin, pass.min_score})
      require.that(value >= 0 && value <= 1e4F,
                   "a pass's min_pt, max_d0, z0_margin and min_score must be from 0 to 10000");
    require.that(pass.max_depth >= std::max(pass.min_depth, 1),
                 "a pass's max_depth must be at least 1, and its min_depth");
    require.that(pass.max_doublets >= 1 && pass.max_doublets <= 4096, "a pass's max_doublets must be from 1 to 4096");
    require.that(pass.min_chain >= 1 && pass.min_chain <= 3, "a pass's min_chain must be from 1 to 3");
  }
}

/// For up to limits.events events and limits.rows hits: about 450 bytes a hit.
template <class Exec>
std::size_t find_tracks_workspace_bytes(const Exec& /*exec*/, const Limits& limits, std::size_t layers) {
  return detail::scratch_bytes<detail::tracker::Scratch>(limits.events, limits.rows, layers);
}

/// `hits` has a segment for each event, in any order. No two tracks share a hit. The tracks of event e are segments
/// track_offsets[e] to track_offsets[e + 1] of `track_hits`, with their hits in order of flight; a hit's id is its
/// place among the event's. Room for one track in min_hits hits, and for all hits, cannot overflow.
///
/// An event gets bad_input for a measurement that fit_tracks() would refuse. Those on lines are not used.
template <class Exec, class Field>
void find_tracks(const Exec& exec, const TrackerConfig& config, const Detector<MemoryOf<Exec>>& detector,
                 const TrackerLayers<MemoryOf<Exec>>& layers, const Field& field,
                 const ConstRagged<MeasurementFields, MemoryOf<Exec>>& hits,
                 const Span<Index, MemoryOf<Exec>>& track_offsets,
                 const Ragged<TrackHitFields, MemoryOf<Exec>>& track_hits,
                 const Columns<TrackerCountFields, MemoryOf<Exec>>& counts, const Workspace<MemoryOf<Exec>>& workspace,
                 const Status<MemoryOf<Exec>>& status) {
  using namespace detail;
  using Memory = MemoryOf<Exec>;
  constexpr int lanes = is_host<Exec> ? host_lanes : 1;
  const Require require("find_tracks");
  const std::size_t events = status.size(), rows = hits.rows.size(), layer_count = layers.layers.size();
  validate(config);
  require.bound("status", status);
  require.ragged("hits", hits, events);
  require.at_most("the number of hits and layers in a batch", rows + events * (layer_count + 1), std::size_t{1} << 30U);
  require.bound("the layers", layers.layers);
  require.bound("the surfaces' layers", layers.of_surface);
  require.at_most("min_hits, which the number of layers bounds,", static_cast<std::size_t>(config.min_hits),
                  layer_count);
  require.at_most("the number of surfaces that the layers were built from", layers.of_surface.size(),
                  detector.surfaces.size());
  require_tracks(require, "track_hits", track_offsets, track_hits, events);
  require.bound("counts", counts);
  require.at_least("the size of counts", counts.size(), events);
  const Detector<AnyMemory> checked = geo::checked<Exec>(require, detector, field);
  const tracker::Tracker all{carve<tracker::Scratch>(require, workspace, events, rows, layer_count),
                             {layers.layers, layers.of_surface, layers.barrels},
                             {hits.offsets.data(), status},
                             counts};

  check_offsets(exec, hits.offsets.data(), rows, status);
  launch_teams<Traits<Exec>::long_segment>(exec, events,
                                           tracker::PlaceHits{all, checked, hits.rows, config.beam_x, config.beam_y});
  bin_segments(
      exec, static_cast<Index>(layer_count + 1), hits.offsets, Span<const Index, Memory>(all.layer_of, rows),
      Span<Index, Memory>(all.layer_offsets, events * (layer_count + 1) + 1), Span<Index, Memory>(all.by_layer, rows),
      Workspace<Memory>(reinterpret_cast<std::byte*>(all.candidates), (rows + 2) * sizeof(tracker::Candidate)), status);
  launch_teams<Traits<Exec>::long_segment>(exec, events * layer_count, tracker::BuildGrids{all, true});
  for (int i = 0; i < config.pass_count; ++i) {
    tracker::Pass<Field> pass{all, config.passes[i], field, config.beam_z, config.max_z0, config.mass};
    pass.cuts.min_pt = greater(pass.cuts.min_pt, config.min_pt);
    launch_teams<Traits<Exec>::long_segment>(exec, events * layer_count, tracker::BuildGrids{all, false});
    launch_uneven(exec, rows, tracker::FindTriplets<Field, lanes>{pass});
    launch_range(exec, rows, tracker::LinkTriplets{all});
    launch_range(exec, rows, tracker::ChooseSeeds{all, pass.cuts.min_chain});
    launch_uneven(
        exec, rows,
        tracker::FollowSeeds<Field, std::min(lanes, 8)>{pass, config.min_hits, config.max_holes, config.max_steps});
    launch_teams<Traits<Exec>::long_segment>(exec, events,
                                             tracker::ResolveAmbiguities{all, pass.cuts.min_score, config.min_hits});
    if (i == 0 || i == config.pass_count - 1)
      launch_teams<Traits<Exec>::long_segment>(exec, events, tracker::FindBeam{all, config.beam_x, config.beam_y});
  }
  pack_tracks(exec, all.events, all.plan, {track_offsets, track_hits.offsets, track_hits.rows.size()});
  launch_range(exec, rows, tracker::WriteTracks{all, track_hits});
}

}  // namespace reko
