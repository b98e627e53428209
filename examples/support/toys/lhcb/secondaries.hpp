// SPDX-License-Identifier: Apache-2.0
// The processes that make new particles. Each appends them to `flights`, which `parent` must not be an element of.
#pragma once

#include <vector>

#include "support/toys/lhcb/flight.hpp"
#include "support/toys/random.hpp"

namespace lhcb::simulation {

/// Flies a K-short or a Lambda to its decay into two charged particles.
void decay(const Flight& parent, common::Random& random, std::vector<Flight>& flights);

/// Turns a photon into an electron pair where it is.
void convert(const Flight& parent, common::Random& random, std::vector<Flight>& flights);

/// Ends a hadron in a nucleus where it is.
void interact(const Flight& parent, common::Random& random, std::vector<Flight>& flights);

/// Knocks out an electron that is fast enough to leave the material.
void emit_delta_ray(const Flight& parent, common::Random& random, std::vector<Flight>& flights);

}  // namespace lhcb::simulation
