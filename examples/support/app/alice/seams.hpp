// SPDX-License-Identifier: Apache-2.0
// Takes each track of a time frame from one of the overlapping slices that found it.
#pragma once

#include <cstdint>
#include <vector>

#include "support/app/alice/event.hpp"
#include "support/app/alice/slice.hpp"

namespace alice {

/// For one frame. Two slices may find a track with slightly different clusters, so no sharp cut in time can share the
/// tracks out. A slice offers those that start in its core or its guards, unless its end may have cut them off. One is
/// dropped if most of its clusters are on tracks that earlier slices gave, or if it holds most of such a track.
class SeamJoiner {
 public:
  /// For each of a Slicer's slices in turn; a flagged one may be left out. Returns the tracks to keep, with their hits
  /// as positions in the frame. t0 still counts from the slice's origin, since a float cannot hold every frame's times.
  EventResult take(const Clusters& slice, const SlicePlace& place, const EventResult& result);

 private:
  struct Claim {
    std::uint32_t cluster;        // its position in the frame
    std::uint32_t track, length;  // the kept track's number in the frame, and its count of clusters
  };
  class Claims;

  std::vector<Claim> claims_;  // by rising cluster, for those that a later slice may hold
  std::uint32_t tracks_ = 0;   // kept so far
};

/// Appends what `take` returned, with t0 in the frame's time.
void append_to_frame(EventResult& frame, const EventResult& taken, const SlicePlace& place);

}  // namespace alice
