// SPDX-License-Identifier: Apache-2.0
// A table that is of use only if every row is right.
#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <vector>

#include "support/io/csv_reader.hpp"
#include "support/io/text.hpp"

namespace common {

/// Throws FormatError if the row's format_version, in `column`, is beyond `latest`.
inline void check_table_version(const CsvReader& table, std::size_t column, int latest) {
  if (table.has(column) && table.whole(column, 1) > latest) {
    table.fail(column, "at most " + number_text(latest) + ": the file is from a later release");
  }
}

/// on_row(table) for each row. Throws InputError for the first that is wrong, or if there is none and must be.
/// `units` are for CsvReader::expect_units().
template <class OnRow>
void read_whole_table(const std::filesystem::path& path, const std::vector<std::string>& required,
                      const std::vector<std::string>& optional, std::size_t max_rows, const OnRow& on_row,
                      bool may_be_empty = false, std::vector<std::pair<std::size_t, std::string_view>> units = {}) {
  InputFile file(path);
  try {
    CsvReader table(file, required, optional);
    table.expect_units(std::move(units));
    std::size_t rows = 0;
    while (table.next()) {
      if (++rows > max_rows) table.fail("there are more than " + number_text(max_rows) + " rows");
      table.require_whole_row();
      on_row(table);
    }
    if (rows == 0 && !may_be_empty) throw FormatError("the table has no rows");
  } catch (const FormatError& error) {
    throw InputError(path, error.what());
  }
}

}  // namespace common
