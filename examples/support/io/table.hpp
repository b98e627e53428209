// SPDX-License-Identifier: Apache-2.0
// Fields of CSV, and a writer of small tables, row by row. A run's results go through results/result_writer.hpp.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <type_traits>

#include "support/io/output_file.hpp"
#include "support/io/text.hpp"

namespace common {

/// `text` as one field of valid UTF-8, quoted as RFC 4180 asks, and also if it has a semicolon or a tab.
std::string csv_field(std::string_view text);

/// As csv_field, with "./" before a name that a spreadsheet would take for a formula or a value.
std::string csv_file_name(const std::filesystem::path& file);

class TableWriter {
 public:
  /// `header` has the columns' names, with commas between them.
  TableWriter(std::filesystem::path path, std::string_view header);

  /// One row, in the order of the header. A cell is text, a truth value (0 or 1), or a number, which reads back
  /// exactly.
  template <class... Cells>
  void add_row(const Cells&... cells) {
    row_.clear();
    ((append_cell(cells), row_ += ','), ...);
    end_row();
  }

  [[nodiscard]] OutputFile& file() { return file_; }

 private:
  template <class Value>
  void append_cell(const Value& value) {
    if constexpr (std::is_same_v<Value, bool>) {
      row_ += value ? '1' : '0';
    } else if constexpr (std::is_arithmetic_v<Value>) {
      append_number(row_, value);
    } else {
      row_ += csv_field(value);
    }
  }
  void end_row();

  OutputFile file_;
  std::string row_;
};

}  // namespace common
