// SPDX-License-Identifier: Apache-2.0
// Which track has which true particle. The score and the details both count by it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "support/app/alice/event.hpp"
#include "support/scoring/alice/truth.hpp"

namespace alice {

struct ParticleMatch {
  std::uint32_t particle = 0;                     // a position in Truth::particles
  std::uint32_t good = 0, fake = 0;               // tracks with its label
  std::size_t longest = 0, longest_clusters = 0;  // of the good tracks
  bool is_findable = false, is_in_headline = false;
  bool is_on_ramp = false;  // and then it counts only for Score::ramps
};

/// One for each particle that Score counts, in the order of `truth`.
std::vector<ParticleMatch> match_particles(const Truth& truth, const EventResult& result);

}  // namespace alice
