// SPDX-License-Identifier: Apache-2.0
// One non-owning column.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <Kokkos_Core.hpp>

#include <reko/core/fields.hpp>

namespace reko {

/// The most rows that a launcher takes in one column.
inline constexpr std::size_t max_rows = std::size_t{1} << 30U;

/// The memory space in which a launcher expects its arguments.
template <class Exec>
using MemoryOf = typename Exec::memory_space;

/// Any memory that the calling thread can reach: what functions called inside a kernel take.
using AnyMemory = Kokkos::AnonymousSpace;

namespace detail {

template <class Memory, class From>
KOKKOS_FORCEINLINE_FUNCTION constexpr void assert_reachable() {
  if constexpr (!std::is_same_v<Memory, AnyMemory> && !std::is_same_v<From, AnyMemory>) {
    static_assert(Kokkos::SpaceAccessibility<typename Memory::execution_space, From>::accessible,
                  "reko: this argument lives in a memory space that the execution space cannot access");
  }
}

}  // namespace detail

/// `size` contiguous values that the caller owns.
template <class T, class Memory>
class Span {
 public:
  Span() = default;
  KOKKOS_FUNCTION constexpr Span(T* data, std::size_t size) : data_(data), size_(size) {}

  template <class U, class From>
  requires std::is_same_v<const U, const T> &&
      std::is_convertible_v<U*, T*> KOKKOS_FUNCTION constexpr Span(const Span<U, From>& other)
      : Span(other.data(), other.size()) {
    detail::assert_reachable<Memory, From>();
  }

  /// Borrows a one-dimensional View, which must outlive the work that uses the span.
  template <class View>
  requires Kokkos::is_view_v<View> KOKKOS_FUNCTION Span(const View& view) : Span(view.data(), view.size()) {
    static_assert(View::rank == 1 && !std::is_same_v<typename View::array_layout, Kokkos::LayoutStride>,
                  "reko: a column is a contiguous View of rank 1");
    detail::assert_reachable<Memory, typename View::memory_space>();
  }

  [[nodiscard]] KOKKOS_FUNCTION constexpr T* data() const { return data_; }
  [[nodiscard]] KOKKOS_FUNCTION constexpr std::size_t size() const { return size_; }
  KOKKOS_FUNCTION constexpr T& operator[](std::size_t i) const {
    KOKKOS_ASSERT(i < size_);
    return data_[i];
  }
  [[nodiscard]] KOKKOS_FUNCTION constexpr Span slice(std::size_t first, std::size_t count) const {
    return {data_ + first, count};
  }
  /// True if a launcher can take this span.
  [[nodiscard]] constexpr bool is_bound() const { return size_ <= max_rows && (size_ == 0 || data_ != nullptr); }

 private:
  T* data_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace reko
