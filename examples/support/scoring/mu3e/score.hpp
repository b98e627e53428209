// SPDX-License-Identifier: Apache-2.0
// Decisions and tracks against truth.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

#include "support/app/mu3e/event.hpp"
#include "support/app/rates.hpp"
#include "support/app/report.hpp"
#include "support/scoring/mu3e/truth.hpp"

namespace mu3e {

/// Frames, and how many were kept. "Overflow" is any reason but a vertex.
struct KeptFrames {
  std::uint64_t frames = 0, by_vertex = 0, by_overflow = 0;

  [[nodiscard]] double share() const { return common::ratio(by_vertex + by_overflow, frames); }
  [[nodiscard]] double vertex_share() const { return common::ratio(by_vertex, frames); }
  [[nodiscard]] double overflow_share() const { return common::ratio(by_overflow, frames); }
  void merge(auto& merger) { merger.sum(frames, by_vertex, by_overflow); }
};

/// Reconstructible particles in frames that did not overflow, and those of which a track has exactly the first four
/// hits.
struct FoundParticles {
  std::uint64_t reconstructible = 0, found = 0;

  [[nodiscard]] double efficiency() const { return common::ratio(found, reconstructible); }
  void merge(auto& merger) { merger.sum(reconstructible, found); }
};

struct Score {
  bool has_tracks = true;  // false if the chunks did not want them: nothing about tracks is then counted

  std::uint64_t frames = 0, hits = 0, triplets = 0, tracks = 0;
  std::uint64_t frames_with_signal = 0;
  KeptFrames signal;    // frames with a signal decay whose three particles are reconstructible
  KeptFrames ordinary;  // frames with no signal decay
  FoundParticles all_particles, signal_particles;
  double momentum_error_sum = 0, momentum_error_squares = 0;  // of fitted / true - 1, over the found particles

  /// `frame` counts within the chunk.
  void add(const Truth& truth, const ChunkResult& result, std::size_t frame);
  /// With a truth for each frame of the results.
  void add(std::span<const Truth> truths, std::span<const ChunkResult> results);
  void merge(auto& merger) {
    merger.sum(frames, hits, triplets, tracks, frames_with_signal, signal, ordinary, all_particles, signal_particles,
               momentum_error_sum, momentum_error_squares);
  }

  [[nodiscard]] double momentum_bias() const;
  /// The standard deviation, with no cut on the tails.
  [[nodiscard]] double momentum_resolution() const;

  [[nodiscard]] std::string describe() const;
  void add_to(common::Report& report) const;
};

}  // namespace mu3e
