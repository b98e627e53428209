// SPDX-License-Identifier: Apache-2.0
// Tables of surfaces and of field maps. docs/surface-files.md has their columns.
#pragma once

#include <filesystem>
#include <reko/geometry/field_map.hpp>
#include <reko/geometry/surface.hpp>
#include <span>
#include <vector>

namespace surfaces {

/// Each throws InputError, with the file, the line and the cause.
std::vector<reko::Surface> read_surfaces(const std::filesystem::path& file);
reko::FieldMap read_field_map(const std::filesystem::path& file);

void write_surfaces(const std::filesystem::path& file, std::span<const reko::Surface> surfaces);
void write_field_map(const std::filesystem::path& file, const reko::FieldMap& map);

}  // namespace surfaces
