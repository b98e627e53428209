// SPDX-License-Identifier: Apache-2.0
// The Kalman fit and smoother for any detector that is made of surfaces, in any field. It needs no seed, leaves out
// hits that do not belong, and finds the material between the hits itself. A track's measurements are in order of
// flight.
#pragma once

#include <cstddef>

#include <reko/core/detail/scratch.hpp>
#include <reko/core/limits.hpp>
#include <reko/kalman/detail/helix/helix_launch.hpp>
#include <reko/kalman/detail/surfaces/track_fitter.hpp>

namespace reko {

/// Throws std::invalid_argument for a value that is out of range.
inline void validate(const TrackFitConfig& config) {
  const detail::Require require("TrackFitConfig");
  validate(config.propagation);
  require.that(config.outlier_chi2 > 0, "outlier_chi2 must be positive");
  require.that(config.max_outliers >= 0 && config.max_outliers <= 64, "max_outliers must be from 0 to 64");
}

/// 112 bytes a measurement in float, and 224 in double.
template <class Real = float>
KOKKOS_FUNCTION constexpr std::size_t fit_track_workspace_bytes(std::size_t measurements) {
  return measurements * sizeof(detail::geo::SweptHit<Real>);
}

namespace detail::geo {

template <class Real>
struct TrackFitScratch {
  SweptHit<Real>* swept;

  KOKKOS_FUNCTION TrackFitScratch(ScratchCarver& carver, std::size_t rows)
      : swept(carver.span<SweptHit<Real>>(rows).data()) {}
};

template <class Real, class Field>
struct FitTracks {
  static constexpr const char* label = "reko::fit_tracks";
  TrackFitConfig config;
  Detector<AnyMemory> detector;
  Field field;
  TrackBatchOf<MeasurementFields> batch;
  TrackFits<AnyMemory, Real> out;
  SweptHit<Real>* swept;
  Particles<AnyMemory> particles;

  template <int W>
  KOKKOS_INLINE_FUNCTION void run(std::size_t place) const {
    using Reals = Pack<Real, W>;
    // Tracks that end on the same surface have like ways and steps.
    const TrackLanes<W> tracks = batch.template lanes_by<W>(place, [this](const TrackLanes<1>& track) {
      const Index last = track.count > 0 ? batch.hits.rows.surface[track.first + track.count - 1] : 0;
      return std::int64_t{track.count} << 32U | last;
    });
    if (tracks.tracks == 0) return;
    MaskOf<Reals> are_in_range{};
    for (int l = 0; l < tracks.tracks; ++l) {
      const Index* own = batch.hits.offsets.data() + lane(tracks.number, l);
      if (lane(tracks.count, l) > 0 || own[0] == own[1]) set_lane(are_in_range, l, -1);
    }
    TrackFitter<Reals, Field>{
        config, detector, field,  batch.hits.rows,
        out,    swept,    tracks, particle_of<Reals>(config.propagation, particles, tracks.number)}
        .fit(are_in_range);
  }
};

template <class Memory, class Real>
KOKKOS_FORCEINLINE_FUNCTION TrackFits<AnyMemory, Real> anywhere_fits(const TrackFits<Memory, Real>& out) {
  return {out.fits, out.first, out.hit_used, out.last, out.smoothed, out.residuals};
}

}  // namespace detail::geo

/// One track, in your own kernel or on the host. `out` has one row for it, and one for each of its measurements. If it
/// or the workspace is too small, or the workspace is not aligned to 16 bytes, nothing is written and the status is
/// bad_hits.
template <class Real, class Memory, class Field>
KOKKOS_FUNCTION TrackStatus fit_track(const TrackFitConfig& config, const Detector<Memory>& detector,
                                      const Field& field,
                                      const ConstColumns<MeasurementFields, AnyMemory>& measurements,
                                      const TrackFits<AnyMemory, Real>& out, const Workspace<AnyMemory>& workspace) {
  using namespace detail::geo;
  const std::size_t count = measurements.size();
  const auto serves = [count](std::size_t size) { return size == 0 || size >= count; };
  if (count > max_track_hits || out.fits.size() == 0 || out.first.size() == 0 || out.hit_used.size() < count ||
      !serves(out.smoothed.size()) || !serves(out.residuals.size()) ||
      workspace.bytes() < fit_track_workspace_bytes<Real>(count) ||
      reinterpret_cast<std::uintptr_t>(workspace.data()) % 16 != 0) {
    return TrackStatus::bad_hits;
  }
  TrackFitter<Real, Field>{config,
                           {detector.surfaces, detector.boxes},
                           field,
                           measurements,
                           out,
                           reinterpret_cast<SweptHit<Real>*>(workspace.data()),
                           {0, static_cast<int>(count), 0, 1},
                           particle_of<Real>(config.propagation, {}, 0)}
      .fit(true);
  return out.fits.status[0];
}

/// For `tracks` with a capacity of up to limits.rows measurements.
template <class Real = float, class Exec>
std::size_t fit_tracks_workspace_bytes(const Exec& /*exec*/, const Limits& limits) {
  return detail::scratch_bytes<detail::geo::TrackFitScratch<Real>>(limits.rows);
}

/// fit_track() for each segment of `tracks`, in the scalar type of `out`. The last of `track_offsets` is the number of
/// tracks; later rows of `out` are left as they were. Tracks whose offsets make them overlap get unspecified results.
template <class Exec, class Field, class Real>
void fit_tracks(const Exec& exec, const TrackFitConfig& config, const Detector<MemoryOf<Exec>>& detector,
                const Field& field, const Span<const Index, MemoryOf<Exec>>& track_offsets,
                const ConstRagged<MeasurementFields, MemoryOf<Exec>>& tracks,
                const TrackFits<MemoryOf<Exec>, Real>& out, const Workspace<MemoryOf<Exec>>& workspace,
                const Particles<MemoryOf<Exec>>& particles = {}) {
  using namespace detail::geo;
  const detail::Require require("fit_tracks");
  validate(config);
  const std::size_t count = tracks.segments(), rows = tracks.rows.size();
  require.ragged("tracks", tracks, count);
  const auto check = [&](const char* name, const auto& columns, std::size_t least, bool is_optional) {
    require.bound(name, columns);
    if (!is_optional || columns.size() > 0) require.at_least(name, columns.size(), least);
  };
  check("the size of fits", out.fits, count, false);
  check("the size of first", out.first, count, false);
  check("the size of hit_used", out.hit_used, rows, false);
  check("the size of last", out.last, count, true);
  check("the size of smoothed", out.smoothed, rows, true);
  check("the size of residuals", out.residuals, rows, true);
  detail::launch_tracks<Real>(
      exec, count,
      FitTracks<Real, Field>{config,
                             checked<Exec>(require, detector, field),
                             field,
                             {checked_count(require, track_offsets), tracks},
                             anywhere_fits(out),
                             detail::carve<TrackFitScratch<Real>>(require, workspace, rows).swept,
                             checked(require, particles, count)});
}

}  // namespace reko
