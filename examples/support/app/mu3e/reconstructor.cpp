// SPDX-License-Identifier: Apache-2.0
// Between the host's chunks and a batch's columns.
#include <algorithm>
#include <utility>

#include <reko/raw/repeated_hits.hpp>

#include "mu3e/pipeline.hpp"
#include "support/app/mu3e/event.hpp"

namespace mu3e {
namespace {

reko::Row<reko::MomentumFields> momentum_of(const reko::Row<reko::FrameTrackFields>& fit, const reko::FrameView& frame,
                                            float bz) {
  const float* const hit = frame.coordinates + 3 * fit.hits.in_layer[0];
  const reko::Direction<float> flight{std::cos(fit.phi), std::sin(fit.phi), std::cos(fit.theta), std::sin(fit.theta)};
  const reko::TrackPoint<float> start{{hit[0], hit[1], hit[2]}, flight, fit.k};
  const float pt = reko::momentum_of_curvature(fit.k, bz) * flight.sin_theta;
  const auto along_flight = reko::helix_of(start, bz, flight.cos_phi, flight.sin_phi);
  return reko::momentum_at(reko::nearest_to_beam(along_flight, fit.phi, bz), fit.k * bz < 0 ? 1 : -1, mev_in_gev * pt);
}

struct Steps final : common::SessionSteps<Reconstructor, Pipeline, Input> {
  using SessionSteps::SessionSteps;
  std::vector<bool> wants_tracks{};
  std::vector<std::pair<std::size_t, std::size_t>> repeats{};  // the chunk and frame of each masked hit

  void pack(Events chunks) override {
    const std::size_t size = std::max(chunks.empty() ? 0 : chunks.front()->words.size(), reko::least_chunk_words);
    if (std::ranges::any_of(chunks, [size](const Chunk* chunk) { return chunk->words.size() != size; }))
      throw std::invalid_argument("a batch's chunks must have one size, of two words or more");
    const auto all = session.input(
        [&](reko::Carver<common::Host>& carver) { return carver.span<std::uint32_t>(chunks.size() * size); });
    input = {{all, static_cast<reko::Index>(size)}};
    wants_tracks.clear();
    repeats.clear();
    for (std::size_t chunk = 0; chunk < chunks.size(); ++chunk) {
      const std::span words(all.data() + chunk * size, size);
      std::ranges::copy(chunks[chunk]->words, words.begin());
      input.frames += std::min<std::size_t>(words.back(), size / reko::frame_layers);
      input.wants_tracks = input.wants_tracks || chunks[chunk]->wants_tracks;
      wants_tracks.push_back(chunks[chunk]->wants_tracks);
      reko::mask_repeated_hits(words, [&](std::size_t frame) { repeats.emplace_back(chunk, frame); });
    }
    prepare();
  }

  std::vector<ChunkResult> unpack() override {
    const Output<common::Host>& out = output();
    std::vector<ChunkResult> results(out.status.size());
    for (std::size_t chunk = 0; chunk < results.size(); ++chunk) {
      ChunkResult& result = results[chunk];
      result.status = reko::name(out.status.fault[chunk]);
      if (out.status.fault[chunk] != reko::Fault::ok) continue;
      result.frames.append(out.decisions[chunk]);
      reko::convert_units(result.frames, {.momentum = reko::UnitSystem::mev});
      result.repeated_hits.resize(result.frames.size());
      for (std::size_t frame = 0; frame < result.frames.size(); ++frame) {
        if (wants_tracks[chunk]) result.tracks.append(out.tracks[out.decisions.offsets[chunk] + frame]);
        for (std::size_t t = result.momenta.size(); t < result.tracks.size(); ++t)
          result.momenta.push_back(momentum_of(
              result.tracks[t], input.chunks.frame(chunk, static_cast<reko::Index>(frame)), pipeline.config.vertex.bz));
        result.track_offsets.push_back(static_cast<std::uint32_t>(result.tracks.size()));
      }
    }
    for (const auto& [chunk, frame] : repeats) {
      if (frame < results[chunk].frames.size()) ++results[chunk].repeated_hits[frame];
    }
    return results;
  }
};

}  // namespace

std::unique_ptr<Reconstructor> make_reconstructor(const common::Stream& stream, const Settings& settings) {
  return std::make_unique<Steps>(stream, settings);
}

}  // namespace mu3e
