// SPDX-License-Identifier: Apache-2.0
// The tracks of a frame's slices, as the frame's.
#pragma once

#include <cstddef>
#include <cstdint>

#include <reko/find/seam_joiner.hpp>

#include "support/app/alice/event.hpp"
#include "support/app/alice/slice.hpp"
#include "support/io/parallel.hpp"

namespace alice {

/// For each of a frame's slices in turn. Returns the tracks to keep, with their hits as positions in the frame. t0
/// still counts from the slice's origin, since a float cannot hold every frame's times.
inline EventResult take_slice(reko::SeamJoiner& joiner, const Clusters& slice, const SlicePlace& place,
                              const EventResult& result) {
  using reko::SeamVerdict;
  EventResult kept;
  kept.status = result.status;
  if (result.status != "ok") return kept;
  const Positions &clusters = place.positions.clusters, &its = place.positions.its, &trd = place.positions.trd;
  const auto verdicts = joiner.take(place, slice.time, clusters.listed, result.hit_offsets, result.hits,
                                    [](auto... all) { common::for_each_stretch(all...); });
  kept.dropped.add("tracks", "left_to_next_slice", std::ranges::count(verdicts, SeamVerdict::left_to_next_slice));
  kept.dropped.add("tracks", "repeated_at_seam", std::ranges::count(verdicts, SeamVerdict::repeated_at_seam));
  std::vector<std::size_t> sources;
  for (std::size_t t = 0; t < verdicts.size(); ++t) {
    if (verdicts[t] != SeamVerdict::kept) continue;
    kept.tracks.push_back(result.tracks, t);
    sources.push_back(t);
    kept.hit_offsets.push_back(kept.hit_offsets.back() + static_cast<std::uint32_t>(result.hits_of(t).size()));
    for (std::uint32_t& hit : kept.tracks.its_hits.back()) hit = hit == no_point ? no_point : its[hit];
    for (std::uint32_t& hit : kept.tracks.trd_hits.back()) hit = hit == no_point ? no_point : trd[hit];
  }
  kept.hits.resize(kept.hit_offsets.back());
  common::for_each_index(sources.size(), [&](std::size_t t) {
    std::ranges::transform(result.hits_of(sources[t]), kept.hits.begin() + kept.hit_offsets[t],
                           [&](std::uint32_t hit) { return clusters[hit]; });
  });
  return kept;
}

/// Appends what take_slice returned, with t0 in the frame's time.
inline void append_to_frame(EventResult& frame, const EventResult& taken, const SlicePlace& place) {
  for (std::size_t t = 0; t < taken.tracks.size(); ++t) {
    frame.tracks.push_back(taken.tracks, t);
    frame.tracks.times.t0.back() = static_cast<float>(place.origin + taken.tracks.times.t0[t]);
    frame.hits.insert(frame.hits.end(), taken.hits_of(t).begin(), taken.hits_of(t).end());
    frame.end_track();
  }
}

}  // namespace alice
