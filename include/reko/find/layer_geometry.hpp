// SPDX-License-Identifier: Apache-2.0
// A detector of layers around the beam: planes that stand in sectors, as a TPC's pad rows do, or whole cylinders.
#pragma once

#include <cstddef>
#include <cstdint>

#include <reko/core/columns.hpp>

namespace reko {

inline constexpr std::size_t max_sector_layers = 192;

/// Lengths are mm.
template <template <class> class Field>
struct LayerFields {
  Field<float> x;           ///< from the beam; rises with the layer's number
  Field<float> half_width;  ///< in y, up to the border with the next sector; pi x for a cylinder
};

/// Sector s is turned by first_alpha + 2 pi (s mod sectors) / sectors, and belongs to side s / sectors.
template <class Memory>
struct LayerGeometry {
  ConstColumns<LayerFields, Memory> layers;  ///< of every sector
  Index sectors = 1;                         ///< around the beam, on each side
  Index sides = 1;                           ///< up to 256 sectors in all
  float first_alpha = 0;
  bool cylinders = false;  ///< y is x times the azimuth, and wraps around

  /// A row is one layer of one sector.
  [[nodiscard]] KOKKOS_FUNCTION Index rows() const { return sides * sectors * static_cast<Index>(layers.size()); }
};

/// In its sector's frame, in mm. x may differ a little from its layer's.
template <template <class> class Field>
struct LayerHitFields {
  Field<float> x, y, z;
  Field<std::uint8_t> sector, layer;
};

}  // namespace reko
