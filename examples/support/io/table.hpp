// SPDX-License-Identifier: Apache-2.0
// The writer of all tables.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include <reko/core/fields.hpp>

#include "support/io/output_file.hpp"
#include "support/io/text.hpp"

namespace common {

/// `text` as one field of valid UTF-8, quoted as RFC 4180 asks, and also if it has a semicolon or a tab.
std::string csv_field(std::string_view text);

/// As csv_field, with "./" before a name that a spreadsheet would take for a formula or a value.
std::string csv_file_name(const std::filesystem::path& file);

/// An empty cell unless it applies.
template <class Value>
std::optional<Value> cell_if(bool applies, Value value) {
  return applies ? std::optional(value) : std::nullopt;
}

/// Takes numbers, which read back exactly, truth values (0 or 1), text, file names, enumerations that have a name(),
/// bytes (as numbers with spaces between them), and optional values.
template <class Value>
void append_cell(std::string& row, const Value& value) {
  if constexpr (std::is_same_v<Value, bool>) {
    row += value ? '1' : '0';
  } else if constexpr (std::is_arithmetic_v<Value>) {
    append_number(row, value);
  } else if constexpr (std::is_enum_v<Value>) {
    if constexpr (requires { name(value); })
      row += name(value);
    else
      append_number(row, static_cast<int>(value));
  } else if constexpr (std::is_same_v<Value, std::filesystem::path>) {
    row += csv_file_name(value);
  } else if constexpr (std::is_same_v<Value, std::span<const std::uint8_t>>) {
    for (const std::uint8_t& byte : value) append_number(&byte == value.data() ? row : row += ' ', byte);
  } else if constexpr (requires { value.has_value(); }) {
    if (value) append_cell(row, *value);
  } else {
    row += csv_field(value);
  }
}

/// A name and its cells. It refers to its source, and so serves as an argument only.
class Column {
 public:
  /// The source is a function of the row's number, a std::vector, or one value for all rows.
  template <class Source>
  Column(std::string_view name, const Source& source) : name_(name), source_(&source) {
    append_ = [](const Column& column, std::size_t row, std::string& text) {
      const Source& own = *static_cast<const Source*>(column.source_);
      if constexpr (std::is_invocable_v<const Source&, std::size_t>) {
        append_cell(text, own(row));
      } else if constexpr (requires { requires std::is_same_v<Source, std::vector<typename Source::value_type>>; }) {
        append_cell(text, own[row]);
      } else {
        append_cell(text, own);
      }
    };
  }
  template <class T>
  Column(std::string_view name, reko::ColumnValues<const T> values)
      : name_(name), source_(values.first), stride_(values.stride) {
    append_ = [](const Column& column, std::size_t row, std::string& text) {
      append_cell(text,
                  reko::ColumnValues<const T>{static_cast<const std::byte*>(column.source_), column.stride_}[row]);
    };
  }

  [[nodiscard]] std::string_view name() const { return name_; }
  void append(std::size_t row, std::string& text) const { append_(*this, row, text); }

 private:
  std::string_view name_;
  const void* source_;
  std::size_t stride_ = 0;
  void (*append_)(const Column&, std::size_t, std::string&);
};

/// A source that numbers the rows.
inline constexpr auto row_number = [](std::size_t row) { return row; };

class TableWriter {
 public:
  /// `header` has the columns' names, with commas between them.
  TableWriter(std::filesystem::path path, std::string_view header);

  /// Writes the rows from `first` up to `end`. Each name of the header takes the first column that has it, among
  /// `named` and then among the `tables`, which are reko::Tables. Later calls keep that choice while it fits. Throws
  /// std::logic_error if there is none.
  template <class... Tables>
  void add_rows(std::size_t first, std::size_t end, std::initializer_list<Column> named, const Tables&... tables) {
    if (first == end) return;
    offered_.assign(named);
    const auto offer = [this](const reko::ColumnInfo& info, auto values) { offered_.emplace_back(info.name, values); };
    (reko::for_each_column(tables, offer), ...);
    write_offered(first, end);
  }

  /// One row, in the order of the header.
  template <class... Cells>
  void add_row(const Cells&... cells) {
    row_.clear();
    ((append_cell(row_, cells), row_ += ','), ...);
    end_row();
  }

  [[nodiscard]] OutputFile& file() { return file_; }

 private:
  void write_offered(std::size_t first, std::size_t end);
  void end_row();

  OutputFile file_;
  std::vector<std::string> names_;
  std::vector<Column> offered_;
  std::vector<std::size_t> places_;  // of each name among offered_, kept while they fit
  std::string row_;
};

}  // namespace common
