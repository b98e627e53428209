// SPDX-License-Identifier: Apache-2.0
// Launches the kernels for each channel. On a CPU a task takes a block of modules, asks for their memory ahead of its
// use, and copies a run in one store.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <reko/raw/detail/fed/fed_digi_windows.hpp>

namespace reko::detail {

/// W is a parameter so that a compiler without vectors does not read their code.
template <class Kernel, int W = (host_lanes < 8 ? host_lanes : 8)>
struct FedModuleBlocks {
  static constexpr const char* label = Kernel::label;
  static constexpr std::size_t modules_in_block = 64;
  Kernel kernel;

  [[nodiscard]] KOKKOS_FUNCTION std::size_t blocks() const {
    return (kernel.modules + modules_in_block - 1) / modules_in_block;
  }

  KOKKOS_FUNCTION void operator()(std::size_t task) const {
    const Kernel own = kernel;  // a copy that the stores cannot alias
    const std::size_t event = task / blocks(), first = task % blocks() * modules_in_block;
    if (!is_ok(own.status, event)) return;
    const std::size_t pairs = lesser(own.modules - first, std::size_t{modules_in_block}) * fed_channels_in_module;
    FedChannel listed[modules_in_block * fed_channels_in_module];
    for (std::size_t i = 0; i < pairs; ++i) {
      listed[i] = own.channels.at(event, first * fed_channels_in_module + i);
      prefetch(Solo<>{}, own.channels.words + listed[i].first_byte / 8, 1);
      prefetch(Solo<>{}, own.channels.words + (listed[i].first_byte + listed[i].bytes) / 8, 1);
    }
    run(own, event, event * own.modules + first, {listed, pairs});
  }

  using Channels = Span<const FedChannel, AnyMemory>;

  KOKKOS_FORCEINLINE_FUNCTION static void run(const CountFedDigis& own, std::size_t event, std::size_t segment,
                                              const Channels& listed) {
    for (std::size_t i = 0; i < listed.size(); ++i) own.count(event, listed[i], segment * fed_channels_in_module + i);
  }

  KOKKOS_FORCEINLINE_FUNCTION static void run(const FillFedDigis& own, std::size_t /*event*/, std::size_t segment,
                                              const Channels& listed) {
    using Strips = Pack<std::uint16_t, W>;
    Index place = own.digis.offsets[segment];
    const Index end = own.digis.offsets[segment + listed.size() / fed_channels_in_module];
    for (std::size_t i = 0; i < listed.size(); ++i) {
      const std::size_t pair = segment * fed_channels_in_module + i;
      const Index digis = own.scratch.pair_digis[pair];
      const FedChannel channel = listed[i];
      if (digis == 0) continue;
      // A store may pass the end of its run, which the next one mends, but not the end of the block.
      if (channel.samples() != Samples::byte || place + digis + W > end) {
        own(pair);
        place += digis;
        continue;
      }
      const FedBytes at = own.channels.bytes(channel);
      const Index first_strip = static_cast<Index>(i) % fed_channels_in_module * strips_in_fed_channel;
      for_each_run(at, channel, [&](Index strip, Index count, Index byte) {
        for (Index k = 0; k < count; k += W) {
          const std::uint64_t samples = at.eight(byte + k);
          store<W>(own.digis.rows.strip + place + k,
                   convert<Strips>(lane_numbers<W>()) + static_cast<std::uint16_t>(first_strip + strip + k));
          store_narrowed<W>(own.digis.rows.adc + place + k,
                            load_widened<W>(reinterpret_cast<const std::uint8_t*>(&samples), W), W);
        }
        place += count;
      });
    }
  }
};

/// Enqueues CountFedDigis or FillFedDigis.
template <class Exec, class Kernel>
void launch_fed_channels(const Exec& exec, const Kernel& kernel) {
  if constexpr (is_host<Exec> && host_lanes > 1) {
    const FedModuleBlocks<Kernel> blocks{kernel};
    launch_range(exec, kernel.status.size() * blocks.blocks(), blocks);
  } else if constexpr (!is_host<Exec> && std::is_same_v<Kernel, FillFedDigis>) {
    const FedDigiWindows<Traits<Exec>::fill_digis.threads> windows{kernel};
    launch_teams<Traits<Exec>::fill_digis>(exec, kernel.status.size() * windows.blocks(), windows);
  } else {
    launch_range(exec, kernel.status.size() * kernel.pairs(), kernel);
  }
}

}  // namespace reko::detail
