// SPDX-License-Identifier: Apache-2.0
// Mu3e's published selection in plain scalar float, on one core: cuts, triplet fit, nearest fourth hit and vertex.
// It uses neither Kokkos nor the library's kernels. Units are mm, MeV and tesla.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include <reko/vertex/keep_reason.hpp>

#include "mu3e/detector.hpp"

namespace bench {

struct PlainSelectionConfig {
  float bz = static_cast<float>(mu3e::nominal_bz);
  std::uint32_t max_triplets = 768, max_tracks = 128;  ///< a frame with more is kept
};

struct PlainFrameTrack {
  float chi2 = 0;
  int charge = 0;
  float px = 0, py = 0, pz = 0, vx = 0, vy = 0, vz = 0;
  float k = 0, sigma_k = 0, phi = 0, theta = 0;
  std::array<std::uint16_t, 4> hits{};
};

struct PlainDecision {
  reko::KeepReason reason = reko::KeepReason::none;
  std::uint32_t triplets = 0;
  float x = 0, y = 0, z = 0, score = 0, energy = 0, momentum = 0;

  [[nodiscard]] bool kept() const { return reason != reko::KeepReason::none; }
};

struct PlainChunkResult {
  std::string status = "ok";
  std::vector<PlainDecision> frames;
  std::vector<std::uint32_t> track_offsets{0};
  std::vector<PlainFrameTrack> tracks;
};

/// `words` are a chunk as reko::ChunkPacker writes it; a broken one gets the status "bad_input". A frame's vertex is
/// that of least chi2 among those that pass.
PlainChunkResult select_plainly(const PlainSelectionConfig& config, std::span<const std::uint32_t> words,
                                bool wants_tracks = false);

}  // namespace bench
