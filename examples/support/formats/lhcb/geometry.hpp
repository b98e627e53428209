// SPDX-License-Identifier: Apache-2.0
// Where the pixels are: built in, or from Allen's velo_geometry.bin.
#pragma once

#include <filesystem>
#include <string>

#include "lhcb/detector.hpp"

namespace lhcb {

inline constexpr const char* geometry_file_name = "velo_geometry.bin";

/// The nominal, closed VELO.
Geometry built_in_geometry();

/// Throws common::InputError.
Geometry read_geometry(const std::filesystem::path& file);

/// The bytes of a geometry file.
std::string encode_geometry(const Geometry& geometry);

}  // namespace lhcb
