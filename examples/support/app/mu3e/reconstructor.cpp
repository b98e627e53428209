// SPDX-License-Identifier: Apache-2.0
#include "support/app/mu3e/reconstructor.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include <reko/raw/repeated_hits.hpp>

#include "mu3e/pipeline.hpp"

namespace mu3e {
namespace {

Track track_of(const reko::Row<reko::FrameTrackFields>& fit, const reko::FrameView& frame, float bz) {
  const float* const hit = frame.coordinates + 3 * fit.hits.in_layer[0];
  const reko::Direction<float> flight{std::cos(fit.phi), std::sin(fit.phi), std::cos(fit.theta), std::sin(fit.theta)};
  const reko::TrackPoint<float> start{{hit[0], hit[1], hit[2]}, flight, fit.k};
  const float pt = reko::momentum_of_curvature(fit.k, bz) * flight.sin_theta;
  const int charge = fit.k * bz < 0 ? 1 : -1;
  const auto along_flight = reko::helix_of(start, bz, flight.cos_phi, flight.sin_phi);
  const auto beam = reko::nearest_to_beam(along_flight, fit.phi, bz);
  const float mev = mev_in_gev * pt;
  return {fit.chi2,
          charge,
          mev * beam.cos_phi,
          mev * beam.sin_phi,
          mev * beam.tan_dip,
          beam.x,
          beam.y,
          beam.z,
          fit.k,
          fit.sigma_k,
          fit.phi,
          fit.theta,
          std::to_array(fit.hits.in_layer)};
}

}  // namespace

struct Reconstructor::State final : common::SessionSteps<Pipeline, Input> {
  using SessionSteps::SessionSteps;
  std::vector<bool> wants_tracks{};
  std::vector<std::pair<std::size_t, std::size_t>> repeats{};  // the chunk and frame of each masked hit
};

Reconstructor::Reconstructor(common::Stream& stream, const Settings& settings)
    : common::Reconstructor(std::make_unique<State>(stream, settings)) {}

void Reconstructor::pack(std::span<const Chunk* const> chunks) {
  auto& s = state<State>();
  const std::size_t size = std::max(chunks.empty() ? 0 : chunks.front()->words.size(), reko::least_chunk_words);
  if (std::ranges::any_of(chunks, [size](const Chunk* chunk) { return chunk->words.size() != size; }))
    throw std::invalid_argument("a batch's chunks must have one size, of two words or more");
  const auto all = s.session.input(
      [&](reko::Carver<common::Host>& carver) { return carver.span<std::uint32_t>(chunks.size() * size); });
  s.input = {{all, static_cast<reko::Index>(size)}};
  s.wants_tracks.clear();
  s.repeats.clear();
  for (std::size_t chunk = 0; chunk < chunks.size(); ++chunk) {
    const std::span words(all.data() + chunk * size, size);
    std::ranges::copy(chunks[chunk]->words, words.begin());
    s.input.frames += std::min<std::size_t>(words.back(), size / reko::frame_layers);
    s.input.wants_tracks = s.input.wants_tracks || chunks[chunk]->wants_tracks;
    s.wants_tracks.push_back(chunks[chunk]->wants_tracks);
    reko::mask_repeated_hits(words, [&](std::size_t frame) { s.repeats.emplace_back(chunk, frame); });
  }
  s.prepare();
}

std::vector<ChunkResult> Reconstructor::unpack() const {
  auto& s = state<State>();
  const auto& out = s.output();
  std::vector<ChunkResult> results(out.status.size());
  for (std::size_t chunk = 0; chunk < results.size(); ++chunk) {
    ChunkResult& result = results[chunk];
    result.status = reko::name(out.status.fault[chunk]);
    if (out.status.fault[chunk] != reko::Fault::ok) continue;
    const reko::Index first = out.decisions.offsets[chunk];
    for (reko::Index frame = first; frame < out.decisions.offsets[chunk + 1]; ++frame) {
      const auto d = out.decisions.rows.row(frame);
      result.frames.push_back(
          {d.reason, d.triplets, d.x, d.y, d.z, d.score, mev_in_gev * d.energy, mev_in_gev * d.momentum});
      for (std::size_t t = 0; s.wants_tracks[chunk] && t < d.tracks; ++t) {
        result.tracks.push_back(track_of(out.tracks[frame].row(t), s.input.chunks.frame(chunk, frame - first),
                                         s.pipeline.config.vertex.bz));
      }
      result.track_offsets.push_back(static_cast<std::uint32_t>(result.tracks.size()));
    }
  }
  for (const auto& [chunk, frame] : s.repeats) {
    if (frame < results[chunk].frames.size()) ++results[chunk].frames[frame].repeated_hits;
  }
  return results;
}

}  // namespace mu3e
