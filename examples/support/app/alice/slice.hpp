// SPDX-License-Identifier: Apache-2.0
// A stretch of a time frame that is reconstructed on its own. Times are us.
#pragma once

#include <cstdint>
#include <string>

#include <reko/find/slice_planner.hpp>

#include "support/app/alice/frame.hpp"

namespace alice {

/// A slice that is flagged has no data.
struct SlicePlace : reko::SliceBounds {
  FramePositions positions{};

  [[nodiscard]] std::string status() const {
    return fault == reko::Fault::too_large ? "too_many_clusters" : name(fault);
  }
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
