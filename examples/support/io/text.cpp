// SPDX-License-Identifier: Apache-2.0
#include "support/io/text.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>

#include "support/io/encoding.hpp"

namespace common {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }

std::uint32_t byte_at(std::string_view bytes, std::size_t i) { return static_cast<unsigned char>(bytes[i]); }

/// Removes the leading run of digits from `text` and returns it without leading zeros.
std::string_view take_digits(std::string_view& text) {
  const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
  text.remove_prefix(digits.size());
  return digits.substr(std::min(digits.find_first_not_of('0'), digits.size()));
}

std::size_t utf8_length(std::uint32_t code) {
  return std::size_t{1} + (code >= 0x80 ? 1U : 0U) + (code >= 0x800 ? 1U : 0U) + (code >= 0x10000 ? 1U : 0U);
}

bool is_surrogate(std::uint32_t code) { return code >= 0xD800 && code < 0xE000; }

/// The length of the UTF-8 character that `bytes` starts with; 0 if there is none.
std::size_t character_length(std::string_view bytes) {
  const std::uint32_t lead = byte_at(bytes, 0);
  if (lead < 0x80) {
    return 1;
  }
  const std::size_t length = std::size_t{2} + (lead >= 0xE0 ? 1U : 0U) + (lead >= 0xF0 ? 1U : 0U);
  if (lead < 0xC0 || lead >= 0xF8 || length > bytes.size()) {
    return 0;
  }
  std::uint32_t code = lead & (0x7FU >> length);
  for (std::size_t i = 1; i < length; ++i) {
    if ((byte_at(bytes, i) & 0xC0U) != 0x80) {
      return 0;
    }
    code = code << 6U | (byte_at(bytes, i) & 0x3FU);
  }
  return utf8_length(code) == length && code <= 0x10FFFF && !is_surrogate(code) ? length : 0;
}

void append_escape(std::string& text, std::uint32_t byte) {
  constexpr std::string_view hex = "0123456789abcdef";
  text += {'\\', 'x', hex[byte >> 4U], hex[byte & 15U]};
}

template <class OnStrayByte>
std::string mend_utf8(std::string_view bytes, OnStrayByte on_stray_byte) {
  std::string text;
  text.reserve(bytes.size());
  std::size_t copied = 0;
  for (std::size_t i = 0; i < bytes.size();) {
    if (const std::size_t length = character_length(bytes.substr(i)); length > 0) {
      i += length;
    } else {
      text += bytes.substr(copied, i - copied);
      on_stray_byte(text, byte_at(bytes, i));
      copied = ++i;
    }
  }
  text += bytes.substr(copied);
  return text;
}

}  // namespace

std::string fixed_text(double value, int decimals) {
  std::array<char, 32> digits{};
  const auto result =
      std::to_chars(digits.data(), digits.data() + digits.size(), value, std::chars_format::fixed, decimals);
  return result.ec == std::errc() ? std::string(digits.data(), result.ptr) : number_text(value);
}

std::string padded(std::string_view text, int width) {
  const std::string spaces(std::max(static_cast<std::size_t>(std::abs(width)), text.size()) - text.size(), ' ');
  return width < 0 ? std::string(text) + spaces : spaces + std::string(text);
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view spaces = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(spaces), text.size()));
  return text.substr(0, text.find_last_not_of(spaces) + 1);
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  }
  return lower;
}

bool natural_less(std::string_view left, std::string_view right) {
  std::string_view a = left;
  std::string_view b = right;
  while (!a.empty() && !b.empty()) {
    if (is_digit(a[0]) && is_digit(b[0])) {
      const std::string_view number_a = take_digits(a);
      const std::string_view number_b = take_digits(b);
      if (number_a != number_b) {
        return number_a.size() != number_b.size() ? number_a.size() < number_b.size() : number_a < number_b;
      }
    } else if (a[0] != b[0]) {
      return byte_at(a, 0) < byte_at(b, 0);
    } else {
      a.remove_prefix(1);
      b.remove_prefix(1);
    }
  }
  return a.empty() && b.empty() ? left < right : a.empty();
}

std::string valid_utf8(std::string_view bytes) { return mend_utf8(bytes, append_escape); }

std::string printable(std::string_view bytes) {
  std::string text;
  for (const char c : valid_utf8(bytes)) {
    if (const auto byte = static_cast<unsigned char>(c); byte < 0x20 || byte == 0x7F) {
      append_escape(text, byte);
    } else {
      text += c;
    }
  }
  return text;
}

std::string decode_text(std::string_view bytes) {
  TextDecoder decoder(bytes.substr(0, TextDecoder::telling_bytes));
  std::string decoded;
  decoder.append(bytes.substr(decoder.mark_bytes()), true, decoded);
  return mend_utf8(decoded, [](std::string& text, std::uint32_t) { text += replacement_character; });
}

}  // namespace common
