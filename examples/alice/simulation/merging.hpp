// SPDX-License-Identifier: Apache-2.0
// From signals to clusters and their labels.
#pragma once

#include <vector>

#include "alice/simulation.hpp"
#include "alice/simulation/readout.hpp"

namespace alice::simulation {

/// Signals of a row that are closer than 2 pads in y and 1.2 cm in z, directly or through others, become one cluster
/// at their charge-weighted mean, rounded to 0.001 cm. Counts each particle's clusters.
SimulatedEvent merge(RowSignals signals, const Layout& layout, std::vector<TrueParticle> particles);

}  // namespace alice::simulation
