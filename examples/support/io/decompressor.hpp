// SPDX-License-Identifier: Apache-2.0
// The codecs in which a whole file may be compressed.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

namespace common {

/// Expands one member of a file: a gzip member, a Zstandard frame or an xz stream.
class Decompressor {
 public:
  enum class State : std::uint8_t { going, ended, damaged, too_wide };

  virtual ~Decompressor() = default;
  /// Takes bytes off the front of `stored`, and fills and drops the front of `plain`, until either is empty.
  virtual State expand(std::string_view& stored, std::span<char>& plain) = 0;
};

struct Codec {
  std::string_view name, extension, signature;
  std::unique_ptr<Decompressor> (*start)();
};

/// A stream whose window needs more memory is too_wide.
inline constexpr unsigned max_window_bits = 28;

extern const std::array<Codec, 3> codecs;

/// Of a member that starts with these bytes; null if none does.
const Codec* codec_of(std::string_view start);

}  // namespace common
