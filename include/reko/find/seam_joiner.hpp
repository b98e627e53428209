// SPDX-License-Identifier: Apache-2.0
// Takes each track of a time frame from one of the overlapping slices that found it, on the host. Needs no Kokkos.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <utility>
#include <vector>

#include <reko/core/detail/require.hpp>
#include <reko/core/fields.hpp>
#include <reko/find/slice_planner.hpp>

namespace reko {

enum class SeamVerdict : std::uint8_t {
  kept,
  starts_later,        ///< beyond this slice's core and guard
  left_to_next_slice,  ///< this slice's end may have cut it off
  repeated_at_seam,    ///< an earlier slice gave it
};

namespace detail {

struct SeamClaim {
  std::uint32_t cluster;        ///< its position in the frame
  std::uint32_t track, length;  ///< the kept track's number in the frame, and its count of clusters
};

/// The kept tracks that each cluster of one slice is on.
class SeamClaims {
 public:
  static constexpr std::uint32_t none = 0xFFFFFFFF;

  explicit SeamClaims(std::size_t clusters) : last_(clusters, none) {}

  void add(std::size_t hit, SeamClaim claim) {
    links_.push_back({claim, std::exchange(last_[hit], static_cast<std::uint32_t>(links_.size()))});
  }

  template <class Visit>
  void for_each(std::size_t hit, Visit visit) const {
    for (std::uint32_t link = last_[hit]; link != none; link = links_[link].before) visit(links_[link].claim);
  }

  /// Whether these hits repeat the tracks that are numbered below `tracks`.
  [[nodiscard]] bool are_repeated_by(std::span<const std::uint32_t> hits, std::uint32_t tracks) const {
    std::map<std::uint32_t, std::size_t> shared;  // by track
    std::size_t taken = 0;
    bool holds_track = false;
    for (const std::uint32_t hit : hits) {
      bool is_taken = false;
      for_each(hit, [&](const SeamClaim& claim) {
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
    SeamClaim claim;
    std::uint32_t before;  // the same cluster's link, or none
  };

  std::vector<std::uint32_t> last_;  // each cluster's link, or none
  std::vector<Link> links_;
};

}  // namespace detail

/// For one frame. Two slices may find a track with slightly different clusters, so no sharp cut in time can share the
/// tracks out. A slice offers those that start in its core or its guards, unless its end may have cut them off. One is
/// dropped if most of its clusters are on tracks that earlier slices gave, or if it holds most of such a track.
class SeamJoiner {
 public:
  /// For each slice in turn; a flagged one may be left out. Returns a verdict for each track.
  ///
  /// `times` are those of the slice's clusters, in us from its origin. `positions` are their numbers in the frame, and
  /// rise. Track t has the clusters hits[hit_offsets[t], hit_offsets[t + 1]), as places in `times`. Throws
  /// std::invalid_argument if these do not fit together.
  std::vector<SeamVerdict> take(const SliceBounds& slice, std::span<const float> times,
                                std::span<const Index> positions, std::span<const Index> hit_offsets,
                                std::span<const Index> hits) {
    const detail::Require require("SeamJoiner::take");
    require.equal("the number of positions", positions.size(), times.size());
    require.that(std::ranges::is_sorted(positions), "positions must rise");
    require.that(!hit_offsets.empty() && std::ranges::is_sorted(hit_offsets) && hit_offsets.back() <= hits.size(),
                 "hit_offsets must have one more entry than there are tracks, rise, and stay within the hits");
    const auto used = hits.subspan(hit_offsets.front(), hit_offsets.back() - hit_offsets.front());
    require.that(std::ranges::all_of(used, [&](Index hit) { return hit < times.size(); }),
                 "a hit is not one of the slice's");

    const auto is_inside = [&](float time) {  // with room for rounding
      return time + slice.origin > slice.begin - 1 && time + slice.origin < slice.end + 1;
    };
    require.that(std::ranges::all_of(times, is_inside), "times must be in us from the slice's origin, and within it");

    detail::SeamClaims claims(times.size());
    for (std::size_t i = 0, next = 0; i < times.size(); ++i) {
      for (; next < claims_.size() && claims_[next].cluster <= positions[i]; ++next) {
        if (claims_[next].cluster == positions[i]) claims.add(i, claims_[next]);
      }
    }

    const double core_end = slice.core_end - slice.origin, end = slice.end - slice.origin;
    const double guard = slice.core_begin - slice.begin;
    const bool is_last = slice.core_end >= slice.end;
    const std::uint32_t earlier_tracks = tracks_;
    const auto is_early = [&](Index hit) { return times[hit] < core_end + guard; };
    const auto is_at_end = [&](Index hit) { return times[hit] >= end - guard; };
    const auto is_handed_on = [&](std::size_t hit) { return times[hit] >= core_end - guard; };
    const auto judge = [&](std::span<const Index> own) {
      if (std::ranges::none_of(own, is_early)) return SeamVerdict::starts_later;
      if (!is_last && std::ranges::any_of(own, is_at_end)) return SeamVerdict::left_to_next_slice;
      return claims.are_repeated_by(own, earlier_tracks) ? SeamVerdict::repeated_at_seam : SeamVerdict::kept;
    };
    std::vector<SeamVerdict> verdicts;
    for (std::size_t t = 0; t + 1 < hit_offsets.size(); ++t) {
      const auto own = hits.subspan(hit_offsets[t], hit_offsets[t + 1] - hit_offsets[t]);
      if (verdicts.emplace_back(judge(own)) != SeamVerdict::kept) continue;
      for (const Index hit : own) {
        if (is_handed_on(hit)) claims.add(hit, {positions[hit], tracks_, static_cast<std::uint32_t>(own.size())});
      }
      ++tracks_;
    }

    claims_.clear();
    for (std::size_t i = 0; i < times.size(); ++i) {
      if (is_handed_on(i)) claims.for_each(i, [&](const detail::SeamClaim& claim) { claims_.push_back(claim); });
    }
    return verdicts;
  }

 private:
  std::vector<detail::SeamClaim> claims_;  // by rising cluster, for those that a later slice may hold
  std::uint32_t tracks_ = 0;               // kept so far
};

}  // namespace reko
