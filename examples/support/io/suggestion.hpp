// SPDX-License-Identifier: Apache-2.0
// What a mistyped name may have meant.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace common {

/// Without leading dashes, in lower case, and with '_' for '-': "pile_up" for "--Pile-Up".
std::string plain_word(std::string_view name);

/// The fewest insertions, deletions, changes and swaps that make one word of the other.
std::size_t edits_between(std::string_view from, std::string_view to);

/// The name that the fewest insertions, deletions, changes and swaps make of `typed`, if they are no more than one in
/// three letters; or else the shortest that holds `typed`. Compares plain words, and takes the first of equals.
std::optional<std::string> nearest_name(std::string_view typed, std::span<const std::string> names);

/// "Did you mean 'NAME'?" If no name is near, or there are few, "The KINDS are: " and all of them.
std::string suggestion(std::string_view typed, std::span<const std::string> names, std::string_view kinds);

}  // namespace common
