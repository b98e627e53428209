// SPDX-License-Identifier: Apache-2.0
// Packed little-endian values in strings of bytes.
#pragma once

#include <bit>
#include <cstddef>
#include <cstring>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "support/io/errors.hpp"

namespace common {

static_assert(std::endian::native == std::endian::little,
              "the file formats are read and written as they lie in memory");

/// Values that lie elsewhere, at any alignment.
template <class Value>
class Unaligned {
 public:
  Unaligned() = default;
  explicit Unaligned(std::string_view bytes) : bytes_(bytes) {}
  Unaligned(const std::vector<Value>& values)
      : bytes_(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(Value)) {}

  [[nodiscard]] std::size_t size() const { return bytes_.size() / sizeof(Value); }
  [[nodiscard]] bool empty() const { return bytes_.empty(); }
  Value operator[](std::size_t i) const {
    Value value;
    std::memcpy(&value, bytes_.data() + i * sizeof(Value), sizeof(Value));
    return value;
  }
  [[nodiscard]] std::vector<Value> copy() const {
    std::vector<Value> values(size());
    bytes_.copy(reinterpret_cast<char*>(values.data()), bytes_.size());
    return values;
  }

 private:
  std::string_view bytes_;
};

/// Reads values one after another, at any alignment. Throws FormatError rather than pass the end.
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes) : bytes_(bytes) {}

  [[nodiscard]] std::size_t position() const { return position_; }
  [[nodiscard]] std::size_t left() const { return bytes_.size() - position_; }

  std::string_view take(std::size_t count) {
    if (count > left()) {
      throw FormatError("at byte " + std::to_string(position_) + ": " + std::to_string(count) +
                        " bytes are needed and " + std::to_string(left()) + " are left");
    }
    position_ += count;
    return bytes_.substr(position_ - count, count);
  }

  template <class Value>
  Value read() {
    Value value{};
    std::memcpy(&value, take(sizeof(Value)).data(), sizeof(Value));
    return value;
  }

  /// Appends `count` values. A false count fails before anything is allocated.
  template <class Value>
  void read_into(std::vector<Value>& values, std::size_t count) {
    const std::string_view bytes = take(count * sizeof(Value));
    if (count > 0) {
      values.resize(values.size() + count);
      std::memcpy(&values[values.size() - count], bytes.data(), bytes.size());
    }
  }

 private:
  std::string_view bytes_;
  std::size_t position_ = 0;
};

/// The value at byte `offset`. Throws FormatError if it is not wholly inside `bytes`.
template <class Value>
Value value_at(std::string_view bytes, std::size_t offset) {
  ByteReader reader(bytes);
  reader.take(offset);
  return reader.read<Value>();
}

template <class Value>
void append_values(std::string& bytes, std::span<const Value> values) {
  if (!values.empty()) {
    bytes.resize(bytes.size() + values.size_bytes());
    std::memcpy(&bytes[bytes.size() - values.size_bytes()], values.data(), values.size_bytes());
  }
}

template <class Value>
void append_value(std::string& bytes, Value value) {
  append_values<Value>(bytes, {&value, 1});
}

}  // namespace common
