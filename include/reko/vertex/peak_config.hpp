// SPDX-License-Identifier: Apache-2.0
// What counts as a peak in PVFinder's histogram. The defaults are Allen's.
#pragma once

#include <cmath>

#include <reko/core/detail/require.hpp>
#include <reko/vertex/gas_region.hpp>
#include <reko/vertex/track_features.hpp>

namespace reko {

struct PeakConfig {
  float threshold = 0.07F;    ///< a peak is a run of bins of at least this height
  float min_integral = 0.7F;  ///< the least sum of its bins
  int min_width = 0;          ///< the least number of its bins
  /// A run is cut after the first rise that follows a fall by more than both of these. Infinity never cuts.
  float split_drop = 0.05F;
  float split_ratio = 1.1F;
  float grid_start = PvGrid::z_min;  ///< mm, the lower edge of the first bin: see TrackFeatureConfig
  GasRegion gas{};                   ///< as in TrackFeatureConfig
  /// For nn::pvfinder_seeds: how many of an event's intervals may have tracks. Its workspace grows with this.
  int max_intervals = PvGrid::intervals;
};

/// Throws std::invalid_argument for a value that is out of range.
inline void validate(const PeakConfig& config) {
  validate(config.gas);
  const detail::Require require("PeakConfig");
  require.that(config.threshold >= 1e-20F && std::isfinite(config.threshold), "threshold must be finite and positive");
  require.that(config.min_integral >= 0 && config.min_width >= 0, "min_integral and min_width must not be negative");
  require.that(config.split_drop >= 0, "split_drop must not be negative");
  require.that(config.split_ratio >= 1, "split_ratio must be at least 1");
  require.that(std::abs(config.grid_start) <= 1e6F, "grid_start must be within 1e6");
  require.that(config.max_intervals >= 1 && config.max_intervals <= PvGrid::wide_intervals,
               "max_intervals must be from 1 to 160");
}

}  // namespace reko
