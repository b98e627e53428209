// SPDX-License-Identifier: Apache-2.0
// The same columns in another memory space: spans, columns, ragged collections, and tuples and aggregates of them.
#pragma once

#include <cstddef>
#include <tuple>
#include <type_traits>
#include <utility>

#include <reko/core/ragged.hpp>

namespace reko::detail {

/// Type is T with the memory space From replaced by To. has_columns says whether T names From at all.
template <class T, class From, class To>
struct Rebased {
  static constexpr bool has_columns = std::is_same_v<T, From>;
  using Type = std::conditional_t<has_columns, To, T>;
};

template <class T>
inline constexpr bool is_tuple = false;
template <class... Members>
inline constexpr bool is_tuple<std::tuple<Members...>> = true;
template <class First, class Second>
inline constexpr bool is_tuple<std::pair<First, Second>> = true;

template <class T>
inline constexpr bool is_span = false;
template <class T, class Memory>
inline constexpr bool is_span<Span<T, Memory>> = true;

template <class T>
inline constexpr bool is_columns = false;
template <template <template <class> class> class Fields, template <class> class Field, class Memory>
inline constexpr bool is_columns<BasicColumns<Fields, Field, Memory>> = true;

template <class T>
concept IsOpen = is_span<T> || is_tuple<T> || std::is_aggregate_v<T>;

template <template <class...> class Outer, class... Inner, class From, class To>
requires IsOpen<Outer<Inner...>>
struct Rebased<Outer<Inner...>, From, To> {
  static constexpr bool has_columns = (Rebased<Inner, From, To>::has_columns || ...);
  using Type = Outer<typename Rebased<Inner, From, To>::Type...>;
};

template <template <template <class> class> class Fields, template <class> class Field, class From, class To>
struct Rebased<BasicColumns<Fields, Field, From>, From, To> {
  static constexpr bool has_columns = true;
  using Type = BasicColumns<Fields, Field, To>;
  using Pointers = Fields<Field>;
  using Numbers = FieldNumbers<Fields>;
};

template <template <template <class> class> class Fields, template <class> class Field, class From, class To>
struct Rebased<BasicRagged<Fields, Field, From>, From, To> {
  static constexpr bool has_columns = true;
  using Type = BasicRagged<Fields, Field, To>;
};

template <std::size_t>
struct AnyMember {
  template <class T>
  operator T() const;
};

template <class Aggregate, std::size_t... I>
constexpr std::size_t member_count(std::index_sequence<I...> /*known*/ = {}) {
  if constexpr (requires { Aggregate{AnyMember<I>{}..., AnyMember<0>{}}; }) {
    return member_count<Aggregate>(std::make_index_sequence<sizeof...(I) + 1>{});
  } else {
    return sizeof...(I);
  }
}

/// Gives a value with each column's address replaced by move(address, bytes). Empty columns become null, and members
/// that are no columns of From are copied.
template <class From, class To, class Move>
struct Rebase {
  Move move;

  template <class T>
  typename Rebased<T, From, To>::Type operator()(const T& value) const {
    using Own = Rebased<T, From, To>;
    if constexpr (!Own::has_columns) {
      return value;
    } else if constexpr (is_span<T>) {
      return {moved(value.data(), value.size()), value.size()};
    } else if constexpr (is_columns<T>) {
      return {pointers<typename Own::Pointers>(value, typename Own::Numbers{}), value.size()};
    } else if constexpr (is_tuple<T>) {
      return elements<typename Own::Type>(value, std::make_index_sequence<std::tuple_size_v<T>>{});
    } else if constexpr (std::is_aggregate_v<T>) {
      return members<typename Own::Type>(value, std::make_index_sequence<member_count<T>()>{});
    } else {
      return {(*this)(value.offsets), (*this)(value.rows)};
    }
  }

 private:
  template <class T>
  T* moved(T* column, std::size_t size) const {
    if (column == nullptr || size == 0) return nullptr;
    return static_cast<T*>(move(const_cast<std::remove_const_t<T>*>(column), size * sizeof(T)));
  }
  template <class Pointers, class T, std::size_t... I>
  [[nodiscard]] Pointers pointers(const T& columns, std::index_sequence<I...> /*numbers*/) const {
    return {moved(columns.template column<I>(), columns.size())...};
  }
  template <class Result, class T, std::size_t... I>
  [[nodiscard]] Result elements(const T& tuple, std::index_sequence<I...> /*numbers*/) const {
    return Result((*this)(std::get<I>(tuple))...);
  }
  template <class Result, class T, std::size_t... I>
  [[nodiscard]] Result members(const T& aggregate, std::index_sequence<I...> /*numbers*/) const {
    return Result{(*this)(field<I, sizeof...(I)>(aggregate))...};
  }
};

template <class From, class To, class T, class Move>
typename Rebased<T, From, To>::Type rebase(const T& value, const Move& move) {
  return Rebase<From, To, Move>{move}(value);
}

}  // namespace reko::detail
