// SPDX-License-Identifier: Apache-2.0
// A simulated particle. Units are mm and MeV.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdlib>

namespace lhcb::simulation {

struct Vector {
  double x = 0, y = 0, z = 0;

  friend Vector operator+(const Vector& a, const Vector& b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
  friend Vector operator*(double s, const Vector& v) { return {s * v.x, s * v.y, s * v.z}; }
  [[nodiscard]] double length() const { return std::sqrt(x * x + y * y + z * z); }
};

/// The unit vector along forward * axis + first * e1 + second * e2, where e1 and e2 are square to the unit vector
/// `axis`.
inline Vector turned(const Vector& axis, double forward, double first, double second) {
  // The branch-free basis of Duff et al.
  const double sign = std::copysign(1.0, axis.z);
  const double a = -1 / (sign + axis.z);
  const double b = axis.x * axis.y * a;
  const Vector e1{1 + sign * axis.x * axis.x * a, sign * b, -sign * axis.x};
  const Vector e2{b, sign + axis.y * axis.y * a, -axis.y};
  const Vector sum = forward * axis + first * e1 + second * e2;
  return (1 / sum.length()) * sum;
}

namespace pdg {
inline constexpr int electron = 11;
inline constexpr int photon = 22;
inline constexpr int pion = 211;
inline constexpr int k_short = 310;
inline constexpr int kaon = 321;
inline constexpr int proton = 2212;
inline constexpr int lambda = 3122;
}  // namespace pdg

inline double mass_of(int pid) {
  switch (std::abs(pid)) {
    case pdg::electron:
      return 0.511;
    case pdg::pion:
      return 139.57;
    case pdg::k_short:
      return 497.61;
    case pdg::kaon:
      return 493.68;
    case pdg::proton:
      return 938.27;
    case pdg::lambda:
      return 1115.68;
    default:
      return 0;
  }
}

struct Flight {
  int pid = 0;
  Vector position;
  Vector direction;  // of length 1
  double momentum = 0;
  std::size_t collision = 0;  // that it descends from
  bool from_strange = false;

  /// The change of position for each mm of z.
  [[nodiscard]] Vector slopes() const { return (1 / direction.z) * direction; }
  [[nodiscard]] Vector position_at(double z) const { return position + (z - position.z) * slopes(); }
};

}  // namespace lhcb::simulation
