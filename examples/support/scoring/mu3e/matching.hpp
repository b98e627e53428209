// SPDX-License-Identifier: Apache-2.0
// Which track has which true particle. The score and the details both count by it.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "support/app/mu3e/event.hpp"
#include "support/scoring/mu3e/truth.hpp"

namespace mu3e {

struct ParticleMatch {
  std::size_t particle = 0;      // a position in Truth::particles
  const Track* track = nullptr;  // the first that has its first four hits, if any
};

/// `frame` counts within the chunk.
std::span<const Track> tracks_of(const ChunkResult& result, std::size_t frame);

/// One for each reconstructible particle, and none in a frame that overflowed. The tracks are those in `result`.
std::vector<ParticleMatch> match_particles(const Truth& truth, const ChunkResult& result, std::size_t frame);

}  // namespace mu3e
