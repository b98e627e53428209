// SPDX-License-Identifier: Apache-2.0
#include "support/app/config_file.hpp"

#include <algorithm>
#include <array>
#include <cstddef>

#include "support/io/errors.hpp"
#include "support/io/input_file.hpp"
#include "support/io/suggestion.hpp"
#include "support/io/text.hpp"

namespace common {
namespace {

constexpr std::size_t max_config_bytes = mebibyte;
constexpr std::size_t max_config_line = 8192;

std::string config_text(const std::filesystem::path& path) {
  try {
    InputFile file(path);
    const std::string_view bytes = file.peek(max_config_bytes + 1);
    file.require_intact();
    if (bytes.size() > max_config_bytes) throw InputError(path, "a file of settings may hold 1 MiB at most");
    require_text(bytes);
    return decode_text(bytes);
  } catch (const FormatError& error) {
    throw UsageError(path.string() + ": " + error.what());
  } catch (const InputError& error) {
    throw UsageError(error.what());
  }
}

/// A comment starts with '#' or ';', at the start or after a blank.
std::string_view without_comment(std::string_view text) {
  for (std::size_t i = 0; i < text.size(); ++i) {
    const bool may_start = i == 0 || text[i - 1] == ' ' || text[i - 1] == '\t';
    if (may_start && (text[i] == '#' || text[i] == ';')) return trim(text.substr(0, i));
  }
  return text;
}

std::string_view config_value(std::string_view text) {
  if (!text.starts_with('"') && !text.starts_with('\'')) return without_comment(text);
  const std::size_t close = text.find(text.front(), 1);
  if (close == std::string_view::npos) throw FormatError("the quote is not closed");
  if (!without_comment(trim(text.substr(close + 1))).empty()) throw FormatError("there is text after the quotes");
  return text.substr(1, close - 1);
}

std::string command_of_section(std::string_view line) {
  if (!line.ends_with(']')) throw FormatError("expected [run] or [simulate]");
  const std::string name = lower_case(trim(line.substr(1, line.size() - 2)));
  const std::array<std::string, 3> sections{"run", "simulate", "settings"};
  if (std::ranges::find(sections, name) == sections.end()) {
    throw FormatError("there is no section '" + name + "'. " + suggestion(name, sections, "sections"));
  }
  return name == "settings" ? "run" : name;
}

}  // namespace

std::vector<ConfigEntry> read_config(const std::filesystem::path& file, std::string_view command) {
  const std::string text = config_text(file);
  std::vector<ConfigEntry> entries;
  bool applies = true;
  for (std::size_t start = 0, number = 1; start < text.size(); ++number) {
    const std::size_t end = std::min(text.find_first_of("\r\n", start), text.size());
    const std::string_view line = trim(std::string_view(text).substr(start, end - start));
    start = end + (text.compare(end, 2, "\r\n") == 0 ? 2 : 1);
    const std::string_view plain = without_comment(line);
    if (plain.empty()) continue;
    const std::string place = file.string() + ": line " + number_text(number);
    try {
      if (line.size() > max_config_line) throw FormatError("a line may hold 8192 bytes at most");
      if (plain.starts_with('[')) {
        applies = command_of_section(plain) == command;
        continue;
      }
      const std::size_t equals = plain.find_first_of("=:");
      if (equals == 0 || equals == std::string_view::npos) throw FormatError("expected NAME = VALUE");
      const std::string_view value = config_value(trim(line.substr(equals + 1)));
      if (applies) entries.push_back({std::string(trim(line.substr(0, equals))), std::string(value), place});
    } catch (const FormatError& error) {
      throw UsageError(place + ": " + error.what());
    }
  }
  return entries;
}

}  // namespace common
