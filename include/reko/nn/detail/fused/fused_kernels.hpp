// SPDX-License-Identifier: Apache-2.0
// The kernel of the fused network, which gives a team to each interval that has tracks.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <reko/core/detail/batch.hpp>
#include <reko/core/ragged.hpp>
#include <reko/nn/detail/fused/fused_tracks.hpp>
#include <reko/nn/detail/fused/fused_unet.hpp>
#include <reko/nn/detail/fused/occupied_intervals.hpp>
#include <reko/nn/detail/fused/tiles_plain.hpp>
#include <reko/nn/detail/fused/tiles_tensor.hpp>

namespace reko::detail {

/// Either `latent`, with a task for each interval, or tracks, with `teams_per_event` tasks for each event.
struct IntervalWork {
  const float* latent = nullptr;
  ConstRagged<TrackFeatureFields, AnyMemory> tracks;
  const OccupiedIntervals* occupied = nullptr;
  int teams_per_event = PvGrid::intervals;
  float* histograms = nullptr;
  Index slots = PvGrid::intervals;  ///< for each event, in `histograms`
};

template <class Tiles, int Channels>
struct RunIntervals {
  static constexpr const char* label = "reko::nn::pvfinder::network";
  using Unet = FusedUnet<Tiles, Channels>;
  using Tracks = FusedTracks<Tiles>;
  static_assert(Unet::Layout::input + Unet::Layout::input_size <= Tracks::totals_place);

  Tiles tiles;
  FusedNetwork network;
  IntervalWork work;

  struct Shared {
    alignas(64) typename Tiles::Value pool[Unet::Layout::size > Tracks::size ? Unet::Layout::size : Tracks::size];
    float bins[unet_length];
  };

  template <class Team>
  REKO_DETAIL_INLINE_ALL KOKKOS_FUNCTION void operator()(const Team& team, std::size_t task, Shared& shared) const {
    static_assert(Team::size() <= Tracks::max_threads && Unet::Layout::input_positions % Team::size() == 0);
    const Unet unet(tiles, network, shared.pool, shared.bins);
    // Events vary fastest, so the teams that find nothing left to do come last.
    const auto events = static_cast<Index>(work.latent != nullptr ? 1 : work.tracks.segments());
    const Index event = static_cast<Index>(task) % events;
    std::size_t interval = task;
    for (Index turn = static_cast<Index>(task) / events;; turn += work.teams_per_event) {
      if (work.latent != nullptr) {
        unet.take_input(team, work.latent + task * network.latent_channels * unet_length, unet_length, 1);
      } else {
        if (turn >= PvGrid::wide_intervals) return;
        const OccupiedIntervals::Turn own = work.occupied[event].turns[turn];
        if (own.slot == OccupiedIntervals::none) return;
        interval = event * work.slots + own.slot;
        const float* sums = Tracks(tiles, network, shared.pool).sum(team, work.tracks[event], own.interval);
        unet.take_input(team, sums, 1, network.latent_width);
      }
      unet.run(team, work.histograms + interval * unet_length);
      if (work.latent != nullptr) return;
      team.barrier();
    }
  }
};

template <class Exec>
inline constexpr bool runs_tensor_tiles =
#if defined(REKO_DETAIL_TENSOR_CORES)
    std::is_same_v<Exec, Kokkos::Cuda>;
#else
    false;
#endif

template <int Channels, class Exec>
void run_intervals_of(const Exec& exec, const FusedNetwork& network, std::size_t tasks, const IntervalWork& work) {
  if constexpr (runs_tensor_tiles<Exec>) {
    if (network.on_tensor_cores) {
      return launch_teams<Traits<Exec>::template Unet<Channels>::on_tensor_cores>(
          exec, tasks, RunIntervals<TensorTiles, Channels>{{}, network, work});
    }
  }
  launch_teams<Traits<Exec>::template Unet<Channels>::plain>(
      exec, tasks, RunIntervals<PlainTiles, Channels>{{network.bf16}, network, work});
}

template <class Exec>
void run_intervals(const Exec& exec, const FusedNetwork& network, std::size_t tasks, const IntervalWork& work) {
  if (network.channels == 16) return run_intervals_of<16>(exec, network, tasks, work);
  if (network.channels == 32) return run_intervals_of<32>(exec, network, tasks, work);
  run_intervals_of<max_channels>(exec, network, tasks, work);
}

/// Of events whose offsets have been checked. `occupied` has room for them all.
template <class Exec>
void fill_histograms(const Exec& exec, const FusedNetwork& network,
                     const ConstRagged<TrackFeatureFields, AnyMemory>& tracks, OccupiedIntervals* occupied,
                     const IntervalSlots& slots, float* histograms, const AnyStatus& status) {
  const std::size_t events = status.size();
  launch_teams<Traits<Exec>::list_intervals>(exec, events,
                                             ListIntervals{network.floats(network.empty), tracks.offsets.data(),
                                                           tracks.rows.z, occupied, slots, histograms, status});
  const int teams = events < Traits<Exec>::events_for_few_teams ? PvGrid::intervals : Traits<Exec>::teams_per_pv_event;
  run_intervals(exec, network, events * teams,
                {nullptr, tracks, occupied, teams, histograms, static_cast<Index>(slots.count)});
}

}  // namespace reko::detail
