// SPDX-License-Identifier: Apache-2.0
// A table that is of use only if every row is right.
#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <vector>

#include "common/csv_reader.hpp"
#include "common/text.hpp"

namespace common {

/// on_row(table) for each row. Throws InputError for the first that is wrong, or if there is none.
template <class OnRow>
void read_whole_table(const std::filesystem::path& path, const std::vector<std::string>& required,
                      const std::vector<std::string>& optional, std::size_t max_rows, const OnRow& on_row) {
  InputFile file(path);
  try {
    CsvReader table(file, required, optional);
    std::size_t rows = 0;
    while (table.next()) {
      if (++rows > max_rows) table.fail("there are more than " + number_text(max_rows) + " rows");
      table.require_whole_row();
      on_row(table);
    }
    if (rows == 0) throw FormatError("the table has no rows");
  } catch (const FormatError& error) {
    throw InputError(path, error.what());
  }
}

}  // namespace common
