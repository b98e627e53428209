// SPDX-License-Identifier: Apache-2.0
// The frame in which PVFinder sees tracks.
#pragma once

#include <cmath>

#include <reko/core/detail/require.hpp>
#include <reko/vertex/beam_line.hpp>
#include <reko/vertex/gas_region.hpp>
#include <reko/vertex/track_features.hpp>

namespace reko {

struct TrackFeatureConfig {
  BeamLine beam{};
  /// The z, in mm, that becomes PvGrid::z_min in the features. The network sees only distances within an interval, so
  /// this moves the grid along the beam, for any model. Give PeakConfig the same.
  float grid_start = PvGrid::z_min;
  GasRegion gas{};  ///< give PeakConfig the same
};

/// Throws std::invalid_argument for a value that is out of range.
inline void validate(const TrackFeatureConfig& config) {
  validate(config.beam);
  validate(config.gas);
  detail::Require("TrackFeatureConfig").that(std::abs(config.grid_start) <= 1e6F, "grid_start must be within 1e6");
}

}  // namespace reko
