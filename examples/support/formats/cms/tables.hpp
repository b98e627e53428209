// SPDX-License-Identifier: Apache-2.0
// What the CSV files of conditions, geometry and digis have in common.
#pragma once

#include <cstddef>
#include <filesystem>
#include <limits>
#include <string>
#include <vector>

#include "cms/detector.hpp"
#include "support/io/csv_reader.hpp"
#include "support/io/text.hpp"
#include "support/io/whole_table.hpp"

namespace cms {

/// A row with no format_version has version 1.
inline constexpr int table_version = 1;

/// Of a table that is read whole.
inline constexpr std::size_t max_table_rows = 200'000;

inline void require_version(const common::CsvReader& table, std::size_t column) {
  if (table.has(column) && table.whole(column, 1) > table_version) {
    table.fail(column, "at most " + common::number_text(table_version) + ": the file is from a later release");
  }
}

inline ModuleId module_id(const common::CsvReader& table, std::size_t column) {
  return static_cast<ModuleId>(table.whole(column, 0, std::numeric_limits<ModuleId>::max()));
}

/// on_row(table) for each row. Throws InputError for the first that is wrong, or if there is none.
template <class OnRow>
void read_table(const std::filesystem::path& path, const std::vector<std::string>& required,
                const std::vector<std::string>& optional, const OnRow& on_row) {
  common::read_whole_table(path, required, optional, max_table_rows, on_row);
}

}  // namespace cms
