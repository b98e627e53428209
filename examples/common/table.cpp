// SPDX-License-Identifier: Apache-2.0
#include "common/table.hpp"

namespace common {

std::string csv_field(std::string_view text) {
  std::string plain = valid_utf8(text);
  if (plain.find_first_of(",\"\r\n") == std::string::npos) {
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
  return csv_field(name.find_first_of("=+-@\t\r") == 0 ? "./" + name : name);
}

}  // namespace common
