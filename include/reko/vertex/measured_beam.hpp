// SPDX-License-Identifier: Apache-2.0
// The settings and the result of measure_beam(). Lengths are mm.
#pragma once

#include <cstdint>

#include <reko/core/detail/require.hpp>
#include <reko/vertex/beam_line.hpp>

namespace reko {

struct BeamMeasurementConfig {
  BeamLine expected{};         ///< where the search starts
  float reach = 50;            ///< how far from there the beam may be
  float slope_prior = 0.002F;  ///< holds the slopes near the expected ones if the tracks say little about them
  float width = 0.03F;         ///< the standard deviation of collisions about the beam, in x and in y
  float max_z = 1000;          ///< tracks that come closest to the beam beyond this |z| are not used
  int min_tracks = 4;          ///< so many tracks must come from the beam,
  float min_share = 0.25F;     ///< and this share of those that are used
};

/// Throws std::invalid_argument for a value that is out of range.
inline void validate(const BeamMeasurementConfig& config) {
  validate(config.expected);
  const detail::Require require("BeamMeasurementConfig");
  require.that(config.reach >= 0.1F && config.reach <= 500, "reach must be from 0.1 to 500");
  require.that(config.slope_prior >= 1e-6F && config.slope_prior <= 0.1F, "slope_prior must be from 1e-6 to 0.1");
  require.that(config.width >= 1e-3F && config.width <= 100, "width must be from 0.001 to 100");
  require.that(config.max_z > 0, "max_z must be positive");
  require.that(config.min_tracks >= 3, "min_tracks must be at least 3");
  require.that(config.min_share >= 0 && config.min_share <= 1, "min_share must be from 0 to 1");
}

struct MeasuredBeam {
  /// A track comes from the beam if the chi2 of its distance, with the beam's width, is below this.
  static constexpr float max_chi2 = 9;

  bool found = false;  ///< if not, `line` is the expected one, and only the counts mean anything
  BeamLine line{};
  float z = 0, length = 0;         ///< the mean and the standard deviation of the tracks' z at the beam
  float sigma_x = 0, sigma_y = 0;  ///< at that z
  float sigma_tx = 0, sigma_ty = 0;
  std::uint32_t tracks = 0;  ///< that were used
  std::uint32_t tracks_from_beam = 0;
};

}  // namespace reko
