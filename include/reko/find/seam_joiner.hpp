// SPDX-License-Identifier: Apache-2.0
// Takes each track of a time frame from one of the overlapping slices that found it, on the host. Needs no Kokkos.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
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

inline constexpr std::size_t seam_hits_in_task = 65536, seam_tracks_in_task = 512;

struct SeamClaim {
  std::uint32_t cluster;        ///< its position in the frame
  std::uint32_t track, length;  ///< a number that no other track of the frame has, and its count of clusters
};

/// The tracks of earlier slices that each cluster of one slice is on.
class SeamClaims {
 public:
  static constexpr std::uint32_t none = 0xFFFFFFFF;

  /// Keeps views of both lists.
  template <class Share>
  SeamClaims(std::span<const SeamClaim> claims, std::span<const Index> positions, const Share& share)
      : claims_(claims),
        hits_(std::make_unique_for_overwrite<List>(claims.size())),
        before_(std::make_unique_for_overwrite<List>(claims.size())),
        last_(std::make_unique_for_overwrite<List>(positions.size())) {
    share(positions.size(), seam_hits_in_task,
          [&](std::size_t first, std::size_t end) { std::fill(last_.get() + first, last_.get() + end, none); });
    share(claims.size(), seam_hits_in_task, [&](std::size_t first, std::size_t end) {
      std::size_t near = 0;
      for (std::size_t c = first; c < end; ++c) {
        // Positions mostly follow each other, so the claim before tells where this one is.
        near += c > first ? std::size_t{claims[c].cluster} - claims[c - 1].cluster : 0;
        const auto is_there = [&] { return near < positions.size() && positions[near] == claims[c].cluster; };
        if (!is_there()) near = std::ranges::lower_bound(positions, claims[c].cluster) - positions.begin();
        hits_[c] = is_there() ? static_cast<std::uint32_t>(near) : none;
        if (is_there())
          before_[c] = std::atomic_ref(last_[near]).exchange(static_cast<std::uint32_t>(c), std::memory_order_relaxed);
      }
    });
  }

  /// The place of a claim's cluster in the slice, or none.
  [[nodiscard]] std::uint32_t hit_of(std::size_t claim) const { return hits_[claim]; }

  [[nodiscard]] bool are_repeated_by(std::span<const Index> hits) const {
    std::map<std::uint32_t, std::size_t> shared;  // by track
    std::size_t taken = 0;
    for (const Index hit : hits) {
      for (std::uint32_t c = last_[hit]; c != none; c = before_[c]) {
        if (2 * ++shared[claims_[c].track] > claims_[c].length) return true;
      }
      if (last_[hit] != none && 2 * ++taken > hits.size()) return true;
    }
    return false;
  }

 private:
  using List = std::uint32_t[];  // NOLINT(modernize-avoid-c-arrays): a vector would be filled by one thread

  std::span<const SeamClaim> claims_;
  std::unique_ptr<List> hits_, before_;  // of each claim; the second is the same cluster's claim, or none
  std::unique_ptr<List> last_;           // each cluster's claim, or none
};

struct OnThisThread {
  void operator()(std::size_t count, std::size_t size, const auto& work) const {
    for (std::size_t first = 0; first < count; first += size) work(first, std::min(count, first + size));
  }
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
  ///
  /// `share(count, size, work)` may spread the work over the caller's threads. It must call work(first, end) for the
  /// stretches of `size` that make up `count`, wait for all, and pass on an exception. The verdicts do not depend on
  /// it.
  template <class Share = detail::OnThisThread>
  std::vector<SeamVerdict> take(const SliceBounds& slice, std::span<const float> times,
                                std::span<const Index> positions, std::span<const Index> hit_offsets,
                                std::span<const Index> hits, const Share& share = {}) {
    const detail::Require require("SeamJoiner::take");
    require.equal("the number of positions", positions.size(), times.size());
    require.that(!hit_offsets.empty() && std::ranges::is_sorted(hit_offsets) && hit_offsets.back() <= hits.size(),
                 "hit_offsets must have one more entry than there are tracks, rise, and stay within the hits");
    const auto is_inside = [&](float time) {  // with room for rounding
      return time + slice.origin > slice.begin - 1 && time + slice.origin < slice.end + 1;
    };
    share(times.size(), detail::seam_hits_in_task, [&](std::size_t first, std::size_t last) {
      require.that(std::is_sorted(positions.begin() + (first > 0 ? first - 1 : 0), positions.begin() + last),
                   "positions must rise");
      require.that(std::ranges::all_of(times.subspan(first, last - first), is_inside),
                   "times must be in us from the slice's origin, and within it");
    });

    const detail::SeamClaims claims(claims_, positions, share);
    const double core_end = slice.core_end - slice.origin, end = slice.end - slice.origin;
    const double guard = slice.core_begin - slice.begin;
    const bool is_last = slice.core_end >= slice.end;
    const auto is_early = [&](Index hit) { return times[hit] < core_end + guard; };
    const auto is_at_end = [&](Index hit) { return times[hit] >= end - guard; };
    const auto is_handed_on = [&](std::size_t hit) { return times[hit] >= core_end - guard; };
    const auto judge = [&](std::span<const Index> own) {
      if (std::ranges::none_of(own, is_early)) return SeamVerdict::starts_later;
      if (!is_last && std::ranges::any_of(own, is_at_end)) return SeamVerdict::left_to_next_slice;
      return claims.are_repeated_by(own) ? SeamVerdict::repeated_at_seam : SeamVerdict::kept;
    };
    std::vector<SeamVerdict> verdicts(hit_offsets.size() - 1);
    std::vector<std::vector<detail::SeamClaim>> made(verdicts.size() / detail::seam_tracks_in_task + 1);
    share(verdicts.size(), detail::seam_tracks_in_task, [&](std::size_t first, std::size_t last) {
      std::vector<detail::SeamClaim> own_claims;
      for (std::size_t t = first; t < last; ++t) {
        const auto own = hits.subspan(hit_offsets[t], hit_offsets[t + 1] - hit_offsets[t]);
        require.that(std::ranges::all_of(own, [&](Index hit) { return hit < times.size(); }),
                     "a hit is not one of the slice's");
        verdicts[t] = judge(own);
        if (verdicts[t] != SeamVerdict::kept) continue;
        const auto number = static_cast<std::uint32_t>(tracks_ + t), length = static_cast<std::uint32_t>(own.size());
        for (const Index hit : own) {
          if (is_handed_on(hit)) own_claims.push_back({positions[hit], number, length});
        }
      }
      made[first / detail::seam_tracks_in_task] = std::move(own_claims);
    });
    tracks_ += static_cast<std::uint32_t>(verdicts.size());

    // A short core hands earlier claims on again.
    std::size_t kept = 0;
    for (std::size_t c = 0; c < claims_.size(); ++c) {
      if (const Index hit = claims.hit_of(c); hit != detail::SeamClaims::none && is_handed_on(hit))
        claims_[kept++] = claims_[c];
    }
    claims_.resize(kept);
    for (const auto& more : made) claims_.insert(claims_.end(), more.begin(), more.end());
    return verdicts;
  }

 private:
  std::vector<detail::SeamClaim> claims_;  // for the clusters that a later slice may hold
  std::uint32_t tracks_ = 0;               // seen so far
};

}  // namespace reko
