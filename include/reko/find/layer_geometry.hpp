// SPDX-License-Identifier: Apache-2.0
// A detector of layers around the beam: planes that stand in sectors, as a TPC's pad rows do, or whole cylinders.
#pragma once

#include <cstddef>
#include <cstdint>

#include <Kokkos_MathematicalFunctions.hpp>

#include <reko/cluster/hits.hpp>
#include <reko/core/columns.hpp>

namespace reko {

inline constexpr std::size_t max_sector_layers = 192;
inline constexpr std::size_t max_row_hits = 1U << 18U;

/// Lengths are mm.
template <template <class> class Field>
struct LayerFields {
  Field<float> x;           ///< from the beam; rises with the layer's number
  Field<float> half_width;  ///< in y, up to the border with the next sector; pi x for a cylinder

  static constexpr ColumnInfo columns[] = {{"x", units::mm}, {"half_width", units::mm}};
};

/// A part of a sector that gives no hits, at any z. Regions may overlap.
template <template <class> class Field>
struct DeadRegionFields {
  Field<std::uint8_t> sector, first_layer, last_layer;
  Field<float> y_low, y_high;  ///< mm, in the sector's frame; they may lie beyond its borders

  static constexpr ColumnInfo columns[] = {
      {"sector"}, {"first_layer"}, {"last_layer"}, {"y_low", units::mm}, {"y_high", units::mm}};
};

/// Sector s is turned by first_alpha + 2 pi (s mod sectors) / sectors, and belongs to side s / sectors.
template <class Memory>
struct LayerGeometry {
  ConstColumns<LayerFields, Memory> layers;  ///< of every sector
  Index sectors = 1;                         ///< around the beam, on each side
  Index sides = 1;                           ///< up to 256 sectors in all
  float first_alpha = 0;
  bool cylinders = false;  ///< y is the layer's x times the azimuth, and wraps around; see on_cylinder()
  /// Optional, and read by build_row_grids(). A track that is followed through these has no misses there.
  ConstColumns<DeadRegionFields, Memory> dead{};

  /// A row is one layer of one sector.
  [[nodiscard]] KOKKOS_FUNCTION Index rows() const { return sides * sectors * static_cast<Index>(layers.size()); }

  template <class To>
  KOKKOS_FUNCTION operator LayerGeometry<To>() const {
    return {layers, sectors, sides, first_alpha, cylinders, dead};
  }
};

/// In its sector's frame, in mm. x may differ a little from its layer's.
template <template <class> class Field>
struct LayerHitFields {
  Field<float> x, y, z;
  Field<std::uint8_t> sector, layer;

  static constexpr ColumnInfo columns[] = {{"x", units::mm}, {"y", units::mm}, {"z", units::mm}, {"sector"}, {"layer"}};
};

/// A hit in the global frame, on its layer's unrolled cylinder. It keeps its own radius as x.
KOKKOS_INLINE_FUNCTION Row<LayerHitFields> on_cylinder(const Row<HitFields>& hit, float radius) {
  return {Kokkos::hypot(hit.x, hit.y), radius * Kokkos::atan2(hit.y, hit.x), hit.z, 0,
          static_cast<std::uint8_t>(hit.layer < max_sector_layers ? hit.layer : max_sector_layers)};
}

}  // namespace reko
