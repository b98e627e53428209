// SPDX-License-Identifier: Apache-2.0
#include "support/io/encoding.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>

#include <iconv.h>

#include "support/io/errors.hpp"

namespace common {
namespace {

struct WideEncoding {
  const char* name;
  std::string_view mark;  // one unit long
};

// The mark of UTF-32LE starts with that of UTF-16LE.
constexpr std::array<WideEncoding, 4> wide_encodings{{{"UTF-32LE", {"\xFF\xFE\0\0", 4}},
                                                      {"UTF-32BE", {"\0\0\xFE\xFF", 4}},
                                                      {"UTF-16LE", "\xFF\xFE"},
                                                      {"UTF-16BE", "\xFE\xFF"}}};

const WideEncoding* wide_encoding_of(std::string_view start) {
  for (const WideEncoding& encoding : wide_encodings) {
    if (start.starts_with(encoding.mark)) return &encoding;
  }
  if (start.size() < 2 || (start[0] == '\0') == (start[1] == '\0')) return nullptr;
  return &wide_encodings[start[0] == '\0' ? 3 : 2];
}

}  // namespace

TextDecoder::TextDecoder(std::string_view start) : converter_(nullptr, [](void* own) { return iconv_close(own); }) {
  const WideEncoding* encoding = wide_encoding_of(start);
  const std::string_view mark = encoding != nullptr ? encoding->mark : utf8_mark;
  mark_bytes_ = start.starts_with(mark) ? mark.size() : 0;
  if (encoding == nullptr) return;
  unit_bytes_ = mark.size();
  iconv_t converter = iconv_open("UTF-8", encoding->name);
  if (reinterpret_cast<std::intptr_t>(converter) == -1) {
    throw FormatError(std::string("this system cannot decode ") + encoding->name + "; save the file as UTF-8");
  }
  converter_.reset(converter);
}

std::size_t TextDecoder::append(std::string_view bytes, bool ends_file, std::string& text) {
  if (!converter_) {
    text += bytes;
    return bytes.size();
  }
  char* next = const_cast<char*>(bytes.data());  // iconv only reads it
  std::size_t left = bytes.size();
  std::array<char, 16'384> piece{};
  while (left > 0) {
    char* end = piece.data();
    std::size_t room = piece.size();
    const int error = iconv(converter_.get(), &next, &left, &end, &room) == static_cast<std::size_t>(-1) ? errno : 0;
    text.append(piece.data(), end);
    if (error == EINVAL && !ends_file) break;
    if (error == 0 || error == E2BIG) continue;
    const std::size_t wrong = std::min(left, unit_bytes_);
    text += replacement_character;
    next += wrong;
    left -= wrong;
  }
  return bytes.size() - left;
}

}  // namespace common
