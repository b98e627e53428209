// SPDX-License-Identifier: Apache-2.0
// Proton-proton collisions, with spectra tuned to LHCb's minimum-bias simulation.
#pragma once

#include <vector>

#include "support/scoring/lhcb/truth.hpp"
#include "support/toys/lhcb/flight.hpp"
#include "support/toys/random.hpp"

namespace lhcb::simulation {

/// Appends the primary particles of one bunch crossing to `flights`, and returns its vertices.
std::vector<Vertex> collide(double pile_up, common::Random& random, std::vector<Flight>& flights);

}  // namespace lhcb::simulation
