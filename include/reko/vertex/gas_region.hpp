// SPDX-License-Identifier: Apache-2.0
// How PVFinder sees collisions in the gas target, far from the sensors.
#pragma once

#include <cmath>

#include <reko/core/detail/require.hpp>

namespace reko {

/// Tracks from far upstream have several times the errors that a network is trained on. So below this z, in mm, it sees
/// all lengths divided by `scale`, with z counted from here. A scale of 1 changes nothing.
struct GasRegion {
  float below_z = -341;
  float scale = 3;
};

/// Throws std::invalid_argument for a value that is out of range.
inline void validate(const GasRegion& gas) {
  const detail::Require require("GasRegion");
  require.that(std::abs(gas.below_z) <= 1e6F, "below_z must be within 1e6");
  require.that(gas.scale >= 1 && gas.scale <= 100, "scale must be from 1 to 100");
}

}  // namespace reko
