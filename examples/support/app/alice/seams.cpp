// SPDX-License-Identifier: Apache-2.0
#include "support/app/alice/seams.hpp"

#include <algorithm>
#include <map>
#include <span>
#include <utility>

namespace alice {
namespace {

void move_to_frame(std::span<std::uint32_t> points, const Positions& positions) {
  for (std::uint32_t& point : points) point = point == no_point ? no_point : positions[point];
}

}  // namespace

/// The kept tracks that each cluster of one slice is on.
class SeamJoiner::Claims {
 public:
  explicit Claims(std::size_t clusters) : last_(clusters, no_point) {}

  void add(std::size_t hit, Claim claim) {
    links_.push_back({claim, std::exchange(last_[hit], static_cast<std::uint32_t>(links_.size()))});
  }

  template <class Visit>
  void for_each(std::size_t hit, Visit visit) const {
    for (std::uint32_t link = last_[hit]; link != no_point; link = links_[link].before) visit(links_[link].claim);
  }

  /// Whether these hits repeat the tracks that are numbered below `tracks`.
  [[nodiscard]] bool are_repeated_by(std::span<const std::uint32_t> hits, std::uint32_t tracks) const {
    std::map<std::uint32_t, std::size_t> shared;  // by track
    std::size_t taken = 0;
    bool holds_track = false;
    for (const std::uint32_t hit : hits) {
      bool is_taken = false;
      for_each(hit, [&](const Claim& claim) {
        if (claim.track >= tracks) return;
        is_taken = true;
        if (2 * ++shared[claim.track] > claim.length) holds_track = true;
      });
      taken += is_taken ? 1 : 0;
      if (holds_track || 2 * taken > hits.size()) return true;
    }
    return false;
  }

 private:
  struct Link {
    Claim claim;
    std::uint32_t before;  // the same cluster's link, or no_point
  };

  std::vector<std::uint32_t> last_;  // each cluster's link, or no_point
  std::vector<Link> links_;
};

EventResult SeamJoiner::take(const Clusters& slice, const SlicePlace& place, const EventResult& result) {
  EventResult kept;
  kept.status = result.status;
  if (result.status != "ok") return kept;
  const Positions& positions = place.positions.clusters;
  Claims claims(slice.time.size());
  for (std::size_t i = 0, next = 0; i < slice.time.size(); ++i) {
    for (; next < claims_.size() && claims_[next].cluster <= positions[i]; ++next) {
      if (claims_[next].cluster == positions[i]) claims.add(i, claims_[next]);
    }
  }

  const double core_end = place.core_end - place.origin, end = place.end - place.origin;
  const bool is_last = place.core_end >= place.end;
  const std::uint32_t earlier_tracks = tracks_;
  const auto is_early = [&](std::uint32_t hit) { return slice.time[hit] < core_end + slice_guard; };
  const auto is_at_end = [&](std::uint32_t hit) { return slice.time[hit] >= end - slice_guard; };
  const auto is_handed_on = [&](std::size_t hit) { return slice.time[hit] >= core_end - slice_guard; };
  for (std::size_t t = 0; t < result.tracks.size(); ++t) {
    const std::size_t first = result.hit_offsets[t];
    const auto hits = std::span(result.hits).subspan(first, result.hit_offsets[t + 1] - first);
    if (std::ranges::none_of(hits, is_early)) continue;
    const bool is_cut = !is_last && std::ranges::any_of(hits, is_at_end);
    if (is_cut || claims.are_repeated_by(hits, earlier_tracks)) {
      kept.dropped.add("tracks", is_cut ? "left_to_next_slice" : "repeated_at_seam", 1);
      continue;
    }
    for (const std::uint32_t hit : hits) {
      if (is_handed_on(hit)) claims.add(hit, {positions[hit], tracks_, static_cast<std::uint32_t>(hits.size())});
      kept.hits.push_back(positions[hit]);
    }
    ++tracks_;
    kept.hit_offsets.push_back(static_cast<std::uint32_t>(kept.hits.size()));
    Track& track = kept.tracks.emplace_back(result.tracks[t]);
    move_to_frame(track.its_hits, place.positions.its);
    move_to_frame(track.trd_hits, place.positions.trd);
  }

  claims_.clear();
  for (std::size_t i = 0; i < slice.time.size(); ++i) {
    if (is_handed_on(i)) claims.for_each(i, [&](const Claim& claim) { claims_.push_back(claim); });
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
