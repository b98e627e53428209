// SPDX-License-Identifier: Apache-2.0
// Saves a clean file again, in a random mix of the ways in which people and their programs do.
#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "common/scratch.hpp"
#include "support/io/encoding.hpp"
#include "support/io/text.hpp"
#include "support/toys/random.hpp"

namespace common::test {

/// With a byte-order mark. `text` is Latin-1.
inline std::string in_utf16(std::string_view text, bool big_endian) {
  std::string bytes = big_endian ? "\xFE\xFF" : "\xFF\xFE";
  for (const char c : text) bytes += big_endian ? std::string{'\0', c} : std::string{c, '\0'};
  return bytes;
}

inline std::string one_of(const std::vector<std::string>& choices, Random& random) {
  return choices[random.below(choices.size())];
}

inline std::vector<std::string> pieces_of(std::string_view text, char separator) {
  std::vector<std::string> pieces(1);
  for (const char c : text) {
    if (c == separator) {
      pieces.emplace_back();
    } else {
      pieces.back() += c;
    }
  }
  return pieces;
}

inline std::string in_random_case(std::string text, Random& random) {
  for (char& c : text) c = c >= 'a' && c <= 'z' && random.chance(0.5) ? static_cast<char>(c - 'a' + 'A') : c;
  return text;
}

/// Changes the line ends, the encoding and the compression.
inline std::string resaved_text(std::string_view text, Random& random) {
  const std::string line_end = one_of({"\n", "\r\n", "\r"}, random);
  std::string bytes;
  for (const char c : text) bytes += c == '\n' ? line_end : std::string(1, c);
  if (random.chance(0.3)) bytes.resize(bytes.size() - line_end.size());
  bytes = one_of({bytes, std::string(utf8_mark) + bytes, in_utf16(bytes, false), in_utf16(bytes, true)}, random);
  return random.chance(0.2) ? gzipped(bytes) : bytes;
}

using Cells = std::vector<std::vector<std::string>>;

inline void add_and_shuffle_columns(Cells& rows, Random& random) {
  for (std::uint64_t extra = random.below(3); extra > 0; --extra) {
    for (auto& row : rows) row.push_back(one_of({"", "17", "a, b; c", "say \"so\"", "two\nlines", "5 \xB5m"}, random));
    rows[0].back() = one_of({"note", "Remark, if any", "wrapped\nname", ""}, random) + number_text(extra);
  }
  for (std::size_t i = random.chance(0.5) ? rows[0].size() - 1 : 0; i > 0; --i) {
    const std::size_t other = random.below(i + 1);
    for (auto& row : rows) std::swap(row[i], row[other]);
  }
}

/// `clean` has a header, commas and no quotes.
inline std::string resaved_table(std::string_view clean, Random& random) {
  Cells rows;
  for (const std::string& line : pieces_of(trim(clean), '\n')) rows.push_back(pieces_of(line, ','));
  const std::string separator = one_of({",", ";", "\t", "|"}, random);
  const std::string title = "Table of " + rows[0][0] + separator + " " + rows[0][1] + separator + " and more\n";
  const bool decimal_commas = separator != "," && random.chance(0.6);
  for (auto& row : rows) {
    for (std::string& cell : row) std::ranges::replace(cell, '.', decimal_commas ? ',' : '.');
  }
  for (std::string& name : rows[0]) {
    if (random.chance(0.3)) std::ranges::replace(name, '_', ' ');
    name = in_random_case(name, random);
  }
  add_and_shuffle_columns(rows, random);

  const double quoted_share = std::array{0.0, 0.3, 1.0}[random.below(3)];
  const std::string before = one_of({"", "", " "}, random), after = one_of({"", "", "  ", "\xA0"}, random);
  const std::string row_end = one_of({"\n", "\n", separator + "\n"}, random);
  const std::string empty_row = one_of({"\n", "  \n", separator + separator + "\n", "# a \"remark\n"}, random);
  std::string text = one_of({"", "", title, "sep=" + separator + "\n", "\"Run 7, 5\"\" beam\"\n\n"}, random);
  for (const auto& row : rows) {
    for (const std::string& cell : row) {
      const bool quoted = random.chance(quoted_share) || cell.find_first_of(separator + "\"\n") != std::string::npos;
      text += (&cell == row.data() ? "" : separator) + before + (quoted ? "\"" : "");
      for (const char c : cell) text.append(c == '"' ? 2 : 1, c);
      text += (quoted ? "\"" : "") + after;
    }
    text += row_end + (random.chance(0.2) ? empty_row : "");
  }
  return resaved_text(text, random);
}

}  // namespace common::test
