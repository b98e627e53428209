// SPDX-License-Identifier: Apache-2.0
// A small detector that is not the VELO: twelve full planes, 30 mm apart.
#pragma once

#include <cmath>
#include <cstdint>
#include <reko/find.hpp>
#include <vector>

#include "support/device.hpp"

namespace reko::test {

inline constexpr int telescope_layers = 12;

using Hits = std::vector<Row<HitFields>>;

inline float telescope_z(int layer) { return 100 + 30 * static_cast<float>(layer); }

/// Adds a hit whose id is its position in `hits`.
inline Index add_hit(Hits& hits, int layer, float x, float y) {
  hits.push_back({x, y, telescope_z(layer), static_cast<std::uint16_t>(layer), static_cast<Index>(hits.size())});
  return hits.back().id;
}

/// Adds the hits of a line from the origin, and returns their ids.
inline std::vector<Index> add_track(Hits& hits, float slope, float phi, const std::vector<int>& layers) {
  std::vector<Index> ids;
  for (const int layer : layers) {
    const float radius = slope * telescope_z(layer);
    ids.push_back(add_hit(hits, layer, radius * std::cos(phi), radius * std::sin(phi)));
  }
  return ids;
}

inline Ragged<SortedHitFields, Memory> sorted_hits(Pool& pool, const Segments<HitFields>& events,
                                                   const Status<Memory>& status) {
  const auto hits = pool.ragged<HitFields>(events);
  const auto sorted = pool.ragged<SortedHitFields>(events.size() * telescope_layers, hits.rows.size());
  sort_by_phi(Exec{}, telescope_layers, hits, sorted,
              pool.workspace(sort_by_phi_workspace_bytes(Exec{}, {.rows = hits.rows.size()})), status);
  return sorted;
}

}  // namespace reko::test
