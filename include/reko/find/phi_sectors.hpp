// SPDX-License-Identifier: Apache-2.0
// Parts of a layer, by azimuth: how Search by Triplet is told of dead regions.
#pragma once

#include <cstdint>

#include <reko/find/phi.hpp>

namespace reko {

/// A set of a layer's 32 sectors. Bit k is the 2048 counts of pseudo_phi() from 2048 k - 32768 on. Join sets with `|`.
using PhiSectors = std::uint32_t;

inline constexpr PhiSectors all_phi_sectors = 0xFFFFFFFFU;

namespace detail {

template <int W>
KOKKOS_FORCEINLINE_FUNCTION Words<W> sector_of(Ints<W> phi) {
  return broadcast<W>(1U) << ((convert<Words<W>>(phi) + 32768U) >> 11U & 31U);
}

/// Anticlockwise from one pseudo_phi() to another.
KOKKOS_INLINE_FUNCTION PhiSectors sectors_from_to(std::int32_t from, std::int32_t to) {
  const PhiSectors upwards = 0U - sector_of<1>(from), downwards = 2 * sector_of<1>(to) - 1;
  return from <= to ? upwards & downwards : upwards | downwards;
}

}  // namespace detail

/// The sectors that the azimuths from `from` up to `to` touch, in radians. The range may pass pi.
KOKKOS_INLINE_FUNCTION PhiSectors phi_sectors_between(float from, float to) {
  if (to - from > 6.28F) return all_phi_sectors;
  return detail::sectors_from_to(pseudo_phi(Kokkos::cos(from), Kokkos::sin(from)),
                                 pseudo_phi(Kokkos::cos(to), Kokkos::sin(to)));
}

/// The sectors that the box with these opposite corners touches, in mm.
KOKKOS_INLINE_FUNCTION PhiSectors phi_sectors_of_box(float x0, float y0, float x1, float y1) {
  if (x0 * x1 < 0 && y0 * y1 < 0) return all_phi_sectors;
  const auto middle = static_cast<std::uint32_t>(pseudo_phi(x0 + x1, y0 + y1));
  const auto wrapped = [](std::uint32_t phi) { return std::int32_t{static_cast<std::int16_t>(phi)}; };
  std::int32_t least = 0, most = 0;  // turns from the middle
  for (int corner = 0; corner < 4; ++corner) {
    const float x = corner < 2 ? x0 : x1, y = corner % 2 == 0 ? y0 : y1;
    const std::int32_t turn = x == 0 && y == 0 ? 0 : wrapped(pseudo_phi(x, y) - middle);
    least = detail::lesser(least, turn);
    most = detail::greater(most, turn);
  }
  return detail::sectors_from_to(wrapped(middle + least), wrapped(middle + most));
}

}  // namespace reko
