// SPDX-License-Identifier: Apache-2.0
// Where the pixels of planar sensors are.
#pragma once

#include <cstdint>

#include <reko/cluster/hits.hpp>
#include <reko/core/columns.hpp>
#include <reko/core/detail/pack_memory.hpp>
#include <reko/raw/pixel_blocks.hpp>
#include <reko/raw/retina_banks.hpp>

namespace reko {

/// The local point (u, v) of a sensor is at origin + u * (ux, uy, uz) + v * (vx, vy, vz), in mm.
template <template <class> class Field>
struct SensorFields {
  Field<float> origin_x, origin_y, origin_z;
  Field<float> ux, uy, uz;
  Field<float> vx, vy, vz;
  Field<std::uint32_t> layer;  ///< below 65,536

  static constexpr ColumnInfo columns[] = {{"origin_x", units::mm},
                                           {"origin_y", units::mm},
                                           {"origin_z", units::mm},
                                           {"ux"},
                                           {"uy"},
                                           {"uz"},
                                           {"vx"},
                                           {"vy"},
                                           {"vz"},
                                           {"layer"}};
};

/// Columns may differ in width, as they do between readout chips. In mm.
template <template <class> class Field>
struct PixelColumnFields {
  Field<float> centre;  ///< u
  Field<float> pitch;

  static constexpr ColumnInfo columns[] = {{"centre", units::mm}, {"pitch", units::mm}};
};

template <class Memory>
struct PixelGeometry {
  PixelLayout layout;
  ConstColumns<SensorFields, Memory> sensors;
  ConstColumns<PixelColumnFields, Memory> columns;  ///< the same in all sensors
  float row_pitch = 0;                              ///< mm; row r is centred on v = (r + 0.5) * row_pitch
};

namespace detail {

template <class Memory>
void require_geometry(const Require& require, const PixelGeometry<Memory>& geometry) {
  require.bound("geometry.sensors", geometry.sensors);
  require.bound("geometry.columns", geometry.columns);
  require.equal("the size of geometry.sensors", geometry.sensors.size(), geometry.layout.sensors());
  require.equal("the size of geometry.columns", geometry.columns.size(), geometry.layout.columns());
}

template <class Memory>
KOKKOS_FUNCTION PixelGeometry<AnyMemory> anywhere(const PixelGeometry<Memory>& geometry) {
  return {geometry.layout, geometry.sensors, geometry.columns, geometry.row_pitch};
}

template <int W>
struct Mean {
  Ints<W> whole;
  Floats<W> fraction;
};

/// sum / count, with the whole part exact. No back end divides integers in vectors, so a float estimate is corrected.
template <int W>
KOKKOS_FORCEINLINE_FUNCTION Mean<W> mean(Words<W> sum, Words<W> count) {
  const auto divisor = convert<Ints<W>>(count);
  const Floats<W> inverse = 1.0F / convert<Floats<W>>(divisor);
  const auto estimate = convert<Ints<W>>(convert<Floats<W>>(convert<Ints<W>>(sum)) * inverse);
  const auto rest = convert<Ints<W>>(sum - convert<Words<W>>(estimate) * count);
  const Ints<W> correction = (rest >= divisor ? 1 : 0) - (rest < 0 ? 1 : 0);
  return {estimate + correction, convert<Floats<W>>(rest - correction * divisor) * inverse};
}

template <int W>
struct Placed {
  Floats<W> x, y, z;
  Words<W> layer, id;
};

template <int W, class Memory>
KOKKOS_FORCEINLINE_FUNCTION Placed<W> place_at(const PixelGeometry<Memory>& geometry, Words<W> sensor,
                                               const Mean<W>& column, const Mean<W>& row) {
  const Floats<W> u = gather<W>(geometry.columns.centre, column.whole) +
                      column.fraction * gather<W>(geometry.columns.pitch, column.whole);
  const Floats<W> v = (convert<Floats<W>>(row.whole) + row.fraction + 0.5F) * geometry.row_pitch;
  const auto& sensors = geometry.sensors;
  const auto index = convert<Ints<W>>(sensor);
  return {gather<W>(sensors.ux, index) * u + gather<W>(sensors.vx, index) * v + gather<W>(sensors.origin_x, index),
          gather<W>(sensors.uy, index) * u + gather<W>(sensors.vy, index) * v + gather<W>(sensors.origin_y, index),
          gather<W>(sensors.uz, index) * u + gather<W>(sensors.vz, index) * v + gather<W>(sensors.origin_z, index),
          gather<W>(sensors.layer, index),
          geometry.layout.channel(sensor, convert<Words<W>>(column.whole), convert<Words<W>>(row.whole))};
}

template <int W, class Memory>
KOKKOS_FORCEINLINE_FUNCTION Placed<W> place(const PixelGeometry<Memory>& geometry, Words<W> sensor, Words<W> pixels,
                                            Words<W> column_sum, Words<W> row_sum) {
  return place_at<W>(geometry, sensor, mean<W>(column_sum, pixels), mean<W>(row_sum, pixels));
}

}  // namespace detail

/// The hit of a cluster of `pixels` >= 1 pixels whose columns and rows add up to these sums. It lies at their mean, and
/// its id is the channel of the mean column and row, rounded down.
template <class Memory>
KOKKOS_FUNCTION Row<HitFields> pixel_cluster_hit(const PixelGeometry<Memory>& geometry, Index sensor, Index pixels,
                                                 Index column_sum, Index row_sum) {
  const auto hit = detail::place<1>(geometry, sensor, pixels, column_sum, row_sum);
  return {hit.x, hit.y, hit.z, static_cast<std::uint16_t>(hit.layer), hit.id};
}

/// The hit of a Retina cluster that lies within its sensor, from a bank whose first sensor is this. Its id is
/// retina_cluster_id().
template <class Memory>
KOKKOS_FORCEINLINE_FUNCTION Row<HitFields> retina_cluster_hit(const PixelGeometry<Memory>& geometry,
                                                              const RetinaCluster& cluster, Index first_sensor,
                                                              Index version) {
  const auto hit =
      detail::place_at<1>(geometry, first_sensor + cluster.sensor,
                          {static_cast<int>(cluster.column), 0.125F * static_cast<float>(cluster.column_eighths)},
                          {static_cast<int>(cluster.row), 0.125F * static_cast<float>(cluster.row_eighths)});
  return {hit.x, hit.y, hit.z, static_cast<std::uint16_t>(hit.layer),
          retina_cluster_id(cluster, first_sensor, version)};
}

}  // namespace reko
