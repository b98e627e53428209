// SPDX-License-Identifier: Apache-2.0
// Access to the members of a field list by number.
#pragma once

#include <cstddef>
#include <utility>

#include <reko/core/detail/annotations.hpp>

namespace reko::detail {

template <class>
using OneByte = char;

inline constexpr std::size_t max_fields = 16;

template <template <template <class> class> class Fields>
inline constexpr std::size_t field_count = sizeof(Fields<OneByte>);

template <template <template <class> class> class Fields>
using FieldNumbers = std::make_index_sequence<field_count<Fields>>;

template <std::size_t I, class First, class... Rest>
REKO_DETAIL_INLINE constexpr auto& nth(First& first, Rest&... rest) {
  if constexpr (I == 0) {
    return first;
  } else {
    return nth<I - 1>(rest...);
  }
}

/// Member I of an aggregate that has Count members.
template <std::size_t I, std::size_t Count, class Aggregate>
REKO_DETAIL_INLINE constexpr auto& field(Aggregate& fields) {
  static_assert(Count >= 1 && Count <= max_fields, "reko: a field list has 1 to 16 members, each a Field<T>");
  if constexpr (Count == 1) {
    auto& [a] = fields;
    return nth<I>(a);
  } else if constexpr (Count == 2) {
    auto& [a, b] = fields;
    return nth<I>(a, b);
  } else if constexpr (Count == 3) {
    auto& [a, b, c] = fields;
    return nth<I>(a, b, c);
  } else if constexpr (Count == 4) {
    auto& [a, b, c, d] = fields;
    return nth<I>(a, b, c, d);
  } else if constexpr (Count == 5) {
    auto& [a, b, c, d, e] = fields;
    return nth<I>(a, b, c, d, e);
  } else if constexpr (Count == 6) {
    auto& [a, b, c, d, e, f] = fields;
    return nth<I>(a, b, c, d, e, f);
  } else if constexpr (Count == 7) {
    auto& [a, b, c, d, e, f, g] = fields;
    return nth<I>(a, b, c, d, e, f, g);
  } else if constexpr (Count == 8) {
    auto& [a, b, c, d, e, f, g, h] = fields;
    return nth<I>(a, b, c, d, e, f, g, h);
  } else if constexpr (Count == 9) {
    auto& [a, b, c, d, e, f, g, h, i] = fields;
    return nth<I>(a, b, c, d, e, f, g, h, i);
  } else if constexpr (Count == 10) {
    auto& [a, b, c, d, e, f, g, h, i, j] = fields;
    return nth<I>(a, b, c, d, e, f, g, h, i, j);
  } else if constexpr (Count == 11) {
    auto& [a, b, c, d, e, f, g, h, i, j, k] = fields;
    return nth<I>(a, b, c, d, e, f, g, h, i, j, k);
  } else if constexpr (Count == 12) {
    auto& [a, b, c, d, e, f, g, h, i, j, k, l] = fields;
    return nth<I>(a, b, c, d, e, f, g, h, i, j, k, l);
  } else if constexpr (Count == 13) {
    auto& [a, b, c, d, e, f, g, h, i, j, k, l, m] = fields;
    return nth<I>(a, b, c, d, e, f, g, h, i, j, k, l, m);
  } else if constexpr (Count == 14) {
    auto& [a, b, c, d, e, f, g, h, i, j, k, l, m, n] = fields;
    return nth<I>(a, b, c, d, e, f, g, h, i, j, k, l, m, n);
  } else if constexpr (Count == 15) {
    auto& [a, b, c, d, e, f, g, h, i, j, k, l, m, n, o] = fields;
    return nth<I>(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o);
  } else if constexpr (Count == 16) {
    auto& [a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p] = fields;
    return nth<I>(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p);
  }
}

}  // namespace reko::detail
