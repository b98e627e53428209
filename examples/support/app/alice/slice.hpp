// SPDX-License-Identifier: Apache-2.0
// A stretch of a time frame that is reconstructed on its own. Times are us.
#pragma once

#include <cstdint>
#include <string>

#include "support/app/alice/frame.hpp"

namespace alice {

/// Allows for distortions, and for two slices that give one track different first clusters.
inline constexpr double slice_guard = 5;

/// Its times are the frame's. A track starts at its earliest cluster.
struct SlicePlace {
  double origin = 0;                    // of the slice's own times; its ITS and TRD hits start here
  double begin = 0, end = 0;            // of its clusters
  double core_begin = 0, core_end = 0;  // tracks that start here are its to find; cores never overlap
  std::string status = "ok";            // or too_many_clusters or bad_input, and then it has no data
  std::uint64_t clusters = 0;           // from `begin` to `end`
  std::uint64_t core_clusters = 0;
  FramePositions positions{};
};

struct Slice {
  Clusters data;
  SlicePlace place;
};

struct FrameTotals {
  std::uint64_t clusters = 0;
  double length = 0;                             // from the earliest cluster to the latest
  std::uint64_t unused_its = 0, unused_trd = 0;  // hits that no valid slice holds
};

}  // namespace alice
