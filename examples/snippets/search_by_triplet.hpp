// SPDX-License-Identifier: Apache-2.0
// The examples of docs/search-by-triplet.md.
#pragma once

#include <algorithm>
#include <vector>

#include <reko/find/search_by_triplet.hpp>
#include <reko/find/sort_by_phi.hpp>

#include "core.hpp"

namespace snippets {

// [search]
struct StraightTracks {
  reko::Span<Index, Memory> offsets;                // each event's tracks
  reko::Ragged<reko::TrackHitFields, Memory> hits;  // each track's hits
};

inline StraightTracks find_straight_tracks(const Exec& exec, reko::Carver<Memory>& memory,
                                           const reko::Span<const float, Memory>& layer_z,
                                           const reko::ConstRagged<reko::HitFields, Memory>& hits,
                                           const reko::Status<Memory>& status) {
  const reko::TripletSearchConfig velo{.seed = {.base = 0.24F, .angle = 1.9e-3F, .most = 0.7F},
                                       .follow = {.base = 0.22F, .angle = 3.0e-3F, .most = 0.6F},
                                       .three_hit = {.base = 0.04F, .angle = 1.3e-3F, .most = 0.3F},
                                       .phi_penalty = 1};
  const reko::Limits limits{.events = status.size(), .rows = hits.rows.size()};
  const auto layers = static_cast<Index>(layer_z.size());
  const auto sorted = memory.ragged<reko::SortedHitFields>(limits.events * layers, limits.rows);
  const StraightTracks tracks{.offsets = memory.span<Index>(limits.events + 1),
                              .hits = memory.ragged<reko::TrackHitFields>(limits.rows, 4 * limits.rows)};
  const auto workspace = memory.workspace(
      std::max(reko::sort_by_phi_workspace_bytes(exec, limits), reko::search_by_triplet_workspace_bytes(exec, limits)));

  reko::sort_by_phi(exec, layers, hits, sorted, workspace, status);
  reko::search_by_triplet(exec, velo, layer_z, sorted, tracks.offsets, tracks.hits, workspace, status);
  return tracks;
}
// [/search]

// [dead]
inline std::vector<reko::PhiSectors> dead_sectors(std::size_t layers) {
  std::vector<reko::PhiSectors> dead(layers);
  dead[1] |= reko::phi_sectors_between(-1.57F, 1.57F);  // the half at positive x
  dead[2] |= reko::phi_sectors_of_box(5, -7, 19, 35);   // from (x, y) = (5, -7) to (19, 35) mm
  return dead;
}
// [/dead]

}  // namespace snippets
