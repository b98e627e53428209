// SPDX-License-Identifier: Apache-2.0
// Streams the rows of a table, as people and spreadsheets save it.
#pragma once

#include <array>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "support/io/csv_lines.hpp"
#include "support/io/errors.hpp"
#include "support/io/input_file.hpp"

namespace common {

/// Empty rows, comments and headers in a row: four times a spreadsheet's length.
inline constexpr std::size_t max_idle_csv_rows = std::size_t{1} << 22U;

/// What a CsvReader has learnt of its table.
class CsvForm {
 protected:
  std::vector<std::string> names_;
  std::vector<std::string> keys_;  // the names, as they are compared
  std::size_t required_ = 0, irreplaceable_ = 0;
  std::vector<std::size_t> places_;  // of each name among the fields
  std::vector<std::pair<std::size_t, std::string_view>> units_;
  std::size_t header_fields_ = 0;
  char separator_ = ',';
  bool has_warned_ = false;

  /// What the numbers so far show of the point, or of the comma.
  struct MarkUse {
    std::string first;  // empty until a number has it
    std::uint64_t line = 0;
    bool came_second = false;
    bool is_decimal = false;  // in some number it cannot set off thousands
  };
  mutable std::array<MarkUse, 2> marks_;
  mutable bool trusts_points_ = false;  // check_decimal_mark() would pass any number with a point
};

/// Takes the forms that docs/formats.md lists. Columns are found by name. Each FormatError names the line.
class CsvReader : public CsvForm {
 public:
  /// A column is numbered by its place among `required`, then `optional`. Throws NotAnEvent if no line has more than
  /// half of the required names, and FormatError if the header lacks one, has a name twice, or has a heading that is
  /// near a missing name or is a setting's. The last `replaceable` of
  /// the required names may be missing, for the caller to look for what stands in for them. No heading is refused
  /// for being near a name in `without_default`, whose absence the caller refuses where it matters.
  CsvReader(InputFile& file, const std::vector<std::string>& required, const std::vector<std::string>& optional = {},
            std::size_t replaceable = 0, const std::vector<std::string>& without_default = {});

  /// For a part of a table that has only plain rows, after so many lines.
  CsvReader(CsvForm form, InputFile& part, std::uint64_t lines_before)
      : CsvForm(std::move(form)), lines_(part, lines_before) {}

  /// Columns with their fixed units. A row that states just these is then passed over, and `next` throws at one that
  /// states others.
  void expect_units(std::vector<std::pair<std::size_t, std::string_view>> units) { units_ = std::move(units); }

  /// Moves to the next row. Throws InputError if the file is damaged, at a row that is too long or has an open
  /// quote, at a header with other columns, and beyond max_idle_csv_rows.
  bool next();
  /// Moves to the next row without splitting it, and returns its number in `column` if the row is plain: it is surely
  /// data, and reading it teaches nothing about the table's form. Otherwise the caller must go back in lines(). It may
  /// pass over more such rows with the same number.
  [[nodiscard]] std::optional<std::uint64_t> skim(std::size_t column);
  [[nodiscard]] CsvLines& lines() { return lines_; }
  /// For a row that adds nothing to a valid event; see InputFile.
  void count_as_waste(std::uint64_t more = 0) const { lines_.count_as_waste(more); }

  /// Where the row starts, from 1.
  [[nodiscard]] std::uint64_t line() const { return lines_.line(); }
  /// Throws FormatError if the row has fewer fields than the header, or text beyond them.
  void require_whole_row() const {
    if (lines_.fields().size() != header_fields_) require_only_empty_surplus();
  }
  /// Without quotes or outer spaces. Empty if the table lacks the column.
  [[nodiscard]] std::string_view text(std::size_t column) const {
    return places_[column] < lines_.fields().size() ? lines_.fields()[places_[column]] : std::string_view();
  }
  [[nodiscard]] bool has_column(std::size_t column) const { return places_[column] != absent; }
  [[nodiscard]] bool has(std::size_t column) const { return !text(column).empty(); }

  /// Negative unless the field is a few digits alone.
  [[nodiscard]] std::int64_t plain_whole(std::size_t column) const { return plain(column).whole; }

  // Each throws FormatError for anything else.
  [[nodiscard]] std::int64_t whole(std::size_t column, std::int64_t least = 0,
                                   std::int64_t most = std::numeric_limits<std::int64_t>::max()) const {
    const std::int64_t value = plain(column).whole;
    return value >= 0 && value >= least && value <= most ? value : parse_whole(column, least, most);
  }
  /// Takes nan and inf too. A number too large for a float is infinite.
  [[nodiscard]] float real(std::size_t column) const {
    const float value = plain_real(column);
    return value != 0 ? value : parse_real(column);
  }
  [[nodiscard]] float finite(std::size_t column) const {
    const float value = plain_real(column);
    return value != 0 ? value : parse_finite(column);
  }
  [[nodiscard]] double finite_double(std::size_t column) const;
  /// With a reciprocal that is finite too.
  [[nodiscard]] float positive(std::size_t column) const {
    const float value = plain_real(column);
    return value > 0 ? value : parse_positive(column);
  }
  /// 1, true or yes; 0, false or no.
  [[nodiscard]] bool truth(std::size_t column) const {
    const std::int64_t value = plain(column).whole;
    return value == 0 || value == 1 ? value == 1 : parse_truth(column);
  }

  /// To standard error, with the file and line.
  void warn(const std::string& doubt) const { lines_.warn(doubt); }
  [[noreturn]] void fail(const std::string& cause) const;
  /// "line 7: gain is '0' but must be `rule`".
  [[noreturn]] void fail(std::size_t column, const std::string& rule) const;

 private:
  static constexpr std::size_t absent = std::numeric_limits<std::size_t>::max();

  /// How well a line would do as the header. The members are in order of weight.
  struct HeaderFit {
    bool is_complete = false, has_marks = false, is_no_comment = false;
    std::size_t names = 0;

    auto operator<=>(const HeaderFit&) const = default;
  };

  [[nodiscard]] const PlainNumber& plain(std::size_t column) const {
    static constexpr PlainNumber none;
    return places_[column] < lines_.numbers().size() ? lines_.numbers()[places_[column]] : none;
  }
  /// 0 if the field needs a closer look.
  [[nodiscard]] float plain_real(std::size_t column) const {
    const PlainNumber& number = plain(column);
    if (number.whole >= 0) return static_cast<float>(number.whole);
    return trusts_points_ ? number.real : 0;
  }
  // These take every form of a number, and name what is wrong.
  [[nodiscard]] std::int64_t parse_whole(std::size_t column, std::int64_t least, std::int64_t most) const;
  [[nodiscard]] float parse_real(std::size_t column) const;
  [[nodiscard]] float parse_finite(std::size_t column) const;
  [[nodiscard]] float parse_positive(std::size_t column) const;
  [[nodiscard]] bool parse_truth(std::size_t column) const;

  void require_only_empty_surplus() const;
  [[nodiscard]] std::size_t column_named(std::string_view field) const;
  [[nodiscard]] std::optional<HeaderFit> fit_as_header(char separator) const;
  void find_header();
  [[nodiscard]] std::vector<std::size_t> find_columns() const;
  void refuse_doubtful_columns(const std::vector<std::string>& without_default) const;
  [[nodiscard]] bool is_comment();
  [[nodiscard]] bool is_repeated_header() const;
  [[nodiscard]] bool is_row_of_units() const;
  template <class Number>
  [[nodiscard]] std::optional<Number> decimal(std::size_t column) const;
  void check_decimal_mark(std::size_t column) const;

  CsvLines lines_;
};

}  // namespace common
