// SPDX-License-Identifier: Apache-2.0
// The example of slices in docs/time-frames.md.
#pragma once

#include <algorithm>
#include <cstddef>
#include <stdexcept>
#include <vector>

#include <reko/find/seam_joiner.hpp>

namespace snippets {

// [slices]
/// `times` are those of a frame's clusters. find_tracks(a slice's times) gives the tracks' offsets, and their hits as
/// places in those times.
template <class Finder>
std::size_t count_tracks(const std::vector<float>& times, const Finder& find_tracks) {
  reko::SlicePlanner planner({.drift_time = 100});
  planner.add(/*origin=*/0, times);
  planner.end_frame();
  reko::SeamJoiner joiner;
  std::size_t kept = 0;
  while (const auto slice = planner.next()) {
    if (slice->fault != reko::Fault::ok) throw std::runtime_error(reko::name(slice->fault));
    std::vector<float> own_times;
    std::vector<reko::Index> positions;
    for (reko::Index i = 0; i < times.size(); ++i) {
      if (times[i] < slice->begin || times[i] >= slice->end) continue;
      own_times.push_back(static_cast<float>(times[i] - slice->origin));
      positions.push_back(i);
    }
    const auto [offsets, hits] = find_tracks(own_times);
    kept += std::ranges::count(joiner.take(*slice, own_times, positions, offsets, hits), reko::SeamVerdict::kept);
  }
  return kept;
}
// [/slices]

}  // namespace snippets
