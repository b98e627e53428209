// SPDX-License-Identifier: Apache-2.0
// From bytes to UTF-8.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

namespace common {

inline constexpr std::string_view utf8_mark = "\xEF\xBB\xBF";
inline constexpr std::string_view replacement_character = "\xEF\xBF\xBD";

/// Text with the byte-order mark of UTF-16 or UTF-32 goes through iconv. Anything else is taken for UTF-8, and passed
/// on unchecked, with its mark.
class TextDecoder {
 public:
  /// `start` is the file's first four bytes or more.
  explicit TextDecoder(std::string_view start);

  /// Appends to `text`, and returns how many bytes that took: all if they end the file, or else all but a character
  /// that they cut. What is no character becomes U+FFFD.
  std::size_t append(std::string_view bytes, bool ends_file, std::string& text);

 private:
  std::size_t unit_bytes_;
  std::shared_ptr<void> converter_;  // null for UTF-8
};

/// Throws FormatError if a file has a zero among its first four bytes, and has no mark that explains it.
void require_text(std::string_view start);
/// A text file as valid UTF-8 with no byte-order mark. Bytes that are not part of a character become U+FFFD.
std::string decode_text(std::string_view bytes);
/// `bytes` as valid UTF-8, with each byte that is not part of a character spelled \xNN.
std::string valid_utf8(std::string_view bytes);
/// As valid_utf8, with control characters spelled out too: safe to print on a terminal.
std::string printable(std::string_view bytes);

}  // namespace common
