// SPDX-License-Identifier: Apache-2.0
// Values as bytes, for another rank of the same program. Never stored.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <vector>

#include "support/io/bytes.hpp"

namespace common {

/// Takes plain values, paths, strings, vectors, arrays, pairs, reko::Tables, and classes whose static `fields(self)`
/// ties their members.
template <class Value>
void pack(std::string& bytes, const Value& value) {
  if constexpr (requires { Value::fields(value); }) {
    std::apply([&](const auto&... field) { (common::pack(bytes, field), ...); }, Value::fields(value));
  } else if constexpr (std::is_same_v<Value, std::filesystem::path>) {
    common::pack(bytes, value.native());
  } else if constexpr (requires { value.second; }) {
    common::pack(bytes, value.first);
    common::pack(bytes, value.second);
  } else if constexpr (requires { value.row(0); }) {
    common::pack(bytes, std::vector(value.begin(), value.end()));
  } else if constexpr (requires { value.capacity(); }) {
    append_value(bytes, value.size());
    if constexpr (std::is_trivially_copyable_v<typename Value::value_type>) {
      append_values<typename Value::value_type>(bytes, value);
    } else {
      for (const auto& item : value) common::pack(bytes, item);
    }
  } else if constexpr (requires { value.begin(); }) {
    for (const auto& item : value) common::pack(bytes, item);
  } else {
    static_assert(std::is_trivially_copyable_v<Value>);
    append_value(bytes, value);
  }
}

template <class Value>
void unpack(ByteReader& bytes, Value& value) {
  if constexpr (requires { Value::fields(value); }) {
    std::apply([&](auto&... field) { (common::unpack(bytes, field), ...); }, Value::fields(value));
  } else if constexpr (std::is_same_v<Value, std::filesystem::path>) {
    value = bytes.take(bytes.read<std::size_t>());
  } else if constexpr (requires { value.second; }) {
    common::unpack(bytes, value.first);
    common::unpack(bytes, value.second);
  } else if constexpr (requires { value.row(0); }) {
    std::vector<decltype(value.row(0))> rows;
    common::unpack(bytes, rows);
    value.resize(0);
    for (const auto& row : rows) value.push_back(row);
  } else if constexpr (requires { value.capacity(); }) {
    value.resize(bytes.read<std::size_t>());
    if constexpr (std::is_trivially_copyable_v<typename Value::value_type>) {
      const std::size_t size = value.size() * sizeof(value[0]);
      bytes.take(size).copy(reinterpret_cast<char*>(value.data()), size);
    } else {
      for (auto& item : value) common::unpack(bytes, item);
    }
  } else if constexpr (requires { value.begin(); }) {
    for (auto& item : value) common::unpack(bytes, item);
  } else {
    value = std::bit_cast<Value>(bytes.read<std::array<char, sizeof(Value)>>());
  }
}

template <class... Values>
std::string pack_all(const Values&... values) {
  std::string bytes;
  (common::pack(bytes, values), ...);
  return bytes;
}

template <class... Values>
void unpack_all(std::string_view bytes, Values&... values) {
  ByteReader reader(bytes);
  (common::unpack(reader, values), ...);
}

}  // namespace common
