// SPDX-License-Identifier: Apache-2.0
// Two trackers of flat, overlapping modules, each in a solenoid. Neither is that of any experiment.
#pragma once

#include <string_view>

#include "silicon/detector.hpp"

namespace silicon {

/// "wide" has 10 barrels out to a radius of 1050 mm, and discs out to |eta| = 4, in 2 T. "compact" has 7 barrels out to
/// 690 mm, and discs out to |eta| = 3.5, in 3.8 T. Throws std::invalid_argument for another name.
Detector built_in_layout(std::string_view name = "wide");

}  // namespace silicon
