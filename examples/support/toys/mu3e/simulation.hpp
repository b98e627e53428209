// SPDX-License-Identifier: Apache-2.0
// A toy of Mu3e's central station: muon decays on the target, followed through all their turns. It shares no
// mathematics with the reconstruction.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "mu3e/detector.hpp"
#include "support/app/mu3e/event.hpp"
#include "support/app/mu3e/frame.hpp"
#include "support/scoring/mu3e/truth.hpp"

namespace mu3e {

struct SimulationConfig {
  double rate = 1e8;       // muon stops a second
  double signal = 0;       // the share of frames that also hold one decay to three electrons
  double bz = nominal_bz;  // tesla; not 0
  double tails = 0;        // the share of deflections that are three times wider
  double efficiency = 1;   // that a crossing gives a hit
  double noise = 0;        // mean hits a frame, uniform over the pixels
};

struct SimulatedFrame {
  Frame hits;  // in random order within a layer
  Truth truth;
};

/// Depends on its arguments alone.
SimulatedFrame simulate_frame(const SimulationConfig& config, std::uint64_t seed, std::uint64_t index);

struct SimulatedChunks {
  std::vector<Chunk> chunks;
  std::vector<Truth> truths;  // of each frame, through all the chunks
};

/// The frames from index `first` on. Throws std::invalid_argument if one is too large for a chunk of `words`.
SimulatedChunks simulate_chunks(const SimulationConfig& config, std::uint64_t seed, std::uint64_t first,
                                std::size_t frames, std::size_t words = default_chunk_words);

}  // namespace mu3e
