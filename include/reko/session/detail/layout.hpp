// SPDX-License-Identifier: Apache-2.0
// Where a batch's columns lie. Those that the pipeline returns come first, so that one copy takes them to the host.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <utility>
#include <vector>

namespace reko::detail {

/// While a pipeline is measured its columns have stand-in addresses, which no memory can have.
class Layout {
 public:
  struct Other {
    const std::byte* data;
    std::size_t bytes, offset;
  };

  void clear() {
    columns_.clear();
    others_.clear();
    bytes_ = returned_bytes_ = 0;
  }

  /// Returns the column's stand-in address.
  void* add(std::size_t bytes) {
    columns_.push_back({bytes, bytes_});
    bytes_ += padded(bytes);
    // NOLINTNEXTLINE(performance-no-int-to-ptr): nothing is read there
    return reinterpret_cast<void*>(stand_in_base + columns_.back().stand_in);
  }

  /// For one of these columns, or any other in device memory, which then takes a copy of its own.
  void mark_returned(const void* address, std::size_t bytes) {
    if (has(address)) {
      columns_[column_at(address)].is_returned = true;
    } else if (find_other(address, bytes) == others_.end()) {
      others_.push_back({static_cast<const std::byte*>(address), bytes, 0});
    }
  }

  /// Gives each column its offset, once all are added and marked.
  void close() {
    std::size_t next = 0;
    for (const bool returned : {true, false}) {
      returned_bytes_ = next;
      for (Column& column : columns_) {
        if (column.is_returned != returned) continue;
        column.offset = next;
        next += padded(column.bytes);
      }
    }
    result_bytes_ = returned_bytes_;
    for (Other& other : others_) other.offset = std::exchange(result_bytes_, result_bytes_ + padded(other.bytes));
  }

  /// Where a returned column lies among the results.
  [[nodiscard]] std::size_t result_offset(const void* address, std::size_t bytes) const {
    if (!has(address)) return find_other(address, bytes)->offset;
    const Column& column = columns_[column_at(address)];
    return column.offset + position(address) - column.stand_in;
  }
  /// For the pass that enqueues, which must ask for the columns that were measured.
  [[nodiscard]] std::size_t offset_of(std::size_t column, std::size_t bytes) const {
    if (column >= columns_.size() || columns_[column].bytes != bytes) {
      throw std::logic_error("reko::Session: a pipeline must ask for the same memory each time that it is called");
    }
    return columns_[column].offset;
  }

  [[nodiscard]] std::size_t bytes() const { return bytes_; }
  [[nodiscard]] std::size_t returned_bytes() const { return returned_bytes_; }
  /// Those, and the other columns that are returned.
  [[nodiscard]] std::size_t result_bytes() const { return result_bytes_; }
  [[nodiscard]] const std::vector<Other>& others() const { return others_; }

 private:
  struct Column {
    std::size_t bytes, stand_in, offset = 0;
    bool is_returned = false;
  };

  static constexpr std::uintptr_t stand_in_base = std::uintptr_t{1} << 62U;

  static std::size_t padded(std::size_t bytes) { return (bytes + 127) / 128 * 128; }
  static std::size_t position(const void* stand_in) {
    return reinterpret_cast<std::uintptr_t>(stand_in) - stand_in_base;
  }
  [[nodiscard]] bool has(const void* address) const { return position(address) < bytes_; }
  [[nodiscard]] std::vector<Other>::const_iterator find_other(const void* address, std::size_t bytes) const {
    return std::ranges::find_if(others_,
                                [&](const Other& other) { return other.data == address && other.bytes == bytes; });
  }
  /// Of columns that start at one place, only the last has any bytes.
  [[nodiscard]] std::size_t column_at(const void* stand_in) const {
    const auto after = std::ranges::upper_bound(columns_, position(stand_in), {}, &Column::stand_in);
    return static_cast<std::size_t>(after - columns_.begin()) - 1;
  }

  std::vector<Column> columns_;
  std::vector<Other> others_;
  std::size_t bytes_ = 0, returned_bytes_ = 0, result_bytes_ = 0;
};

}  // namespace reko::detail
