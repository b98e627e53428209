// SPDX-License-Identifier: Apache-2.0
// The VELO reconstruction, as calls of the library.
#pragma once

#include <algorithm>
#include <cstddef>

#include <reko/cluster.hpp>
#include <reko/find.hpp>
#include <reko/kalman.hpp>
#include <reko/nn/pvfinder.hpp>
#include <reko/raw.hpp>
#include <reko/vertex.hpp>

#include "lhcb/batch.hpp"

namespace lhcb {

template <class Exec>
std::size_t workspace_bytes(const Exec& exec, const Settings& settings, const Sizes& sizes) {
  const reko::Limits words{.events = sizes.events, .rows = sizes.words};
  const reko::Limits hits{.events = sizes.events, .rows = sizes.room.clusters};
  return std::max({reko::decode_super_pixels_workspace_bytes(exec, words),
                   reko::cluster_pixels_workspace_bytes(exec, words, hits.rows),
                   reko::sort_by_phi_workspace_bytes(exec, hits), reko::search_by_triplet_workspace_bytes(exec, hits),
                   reko::fit_primary_vertices_workspace_bytes(exec, {sizes.events, sizes.room.tracks}),
                   sizes.runs.pvfinder ? reko::nn::pvfinder_seeds_workspace_bytes(
                                             exec, {sizes.events, sizes.room.tracks}, settings.vertices.peaks)
                                       : 0});
}

/// Enqueues everything from the input to fitted tracks. Never allocates or waits.
template <class Exec, class Memory>
void reconstruct(const Exec& exec, const Settings& settings, const Detector<Memory>& detector, bool raw,
                 const Input<Memory>& in, const Intermediate<Memory>& data, const Output<Memory>& out,
                 const reko::Workspace<Memory>& work, const StageObserver& done) {
  reko::clear_status(exec, out.status);
  if (raw) {
    const reko::PixelLayout layout(sensor_count, sensor_columns, sensor_rows);
    reko::decode_super_pixels(exec, layout, {in.banks, in.word_offsets, in.words}, data.blocks, work, out.status);
    done("decode");
    reko::cluster_pixels(exec, {layout, detector.sensors, detector.columns, row_pitch}, data.blocks, data.clusters,
                         work, out.status);
    done("cluster");
  }
  reko::sort_by_phi(exec, pair_count, raw ? data.clusters : in.hits, data.sorted, work, out.status);
  done("sort");
  reko::search_by_triplet(exec, settings.search, detector.pair_z, detector.dead, data.sorted, out.track_offsets,
                          data.track_hits, work, out.status);
  done("search");
  reko::fit_lines_to_beam(exec, settings.fit, out.track_offsets, data.track_hits, out.states);
  done("fit");
}

/// Enqueues the finders that are to run, after reconstruct(). A flagged event has no tracks, and so gets no vertices.
template <class Exec, class Memory>
void find_vertices(const Exec& exec, const VertexSettings& settings, const reko::nn::FusedPvFinder<Memory>& network,
                   const Intermediate<Memory>& data, const Output<Memory>& out, const reko::Workspace<Memory>& work,
                   const StageObserver& done) {
  const reko::ConstRagged<reko::LineStateFields, Memory> tracks(out.track_offsets, out.states);
  if (settings.runs.beamline) {
    const FinderOutput<Memory>& found = out.found.beamline;
    reko::clear_status(exec, found.status);
    reko::find_beamline_seeds(exec, settings.beamline, tracks, data.seeds.beamline, found.status);
    done("beamline_seeds");
    reko::fit_primary_vertices(exec, settings.fit, tracks, data.seeds.beamline, found.vertices, work, found.status);
    done("beamline_fit");
  }
  if (settings.runs.pvfinder) {
    const FinderOutput<Memory>& found = out.found.pvfinder;
    reko::clear_status(exec, found.status);
    reko::compute_track_features(exec, {settings.fit.beam, settings.peaks.grid_start, settings.peaks.gas}, tracks,
                                 data.features.rows);
    if (out.histograms.size() > 0) {
      reko::nn::pvfinder_histograms(exec, network, data.features, out.histograms, work, found.status);
      reko::find_peaks(exec, settings.peaks, out.histograms, data.seeds.pvfinder, found.status);
    } else {
      reko::nn::pvfinder_seeds(exec, settings.peaks, network, data.features, data.seeds.pvfinder, work, found.status);
    }
    done("pvfinder_seeds");
    reko::fit_primary_vertices(exec, settings.fit, tracks, data.seeds.pvfinder, found.vertices, work, found.status);
    done("pvfinder_fit");
  }
}

}  // namespace lhcb
