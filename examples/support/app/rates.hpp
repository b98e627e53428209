// SPDX-License-Identifier: Apache-2.0
// Shares, which are NaN where there is nothing to count, and the tables that show them.
#pragma once

#include <cmath>
#include <cstdint>
#include <initializer_list>
#include <limits>
#include <string>
#include <string_view>

#include "support/io/text.hpp"

namespace common {

template <class Number>
double ratio(Number part, std::uint64_t whole) {
  return whole == 0 ? std::numeric_limits<double>::quiet_NaN() : static_cast<double>(part) / static_cast<double>(whole);
}

/// "12.34 %", or "-".
inline std::string percent_text(double share) { return std::isfinite(share) ? fixed_text(100 * share, 2) + " %" : "-"; }

/// A row of a summary's table. Empty cells take no room.
template <int name_width, int cell_width>
std::string table_row(std::string_view name, std::initializer_list<std::string> cells) {
  std::string row = "  " + padded(name, -name_width);
  for (const std::string& cell : cells) row += cell.empty() ? "" : padded(cell, cell_width);
  return row + "\n";
}

}  // namespace common
