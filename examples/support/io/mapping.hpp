// SPDX-License-Identifier: Apache-2.0
// Reading a file where it lies in the page cache.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>

#include "support/io/shared_bytes.hpp"

namespace common {

/// `count` bytes from `offset` on, which must be in the file. They have no owner if the file system cannot map them.
/// If the file shrinks or its disk fails while they are in use, the program names the file and ends with exit_failure.
SharedBytes map_file(int descriptor, const std::filesystem::path& path, std::uint64_t offset, std::size_t count);

}  // namespace common
