// SPDX-License-Identifier: Apache-2.0
// The beam-line finder's seeds, from one event's histogram.
#pragma once

#include <cstddef>
#include <cstdint>

#include <reko/core/ragged.hpp>
#include <reko/vertex/detail/beamline/beamline_histogram.hpp>
#include <reko/vertex/detail/seed_runs.hpp>

namespace reko::detail {

struct BeamlineShared {
  BeamlineHistogram histogram;
  BinMarks<BeamlineHistogram::window_bins> marks;
};

template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Real z_of_bin(const BeamlineFinderConfig& config, Real bin) {
  return config.z_min + rounded_product(as<Real>(config.bin_length), bin);
}

/// The top of the parabola through a maximum and its neighbours, in bins.
KOKKOS_FORCEINLINE_FUNCTION float top_of_maximum(const BeamlineHistogram& histogram, int bin) {
  const float rise = histogram.tracks(bin) - histogram.tracks(bin - 1);
  const float fall = histogram.tracks(bin) - histogram.tracks(bin + 1);
  const float shift = rise + fall > 0 ? (rise - fall) / (2 * (rise + fall)) : 0;
  return static_cast<float>(bin) + 0.5F + shift;
}

/// emit(top) for each part of a run that holds enough tracks, or else for its first part. Parts meet in the middle of a
/// dip that is deep enough on both sides. Of two maxima with a shallower dip between them, the lower is forgotten, and
/// so is the dip.
template <class Emit>
KOKKOS_FORCEINLINE_FUNCTION void split_at_dips(const BeamlineFinderConfig& config, const BeamlineHistogram& histogram,
                                               bool in_gas, int first, int end, const Emit& emit) {
  const float min_tracks = in_gas ? config.gas.min_tracks : config.collisions.min_tracks;
  const float min_dip = rounded_product(config.min_dip_density, config.bin_length);
  int top = 0;        // of the open part; bin 0 is empty
  int first_top = 0;  // of the first part that was closed
  bool has_seed = false;
  const auto close_part = [&](float tracks) {
    if (first_top == 0) first_top = top;
    if (tracks <= min_tracks) return;
    emit(top_of_maximum(histogram, top));
    has_seed = true;
  };

  float sum = 0, sum_to_part = 0, sum_to_dip = 0, dip = 0, top_height = 0;
  float next = histogram.tracks(first), after_next = histogram.tracks(first + 1);  // read early: one thread walks alone
  bool rising = true;
  for (int bin = first; bin < end; ++bin) {
    const float height = next;
    next = after_next;
    after_next = histogram.tracks(bin + 2);
    const bool rises_next = bin + 1 < end && next > height;
    if (rising && !rises_next) {
      const float lower = lesser(top_height, height);
      const bool starts_part = lower - dip > greater(min_dip, config.min_dip_share * lower);
      if (starts_part) {
        close_part(sum_to_dip - sum_to_part);
        sum_to_part = sum_to_dip;
      }
      if (starts_part || height >= top_height) {
        top = bin;
        top_height = height;
      }
    } else if (!rising && rises_next) {
      dip = height;
      sum_to_dip = sum + height / 2;
    }
    rising = rises_next;
    sum += height;
  }
  close_part(sum - sum_to_part);
  if (!has_seed && sum > min_tracks) emit(top_of_maximum(histogram, first_top));
}

/// Collective, and ends with a barrier. Adds the seeds of a filled window to `earlier` ones. Where it overlaps with a
/// neighbour, it takes the nearer half.
template <class Team>
KOKKOS_FORCEINLINE_FUNCTION Outcome add_window_seeds(const Team& team, const BeamlineFinderConfig& config, int start,
                                                     int bins, const Span<float, AnyMemory>& seeds, Index earlier,
                                                     BeamlineShared& shared) {
  constexpr int W = Team::lanes;
  const auto min_count = [&](const BeamlineFinderConfig::Region& region) {
    const float tracks = config.bin_length / (10 * region.max_sigma_z);
    return broadcast<W>(static_cast<std::uint32_t>(Kokkos::ceil(tracks * BeamlineHistogram::one_track)));
  };
  const Words<W> in_gas = min_count(config.gas);
  const Words<W> elsewhere = min_count(config.collisions);
  const auto mark = [&](int first) {
    const Words<W> counts = load<W>(shared.histogram.counts + first);
    if (!any_lane(counts != 0)) return;
    const Floats<W> z = z_of_bin(config, convert<Floats<W>>(lane_numbers<W>() + (start + first)));
    shared.marks.mark(team, first, counts != 0 && counts >= (z < config.gas_below_z ? in_gas : elsewhere));
  };
  constexpr int run = W > 1 ? BeamlineHistogram::group : 1;  // most bins are empty, so a CPU tests many at once
  for_each(team, (bins + run - 1) / run, [&](int i) {
    Words<W> any{};
    for (int k = 0; k < run; k += W) any |= load<W>(shared.histogram.counts + i * run + k);
    if (!any_lane(any != 0)) return;
    for (int k = 0; k < run; k += W) mark(i * run + k);
  });
  team.barrier();
  const auto walk = [&](int first, int end, const auto& emit) {
    constexpr int margin = BeamlineHistogram::overlap / 2;
    const bool is_gas = z_of_bin(config, static_cast<float>(start + first)) < config.gas_below_z;
    split_at_dips(config, shared.histogram, is_gas, first, end, [&](float top) {
      if (start > 0 && top < margin) return;
      if (start + bins < config.bins && top >= BeamlineHistogram::window_bins - margin) return;
      emit(z_of_bin(config, static_cast<float>(start) + top));
    });
  };
  return seeds_from_runs(team, shared.marks, bins, seeds, walk, earlier);
}

/// Collective. Most events need only the first window, which is kept out of the loop to spare registers.
template <class Team, class States>
REKO_DETAIL_INLINE_ALL KOKKOS_FUNCTION Outcome find_event_seeds(const Team& team, const BeamlineFinderConfig& config,
                                                                const States& states,
                                                                const Span<float, AnyMemory>& seeds,
                                                                BeamlineShared& shared) {
  Outcome found;
  const auto needs_next_after = [&](int start) {
    const int bins = lesser(config.bins - start, int{BeamlineHistogram::window_bins});
    shared.marks.clear(team);
    if (!shared.histogram.fill(team, config, states, start, bins)) {
      found = {Fault::too_large, static_cast<Index>(states.size()), Quantity::tracks};
      return false;
    }
    const float fewest_tracks = lesser(config.collisions.min_tracks, config.gas.min_tracks);
    const bool has_more = config.bins > start + bins;
    const bool goes_on = has_more && static_cast<float>(shared.histogram.tracks_beyond) > fewest_tracks;
    found = add_window_seeds(team, config, start, bins, seeds, found.count, shared);
    return goes_on;
  };
  if (!needs_next_after(0)) return found;
  constexpr int step = BeamlineHistogram::window_bins - BeamlineHistogram::overlap;
  for (int start = step; needs_next_after(start);) start += step;
  return found;
}

template <template <template <class> class> class Fields>
struct FindBeamlineSeeds {
  static constexpr const char* label = "reko::find_beamline_seeds";
  using Shared = BeamlineShared;
  BeamlineFinderConfig config;
  ConstRagged<Fields, AnyMemory> tracks;
  VertexSeeds<AnyMemory> seeds;
  Index capacity;
  AnyStatus status;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team, std::size_t event, Shared& shared) const {
    seed_event(team, event, seeds, capacity, status, [&](const Span<float, AnyMemory>& own) {
      return find_event_seeds(team, config, tracks[event], own, shared);
    });
  }
};

}  // namespace reko::detail
