// SPDX-License-Identifier: Apache-2.0
// A Calibration as a file (.map), which names the geometry that it is for.
#pragma once

#include <filesystem>
#include <string>

#include "alice/calibration.hpp"

namespace alice {

inline constexpr float max_correction = 50;  // cm
inline constexpr float min_gain = 0.01F, max_gain = 100;

std::string encode_map(const Calibration& calibration);

/// Throws InputError, with the place and the cause.
Calibration read_map(const std::filesystem::path& path);

/// Throws InputError unless the map read from `path` is for the rows of `run`, which `clusters` have.
void check_map_geometry(const Calibration& calibration, const std::filesystem::path& path, int run,
                        const std::filesystem::path& clusters);

}  // namespace alice
