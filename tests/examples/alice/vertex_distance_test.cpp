// SPDX-License-Identifier: Apache-2.0
#include <cmath>

#include "support/catch.hpp"
#include "support/scoring/alice/reference.hpp"

namespace alice {
namespace {

TEST_CASE("The distance at the vertex is from ALICE's point to our helix") {
  // A radius of 100 cm, turning left from the x axis.
  const reko::Row<reko::MomentumFields> ours{1, 0.149896229F, 0, 0.149896229F / 2, 0, 0, 1};
  const auto distance = [&](double across, double along_z) {
    const double arc = 20, radius = 100 + across;
    return distance_at_vertex({.charge = 1,
                               .x = radius * std::sin(arc / 100),
                               .y = 100 - radius * std::cos(arc / 100),
                               .z = 1 + arc / 2 + along_z,
                               .bz = -0.5},
                              ours);
  };
  CHECK(distance(0, 0) < 1e-5);
  CHECK(std::abs(distance(0.3, -0.4) - 0.5) < 1e-5);
}

}  // namespace
}  // namespace alice
