// SPDX-License-Identifier: Apache-2.0
// The cuts of the adaptive multi-vertex fit. But for the range in z, the defaults are Allen's. Lengths are mm.
#pragma once

#include <cmath>

#include <reko/core/detail/require.hpp>
#include <reko/vertex/beam_line.hpp>

namespace reko {

struct VertexFitConfig {
  BeamLine beam{};
  float z_min = -1000;  ///< tracks that come closest to the beam outside (z_min, z_max) are not used
  float z_max = 1000;
  float max_chi2 = 12;         ///< a track is used for a vertex below this
  float half_weight_chi2 = 4;  ///< where a track that no other seed competes for has the weight 1/2
  int max_steps = 7;
  float converged_step = 5e-4F;  ///< in z
  int min_tracks = 4;            ///< used at every step
  int gas_min_tracks = 3;
  float gas_below_z = -341;
  float max_radius2 = 0.3F;        ///< of a vertex from the beam
  float min_separation_chi2 = 25;  ///< in z, from every vertex with more tracks
  float beam_width = 0;            ///< if above 0, the beam constrains x and y with this error
  /// If above 0, the limit on a vertex's error of z times the root of its tracks, which is the error of a usual one of
  /// them.
  float max_track_sigma_z = 0;
};

/// Throws std::invalid_argument for a value that is out of range.
inline void validate(const VertexFitConfig& config) {
  validate(config.beam);
  const detail::Require require("VertexFitConfig");
  require.that(config.z_min < config.z_max && !std::isnan(config.gas_below_z),
               "z_min must be below z_max, and gas_below_z a number");
  require.that(config.max_chi2 > 0 && config.max_chi2 <= 80, "max_chi2 must be positive and at most 80");
  require.that(config.half_weight_chi2 >= 0 && config.half_weight_chi2 <= 80, "half_weight_chi2 must be from 0 to 80");
  require.that(config.beam_width == 0 || (config.beam_width >= 1e-6F && config.beam_width <= 1e6F),
               "beam_width must be 0, or from 1e-6 to 1e6");
  require.that(config.max_track_sigma_z >= 0, "max_track_sigma_z must not be negative");
  require.that(config.max_steps >= 1 && config.max_steps <= 1000, "max_steps must be from 1 to 1000");
  require.that(config.min_tracks >= 2 && config.gas_min_tracks >= 2, "a vertex needs at least 2 tracks");
  require.that(config.converged_step >= 0 && config.max_radius2 >= 0 && config.min_separation_chi2 >= 0,
               "converged_step, max_radius2 and min_separation_chi2 must not be negative");
}

}  // namespace reko
