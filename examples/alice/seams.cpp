// SPDX-License-Identifier: Apache-2.0
#include "alice/seams.hpp"

#include <algorithm>
#include <span>

namespace alice {
namespace {

enum class Owner : std::uint8_t { none, earlier_slice, this_slice };

void move_to_frame(std::span<std::uint32_t> points, const Positions& positions) {
  for (std::uint32_t& point : points) point = point == no_point ? no_point : positions[point];
}

}  // namespace

EventResult SeamJoiner::take(const Clusters& slice, const SlicePlace& place, const EventResult& result) {
  EventResult kept;
  kept.status = result.status;
  if (result.status != "ok") return kept;
  const Positions& positions = place.positions.clusters;
  std::vector<Owner> owners(slice.time.size(), Owner::none);
  for (std::size_t i = 0, next = 0; i < owners.size() && next < taken_.size(); ++i) {
    while (next < taken_.size() && taken_[next] < positions[i]) ++next;
    if (next < taken_.size() && taken_[next] == positions[i]) owners[i] = Owner::earlier_slice;
  }

  const double core_end = place.core_end - place.origin;
  for (std::size_t t = 0; t < result.tracks.size(); ++t) {
    const std::size_t first = result.hit_offsets[t];
    const auto hits = std::span(result.hits).subspan(first, result.hit_offsets[t + 1] - first);
    const auto is_early = [&](std::uint32_t hit) { return slice.time[hit] < core_end + slice_guard; };
    const auto is_taken = [&](std::uint32_t hit) { return owners[hit] == Owner::earlier_slice; };
    if (std::ranges::none_of(hits, is_early)) continue;
    if (2 * static_cast<std::size_t>(std::ranges::count_if(hits, is_taken)) > hits.size()) continue;
    for (const std::uint32_t hit : hits) {
      if (owners[hit] == Owner::none) owners[hit] = Owner::this_slice;
      kept.hits.push_back(positions[hit]);
    }
    kept.hit_offsets.push_back(static_cast<std::uint32_t>(kept.hits.size()));
    Track& track = kept.tracks.emplace_back(result.tracks[t]);
    move_to_frame(track.its_hits, place.positions.its);
    move_to_frame(track.trd_hits, place.positions.trd);
  }

  taken_.clear();
  for (std::size_t i = 0; i < owners.size(); ++i) {
    if (owners[i] != Owner::none && slice.time[i] >= core_end - slice_guard) taken_.push_back(positions[i]);
  }
  return kept;
}

void append_to_frame(EventResult& frame, const EventResult& taken, const SlicePlace& place) {
  for (std::size_t t = 0; t < taken.tracks.size(); ++t) {
    Track& track = frame.tracks.emplace_back(taken.tracks[t]);
    track.t0 = static_cast<float>(place.origin + track.t0);
    frame.hit_offsets.push_back(static_cast<std::uint32_t>(frame.hits.size()) + taken.hit_offsets[t + 1]);
  }
  frame.hits.insert(frame.hits.end(), taken.hits.begin(), taken.hits.end());
}

}  // namespace alice
