// SPDX-License-Identifier: Apache-2.0
// Particles from a few collisions in a constant field, in double, and their hits on cylinders, discs or sectors'
// planes.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <random>
#include <vector>

#include <reko/event.hpp>

#include "support/device.hpp"

namespace reko::test {

struct ToyParticle {
  double x, y, z, phi, tan_dip, q_over_pt;

  /// After this path in the xy plane.
  [[nodiscard]] ToyParticle moved(double path, double bz) const {
    const double turn = -0.299792458e-3 * bz * q_over_pt * path;
    const double chord = std::abs(turn) < 1e-12 ? path : path * std::sin(turn / 2) / (turn / 2);
    return {x + chord * std::cos(phi + turn / 2),
            y + chord * std::sin(phi + turn / 2),
            z + tan_dip * path,
            phi + turn,
            tan_dip,
            q_over_pt};
  }

  /// Where past(particle) turns true, on a path from `low` to `high`.
  template <class Past>
  [[nodiscard]] ToyParticle moved_to(const Past& past, double bz, double low = 0, double high = 1500) const {
    for (int step = 0; step < 60; ++step) (past(moved((low + high) / 2, bz)) ? high : low) = (low + high) / 2;
    return moved(high, bz);
  }

  /// d0, z0, phi, theta and q/p about the line through (beam_x, beam_y).
  [[nodiscard]] std::array<double, 5> perigee(double bz, double beam_x, double beam_y) const {
    const auto leaves = [&](const ToyParticle& p) {
      return (p.x - beam_x) * std::cos(p.phi) + (p.y - beam_y) * std::sin(p.phi) > 0;
    };
    const ToyParticle p = moved_to(leaves, bz, -400, 100);
    return {(p.y - beam_y) * std::cos(p.phi) - (p.x - beam_x) * std::sin(p.phi), p.z, p.phi, std::atan2(1, tan_dip),
            q_over_pt / std::hypot(1, tan_dip)};
  }
};

inline double gauss(Random& random, double sigma) { return sigma * std::normal_distribution<double>()(random); }

/// The perigee's parameters less the true ones.
inline std::array<double, 5> residuals_of(const Row<PerigeeFields>& found, const std::array<double, 5>& truth) {
  return {found.d0 - truth[0], found.z0 - truth[1], std::remainder(found.phi - truth[2], 2 * std::numbers::pi),
          found.theta - truth[3], found.q_over_p - truth[4]};
}

}  // namespace reko::test
