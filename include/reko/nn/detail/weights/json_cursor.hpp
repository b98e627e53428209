// SPDX-License-Identifier: Apache-2.0
// JSON, for files of weights. Needs no Kokkos.
#pragma once

#include <charconv>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include <reko/nn/weight_file.hpp>

namespace reko::detail {

/// Reads what its caller expects next, or throws WeightFileError. Its recursion is bounded.
class JsonCursor {
 public:
  /// Messages call the text `what`.
  JsonCursor(std::string_view file, std::string_view text, std::string_view what = "the header")
      : file_(file), text_(text), what_(what) {}

  /// member(key) must read each value.
  template <class Member>
  void object(const Member& member) {
    expect('{');
    if (accept('}')) return;
    do {
      const std::string key = string();
      expect(':');
      member(key);
    } while (accept(','));
    expect('}');
  }

  /// As UTF-8.
  std::string string() {
    expect('"');
    std::string result;
    for (unsigned byte = next(); byte != '"'; byte = next()) {
      if (byte < 0x20) fail("a string without control characters");
      append_utf8(result, byte == '\\' ? escaped() : byte < 0x80 ? byte : multibyte(byte));
    }
    return result;
  }

  /// element() must read each value.
  template <class Element>
  void list(const Element& element) {
    expect('[');
    if (accept(']')) return;
    do {
      element();
    } while (accept(','));
    expect(']');
  }

  std::vector<std::uint64_t> numbers() {
    std::vector<std::uint64_t> result;
    list([&] {
      skip_space();
      const std::size_t first = position_;
      result.push_back(digits(text_.substr(position_), 10));
      if (text_[first] == '0' && position_ > first + 1) fail("a number without leading zeros");
    });
    return result;
  }

  double real() {
    skip_space();
    double value = 0;
    const auto [last, error] = std::from_chars(text_.data() + position_, text_.data() + text_.size(), value);
    if (error != std::errc{}) fail("a number");
    position_ = static_cast<std::size_t>(last - text_.data());
    return value;
  }

  /// Takes the word if it is next.
  bool accept(std::string_view word) {
    skip_space();
    const bool found = text_.substr(position_).starts_with(word);
    position_ += found ? word.size() : 0;
    return found;
  }

  /// Passes over a value of any kind.
  void skip(int depth = 0) {
    if (depth > 32) fail("at most 32 levels of lists and objects");
    if (accept("null") || accept("true") || accept("false")) return;
    const std::string_view rest = text_.substr(position_);
    if (rest.starts_with('{')) {
      object([&](const std::string& /*key*/) { skip(depth + 1); });
    } else if (rest.starts_with('[')) {
      list([&] { skip(depth + 1); });
    } else if (rest.starts_with('"')) {
      string();
    } else {
      real();
    }
  }

  void end() {
    skip_space();
    if (position_ != text_.size()) fail("its end");
  }

 private:
  [[noreturn]] void fail(const std::string& wanted) const {
    throw nn::WeightFileError(file_,
                              std::string(what_) + " needs " + wanted + " at its byte " + std::to_string(position_));
  }

  unsigned next() {
    if (position_ == text_.size()) fail("more text");
    return static_cast<unsigned char>(text_[position_++]);
  }
  void skip_space() {
    position_ = text_.find_first_not_of(" \t\n\r", position_);
    if (position_ == std::string_view::npos) position_ = text_.size();
  }
  bool accept(char mark) { return accept(std::string_view(&mark, 1)); }
  void expect(char mark) {
    if (!accept(mark)) fail(std::string{'\'', mark, '\''});
  }

  std::uint64_t digits(std::string_view text, int base) {
    std::uint64_t value = 0;
    const auto [last, error] = std::from_chars(text.data(), text.data() + text.size(), value, base);
    if (error != std::errc{}) fail("a whole number below 2^64");
    position_ += static_cast<std::size_t>(last - text.data());
    return value;
  }

  unsigned utf16_unit() {
    const std::size_t first = position_;
    const std::uint64_t unit = digits(text_.substr(first, 4), 16);
    if (position_ != first + 4) fail("four hexadecimal digits");
    return static_cast<unsigned>(unit);
  }

  /// The code point that follows a backslash.
  unsigned escaped() {
    const auto letter = static_cast<char>(next());
    if (letter != 'u') {
      const std::size_t which = std::string_view("\"\\/bfnrt").find(letter);
      if (which == std::string_view::npos) fail("a known escape");
      return static_cast<unsigned char>("\"\\/\b\f\n\r\t"[which]);
    }
    const unsigned high = utf16_unit();
    if (high < 0xD800 || high >= 0xDC00) return high;
    const unsigned low = next() == '\\' && next() == 'u' ? utf16_unit() : 0;
    if (low < 0xDC00 || low >= 0xE000) fail("the second half of a surrogate pair");
    return 0x10000 + ((high - 0xD800) << 10U) + (low - 0xDC00);
  }

  static unsigned utf8_tail_bytes(unsigned point) {
    return point < 0x80 ? 0 : point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
  }

  /// The code point that starts with the byte `lead`.
  unsigned multibyte(unsigned lead) {
    if (lead < 0xC0 || lead >= 0xF8) fail("valid UTF-8");
    const unsigned tail = lead < 0xE0 ? 1 : lead < 0xF0 ? 2 : 3;
    unsigned point = lead & (0x3FU >> tail);
    for (unsigned i = 0; i < tail; ++i) {
      const unsigned byte = next();
      if (byte >> 6U != 2) fail("valid UTF-8");
      point = point << 6U | (byte & 0x3FU);
    }
    if (utf8_tail_bytes(point) != tail) fail("valid UTF-8");
    return point;
  }

  void append_utf8(std::string& text, unsigned point) const {
    if (point > 0x10FFFF || (point >= 0xD800 && point < 0xE000)) fail("a Unicode character");
    unsigned tail = utf8_tail_bytes(point);
    text += static_cast<char>(tail == 0 ? point : (0xFF80U >> tail & 0xFFU) | point >> (6 * tail));
    while (tail-- > 0) text += static_cast<char>(0x80U | (point >> (6 * tail) & 0x3FU));
  }

  std::string_view file_, text_, what_;
  std::size_t position_ = 0;
};

}  // namespace reko::detail
