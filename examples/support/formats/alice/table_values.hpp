// SPDX-License-Identifier: Apache-2.0
// Cells that the tables of clusters and of ITS and TRD hits share. Each function throws FormatError.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>

#include "support/formats/alice/input_event.hpp"
#include "support/io/csv_reader.hpp"
#include "support/io/text.hpp"
#include "support/io/whole_table.hpp"

namespace alice {

inline constexpr int table_version = 1;

inline void check_table_version(const common::CsvReader& table, std::size_t column) {
  common::check_table_version(table, column, table_version);
}

/// With all 64 bits.
inline std::uint64_t event_number_in(const common::CsvReader& table, std::size_t column) {
  const auto number = common::parse_number<std::uint64_t>(table.text(column));
  return number ? *number : static_cast<std::uint64_t>(table.whole(column));
}

[[noreturn]] inline void fail_beyond(const common::CsvReader& table, std::size_t column, float least, float most,
                                     const char* unit) {
  table.fail(column, "from " + common::number_text(least) + " to " + common::number_text(most) + unit);
}

inline float value_within(const common::CsvReader& table, std::size_t column, float least, float most,
                          const char* unit) {
  const float value = table.finite(column);
  if (value < least || value > most) fail_beyond(table, column, least, most, unit);
  return value;
}

inline float coordinate_in(const common::CsvReader& table, std::size_t column) {
  return value_within(table, column, -max_coordinate, max_coordinate, " cm");
}

inline double time_in(const common::CsvReader& table, std::size_t column) {
  const double time = table.finite_double(column);
  if (std::abs(time) > max_frame_time) table.fail(column, "within " + common::number_text(max_frame_time) + " us of 0");
  return time;
}

}  // namespace alice
