// SPDX-License-Identifier: Apache-2.0
// One allocation that grows.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <memory_resource>

#include <reko/core/buffer.hpp>

namespace reko::detail {

template <class Memory>
class Arena {
 public:
  Arena(const char* label, std::pmr::memory_resource* resource) : label_(label), resource_(resource) {}

  /// Growing loses the contents. It frees the old memory first, and adds an eighth, since batches vary.
  void reserve(std::size_t bytes) {
    if (bytes <= bytes_) return;
    bytes_ = 0;
    data_.reset();
    data_ = allocate(bytes + bytes / 8);
    bytes_ = bytes + bytes / 8;
  }

  [[nodiscard]] std::byte* data() const { return data_.get(); }
  [[nodiscard]] std::size_t bytes() const { return bytes_; }
  [[nodiscard]] Span<std::byte, Memory> first(std::size_t bytes) const { return {data(), bytes}; }
  /// Whether `address` is one of the first `bytes`.
  [[nodiscard]] bool holds(const void* address, std::size_t bytes) const {
    return std::less_equal<const void*>()(data(), address) && std::less<const void*>()(address, data() + bytes);
  }

 private:
  [[nodiscard]] std::shared_ptr<std::byte> allocate(std::size_t bytes) const {
    constexpr std::size_t alignment = 128;
    if (resource_ == nullptr) {
      const auto block = std::make_shared<Block<Memory>>(label_, bytes);
      return {block, block->bytes().data()};
    }
    return {static_cast<std::byte*>(resource_->allocate(bytes, alignment)),
            [resource = resource_, bytes](std::byte* data) { resource->deallocate(data, bytes, alignment); }};
  }

  const char* label_;
  std::pmr::memory_resource* resource_;
  std::shared_ptr<std::byte> data_;
  std::size_t bytes_ = 0;
};

}  // namespace reko::detail
