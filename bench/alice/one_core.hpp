// SPDX-License-Identifier: Apache-2.0
// The TPC's baseline: the same pipeline on one core of the host. There is no plain version of it.
#pragma once

#include <cstddef>
#include <span>

#include "alice/settings.hpp"
#include "harness/measure.hpp"
#include "support/app/alice/event.hpp"

namespace bench {

/// An event's first sectors: at least two, and as many as hold about 200,000 clusters. So the density is kept.
alice::Clusters first_sectors(const alice::Clusters& event);

struct OneCore {
  double clusters_per_s = 0;
  bool agrees = false;  ///< with the default execution space, in the tracks and their clusters, to 2 %
};

/// Measures it, on first_sectors(event).
OneCore tpc_on_one_core(const alice::Clusters& event, const alice::Settings& settings);

/// The least bytes and the nominal flops, with clusters as the items. docs/benchmarks.md has the formulae.
Work tpc_work(const alice::Clusters& event, const alice::EventResult& result);

}  // namespace bench
