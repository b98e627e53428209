// SPDX-License-Identifier: Apache-2.0
// Shares, which are NaN where there is nothing to count.
#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <string>

#include "support/io/text.hpp"

namespace common {

inline double ratio(std::uint64_t part, std::uint64_t whole) {
  return whole == 0 ? std::numeric_limits<double>::quiet_NaN() : static_cast<double>(part) / static_cast<double>(whole);
}

/// "12.34 %", or "-".
inline std::string percent_text(double share) { return std::isfinite(share) ? fixed_text(100 * share, 2) + " %" : "-"; }

}  // namespace common
