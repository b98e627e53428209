// SPDX-License-Identifier: Apache-2.0
// Chains of links as tracks, with a thread for each place in the grids.
#pragma once

#include <cstddef>

#include <reko/cluster/hits.hpp>
#include <reko/core/ragged.hpp>
#include <reko/find/detail/automaton/row_grid.hpp>
#include <reko/find/detail/pack_tracks.hpp>
#include <reko/find/layer_geometry.hpp>
#include <reko/find/neighbours.hpp>
#include <reko/kalman/track_hits.hpp>

namespace reko::detail {

struct ChainScratch {
  Index* place_offsets;  ///< for each event
  TrackPlan plan;        ///< each place is a candidate

  KOKKOS_FUNCTION ChainScratch(ScratchCarver& carver, std::size_t events, std::size_t places)
      : place_offsets(carver.span<Index>(events + 1).data()), plan(carver, events, places) {}
};

struct LinkedChains {
  Grids grids;
  RowEvents events;
  LinkFields<ConstPointer> links;

  /// visit(place, its position in the chain) up the chain that `start` starts, if any. Returns the chain's length.
  /// Whatever the links hold, it rises within the event.
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION Index walk(Index event, Index start, const Visit& visit) const {
    if (links.down[start] != no_link) return 0;
    const Index end = events.offsets[event + 1];
    Index length = 0;
    for (Index place = start;; place = links.up[place]) {
      visit(place, length++);
      if (links.up[place] <= place || links.up[place] >= end || length == max_sector_layers) return length;
    }
  }
};

struct GroupPlaces {
  static constexpr const char* label = "reko::chain_neighbours::group";
  Grids grids;
  const Index* hit_offsets;
  Index* place_offsets;
  AnyStatus status;

  KOKKOS_FUNCTION void operator()(std::size_t event) const {
    place_offsets[event] = grids.first_hit(event);
    if (event == status.size()) return;
    if (grids.first_hit(event + 1) - grids.first_hit(event) != hit_offsets[event + 1] - hit_offsets[event])
      flag(status, event, bad_input(Flaw::other_hits));
  }
};

struct SizeChains {
  static constexpr const char* label = "reko::chain_neighbours::size";
  LinkedChains chains;
  Index min_hits;
  Index* sizes;

  KOKKOS_FUNCTION void operator()(std::size_t place) const {
    const Index event = chains.events.event_of(place);
    if (event == chains.events.events()) return;
    const Index length = chains.walk(event, static_cast<Index>(place), [](Index /*place*/, Index /*position*/) {});
    sizes[place] = length >= min_hits ? length : 0;
  }
};

struct WriteChains {
  static constexpr const char* label = "reko::chain_neighbours::write";
  LinkedChains chains;
  const Index* tracks;
  ConstRagged<HitFields, AnyMemory> hits;
  Ragged<TrackHitFields, AnyMemory> track_hits;

  KOKKOS_FUNCTION void operator()(std::size_t start) const {
    const Index event = chains.events.event_of(start);
    if (event == chains.events.events() || tracks[start] == no_track) return;
    const auto own = track_hits[tracks[start]];
    chains.walk(event, static_cast<Index>(start), [&](Index place, Index position) {
      const Row<HitFields> hit = hits.rows.row(hits.offsets[event] + chains.grids.ids[place]);
      own.set_row(position, {hit.x, hit.y, hit.z, hit.id});
    });
  }
};

}  // namespace reko::detail
