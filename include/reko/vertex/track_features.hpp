// SPDX-License-Identifier: Apache-2.0
// What PVFinder is told of a track, and the grid in z on which it answers.
#pragma once

#include <reko/core/fields.hpp>

namespace reko {

/// The point of closest approach to the beam, in mm from the beam, and the inverse of its covariance,
/// [[a, d, e], [d, b, f], [e, f, c]]. A track that is not to be used has a z of NaN.
template <template <class> class Field>
struct TrackFeatureFields {
  Field<float> z, x, y, a, b, c, d, e, f;

  static constexpr ColumnInfo columns[] = {{"z", units::mm},      {"x", units::mm},      {"y", units::mm},
                                           {"a", units::per_mm2}, {"b", units::per_mm2}, {"c", units::per_mm2},
                                           {"d", units::per_mm2}, {"e", units::per_mm2}, {"f", units::per_mm2}};
};

/// The beam line is cut into intervals, which never see each other. The grid is Allen's. The wide grid goes on with the
/// same intervals at both ends, to cover z from -740 to 860. Lengths are mm.
struct PvGrid {
  static constexpr int intervals = 40;
  static constexpr int interval_bins = 100;
  static constexpr int bins = intervals * interval_bins;
  static constexpr float z_min = -100;
  static constexpr float interval_length = 10;
  static constexpr float bin_length = 0.1F;
  static constexpr float margin = 2.5F;  ///< a track enters each interval that it is less than this far from

  static constexpr int wide_intervals = 160;
  static constexpr int wide_bins = wide_intervals * interval_bins;
  static constexpr int intervals_below = 64;  ///< of the wide grid, below z_min
};

}  // namespace reko
