// SPDX-License-Identifier: Apache-2.0
#include "support/io/csv_lines.hpp"

#include <algorithm>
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

}  // namespace

CsvLines::CsvLines(InputFile& file) : file_(&file), decoder_(file.peek(4)) {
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

void CsvLines::forget() {
  if (next_.offset > text_.size() / 2) text_.erase(0, std::exchange(next_.offset, 0));
}

bool CsvLines::read(std::string_view separators) {
  line_ = ++next_.lines_before;
  const std::size_t start = next_.offset;
  const std::string_view held = std::string_view(text_).substr(start, max_csv_row_bytes);
  const auto stop = std::ranges::find_if(held, [](char c) { return c <= '"' && (c == '"' || is_line_end(c)); });
  const std::size_t end = stop != held.end() && *stop != '"' ? start + static_cast<std::size_t>(stop - held.begin())
                                                             : find_end_with_quotes(separators);
  if (start == text_.size()) return false;
  const bool is_crlf = end < text_.size() && text_[end] == '\r' && has_byte(end + 1) && text_[end + 1] == '\n';
  next_.offset = std::min(end + (is_crlf ? 2 : 1), text_.size());
  row_ = std::string_view(text_).substr(start, end - start);
  if (row_.starts_with(utf8_mark)) row_.remove_prefix(utf8_mark.size());  // of a file that was joined on
  return true;
}

std::size_t CsvLines::find_end_with_quotes(std::string_view separators) {
  const std::size_t start = next_.offset;
  bool quoted = false;
  bool may_open = true;  // a quote counts at the start of a field, or right after a closing one
  std::size_t end = start;
  for (; has_byte(end) && (quoted || !is_line_end(text_[end])); ++end) {
    const char c = text_[end];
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
  fields_.clear();
  std::string_view row = row_;
  if (separator == blanks) row = trim(row);
  const char other = separator == blanks ? '\t' : separator;
  for (std::size_t first = 0; first <= row.size();) {
    std::size_t end = first;
    while (end < row.size() && is_blank(row[end]) && (separator == blanks || row[end] != separator)) ++end;
    while (end < row.size() && row[end] == '"') end = std::min(row.find('"', end + 1), row.size() - 1) + 1;
    while (end < row.size() && row[end] != separator && row[end] != other) ++end;
    add_field(bare(row.substr(first, end - first)));
    first = end + 1;
  }
}

void CsvLines::add_field(std::string_view field) {
  const bool is_quoted = field.size() >= 2 && field.front() == '"' && field.back() == '"';
  fields_.push_back(is_quoted ? bare(field.substr(1, field.size() - 2)) : field);
}

void CsvLines::warn(const std::string& doubt) const {
  std::cerr << "warning: " + printable(file_->path().string() + ": line " + number_text(line_) + ": " + doubt) + "\n";
}

void CsvLines::give_up(const std::string& cause) const {
  throw InputError(file_->path(), "line " + number_text(line_) + ": " + cause);
}

}  // namespace common
