// SPDX-License-Identifier: Apache-2.0
#include "common/csv_reader.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "common/text.hpp"

namespace common {
namespace {

constexpr std::string_view utf8_mark = "\xEF\xBB\xBF";

/// Also removes no-break spaces, in UTF-8 or Latin-1.
std::string_view bare(std::string_view field) {
  const auto is_space = [](char c) { return c == ' ' || c == '\t' || c == '\xC2' || c == '\xA0'; };
  while (!field.empty() && is_space(field.front())) field.remove_prefix(1);
  while (!field.empty() && is_space(field.back())) field.remove_suffix(1);
  return field;
}

std::string column_name(std::string_view field) {
  std::string name = lower_case(trim(field.substr(field.starts_with('#') ? 1 : 0)));
  std::ranges::replace(name, ' ', '_');
  return name;
}

/// False for a number such as 3.69E+08, whose last digits a spreadsheet has dropped.
bool has_all_digits(std::string_view text, double value) {
  const std::string_view mantissa = text.substr(0, text.find_first_of("eE"));
  const auto digits = std::ranges::count_if(mantissa, [](char c) { return c >= '0' && c <= '9'; });
  return std::abs(value) < std::pow(10.0, static_cast<double>(digits));
}

}  // namespace

CsvReader::CsvReader(InputFile& file, const std::vector<std::string>& required,
                     const std::vector<std::string>& optional, std::size_t replaceable)
    : file_(&file), names_(required) {
  names_.insert(names_.end(), optional.begin(), optional.end());
  const std::string_view start = file.peek(2);
  if (start.empty()) {
    file.require_intact();
    throw FormatError("the file is empty");
  }
  const bool marked = start == "\xFF\xFE" || start == "\xFE\xFF";
  if (marked || (start.size() == 2 && (start[0] == '\0') != (start[1] == '\0'))) {
    unit_bytes_ = 2;
    low_byte_ = start[0] == '\xFE' || start[0] == '\0' ? 1 : 0;
    file.skip(marked ? 2 : 0);
  }
  find_header(required.size());
  find_columns(required.size() - replaceable);
}

bool CsvReader::read_more() {
  constexpr std::size_t chunk = std::size_t{64} * 1024;
  const std::string_view bytes = file_->peek(chunk);
  const std::size_t units = bytes.size() / unit_bytes_;
  if (units == 0) {
    file_->require_intact();
    return false;
  }
  if (unit_bytes_ == 1) {
    text_ += bytes;
  } else {  // only names and numbers are read, so Latin-1 is enough
    for (std::size_t i = 0; i < units; ++i)
      text_ += bytes[2 * i + 1 - low_byte_] == '\0' ? bytes[2 * i + low_byte_] : '?';
  }
  file_->skip(units * unit_bytes_);
  return true;
}

bool CsvReader::read_line() {
  if (start_ > text_.size() / 2) text_.erase(0, std::exchange(start_, 0));
  line_ = ++lines_read_;
  const auto available = [&](std::size_t i) { return i < text_.size() || read_more(); };
  bool quoted = false;
  bool may_open = true;  // a quote counts at the start of a field, or right after a closing one
  std::size_t end = start_;
  for (; available(end) && (quoted || (text_[end] != '\n' && text_[end] != '\r')); ++end) {
    const char c = text_[end];
    if (c == '"' && (quoted || may_open) && text_[start_] != '#') {
      quoted = !quoted;
      may_open = true;
    } else if (c != ' ') {
      may_open = c == separator_;
      lines_read_ += c == '\n' ? 1 : 0;
    }
    if (end - start_ >= max_csv_row_bytes) {
      throw InputError(file_->path(),
                       "line " + number_text(line_) + ": the row is longer than 1 MiB, or a quote is open");
    }
  }
  if (quoted) throw InputError(file_->path(), "line " + number_text(line_) + ": a quote is never closed");
  if (start_ == text_.size()) return false;
  row_.assign(text_, start_, end - start_);
  if (row_.starts_with(utf8_mark)) row_.erase(0, utf8_mark.size());
  if (available(end + 1) && text_[end] == '\r' && text_[end + 1] == '\n') ++end;
  start_ = std::min(end + 1, text_.size());
  return true;
}

void CsvReader::split() {
  fields_.clear();
  const std::string_view row = row_;
  for (std::size_t first = 0; first <= row.size();) {
    std::size_t end = first;
    while (end < row.size() && row[end] == ' ') ++end;
    while (end < row.size() && row[end] == '"') end = std::min(row.find('"', end + 1), row.size() - 1) + 1;
    while (end < row.size() && row[end] != separator_) ++end;
    std::string_view field = bare(row.substr(first, end - first));
    if (field.size() >= 2 && field.front() == '"' && field.back() == '"')
      field = bare(field.substr(1, field.size() - 2));
    fields_.push_back(field);
    first = end + 1;
  }
}

void CsvReader::find_header(std::size_t required) {
  constexpr std::uint64_t last_line = 31;
  const auto is_required = [&](std::string_view field) {
    const auto end = names_.begin() + static_cast<std::ptrdiff_t>(required);
    return std::find(names_.begin(), end, column_name(field)) != end;
  };
  while (lines_read_ < last_line && read_line()) {
    for (const char separator : {';', '\t', '|', ','}) {
      separator_ = separator;
      split();
      if (2 * static_cast<std::size_t>(std::ranges::count_if(fields_, is_required)) > required) return;
    }
  }
  std::string list;
  for (std::size_t i = 0; i < required; ++i) list += (i == 0 ? "" : ",") + names_[i];
  throw NotAnEvent("there is no header with the columns " + list);
}

void CsvReader::find_columns(std::size_t required) {
  header_ = row_;
  places_.assign(names_.size(), absent);
  for (std::size_t place = 0; place < fields_.size(); ++place) {
    if (!fields_[place].empty()) header_fields_ = place + 1;
    const auto column =
        static_cast<std::size_t>(std::ranges::find(names_, column_name(fields_[place])) - names_.begin());
    if (column == names_.size()) continue;
    if (places_[column] != absent) fail("the header has the column " + names_[column] + " twice");
    places_[column] = place;
  }
  for (std::size_t column = 0; column < required; ++column) {
    if (places_[column] == absent) fail("the header lacks the column " + names_[column]);
  }
}

bool CsvReader::next() {
  while (read_line()) {
    if (row_.starts_with('#') || row_ == header_ || row_ == "\x1A") continue;
    split();
    if (!std::ranges::all_of(fields_, &std::string_view::empty)) return true;
  }
  return false;
}

void CsvReader::require_whole_row() const {
  std::size_t count = fields_.size();
  while (count > header_fields_ && fields_[count - 1].empty()) --count;
  if (count != header_fields_) {
    fail("the row has " + number_text(count) + " fields but the header has " + number_text(header_fields_));
  }
}

std::string_view CsvReader::text(std::size_t column) const {
  return places_[column] < fields_.size() ? fields_[places_[column]] : std::string_view();
}

template <class Number>
std::optional<Number> CsvReader::decimal(std::size_t column) const {
  if (const auto value = parse_number<Number>(text(column))) return value;
  std::string with_point(text(column));
  if (separator_ != ',') std::ranges::replace(with_point, ',', '.');
  return parse_number<Number>(with_point);
}

std::int64_t CsvReader::whole(std::size_t column, std::int64_t least, std::int64_t most) const {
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

float CsvReader::real(std::size_t column) const {
  if (const std::optional<float> value = decimal<float>(column)) return *value;
  const std::optional<double> beyond_float = decimal<double>(column);
  if (!beyond_float) fail(column, "a number, such as 1.5");
  return static_cast<float>(*beyond_float * (std::abs(*beyond_float) < 1 ? 1 : HUGE_VAL));
}

float CsvReader::finite(std::size_t column) const {
  const std::optional<float> value = decimal<float>(column);
  if (!value || !std::isfinite(*value)) fail(column, "a finite number, such as 1.5");
  return *value;
}

double CsvReader::finite_double(std::size_t column) const {
  const std::optional<double> value = decimal<double>(column);
  if (!value || !std::isfinite(*value)) fail(column, "a finite number, such as 1.5");
  return *value;
}

float CsvReader::positive(std::size_t column) const {
  const std::optional<float> value = decimal<float>(column);
  if (!value || !std::isnormal(*value) || *value < 0) fail(column, "a positive, finite number");
  return *value;
}

bool CsvReader::truth(std::size_t column) const {
  const std::string word = lower_case(text(column));
  if (word == "true" || word == "yes") return true;
  if (word == "false" || word == "no") return false;
  const std::optional<double> value = decimal<double>(column);
  if (!value || (*value != 0 && *value != 1)) fail(column, "1 or 0");
  return *value == 1;
}

void CsvReader::fail(const std::string& cause) const { throw FormatError("line " + number_text(line_) + ": " + cause); }

void CsvReader::fail(std::size_t column, const std::string& rule) const {
  constexpr std::size_t shown = 40;
  const std::string found =
      has(column) ? "'" + std::string(text(column).substr(0, shown)) + "'" : (has_column(column) ? "empty" : "missing");
  fail(names_[column] + " is " + found + " but must be " + rule);
}

}  // namespace common
