// SPDX-License-Identifier: Apache-2.0
// The caller's memory, and how columns are cut from it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include <reko/core/columns.hpp>
#include <reko/core/detail/require.hpp>
#include <reko/core/ragged.hpp>
#include <reko/core/span.hpp>

namespace reko {

/// Bytes that a call may overwrite, aligned to 16. Their contents never affect a result and mean nothing afterwards, so
/// all calls on one stream can share one workspace.
template <class Memory>
class Workspace {
 public:
  static constexpr std::size_t alignment = 16;

  Workspace() = default;
  KOKKOS_FUNCTION Workspace(void* data, std::size_t bytes) : data_(static_cast<std::byte*>(data)), bytes_(bytes) {}

  template <class From>
  KOKKOS_FUNCTION Workspace(const Workspace<From>& other) : Workspace(other.data(), other.bytes()) {
    detail::assert_reachable<Memory, From>();
  }

  [[nodiscard]] KOKKOS_FUNCTION std::byte* data() const { return data_; }
  [[nodiscard]] KOKKOS_FUNCTION std::size_t bytes() const { return bytes_; }

 private:
  std::byte* data_ = nullptr;
  std::size_t bytes_ = 0;
};

/// Cuts columns from a block of memory, in the order asked, each a multiple of 128 bytes from the start. The same
/// requests give the same layout in any memory space, so one copy moves them all. A Carver with no memory only
/// measures. A request that does not fit throws std::invalid_argument, with the bytes needed so far. Kernels cannot
/// throw, so on a GPU and for AnyMemory its columns are null instead: ask fits().
template <class Memory>
class Carver {
 public:
  Carver() = default;
  KOKKOS_FUNCTION explicit Carver(const Workspace<Memory>& memory) : memory_(memory) {}

  template <class T>
  KOKKOS_FUNCTION Span<T, Memory> span(std::size_t size) {
    return checked(Span<T, Memory>(cut<T>(size), size));
  }

  template <template <template <class> class> class Fields>
  KOKKOS_FUNCTION Columns<Fields, Memory> columns(std::size_t size) {
    return checked(Columns<Fields, Memory>(pointers<Fields>(size, detail::FieldNumbers<Fields>{}), size));
  }

  template <template <template <class> class> class Fields>
  KOKKOS_FUNCTION Ragged<Fields, Memory> ragged(std::size_t segments, std::size_t capacity) {
    const Span<Index, Memory> offsets(cut<Index>(segments + 1), segments + 1);
    return {offsets, columns<Fields>(capacity)};
  }

  KOKKOS_FUNCTION Workspace<Memory> workspace(std::size_t bytes) { return {span<std::byte>(bytes).data(), bytes}; }

  /// What the requests so far need.
  [[nodiscard]] KOKKOS_FUNCTION std::size_t bytes() const { return bytes_; }
  [[nodiscard]] KOKKOS_FUNCTION bool fits() const { return bytes_ <= memory_.bytes(); }

 private:
  static constexpr std::size_t spacing = 128;

  template <class T>
  KOKKOS_FUNCTION T* cut(std::size_t size) {
    static_assert(std::is_trivially_copyable_v<T> && alignof(T) <= Workspace<Memory>::alignment,
                  "reko: a column holds trivially copyable values, aligned to 16 bytes at most");
    const std::size_t first = bytes_;
    bytes_ += (size * sizeof(T) + spacing - 1) / spacing * spacing;
    return fits() ? reinterpret_cast<T*>(memory_.data() + first) : nullptr;
  }
  template <class Cut>
  [[nodiscard]] KOKKOS_FUNCTION Cut checked(const Cut& columns) const {
    if constexpr (!std::is_same_v<Memory, AnyMemory>) {
      KOKKOS_IF_ON_HOST((if (memory_.data() != nullptr) {
        detail::Require("Carver").at_least("for the columns so far, the block's size in bytes", memory_.bytes(),
                                           bytes_);
      }))
    }
    return columns;
  }
  template <class T>
  KOKKOS_FUNCTION void point(T*& column, std::size_t size) {
    column = cut<T>(size);
  }
  template <template <template <class> class> class Fields, std::size_t... I>
  KOKKOS_FUNCTION Fields<Pointer> pointers(std::size_t size, std::index_sequence<I...> /*numbers*/) {
    Fields<Pointer> result{};
    (point(detail::field<I, sizeof...(I)>(result), size), ...);
    return result;
  }

  Workspace<Memory> memory_;
  std::size_t bytes_ = 0;
};

}  // namespace reko
