// SPDX-License-Identifier: Apache-2.0
#include "support/app/settings.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <stdexcept>
#include <utility>

#include "support/io/errors.hpp"
#include "support/io/suggestion.hpp"
#include "support/io/text.hpp"

namespace common {
namespace {

// Each `store` returns what it expected if `text` is not that, and otherwise null.
const char* store(std::string_view text, float& target) {
  const auto value = parse_number<float>(text);
  if (!value || !std::isfinite(*value)) {
    return "a finite number, such as 0.5";
  }
  target = *value;
  return nullptr;
}

const char* store(std::string_view text, int& target) {
  const auto value = parse_number<int>(text);
  if (!value) {
    return "a whole number of 32 bits";
  }
  target = *value;
  return nullptr;
}

const char* store(std::string_view text, bool& target) {
  const std::optional<bool> value = parse_switch(text);
  if (!value) {
    return "true or false";
  }
  target = *value;
  return nullptr;
}

std::string show(bool value) { return value ? "true" : "false"; }
std::string show(int value) { return number_text(value); }
std::string show(float value) { return number_text(value); }

}  // namespace

std::optional<bool> parse_switch(std::string_view text) {
  const std::string word = lower_case(text);
  if (word == "true" || word == "on" || word == "yes" || word == "1") return true;
  if (word == "false" || word == "off" || word == "no" || word == "0") return false;
  return std::nullopt;
}

void Settings::add(std::string name, float& value, std::string unit, std::string help) {
  add({std::move(name), &value, std::move(unit), std::move(help)});
}

void Settings::add(std::string name, int& value, std::string unit, std::string help) {
  add({std::move(name), &value, std::move(unit), std::move(help)});
}

void Settings::add(std::string name, bool& value, std::string unit, std::string help) {
  add({std::move(name), &value, std::move(unit), std::move(help)});
}

void Settings::add(Entry entry) {
  if (std::any_of(entries_.begin(), entries_.end(), [&](const Entry& other) { return other.name == entry.name; })) {
    throw std::logic_error("the setting " + entry.name + " is registered twice");
  }
  entries_.push_back(std::move(entry));
}

void Settings::assign(std::string_view assignment) {
  const std::string context = "--set " + std::string(assignment) + ": ";
  const auto equals = assignment.find('=');
  if (equals == std::string_view::npos) {
    throw UsageError(context + "expected NAME=VALUE");
  }
  try {
    set(trim(assignment.substr(0, equals)), trim(assignment.substr(equals + 1)));
  } catch (const UsageError& error) {
    throw UsageError(context + error.what());
  }
}

void Settings::set(std::string_view name, std::string_view value, const std::string& origin) {
  const auto entry = std::find_if(entries_.begin(), entries_.end(), [&](const Entry& e) { return e.name == name; });
  if (entry == entries_.end()) {
    throw UsageError("there is no setting '" + std::string(name) + "'. " + suggestion(name, names(), "settings"));
  }
  if (const char* expected = std::visit([&](auto* target) { return store(value, *target); }, entry->target)) {
    throw UsageError(entry->name + " takes " + expected);
  }
  entry->assigned = true;
  entry->origin = origin;
}

std::vector<std::string> Settings::names() const {
  std::vector<std::string> all(entries_.size());
  std::ranges::transform(entries_, all.begin(), &Entry::name);
  return all;
}

std::string Settings::origins_of(std::string_view message) const {
  std::string words = " " + std::string(message) + " ", text;
  std::ranges::replace_if(
      words, [](unsigned char c) { return std::isalnum(c) == 0 && c != '_'; }, ' ');
  for (const Entry& entry : entries_) {
    if (entry.origin.empty() || words.find(" " + entry.name + " ") == std::string::npos) continue;
    text += " (" + entry.name + " is from " + entry.origin + ")";
  }
  return text;
}

bool Settings::was_assigned(std::string_view name) const {
  return std::ranges::any_of(entries_, [&](const Entry& entry) { return entry.name == name && entry.assigned; });
}

std::string Settings::describe() const {
  std::vector<std::string> heads;
  std::size_t width = 0;
  for (const Entry& entry : entries_) {
    const std::string value = std::visit([](const auto* target) { return show(*target); }, entry.target);
    heads.push_back(entry.name + "=" + value + (entry.unit.empty() ? "" : " [" + entry.unit + "]"));
    width = std::max(width, heads.back().size());
  }
  std::string text;
  for (std::size_t i = 0; i < entries_.size(); ++i) {
    text += "  " + heads[i] + std::string(width + 2 - heads[i].size(), ' ') + entries_[i].help + "\n";
  }
  return text;
}

}  // namespace common
