// SPDX-License-Identifier: Apache-2.0
// A charged particle's way through the field and the material. It knows nothing of rows or pads.
#pragma once

#include <optional>
#include <vector>

#include "alice/simulation/particle.hpp"
#include "common/random.hpp"

namespace alice::simulation {

/// A smooth piece of a path. It turns by 0.3 at most; scattering and energy loss act between steps.
struct Step {
  Vector from, to;
  Vector from_direction, to_direction;
  double length = 0;
  double momentum = 0;
  double beta_gamma = 0;

  /// For a share of the length from 0 to 1, by cubic Hermite interpolation.
  [[nodiscard]] Vector position(double share) const {
    const double rest = 1 - share;
    return from + share * share * (3 - 2 * share) * (to - from) +
           length * share * rest * (rest * from_direction - share * to_direction);
  }
  [[nodiscard]] Vector direction(double share) const {
    const double rest = 1 - share;
    return 6 * share * rest / length * (to - from) + rest * (1 - 3 * share) * from_direction +
           share * (3 * share - 2) * to_direction;
  }
};

/// Follows `particle` until it leaves the TPC, stops or decays, and replaces `path`. Returns its charged daughter, if
/// it decays. `bz` is in tesla.
std::optional<Particle> fly(const Particle& particle, double bz, common::Random& random, std::vector<Step>& path);

}  // namespace alice::simulation
