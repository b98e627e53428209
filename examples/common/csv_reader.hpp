// SPDX-License-Identifier: Apache-2.0
// Streams the rows of a table, as people and spreadsheets save it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/errors.hpp"
#include "common/input_file.hpp"

namespace common {

inline constexpr std::size_t max_csv_row_bytes = mebibyte;

/// Takes UTF-8 or UTF-16, any line ends, quotes, and commas, semicolons, tabs or bars between fields; with the last
/// three also decimal commas. Passes over up to 30 lines before the header, and over empty rows, comments (#) and
/// repeats of the header. Columns are found by name, whatever their case. Each FormatError names the line.
class CsvReader {
 public:
  /// A column is numbered by its place among `required`, then `optional`. Throws NotAnEvent if no line has more than
  /// half of the required names, and FormatError if the header lacks one or has a name twice. The last `replaceable` of
  /// the required names may be missing, for the caller to look for what stands in for them.
  CsvReader(InputFile& file, const std::vector<std::string>& required, const std::vector<std::string>& optional = {},
            std::size_t replaceable = 0);

  /// Moves to the next row. Throws InputError if the file is damaged, or a row is too long or has an open quote.
  bool next();

  /// Where the row starts, from 1.
  [[nodiscard]] std::uint64_t line() const { return line_; }
  /// Throws FormatError if the row has fewer fields than the header, or text beyond them.
  void require_whole_row() const;
  /// Without quotes or outer spaces. Empty if the table lacks the column.
  [[nodiscard]] std::string_view text(std::size_t column) const;
  [[nodiscard]] bool has_column(std::size_t column) const { return places_[column] != absent; }
  [[nodiscard]] bool has(std::size_t column) const { return !text(column).empty(); }

  // Each throws FormatError for anything else.
  [[nodiscard]] std::int64_t whole(std::size_t column, std::int64_t least = 0,
                                   std::int64_t most = std::numeric_limits<std::int64_t>::max()) const;
  /// Takes nan and inf too. A number too large for a float is infinite.
  [[nodiscard]] float real(std::size_t column) const;
  [[nodiscard]] float finite(std::size_t column) const;
  [[nodiscard]] double finite_double(std::size_t column) const;
  /// With a reciprocal that is finite too.
  [[nodiscard]] float positive(std::size_t column) const;
  /// 1, true or yes; 0, false or no.
  [[nodiscard]] bool truth(std::size_t column) const;

  [[noreturn]] void fail(const std::string& cause) const;
  /// "line 7: gain is '0' but must be `rule`".
  [[noreturn]] void fail(std::size_t column, const std::string& rule) const;

 private:
  static constexpr std::size_t absent = std::numeric_limits<std::size_t>::max();

  bool read_more();
  bool read_line();
  void split();
  void find_header(std::size_t required);
  void find_columns(std::size_t required);
  template <class Number>
  [[nodiscard]] std::optional<Number> decimal(std::size_t column) const;

  InputFile* file_;
  std::vector<std::string> names_;
  std::vector<std::size_t> places_;  // of each name among the fields
  std::size_t header_fields_ = 0;
  char separator_ = ',';
  std::size_t unit_bytes_ = 1;
  std::size_t low_byte_ = 0;

  std::string text_;  // decoded, and not yet split into lines from `start_` on
  std::size_t start_ = 0;
  std::string row_, header_;
  std::vector<std::string_view> fields_;
  std::uint64_t line_ = 0;
  std::uint64_t lines_read_ = 0;
};

}  // namespace common
