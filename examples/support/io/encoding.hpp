// SPDX-License-Identifier: Apache-2.0
// From the bytes of a text file to UTF-8, piece by piece. decode_text() in text.hpp does it for a whole file.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

namespace common {

inline constexpr std::string_view utf8_mark = "\xEF\xBB\xBF";
inline constexpr std::string_view replacement_character = "\xEF\xBF\xBD";

/// UTF-16 and UTF-32 go through iconv. Anything else is taken for UTF-8, and passed on unchecked.
class TextDecoder {
 public:
  static constexpr std::size_t telling_bytes = 4;

  /// `start` is the file's first telling_bytes, whose byte-order mark or zeros tell the encoding.
  explicit TextDecoder(std::string_view start);

  /// The length of the byte-order mark, which is for the caller to pass over.
  [[nodiscard]] std::size_t mark_bytes() const { return mark_bytes_; }

  /// Appends to `text`, and returns how many bytes that took: all if they end the file, or else all but a character
  /// that they cut. What is no character becomes U+FFFD.
  std::size_t append(std::string_view bytes, bool ends_file, std::string& text);

 private:
  std::unique_ptr<void, int (*)(void*)> converter_;  // null for UTF-8
  std::size_t unit_bytes_ = 1;
  std::size_t mark_bytes_ = 0;
};

}  // namespace common
