// SPDX-License-Identifier: Apache-2.0
#include "alice/simulation.hpp"

#include <cmath>
#include <vector>

#include "alice/simulation/collisions.hpp"
#include "alice/simulation/flight.hpp"
#include "alice/simulation/merging.hpp"
#include "alice/simulation/readout.hpp"
#include "alice/simulation/rows.hpp"

namespace alice {
namespace {

using namespace simulation;

TrueParticle truth_of(const Particle& particle, bool piled_up) {
  const Vector& p = particle.momentum;
  return {.pt = static_cast<float>(p.transverse()),
          .eta = static_cast<float>(std::asinh(p.z / p.transverse())),
          .phi = static_cast<float>(std::atan2(p.y, p.x)),
          .vx = static_cast<float>(particle.position.x),
          .vy = static_cast<float>(particle.position.y),
          .vz = static_cast<float>(particle.position.z),
          .charge = static_cast<std::int8_t>(particle.charge),
          .species = particle.species,
          .origin = particle.origin,
          .piled_up = piled_up};
}

}  // namespace

SimulatedEvent simulate_event(const SimulationConfig& config, std::uint64_t seed, std::uint64_t index) {
  common::Random random(seed, index);
  const RowPlanes rows(layout_of_run(config.run));
  Readout readout(config.run, seed);
  std::vector<TrueParticle> particles;
  std::vector<Step> path;
  std::vector<Crossing> crossings;
  for (const Collision& collision : draw_collisions(config, random)) {
    std::vector<Particle> born = draw_particles(collision, random);
    for (std::size_t i = 0; i < born.size(); ++i) {
      const auto label = static_cast<std::uint32_t>(particles.size());
      particles.push_back(truth_of(born[i], !collision.triggered));
      if (const auto daughter = fly(born[i], config.bz, random, path)) born.push_back(*daughter);
      rows.cross(path, crossings);
      if (!crossings.empty()) particles.back().inner_pt = static_cast<float>(crossings.front().pt);
      for (const Crossing& crossing : crossings) readout.add(crossing, collision.delay, label, random);
    }
  }
  readout.add_noise(random);
  return merge(readout.take_signals(), layout_of_run(config.run), std::move(particles));
}

}  // namespace alice
