// SPDX-License-Identifier: Apache-2.0
// The settings and the result of the neighbour finder.
#pragma once

#include <cstdint>

#include <reko/core/fields.hpp>

namespace reko {

/// Windows are half widths in mm, and grow by their slope with the distance in x. They have no defaults, since they
/// depend on the detector.
struct NeighbourConfig {
  int layer_step = 1;  ///< from a hit to its neighbours
  float y_window = 0;  ///< about the line from the beam through the hit
  float y_slope = 0;
  float z_window = 0;  ///< about the hit's own z; or, with z_from_origin, about the line from the origin
  float z_slope = 0;
  bool z_from_origin = false;
  float max_kink = 0;     ///< the most that the slopes in y and z may change at the hit, added in squares
  float beam_spread = 0;  ///< with z_from_origin, widens the window in z for tracks that start this far from the origin
  /// For cylinders far apart, between which tracks from the beam bend much. Slopes are then taken between the hits' own
  /// radii, and the one in y is that of the azimuth, so the kink is about 0 for any momentum.
  bool bent_from_beam = false;
  /// In a row with so few hits that chance ones stay rare, the window in y grows up to this slope. That finds tracks
  /// that pass the beam far off, such as cosmics. Such a steep pair may have a fifth of max_kink.
  float max_y_slope = 0;
};

inline constexpr std::uint32_t no_link = 0xFFFFFFFF;

/// Places in the RowGrids, or no_link.
template <template <class> class Field>
struct LinkFields {
  Field<std::uint32_t> up, down;

  static constexpr ColumnInfo columns[] = {{"up"}, {"down"}};
};

}  // namespace reko
