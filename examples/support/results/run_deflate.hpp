// SPDX-License-Identifier: Apache-2.0
// Compresses runs of equal bytes, at about the speed of copying them. zlib and libdeflate are ten times slower on
// such data, and ISA-L 2.30 does not give the same bytes twice.
#pragma once

#include <string>
#include <string_view>

namespace common {

/// A zlib stream (RFC 1950 and 1951). Stretches that have few runs are stored as they are.
std::string deflate_runs(std::string_view bytes);

}  // namespace common
