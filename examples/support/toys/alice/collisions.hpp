// SPDX-License-Identifier: Apache-2.0
// The collisions of an event, and the particles that they start.
#pragma once

#include <vector>

#include "support/toys/alice/particle.hpp"
#include "support/toys/alice/simulation.hpp"
#include "support/toys/random.hpp"

namespace alice::simulation {

struct Collision {
  Vector vertex;
  double dn_deta = 0;
  double delay = 0;  // us after the trigger
  bool triggered = false;
};

/// A collision of the system, at the trigger.
Collision draw_collision(const SimulationConfig& config, common::Random& random);

/// The triggered one is first.
std::vector<Collision> draw_collisions(const SimulationConfig& config, common::Random& random);

/// Primaries, and all secondaries but the daughters of charged particles.
std::vector<Particle> draw_particles(const Collision& collision, common::Random& random);

}  // namespace alice::simulation
