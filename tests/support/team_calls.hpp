// SPDX-License-Identifier: Apache-2.0
// Each team function of the library, as a body for run_team().
#pragma once

#include <reko/cluster.hpp>
#include <reko/find.hpp>
#include <reko/scan.hpp>
#include <reko/vertex/find_beamline_seeds.hpp>
#include <reko/vertex/find_peaks.hpp>
#include <reko/vertex/fit_primary_vertices.hpp>

#include "support/device.hpp"

namespace reko::test {

struct TeamSums {
  Span<Index, Memory> values;

  KOKKOS_FUNCTION Outcome operator()(const Team& team) const {
    return {Fault::ok, static_cast<Index>(
                           team_exclusive_sums(team, static_cast<int>(values.size()), values.data(), values.data()))};
  }
};

struct TeamKeepOdd {
  Span<const Index, Memory> values;
  Span<Index, Memory> kept;

  KOKKOS_FUNCTION Outcome operator()(const Team& team) const {
    const int count = team_compact(
        team, static_cast<int>(values.size()), [&](int i) { return values[i] % 2 == 1; },
        [&](int place, int i) { kept[place] = values[i]; });
    return {Fault::ok, static_cast<Index>(count)};
  }
};

struct TeamSort {
  Span<const Index, Memory> keys;
  Span<Index, Memory> order;
  Workspace<Memory> workspace;

  KOKKOS_FUNCTION Outcome operator()(const Team& team) const {
    return team_sort(team, static_cast<int>(keys.size()), keys.data(), order.data(), workspace);
  }
};

struct TeamCluster {
  PixelGeometry<Memory> geometry;
  ConstColumns<PixelBlockFields, Memory> blocks;
  Columns<HitFields, Memory> hits;
  Workspace<Memory> workspace;

  KOKKOS_FUNCTION Outcome operator()(const Team& team) const {
    return team_cluster_pixels(team, geometry, blocks, hits, workspace);
  }
};

struct TeamStrips {
  StripClusterConfig config;
  StripConditions<Memory> conditions;
  Index module;
  ConstColumns<StripDigiFields, Memory> digis;
  Columns<StripClusterFields, Memory> clusters;
  Span<std::uint8_t, Memory> amplitudes;
  Workspace<Memory> workspace;

  KOKKOS_FUNCTION Outcome operator()(const Team& team) const {
    return team_cluster_strips(team, config, conditions, module, digis, clusters, amplitudes, workspace);
  }
};

/// Sorts and searches in one kernel.
struct TeamTrack {
  TripletSearchConfig config;
  const float* layer_z;
  ConstColumns<HitFields, Memory> hits;
  Ragged<SortedHitFields, Memory> sorted;
  Ragged<TrackHitFields, Memory> tracks;
  Workspace<Memory> workspace;

  KOKKOS_FUNCTION Outcome operator()(const Team& team) const {
    const Outcome sorting = team_sort_by_phi(team, hits, sorted, workspace);
    return sorting.fault != Fault::ok ? sorting
                                      : team_search_by_triplet(team, config, layer_z, sorted, tracks, workspace);
  }
};

struct TeamPeaks {
  Span<const float, Memory> histogram;
  Span<float, Memory> seeds;
  Workspace<Memory> workspace;

  KOKKOS_FUNCTION Outcome operator()(const Team& team) const {
    return team_find_peaks(team, {}, histogram, seeds, workspace);
  }
};

/// Seeds and fits in one kernel.
struct TeamVertices {
  ConstColumns<LineStateFields, Memory> tracks;
  Span<float, Memory> seeds;
  Columns<PrimaryVertexFields, Memory> vertices;
  Workspace<Memory> workspace;

  KOKKOS_FUNCTION Outcome operator()(const Team& team) const {
    const Outcome seeding = team_find_beamline_seeds(team, {}, tracks, seeds, workspace);
    return seeding.fault != Fault::ok
               ? seeding
               : team_fit_primary_vertices(team, {}, tracks, seeds.slice(0, seeding.count), vertices, workspace);
  }
};

}  // namespace reko::test
