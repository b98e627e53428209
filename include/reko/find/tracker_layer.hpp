// SPDX-License-Identifier: Apache-2.0
// One barrel or disc of a tracker. Lengths are mm. Needs no Kokkos.
#pragma once

#include <cstdint>

#include <reko/geometry/surface.hpp>

namespace reko {

inline constexpr std::uint8_t no_layer = 0xFF;

/// The layers that a track from the beam may cross next, to one side.
struct LayerPartners {
  static constexpr int most = 8;

  std::uint8_t direct = 0;  ///< how many of `layers` have none in between. They come first
  std::uint8_t all = 0;     ///< how many have up to one
  std::uint8_t layers[most]{};
};

/// A slice of a layer's length.
struct LayerZone {
  std::uint8_t depth = no_layer;  ///< the fewest layers that a track from the beam crosses before
  LayerPartners inner{}, outer{};
};

struct TrackerLayer {
  static constexpr int zone_count = 16;

  bool is_disc = false;
  float place = 0, half_depth = 0;  ///< its modules lie within this of that radius, or for a disc of that z
  float low = 0, high = 0;          ///< its length: in z, or for a disc in radius
  float coverage = 0;               ///< its modules' area over its own, which overlaps make more than 1
  ThinMaterial<> material;          ///< of its mean module
  LayerZone zones[zone_count];      ///< of equal length
};

}  // namespace reko
