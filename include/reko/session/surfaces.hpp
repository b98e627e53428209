// SPDX-License-Identifier: Apache-2.0
// fit_tracks() and what follows it on a Batch, and the way of a detector and a field map to the device.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <reko/geometry.hpp>
#include <reko/session/fitting.hpp>
#include <reko/session/mirror.hpp>

namespace reko {

/// Each enqueues a copy to the device, which lasts as long as `mirror` and is for work on `exec`, or after a fence.
template <class Exec>
Detector<MemoryOf<Exec>> upload(const Exec& exec, Mirror<Exec>& mirror, const DetectorBuilder& detector) {
  const auto host = mirror.cut([&](auto& carver) { return detector.cut(carver); });
  mirror.upload(exec);
  return mirror.on_device(host);
}
template <class Exec>
FieldGrid<MemoryOf<Exec>> upload(const Exec& exec, Mirror<Exec>& mirror, const FieldMap& map) {
  const auto host = mirror.cut([&](auto& carver) { return cut_grid(carver, map); });
  mirror.upload(exec);
  return mirror.on_device(host);
}

/// All that fit_tracks() takes beside the tracks.
template <class Memory, class Field>
struct TrackFitter {
  TrackFitConfig config;
  Detector<Memory> detector;
  Field field;
};
template <class Memory, class Field>
TrackFitter(TrackFitConfig, Detector<Memory>, Field) -> TrackFitter<Memory, Field>;

/// Which of the optional columns of TrackFits are wanted.
struct FitRequest {
  bool last = false, smoothed = false, residuals = false;
};

/// For the tracks of any finder, whose hits are put in order outwards. `measurements` has a segment for each event.
template <class Exec, class Tracks>
MeasuredTracks<MemoryOf<Exec>> gather_measurements(const Batch<Exec>& b,
                                                   const ConstRagged<MeasurementFields, MemoryOf<Exec>>& measurements,
                                                   const Tracks& tracks) {
  const auto ordered = order_hits_outwards(b, to_global_hits(b, tracks));
  const auto gathered = b.template columns<MeasurementFields>(ordered.hits.rows.size());
  b.stage("gather_measurements",
          [&] { gather_measurements(b.exec(), measurements, ordered.track_offsets, ordered.hits, gathered); });
  return {ordered.track_offsets, {ordered.hits.offsets, gathered}};
}

template <class Real = float, class Exec, class Field>
TrackFits<MemoryOf<Exec>, Real> fit_tracks(const Batch<Exec>& b, const TrackFitter<MemoryOf<Exec>, Field>& fitter,
                                           const MeasuredTracks<MemoryOf<Exec>>& tracks, const FitRequest& wanted = {},
                                           const Particles<MemoryOf<Exec>>& particles = {}) {
  const std::size_t count = tracks.hits.segments(), rows = tracks.hits.rows.size();
  const auto states = [&](std::size_t size) {
    if constexpr (std::is_same_v<Real, float>) {
      return b.template columns<TrackStateFields>(size);
    } else {
      return b.template columns<DoubleTrackStateFields>(size);
    }
  };
  const TrackFits<MemoryOf<Exec>, Real> out{
      b.template columns<TrackFitFields>(count), states(count),
      b.template span<std::uint8_t>(rows),       states(wanted.last ? count : 0),
      states(wanted.smoothed ? rows : 0),        b.template columns<ResidualFields>(wanted.residuals ? rows : 0)};
  b.stage("fit_tracks", fit_tracks_workspace_bytes<Real>(b.exec(), {.rows = rows}), [&](const auto& work) {
    fit_tracks(b.exec(), fitter.config, fitter.detector, fitter.field, tracks.track_offsets, tracks.hits, out, work,
               particles);
  });
  return out;
}

/// `from` has a state for each of `tracks`, here and below.
template <class Exec, class Field, template <template <class> class> class Fields, template <class> class Access>
auto propagate_states(const Batch<Exec>& b, const TrackFitter<MemoryOf<Exec>, Field>& fitter, const Target& target,
                      const MeasuredTracks<MemoryOf<Exec>>& tracks,
                      const BasicColumns<Fields, Access, MemoryOf<Exec>>& from,
                      const Particles<MemoryOf<Exec>>& particles = {}) {
  const auto to = b.template columns<Fields>(from.size());
  b.stage("propagate_states", [&] {
    propagate_states(b.exec(), fitter.config.propagation, fitter.detector, fitter.field, target, tracks.track_offsets,
                     from, to, particles);
  });
  return to;
}

/// Returns the perigees, with a segment for each event.
template <class Exec, class Field, template <template <class> class> class Fields, template <class> class Access>
auto propagate_to_perigees(const Batch<Exec>& b, const TrackFitter<MemoryOf<Exec>, Field>& fitter,
                           const PerigeeLine& line, const MeasuredTracks<MemoryOf<Exec>>& tracks,
                           const BasicColumns<Fields, Access, MemoryOf<Exec>>& from,
                           const Particles<MemoryOf<Exec>>& particles = {}) {
  const auto perigees = b.template columns<PerigeeFields>(from.size());
  b.stage("propagate_to_perigees", [&] {
    propagate_to_perigees(b.exec(), fitter.config.propagation, fitter.detector, fitter.field, line,
                          tracks.track_offsets, from, perigees, particles);
  });
  return ConstRagged<PerigeeFields, MemoryOf<Exec>>(tracks.track_offsets, perigees);
}

/// The fit must have been asked for its smoothed states.
template <class Exec, class Field, class Real>
auto compute_alignment_derivatives(const Batch<Exec>& b, const TrackFitter<MemoryOf<Exec>, Field>& fitter,
                                   const MeasuredTracks<MemoryOf<Exec>>& tracks,
                                   const TrackFits<MemoryOf<Exec>, Real>& fits,
                                   const Particles<MemoryOf<Exec>>& particles = {}) {
  const auto derivatives = b.template columns<AlignmentDerivativeFields>(tracks.hits.rows.size());
  b.stage("compute_alignment_derivatives", [&] {
    compute_alignment_derivatives(b.exec(), fitter.config.propagation, fitter.detector, fitter.field,
                                  tracks.track_offsets, tracks.hits, fits.smoothed, derivatives, particles);
  });
  return derivatives;
}

}  // namespace reko
