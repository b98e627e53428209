// SPDX-License-Identifier: Apache-2.0
// Between the host's chunks and a batch's columns.
#include <algorithm>
#include <utility>

#include <reko/raw/repeated_hits.hpp>

#include "mu3e/pipeline.hpp"
#include "support/app/mu3e/event.hpp"
#include "support/io/parallel.hpp"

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
  struct Packed {
    bool wants_tracks = false;
    std::vector<std::size_t> repeats{};  // the frame of each masked hit
  };
  std::vector<Packed> packed_chunks{};

  void pack(Events chunks) override {
    const std::size_t size = std::max(chunks.empty() ? 0 : chunks.front()->words.size(), reko::least_chunk_words);
    if (std::ranges::any_of(chunks, [size](const Chunk* chunk) { return chunk->words.size() != size; }))
      throw std::invalid_argument("a batch's chunks must have one size, of two words or more");
    const auto all = session.input(
        [&](reko::Carver<common::Host>& carver) { return carver.span<std::uint32_t>(chunks.size() * size); });
    input = {{all, static_cast<reko::Index>(size)}};
    packed_chunks.assign(chunks.size(), {});
    common::for_each_index(chunks.size(), [&](std::size_t chunk) {
      const std::span words(all.data() + chunk * size, size);
      std::ranges::copy(chunks[chunk]->words, words.begin());
      packed_chunks[chunk].wants_tracks = chunks[chunk]->wants_tracks;
      reko::mask_repeated_hits(words, [&](std::size_t frame) { packed_chunks[chunk].repeats.push_back(frame); });
    });
    for (const Chunk* chunk : chunks) {
      input.frames += std::min<std::size_t>(chunk->words.back(), size / reko::frame_layers);
      input.wants_tracks = input.wants_tracks || chunk->wants_tracks;
    }
    prepare();
  }

  std::vector<ChunkResult> unpack() override {
    const Output<common::Host>& out = output();
    std::vector<ChunkResult> results(out.status.size());
    common::for_each_index(results.size(), [&](std::size_t chunk) { unpack_chunk(out, chunk, results[chunk]); });
    return results;
  }

  void unpack_chunk(const Output<common::Host>& out, std::size_t chunk, ChunkResult& result) const {
    result.status = reko::name(out.status.fault[chunk]);
    if (out.status.fault[chunk] != reko::Fault::ok) return;
    result.frames.append(out.decisions[chunk]);
    reko::convert_units(result.frames, {.momentum = reko::UnitSystem::mev});
    result.repeated_hits.resize(result.frames.size());
    for (const std::size_t frame : packed_chunks[chunk].repeats) {
      if (frame < result.frames.size()) ++result.repeated_hits[frame];
    }
    result.track_offsets.resize(result.frames.size() + 1);
    if (!packed_chunks[chunk].wants_tracks) return;
    for (std::size_t frame = 0; frame < result.frames.size(); ++frame) {
      result.tracks.append(out.tracks[out.decisions.offsets[chunk] + frame]);
      for (std::size_t t = result.momenta.size(); t < result.tracks.size(); ++t)
        result.momenta.push_back(momentum_of(
            result.tracks[t], input.chunks.frame(chunk, static_cast<reko::Index>(frame)), pipeline.config.vertex.bz));
      result.track_offsets[frame + 1] = static_cast<std::uint32_t>(result.tracks.size());
    }
  }
};

}  // namespace

std::unique_ptr<Reconstructor> make_reconstructor(const common::Stream& stream, const Settings& settings) {
  return std::make_unique<Steps>(stream, settings);
}

}  // namespace mu3e
