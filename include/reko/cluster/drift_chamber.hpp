// SPDX-License-Identifier: Apache-2.0
// A time projection chamber with a central electrode at z = 0, and rows of pads at either end. Units are mm and ns.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>

#include <reko/core/columns.hpp>
#include <reko/core/detail/require.hpp>
#include <reko/math/spline.hpp>

namespace reko {

template <template <class> class Field>
struct PadRowFields {
  Field<float> x, pad_width;
  Field<std::uint16_t> pads;  ///< at least 2, centred on y = 0

  static constexpr ColumnInfo columns[] = {{"x", units::mm}, {"pad_width", units::mm}, {"pads"}};
};

/// Sectors below `sectors` read z > 0, and their pads count towards +y. The others read z < 0, and count towards -y.
template <class Memory>
struct DriftChamber {
  ConstColumns<PadRowFields, Memory> layers;  ///< of every sector
  Index sectors = 1;                          ///< on each side, up to 128
  float drift_length = 0;
  float drift_velocity = 0;
  /// Empty, or a spline for each layer of each sector, of what to add to x, y and z. Its u runs from the first pad to
  /// the last, and its v from no drift to the full length.
  Span<const SplineValue<3>, Memory> corrections{};
  SplineKnots knots{};

  template <class To>
  KOKKOS_FUNCTION operator DriftChamber<To>() const {
    return {layers, sectors, drift_length, drift_velocity, corrections, knots};
  }
};

template <template <class> class Field>
struct DriftHitFields {
  Field<float> pad;   ///< 0 is the middle of the first
  Field<float> time;  ///< of arrival
  Field<std::uint8_t> sector, layer;

  static constexpr ColumnInfo columns[] = {{"pad"}, {"time", units::ns}, {"sector"}, {"layer"}};
};

/// In a sector's frame.
struct DriftPosition {
  float x, y, z;
};

namespace detail {

KOKKOS_FORCEINLINE_FUNCTION float side_of(const DriftChamber<AnyMemory>& chamber, Index sector) {
  return sector < chamber.sectors ? 1.0F : -1.0F;
}

KOKKOS_FORCEINLINE_FUNCTION bool has_row(const DriftChamber<AnyMemory>& chamber, const Row<DriftHitFields>& hit) {
  return hit.sector < 2 * chamber.sectors && hit.layer < chamber.layers.size();
}

/// The z is that of `drift`, and the correction that of `map_drift`.
KOKKOS_FORCEINLINE_FUNCTION DriftPosition place_hit(const DriftChamber<AnyMemory>& chamber,
                                                    const Row<DriftHitFields>& hit, float drift, float map_drift) {
  const Row<PadRowFields> layer = chamber.layers.row(hit.layer);
  const float side = side_of(chamber, hit.sector), last_pad = static_cast<float>(layer.pads) - 1;
  SplineValue<3> shift{};
  if (chamber.corrections.size() > 0) {
    const std::size_t row = hit.sector * chamber.layers.size() + hit.layer;
    shift = spline_at(chamber.knots, &chamber.corrections[row * chamber.knots.coefficients()], hit.pad / last_pad,
                      map_drift / chamber.drift_length);
  }
  return {layer.x + shift.components[0], side * (hit.pad - last_pad / 2) * layer.pad_width + shift.components[1],
          side * (chamber.drift_length - drift) + shift.components[2]};
}

inline void require_chamber(const Require& require, const DriftChamber<AnyMemory>& chamber) {
  require.bound("chamber.layers", chamber.layers);
  require.bound("chamber.corrections", chamber.corrections);
  require.that(chamber.sectors >= 1 && chamber.sectors <= 128, "a side must have 1 to 128 sectors");
  require.that(chamber.drift_length > 0 && chamber.drift_velocity > 0 &&
                   std::isfinite(chamber.drift_length / chamber.drift_velocity + chamber.drift_velocity),
               "drift_length and drift_velocity must be finite and positive");
  validate(chamber.knots);
  if (chamber.corrections.size() == 0) return;
  require.equal("the size of chamber.corrections", chamber.corrections.size(),
                2 * chamber.sectors * chamber.layers.size() * chamber.knots.coefficients());
}

}  // namespace detail

/// Where a hit was made, if that was at t0. Its sector and layer must exist.
KOKKOS_INLINE_FUNCTION DriftPosition drift_position(const DriftChamber<AnyMemory>& chamber,
                                                    const Row<DriftHitFields>& hit, float t0) {
  const float drift = chamber.drift_velocity * (hit.time - t0);
  return detail::place_hit(chamber, hit, drift, drift);
}

}  // namespace reko
