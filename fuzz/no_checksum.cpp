// SPDX-License-Identifier: Apache-2.0
// Stands in for examples/support/io/checksum.cpp, so that a changed record passes and the code behind its checksum is
// reached. The writers of the seeds use it too.

#include "support/io/checksum.hpp"

namespace common {

std::uint32_t checksum(std::span<const std::byte> /*bytes*/, std::uint32_t /*before*/) { return 0; }

std::uint32_t castagnoli_checksum(std::string_view /*bytes*/) { return 0; }

}  // namespace common
