// SPDX-License-Identifier: Apache-2.0
// Which track has which true particle. The score and the details both count by it.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "support/app/mu3e/event.hpp"
#include "support/scoring/mu3e/truth.hpp"

namespace mu3e {

struct ParticleMatch {
  std::size_t particle = 0;          // a position in Truth::particles
  std::optional<std::size_t> track;  // the chunk's first that has its first four hits
};

/// One for each reconstructible particle, and none in a frame that overflowed. `frame` counts within the chunk.
std::vector<ParticleMatch> match_particles(const Truth& truth, const ChunkResult& result, std::size_t frame);

}  // namespace mu3e
