// SPDX-License-Identifier: Apache-2.0
// Which files of frames that earlier runs kept are input, and which only repeat it.
#pragma once

#include <cstddef>
#include <filesystem>
#include <map>
#include <utility>
#include <vector>

namespace mu3e {

inline constexpr const char* kept_name = "kept.chunks";

class KeptFiles {
 public:
  explicit KeptFiles(std::vector<std::filesystem::path> inputs) : inputs_(std::move(inputs)) {}

  /// For each file that the walk through the input folders meets, in turn. True, with a warning, for a run's kept
  /// frames, unless their folder is itself the input and holds no other frames.
  bool passes_over(const std::filesystem::path& file);

 private:
  std::vector<std::filesystem::path> inputs_;
  std::map<std::filesystem::path, std::size_t> next_input_;  // for a file that lies in several
};

}  // namespace mu3e
