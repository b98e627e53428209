// SPDX-License-Identifier: Apache-2.0
#include "support/io/suggestion.hpp"

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <utility>
#include <vector>

#include "support/io/text.hpp"

namespace common {

// The optimal string alignment distance.
std::size_t edits_between(std::string_view from, std::string_view to) {
  std::vector<std::size_t> before(to.size() + 1), last(before), row(before);
  std::iota(row.begin(), row.end(), std::size_t{0});
  for (std::size_t i = 1; i <= from.size(); ++i) {
    before = std::exchange(last, row);
    row[0] = i;
    for (std::size_t j = 1; j <= to.size(); ++j) {
      row[j] = std::min({last[j] + 1, row[j - 1] + 1, last[j - 1] + (from[i - 1] == to[j - 1] ? 0 : 1)});
      const bool is_swap = i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1];
      if (is_swap) row[j] = std::min(row[j], before[j - 2] + 1);
    }
  }
  return row.back();
}

std::string plain_word(std::string_view name) {
  std::string word = lower_case(name.substr(std::min(name.find_first_not_of('-'), name.size())));
  std::ranges::replace(word, '-', '_');
  return word;
}

std::optional<std::string> nearest_name(std::string_view typed, std::span<const std::string> names) {
  constexpr std::size_t shortest_part = 3;
  const std::string word = plain_word(typed);
  std::optional<std::string> nearest, holder;
  std::size_t fewest = std::max<std::size_t>(1, word.size() / 3) + 1;
  for (const std::string& name : names) {
    const std::string other = plain_word(name);
    if (const std::size_t edits = edits_between(word, other); edits < fewest) {
      fewest = edits;
      nearest = name;
    }
    const bool holds_word = word.size() >= shortest_part && other.find(word) != std::string::npos;
    if (holds_word && (!holder || name.size() < holder->size())) holder = name;
  }
  return nearest ? nearest : holder;
}

std::string suggestion(std::string_view typed, std::span<const std::string> names, std::string_view kinds) {
  constexpr std::size_t few = 4;
  const std::optional<std::string> nearest = nearest_name(typed, names);
  std::string text = nearest ? "Did you mean '" + *nearest + "'?" : "";
  if (nearest && names.size() > few) return text;
  text += (nearest ? " The " : "The ") + std::string(kinds) + " are";
  for (const std::string& name : names) text += (&name == names.data() ? ": " : ", ") + name;
  return text;
}

}  // namespace common
