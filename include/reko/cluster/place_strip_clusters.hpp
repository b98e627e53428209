// SPDX-License-Identifier: Apache-2.0
// Global positions for a batch of strip clusters.
#pragma once

#include <cstddef>

#include <reko/cluster/strip_clusters.hpp>
#include <reko/cluster/strip_positions.hpp>
#include <reko/core/detail/launch.hpp>
#include <reko/core/detail/require.hpp>

namespace reko {
namespace detail {

struct PlaceStripClusters {
  static constexpr const char* label = "reko::place_strip_clusters";
  ConstColumns<StripSensorFields, AnyMemory> sensors;
  ConstRagged<StripClusterFields, AnyMemory> clusters;
  Columns<StripPointFields, AnyMemory> points;

  KOKKOS_FUNCTION void operator()(std::size_t i) const {
    if (i >= clusters.offsets[clusters.segments()]) return;
    if (clusters.rows.module[i] >= sensors.size()) {
      constexpr float none = Kokkos::Experimental::quiet_NaN_v<float>;
      return points.set_row(i, {none, none, none, none, none, none, none, none, none});
    }
    const Row<StripSensorFields> sensor = sensors.row(clusters.rows.module[i]);
    points.set_row(i, global_strip_point(sensor, local_strip_point(sensor, clusters.rows.barycentre[i])));
  }
};

}  // namespace detail

/// Writes points[i] for each cluster i, with the variance of a cluster that has no track. There is a sensor for each
/// module; a cluster of any other module gets a point of NaNs.
template <class Exec>
void place_strip_clusters(const Exec& exec, const ConstColumns<StripSensorFields, MemoryOf<Exec>>& sensors,
                          const ConstRagged<StripClusterFields, MemoryOf<Exec>>& clusters,
                          const Columns<StripPointFields, MemoryOf<Exec>>& points) {
  const detail::Require require("place_strip_clusters");
  require.bound("sensors", sensors);
  require.bound("clusters", clusters);
  require.at_least("the number of offsets in clusters", clusters.offsets.size(), 1);
  require.that(sensors.size() > 0 ? clusters.segments() % sensors.size() == 0 : clusters.segments() == 0,
               "clusters must have a segment for each event and sensor");
  require.bound("points", points);
  require.equal("the size of points", points.size(), clusters.rows.size());
  detail::launch_range(exec, points.size(), detail::PlaceStripClusters{sensors, clusters, points});
}

}  // namespace reko
