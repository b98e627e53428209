// SPDX-License-Identifier: Apache-2.0
// Takes the particles of collisions through all three detectors.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "support/toys/alice/collisions.hpp"
#include "support/toys/alice/points.hpp"
#include "support/toys/alice/readout.hpp"
#include "support/toys/alice/simulation.hpp"

namespace alice::simulation {

/// What the detectors hold before signals merge. Labels are positions in `particles`.
struct Recording {
  std::vector<TrueParticle> particles;
  RowSignals signals;
  std::vector<TruePoint> its, trd;
};

/// Apart, so that what one detector draws changes neither the particles nor the others.
struct Streams {
  common::Random *particles, *pads, *points;
};

class Recorder {
 public:
  /// For `distortions` see RowPlanes, and for `seed` and `gains` Readout. The streams must outlive this object.
  Recorder(const SimulationConfig& config, std::uint64_t seed, Streams streams,
           std::optional<Distortions> distortions = {}, std::span<const float> gains = {});

  /// The ITS and the TRD miss a collision whose delay is beyond half of their readout frame.
  void add(const Collision& collision, std::uint32_t number);
  /// Adds the noise.
  Recording finish();

 private:
  double bz_;
  Streams streams_;
  RowPlanes rows_;
  Readout readout_;
  Recording recording_;
};

SimulatedEvent triggered_event(Recording recording, int run, std::vector<TrueCollision> collisions);

}  // namespace alice::simulation
