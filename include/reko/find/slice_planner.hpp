// SPDX-License-Identifier: Apache-2.0
// Where to cut a time frame into overlapping slices of bounded size, on the host. SeamJoiner puts their tracks
// together. Times are us, since a frame outlasts what a float holds in ns. Needs no Kokkos.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <reko/core/detail/require.hpp>
#include <reko/core/faults.hpp>

namespace reko {

struct SliceConfig {
  int drift_time = 0;  ///< the longest, rounded up; it has no default
  int lead = 0;        ///< how long before a collision another detector's hits of it may be timed
  int guard = 5;       ///< allows for distortions, and for two slices that give one track different first clusters
  int min_core = 10, max_core = 1000;
  int max_length = 1200;  ///< from a slice's origin to its end
  std::uint64_t max_clusters = std::uint64_t{1} << 24U;
};

/// Throws std::invalid_argument for a value that is out of range.
inline void validate(const SliceConfig& config) {
  const detail::Require require("SliceConfig");
  require.that(config.drift_time > 0 && config.lead >= 0 && config.guard >= 0,
               "drift_time must be positive, and lead and guard must not be negative");
  require.that(config.min_core > 0 && config.max_core >= config.min_core,
               "max_core must be at least min_core, and that positive");
  require.that(config.max_length >= 2.0 * config.drift_time + 2.0 * config.guard + config.lead + config.min_core,
               "max_length must hold two drift times, two guards, the lead and min_core");
  require.that(config.max_clusters > 0, "max_clusters must be positive");
}

/// Its times are the frame's, in whole us. A track starts at its earliest cluster.
struct SliceBounds {
  double origin = 0;                    ///< of the slice's own times; the hits of other detectors start here
  double begin = 0, end = 0;            ///< of its clusters
  double core_begin = 0, core_end = 0;  ///< tracks that start here are its to find; cores never overlap
  Fault fault = Fault::ok;              ///< too_large if even min_core has too many clusters; bad_input after lose()
  std::uint64_t clusters = 0;           ///< from `begin` to `end`
  std::uint64_t core_clusters = 0;
};

/// For one frame, which may come in pieces. The slices do not depend on those pieces. Memory follows the time that has
/// been added but not yet cut.
class SlicePlanner {
 public:
  static constexpr float max_piece_time = 0x1p20F;

  /// Throws std::invalid_argument.
  explicit SlicePlanner(const SliceConfig& config) : config_(config) { validate(config); }

  /// Counts clusters at these times, in any order, from 0 to max_piece_time after `origin`. Origins are whole, and
  /// never fall. Throws std::invalid_argument.
  void add(double origin, std::span<const float> times) {
    const detail::Require require("SlicePlanner::add");
    require.that(origin >= last_origin_ && origin == std::floor(origin) && std::abs(origin) < 0x1p50,
                 "origins must be whole and finite, and must not fall");
    require.that(!has_ended_, "the frame has ended");
    std::vector<std::uint64_t> counts;
    for (const float time : times) {
      require.that(time >= 0 && time <= max_piece_time, "times must be from 0 to max_piece_time");
      const auto bin = static_cast<std::uint32_t>(time);
      if (bin >= counts.size()) counts.resize(bin + 1);
      ++counts[bin];
    }
    last_origin_ = origin;
    for (std::uint32_t bin = 0; bin < counts.size(); ++bin) {
      if (counts[bin] > 0) counts_[origin + bin] += counts[bin];
    }
  }

  /// Hits between these times are missing, which flags the slices that reach them. `from` must not be before the last
  /// origin. Throws std::invalid_argument.
  void lose(double from, double until) {
    const detail::Require require("SlicePlanner::lose");
    require.that(std::abs(from) < 0x1p50 && until >= from, "from must be finite, and until must not be before it");
    require.that(!has_ended_, "the frame has ended");
    losses_.emplace_back(from, until);
    counts_.try_emplace(std::floor(from), 0);
  }

  /// Says that no more will be added, so that next() gives the last slices too.
  void end_frame() { has_ended_ = true; }

  /// The next slice, if no later piece can reach into it.
  std::optional<SliceBounds> next() {
    const std::optional<SliceBounds> slice = plan();
    if (!slice) return slice;
    last_core_end_ = slice->core_end;
    needed_from_ = slice->origin + (slice->core_end - slice->core_begin);
    std::erase_if(losses_, [&](const auto& loss) { return loss.second < needed_from_; });
    counts_.erase(counts_.begin(), counts_.lower_bound(last_core_end_ - config_.guard));
    return slice;
  }

  /// No later slice holds hits from before this time.
  [[nodiscard]] double needed_from() const { return needed_from_; }

 private:
  static constexpr double never = std::numeric_limits<double>::lowest();

  [[nodiscard]] std::optional<SliceBounds> plan() const {
    const auto first = counts_.lower_bound(last_core_end_);
    if (first == counts_.end()) return std::nullopt;
    const double after_core = config_.drift_time + config_.guard;
    SliceBounds slice;
    slice.core_begin = first->first;
    slice.begin = slice.core_begin - config_.guard;
    // A track's collision may be a whole drift time before its first cluster.
    slice.origin = slice.begin - config_.drift_time - config_.lead;
    slice.end = std::min(slice.origin + config_.max_length, slice.core_begin + config_.max_core + after_core);
    const double min_end = slice.core_begin + config_.min_core + after_core;
    auto bin = counts_.lower_bound(slice.begin);
    for (; bin != counts_.end() && bin->first < slice.end; ++bin) {
      if (slice.clusters + bin->second > config_.max_clusters) {
        slice.end = std::max(bin->first, min_end);
        if (bin->first >= min_end) break;
      }
      slice.clusters += bin->second;
    }
    const bool is_last = bin == counts_.end();
    if (!has_ended_ && (is_last || slice.end > last_origin_)) return std::nullopt;
    slice.core_end = slice.end - after_core;
    if (slice.clusters > config_.max_clusters) {
      slice.fault = Fault::too_large;
    } else if (is_last) {
      slice.core_end = slice.end = counts_.rbegin()->first + 1;
    }
    for (bin = first; bin != counts_.end() && bin->first < slice.core_end; ++bin) slice.core_clusters += bin->second;
    const auto is_reached = [&](const auto& loss) { return loss.first < slice.end && loss.second >= slice.origin; };
    if (std::ranges::any_of(losses_, is_reached)) slice.fault = Fault::bad_input;
    return slice;
  }

  SliceConfig config_;
  std::map<double, std::uint64_t> counts_;  // of clusters, in each us that has any or that starts a loss
  std::vector<std::pair<double, double>> losses_;
  double last_origin_ = never, last_core_end_ = never, needed_from_ = never;
  bool has_ended_ = false;
};

}  // namespace reko
