// SPDX-License-Identifier: Apache-2.0
// Columns that the host owns, to keep results beyond their batch. Needs no Kokkos.
#pragma once

#include <cstddef>
#include <cstring>
#include <initializer_list>
#include <iterator>
#include <type_traits>
#include <utility>
#include <vector>

#include <reko/core/fields.hpp>

namespace reko {

namespace detail {
template <class Source, class OneRow>
concept HasRows = std::is_same_v<decltype(std::declval<const Source&>().row(0)), OneRow>;
}  // namespace detail

template <class T>
using Vector = std::vector<T>;

/// A std::vector for each field, all of one size: `tracks.chi2[i]`. It also serves as a range of rows, which are
/// copies.
template <template <template <class> class> class Fields>
class Table : public Fields<Vector> {
 public:
  using FieldNumbers = detail::FieldNumbers<Fields>;

  class Iterator {
   public:
    using iterator_category = std::forward_iterator_tag;
    using difference_type = std::ptrdiff_t;
    using value_type = Row<Fields>;
    using pointer = void;
    using reference = value_type;

    Iterator() = default;
    Iterator(const Table* table, std::size_t row) : table_(table), row_(row) {}

    value_type operator*() const { return table_->row(row_); }
    Iterator& operator++() { return ++row_, *this; }
    Iterator operator++(int) { return {table_, row_++}; }
    bool operator==(const Iterator& other) const { return row_ == other.row_; }

   private:
    const Table* table_ = nullptr;
    std::size_t row_ = 0;
  };

  Table() = default;
  Table(std::initializer_list<Row<Fields>> rows) {
    for (const Row<Fields>& values : rows) push_back(values);
  }

  [[nodiscard]] std::size_t size() const { return detail::field<0, count>(vectors()).size(); }
  [[nodiscard]] bool empty() const { return size() == 0; }
  [[nodiscard]] Iterator begin() const { return {this, 0}; }
  [[nodiscard]] Iterator end() const { return {this, size()}; }

  /// The values of field I, counted in the order of declaration.
  template <std::size_t I>
  [[nodiscard]] auto* column() {
    return detail::field<I, count>(vectors()).data();
  }
  template <std::size_t I>
  [[nodiscard]] const auto* column() const {
    return detail::field<I, count>(vectors()).data();
  }

  [[nodiscard]] Row<Fields> row(std::size_t i) const { return read(i, FieldNumbers{}); }
  Row<Fields> operator[](std::size_t i) const { return row(i); }
  void set_row(std::size_t i, const Row<Fields>& values) {
    for_each_field([&](auto& own, auto field) { own[i] = detail::field<decltype(field)::value, count>(values); });
  }
  void push_back(const Row<Fields>& values) {
    for_each_field([&](auto& own, auto field) { own.push_back(detail::field<decltype(field)::value, count>(values)); });
  }
  /// New rows are zero.
  void resize(std::size_t rows) {
    for_each_field([rows](auto& own, auto /*field*/) { own.resize(rows); });
  }
  /// Copies the rows of another Table, or of Columns that the host can access, which have the same fields.
  template <class Source>
  void append(const Source& more) {
    static_assert(detail::HasRows<Source, Row<Fields>>,
                  "reko: a Table takes the rows of its own field list; from a batch, append one event: ragged[event]");
    for_each_field([&](auto& own, auto field) {
      const auto* const first = more.template column<decltype(field)::value>();
      own.insert(own.end(), first, first + more.size());
    });
  }

  /// Compares bits, so NaN equals itself.
  bool operator==(const Table& other) const { return size() == other.size() && has_bits_of(other, FieldNumbers{}); }

 private:
  static constexpr std::size_t count = detail::field_count<Fields>;

  [[nodiscard]] Fields<Vector>& vectors() { return *this; }
  [[nodiscard]] const Fields<Vector>& vectors() const { return *this; }

  template <class Visit>
  void for_each_field(const Visit& visit) {
    visit_fields(visit, FieldNumbers{});
  }
  template <class Visit, std::size_t... I>
  void visit_fields(const Visit& visit, std::index_sequence<I...> /*numbers*/) {
    (visit(detail::field<I, count>(vectors()), std::integral_constant<std::size_t, I>{}), ...);
  }
  template <std::size_t... I>
  [[nodiscard]] Row<Fields> read(std::size_t i, std::index_sequence<I...> /*numbers*/) const {
    return {column<I>()[i]...};
  }
  template <std::size_t... I>
  [[nodiscard]] bool has_bits_of(const Table& other, std::index_sequence<I...> /*numbers*/) const {
    return empty() ||
           ((std::memcmp(column<I>(), other.template column<I>(), size() * sizeof(*column<I>())) == 0) && ...);
  }
};

}  // namespace reko
