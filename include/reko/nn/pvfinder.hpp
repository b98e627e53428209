// SPDX-License-Identifier: Apache-2.0
// PVFinder as one fused kernel: from tracks to a histogram of vertices along the beam, and on to seeds.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include <reko/core/buffer.hpp>
#include <reko/core/detail/scratch.hpp>
#include <reko/core/limits.hpp>
#include <reko/nn/detail/fused/fused_kernels.hpp>
#include <reko/nn/detail/fused/fused_weights.hpp>
#include <reko/nn/precision.hpp>
#include <reko/nn/pvfinder_model.hpp>
#include <reko/vertex/detail/seed_runs.hpp>
#include <reko/vertex/find_peaks.hpp>

namespace reko::nn {

/// Whether Precision::bf16 is the faster one.
template <class Exec>
inline constexpr bool has_tensor_cores = reko::detail::runs_tensor_tiles<Exec>;

/// A model, ready to run. It points into the caller's memory and is never written, so threads and streams may share it.
template <class Memory>
class FusedPvFinder {
 public:
  FusedPvFinder() = default;
  explicit FusedPvFinder(const reko::detail::FusedNetwork& network) : network_(network) {}

  [[nodiscard]] int latent_channels() const { return network_.latent_channels; }
  [[nodiscard]] const reko::detail::FusedNetwork& detail() const { return network_; }

 private:
  reko::detail::FusedNetwork network_;
};

}  // namespace reko::nn

namespace reko::detail {

/// `bytes` for a network's memory to hold, and the network without it.
struct HostNetwork {
  FusedNetwork network;
  std::vector<std::byte> bytes;

  HostNetwork(const Require& require, const nn::PvFinderModel& model, nn::Precision precision, bool tensor_cores) {
    validate(model);
    require.at_most("the model's number of channels", model.channels(), max_channels);
    require.at_most("the model's number of latent channels", model.latent_channels(), max_latent_channels);
    network.channels = model.channels() <= 16 ? 16 : model.channels() <= 32 ? 32 : max_channels;
    network.latent_channels = model.latent_channels();
    network.latent_width = model.latent_channels() <= 4 ? 4 : max_latent_channels;
    network.joined = model.join != nn::Join::none;
    network.bf16 = precision == nn::Precision::bf16;
    network.on_tensor_cores = network.bf16 && tensor_cores;
    bytes = network.on_tensor_cores ? FusedWeights<TensorTiles>(model, network).take()
                                    : FusedWeights<PlainTiles>(model, network).take();
  }

  template <class Exec>
  nn::FusedPvFinder<MemoryOf<Exec>> place(const Exec& exec, const Require& require,
                                          const Workspace<MemoryOf<Exec>>& memory) {
    require.at_least("the memory, in bytes,", memory.bytes(), bytes.size());
    require.that(memory.data() != nullptr && reinterpret_cast<std::uintptr_t>(memory.data()) % 16 == 0,
                 "the memory must be aligned to 16 bytes, and not null");
    reko::copy(exec, Span<std::byte, MemoryOf<Exec>>(memory.data(), bytes.size()),
               Span<const std::byte, Kokkos::HostSpace>(bytes.data(), bytes.size()));
    network.memory = memory.data();
    // The kernel itself gives the output for no tracks, so skipping such an interval changes no bit.
    run_intervals(
        exec, network, 1,
        {network.floats(network.zeros), {}, nullptr, 1, reinterpret_cast<float*>(memory.data() + network.empty)});
    exec.fence("reko::nn::fuse_pvfinder");
    return nn::FusedPvFinder<MemoryOf<Exec>>(network);
  }
};

/// A batch is taken in parts, so that the workspace stays below 16 MB with 40 slots for each event.
struct PvFinderScratch {
  static constexpr std::size_t max_events = 968;
  OccupiedIntervals* occupied;
  float* histograms;

  KOKKOS_FUNCTION PvFinderScratch(ScratchCarver& carver, std::size_t events, int slots)
      : occupied(carver.span<OccupiedIntervals>(events < max_events ? events : max_events).data()),
        histograms(carver.span<float>((events < max_events ? events : max_events) * slots * unet_length).data()) {}
};

/// Checks the arguments, then calls part(first event, tracks, status) for parts of equal size.
template <class Exec, class Part>
void for_each_pv_part(const Exec& exec, const Require& require, const FusedNetwork& network,
                      const ConstRagged<TrackFeatureFields, AnyMemory>& tracks, const Status<MemoryOf<Exec>>& status,
                      const Part& part) {
  require.that(network.memory != nullptr, "the network must come from fuse_pvfinder");
  require.bound("status", status);
  require.ragged("features", tracks, status.size());
  check_offsets(exec, tracks.offsets.data(), tracks.rows.size(), status);
  std::size_t parts = (status.size() + PvFinderScratch::max_events - 1) / PvFinderScratch::max_events;
  for (std::size_t first = 0; parts > 0; --parts) {
    const std::size_t events = (status.size() - first) / parts;
    part(first, {tracks.offsets.slice(first, events + 1), tracks.rows}, status.slice(first, events));
    first += events;
  }
}

}  // namespace reko::detail

namespace reko::nn {

/// The memory that fuse_pvfinder() needs: 0.06 to 0.7 MB. Throws as that does.
template <class Exec>
std::size_t fused_pvfinder_bytes(const Exec& /*exec*/, const PvFinderModel& model, Precision precision) {
  return reko::detail::HostNetwork(reko::detail::Require("nn::fused_pvfinder_bytes"), model, precision,
                                   has_tensor_cores<Exec>)
      .bytes.size();
}

/// Puts a model in `memory`, which must outlive the result's use. For set-up: it allocates on the host, and waits.
/// Throws std::invalid_argument for a wrong model, or one of more than 64 channels or 8 latent channels.
template <class Exec>
FusedPvFinder<MemoryOf<Exec>> fuse_pvfinder(const Exec& exec, const PvFinderModel& model, Precision precision,
                                            const Workspace<MemoryOf<Exec>>& memory) {
  const reko::detail::Require require("nn::fuse_pvfinder");
  return reko::detail::HostNetwork(require, model, precision, has_tensor_cores<Exec>).place(exec, require, memory);
}

/// The UNet alone, on every interval: from `latent`, [intervals, latent channels, 100], to [intervals, 100].
template <class Exec>
void pvfinder_unet(const Exec& exec, const FusedPvFinder<MemoryOf<Exec>>& network,
                   const Span<const float, MemoryOf<Exec>>& latent, const Span<float, MemoryOf<Exec>>& histograms) {
  const reko::detail::Require require("nn::pvfinder_unet");
  require.that(network.detail().memory != nullptr, "the network must come from fuse_pvfinder");
  require.bound("latent", latent);
  require.bound("histograms", histograms);
  require.that(histograms.size() % PvGrid::interval_bins == 0, "the size of histograms must be a multiple of 100");
  require.equal("the size of latent", latent.size(), histograms.size() * network.latent_channels());
  reko::detail::run_intervals(exec, network.detail(), histograms.size() / PvGrid::interval_bins,
                              {latent.data(), {}, nullptr, 1, histograms.data()});
}

/// Below 0.5 MB for any batch.
template <class Exec>
std::size_t pvfinder_histograms_workspace_bytes(const Exec& /*exec*/, const Limits& limits) {
  return reko::detail::scratch_bytes<reko::detail::PvFinderScratch>(limits.events, 0);
}

/// The bins of the grid or of the wide grid: `histograms` has PvGrid::bins or PvGrid::wide_bins for each event. A
/// flagged event gets those of an event without tracks. A feature that is not finite, in a track whose z is on that
/// grid, makes its interval's bins NaN.
template <class Exec>
void pvfinder_histograms(const Exec& exec, const FusedPvFinder<MemoryOf<Exec>>& network,
                         const ConstRagged<TrackFeatureFields, MemoryOf<Exec>>& features,
                         const Span<float, MemoryOf<Exec>>& histograms, const Workspace<MemoryOf<Exec>>& workspace,
                         const Status<MemoryOf<Exec>>& status) {
  namespace detail = reko::detail;
  const detail::Require require("nn::pvfinder_histograms");
  require.bound("histograms", histograms);
  const bool is_wide = histograms.size() == status.size() * PvGrid::wide_bins;
  if (!is_wide) require.equal("the size of histograms", histograms.size(), status.size() * PvGrid::bins);
  const int count = is_wide ? PvGrid::wide_intervals : PvGrid::intervals, below = is_wide ? PvGrid::intervals_below : 0;
  const detail::IntervalSlots slots{count, -below, count - below, false};
  const auto scratch = detail::carve<detail::PvFinderScratch>(require, workspace, status.size(), 0);
  detail::for_each_pv_part(exec, require, network.detail(), features, status,
                           [&](std::size_t first, const ConstRagged<TrackFeatureFields, AnyMemory>& tracks,
                               const Status<MemoryOf<Exec>>& part) {
                             detail::fill_histograms(exec, network.detail(), tracks, scratch.occupied, slots,
                                                     histograms.data() + first * count * PvGrid::interval_bins, part);
                           });
}

/// Below 16 MB for any batch with the default max_intervals, and below 63 MB with any. Throws as validate() does.
template <class Exec>
std::size_t pvfinder_seeds_workspace_bytes(const Exec& /*exec*/, const Limits& limits, const PeakConfig& config = {}) {
  reko::validate(config);
  return reko::detail::scratch_bytes<reko::detail::PvFinderScratch>(limits.events, config.max_intervals);
}

/// pvfinder_histograms(), then find_peaks(), on those intervals of the wide grid that have tracks. If an event has more
/// than config.max_intervals, those with one or two tracks are left out; if it still has more, it gets too_large.
template <class Exec>
void pvfinder_seeds(const Exec& exec, const PeakConfig& config, const FusedPvFinder<MemoryOf<Exec>>& network,
                    const ConstRagged<TrackFeatureFields, MemoryOf<Exec>>& features,
                    const VertexSeeds<MemoryOf<Exec>>& seeds, const Workspace<MemoryOf<Exec>>& workspace,
                    const Status<MemoryOf<Exec>>& status) {
  namespace detail = reko::detail;
  const detail::Require require("nn::pvfinder_seeds");
  reko::validate(config);
  const Index capacity = detail::require_seeds(require, seeds, status.size());
  const detail::IntervalSlots slots{config.max_intervals, -PvGrid::intervals_below,
                                    PvGrid::wide_intervals - PvGrid::intervals_below, true};
  const auto scratch = detail::carve<detail::PvFinderScratch>(require, workspace, status.size(), slots.count);
  detail::for_each_pv_part(
      exec, require, network.detail(), features, status,
      [&](std::size_t first, const ConstRagged<TrackFeatureFields, AnyMemory>& tracks,
          const Status<MemoryOf<Exec>>& part) {
        detail::fill_histograms(exec, network.detail(), tracks, scratch.occupied, slots, scratch.histograms, part);
        const auto own = seeds.slice(first, part.size());
        detail::launch_teams<detail::Traits<Exec>::peaks>(
            exec, part.size(),
            detail::FindPackedPeaks{config, scratch.occupied, scratch.histograms, {own.counts, own.z}, capacity, part});
      });
}

}  // namespace reko::nn
