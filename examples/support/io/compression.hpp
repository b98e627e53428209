// SPDX-License-Identifier: Apache-2.0
// Compressed blocks in the framing of ROOT, which LHCb's records use.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "support/io/errors.hpp"

#include "support/io/shared_bytes.hpp"

namespace common {

/// The bytes are valid, but use a feature that is not implemented.
class Unsupported : public FormatError {
 public:
  using FormatError::FormatError;
};

/// One block of zlib. Throws std::invalid_argument from 16 MiB on.
std::string compress_block(std::string_view plain);

/// The plain size that the blocks' headers state. Nothing if they are damaged, or name a method that is not read.
std::optional<std::size_t> expanded_size(std::string_view blocks);

/// Expands blocks of zlib, Zstandard and LZMA. Throws Unsupported
/// for ROOT's other methods, and FormatError for damage or more than `limit` bytes.
SharedBytes expand_blocks(std::string_view blocks, std::size_t limit);

}  // namespace common
