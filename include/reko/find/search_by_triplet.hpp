// SPDX-License-Identifier: Apache-2.0
// Straight tracks through layers of planes along the beam: Search by Triplet (Campora Perez, Neufeld and Riscos Nunez,
// J. Comput. Sci. 54 (2021) 101422), with fixed numbers of candidates, and bids in place of shared hits.
#pragma once

#include <cstddef>
#include <string>

#include <reko/core/limits.hpp>
#include <reko/find/detail/search_by_triplet/triplet_kernels.hpp>
#include <reko/find/phi.hpp>
#include <reko/find/phi_sectors.hpp>
#include <reko/find/triplet_search_config.hpp>
#include <reko/kalman/track_hits.hpp>

namespace reko {

/// Throws std::invalid_argument for a cut that is out of range.
inline void validate(const TripletSearchConfig& config) {
  const detail::Require require("TripletSearchConfig");
  const auto within = [](float value, float least) { return value >= least && value <= 1e6F; };
  for (const ScatterCut& cut : {config.seed, config.follow, config.three_hit}) {
    require.that(within(cut.base, 1e-6F) && within(cut.most, 1e-6F) && within(cut.angle, 0),
                 "each cut's base and most must be from 1e-6 to 1e6, and its angle from 0 to 1e6");
  }
  require.that(within(config.phi_penalty, 0), "phi_penalty must be from 0 to 1e6");
  require.that(config.max_skipped_layers >= 0 && config.max_skipped_layers <= 100,
               "max_skipped_layers must be from 0 to 100");
}

/// For up to limits.events events and limits.rows hits.
template <class Exec>
std::size_t search_by_triplet_workspace_bytes(const Exec& /*exec*/, const Limits& limits) {
  return detail::scratch_bytes<detail::SearchScratch>(limits.events, limits.rows);
}

/// Finds the tracks of three or more hits in the output of sort_by_phi(). layer_z[l] is the middle of layer l, in mm;
/// layers must be in order of z, or each event gets bad_input.
///
/// Seeds and tracks step over the sectors in which a layer is dead: those that are silent in their event, and those in
/// dead[l]. `dead` is empty, or has an entry for each layer. Hits in a dead sector are still used.
///
/// The tracks of event e are segments track_offsets[e] to track_offsets[e + 1] of `track_hits`, whose number of
/// segments is the capacity for tracks; the segments left over are empty. A track has at most one hit in a layer, and
/// lists them from the highest layer down. Only its first three can be on another track too.
///
/// An event gets too_large if it has more than max_triplet_search_hits hits, or if three layers have more hits at one
/// azimuth than the search tries. It gets overflow if its tracks or else their hits do not fit. One track and four
/// track hits for each hit are always enough.
template <class Exec>
void search_by_triplet(const Exec& exec, const TripletSearchConfig& config,
                       const Span<const float, MemoryOf<Exec>>& layer_z,
                       const Span<const PhiSectors, MemoryOf<Exec>>& dead,
                       const ConstRagged<SortedHitFields, MemoryOf<Exec>>& hits,
                       const Span<Index, MemoryOf<Exec>>& track_offsets,
                       const Ragged<TrackHitFields, MemoryOf<Exec>>& track_hits,
                       const Workspace<MemoryOf<Exec>>& workspace, const Status<MemoryOf<Exec>>& status) {
  using Traits = detail::Traits<Exec>;
  validate(config);
  const detail::Require require("search_by_triplet");
  const std::size_t events = status.size();
  require.bound("status", status);
  require.at_most("the number of events", events, max_rows / (2 * detail::ring_overlap));
  require.bound("layer_z", layer_z);
  require.that(layer_z.size() >= 1 && layer_z.size() <= max_triplet_search_layers, "there must be 1 to 255 layers");
  require.bound("dead", dead);
  if (dead.size() > 0) require.equal("the size of dead", dead.size(), layer_z.size());
  require.at_most("events * layers", events * layer_z.size(), max_rows);
  require.ragged("hits", hits, events * layer_z.size());
  require.bound("track_offsets", track_offsets);
  require.equal("the number of track_offsets", track_offsets.size(), events + 1);
  require.ragged("track_hits", track_hits, track_hits.segments());
  const auto scratch = detail::carve<detail::SearchScratch>(require, workspace, events, hits.rows.size());

  const auto layers = static_cast<int>(layer_z.size());
  detail::check_offsets(exec, hits.offsets.data(), hits.rows.size(), status, layer_z.size());
  const detail::LargestFirst order{hits.offsets.data(), static_cast<Index>(layers), static_cast<Index>(events),
                                   Traits::search_size_classes};
  detail::launch_teams<Traits::search>(
      exec, order.tasks(),
      detail::FindTracks{order, config, layer_z.data(), dead.size() > 0 ? dead.data() : nullptr, layers, hits, scratch,
                         status});
  detail::allot(exec, status,
                detail::Allotment{scratch.track_counts, track_offsets.data(), static_cast<Index>(track_hits.segments()),
                                  Quantity::tracks},
                detail::Allotment{scratch.hit_counts, scratch.hit_offsets, static_cast<Index>(track_hits.rows.size()),
                                  Quantity::track_hits});
  detail::launch_teams<Traits::consolidate>(
      exec, events, detail::Consolidate{layers, hits, track_offsets.data(), track_hits, scratch, status});
  detail::launch_range(exec, track_hits.offsets.size(),
                       detail::CloseTrackOffsets{track_offsets.data() + events, scratch.hit_offsets + events,
                                                 track_hits.offsets.data()});
}

/// The same with no sectors declared dead.
template <class Exec>
void search_by_triplet(const Exec& exec, const TripletSearchConfig& config,
                       const Span<const float, MemoryOf<Exec>>& layer_z,
                       const ConstRagged<SortedHitFields, MemoryOf<Exec>>& hits,
                       const Span<Index, MemoryOf<Exec>>& track_offsets,
                       const Ragged<TrackHitFields, MemoryOf<Exec>>& track_hits,
                       const Workspace<MemoryOf<Exec>>& workspace, const Status<MemoryOf<Exec>>& status) {
  search_by_triplet(exec, config, layer_z, {}, hits, track_offsets, track_hits, workspace, status);
}

/// For hits whose columns have up to this many rows.
KOKKOS_INLINE_FUNCTION std::size_t team_search_by_triplet_workspace_bytes(std::size_t hit_rows) {
  return detail::scratch_bytes<detail::SearchScratch>(1, hit_rows);
}

/// search_by_triplet() for one event and a team, with a `config` that has passed validate(). `hits` has a segment for
/// each layer, and so has `dead` unless it is null. The outcome counts tracks. See Outcome for the rules of a team
/// call.
template <class Member>
KOKKOS_FUNCTION Outcome team_search_by_triplet(const Member& member, const TripletSearchConfig& config,
                                               const float* layer_z,
                                               const ConstRagged<SortedHitFields, AnyMemory>& hits,
                                               const Ragged<TrackHitFields, AnyMemory>& track_hits,
                                               const Workspace<AnyMemory>& workspace,
                                               const PhiSectors* dead = nullptr) {
  const std::size_t layers = hits.segments();
  detail::ScratchCarver carver(workspace);
  const detail::SearchScratch scratch(carver, 1, hits.rows.size());
  if (!carver.fits()) return {Fault::too_large, static_cast<Index>(hits.rows.size()), Quantity::hits};
  if (layers < 1 || layers > max_triplet_search_layers || track_hits.offsets.size() == 0 ||
      hits.offsets[0] > hits.rows.size() || hits.offsets[layers] > hits.rows.size()) {
    return detail::bad_input(Flaw::arguments);
  }
  return detail::with_team(member, [&](const auto& team) {
    const auto event = detail::search_event(hits, static_cast<int>(layers), 0, scratch);
    const detail::Found found = detail::find_tracks(team, config, layer_z, dead, event);
    const Outcome& outcome = found.outcome;
    if (outcome.fault != Fault::ok) return outcome;
    if (outcome.count > track_hits.segments()) return Outcome{Fault::overflow, outcome.count, Quantity::tracks};
    if (found.hits > track_hits.rows.size()) return Outcome{Fault::overflow, found.hits, Quantity::track_hits};
    detail::for_each(team, static_cast<int>(track_hits.offsets.size()),
                     detail::CloseTrackOffsets{&outcome.count, &found.hits, track_hits.offsets.data()});
    detail::consolidate(team, event, static_cast<int>(outcome.count), 0, track_hits.offsets.data() + 1, track_hits.rows,
                        track_hits.rows.id);
    team.barrier();
    return outcome;
  });
}

}  // namespace reko
