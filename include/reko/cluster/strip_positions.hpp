// SPDX-License-Identifier: Apache-2.0
// From a barycentre to a point on its sensor, and on to the global frame. Local x runs across the strips, y along them,
// z through the sensor, and the origin is its centre.
#pragma once

#include <cstdint>

#include <reko/cluster/strip_fields.hpp>
#include <reko/core/columns.hpp>

namespace reko {

/// Lengths are in mm, or all in another unit, which the points then have too.
template <template <class> class Field>
struct StripSensorFields {
  Field<float> x, y, z;                       ///< the centre
  Field<float> across_x, across_y, across_z;  ///< the unit vector of local x
  Field<float> along_x, along_y, along_z;     ///< the unit vector of local y
  Field<float> pitch;                         ///< at the centre
  Field<float> length;                        ///< of a strip
  Field<float> apex;                          ///< a wedge's strips meet at y = -apex; 0 for a rectangle
  Field<float> centre_strip;                  ///< the barycentre at x = 0: half the strips, plus lorentz_shift()

  static constexpr ColumnInfo columns[] = {
      {"x", units::mm},      {"y", units::mm},    {"z", units::mm}, {"across_x"}, {"across_y"},
      {"across_z"},          {"along_x"},         {"along_y"},      {"along_z"},  {"pitch", units::mm},
      {"length", units::mm}, {"apex", units::mm}, {"centre_strip"}};
};

/// A point with y = 0.
struct LocalStripPoint {
  float x;
  float var_x, var_y, cov_xy;
};

/// How far charge drifts on average, in strips. `tan_per_tesla` is the tangent of the Lorentz angle in a field of 1 T,
/// `field_y` the field along the strips, and `back_plane` the share of the thickness that gives no signal.
KOKKOS_INLINE_FUNCTION float lorentz_shift(float thickness, float pitch, float tan_per_tesla, float field_y,
                                           float back_plane = 0) {
  return -0.5F * (1 - back_plane) * thickness * tan_per_tesla * field_y / pitch;
}

/// In strips squared, for a cluster with no track.
inline constexpr float flat_strip_variance = 1.0F / 12;

/// In strips squared, for a cluster of `size` strips from a track whose path and drift span `spanned` strips. This is
/// CMS's parametrisation.
KOKKOS_INLINE_FUNCTION float strip_variance(int size, float spanned) {
  const auto width = static_cast<float>(size);
  if (width - spanned > 3.5F) return width * width / 12;
  const float error = 0.279F - 0.339F * spanned * Kokkos::exp(-0.9F * spanned);
  return error * error;
}

/// The point on its sensor of a barycentre whose `variance` is in strips squared.
KOKKOS_INLINE_FUNCTION LocalStripPoint local_strip_point(const Row<StripSensorFields>& sensor, float barycentre,
                                                         float variance = flat_strip_variance) {
  const float arc = (barycentre - sensor.centre_strip) * sensor.pitch;
  const float across = variance * sensor.pitch * sensor.pitch;
  const float along = sensor.length * sensor.length / 12;
  if (sensor.apex == 0) return {arc, across, along, 0};
  const float slope = Kokkos::tan(arc / sensor.apex);
  return {sensor.apex * slope, across + slope * slope * along, slope * slope * across + along,
          slope * (along - across)};
}

/// A local point and its covariance, in the global frame.
KOKKOS_INLINE_FUNCTION Row<StripPointFields> global_strip_point(const Row<StripSensorFields>& sensor,
                                                                const LocalStripPoint& local) {
  const float across[3] = {sensor.across_x, sensor.across_y, sensor.across_z};
  const float along[3] = {sensor.along_x, sensor.along_y, sensor.along_z};
  const auto covariance = [&](int i, int k) {
    return across[i] * across[k] * local.var_x + along[i] * along[k] * local.var_y +
           (across[i] * along[k] + along[i] * across[k]) * local.cov_xy;
  };
  return {sensor.x + local.x * across[0],
          sensor.y + local.x * across[1],
          sensor.z + local.x * across[2],
          covariance(0, 0),
          covariance(1, 1),
          covariance(2, 2),
          covariance(0, 1),
          covariance(0, 2),
          covariance(1, 2)};
}

}  // namespace reko
