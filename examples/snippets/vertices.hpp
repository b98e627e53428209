// SPDX-License-Identifier: Apache-2.0
// The examples of docs/primary-vertices.md and docs/pvfinder.md.
#pragma once

#include <cstddef>

#include <reko/nn/pvfinder.hpp>
#include <reko/nn/read_pvfinder.hpp>
#include <reko/vertex.hpp>

#include "core.hpp"

namespace snippets {

// [beamline]
/// `tracks` is {track_offsets, states}: a segment of fitted lines for each event.
inline reko::PrimaryVertices<Memory> find_vertices(const Exec& exec, reko::Carver<Memory>& memory,
                                                   const reko::ConstRagged<reko::LineStateFields, Memory>& tracks,
                                                   const reko::Status<Memory>& status) {
  const std::size_t events = status.size(), room = 32;  // for each event
  const reko::VertexSeeds<Memory> seeds{.counts = memory.span<Index>(events), .z = memory.span<float>(events * room)};
  const reko::PrimaryVertices<Memory> vertices{.counts = memory.span<Index>(events),
                                               .rows = memory.columns<reko::PrimaryVertexFields>(events * room)};
  const std::size_t bytes = reko::fit_primary_vertices_workspace_bytes(exec, {.rows = tracks.rows.size()});

  reko::find_beamline_seeds(exec, reko::BeamlineFinderConfig{}, tracks, seeds, status);
  reko::fit_primary_vertices(exec, reko::VertexFitConfig{}, tracks, seeds, vertices, memory.workspace(bytes), status);
  return vertices;  // vertices[e] are those of event e
}
// [/beamline]

// [pvfinder]
/// Once, at start-up: this waits.
inline reko::nn::FusedPvFinder<Memory> load_pvfinder(const Exec& exec, reko::Carver<Memory>& memory,
                                                     const reko::nn::WeightFile& file) {
  const auto model = reko::nn::read_pvfinder(file);
  const auto precision = reko::nn::has_tensor_cores<Exec> ? reko::nn::Precision::bf16 : reko::nn::Precision::fp32;
  const std::size_t bytes = reko::nn::fused_pvfinder_bytes(exec, model, precision);
  return reko::nn::fuse_pvfinder(exec, model, precision, memory.workspace(bytes));  // the weights stay there
}

/// For each batch. The seeds then go to fit_primary_vertices().
inline void seed_with_pvfinder(const Exec& exec, reko::Carver<Memory>& memory,
                               const reko::nn::FusedPvFinder<Memory>& network,
                               const reko::ConstRagged<reko::LineStateFields, Memory>& tracks,
                               const reko::VertexSeeds<Memory>& seeds, const reko::Status<Memory>& status) {
  const auto features = memory.columns<reko::TrackFeatureFields>(tracks.rows.size());
  const std::size_t bytes = reko::nn::pvfinder_seeds_workspace_bytes(exec, {.events = status.size()});

  reko::compute_track_features(exec, reko::TrackFeatureConfig{}, tracks, features);
  reko::nn::pvfinder_seeds(exec, {.min_integral = 1.1F}, network, {tracks.offsets, features}, seeds,
                           memory.workspace(bytes), status);
}
// [/pvfinder]

}  // namespace snippets
