// SPDX-License-Identifier: Apache-2.0
#include "support/io/checksum.hpp"

#include <zlib.h>

namespace common {

std::uint32_t checksum(std::span<const std::byte> bytes, std::uint32_t before) {
  if (bytes.empty()) return before;  // zlib starts afresh at a null pointer
  return static_cast<std::uint32_t>(crc32_z(before, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

}  // namespace common
