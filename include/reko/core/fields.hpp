// SPDX-License-Identifier: Apache-2.0
// Field lists, and the names and units of their columns. Needs no Kokkos. A field list is written once,
//
//     template <template <class> class Field>
//     struct PointFields {
//       Field<float> x, y;
//       Field<std::uint16_t> layer;
//
//       static constexpr ColumnInfo columns[] = {{"x", units::mm}, {"y", units::mm}, {"layer"}};
//     };
//
// and serves as Row<PointFields>, Columns<PointFields, Memory> and Table<PointFields>. Kernels do not need `columns`.
#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <type_traits>
#include <utility>

#include <reko/core/detail/fields.hpp>
#include <reko/core/units.hpp>

namespace reko {

/// Counts and offsets.
using Index = std::uint32_t;

template <class T>
using Value = T;
template <class T>
using Pointer = T*;
template <class T>
using ConstPointer = const T*;

/// One value for each field.
template <template <template <class> class> class Fields>
using Row = Fields<Value>;

/// A field that holds several numbers of its `value_type`, as a covariance does, has one of these for each.
struct ColumnInfo {
  const char* name = "";
  Unit unit{};
};

/// The values of one named column, `stride` bytes apart.
template <class T>
struct ColumnValues {
  using value_type = std::remove_const_t<T>;
  std::conditional_t<std::is_const_v<T>, const std::byte, std::byte>* first = nullptr;
  std::size_t stride = 0, rows = 0;

  [[nodiscard]] std::size_t size() const { return rows; }
  T& operator[](std::size_t row) const { return *reinterpret_cast<T*>(first + row * stride); }
};

namespace detail {

template <class T>
struct PartsOf {
  using Type = T;
  static constexpr std::size_t count = 1;
};
template <class T>
requires std::is_class_v<T>
struct PartsOf<T> {
  using Type = std::conditional_t<std::is_const_v<T>, const typename T::value_type, typename T::value_type>;
  static constexpr std::size_t count = sizeof(T) / sizeof(Type);
};

template <class Visit, class... T>
void visit_parts(const ColumnInfo* info, std::size_t rows, const Visit& visit, T*... fields) {
  const auto visit_field = [&](auto* field) {
    using Parts = PartsOf<std::remove_pointer_t<decltype(field)>>;
    using Values = ColumnValues<typename Parts::Type>;
    for (std::size_t part = 0; part < Parts::count; ++part) {
      const std::size_t offset = rows > 0 ? part * sizeof(typename Parts::Type) : 0;
      visit(*info++, Values{reinterpret_cast<decltype(Values::first)>(field) + offset, sizeof(*field), rows});
    }
  };
  (visit_field(fields), ...);
}

template <class Source, class Visit, std::size_t... I>
void visit_columns(Source& source, const Visit& visit, std::index_sequence<I...> /*numbers*/) {
  constexpr std::size_t parts = (PartsOf<std::remove_pointer_t<decltype(source.template column<I>())>>::count + ...);
  static_assert(parts == std::size(Source::columns),
                "reko: a field list's `columns` needs an entry for each number of a row");
  visit_parts(Source::columns, source.size(), visit, source.template column<I>()...);
}

}  // namespace detail

/// visit(const ColumnInfo&, ColumnValues) for each named column of a Table, or of Columns that the host can access.
template <class Source, class Visit>
void for_each_column(Source&& source, const Visit& visit) {
  detail::visit_columns(source, visit, typename std::remove_reference_t<Source>::FieldNumbers{});
}

/// Takes such columns from the kernels' units to another system's, in place.
template <class Source>
void convert_units(Source&& source, const UnitSystem& to) {
  for_each_column(source, [&to](const ColumnInfo& info, auto values) {
    if constexpr (std::is_floating_point_v<typename decltype(values)::value_type>) {
      for (std::size_t i = 0; info.unit != Unit{} && i < values.size(); ++i)
        values[i] = to.convert(values[i], info.unit);
    }
  });
}

}  // namespace reko
