// SPDX-License-Identifier: Apache-2.0
#include "support/toys/lhcb/simulation.hpp"

#include <algorithm>
#include <bitset>
#include <cmath>
#include <stdexcept>
#include <string>
#include <utility>

#include "support/io/text.hpp"
#include "support/toys/lhcb/collisions.hpp"
#include "support/toys/lhcb/readout.hpp"
#include "support/toys/lhcb/transport.hpp"
#include "support/toys/random.hpp"

namespace lhcb {
namespace {

using simulation::Flight;

void require_within(const char* name, double value, double least, double most) {
  if (!(value >= least && value <= most)) {
    throw std::invalid_argument(std::string("the ") + name + " must be from " + common::number_text(least) + " to " +
                                common::number_text(most) + ", not " + common::number_text(value));
  }
}

/// The detectors behind the magnet are not simulated: they see a share of the fast particles in their acceptance.
bool reaches_scifi(const Particle& particle, common::Random& random) {
  const double turn_on = std::clamp((static_cast<double>(particle.p) - 1400) / 1500, 0.0, 1.0);
  return particle.eta > 1.9F && particle.eta < 5.1F && random.chance(0.76 * turn_on);
}

bool is_fast_and_forward(const Particle& particle) {
  return particle.has_velo && particle.eta > 2 && particle.eta < 5 && particle.p > 3000;
}

Particle describe(const Flight& flight, std::vector<std::uint32_t> hits, const HitEvent& event,
                  common::Random& random) {
  const double sine = std::hypot(flight.direction.x, flight.direction.y);
  std::bitset<module_count> modules;
  for (const std::uint32_t hit : hits) {
    modules.set(event.modules[hit]);
  }
  Particle particle;
  particle.pid = flight.pid;
  particle.p = static_cast<float>(flight.momentum);
  particle.pt = static_cast<float>(flight.momentum * sine);
  particle.eta = static_cast<float>(std::asinh(flight.direction.z / sine));
  particle.phi = static_cast<float>(std::atan2(flight.direction.y, flight.direction.x));
  particle.has_velo = modules.count() >= 3;
  particle.has_scifi = reaches_scifi(particle, random);
  particle.has_ut = particle.has_scifi;
  particle.is_down = particle.has_scifi;
  particle.is_long = particle.has_velo && particle.has_scifi;
  particle.from_strange = flight.from_strange;
  particle.hits = std::move(hits);
  return particle;
}

}  // namespace

void validate(const SimulationConfig& config) {
  require_within("pile-up", config.pile_up, 0, 1000);
  require_within("number of noise pixels", config.noise_pixels, 0, 1e6);
  require_within("hit efficiency", config.hit_efficiency, 0, 1);
  require_within("bank version", config.bank_version, 2, 4);
}

SimulatedEvent simulate_event(const SimulationConfig& config, const Geometry& geometry, std::uint64_t seed,
                              std::uint64_t index) {
  validate(config);
  common::Random random(seed, index);
  SimulatedEvent event;
  std::vector<Flight> flights;
  event.hit_truth.vertices = simulation::collide(config.pile_up, random, flights);
  const std::size_t primaries = flights.size();
  event.fast_primaries.resize(event.hit_truth.vertices.size());

  simulation::Sensors sensors(geometry, config.hit_efficiency);
  simulation::transport(flights, sensors, random);
  sensors.add_noise(config.noise_pixels, random);
  const std::vector<simulation::LitPixel> pixels = sensors.take_pixels();

  simulation::Clusters clusters = simulation::find_clusters(pixels, geometry, flights.size());
  event.raw = config.retina ? simulation::pack_retina_banks(clusters, config.bank_version)
                            : simulation::pack_banks(pixels, config.bank_version);
  event.hits = std::move(clusters.hits);
  event.channels = std::move(clusters.channels);

  for (std::size_t i = 0; i < flights.size(); ++i) {
    if (!clusters.of_particle[i].empty()) {
      Particle particle = describe(flights[i], std::move(clusters.of_particle[i]), event.hits, random);
      particle.key = static_cast<std::uint32_t>(i);
      event.hit_truth.vertices[flights[i].collision].tracks += particle.has_velo ? 1 : 0;
      event.fast_primaries[flights[i].collision] += i < primaries && is_fast_and_forward(particle) ? 1 : 0;
      event.hit_truth.particles.push_back(std::move(particle));
    }
  }
  event.raw_truth = event.hit_truth;
  for (Particle& particle : event.raw_truth.particles) {
    for (std::uint32_t& hit : particle.hits) {
      hit = event.channels[hit];
    }
  }
  return event;
}

}  // namespace lhcb
