// SPDX-License-Identifier: Apache-2.0
#include "support/io/checksum.hpp"

#include <isa-l/crc.h>

namespace common {

std::uint32_t checksum(std::span<const std::byte> bytes, std::uint32_t before) {
  return crc32_gzip_refl(before, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
}

std::uint32_t castagnoli_checksum(std::string_view bytes) {
  return ~crc32_iscsi(reinterpret_cast<unsigned char*>(const_cast<char*>(bytes.data())), static_cast<int>(bytes.size()),
                      ~0U);
}

}  // namespace common
