// SPDX-License-Identifier: Apache-2.0
// The TPC reconstruction, as calls of the library.
#pragma once

#include <algorithm>
#include <cstddef>

#include "alice/batch.hpp"
#include "alice/tuning.hpp"

namespace alice {

template <class Exec>
std::size_t workspace_bytes(const Exec& exec, const Tuning& tuning, const Sizes& sizes) {
  const reko::Limits clusters{.events = sizes.events, .rows = sizes.clusters};
  return std::max({reko::build_row_grids_workspace_bytes(exec, clusters, sizes.rows()),
                   reko::find_neighbours_workspace_bytes(exec, clusters),
                   reko::follow_tracks_workspace_bytes(exec, clusters, tuning.follow),
                   reko::merge_tracks_workspace_bytes(exec, clusters, sizes.pieces, sectors_per_side),
                   reko::fit_helices_workspace_bytes(exec, {.rows = sizes.piece_hits}),
                   reko::select_fitted_tracks_workspace_bytes(exec, {.events = sizes.events, .rows = sizes.pieces})});
}

/// Enqueues everything from clusters to fitted tracks. Never allocates or waits.
template <class Exec, class Memory>
void reconstruct(const Exec& exec, const Tuning& t, const reko::LayerGeometry<Memory>& geometry,
                 const Input<Memory>& in, const Intermediate<Memory>& data, const Output<Memory>& out,
                 const reko::Workspace<Memory>& work, const common::StageObserver& after_stage) {
  const auto done = [&](std::string_view stage) {
    if (after_stage) after_stage(stage);
  };
  reko::clear_status(exec, out.status);
  reko::build_row_grids(exec, geometry, in.clusters, data.grids, work, out.status);
  done("grids");
  reko::find_neighbours(exec, t.neighbours, geometry, data.grids, data.links, work, out.status);
  done("neighbours");
  reko::follow_tracks(exec, t.follow, t.model, t.errors, geometry, data.grids, data.links, data.piece_offsets,
                      data.pieces, work, out.status);
  done("follow");
  reko::merge_tracks(exec, t.merge, t.model, t.errors, geometry, data.grids, data.piece_offsets, data.pieces,
                     data.merged.track_offsets, data.merged_hits, data.merged.hits.rows, work, out.status);
  done("merge");
  reko::fit_helices(exec, t.fit, t.field, t.gas, t.errors, data.merged.track_offsets, data.merged_hits,
                    data.merged.states, data.hit_used, work);
  done("fit");
  reko::select_fitted_tracks(exec, t.cuts, data.merged, data.hit_used, out.tracks, work, out.status);
  done("select");
}

}  // namespace alice
