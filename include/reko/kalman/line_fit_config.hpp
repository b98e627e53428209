// SPDX-License-Identifier: Apache-2.0
// The errors of the straight-line fit. They depend on the detector, so they have no defaults.
#pragma once

namespace reko {

struct LineFitConfig {
  float hit_error = 0;  ///< mm, in x and in y
  /// Each hit's material adds scattering^2 + slope_scattering^2 * (tx^2 + ty^2) to the variance of either slope. The
  /// second term stands in for the unknown momentum, which is lower for steeper tracks.
  float scattering = 0;
  float slope_scattering = 0;
  float beam_x = 0;  ///< mm; the beam runs along z
  float beam_y = 0;
  /// Radians: the projected scattering angle in one hit's material, for a particle of 1 GeV along z. For a track whose
  /// momentum is given, it takes the place of the two terms above.
  float scattering_at_1_gev = 0;
};

}  // namespace reko
