// SPDX-License-Identifier: Apache-2.0
// zlib streams in memory.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace common {

std::string zlib_compress(std::string_view plain);

/// Throws FormatError unless `stream` is intact and holds exactly `plain_size` bytes.
std::string zlib_expand(std::string_view stream, std::size_t plain_size);

}  // namespace common
