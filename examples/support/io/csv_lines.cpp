// SPDX-License-Identifier: Apache-2.0
#include "support/io/csv_lines.hpp"

#include <algorithm>
#include <bit>
#include <functional>
#include <iostream>
#include <utility>

#include "support/io/errors.hpp"
#include "support/io/text.hpp"

namespace common {
namespace {

bool is_blank(char c) { return c == ' ' || c == '\t'; }
bool is_line_end(char c) { return c == '\n' || c == '\r'; }

/// Also removes no-break spaces, in UTF-8 or Latin-1.
std::string_view bare(std::string_view field) {
  const auto is_space = [](char c) { return is_blank(c) || c == '\xC2' || c == '\xA0'; };
  while (!field.empty() && is_space(field.front())) field.remove_prefix(1);
  while (!field.empty() && is_space(field.back())) field.remove_suffix(1);
  return field;
}

/// Appends the digits at `next` to `value`, and returns where they end.
const char* append_digits(const char* next, std::uint64_t& value) {
  for (unsigned digit = 0; (digit = static_cast<unsigned char>(*next) - unsigned{'0'}) < 10; ++next)
    value = 10 * value + digit;
  return next;
}

/// Reads digits, perhaps with a minus and a point, and returns where they end. To find a field's end and its value in
/// one pass is twice as fast as a search followed by fast_float, which is left the longer numbers.
inline const char* read_plain_number(const char* start, PlainNumber& number) {
  static constexpr std::array<double, 16> scales{1,    1e-1, 1e-2,  1e-3,  1e-4,  1e-5,  1e-6,  1e-7,
                                                 1e-8, 1e-9, 1e-10, 1e-11, 1e-12, 1e-13, 1e-14, 1e-15};
  const std::uint64_t minus = *start == '-' ? 1 : 0;  // no branch, since signs are random
  std::uint64_t digits = 0;
  const char* const point = append_digits(start + minus, digits);
  if (*point != '.' && minus == 0 && point > start && point - start < std::ssize(scales)) {
    number.whole = static_cast<std::int64_t>(digits);
    return point;
  }
  const char* const fraction = point + (*point == '.' ? 1 : 0);
  const char* const end = append_digits(fraction, digits);
  number.whole = -1;
  if (end - start < std::ssize(scales)) {
    // The product is within two ulps, so it rounds to the nearest float unless it is about midway between two.
    constexpr std::uint64_t midway = std::uint64_t{1} << 28U, margin = 4;
    const auto bits =
        std::bit_cast<std::uint64_t>(static_cast<double>(static_cast<std::int64_t>(digits)) * scales[end - fraction]);
    number.real = static_cast<float>(std::bit_cast<double>(bits | minus << 63U));
    if ((bits + midway + margin) % (2 * midway) > 2 * margin) return end;
  }
  number.real = 0;
  return end;
}

/// What follows `field` is no part of a number.
PlainNumber number_in(std::string_view field) {
  PlainNumber number;
  const bool is_plain = read_plain_number(field.data(), number) == field.data() + field.size();
  return is_plain ? number : PlainNumber{};
}

/// The length of the field that starts `rest`, with its blanks and quotes.
std::size_t field_length(std::string_view rest, char separator) {
  const bool by_blanks = separator == CsvLines::blanks;
  std::size_t end = 0;
  while (end < rest.size() && is_blank(rest[end]) && (by_blanks || rest[end] != separator)) ++end;
  while (end < rest.size() && rest[end] == '"') end = std::min(rest.find('"', end + 1), rest.size() - 1) + 1;
  while (end < rest.size() && rest[end] != separator && !(by_blanks && rest[end] == '\t')) ++end;
  return end;
}

std::string_view unquoted(std::string_view field) {
  const bool is_quoted = field.size() >= 2 && field.front() == '"' && field.back() == '"';
  return is_quoted ? bare(field.substr(1, field.size() - 2)) : field;
}

}  // namespace

CsvLines::CsvLines(InputFile& file, std::uint64_t lines_before)
    : file_(&file), decoder_(file.peek(4)), next_{0, lines_before} {
  if (file.peek(utf8_mark.size()) == utf8_mark) file.skip(utf8_mark.size());
}

bool CsvLines::read_more() {
  constexpr std::size_t chunk = std::size_t{64} * 1024;
  const std::string_view bytes = file_->peek(chunk);
  if (bytes.empty()) {
    file_->require_intact();
    return false;
  }
  file_->skip(decoder_.append(bytes, bytes.size() < chunk, text_));
  return true;
}

void CsvLines::forget_before(Place place) {
  text_.erase(0, place.offset);
  next_.offset -= place.offset;
  searched_ = {};
}

void CsvLines::forget() {
  if (next_.offset > text_.size() - text_.size() / 16) forget_before(next_);
}

/// The offset of the next line end or quote, or else of the text's end. No byte is searched twice for one of them.
std::size_t CsvLines::find_stop() {
  constexpr std::string_view stops = "\n\r\"";
  std::size_t first = text_.size();
  for (std::size_t i = 0; i < stops.size(); ++i) {
    std::size_t& offset = searched_[i];
    offset = std::max(offset, next_.offset);
    if (offset < first) offset = std::min(std::string_view(text_).find(stops[i], offset), text_.size());
    first = std::min(first, offset);
  }
  return first;
}

bool CsvLines::read(std::string_view separators) {
  line_ = ++next_.lines_before;
  const std::size_t start = row_offset_ = next_.offset;
  has_quote_ = false;
  std::size_t end = find_stop();
  if (!is_line_end(text_[end]) || end - start >= max_csv_row_bytes) end = find_end_with_quotes(separators);
  if (start == text_.size()) return false;
  const bool is_crlf = end < text_.size() && text_[end] == '\r' && has_byte(end + 1) && text_[end + 1] == '\n';
  next_.offset = std::min(end + (is_crlf ? 2 : 1), text_.size());
  row_ = std::string_view(text_).substr(start, end - start);
  if (text_[start] == utf8_mark[0] && row_.starts_with(utf8_mark))
    row_.remove_prefix(utf8_mark.size());  // of a file that was joined on
  return true;
}

void CsvLines::skip_rows(std::string_view start) {
  const std::string_view plain(text_.data(), std::min(searched_[1], searched_[2]));  // with no CR and no quote ahead
  for (std::size_t end = 0; next_.offset + start.size() < plain.size(); next_ = {end + 1, next_.lines_before + 1}) {
    const std::string_view rest = plain.substr(next_.offset, max_csv_row_bytes);
    if (!std::equal(start.begin(), start.end(), rest.begin(), std::equal_to<>()) || rest[start.size()] < '0' ||
        rest[start.size()] > '9')
      return;
    const std::size_t length = rest.find('\n');
    if (length == std::string_view::npos) return;
    end = next_.offset + length;
  }
}

std::size_t CsvLines::find_end_with_quotes(std::string_view separators) {
  const std::size_t start = next_.offset;
  bool quoted = false;
  bool may_open = true;  // a quote counts at the start of a field, or right after a closing one
  std::size_t end = start;
  for (; has_byte(end) && (quoted || !is_line_end(text_[end])); ++end) {
    const char c = text_[end];
    has_quote_ = has_quote_ || c == '"';
    if (c == '"' && (quoted || may_open) && text_[start] != '#') {
      quoted = !quoted;
      may_open = true;
    } else if (quoted) {
      next_.lines_before += c == '\r' || (c == '\n' && text_[end - 1] != '\r') ? 1 : 0;
    } else {
      may_open = (is_blank(c) && (may_open || separators[0] == blanks)) || std::ranges::count(separators, c) > 0;
    }
    if (end - start >= max_csv_row_bytes) give_up("the row is longer than 1 MiB, or a quote is open");
  }
  if (quoted) give_up("a quote is never closed");
  return end;
}

void CsvLines::split(char separator) {
  const std::string_view row = separator == blanks ? trim(row_) : row_;
  const char* const row_end = row.data() + row.size();  // what lies there, a line end or a zero, ends any number
  std::size_t place = 0;
  std::span<std::string_view> fields = fields_;
  PlainNumber* numbers = numbers_.data();
  for (const char* first = row.data();; ++place) {
    if (place == fields.size()) [[unlikely]] {
      fields_.resize(2 * place + 1);
      numbers_.resize(fields_.size());
      fields = fields_;
      numbers = numbers_.data();
    }
    const char* end = read_plain_number(first, numbers[place]);
    if (end == row_end || (*end == separator && (separator != blanks || end > first))) [[likely]] {
      fields[place] = {first, end};
    } else {
      end = first + field_length({first, row_end}, separator);
      fields[place] = unquoted(bare({first, end}));
      numbers[place] = number_in(fields[place]);
    }
    if (end == row_end) break;
    first = end + 1;
  }
  field_count_ = place + 1;
}

void CsvLines::warn(const std::string& doubt) const {
  std::cerr << "warning: " + printable(file_->path().string() + ": line " + number_text(line_) + ": " + doubt) + "\n";
}

void CsvLines::give_up(const std::string& cause) const {
  throw InputError(file_->path(), "line " + number_text(line_) + ": " + cause);
}

}  // namespace common
