// SPDX-License-Identifier: Apache-2.0
// Parts of a file that stay where they were read.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace common {

/// `view` is valid while `owner` lives.
struct SharedBytes {
  std::string_view view;
  std::shared_ptr<const void> owner;

  static SharedBytes of(std::string bytes) {
    const auto own = std::make_shared<const std::string>(std::move(bytes));
    return {*own, own};
  }
};

/// Values that lie in a file's bytes, or else in a vector of their own.
template <class Value>
class SharedValues {
 public:
  SharedValues() = default;
  SharedValues(std::vector<Value> values) : own_(std::move(values)) {}
  /// Copies only bytes that are not aligned for a Value.
  explicit SharedValues(SharedBytes bytes) : shared_(std::move(bytes)) {
    if (reinterpret_cast<std::uintptr_t>(shared_.view.data()) % alignof(Value) != 0) own();
  }

  [[nodiscard]] const Value* data() const {
    return shared_.owner ? reinterpret_cast<const Value*>(shared_.view.data()) : own_.data();
  }
  [[nodiscard]] std::size_t size() const { return shared_.owner ? shared_.view.size() / sizeof(Value) : own_.size(); }
  [[nodiscard]] const Value* begin() const { return data(); }
  [[nodiscard]] const Value* end() const { return data() + size(); }
  const Value& operator[](std::size_t i) const { return data()[i]; }
  [[nodiscard]] const Value& back() const { return end()[-1]; }

  /// To change them. Those of a file are copied first.
  std::vector<Value>& own() {
    if (shared_.owner && size() > 0) {
      own_.resize(size());
      std::memcpy(own_.data(), shared_.view.data(), own_.size() * sizeof(Value));
    }
    shared_ = {};
    return own_;
  }

 private:
  SharedBytes shared_;
  std::vector<Value> own_;
};

}  // namespace common
