// SPDX-License-Identifier: Apache-2.0
// Formats that no driver reads, but that a user may well give one.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace common {

inline constexpr std::size_t format_signature_bytes = 264;

/// For a file that starts with these bytes: its format's name, and what to do. Empty if it is none of those.
std::string refusal_of_format(std::string_view start);

}  // namespace common
