// SPDX-License-Identifier: Apache-2.0
// CSV output.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "support/io/output_file.hpp"
#include "support/io/text.hpp"

namespace common {

/// `text` as one field of valid UTF-8, quoted as RFC 4180 asks, and also if it has a semicolon or a tab.
std::string csv_field(std::string_view text);

/// As csv_field, with "./" before a name that a spreadsheet would take for a formula or a value.
std::string csv_file_name(const std::filesystem::path& file);

class Table {
 public:
  Table(std::filesystem::path path, std::string_view header) : file_(std::move(path)) {
    file_.write(header);
    file_.write("\n");
  }

  /// Takes numbers, which read back exactly, truth values (0 or 1), text and file names.
  template <class... Fields>
  void add_row(const Fields&... fields) {
    row_.clear();
    (append(fields), ...);
    row_.back() = '\n';
    file_.write(row_);
  }

  [[nodiscard]] OutputFile& file() { return file_; }

 private:
  template <class Field>
  void append(const Field& field) {
    if constexpr (std::is_same_v<Field, bool>) {
      row_ += field ? '1' : '0';
    } else if constexpr (std::is_arithmetic_v<Field>) {
      append_number(row_, field);
    } else if constexpr (std::is_same_v<Field, std::filesystem::path>) {
      row_ += csv_file_name(field);
    } else {
      row_ += csv_field(field);
    }
    row_ += ',';
  }

  OutputFile file_;
  std::string row_;
};

}  // namespace common
