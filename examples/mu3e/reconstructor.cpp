// SPDX-License-Identifier: Apache-2.0
#include "mu3e/reconstructor.hpp"

#include <array>
#include <utility>

#include <reko/raw/repeated_hits.hpp>

#include "common/batch_buffers.hpp"
#include "common/room.hpp"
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

struct Reconstructor::State final : common::BatchBuffers<Sizes, Input, Output> {
  reko::FrameSelectionConfig config;
  std::vector<bool> wants_tracks{};
  std::vector<std::pair<std::size_t, std::size_t>> repeats{};  // the chunk and frame of each masked hit
  // For each word. The number of frames is known, and tracks are as at 1e8 stops/s.
  std::array<common::Room<Capacities>, 2> rooms{
      {{&Capacities::frames, reko::Quantity::frames, 0, 0}, {&Capacities::tracks, reko::Quantity::tracks, 0.09, 64}}};

  State(const common::Stream& stream, const Settings& settings)
      : BatchBuffers(stream, "mu3e"),
        config(selection_of(settings.published ? published_settings(settings.bz) : settings)) {}

  void lay_out_outputs() override {
    output.lay_out(sizes, workspace_bytes(exec, config, sizes), [](auto& /*carver*/) {});
  }

  void add_room() override {
    for (auto& room : rooms) room.grow(output.host().status, input.host().words.size(), sizes.room);
  }

  void reconstruct(const common::StageObserver& after_stage) const override {
    mu3e::reconstruct(exec, config, input.device(), output.device(), output.workspace(), after_stage);
  }
};

Reconstructor::Reconstructor(common::Stream& stream, const Settings& settings)
    : common::Reconstructor<Capacities>(std::make_unique<State>(stream, settings)) {}

void Reconstructor::pack(std::span<const Chunk* const> chunks, const std::optional<Capacities>& capacities) {
  State& s = buffers<State>();
  Sizes sizes{.chunks = chunks.size(), .room = {}};
  if (!chunks.empty()) sizes.chunk_words = std::max(chunks.front()->words.size(), reko::least_chunk_words);
  s.wants_tracks.clear();
  for (const Chunk* chunk : chunks) {
    if (chunk->words.size() != sizes.chunk_words)
      throw std::invalid_argument("a batch's chunks must have one size, of two words or more");
    sizes.room.frames += std::min<std::size_t>(chunk->words.back(), sizes.chunk_words / reko::frame_layers);
    sizes.with_tracks = sizes.with_tracks || chunk->wants_tracks;
    s.wants_tracks.push_back(chunk->wants_tracks);
  }
  sizes.room.tracks = s.rooms[1].for_input(sizes.chunks * sizes.chunk_words);
  if (capacities) sizes.room = *capacities;
  s.sizes = sizes;
  s.input.lay_out(sizes);
  s.repeats.clear();
  for (std::size_t chunk = 0; chunk < chunks.size(); ++chunk) {
    const std::span words(s.input.host().words.data() + chunk * sizes.chunk_words, sizes.chunk_words);
    std::ranges::copy(chunks[chunk]->words, words.begin());
    reko::mask_repeated_hits(words, [&](std::size_t frame) { s.repeats.emplace_back(chunk, frame); });
  }
  s.lay_out_outputs();
}

std::vector<ChunkResult> Reconstructor::unpack() const {
  const State& s = buffers<State>();
  const auto& out = s.output.host();
  std::vector<ChunkResult> results(s.sizes.chunks);
  for (std::size_t chunk = 0; chunk < results.size(); ++chunk) {
    ChunkResult& result = results[chunk];
    result.status = reko::name(out.status.fault[chunk]);
    if (out.status.fault[chunk] != reko::Fault::ok) continue;
    const reko::Index first = out.frame_offsets[chunk];
    for (reko::Index frame = first; frame < out.frame_offsets[chunk + 1]; ++frame) {
      const auto d = out.decisions.row(frame);
      result.frames.push_back(
          {d.reason, d.triplets, d.x, d.y, d.z, d.score, mev_in_gev * d.energy, mev_in_gev * d.momentum});
      for (std::size_t t = 0; s.wants_tracks[chunk] && t < d.tracks; ++t) {
        result.tracks.push_back(
            track_of(out.tracks[frame].row(t), s.input.host().chunks.frame(chunk, frame - first), s.config.vertex.bz));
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
