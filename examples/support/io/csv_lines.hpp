// SPDX-License-Identifier: Apache-2.0
// The rows and fields of a table, before anything is known of their meaning.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "support/io/encoding.hpp"
#include "support/io/input_file.hpp"

namespace common {

inline constexpr std::size_t max_csv_row_bytes = mebibyte;

/// What `split` has read of a field on its way, if the field is a number.
struct PlainNumber {
  std::int64_t whole = -1;  // negative unless it is up to 15 digits alone
  float real = 0;           // otherwise its value, or 0 if it has another form or needs more care
};

/// Takes any encoding that TextDecoder does, any line ends, and quotes, within which a row may span lines.
class CsvLines {
 public:
  /// As a separator, a run of spaces and tabs.
  static constexpr char blanks = ' ';
  /// The other separators.
  static constexpr std::string_view marks = ";\t|,";

  /// Where a row starts.
  struct Place {
    std::size_t offset = 0;
    std::uint64_t lines_before = 0;
  };

  /// For a part of a file, `lines_before` it.
  explicit CsvLines(InputFile& file, std::uint64_t lines_before = 0);

  /// Moves to the next row, in which a quote may open after one of `separators`. Throws InputError if the file is
  /// damaged, or the row is too long or has an open quote.
  bool read(std::string_view separators);
  /// Moves past rows that start with `start` and then a digit, as far as that is quick.
  void skip_rows(std::string_view start);
  /// Fills fields() and numbers().
  void split(char separator);

  /// It and the fields are valid until the next `read`.
  [[nodiscard]] std::string_view row() const { return row_; }
  /// Without quotes or outer spaces.
  [[nodiscard]] std::span<const std::string_view> fields() const { return {fields_.data(), field_count_}; }
  /// One for each field.
  [[nodiscard]] std::span<const PlainNumber> numbers() const { return {numbers_.data(), field_count_}; }
  [[nodiscard]] bool has_quote() const { return has_quote_; }
  /// Where the row starts, from 1.
  [[nodiscard]] std::uint64_t line() const { return line_; }

  /// That of the next row. One can `go_back` to it until `forget` is called.
  [[nodiscard]] Place place() const { return next_; }
  void go_back(Place place) {
    next_ = place;
    searched_ = {};
  }
  /// That of the present row.
  [[nodiscard]] Place row_place() const { return {row_offset_, line_ - 1}; }
  /// Between two places.
  [[nodiscard]] std::string_view text(Place first, Place end) const {
    return std::string_view(text_).substr(first.offset, end.offset - first.offset);
  }
  /// Frees the text before a place. The offsets of later ones fall by its own, and the present row is lost.
  void forget_before(Place place);
  /// May free the rows that have been read, the present one too.
  void forget();
  /// For a row that gave no sound event; see InputFile.
  void count_as_waste(std::uint64_t more) const { file_->count_waste(row_.size() + 1 + more); }

  /// To standard error, with the file and line.
  void warn(const std::string& doubt) const;
  /// Throws InputError, with the line.
  [[noreturn]] void give_up(const std::string& cause) const;

 private:
  bool has_byte(std::size_t offset) { return offset < text_.size() || read_more(); }
  bool read_more();
  std::size_t find_stop();
  std::size_t find_end_with_quotes(std::string_view separators);

  InputFile* file_;
  TextDecoder decoder_;
  std::string text_;
  Place next_;
  std::array<std::size_t, 3> searched_{};  // for each character of find_stop(), an offset before which it is not
  std::string_view row_;
  std::size_t row_offset_ = 0;
  bool has_quote_ = false;                // in the row
  std::vector<std::string_view> fields_;  // these two never shrink
  std::vector<PlainNumber> numbers_;
  std::size_t field_count_ = 0;
  std::uint64_t line_ = 0;
};

}  // namespace common
