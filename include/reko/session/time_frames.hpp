// SPDX-License-Identifier: Apache-2.0
// Drift times, dE/dx and sparse layers on a Batch. Each call cuts the outputs of the launcher of its name, and returns
// them.
#pragma once

#include <cstddef>
#include <cstdint>

#include <reko/core/fields.hpp>
#include <reko/session/finding.hpp>
#include <reko/session/fitting.hpp>

namespace reko {

template <class Exec>
auto transform_drift_hits(const Batch<Exec>& b, const DriftTransformConfig& config,
                          const DriftChamber<MemoryOf<Exec>>& chamber, const DriftHits<MemoryOf<Exec>>& hits) {
  const auto status = b.status(hits.read.segments());
  const auto placed = b.template columns<LayerHitFields>(hits.read.rows.size());
  b.stage("transform_drift_hits", [&] { transform_drift_hits(b.exec(), config, chamber, hits, placed, status); });
  return ConstRagged<LayerHitFields, MemoryOf<Exec>>(hits.read.offsets, placed);
}

template <class Exec>
auto estimate_track_times(const Batch<Exec>& b, const TrackTimeConfig& config,
                          const DriftChamber<MemoryOf<Exec>>& chamber, const DriftHits<MemoryOf<Exec>>& hits,
                          const MergedTracks<MemoryOf<Exec>>& tracks) {
  const auto times = b.template columns<TrackTimeFields>(tracks.hits.segments());
  b.stage("estimate_track_times",
          [&] { estimate_track_times(b.exec(), config, chamber, hits, tracks, times, b.status()); });
  return times;
}

/// In place.
template <class Exec>
void correct_track_hits(const Batch<Exec>& b, const DriftChamber<MemoryOf<Exec>>& chamber,
                        const DriftHits<MemoryOf<Exec>>& hits,
                        const ConstColumns<TrackTimeFields, MemoryOf<Exec>>& times,
                        const MergedTracks<MemoryOf<Exec>>& tracks) {
  b.stage("correct_track_hits", [&] { correct_track_hits(b.exec(), chamber, hits, times, tracks, b.status()); });
}

template <class Exec>
auto find_track_drifts(const Batch<Exec>& b, const DriftChamber<MemoryOf<Exec>>& chamber,
                       const DriftHits<MemoryOf<Exec>>& hits, const MergedTracks<MemoryOf<Exec>>& tracks) {
  const auto z_per_time = b.template span<float>(tracks.hits.segments());
  b.stage("find_track_drifts", [&] { find_track_drifts(b.exec(), chamber, hits, tracks, z_per_time, b.status()); });
  return z_per_time;
}

template <class Exec>
auto measure_energy_loss(const Batch<Exec>& b, const EnergyLossConfig& config,
                         const LayerGeometry<MemoryOf<Exec>>& geometry,
                         const ChargeCalibration<MemoryOf<Exec>>& calibration,
                         const HitCharges<MemoryOf<Exec>>& charges, const HelixFits<MemoryOf<Exec>>& fits) {
  const auto losses = b.template columns<EnergyLossFields>(fits.states.size());
  b.stage("measure_energy_loss", [&] {
    measure_energy_loss(b.exec(), config, geometry, calibration, charges, fits.tracks, fits.states, fits.hit_used,
                        losses, b.status());
  });
  return losses;
}

template <class Exec>
auto choose_masses(const Batch<Exec>& b, const MassConfig& config, const HelixFits<MemoryOf<Exec>>& fits,
                   const ConstColumns<EnergyLossFields, MemoryOf<Exec>>& losses) {
  const std::size_t tracks = fits.states.size();
  const ChosenMasses<MemoryOf<Exec>> chosen{b.template columns<MassFields>(tracks), b.template span<Index>(tracks),
                                            b.template span<Index>(1)};
  b.stage("choose_masses", choose_masses_workspace_bytes(b.exec(), {b.events(), tracks}), [&](const auto& work) {
    choose_masses(b.exec(), config, fits.tracks.track_offsets, fits.states, losses, chosen, work, b.status());
  });
  return chosen;
}

template <template <class> class Field>
struct SearchCapFields {
  Field<std::uint8_t> caps;  ///< as prolong_tracks() gives them

  static constexpr ColumnInfo columns[] = {{"caps"}};
};

/// Each track's hits in some sparse layers.
template <class Memory>
struct LayerMatches {
  Columns<LayerMatchFields, Memory> found;
  Columns<SearchCapFields, Memory> caps;
};

/// What is known of each track beside its fit. Any of these may be empty.
template <class Memory>
struct TrackProperties {
  Columns<TrackTimeFields, Memory> times{};
  Span<const float, Memory> z_per_time{};
  Span<const float, Memory> masses{};
};

/// Builds the layers' grids too. With `improves_times`, a track that finds hits gets its t0 from them.
template <class Exec, class Field>
auto prolong_tracks(const Batch<Exec>& b, const ProlongConfig& config, const Field& field,
                    const SparseLayers<MemoryOf<Exec>>& layers, const HelixFits<MemoryOf<Exec>>& fits,
                    const TrackProperties<MemoryOf<Exec>>& known = {}, bool improves_times = false) {
  const std::size_t tracks = fits.states.size();
  const auto grids = build_row_grids(b, layers.geometry, layers.hits);
  const LayerMatches<MemoryOf<Exec>> out{b.template columns<LayerMatchFields>(tracks),
                                         b.template columns<SearchCapFields>(tracks)};
  const auto better_times = known.times.slice(0, improves_times ? known.times.size() : 0);
  b.stage("prolong_tracks", [&] {
    prolong_tracks(b.exec(), config, field, layers, grids, fits.tracks.track_offsets, fits.states,
                   {known.times, known.z_per_time}, out.found, better_times, b.status(), known.masses,
                   {out.caps.caps, tracks});
  });
  return out;
}

/// Returns the states at the beam.
template <class Exec, class Field, class Errors>
auto refit_with_layers(const Batch<Exec>& b, const HelixFitter<Field, UniformMaterial, Errors>& fitter,
                       const HelixFits<MemoryOf<Exec>>& fits, const Prolonged<MemoryOf<Exec>>& inner,
                       const Prolonged<MemoryOf<Exec>>& outer = {}, const TrackProperties<MemoryOf<Exec>>& known = {}) {
  const auto at_beam = b.template columns<HelixStateFields>(fits.states.size());
  b.stage("refit_with_layers", [&] {
    refit_with_layers(b.exec(), fitter.config, fitter.field, fitter.material, fitter.errors,
                      {fits.tracks.track_offsets, fits.tracks.hits, fits.states, fits.hit_used}, inner, outer,
                      {known.times, known.z_per_time}, at_beam, b.status(), known.masses);
  });
  return at_beam;
}

}  // namespace reko
