// SPDX-License-Identifier: Apache-2.0
// Conditions as a table with a row for each channel.
#pragma once

#include <filesystem>

#include "support/app/cms/conditions.hpp"

namespace cms {

inline constexpr const char* conditions_file_name = "conditions.csv";

/// Throws InputError, with the line and the cause.
Conditions read_conditions(const std::filesystem::path& file);

void write_conditions(const std::filesystem::path& file, const Conditions& conditions);

}  // namespace cms
