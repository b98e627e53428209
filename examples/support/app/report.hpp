// SPDX-License-Identifier: Apache-2.0
// A JSON document that is built one value at a time.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "support/io/text.hpp"

namespace common {

/// A place is a JSON pointer, such as "/stages/0/name"; a number in it makes a list. Keys keep their order.
class Report {
 public:
  /// Takes a truth value, a number or text. Numbers that are not finite become null, and text becomes valid UTF-8.
  template <class Value>
  void set(std::string place, const Value& value) {
    if constexpr (std::is_same_v<Value, bool> || std::is_same_v<Value, double>) {
      values_.emplace_back(std::move(place), value);
    } else if constexpr (std::is_same_v<Value, float>) {
      values_.emplace_back(std::move(place), shortest_double(value));
    } else if constexpr (std::is_integral_v<Value>) {
      using Wide = std::conditional_t<std::is_signed_v<Value>, std::int64_t, std::uint64_t>;
      values_.emplace_back(std::move(place), Wide{value});
    } else {
      values_.emplace_back(std::move(place), valid_utf8(value));
    }
  }

  /// Starts a list, so that it appears even if it stays empty.
  void set_list(std::string place) { values_.emplace_back(std::move(place), EmptyList{}); }

  void append(const Report& other) { values_.insert(values_.end(), other.values_.begin(), other.values_.end()); }

  /// The text that was set at `place`, or nothing.
  [[nodiscard]] std::string text_at(std::string_view place) const;
  [[nodiscard]] std::string text() const;

 private:
  struct EmptyList {};
  using Held = std::variant<EmptyList, bool, std::int64_t, std::uint64_t, double, std::string>;
  std::vector<std::pair<std::string, Held>> values_;
};

}  // namespace common
