// SPDX-License-Identifier: Apache-2.0
// The constants of Mu3e's central station. Units are mm, MeV and tesla.
#pragma once

#include <array>

namespace mu3e {

struct Cylinder {
  double radius;
  double half_length;
  double thickness;  // in radiation lengths
};

inline constexpr std::array<Cylinder, 4> pixel_layers{
    {{23.8, 62, 0.00115}, {30.2, 62, 0.00115}, {72.3, 175.8, 0.00115}, {85.2, 186.2, 0.00115}}};
inline constexpr Cylinder fibres{61, 144, 0.002};
inline constexpr double pixel_size = 0.08;
inline constexpr double nominal_bz = -1;

/// A hollow double cone.
inline constexpr double target_radius = 19, target_half_length = 50;

inline constexpr double frame_seconds = 64e-9;
inline constexpr double muon_mass = 105.658, electron_mass = 0.511;

}  // namespace mu3e
