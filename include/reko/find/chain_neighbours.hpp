// SPDX-License-Identifier: Apache-2.0
// From links to tracks, for detectors whose layers are few and efficient, such as a silicon barrel.
#pragma once

#include <cstddef>

#include <reko/find/detail/automaton/chain_kernels.hpp>
#include <reko/find/row_grids.hpp>

namespace reko {

struct ChainConfig {
  int min_hits = 3;  ///< from 2 to max_sector_layers
};

/// For up to limits.events events and limits.rows hits.
template <class Exec>
std::size_t chain_neighbours_workspace_bytes(const Exec& /*exec*/, const Limits& limits) {
  return detail::scratch_bytes<detail::ChainScratch>(limits.events, limits.rows);
}

/// Makes a track of each chain of find_neighbours() that has config.min_hits, with its hits from the lowest layer up. A
/// chain has only the gaps that links step over, and crosses no border; follow_tracks() does more.
///
/// `hits` has the positions and ids that the tracks get, for the same hits in the same order as build_row_grids() took.
/// An event with another number of them gets bad_input. The tracks of event e are segments track_offsets[e] to
/// track_offsets[e + 1] of `track_hits`, whose number of segments is the capacity for tracks. Room for one track in
/// min_hits hits, and for all hits, cannot overflow.
template <class Exec>
void chain_neighbours(const Exec& exec, const ChainConfig& config, const LayerGeometry<MemoryOf<Exec>>& geometry,
                      const RowGrids<MemoryOf<Exec>>& grids, const ConstColumns<LinkFields, MemoryOf<Exec>>& links,
                      const ConstRagged<HitFields, MemoryOf<Exec>>& hits,
                      const Span<Index, MemoryOf<Exec>>& track_offsets,
                      const Ragged<TrackHitFields, MemoryOf<Exec>>& track_hits,
                      const Workspace<MemoryOf<Exec>>& workspace, const Status<MemoryOf<Exec>>& status) {
  using namespace detail;
  const Require require("chain_neighbours");
  require.that(config.min_hits >= 2 && config.min_hits <= int{max_sector_layers}, "min_hits must be from 2 to 192");
  const Grids view = require_grids(require, geometry, grids, status);
  const std::size_t events = status.size(), places = grids.ids.size();
  require.bound("links", links);
  require.at_least("the size of links", links.size(), places);
  require.ragged("hits", hits, events);
  require_tracks(require, "track_hits", track_offsets, track_hits, events);
  const auto scratch = carve<ChainScratch>(require, workspace, events, places);

  const LinkedChains chains{view, {scratch.place_offsets, status}, links};
  check_offsets(exec, hits.offsets.data(), hits.rows.size(), status);
  launch_range(exec, events + 1, GroupPlaces{view, hits.offsets.data(), scratch.place_offsets, status});
  launch_range(exec, places, SizeChains{chains, static_cast<Index>(config.min_hits), scratch.plan.sizes});
  pack_tracks(exec, chains.events, scratch.plan, {track_offsets, track_hits.offsets, track_hits.rows.size()});
  launch_range(exec, places, WriteChains{chains, scratch.plan.sizes, hits, track_hits});
}

}  // namespace reko
