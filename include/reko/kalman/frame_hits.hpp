// SPDX-License-Identifier: Apache-2.0
// Hits on planes that stand parallel to a solenoid's axis, z.
#pragma once

#include <cstdint>

#include <Kokkos_MathematicalFunctions.hpp>

#include <reko/core/columns.hpp>
#include <reko/kalman/track_hits.hpp>

namespace reko {

/// Bits of a hit's `flags`.
inline constexpr std::uint8_t shared_hit = 1;     ///< another track has it too
inline constexpr std::uint8_t later_leg_hit = 2;  ///< a looper has turned before it: a fit ends at the first such hit

/// A hit measures y and z, in mm, on the plane of its x, in a frame that is turned by alpha about z:
/// x = X cos alpha + Y sin alpha, y = -X sin alpha + Y cos alpha. On a cylinder, alpha is the hit's own azimuth.
template <template <class> class Field>
struct FrameHitFields {
  Field<float> x, y, z;
  Field<float> alpha;
  Field<std::uint8_t> layer;  ///< for the model of its errors
  Field<std::uint8_t> flags;

  static constexpr ColumnInfo columns[] = {{"x", units::mm}, {"y", units::mm}, {"z", units::mm},
                                           {"alpha"},        {"layer"},        {"flags"}};
};

/// The hit in the global frame, as the line and triplet fits take it.
KOKKOS_INLINE_FUNCTION Row<TrackHitFields> to_global(const Row<FrameHitFields>& hit, std::uint32_t id = 0) {
  const float cos = Kokkos::cos(hit.alpha), sin = Kokkos::sin(hit.alpha);
  return {hit.x * cos - hit.y * sin, hit.x * sin + hit.y * cos, hit.z, id};
}

}  // namespace reko
