// SPDX-License-Identifier: Apache-2.0
// What the selection reads and returns for one chunk of frames, in host memory. Units are mm and MeV.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include <reko/vertex/keep_reason.hpp>

namespace mu3e {

struct Chunk {
  std::vector<std::uint32_t> words;  // as reko::ChunkPacker writes them, or broken; at least two
  bool wants_tracks = false;         // a batch in which any chunk does takes a second pass, which lists its tracks
};

struct Track {
  float chi2 = 0;  // with 3 degrees of freedom
  int charge = 0;
  float px = 0, py = 0, pz = 0;  // where the helix comes nearest to the beam
  float vx = 0, vy = 0, vz = 0;
  float k = 0, sigma_k = 0;             // the signed curvature in space, 1/mm
  float phi = 0, theta = 0;             // at the first hit
  std::array<std::uint16_t, 4> hits{};  // by layer: positions among the frame's hits, in the chunk's order

  friend bool operator==(const Track&, const Track&) = default;
};

struct Decision {
  reko::KeepReason reason = reko::KeepReason::none;
  std::uint32_t triplets = 0;  // that passed the cuts
  // Of the best vertex, if that is the reason.
  float x = 0, y = 0, z = 0, score = 0, energy = 0, momentum = 0;
  std::uint32_t repeated_hits = 0;  // which the selection did not see

  [[nodiscard]] bool kept() const { return reason != reko::KeepReason::none; }
  friend bool operator==(const Decision&, const Decision&) = default;
};

/// A flagged chunk has no frames. A frame that is kept for any reason but a vertex has no tracks.
struct ChunkResult {
  std::string status = "ok";  // or the name of the fault
  std::vector<Decision> frames;
  std::vector<std::uint32_t> track_offsets{0};  // one more than there are frames; all 0 unless it wanted tracks
  std::vector<Track> tracks;

  friend bool operator==(const ChunkResult&, const ChunkResult&) = default;
};

}  // namespace mu3e
