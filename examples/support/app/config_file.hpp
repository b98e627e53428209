// SPDX-License-Identifier: Apache-2.0
// The file of `--config`: lines of NAME = VALUE, with comments and sections. CLI11 2.1's reader does not serve: it
// keeps no line numbers, splits values at blanks and commas, and knows neither ':' nor '#' after a value.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace common {

struct ConfigEntry {
  std::string name;
  std::string value;  // without quotes
  std::string place;  // "run.cfg: line 3"
};

/// The entries for `command`: those before any section, and those of its own. Throws UsageError, with the place.
std::vector<ConfigEntry> read_config(const std::filesystem::path& file, std::string_view command);

}  // namespace common
