// SPDX-License-Identifier: Apache-2.0
// Finds the optional data folder: $REKO_DATA_DIR, or else ../shared/data beside the checkout.
#pragma once

#include <atomic>
#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <optional>

namespace reko::test {

/// Set once `data_path` has failed to find something.
inline std::atomic<bool> data_was_missing{false};

/// The file or folder at `relative` in the data folder. If it is absent, says so on standard error and returns nothing.
/// A test that calls this carries the tag [data], so that CTest reports it as skipped.
inline std::optional<std::filesystem::path> data_path(const std::filesystem::path& relative) {
  const char* chosen = std::getenv("REKO_DATA_DIR");
  const std::filesystem::path root = chosen != nullptr && *chosen != '\0' ? chosen : REKO_DEFAULT_DATA_DIR;
  auto path = root / relative;
  if (std::filesystem::exists(path)) return path;
  data_was_missing = true;
  std::cerr << "Skipped for lack of data: " << path.string() << " (set REKO_DATA_DIR to the data folder)\n";
  return std::nullopt;
}

}  // namespace reko::test

using reko::test::data_path;
