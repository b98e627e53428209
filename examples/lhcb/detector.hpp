// SPDX-License-Identifier: Apache-2.0
// The VELO's constants. Lengths are mm.
#pragma once

#include <array>
#include <cstdint>

namespace lhcb {

inline constexpr int module_count = 52;
inline constexpr int modules_per_pair = 2;  // the two halves at about one z
inline constexpr int pair_count = module_count / modules_per_pair;
inline constexpr int sensors_per_module = 4;
inline constexpr int sensor_count = module_count * sensors_per_module;
inline constexpr int sensor_columns = 768;
inline constexpr int sensor_rows = 256;
inline constexpr float row_pitch = 0.055F;

/// A channel ID is type << 28 | sensor << 18 | column << 8 | row. Clusters of super-pixels are written with type 8.
/// Retina clusters have type 2, and two more bits. IDs are compared without all those.
inline constexpr std::uint32_t channel_type_bits = 8U << 28U;
inline constexpr std::uint32_t channel_address_mask = (1U << 26U) - 1U;

struct Geometry {
  std::array<float, sensor_columns> column_centre{};
  std::array<float, sensor_columns> column_pitch{};
  std::array<std::array<float, 12>, sensor_count> placement{};  // local to global: row-major rotation, then shift
};

}  // namespace lhcb
