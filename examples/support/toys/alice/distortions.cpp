// SPDX-License-Identifier: Apache-2.0
#include "support/toys/alice/distortions.hpp"

#include <algorithm>
#include <cmath>

namespace alice::simulation {
namespace {

constexpr int knots = 6;
constexpr double chamber_gain_width = 0.09, row_gain_width = 0.045;  // of their logarithms
constexpr std::uint64_t gain_stream = 0x6761696E;

/// What takes a point that is read, in its sector's frame, to the true one.
std::array<float, 3> correction_at(const Distortions& distortions, int sector, const Vector& local) {
  const Vector read = turned(local, alpha_of(sector));
  Vector shift;
  for (int round = 0; round < 7; ++round) shift = distortions.shift_at(read + shift, side_of(sector));
  shift = turned(shift, -alpha_of(sector));
  return {static_cast<float>(shift.x), static_cast<float>(shift.y), static_cast<float>(shift.z)};
}

}  // namespace

Vector Distortions::shift_at(const Vector& position, double side) const {
  const double radius = position.transverse();
  if (largest == 0 || radius == 0) return {};
  const double c = position.x / radius, s = position.y / radius;
  const double cos_3 = c * (4 * c * c - 3), sin_3 = s * (3 - 4 * s * s), sin_6 = 2 * sin_3 * cos_3;
  const double drift = 1 - side * position.z / full_drift_length;
  const double strength = largest * (side > 0 ? 1 : 0.85) * 1.6 * drift / (1 + 0.6 * drift);
  // Ions pull the electrons towards the middle radii, and the magnetic field turns a part of that around the beam.
  const double near = std::exp((80 - std::max(radius, 70.0)) / 50), pull = 1.35 * near - 0.35;
  const double outwards = -0.92 * pull * (0.85 + 0.1 * side * c + 0.04 * cos_3 + 0.01 * sin_6);
  const double around = 0.33 * side * pull * (0.8 + 0.15 * s + 0.05 * sin_3);
  const double along = 0.2 * side * drift * (0.3 + 0.7 * near) * (0.85 + 0.15 * s);
  return strength * Vector{c * outwards - s * around, s * outwards + c * around, along};
}

std::vector<float> make_gains(int run, std::uint64_t seed) {
  const Layout& layout = layout_of_run(run);
  common::Random random(seed ^ gain_stream);
  std::vector<float> gains;
  for (int sector = 0; sector < sector_count; ++sector) {
    const std::array chambers{random.normal(), random.normal()};  // inner and outer
    for (int row = 0; row < layout.rows(); ++row) {
      const double chamber = chambers[layout.group_of(row) == 0 ? 0 : 1];
      gains.push_back(static_cast<float>(std::exp(chamber_gain_width * chamber + row_gain_width * random.normal())));
    }
  }
  return gains;
}

Calibration make_calibration(int run, const Distortions& distortions, std::uint64_t seed) {
  const Layout& layout = layout_of_run(run);
  Calibration calibration{run, knots, knots, {}, make_gains(run, seed)};
  for (int sector = 0; sector < sector_count; ++sector) {
    for (int row = 0; row < layout.rows(); ++row) {
      const double width = (layout.pads(row) - 1) * layout.groups[layout.group_of(row)].pad_width;
      for (int drift = 0; drift < knots; ++drift) {
        for (int pad = 0; pad < knots; ++pad) {
          const Vector read{layout.x(row), side_of(sector) * width * (pad / (knots - 1.0) - 0.5),
                            side_of(sector) * full_drift_length * (1 - drift / (knots - 1.0))};
          calibration.corrections.push_back(correction_at(distortions, sector, read));
        }
      }
    }
  }
  return calibration;
}

}  // namespace alice::simulation
