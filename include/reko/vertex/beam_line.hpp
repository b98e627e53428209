// SPDX-License-Identifier: Apache-2.0
// Where the beam runs.
#pragma once

#include <cmath>

#include <reko/core/detail/annotations.hpp>
#include <reko/core/detail/require.hpp>

namespace reko {

/// At z the beam is at (x + tx z, y + ty z), in mm.
struct BeamLine {
  float x = 0, y = 0;
  float tx = 0, ty = 0;

  [[nodiscard]] REKO_DETAIL_INLINE constexpr float x_at(float z) const { return x + tx * z; }
  [[nodiscard]] REKO_DETAIL_INLINE constexpr float y_at(float z) const { return y + ty * z; }
};

/// Throws std::invalid_argument for a value that is out of range.
inline void validate(const BeamLine& beam) {
  const detail::Require require("BeamLine");
  require.that(std::isfinite(beam.x) && std::isfinite(beam.y), "x and y must be finite");
  require.that(std::abs(beam.tx) <= 0.1F && std::abs(beam.ty) <= 0.1F, "tx and ty must be from -0.1 to 0.1");
}

}  // namespace reko
