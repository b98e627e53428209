// SPDX-License-Identifier: Apache-2.0
// Named columns. A field list is written once,
//
//     template <template <class> class Field>
//     struct PointFields {
//       Field<float> x, y;
//       Field<std::uint16_t> layer;
//     };
//
// and serves as Row<PointFields>, Columns<PointFields, Memory> and ConstColumns<PointFields, Memory>.
#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

#include <reko/core/detail/fields.hpp>
#include <reko/core/span.hpp>

namespace reko {

template <class T>
using Value = T;
template <class T>
using Pointer = T*;
template <class T>
using ConstPointer = const T*;

/// One value for each field.
template <template <template <class> class> class Fields>
using Row = Fields<Value>;

/// One pointer for each field, each to `size()` values that the caller owns. The arrays may be anywhere in Memory.
/// Spelled Columns or ConstColumns.
template <template <template <class> class> class Fields, template <class> class Field, class Memory>
class BasicColumns : public Fields<Field> {
 public:
  KOKKOS_FUNCTION constexpr BasicColumns() : Fields<Field>{} {}
  KOKKOS_FUNCTION constexpr BasicColumns(const Fields<Field>& pointers, std::size_t size)
      : Fields<Field>(pointers), size_(size) {}

  /// Columns become ConstColumns, and columns of another memory space that Memory's execution space can access.
  template <template <class> class FromField, class From>
  requires std::is_convertible_v<FromField<int>, Field<int>> KOKKOS_FUNCTION constexpr BasicColumns(
      const BasicColumns<Fields, FromField, From>& other)
      : BasicColumns(other, 0, other.size(), Numbers{}) {
    detail::assert_reachable<Memory, From>();
  }

  [[nodiscard]] KOKKOS_FUNCTION constexpr std::size_t size() const { return size_; }

  /// The pointer of field I, counted in the order of declaration.
  template <std::size_t I>
  [[nodiscard]] KOKKOS_FUNCTION constexpr auto column() const {
    return detail::field<I, count>(static_cast<const Fields<Field>&>(*this));
  }

  [[nodiscard]] KOKKOS_FUNCTION constexpr BasicColumns slice(std::size_t first, std::size_t rows) const {
    return {*this, first, rows, Numbers{}};
  }
  [[nodiscard]] KOKKOS_FUNCTION constexpr Row<Fields> row(std::size_t i) const {
    KOKKOS_ASSERT(i < size_);
    return read(i, Numbers{});
  }
  KOKKOS_FUNCTION constexpr void set_row(std::size_t i, const Row<Fields>& values) const {
    KOKKOS_ASSERT(i < size_);
    write(i, values, Numbers{});
  }

  /// True if a launcher can take these columns.
  [[nodiscard]] constexpr bool is_bound() const { return size_ <= max_rows && (size_ == 0 || all_set(Numbers{})); }

 private:
  static constexpr std::size_t count = detail::field_count<Fields>;
  using Numbers = detail::FieldNumbers<Fields>;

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
