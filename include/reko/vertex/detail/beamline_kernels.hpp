// SPDX-License-Identifier: Apache-2.0
// The beam-line finder's seeds, from one event's histogram.
#pragma once

#include <cstddef>
#include <cstdint>

#include <reko/core/ragged.hpp>
#include <reko/vertex/detail/beamline_histogram.hpp>
#include <reko/vertex/detail/seed_runs.hpp>

namespace reko::detail {

struct BeamlineShared {
  BeamlineHistogram histogram;
  BinMarks<BeamlineFinderConfig::max_bins> marks;
};

template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Real z_of_bin(const BeamlineFinderConfig& config, Real bin) {
  return config.z_min + rounded_product(as<Real>(config.bin_length), bin);
}

/// The top of the parabola through a maximum and its neighbours.
KOKKOS_FORCEINLINE_FUNCTION float z_of_maximum(const BeamlineFinderConfig& config, const BeamlineHistogram& histogram,
                                               int bin) {
  const float rise = histogram.tracks(bin) - histogram.tracks(bin - 1);
  const float fall = histogram.tracks(bin) - histogram.tracks(bin + 1);
  const float shift = rise + fall > 0 ? (rise - fall) / (2 * (rise + fall)) : 0;
  return z_of_bin(config, static_cast<float>(bin) + 0.5F + shift);
}

/// emit(z) for each part of a run that holds enough tracks, or else for its first part. Parts meet in the middle of a
/// dip that is deep enough on both sides. Of two maxima with a shallower dip between them, the lower is forgotten, and
/// so is the dip.
template <class Emit>
KOKKOS_FORCEINLINE_FUNCTION void split_at_dips(const BeamlineFinderConfig& config, const BeamlineHistogram& histogram,
                                               int first, int end, const Emit& emit) {
  const bool in_gas = z_of_bin(config, static_cast<float>(first)) < config.gas_below_z;
  const float min_tracks = in_gas ? config.gas.min_tracks : config.collisions.min_tracks;
  const float min_dip = rounded_product(config.min_dip_density, config.bin_length);
  int top = 0;        // of the open part; bin 0 is empty
  int first_top = 0;  // of the first part that was closed
  bool has_seed = false;
  const auto close_part = [&](float tracks) {
    if (first_top == 0) first_top = top;
    if (tracks <= min_tracks) return;
    emit(z_of_maximum(config, histogram, top));
    has_seed = true;
  };

  float sum = 0, sum_to_part = 0, sum_to_dip = 0, dip = 0;
  bool rising = true;
  for (int bin = first; bin < end; ++bin) {
    const float height = histogram.tracks(bin);
    const bool rises_next = bin + 1 < end && histogram.tracks(bin + 1) > height;
    if (rising && !rises_next) {
      if (histogram.tracks(top) - dip > min_dip && height - dip > min_dip) {
        close_part(sum_to_dip - sum_to_part);
        sum_to_part = sum_to_dip;
        top = bin;
      } else if (height >= histogram.tracks(top)) {
        top = bin;
      }
    } else if (!rising && rises_next) {
      dip = height;
      sum_to_dip = sum + height / 2;
    }
    rising = rises_next;
    sum += height;
  }
  close_part(sum - sum_to_part);
  if (!has_seed && sum > min_tracks) emit(z_of_maximum(config, histogram, first_top));
}

/// Collective.
template <class Crew>
REKO_DETAIL_INLINE_ALL KOKKOS_FUNCTION Outcome find_event_seeds(const Crew& crew, const BeamlineFinderConfig& config,
                                                                const LineStates& states,
                                                                const Span<float, AnyMemory>& seeds,
                                                                BeamlineShared& shared) {
  constexpr int W = Crew::lanes;
  shared.marks.clear(crew);
  if (!shared.histogram.fill(crew, config, states)) {
    return {Fault::too_large, static_cast<Index>(states.size()), Quantity::tracks};
  }
  const auto least_count = [&](const BeamlineFinderConfig::Region& region) {
    const float tracks = config.bin_length / (10 * region.max_sigma_z);
    return broadcast<W>(static_cast<std::uint32_t>(Kokkos::ceil(tracks * BeamlineHistogram::one_track)));
  };
  const Words<W> in_gas = least_count(config.gas);
  const Words<W> elsewhere = least_count(config.collisions);
  for_each_pack(crew, config.bins, [&](int first, int /*remaining*/) {
    const Words<W> counts = load<W>(shared.histogram.counts + first);
    if (!any_lane(counts != 0)) return;
    const Floats<W> z = z_of_bin(config, convert<Floats<W>>(lane_numbers<W>() + first));
    shared.marks.mark(crew, first, counts != 0 && counts >= (z < config.gas_below_z ? in_gas : elsewhere));
  });
  crew.barrier();
  return seeds_from_runs(crew, shared.marks, seeds, [&](int first, int end, const auto& emit) {
    split_at_dips(config, shared.histogram, first, end, emit);
  });
}

struct FindBeamlineSeeds {
  static constexpr const char* label = "reko::find_beamline_seeds";
  using Shared = BeamlineShared;
  BeamlineFinderConfig config;
  ConstRagged<LineStateFields, AnyMemory> tracks;
  VertexSeeds<AnyMemory> seeds;
  Index room;
  AnyStatus status;

  template <class Crew>
  KOKKOS_FUNCTION void operator()(const Crew& crew, std::size_t event, Shared& shared) const {
    seed_event(crew, event, seeds, room, status, [&](const Span<float, AnyMemory>& own) {
      return find_event_seeds(crew, config, tracks[event], own, shared);
    });
  }
};

}  // namespace reko::detail
