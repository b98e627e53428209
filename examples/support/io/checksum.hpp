// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace common {

/// The CRC-32 of zlib and gzip. `before` is that of the bytes that precede these.
std::uint32_t checksum(std::span<const std::byte> bytes, std::uint32_t before = 0);

/// The CRC-32C, of less than 2 GiB.
std::uint32_t castagnoli_checksum(std::string_view bytes);

/// Of a string or a vector, as it lies in memory.
template <class Values>
std::uint32_t checksum_of(const Values& values, std::uint32_t before = 0) {
  return checksum(std::as_bytes(std::span(values)), before);
}

}  // namespace common
