// SPDX-License-Identifier: Apache-2.0
// What the toy's TPC does wrong: a field like that of space charge, and uneven gains.
#pragma once

#include <cstdint>
#include <vector>

#include "alice/calibration.hpp"
#include "support/toys/alice/particle.hpp"

namespace alice::simulation {

struct Distortions {
  double largest = 0;  // cm; no shift in the gas is longer

  /// The true position less the one that is read, both global. `side` is the sign of z of the pad plane that reads it.
  [[nodiscard]] Vector shift_at(const Vector& position, double side) const;
  [[nodiscard]] Vector shift_at(const Vector& position) const { return shift_at(position, position.z < 0 ? -1 : 1); }
};

/// Those of a Calibration. They spread by 10 %.
std::vector<float> make_gains(int run, std::uint64_t seed);

/// Those gains, and the shifts at 6 by 6 knots a row.
Calibration make_calibration(int run, const Distortions& distortions, std::uint64_t seed);

}  // namespace alice::simulation
