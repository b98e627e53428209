// SPDX-License-Identifier: Apache-2.0
// Track finding on a Batch. Each call cuts the outputs of the launcher of its name, and returns them.
#pragma once

#include <algorithm>
#include <cstddef>

#include <reko/event/tracks.hpp>
#include <reko/find.hpp>
#include <reko/session/batch.hpp>

namespace reko {

template <class Exec>
auto sort_by_phi(const Batch<Exec>& b, std::size_t layers, const ConstRagged<HitFields, MemoryOf<Exec>>& hits) {
  const Limits limits{hits.segments(), hits.rows.size()};
  const auto status = b.status(limits.events);
  detail::Require("sort_by_phi").at_most("the number of layers", layers, 65536);
  const auto sorted = b.template ragged<SortedHitFields>(limits.events * layers, limits.rows);
  b.stage("sort_by_phi", sort_by_phi_workspace_bytes(b.exec(), limits),
          [&](const auto& work) { sort_by_phi(b.exec(), static_cast<Index>(layers), hits, sorted, work, status); });
  return sorted;
}

template <class Exec>
auto search_by_triplet(const Batch<Exec>& b, const TripletSearchConfig& config,
                       const Span<const float, MemoryOf<Exec>>& layer_z,
                       const ConstRagged<SortedHitFields, MemoryOf<Exec>>& hits,
                       const Span<const PhiSectors, MemoryOf<Exec>>& dead = {}) {
  const Limits limits{hits.segments() / std::max<std::size_t>(layer_z.size(), 1), hits.rows.size()};
  const auto status = b.status(limits.events);
  // A few per cent above LHCb's simulated events.
  const std::size_t tracks = b.capacity({"search_by_triplet", Quantity::tracks, 0.167, 128}, limits.rows);
  const std::size_t rows = b.capacity({"search_by_triplet", Quantity::track_hits, 0.94, 512}, limits.rows);
  const auto offsets = b.template span<Index>(limits.events + 1);
  const auto track_hits = b.template ragged<TrackHitFields>(tracks, rows);
  b.stage("search_by_triplet", search_by_triplet_workspace_bytes(b.exec(), limits), [&](const auto& work) {
    search_by_triplet(b.exec(), config, layer_z, dead, hits, offsets, track_hits, work, status);
  });
  return TrackCandidates<MemoryOf<Exec>>{offsets, track_hits};
}

/// RowGrids with the geometry that they were built for. A pipeline may return their `counts`.
template <class Memory>
struct LayerGrids : RowGrids<Memory> {
  LayerGeometry<Memory> geometry;

  [[nodiscard]] Limits limits() const { return {this->counts.size(), this->ids.size()}; }
};

template <class Exec>
auto build_row_grids(const Batch<Exec>& b, const LayerGeometry<MemoryOf<Exec>>& geometry,
                     const ConstRagged<LayerHitFields, MemoryOf<Exec>>& hits) {
  using Memory = MemoryOf<Exec>;
  const Limits limits{hits.segments(), hits.rows.size()};
  const auto status = b.status(limits.events);
  Carver<Memory> carver;
  LayerGrids<Memory> grids{{carver, geometry.rows(), limits}, geometry};
  carver = Carver<Memory>({b.template span<std::byte>(carver.bytes()).data(), carver.bytes()});
  grids = {{carver, geometry.rows(), limits}, geometry};
  grids.counts = b.template columns<SearchCountFields>(limits.events);  // apart, so that they can be returned alone
  b.stage("build_row_grids", build_row_grids_workspace_bytes(b.exec(), limits, geometry.rows()),
          [&](const auto& work) { build_row_grids(b.exec(), geometry, hits, grids, work, status); });
  return grids;
}

template <class Exec>
auto find_neighbours(const Batch<Exec>& b, const NeighbourConfig& config, const LayerGrids<MemoryOf<Exec>>& grids) {
  const auto links = b.template columns<LinkFields>(grids.limits().rows);
  b.stage("find_neighbours", find_neighbours_workspace_bytes(b.exec(), grids.limits()),
          [&](const auto& work) { find_neighbours(b.exec(), config, grids.geometry, grids, links, work, b.status()); });
  return links;
}

template <class Exec>
auto chain_neighbours(const Batch<Exec>& b, const ChainConfig& config, const LayerGrids<MemoryOf<Exec>>& grids,
                      const ConstColumns<LinkFields, MemoryOf<Exec>>& links,
                      const ConstRagged<HitFields, MemoryOf<Exec>>& hits) {
  const Limits limits = grids.limits();
  const auto offsets = b.template span<Index>(limits.events + 1);
  const auto track_hits = b.template ragged<TrackHitFields>(
      limits.rows / static_cast<std::size_t>(std::max(config.min_hits, 1)), limits.rows);
  b.stage("chain_neighbours", chain_neighbours_workspace_bytes(b.exec(), limits), [&](const auto& work) {
    chain_neighbours(b.exec(), config, grids.geometry, grids, links, hits, offsets, track_hits, work, b.status());
  });
  return TrackCandidates<MemoryOf<Exec>>{offsets, track_hits};
}

/// The pieces of tracks that follow_tracks() gives.
template <class Memory>
struct TrackSegments {
  Span<Index, Memory> offsets;          ///< for each event
  Ragged<PieceHitFields, Memory> hits;  ///< for each piece
};

template <class Exec, class Errors>
auto follow_tracks(const Batch<Exec>& b, const FollowConfig& config, const TrackModel& model, const Errors& errors,
                   const LayerGrids<MemoryOf<Exec>>& grids, const ConstColumns<LinkFields, MemoryOf<Exec>>& links) {
  const Limits limits = grids.limits();
  const std::size_t workspace = follow_tracks_workspace_bytes(b.exec(), limits, config);  // validates
  const TrackSegments<MemoryOf<Exec>> found{
      b.template span<Index>(limits.events + 1),
      b.template ragged<PieceHitFields>(most_pieces(config, limits.rows), most_piece_hits(config, limits.rows))};
  b.stage("follow_tracks", workspace, [&](const auto& work) {
    follow_tracks(b.exec(), config, model, errors, grids.geometry, grids, links, found.offsets, found.hits, work,
                  b.status());
  });
  return found;
}

template <class Exec, class Errors>
auto merge_tracks(const Batch<Exec>& b, const MergeConfig& config, const TrackModel& model, const Errors& errors,
                  const LayerGrids<MemoryOf<Exec>>& grids, const TrackSegments<MemoryOf<Exec>>& segments) {
  const std::size_t count = segments.hits.segments(), rows = segments.hits.rows.size();
  const auto offsets = b.template span<Index>(segments.offsets.size());
  const auto hits = b.template ragged<FrameHitFields>(count, rows);
  const auto ids = b.template columns<HitIdFields>(rows);
  b.stage("merge_tracks", merge_tracks_workspace_bytes(b.exec(), grids.limits(), count, grids.geometry.sectors),
          [&](const auto& work) {
            merge_tracks(b.exec(), config, model, errors, grids.geometry, grids, segments.offsets, segments.hits,
                         offsets, hits, ids, work, b.status());
          });
  return MergedTracks<MemoryOf<Exec>>{offsets, hits, ids};
}

}  // namespace reko
