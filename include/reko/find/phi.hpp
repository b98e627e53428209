// SPDX-License-Identifier: Apache-2.0
// A cheap stand-in for the azimuth.
#pragma once

#include <cstdint>

#include <reko/core/detail/pack.hpp>
#include <reko/core/fields.hpp>

namespace reko {
namespace detail {

template <int W>
KOKKOS_FORCEINLINE_FUNCTION Ints<W> pseudo_phi(Floats<W> x, Floats<W> y) {
  const Floats<W> across = magnitude(y);
  const Floats<W> along = magnitude(x);
  // From 1 on the x axis to -1 on the y axis. The bounds turn 0 / 0, and any other NaN, into 1.
  const Floats<W> ratio = greater(lesser((along - across) / (along + across), broadcast<W>(1.0F)), broadcast<W>(-1.0F));
  const auto size = convert<Ints<W>>(x >= 0 ? 8192.0F - 8192.0F * ratio : 24576.0F + 8192.0F * ratio);
  return y < 0 || size == 32768 ? -size : size;
}

}  // namespace detail

/// Rises with atan2(y, x) from -32768 to 32767, and is in proportion to it at multiples of 45 degrees. A count is 0.06
/// mrad on the axes and twice that on the diagonals. The negative x axis gives -32768, and the origin 0.
KOKKOS_INLINE_FUNCTION std::int32_t pseudo_phi(float x, float y) { return detail::pseudo_phi<1>(x, y); }

/// The phi of a row that holds no hit: sort_by_phi() leaves one for each repeat that it drops.
inline constexpr std::int32_t no_phi = 32768;

/// A hit of a collection that has a segment for each layer of each event, sorted by phi.
template <template <class> class Field>
struct SortedHitFields {
  Field<float> x, y, z;     ///< mm
  Field<std::int32_t> phi;  ///< pseudo_phi(x, y)
  Field<std::uint32_t> id;

  static constexpr ColumnInfo columns[] = {{"x", units::mm}, {"y", units::mm}, {"z", units::mm}, {"phi"}, {"id"}};
};

}  // namespace reko
