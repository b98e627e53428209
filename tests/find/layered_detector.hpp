// SPDX-License-Identifier: Apache-2.0
// A detector of layers with its hits and grids, for the tests of the finders.
#pragma once

#include <cmath>
#include <numbers>
#include <reko/find/find_neighbours.hpp>
#include <reko/find/row_grids.hpp>
#include <vector>

#include "support/device.hpp"

namespace reko::test {

using LayerHit = Row<LayerHitFields>;
inline constexpr float pi = std::numbers::pi_v<float>;

struct GriddedEvents {
  Pool pool;
  LayerGeometry<Memory> geometry;
  Limits limits;
  Status<Memory> status;
  RowGrids<Memory> grids;
  Columns<LinkFields, Memory> links;

  /// With one sector the layers are cylinders.
  GriddedEvents(const std::vector<float>& layer_x, Index sectors, Index sides, const Segments<LayerHitFields>& events,
                const std::vector<Row<DeadRegionFields>>& dead = {}) {
    std::vector<Row<LayerFields>> layers;
    for (const float x : layer_x)
      layers.push_back({x, x * (sectors == 1 ? pi : std::tan(pi / static_cast<float>(sectors)))});
    geometry = {pool.columns<LayerFields>(layers),   sectors, sides, 0, sectors == 1,
                pool.columns<DeadRegionFields>(dead)};
    const auto hits = pool.ragged<LayerHitFields>(events);
    limits = {events.size(), hits.rows.size()};
    status = pool.status(events.size());
    Carver<Memory> measure;
    grids = {measure, geometry.rows(), limits};
    Carver<Memory> carver(pool.workspace(measure.bytes()));
    grids = {carver, geometry.rows(), limits};
    build_row_grids(Exec{}, geometry, hits, grids,
                    pool.workspace(build_row_grids_workspace_bytes(Exec{}, limits, geometry.rows())), status);
  }

  void link(const NeighbourConfig& config) {
    links = pool.columns<LinkFields>(limits.rows);
    find_neighbours(Exec{}, config, geometry, grids, links,
                    pool.workspace(find_neighbours_workspace_bytes(Exec{}, limits)), status);
  }

  /// For the first event, by position in the input.
  [[nodiscard]] std::vector<Row<LinkFields>> links_by_id() const {
    const auto ids = read(grids.ids);
    const auto all = read(links);
    const auto id_of = [&](Index place) { return place == no_link ? no_link : ids.at(place); };
    std::vector<Row<LinkFields>> result(read(grids.row_offsets).at(geometry.rows()));
    for (std::size_t place = 0; place < result.size(); ++place)
      result.at(ids[place]) = {id_of(all[place].up), id_of(all[place].down)};
    return result;
  }
};

}  // namespace reko::test
