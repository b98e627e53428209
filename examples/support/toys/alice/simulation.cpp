// SPDX-License-Identifier: Apache-2.0
#include "support/toys/alice/simulation.hpp"

#include <utility>
#include <vector>

#include "support/toys/alice/recorder.hpp"

namespace alice {

SimulatedEvent simulate_event(const SimulationConfig& config, std::uint64_t seed, std::uint64_t index) {
  constexpr std::uint64_t point_stream = 0x706F696E7473;
  common::Random random(seed, index), for_points(seed ^ point_stream, index);
  simulation::Recorder recorder(config, seed, {&random, &random, &for_points});
  std::vector<TrueCollision> collisions;
  for (const simulation::Collision& collision : simulation::draw_collisions(config, random)) {
    recorder.add(collision, static_cast<std::uint32_t>(collisions.size()));
    collisions.push_back({collision.delay, static_cast<float>(collision.vertex.z)});
  }
  return simulation::triggered_event(recorder.finish(), config.run, std::move(collisions));
}

}  // namespace alice
