// SPDX-License-Identifier: Apache-2.0
#include "support/io/csv_reader.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <functional>
#include <utility>

#include <fast_float/fast_float.h>

#include "support/io/column_names.hpp"
#include "support/io/text.hpp"

namespace common {
namespace {

constexpr std::uint64_t last_header_line = 31;

std::string excerpt(std::string_view field) { return '\'' + std::string(field.substr(0, 40)) + '\''; }

bool starts_with_digit(std::string_view field) { return !field.empty() && field[0] >= '0' && field[0] <= '9'; }

bool has_only_numbers(std::string_view row) {
  return row.find_first_of("0123456789") != std::string_view::npos &&
         row.find_first_not_of("0123456789+-.eE,;|\t \"") == std::string_view::npos;
}

/// True for 1,234 and -12.000, in which the mark may set off thousands.
bool may_be_grouped(std::string_view number) {
  if (number.starts_with('-') || number.starts_with('+')) number.remove_prefix(1);
  const std::size_t mark = number.find_first_of(".,");
  return mark >= 1 && mark <= 3 && number.size() == mark + 4 && number[0] != '0' &&
         number.find_first_of("eE") == std::string_view::npos;
}

bool is_spreadsheet_error(std::string_view field) {
  constexpr std::array<std::string_view, 7> errors{"#N/A", "#REF!", "#VALUE!", "#DIV/0!", "#NAME?", "#NUM!", "#NULL!"};
  return std::ranges::count(errors, field) > 0;
}

/// False for a number such as 3.69E+08, whose last digits a spreadsheet has dropped.
bool has_all_digits(std::string_view text, double value) {
  const std::string_view mantissa = text.substr(0, text.find_first_of("eE"));
  const auto digits = std::ranges::count_if(mantissa, [](char c) { return c >= '0' && c <= '9'; });
  return std::abs(value) < std::pow(10.0, static_cast<double>(digits));
}

/// The field at `place` in a row without quotes, if it is digits alone.
std::optional<std::uint64_t> whole_field(std::string_view row, char separator, std::size_t place) {
  const char *first = row.data(), *const end = first + row.size();
  while (place > 0 && first != end) place -= *first++ == separator ? 1 : 0;
  std::uint64_t value = 0;
  const auto [stop, error] = std::from_chars(first, end, value);
  const bool is_whole = error == std::errc() && stop - first < 16 && (stop == end || *stop == separator);
  return is_whole ? std::optional(value) : std::nullopt;
}

}  // namespace

CsvReader::CsvReader(InputFile& file, const std::vector<std::string>& required,
                     const std::vector<std::string>& optional, std::size_t replaceable,
                     const std::vector<std::string>& without_default)
    : lines_(file) {
  names_ = required;
  required_ = required.size();
  irreplaceable_ = required.size() - replaceable;
  names_.insert(names_.end(), optional.begin(), optional.end());
  for (const std::string& name : names_) keys_.push_back(column_key(name));
  const std::string_view start = file.peek(4);
  if (start.empty()) {
    file.require_intact();
    throw FormatError("the file is empty");
  }
  require_text(start);
  find_header();
  trusts_points_ = separator_ == ',';
  places_ = find_columns();
  refuse_doubtful_columns(without_default);
  const auto& fields = lines_.fields();
  for (std::size_t place = 0; place < fields.size(); ++place) {
    if (!fields[place].empty()) header_fields_ = place + 1;
  }
  if (separator_ == CsvLines::blanks && fields[0] == "#") --header_fields_;
}

/// names_.size() if it is none of ours.
std::size_t CsvReader::column_named(std::string_view field) const {
  return static_cast<std::size_t>(std::ranges::find(keys_, column_key(field)) - keys_.begin());
}

/// Of the row as it is split. Nothing unless it has most of the required names, or between blanks, as in prose, all.
std::optional<CsvReader::HeaderFit> CsvReader::fit_as_header(char separator) const {
  std::vector<bool> named(names_.size() + 1);
  for (const std::string_view field : lines_.fields()) named[column_named(without_unit(field))] = true;
  const auto among_first = [&](std::size_t count) {
    return static_cast<std::size_t>(
        std::count(named.begin(), named.begin() + static_cast<std::ptrdiff_t>(count), true));
  };
  const HeaderFit fit{among_first(irreplaceable_) == irreplaceable_, separator != CsvLines::blanks,
                      !lines_.row().starts_with('#'), among_first(names_.size())};
  const bool fits = fit.has_marks ? 2 * among_first(required_) > required_ : fit.is_complete && fit.names >= required_;
  return fits ? std::optional(fit) : std::nullopt;
}

/// A title may name columns too, so the header is the last line that fits best, before any row of data.
void CsvReader::find_header() {
  std::optional<HeaderFit> best;
  CsvLines::Place header;
  bool starts_with_data = false;
  try {
    for (auto place = lines_.place(); place.lines_before < last_header_line && lines_.read(CsvLines::marks);
         place = lines_.place()) {
      if (place.lines_before == 0) starts_with_data = has_only_numbers(lines_.row());
      bool is_header = false;
      for (const char separator : std::string(CsvLines::marks) + CsvLines::blanks) {
        lines_.split(separator);
        if (const auto fit = fit_as_header(separator); fit && fit >= best) {
          best = fit;
          header = place;
          separator_ = separator;
          is_header = true;
        }
      }
      if (is_header || !best) continue;
      lines_.split(separator_);
      const auto numbers = static_cast<std::size_t>(std::ranges::count_if(lines_.fields(), starts_with_digit));
      if (best->is_complete && best->has_marks ? numbers > 0 : 2 * numbers > lines_.fields().size()) break;
    }
  } catch (const InputError&) {
    if (!best) throw;  // or else `next` meets it again, after the rows before it
  }
  if (!best) {
    if (starts_with_data) throw HeaderlessTable("the table starts with numbers; add a header that names its columns");
    std::string list;
    for (std::size_t i = 0; i < required_; ++i) list += (i == 0 ? "" : ",") + names_[i];
    throw NotAnEvent("up to line " + number_text(last_header_line) + " there is no header with the columns " + list);
  }
  lines_.go_back(header);
  lines_.read(CsvLines::marks);
  lines_.split(separator_);
}

/// The place of each name in the row.
std::vector<std::size_t> CsvReader::find_columns() const {
  const auto& fields = lines_.fields();
  const std::size_t first = separator_ == CsvLines::blanks && fields[0] == "#" ? 1 : 0;
  std::vector<std::size_t> places(names_.size(), absent);
  for (std::size_t place = first; place < fields.size(); ++place) {
    const std::size_t column = column_named(fields[place]);
    if (column == names_.size()) continue;
    const bool is_exact = has_spelling(fields[place], names_[column]);
    if (places[column] != absent && is_exact == has_spelling(fields[places[column] + first], names_[column])) {
      fail("the header has the column " + names_[column] + " twice");
    }
    if (places[column] == absent || is_exact) places[column] = place - first;
  }
  for (const std::string_view field : fields) {
    const std::size_t column = column_named(without_unit(field));
    if (column >= irreplaceable_ || places[column] != absent) continue;
    fail("the header has " + excerpt(field) + "; units are fixed, so convert the column if " + "needed and name it " +
         names_[column]);
  }
  for (std::size_t column = 0; column < irreplaceable_; ++column) {
    if (places[column] == absent) fail("the header lacks the column " + names_[column]);
  }
  return places;
}

/// To ignore such a column would put a default in place of the values that its author meant.
void CsvReader::refuse_doubtful_columns(const std::vector<std::string>& without_default) const {
  for (const std::string_view field : lines_.fields()) {
    if (column_named(field) < names_.size()) continue;
    for (std::size_t column = 0; column < names_.size(); ++column) {
      if (has_column(column) || std::ranges::count(without_default, names_[column]) > 0) continue;
      if (!is_near(field, names_[column])) continue;
      fail("the header has " + excerpt(field) + " but no " + names_[column] +
           ". If it is that column, in its fixed unit, name it so; if not, remove it or give it an unlike name");
    }
    if (is_setting_name(field)) {
      fail("the header has " + excerpt(field) +
           ", which is the name of a setting. Remove or rename the column; only --set changes a setting");
    }
  }
}

bool CsvReader::next() {
  for (std::size_t idle = 0; idle <= max_idle_csv_rows; ++idle, count_as_waste()) {
    lines_.forget();
    if (!lines_.read({&separator_, 1})) return false;
    lines_.split(separator_);
    if (starts_with_digit(lines_.row()) && plain(0).whole >= 0) return true;
    if (is_comment() || lines_.row() == "\x1A") continue;
    if (starts_with_digit(text(0))) return true;
    const bool is_empty = std::ranges::all_of(lines_.fields(), &std::string_view::empty);
    if (!is_empty && !is_repeated_header() && !is_row_of_units()) return true;
  }
  lines_.give_up("more than 2^22 rows in a row are empty, comments or headers; the rest of the file is given up");
}

std::optional<std::uint64_t> CsvReader::skim(std::size_t column) {
  try {
    if (!lines_.read({&separator_, 1})) return std::nullopt;
  } catch (const InputError&) {
    return std::nullopt;  // `next` meets it again
  }
  const std::string_view row = lines_.row();
  if (!starts_with_digit(row) || lines_.has_quote() || separator_ == CsvLines::blanks) return std::nullopt;
  if (separator_ != ',' && !(trusts_points_ && row.find(',') == std::string_view::npos)) return std::nullopt;
  if (column != 0 && !whole_field(row, separator_, places_[0])) return std::nullopt;
  const std::optional<std::uint64_t> number = whole_field(row, separator_, places_[column]);
  const std::size_t comma = row.find(',');
  if (number && comma != std::string_view::npos && places_[column] == 0 && places_[0] <= 1)
    lines_.skip_rows(row.substr(0, comma + 1));
  return number;
}

/// Warns of the first that could as well be data: one with all its fields, of which the first is free text, as "#12".
bool CsvReader::is_comment() {
  const auto& fields = lines_.fields();
  if (!fields[0].starts_with('#') || is_spreadsheet_error(fields[0])) return false;
  if (!trim(lines_.row()).starts_with('#'))
    return std::all_of(fields.begin() + 1, fields.end(), std::mem_fn(&std::string_view::empty));
  const bool may_be_data = fields.size() >= header_fields_ && std::ranges::count(places_, std::size_t{0}) == 0 &&
                           fields[0].size() > 1 && fields[0][1] != ' ' && starts_with_digit(text(0));
  if (may_be_data && !std::exchange(has_warned_, true)) {
    lines_.warn("rows that start with # are left out as comments; if this one is data, put its first field in quotes");
  }
  return true;
}

bool CsvReader::is_repeated_header() const {
  if (!fit_as_header(separator_)) return false;
  try {
    if (find_columns() == places_) return true;
  } catch (const FormatError&) {  // NOLINT(bugprone-empty-catch): it is another header all the same
  }
  lines_.give_up("a second header has other columns or another order; put that table in a file of its own");
}

bool CsvReader::is_row_of_units() const {
  constexpr std::array<std::string_view, 16> known{"nm", "um", "mm", "cm", "m",  "in",    "ps",    "ns",
                                                   "us", "ms", "s",  "t",  "kg", "gauss", "cm/us", "mm/us"};
  const auto unit_in = [&](std::size_t column) {
    std::string unit = lower_case(text(column));
    std::erase_if(unit, [](char c) { return std::string_view("[]() \xC2\xCE").find(c) != std::string_view::npos; });
    std::ranges::replace_if(
        unit, [](char c) { return c == '\xB5' || c == '\xBC'; }, 'u');  // micro, or mu
    return unit == "tesla" ? "t" : unit;
  };
  const auto is_known = [&](const auto& fixed) { return std::ranges::count(known, unit_in(fixed.first)) > 0; };
  const auto is_void = [](std::string_view field) { return field.empty() || field == "-"; };
  if (units_.empty() || (std::ranges::none_of(units_, is_known) && !std::ranges::all_of(lines_.fields(), is_void)))
    return false;
  for (const auto& [column, unit] : units_) {
    if (is_void(text(column)) || unit_in(column) == lower_case(unit)) continue;
    lines_.give_up("this row of units has " + excerpt(text(column)) + " for " + names_[column] +
                   "; units are fixed, so convert the column to " + std::string(unit));
  }
  return true;
}

void CsvReader::require_only_empty_surplus() const {
  const auto& fields = lines_.fields();
  std::size_t count = fields.size();
  while (count > header_fields_ && fields[count - 1].empty()) --count;
  if (count != header_fields_) {
    fail(
        "the row has " + number_text(count) + " fields but the header has " + number_text(header_fields_) +
        (count > header_fields_ && separator_ == ',' ? "; decimal commas need semicolons or tabs between fields" : ""));
  }
}

template <class Number>
std::optional<Number> CsvReader::decimal(std::size_t column) const {
  const std::string_view field = text(column);
  const char* const end = field.data() + field.size();
  Number quick = 0;  // what is out of range depends on the version of fast_float, so only a normal number counts
  const bool is_quick = fast_float::from_chars(field.data(), end, quick).ptr == end && std::isnormal(quick);
  std::optional<Number> value = is_quick ? quick : parse_number<Number>(field);
  if (!value) {
    constexpr std::string_view typeset_minus = "\xE2\x88\x92";
    std::string mended(field);
    if (mended.starts_with(typeset_minus)) mended.replace(0, typeset_minus.size(), 1, '-');
    if (separator_ != ',') std::ranges::replace(mended, ',', '.');
    value = parse_number<Number>(mended);
  }
  if (value && separator_ != ',') check_decimal_mark(column);
  return value;
}

/// Where a table has both points and commas in its numbers, one of them may set off thousands, until each has been seen
/// where it cannot.
void CsvReader::check_decimal_mark(std::size_t column) const {
  const std::string_view number = text(column);
  const auto mark = std::ranges::find_if(number, [](char c) { return c == '.' || c == ','; });
  if (mark == number.end()) return;
  MarkUse& own = marks_[*mark == '.' ? 0 : 1];
  const MarkUse& other = marks_[*mark == '.' ? 1 : 0];
  if (own.is_decimal && other.first.empty()) return;
  if (own.first.empty()) own = {std::string(number), line(), !other.first.empty()};
  own.is_decimal = own.is_decimal || !may_be_grouped(number);
  trusts_points_ = marks_[0].is_decimal && marks_[1].first.empty();
  const bool is_new_doubt = !own.is_decimal || (!other.is_decimal && own.came_second);
  if (!other.first.empty() && is_new_doubt) {
    fail(names_[column] + " is " + excerpt(number) + " but line " + number_text(other.line) + " has " +
         excerpt(other.first) + ", so a point or a comma may set off thousands; save the table without " +
         "thousands separators and with one decimal mark");
  }
}

std::int64_t CsvReader::parse_whole(std::size_t column, std::int64_t least, std::int64_t most) const {
  std::optional<std::int64_t> value = parse_number<std::int64_t>(text(column));
  if (!value) {
    const std::optional<double> real = decimal<double>(column);
    if (real && std::abs(*real) < 0x1p53 && *real == std::trunc(*real) && has_all_digits(text(column), *real)) {
      value = static_cast<std::int64_t>(*real);
    }
  }
  if (!value || *value < least || *value > most) {
    const bool bounded = most < std::numeric_limits<std::int64_t>::max();
    fail(column, "a whole number from " + number_text(least) + (bounded ? " to " + number_text(most) : " on"));
  }
  return *value;
}

float CsvReader::parse_real(std::size_t column) const {
  if (const std::optional<float> value = decimal<float>(column)) return *value;
  const std::optional<double> beyond_float = decimal<double>(column);
  if (!beyond_float) fail(column, "a number, such as 1.5");
  return static_cast<float>(*beyond_float * (std::abs(*beyond_float) < 1 ? 1 : HUGE_VAL));
}

float CsvReader::parse_finite(std::size_t column) const {
  const std::optional<float> value = decimal<float>(column);
  if (!value || !std::isfinite(*value)) fail(column, "a finite number, such as 1.5");
  return *value;
}

double CsvReader::finite_double(std::size_t column) const {
  const std::optional<double> value = decimal<double>(column);
  if (!value || !std::isfinite(*value)) fail(column, "a finite number, such as 1.5");
  return *value;
}

float CsvReader::parse_positive(std::size_t column) const {
  const std::optional<float> value = decimal<float>(column);
  if (!value || !std::isnormal(*value) || *value < 0) fail(column, "a positive, finite number");
  return *value;
}

bool CsvReader::parse_truth(std::size_t column) const {
  const std::string word = lower_case(text(column));
  if (word == "true" || word == "yes") return true;
  if (word == "false" || word == "no") return false;
  const std::optional<double> value = decimal<double>(column);
  if (!value || (*value != 0 && *value != 1)) fail(column, "1 or 0");
  return *value == 1;
}

void CsvReader::fail(const std::string& cause) const {
  throw FormatError("line " + number_text(line()) + ": " + cause);
}

void CsvReader::fail(std::size_t column, const std::string& rule) const {
  const std::string found = has(column) ? excerpt(text(column)) : (has_column(column) ? "empty" : "missing");
  const bool has_comma = separator_ == ',' &&
                         starts_with_digit(text(column).substr(text(column).starts_with('-') ? 1 : 0)) &&
                         text(column).find(',') != std::string_view::npos;
  fail(names_[column] + " is " + found + " but must be " + rule +
       (has_comma ? "; between commas, a comma may be a decimal mark or set off thousands" : ""));
}

}  // namespace common
