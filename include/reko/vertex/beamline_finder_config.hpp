// SPDX-License-Identifier: Apache-2.0
// The histogram and the cuts of the beam-line finder. The cuts' defaults are Allen's, for LHCb. Lengths are mm.
#pragma once

#include <cmath>

#include <reko/core/detail/require.hpp>
#include <reko/vertex/beam_line.hpp>

namespace reko {

struct BeamlineFinderConfig {
  static constexpr int max_bins = 65536;

  struct Region {
    /// Of a track at the beam. Also sets the density from which a bin counts: 1 / (10 max_sigma_z).
    float max_sigma_z;
    float min_tracks;  ///< a seed's part of the histogram must hold more
  };

  BeamLine beam{};
  float z_min = -541;
  float bin_length = 0.25F;
  int bins = 5600;
  float max_beam_chi2 = 10;   ///< of a track's distance from the beam
  float min_dip_density = 3;  ///< tracks per mm by which two maxima must stand above the dip between them
  Region collisions{1.5F, 2.5F};
  Region gas{10, 1.75F};
  float gas_below_z = -341;
  /// min_dip_density as a share of the lower maximum, where that is more. It keeps a collision of thousands of tracks
  /// whole.
  float min_dip_share = 0;
};

/// Throws std::invalid_argument for a value that is out of range.
inline void validate(const BeamlineFinderConfig& config) {
  validate(config.beam);
  const detail::Require require("BeamlineFinderConfig");
  require.that(std::abs(config.z_min) <= 1e6F && !std::isnan(config.gas_below_z),
               "z_min must be within 1e6, and gas_below_z a number");
  require.that(config.bin_length >= 1e-3F && config.bin_length <= 100, "bin_length must be from 0.001 to 100");
  require.that(config.bins >= 3 && config.bins <= BeamlineFinderConfig::max_bins, "there must be 3 to 65536 bins");
  require.that(config.max_beam_chi2 > 0, "max_beam_chi2 must be positive");
  require.that(config.min_dip_density >= 0, "min_dip_density must not be negative");
  require.that(config.min_dip_share >= 0 && config.min_dip_share < 1, "min_dip_share must be from 0 to below 1");
  for (const auto& region : {config.collisions, config.gas}) {
    require.that(region.max_sigma_z >= 0.01F && region.max_sigma_z <= 1000, "max_sigma_z must be from 0.01 to 1000");
    require.that(region.min_tracks >= 0, "min_tracks must not be negative");
  }
}

}  // namespace reko
