// SPDX-License-Identifier: Apache-2.0
// Particles through the modules and the foil that parts them from the beam. There is no magnetic field.
#pragma once

#include <vector>

#include "support/toys/lhcb/flight.hpp"
#include "support/toys/lhcb/sensors.hpp"
#include "support/toys/random.hpp"

namespace lhcb::simulation {

/// Follows every particle, appending secondaries and following them too. Each entry keeps its state at birth, and its
/// index names it to `sensors`.
void transport(std::vector<Flight>& flights, Sensors& sensors, common::Random& random);

}  // namespace lhcb::simulation
