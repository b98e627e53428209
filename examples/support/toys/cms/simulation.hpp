// SPDX-License-Identifier: Apache-2.0
// A toy of the strip tracker's output. It draws hits module by module, at the rates, widths and charges of a top-pair
// event at pile-up 70 in CMS's own simulation. There are no tracks.
#pragma once

#include <cstdint>

#include "support/app/cms/event.hpp"
#include "support/scoring/cms/truth.hpp"

namespace cms {

inline constexpr double max_pile_up = 1000;

/// Every module cabled, with noise for each strip, a gain for each APV, and about 0.6 % of bad strips.
Conditions simulate_conditions(std::uint64_t seed);

struct SimulatedEvent {
  DigiEvent digis;  // has every module of the conditions, in their order
  Truth truth;
};

/// `pile_up` is the mean number of collisions beside the hard one. The conditions' modules must have a part_of().
SimulatedEvent simulate_event(const Conditions& conditions, double pile_up, std::uint64_t seed, std::uint32_t index);

}  // namespace cms
