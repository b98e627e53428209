// SPDX-License-Identifier: Apache-2.0
// A charged particle's way through the field and the material. It knows nothing of rows or pads.
#pragma once

#include <optional>
#include <vector>

#include "support/toys/alice/particle.hpp"
#include "support/toys/random.hpp"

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
  /// Where `level`, a function of position with opposite signs at the two ends, is 0.
  template <class Level>
  [[nodiscard]] double share_at_zero(const Level& level) const {
    const bool starts_below = level(from) < 0;
    double low = 0, high = 1;
    for (int round = 0; round < 20; ++round) {
      const double middle = (low + high) / 2;
      ((level(position(middle)) < 0) == starts_below ? low : high) = middle;
    }
    return (low + high) / 2;
  }
};

/// Follows `particle` until it leaves the TPC, stops or decays, and replaces `path`. Returns its charged daughter, if
/// it decays. `bz` is in tesla.
std::optional<Particle> fly(const Particle& particle, double bz, common::Random& random, std::vector<Step>& path);

struct TrdPassage {
  int plane = 0;
  Vector position;
  bool by_daughter = false;  // the particle has decayed beyond the TPC
};

/// Goes on from the `last` step of a particle that has not decayed, if it leaves through the TPC's outer wall, until it
/// stops or turns back. Replaces `passages`; planes have no ends here.
void fly_through_trd(Particle particle, const Step& last, double bz, common::Random& random,
                     std::vector<TrdPassage>& passages);

}  // namespace alice::simulation
