// SPDX-License-Identifier: Apache-2.0
// The TPC reconstruction, as calls of the library.
#pragma once

#include <algorithm>
#include <cstddef>

#include <reko/scan.hpp>

#include "alice/batch.hpp"
#include "alice/layers_pipeline.hpp"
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
                   reko::choose_masses_workspace_bytes(exec, clusters), layers_workspace_bytes(exec, sizes),
                   reko::select_fitted_tracks_workspace_bytes(exec, {.events = sizes.events, .rows = sizes.pieces})});
}

/// Enqueues everything from clusters to fitted tracks. Never allocates or waits.
template <class Exec, class Memory>
void reconstruct(const Exec& exec, const Tuning& t, const LayersTuning& layers_tuning, const Detector<Memory>& detector,
                 const Contents& has, const Input<Memory>& in, const Intermediate<Memory>& data,
                 const Output<Memory>& out, const reko::Workspace<Memory>& work, const common::StageObserver& done) {
  const reko::LayerGeometry<Memory>& geometry = detector.geometry;
  const reko::DriftChamber<Memory> chamber{detector.pad_rows, sectors_per_side,     t.drift_length,
                                           t.drift_velocity,  detector.corrections, t.knots};
  const reko::DriftHits<Memory> read{{in.offsets, in.read}, in.x};
  const reko::MergedTracks<Memory> merged{data.merged.track_offsets, data.merged_hits, data.merged.hits.rows};
  const Finding& find = has.slices ? t.in_slices : t.in_events;

  reko::clear_status(exec, out.status);
  if (has.slices) {
    reko::transform_drift_hits(exec, t.transform, chamber, read, data.placed, out.status);
    done("transform");
  }
  reko::RowGrids<Memory> grids = data.grids;
  grids.counts = out.searches;
  reko::build_row_grids(exec, geometry, {in.offsets, has.slices ? data.placed : in.placed}, grids, work, out.status);
  done("grids");
  reko::find_neighbours(exec, t.neighbours, geometry, grids, data.links, work, out.status);
  done("neighbours");
  reko::follow_tracks(exec, t.follow, find.model, find.errors, geometry, grids, data.links, data.piece_offsets,
                      data.pieces, work, out.status);
  done("follow");
  reko::merge_tracks(exec, find.merge, find.model, find.errors, geometry, grids, data.piece_offsets, data.pieces,
                     data.merged.track_offsets, data.merged_hits, data.merged.hits.rows, work, out.status);
  done("merge");
  if (has.slices) {
    reko::estimate_track_times(exec, t.times, chamber, read, merged, data.extras.times, out.status);
    reko::correct_track_hits(exec, chamber, read, data.extras.times, merged, out.status);
    done("t0");
  }
  const auto fit = [&](const reko::Span<const reko::Index, Memory>& count,
                       const reko::Span<const float, Memory>& masses,
                       const reko::Span<const reko::Index, Memory>& chosen) {
    reko::fit_helices(exec, t.fit, t.field, t.gas, t.errors, count, data.merged_hits, data.merged.states, data.hit_used,
                      work, masses, chosen);
  };
  fit(data.merged.track_offsets, {}, {});
  done("fit");
  if (has.charges) {
    reko::measure_energy_loss(exec, t.loss, geometry, {detector.pad_lengths, detector.gains},
                              {in.offsets, in.charge, {in.sectors(), in.charge.size()}}, merged, data.merged.states,
                              data.hit_used, data.extras.losses, out.status);
    done("dedx");
    reko::choose_masses(exec, t.masses, data.merged.track_offsets, data.merged.states, data.extras.losses,
                        {data.extras.masses, data.heavy, data.heavy_count}, work, out.status);
    fit(data.heavy_count, data.extras.mass_values(), data.heavy);
    done("mass");
  }
  if (has.points()) {
    const LayerStages<Exec, Memory> layers{exec, t, layers_tuning, detector, has.slices, in, data, work, out.status};
    if (has.slices) reko::find_track_drifts(exec, chamber, read, merged, data.z_per_time, out.status);
    layers.follow_into_its();
    done("its");
    if (has.slices && has.its > 0) {
      reko::correct_track_hits(exec, chamber, read, data.extras.times, merged, out.status);
      fit(data.merged.track_offsets, data.extras.mass_values(), {});
      done("fit_at_t0");
    }
    if (has.trd > 0) {
      layers.follow_into_trd();
      done("trd");
    }
    layers.refit();
    done("refit");
  }
  reko::HelixTracks<Memory> selected = out.tracks;
  selected.sources = data.sources;
  reko::select_fitted_tracks(exec, t.cuts, data.merged, data.hit_used, selected, work, out.status);
  const auto gather = [&](const auto& from, const auto& to) {
    if (to.size() > 0) reko::gather_rows(exec, selected.track_offsets, selected.sources, from, to);
  };
  gather(data.extras.times, out.extras.times);
  gather(data.extras.losses, out.extras.losses);
  gather(data.extras.masses, out.extras.masses);
  gather(data.extras.layers.its_caps, out.extras.layers.its_caps);
  gather(data.extras.layers.trd_caps, out.extras.layers.trd_caps);
  gather(data.extras.layers.its, out.extras.layers.its);
  gather(data.extras.layers.trd, out.extras.layers.trd);
  gather(data.extras.layers.at_beam, out.extras.layers.at_beam);
  done("select");
}

}  // namespace alice
