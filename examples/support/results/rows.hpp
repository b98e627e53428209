// SPDX-License-Identifier: Apache-2.0
// Rows of the tables of results, as typed columns in memory. Every output format is written from these.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <reko/core/fields.hpp>

#include "support/results/cells.hpp"

namespace common {

/// The columns that follow `event`. An entry may have several names, with commas between them, and a `?` after each
/// whose number may be missing: {Cell::f32, "x,y,z?", "mm"}.
using ColumnList = std::vector<ColumnSpec>;

struct TableSpec {
  TableSpec(std::string table_name, const ColumnList& list);

  std::string name;
  std::vector<ColumnSpec> columns;  // `event`, and then one for each name
};

/// An empty cell, in place of a number.
inline constexpr std::nullopt_t no_value = std::nullopt;

/// An empty cell unless it applies.
template <class Value>
std::optional<Value> cell_if(bool applies, Value value) {
  return applies ? std::optional(value) : std::nullopt;
}

/// A source that numbers the rows.
inline constexpr auto row_number = [](std::size_t row) { return static_cast<std::uint32_t>(row); };

namespace detail {

template <class Value>
concept Number = std::is_arithmetic_v<Value>;
template <class Value>
concept OptionalNumber = std::is_same_v<Value, std::optional<typename Value::value_type>>;
template <class Value>
concept Named = requires(Value value) {
  name(value);
};

template <class Value>
std::string_view text_of(const Value& value) {
  if constexpr (std::is_enum_v<Value>) {
    return name(value);
  } else if constexpr (std::is_same_v<Value, std::filesystem::path>) {
    return value.native();
  } else {
    return value;
  }
}

/// Appends get(row) for each row from `first` up to `end`.
template <class Get>
void append_cells(Cells& cells, std::size_t first, std::size_t end, const Get& get) {
  using Value = std::decay_t<decltype(get(first))>;
  if constexpr (Number<Value> || OptionalNumber<Value>) {
    using Plain = typename decltype(std::optional(get(first)))::value_type;
    std::array<Plain, 512> values;
    std::array<std::uint8_t, 512> mask;
    for (std::size_t count = 0; first < end; first += count) {
      count = std::min(values.size(), end - first);
      for (std::size_t i = 0; i < count; ++i) {
        const std::optional<Plain> value = get(first + i);
        values[i] = value.value_or(Plain{});
        if constexpr (!Number<Value>) mask[i] = value.has_value();
      }
      cells.append_numbers(cell_of<Plain>, values.data(), sizeof(Plain), count, Number<Value> ? nullptr : mask.data());
    }
  } else if constexpr (std::is_same_v<Value, std::span<const std::uint8_t>>) {
    cells.ends.resize(cells.ends.size() + end - first);
    std::uint32_t* row_end = cells.ends.data() + cells.ends.size() - (end - first);
    while (first < end) {  // rows that lie end to end are copied at once
      const std::uint8_t* const start = get(first).data();
      std::size_t size = 0;
      for (; first < end && get(first).data() == start + size; ++first) {
        size += get(first).size();
        *row_end++ = static_cast<std::uint32_t>(cells.data.size() + size);
      }
      cells.data.append(reinterpret_cast<const char*>(start), size);
    }
  } else {
    while (first < end) {
      const std::size_t start = first++;
      const auto& value = get(start);
      while (first < end && get(first) == value) ++first;
      cells.append_text(text_of(value), first - start);
    }
  }
}

/// Appends `count` times the same value.
template <class Value>
void append_copies(Cells& cells, const Value& value, std::size_t count) {
  if constexpr (Number<Value>) {
    cells.append_numbers(cell_of<Value>, &value, 0, count);
  } else if constexpr (std::is_same_v<Value, std::nullopt_t>) {
    const std::uint64_t zero = 0;
    const std::uint8_t absent = 0;
    for (std::size_t i = 0; i < count; ++i) cells.append_numbers(cells.spec->type, &zero, 0, 1, &absent);
  } else if constexpr (OptionalNumber<Value>) {
    value ? append_copies(cells, *value, count) : append_copies(cells, std::nullopt, count);
  } else if constexpr (std::is_same_v<Value, std::span<const std::uint8_t>>) {
    append_cells(cells, 0, count, [&](std::size_t /*row*/) { return value; });
  } else {
    cells.append_text(text_of(value), count);
  }
}

}  // namespace detail

/// A name and its cells. It refers to its source, and so serves as an argument only. A cell is a number, a truth value
/// (0 or 1), an optional number, `no_value`, text, a path, an enumeration that has a name(), or a span of bytes.
class Column {
 public:
  /// The source is a function of the row's number, a std::vector, or one value for all rows.
  template <class Source>
  Column(std::string_view name, const Source& source) : name_(name), source_(&source) {
    append_ = [](const Column& column, Cells& cells, std::size_t first, std::size_t end) {
      const Source& own = *static_cast<const Source*>(column.source_);
      if constexpr (std::is_invocable_v<const Source&, std::size_t>) {
        detail::append_cells(cells, first, end, own);
      } else if constexpr (requires { requires std::is_same_v<Source, std::vector<typename Source::value_type>>; }) {
        append_values<typename Source::value_type>(cells, static_cast<const void*>(own.data()), sizeof(own[0]), first,
                                                   end);
      } else {
        detail::append_copies(cells, own, end - first);
      }
    };
  }
  template <class T>
  Column(std::string_view name, reko::ColumnValues<const T> values)
      : name_(name), source_(values.first), stride_(values.stride) {
    append_ = [](const Column& column, Cells& cells, std::size_t first, std::size_t end) {
      append_values<T>(cells, column.source_, column.stride_, first, end);
    };
  }

  [[nodiscard]] std::string_view name() const { return name_; }
  void append_to(Cells& cells, std::size_t first, std::size_t end) const { append_(*this, cells, first, end); }

 private:
  template <class T>
  static void append_values(Cells& cells, const void* start, std::size_t stride, std::size_t first, std::size_t end) {
    const reko::ColumnValues<const T> values{static_cast<const std::byte*>(start), stride};
    if constexpr (detail::Number<T>) {
      cells.append_numbers(cell_of<T>, &values[first], stride, end - first);
    } else if constexpr (!std::is_enum_v<T> || detail::Named<T>) {
      detail::append_cells(cells, first, end, [&](std::size_t row) -> const T& { return values[row]; });
    } else {
      append_values<std::underlying_type_t<T>>(cells, start, stride, first, end);
    }
  }

  std::string_view name_;
  const void* source_;
  std::size_t stride_ = 0;
  void (*append_)(const Column&, Cells&, std::size_t, std::size_t);
};

/// Some rows of one table, in the order of their events. Members throw std::logic_error for cells that do not fit it.
class Rows {
 public:
  /// `table` must outlive this object.
  explicit Rows(const TableSpec& table);

  /// Adds the rows from `first` up to `end`. Each of the table's columns takes the first that has its name, among
  /// `named` and then among the `tables`, which are reko::Tables.
  template <class... Tables>
  void add_rows(std::size_t first, std::size_t end, std::initializer_list<Column> named, const Tables&... tables) {
    if (first == end) return;
    offered_.assign(named);
    [[maybe_unused]] const auto offer = [this](const reko::ColumnInfo& info, auto values) {
      offered_.emplace_back(info.name, values);
    };
    (reko::for_each_column(tables, offer), ...);
    add_offered(first, end);
  }

  /// One row, in the order of the columns. It costs several times as much as one of add_rows.
  template <class... Values>
  void add_row(const Values&... values) {
    if (sizeof...(values) != columns_.size()) throw std::logic_error("a row does not have its table's columns");
    Cells* cells = columns_.data();
    (detail::append_copies(*cells++, values, 1), ...);
  }

  /// The rows from `first` up to `end` of the same table.
  void append(const Rows& from, std::size_t first, std::size_t end);

  [[nodiscard]] std::size_t size() const { return columns_[0].data.size() / sizeof(std::uint64_t); }
  [[nodiscard]] bool empty() const { return columns_[0].data.empty(); }
  [[nodiscard]] std::uint64_t event(std::size_t row) const {
    return number_at<std::uint64_t>(columns_[0].data.data(), row);
  }
  [[nodiscard]] std::size_t bytes() const;
  [[nodiscard]] std::span<Cells> columns() { return columns_; }
  [[nodiscard]] std::span<const Cells> columns() const { return columns_; }

 private:
  void add_offered(std::size_t first, std::size_t end);

  std::vector<Cells> columns_;
  std::vector<Column> offered_;
};

/// A table of a run. It is false if the run does not write that table.
struct TableId {
  int index = -1;

  explicit operator bool() const { return index >= 0; }
};

/// The rows of all tables for some events that follow each other, or for a part of one event.
struct Sheet {
  std::vector<Rows> tables;

  Rows& operator[](TableId table) { return tables.at(static_cast<std::size_t>(table.index)); }
};

}  // namespace common
