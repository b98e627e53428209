// SPDX-License-Identifier: Apache-2.0
// Proton-proton collisions, with spectra tuned to LHCb's minimum-bias simulation.
#pragma once

#include <vector>

#include "common/random.hpp"
#include "lhcb/simulation/flight.hpp"
#include "lhcb/truth.hpp"

namespace lhcb::simulation {

/// Appends the primary particles of one bunch crossing to `flights`, and returns its vertices.
std::vector<Vertex> collide(double pile_up, common::Random& random, std::vector<Flight>& flights);

}  // namespace lhcb::simulation
