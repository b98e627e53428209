// SPDX-License-Identifier: Apache-2.0
// The peaks of one event's histogram.
#pragma once

#include <cstddef>

#include <reko/vertex/detail/seed_runs.hpp>
#include <reko/vertex/peak_config.hpp>
#include <reko/vertex/track_features.hpp>

namespace reko::detail {

using PeakMarks = BinMarks<PvGrid::bins>;

inline constexpr float highest_bin = 1e30F;  // keeps a peak's moment finite

/// emit(z) for each peak in a run of bins that are all at or above the threshold. heights[0] is the grid's bin
/// `offset`.
template <class Emit>
KOKKOS_FORCEINLINE_FUNCTION void split_into_peaks(const PeakConfig& config, const float* heights, int offset, int first,
                                                  int end, const Emit& emit) {
  float previous = 0;
  float sum = 0;
  float moment = 0;  // about the peak's first bin
  bool has_fallen = false;
  for (int bin = first; bin < end; ++bin) {
    const float height = heights[bin];
    sum += height;
    moment += rounded_product(static_cast<float>(bin - first), height);
    has_fallen = has_fallen || (previous > height + config.split_drop && previous > config.split_ratio * height);
    if (bin + 1 == end || (has_fallen && height > previous)) {
      if (bin + 1 - first >= config.min_width && sum >= config.min_integral) {
        const float mean = static_cast<float>(offset + first) + 0.5F + moment / sum;
        const float z = config.grid_start + rounded_product(PvGrid::bin_length, mean);
        const GasRegion& gas = config.gas;
        emit(z < gas.below_z ? gas.below_z + rounded_product(z - gas.below_z, gas.scale) : z);
      }
      first = bin + 1;
      sum = moment = 0;
      has_fallen = false;
    }
    previous = height;
  }
}

/// Collective. Marks the bins that reach the threshold. False if one is not finite and within highest_bin.
template <class Team, class Marks>
KOKKOS_FORCEINLINE_FUNCTION bool mark_high_bins(const Team& team, const PeakConfig& config, const float* heights,
                                                int bins, Marks& marks) {
  constexpr int W = Team::lanes;
  constexpr int run = Team::alone ? 1 : 16;  // loads that a GPU thread has under way together
  marks.clear(team);
  team.barrier();
  Ints<W> bad{};
  const int stride = W * team.size();
  for (int start = W * team.rank(); start < bins; start += run * stride) {
    Floats<W> loaded[run];
    REKO_DETAIL_UNROLL
    for (int k = 0; k < run; ++k) {
      const int first = start + k * stride;
      loaded[k] = first < bins ? load<W>(heights + first, bins - first) : Floats<W>{};
    }
    REKO_DETAIL_UNROLL
    for (int k = 0; k < run; ++k) {
      bad |= magnitude(loaded[k]) <= highest_bin ? 0 : 1;
      marks.mark(team, start + k * stride, loaded[k] >= greater(config.threshold, 1e-20F));
    }
  }
  return !any_thread(team, any_lane(bad != 0));
}

/// Collective. For heights that mark_high_bins() has refused.
template <class Team>
KOKKOS_FORCEINLINE_FUNCTION Outcome bad_histogram(const Team& team, const float* heights, int bins) {
  return bad_input(Flaw::histogram,
                   first_of(team, bins, [&](int i) { return !(magnitude(heights[i]) <= highest_bin); }));
}

/// Collective. Bins is that of the grid or of the wide grid.
template <class Team, int Bins>
KOKKOS_FORCEINLINE_FUNCTION Outcome find_event_peaks(const Team& team, const PeakConfig& config, const float* heights,
                                                     const Span<float, AnyMemory>& seeds, BinMarks<Bins>& marks) {
  if (!mark_high_bins(team, config, heights, Bins, marks)) return bad_histogram(team, heights, Bins);
  return seeds_from_runs(team, marks, Bins, seeds, [&](int first, int end, const auto& emit) {
    constexpr int below = Bins == PvGrid::bins ? 0 : PvGrid::intervals_below * PvGrid::interval_bins;
    split_into_peaks(config, heights, -below, first, end, emit);
  });
}

template <int Bins>
struct FindPeaks {
  static constexpr const char* label = "reko::find_peaks";
  using Shared = BinMarks<Bins>;
  PeakConfig config;
  const float* histograms;
  VertexSeeds<AnyMemory> seeds;
  Index capacity;
  AnyStatus status;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team, std::size_t event, Shared& marks) const {
    seed_event(team, event, seeds, capacity, status, [&](const Span<float, AnyMemory>& own) {
      return find_event_peaks(team, config, histograms + event * Bins, own, marks);
    });
  }
};

}  // namespace reko::detail
