// SPDX-License-Identifier: Apache-2.0
// Primary vertices on a Batch, from lines or perigees with a segment for each event.
#pragma once

#include <cstddef>
#include <type_traits>

#include <reko/nn/pvfinder.hpp>
#include <reko/session/batch.hpp>
#include <reko/vertex.hpp>

namespace reko {

/// A Session grows an event's capacity for seeds up to this. An event with more keeps its overflow.
inline constexpr std::size_t max_seeds_in_session = 256;

namespace detail {

template <class Exec>
VertexSeeds<MemoryOf<Exec>> cut_seeds(const Batch<Exec>& b, std::size_t events, std::size_t room = 0) {
  const std::size_t each =
      room > 0 ? room : b.capacity({"seeds", Quantity::vertex_seeds, 0, 20, max_seeds_in_session}, 0);
  return {b.template span<Index>(events), b.template span<float>(events * each)};
}

}  // namespace detail

/// `room` is a fixed capacity for each event's seeds. With 0 the Session chooses it.
template <class Exec, class Tracks>
auto find_beamline_seeds(const Batch<Exec>& b, const BeamlineFinderConfig& config, const Tracks& tracks,
                         std::size_t room = 0) {
  const auto status = b.status(tracks.segments());
  const auto seeds = detail::cut_seeds(b, status.size(), room);
  b.stage("find_beamline_seeds", [&] { find_beamline_seeds(b.exec(), config, tracks, seeds, status); });
  return seeds;
}

template <class Exec, class Tracks>
auto compute_track_features(const Batch<Exec>& b, const TrackFeatureConfig& config, const Tracks& tracks) {
  const auto features = b.template columns<TrackFeatureFields>(tracks.rows.size());
  b.stage("compute_track_features", [&] { compute_track_features(b.exec(), config, tracks, features); });
  return ConstRagged<TrackFeatureFields, MemoryOf<Exec>>(tracks.offsets, features);
}

template <class Exec>
auto find_peaks(const Batch<Exec>& b, const PeakConfig& config, const Span<const float, MemoryOf<Exec>>& histograms) {
  const auto seeds = detail::cut_seeds(b, b.events());
  b.stage("find_peaks", [&] { find_peaks(b.exec(), config, histograms, seeds, b.status()); });
  return seeds;
}

template <class Exec, template <template <class> class> class Fields, template <class> class Field>
auto fit_primary_vertices(const Batch<Exec>& b, const VertexFitConfig& config,
                          const BasicRagged<Fields, Field, MemoryOf<Exec>>& tracks,
                          const VertexSeeds<MemoryOf<Exec>>& seeds) {
  const Limits limits{tracks.segments(), tracks.rows.size()};
  const auto status = b.status(limits.events);
  const PrimaryVertices<MemoryOf<Exec>> vertices{b.template span<Index>(limits.events),
                                                 b.template columns<PrimaryVertexFields>(seeds.z.size())};
  b.stage("fit_primary_vertices",
          detail::scratch_bytes<detail::VertexFitScratch<detail::VertexModel<Fields>>>(limits.rows),
          [&](const auto& work) { fit_primary_vertices(b.exec(), config, tracks, seeds, vertices, work, status); });
  return vertices;
}

/// Returns one MeasuredBeam.
template <class Exec>
auto measure_beam(const Batch<Exec>& b, const BeamMeasurementConfig& config,
                  const ConstRagged<LineStateFields, MemoryOf<Exec>>& tracks) {
  const auto status = b.status(tracks.segments());
  const auto beam = b.template span<MeasuredBeam>(1);
  b.stage("measure_beam", [&] { measure_beam(b.exec(), config, tracks, beam, status); });
  return beam;
}

}  // namespace reko

namespace reko::nn {

/// Returns PvGrid::wide_bins heights for each event.
template <class Exec>
auto pvfinder_histograms(const Batch<Exec>& b, const FusedPvFinder<MemoryOf<Exec>>& network,
                         const ConstRagged<TrackFeatureFields, MemoryOf<Exec>>& features) {
  const Limits limits{features.segments(), features.rows.size()};
  const auto status = b.status(limits.events);
  const auto histograms = b.template span<float>(limits.events * PvGrid::wide_bins);
  b.stage("pvfinder_histograms", pvfinder_histograms_workspace_bytes(b.exec(), limits),
          [&](const auto& work) { pvfinder_histograms(b.exec(), network, features, histograms, work, status); });
  return histograms;
}

template <class Exec>
auto pvfinder_seeds(const Batch<Exec>& b, const PeakConfig& config, const FusedPvFinder<MemoryOf<Exec>>& network,
                    const ConstRagged<TrackFeatureFields, MemoryOf<Exec>>& features) {
  const Limits limits{features.segments(), features.rows.size()};
  const auto status = b.status(limits.events);
  const auto seeds = reko::detail::cut_seeds(b, limits.events);
  b.stage("pvfinder_seeds", pvfinder_seeds_workspace_bytes(b.exec(), limits, config),
          [&](const auto& work) { pvfinder_seeds(b.exec(), config, network, features, seeds, work, status); });
  return seeds;
}

}  // namespace reko::nn
