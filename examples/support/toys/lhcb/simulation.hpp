// SPDX-License-Identifier: Apache-2.0
// A fast simulation of minimum-bias collisions in the VELO. It shares no code with the reconstruction.
#pragma once

#include <cstdint>
#include <vector>

#include "lhcb/detector.hpp"
#include "support/app/lhcb/event.hpp"
#include "support/scoring/lhcb/truth.hpp"

namespace lhcb {

/// Goes into the manifest. Raise it with any change that gives other events for the same seed.
inline constexpr int generator_version = 2;

/// The defaults give the occupancy of LHCb's own minimum-bias simulation.
struct SimulationConfig {
  double pile_up = 6;            // mean number of collisions in an event; there is always at least one
  double noise_pixels = 8;       // mean number in an event
  double hit_efficiency = 0.99;  // chance that a sensor sees a particle that crosses it
  int bank_version = 2;          // 2 to 4
  bool retina = false;           // the banks have the clusters, to a quarter or an eighth of a pixel
};

/// Throws std::invalid_argument for a configuration out of range.
void validate(const SimulationConfig& config);

struct SimulatedEvent {
  RawEvent raw;
  Truth raw_truth;                      // every particle that left a cluster, with channel IDs
  HitEvent hits;                        // the clusters of `raw`, in order of sensor
  Truth hit_truth;                      // the same particles, with positions in `hits`
  std::vector<std::uint32_t> channels;  // the channel ID of each hit
  /// For each vertex, its own reconstructible particles with 2 < eta < 5 and p > 3 GeV, not counting their descendants.
  std::vector<std::int32_t> fast_primaries;
};

/// Depends on its arguments alone, so events can be made in any order and on any thread. The sensors must lie across
/// the beam. Throws as `validate` does.
SimulatedEvent simulate_event(const SimulationConfig& config, const Geometry& geometry, std::uint64_t seed,
                              std::uint64_t index);

}  // namespace lhcb
