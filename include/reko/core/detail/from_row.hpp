// SPDX-License-Identifier: Apache-2.0
// A batch's columns, seen from one event's first row. Unlike a slice this keeps the batch's pointers, which a GPU reads
// from the kernel's arguments, so a kernel with many columns needs one register for them all rather than two for each.
#pragma once

#include <cstddef>
#include <utility>

#include <reko/core/columns.hpp>
#include <reko/core/detail/pack_memory.hpp>

namespace reko::detail {

template <class T>
struct FromRow {
  T* column;
  Index first;

  template <class Number>
  KOKKOS_FORCEINLINE_FUNCTION T* operator+(Number row) const {
    return column + (first + static_cast<Index>(row));
  }
  template <class Number>
  KOKKOS_FORCEINLINE_FUNCTION T& operator[](Number row) const {
    return *(*this + row);
  }
};

template <class T>
using ConstFromRow = FromRow<const T>;

template <int W, class T>
KOKKOS_FORCEINLINE_FUNCTION auto gather(const FromRow<T>& from, const Ints<W>& index) {
  if constexpr (W == 1) {
    return from[index];
  } else {
    return gather<W>(from + 0, index);
  }
}

template <class Result, class Source, std::size_t... I>
KOKKOS_FORCEINLINE_FUNCTION Result fields_from_row(const Source& columns, Index first,
                                                   std::index_sequence<I...> /*numbers*/) {
  return {{columns.template column<I>(), first}...};
}

template <template <class> class To, template <template <class> class> class Fields, template <class> class Field,
          class Memory>
KOKKOS_FORCEINLINE_FUNCTION Fields<To> from_row(const BasicColumns<Fields, Field, Memory>& columns, Index first) {
  return fields_from_row<Fields<To>>(columns, first, FieldNumbers<Fields>{});
}

}  // namespace reko::detail
