// SPDX-License-Identifier: Apache-2.0
// The columns of a field list, in any memory space. fields.hpp shows a field list.
#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

#include <reko/core/fields.hpp>
#include <reko/core/span.hpp>

namespace reko {

/// One pointer for each field, each to `size()` values that the caller owns. The arrays may be anywhere in Memory.
/// Spelled Columns or ConstColumns.
template <template <template <class> class> class Fields, template <class> class Field, class Memory>
class BasicColumns : public Fields<Field> {
 public:
  using FieldNumbers = detail::FieldNumbers<Fields>;

  KOKKOS_FUNCTION constexpr BasicColumns() : Fields<Field>{} {}
  KOKKOS_FUNCTION constexpr BasicColumns(const Fields<Field>& pointers, std::size_t size)
      : Fields<Field>(pointers), size_(size) {}

  /// Columns become ConstColumns, and columns of another memory space that Memory's execution space can access.
  template <template <class> class FromField, class From>
  requires std::is_convertible_v<FromField<int>, Field<int>> KOKKOS_FUNCTION constexpr BasicColumns(
      const BasicColumns<Fields, FromField, From>& other)
      : BasicColumns(other, 0, other.size(), FieldNumbers{}) {
    detail::assert_reachable<Memory, From>();
  }

  [[nodiscard]] KOKKOS_FUNCTION constexpr std::size_t size() const { return size_; }

  /// The pointer of field I, counted in the order of declaration.
  template <std::size_t I>
  [[nodiscard]] KOKKOS_FUNCTION constexpr auto column() const {
    return detail::field<I, count>(static_cast<const Fields<Field>&>(*this));
  }

  [[nodiscard]] KOKKOS_FUNCTION constexpr BasicColumns slice(std::size_t first, std::size_t rows) const {
    return {*this, first, rows, FieldNumbers{}};
  }
  [[nodiscard]] KOKKOS_FUNCTION constexpr Row<Fields> row(std::size_t i) const {
    KOKKOS_ASSERT(i < size_);
    return read(i, FieldNumbers{});
  }
  KOKKOS_FUNCTION constexpr void set_row(std::size_t i, const Row<Fields>& values) const {
    KOKKOS_ASSERT(i < size_);
    write(i, values, FieldNumbers{});
  }

  /// True if a launcher can take these columns.
  [[nodiscard]] constexpr bool is_bound() const { return size_ <= max_rows && (size_ == 0 || all_set(FieldNumbers{})); }

 private:
  static constexpr std::size_t count = detail::field_count<Fields>;

  template <class Other, std::size_t... I>
  KOKKOS_FUNCTION constexpr BasicColumns(const Other& other, std::size_t first, std::size_t rows,
                                         std::index_sequence<I...> /*numbers*/)
      : Fields<Field>{(other.template column<I>() + first)...}, size_(rows) {}

  template <std::size_t... I>
  [[nodiscard]] KOKKOS_FUNCTION constexpr Row<Fields> read(std::size_t i, std::index_sequence<I...> /*numbers*/) const {
    return {column<I>()[i]...};
  }
  template <std::size_t... I>
  KOKKOS_FUNCTION constexpr void write(std::size_t i, const Row<Fields>& values,
                                       std::index_sequence<I...> /*numbers*/) const {
    ((column<I>()[i] = detail::field<I, count>(values)), ...);
  }
  template <std::size_t... I>
  [[nodiscard]] constexpr bool all_set(std::index_sequence<I...> /*numbers*/) const {
    return ((column<I>() != nullptr) && ...);
  }

  std::size_t size_ = 0;
};

template <template <template <class> class> class Fields, class Memory>
using Columns = BasicColumns<Fields, Pointer, Memory>;

template <template <template <class> class> class Fields, class Memory>
using ConstColumns = BasicColumns<Fields, ConstPointer, Memory>;

}  // namespace reko
