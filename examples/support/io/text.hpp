// SPDX-License-Identifier: Apache-2.0
// Numbers and names as text, whatever the locale.
#pragma once

#include <array>
#include <charconv>
#include <optional>
#include <string>
#include <string_view>

#include "support/io/encoding.hpp"

namespace common {

/// Appends the shortest text that reads back as the same value.
template <class Number>
void append_number(std::string& text, Number value) {
  std::array<char, 32> digits{};
  const char* const end = std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr;
  text.append(digits.data(), static_cast<std::size_t>(end - digits.data()));
}

template <class Number>
std::string number_text(Number value) {
  std::string text;
  append_number(text, value);
  return text;
}

/// Empty unless all of `text` is one decimal number in the type's range.
template <class Number>
std::optional<Number> parse_number(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) {
    text.remove_prefix(1);
  }
  Number value{};
  const char* const end = text.data() + text.size();
  const auto result = std::from_chars(text.data(), end, value);
  return result.ec == std::errc() && result.ptr == end ? std::optional(value) : std::nullopt;
}

/// The double that prints as the float's shortest text: 0.1 for 0.1F.
inline double shortest_double(float value) { return parse_number<double>(number_text(value)).value_or(0); }

std::string fixed_text(double value, int decimals);

/// With spaces before it up to `width` characters, or after it if `width` is negative.
std::string padded(std::string_view text, int width);

std::string_view trim(std::string_view text);
/// Changes ASCII letters only.
std::string lower_case(std::string_view text);

/// Orders runs of digits by value, so that "event_2" precedes "event_10". A strict total order.
bool natural_less(std::string_view left, std::string_view right);

}  // namespace common
