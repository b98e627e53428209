// SPDX-License-Identifier: Apache-2.0
// The particles of one proton collision, and their way through a detector. Units are mm and GeV.
#pragma once

#include <cstdint>
#include <vector>

#include "support/scoring/silicon/truth.hpp"
#include "support/toys/surfaces/flight.hpp"

namespace silicon {

struct Flight {
  Particle particle;
  std::vector<surfaces::Crossing> crossings;
};

/// The charged particles of collision `number`, which is from 1 to 4095.
std::vector<Flight> collide(const surfaces::Setup& setup, const surfaces::Vector& at, std::uint64_t number,
                            common::Random& random);

}  // namespace silicon
