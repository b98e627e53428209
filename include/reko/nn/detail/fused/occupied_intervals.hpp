// SPDX-License-Identifier: Apache-2.0
// The kernels before and after the fused network: one lists the intervals that have tracks, and one finds their peaks.
#pragma once

#include <cstddef>
#include <cstdint>

#include <reko/core/detail/batch.hpp>
#include <reko/nn/detail/fused/fused_tracks.hpp>
#include <reko/vertex/detail/pvfinder/peak_kernels.hpp>

namespace reko::detail {

/// Where an event's bins go: in `count` slots of one interval each. Intervals are numbered from PvGrid::z_min.
struct IntervalSlots {
  int count;
  int first, end;  ///< the intervals that are looked at
  bool packed;     ///< those with tracks fill the slots in order; or else each has its own
};

struct OccupiedIntervals {
  static constexpr std::uint8_t none = 255;
  struct alignas(2) Turn {
    std::int8_t interval;
    std::uint8_t slot;  ///< or none
  };

  Turn turns[PvGrid::wide_intervals];  ///< the fullest first, so that none is left running alone at the end
  std::int8_t in_order[PvGrid::wide_intervals];
  int count;
};

/// Unless the slots are packed, it also writes the bins of the other intervals. A flagged event counts as one without
/// tracks.
struct ListIntervals {
  static constexpr const char* label = "reko::nn::pvfinder::list";
  static constexpr int fewest_for_vertex = 3;  // tracks; emptier intervals give way if the slots are too few
  const float* empty;
  const Index* offsets;
  const float* z;
  OccupiedIntervals* occupied;
  IntervalSlots slots;
  float* histograms;
  AnyStatus status;

  struct Shared {
    int tracks[PvGrid::wide_intervals];  ///< from slots.first
    int listed[PvGrid::wide_intervals];  ///< places in `tracks`
  };

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team, std::size_t event, Shared& shared) const {
    count_tracks(team, event, shared);
    int count = list(team, 1, shared);
    if (count > slots.count) count = list(team, fewest_for_vertex, shared);
    if (count > slots.count) {
      report(team, status, event, {Fault::too_large, static_cast<Index>(count)});
      count = 0;
    }

    OccupiedIntervals& own = occupied[event];
    if (team.rank() == 0) own.count = count;
    for_each(team, PvGrid::wide_intervals - count, [&](int k) { own.turns[count + k] = {0, OccupiedIntervals::none}; });
    for_each(team, count, [&](int k) {
      const int i = shared.listed[k];
      int turn = 0;
      for (int other = 0; other < count; ++other) {
        turn += shared.tracks[shared.listed[other]] + (other < k ? 1 : 0) > shared.tracks[i] ? 1 : 0;
      }
      const auto interval = static_cast<std::int8_t>(slots.first + i);
      own.turns[turn] = {interval, static_cast<std::uint8_t>(slots.packed ? k : i)};
      own.in_order[k] = interval;
    });
    if (slots.packed) return;
    for_each_pack(team, unet_length, [&](int first, int remaining) {
      const auto bins = load<Team::lanes>(empty + first, remaining);
      float* to = histograms + event * slots.count * unet_length + first;
      for (int i = 0; i < slots.count; ++i) {
        if (shared.tracks[i] == 0) store<Team::lanes>(to + i * unet_length, bins, remaining);
      }
    });
  }

  /// Collective, and ends with a barrier.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void count_tracks(const Team& team, std::size_t event, Shared& shared) const {
    for_each(team, slots.end - slots.first, [&](int i) { shared.tracks[i] = 0; });
    team.barrier();
    const auto tracks = static_cast<int>(is_ok(status, event) ? offsets[event + 1] - offsets[event] : 0);
    for_each(team, tracks, [&](int track) {
      const float at = z[offsets[event] + track];
      // The two intervals that meet at the nearest border.
      const float border = (at - interval_start(slots.first)) * (1 / PvGrid::interval_length) + 0.5F;
      const auto above =
          static_cast<int>(lesser(greater(border, 1.0F), static_cast<float>(slots.end - slots.first - 1)));
      if (enters_interval(at, slots.first + above - 1)) team.fetch_add(shared.tracks[above - 1], 1);
      if (enters_interval(at, slots.first + above)) team.fetch_add(shared.tracks[above], 1);
    });
    team.barrier();
  }

  /// Collective, and ends with a barrier. Lists the intervals with at least `fewest` tracks, and returns their number.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION int list(const Team& team, int fewest, Shared& shared) const {
    int count = 0;
    for_each_in_step(team, slots.end - slots.first, [&](int i, bool exists) {
      const bool wanted = exists && shared.tracks[i] >= fewest;
      const int place = team.append(wanted, count);
      if (wanted) shared.listed[place] = i;
    });
    team.barrier();
    return count;
  }
};

/// find_peaks() for packed slots. A run of bins ends where the next slot is not the next interval.
struct FindPackedPeaks {
  static constexpr const char* label = "reko::nn::pvfinder::peaks";
  using Shared = BinMarks<PvGrid::wide_bins>;
  PeakConfig config;
  const OccupiedIntervals* occupied;
  const float* histograms;
  VertexSeeds<AnyMemory> seeds;
  Index capacity;
  AnyStatus status;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team, std::size_t event, Shared& marks) const {
    seed_event(team, event, seeds, capacity, status, [&](const Span<float, AnyMemory>& own) -> Outcome {
      const std::int8_t* intervals = occupied[event].in_order;
      const float* heights = histograms + event * config.max_intervals * unet_length;
      const int bins = occupied[event].count * unet_length;
      if (!mark_high_bins(team, config, heights, bins, marks)) return bad_histogram(team, heights, bins);
      return seeds_from_runs(team, marks, bins, own, [&](int first, int end, const auto& emit) {
        while (first < end) {
          const int skipped = intervals[first / unet_length] - first / unet_length;
          int next = first / unet_length + 1;
          while (next * unet_length < end && intervals[next] - next == skipped) ++next;
          const int stop = lesser(next * unet_length, end);
          split_into_peaks(config, heights, skipped * unet_length, first, stop, emit);
          first = stop;
        }
      });
    });
  }
};

}  // namespace reko::detail
