// SPDX-License-Identifier: Apache-2.0
#include "support/io/table.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace common {
namespace {

/// Whether a spreadsheet or a data-frame library would take the name for a formula, number, date or missing value.
bool looks_like_value(std::string_view name) {
  if (name.empty() || name.starts_with('/') || name.starts_with("./") || name.starts_with("../")) return false;
  if (name.find_first_of("=+-@ \t\r\n") == 0) return true;
  if (name.find_first_not_of("0123456789.,:/-+eE% ") == std::string_view::npos) return true;
  constexpr std::array<std::string_view, 9> words{"true", "false", "nan",  "inf", "infinity",
                                                  "na",   "n/a",   "null", "none"};
  return name.size() <= 8 && std::ranges::count(words, lower_case(name)) > 0;
}

}  // namespace

std::string csv_field(std::string_view text) {
  std::string plain = valid_utf8(text);
  if (plain.find_first_of(",;\t\"\r\n") == std::string::npos) {
    return plain;
  }
  std::string quoted = "\"";
  for (const char c : plain) {
    quoted.append(c == '"' ? 2 : 1, c);
  }
  return quoted + '"';
}

std::string csv_file_name(const std::filesystem::path& file) {
  const std::string name = file.string();
  return csv_field(looks_like_value(name) ? "./" + name : name);
}

TableWriter::TableWriter(std::filesystem::path path, std::string_view header) : file_(std::move(path)) {
  file_.write(std::string(header) + '\n');
}

void TableWriter::end_row() {
  row_.back() = '\n';
  file_.write(row_);
}

}  // namespace common
