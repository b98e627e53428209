// SPDX-License-Identifier: Apache-2.0
// Particles and their two-body decays, in the global frame. Units are cm and GeV.
#pragma once

#include <cmath>
#include <utility>

#include "alice/detector.hpp"
#include "support/scoring/alice/truth.hpp"
#include "support/toys/random.hpp"

namespace alice::simulation {

struct Vector {
  double x = 0, y = 0, z = 0;

  [[nodiscard]] double length() const { return std::sqrt(x * x + y * y + z * z); }
  [[nodiscard]] double transverse() const { return std::sqrt(x * x + y * y); }
  [[nodiscard]] Vector unit() const { return 1 / length() * *this; }

  friend Vector operator+(const Vector& a, const Vector& b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
  friend Vector operator-(const Vector& a, const Vector& b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
  friend Vector operator*(double factor, const Vector& a) { return {factor * a.x, factor * a.y, factor * a.z}; }
  friend double dot(const Vector& a, const Vector& b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
  friend Vector cross(const Vector& a, const Vector& b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
  }
};

/// On the side of positive z.
inline int sector_at(const Vector& global) {
  const auto signed_sector = static_cast<int>(std::floor(std::atan2(global.y, global.x) / sector_angle));
  return (signed_sector + sectors_per_side) % sectors_per_side;
}

/// The sign of the z that a sector reads.
constexpr double side_of(int sector) { return sector < sectors_per_side ? 1 : -1; }

/// About the beam. A sector's alpha takes a vector from its frame to the global one.
inline Vector turned(const Vector& a, double angle) {
  const double c = std::cos(angle), s = std::sin(angle);
  return {c * a.x - s * a.y, s * a.x + c * a.y, a.z};
}

struct Particle {
  Vector position, momentum;
  int charge = 0;
  Species species = Species::pion;
  Origin origin = Origin::primary;
};

inline Vector any_direction(common::Random& random) {
  const double z = random.uniform(-1, 1), phi = random.angle(), across = std::sqrt(1 - z * z);
  return {across * std::cos(phi), across * std::sin(phi), z};
}

/// The momenta of two daughters, isotropic in their parent's frame.
inline std::pair<Vector, Vector> decay(const Vector& momentum, double mass, double first_mass, double second_mass,
                                       common::Random& random) {
  const double rest_energy = (mass * mass + first_mass * first_mass - second_mass * second_mass) / (2 * mass);
  const Vector at_rest = std::sqrt(rest_energy * rest_energy - first_mass * first_mass) * any_direction(random);
  const double energy = std::hypot(momentum.length(), mass);
  const Vector first = at_rest + (dot(at_rest, momentum) / (energy + mass) + rest_energy) / mass * momentum;
  return {first, momentum - first};
}

}  // namespace alice::simulation
