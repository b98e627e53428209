// SPDX-License-Identifier: Apache-2.0
#include "support/io/column_names.hpp"

#include <algorithm>
#include <cstddef>
#include <set>

#include "support/io/suggestion.hpp"
#include "support/io/text.hpp"

namespace common {
namespace {

std::set<std::string>& setting_keys() {
  static std::set<std::string> keys;
  return keys;
}

std::string plain_heading(std::string_view heading) {
  return lower_case(trim(heading.substr(heading.starts_with('#') ? 1 : 0)));
}

/// True for "evt" and "event": the same ends, and some of the letters between them.
bool abbreviates(std::string_view part, std::string_view whole) {
  if (part.size() < 3 || part.front() != whole.front() || part.back() != whole.back()) return false;
  std::size_t found = 0;
  for (const char letter : whole) found += found < part.size() && part[found] == letter ? 1 : 0;
  return found == part.size();
}

/// Other words for the columns whose default would give a wrong result unseen.
bool is_synonym(std::string_view typed, std::string_view name) {
  if (name == "event") return typed == "ev" || typed == "iev" || typed == "evid";
  return name == "bz_tesla" && (typed == "b" || typed.find("field") != std::string_view::npos);
}

}  // namespace

bool has_spelling(std::string_view heading, std::string_view name) {
  return std::ranges::equal(plain_heading(heading), name, {}, [](char c) { return c == ' ' ? '_' : c; });
}

std::string column_key(std::string_view heading) {
  std::string key = plain_heading(heading);
  if (key.size() <= 2) return key;
  const auto last = key.end() - 1;
  key.erase(std::remove_if(key.begin() + 1, last, [](char c) { return c == ' ' || c == '_' || c == '-'; }), last);
  return key;
}

std::string_view without_unit(std::string_view heading) { return heading.substr(0, heading.find_first_of("([")); }

bool is_near(std::string_view heading, std::string_view name) {
  const std::string typed = column_key(without_unit(heading)), key = column_key(name);
  if (is_synonym(typed, name)) return true;
  if (key.size() < 4 || typed.empty()) return typed == key;
  if (typed.find(key) != std::string::npos || (typed.size() >= 3 && key.starts_with(typed))) return true;
  if (typed.size() < 2 * key.size() && edits_between(typed, key) <= key.size() / 4) return true;
  for (const std::string_view end : {"", "id", "no", "nr", "num", "number"}) {
    if (typed.ends_with(end) && abbreviates(typed.substr(0, typed.size() - end.size()), key)) return true;
  }
  const std::size_t gap = name.find('_');
  if (gap == std::string_view::npos) return false;
  return typed == name.substr(gap + 1) || (typed.starts_with(name.substr(0, gap)) && typed.size() <= gap + 2);
}

void set_setting_names(const std::vector<std::string>& names) {
  setting_keys().clear();
  for (const std::string& name : names) setting_keys().insert(column_key(name));
}

bool is_setting_name(std::string_view heading) { return setting_keys().contains(column_key(without_unit(heading))); }

}  // namespace common
