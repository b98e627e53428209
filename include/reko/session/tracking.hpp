// SPDX-License-Identifier: Apache-2.0
// find_tracks() on a Batch, and the way of its layers to the device.
#pragma once

#include <algorithm>
#include <cstddef>

#include <reko/event/recentre_perigees.hpp>
#include <reko/find/find_tracks.hpp>
#include <reko/session/surfaces.hpp>

namespace reko {

/// As for a DetectorBuilder.
template <class Exec>
TrackerLayers<MemoryOf<Exec>> upload(const Exec& exec, Mirror<Exec>& mirror, const LayerBuilder& layers) {
  const auto host = mirror.cut([&](auto& carver) { return layers.cut(carver); });
  mirror.upload(exec);
  return mirror.on_device(host);
}

/// All that find_tracks() takes beside the hits.
template <class Memory, class Field>
struct TrackFinder {
  TrackerConfig config;
  Detector<Memory> detector;
  TrackerLayers<Memory> layers;
  Field field;
};
template <class Memory, class Field>
TrackFinder(TrackerConfig, Detector<Memory>, TrackerLayers<Memory>, Field) -> TrackFinder<Memory, Field>;

template <class Memory>
struct FoundTracks {
  TrackCandidates<Memory> tracks;              ///< a hit's id is its place among the event's
  MeasuredTracks<Memory> measured;             ///< the same tracks, for fit_tracks()
  Columns<TrackerCountFields, Memory> counts;  ///< a row for each event
};

/// `hits` has a segment for each event.
template <class Exec, class Field>
FoundTracks<MemoryOf<Exec>> find_tracks(const Batch<Exec>& b, const TrackFinder<MemoryOf<Exec>, Field>& finder,
                                        const ConstRagged<MeasurementFields, MemoryOf<Exec>>& hits) {
  const Limits limits{hits.segments(), hits.rows.size()};
  const auto status = b.status(limits.events);
  const std::size_t tracks = b.capacity({"find_tracks", Quantity::tracks, 0.1, 128}, limits.rows);
  const auto offsets = b.template span<Index>(limits.events + 1);
  const auto track_hits = b.template ragged<TrackHitFields>(tracks, limits.rows);
  const auto counts = b.template columns<TrackerCountFields>(limits.events);
  const auto gathered = b.template columns<MeasurementFields>(limits.rows);
  b.stage("find_tracks", find_tracks_workspace_bytes(b.exec(), limits, finder.layers.layers.size()),
          [&](const auto& work) {
            find_tracks(b.exec(), finder.config, finder.detector, finder.layers, finder.field, hits, offsets,
                        track_hits, counts, work, status);
            gather_measurements(b.exec(), hits, offsets, track_hits, gathered);
          });
  return {{offsets, track_hits}, {offsets, {track_hits.offsets, gathered}}, counts};
}

/// To the beam that find_tracks() has measured in each event.
template <class Exec>
ConstRagged<PerigeeFields, MemoryOf<Exec>> recentre_perigees(const Batch<Exec>& b, const PerigeeLine& line,
                                                             const Columns<TrackerCountFields, MemoryOf<Exec>>& counts,
                                                             const ConstRagged<PerigeeFields, MemoryOf<Exec>>& from) {
  const auto to = b.template columns<PerigeeFields>(from.rows.size());
  b.stage("recentre_perigees", [&] {
    recentre_perigees(b.exec(), line, {counts.beam_x, counts.size()}, {counts.beam_y, counts.size()}, from, to,
                      b.status());
  });
  return {from.offsets, to};
}

}  // namespace reko
