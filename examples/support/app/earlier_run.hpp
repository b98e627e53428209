// SPDX-License-Identifier: Apache-2.0
// What an earlier `run` left in the output folder.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace common {

inline constexpr const char* report_file_name = "report.json";

/// What a folder's report says. All is empty if there is none that can be read.
struct EarlierRun {
  std::string driver;
  std::vector<std::filesystem::path> files;  // the report, then the files of the folder that it lists
};

EarlierRun find_earlier_run(const std::filesystem::path& folder);

/// Removes those files, so that none can be taken for part of the next run. Does nothing unless they are `driver`'s.
void remove_earlier_run(const std::filesystem::path& folder, std::string_view driver);

}  // namespace common
