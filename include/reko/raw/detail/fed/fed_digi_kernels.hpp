// SPDX-License-Identifier: Apache-2.0
// From a table of channels to digis.
#pragma once

#include <cstddef>
#include <cstdint>

#include <reko/raw/detail/fed/fed_walk.hpp>
#include <reko/raw/strip_digis.hpp>

namespace reko::detail {

struct UnpackScratch {
  FedWalkScratch walk;
  std::uint16_t* pair_digis;  ///< for each event and entry of the cabling
  Index* event_digis;
  Index* event_offsets;

  KOKKOS_FUNCTION UnpackScratch(ScratchCarver& carver, std::size_t events, std::size_t modules)
      : walk(carver, events),
        pair_digis(carver.span<std::uint16_t>(events * modules * fed_channels_in_module).data()),
        event_digis(carver.span<Index>(events).data()),
        event_offsets(carver.span<Index>(events + 1).data()) {}
};

/// What the kernels below share.
struct FedUnpacking {
  FedChannels channels;
  std::size_t modules;
  Ragged<StripDigiFields, AnyMemory> digis;
  UnpackScratch scratch;
  AnyStatus status;

  [[nodiscard]] KOKKOS_FUNCTION std::size_t pairs() const { return modules * fed_channels_in_module; }
};

struct CountFedDigis : FedUnpacking {
  static constexpr const char* label = "reko::unpack_fed_buffers::count";

  KOKKOS_FUNCTION void operator()(std::size_t i) const {
    const std::size_t event = i / pairs();
    if (is_ok(status, event)) count(event, channels.at(event, i % pairs()), i);
  }

  KOKKOS_FORCEINLINE_FUNCTION void count(std::size_t event, const FedChannel& channel, std::size_t i) const {
    scratch.pair_digis[i] = static_cast<std::uint16_t>(channels.check(event, channel).digis);
  }
};

/// For allot_segments(): the digis of each module of each event.
struct ModuleDigiCounts {
  const std::uint16_t* pair_digis;
  std::size_t modules;

  [[nodiscard]] KOKKOS_FUNCTION std::size_t first(std::size_t event) const { return event * modules; }
  KOKKOS_FUNCTION Index operator()(std::size_t segment) const {
    const std::uint16_t* own = pair_digis + segment * fed_channels_in_module;
    return Index{own[0]} + own[1] + own[2];
  }
};

struct FillFedDigis : FedUnpacking {
  static constexpr const char* label = "reko::unpack_fed_buffers::fill";
  bool keep_ten_bits;

  KOKKOS_FUNCTION void operator()(std::size_t i) const {
    const std::size_t event = i / pairs();
    if (!is_ok(status, event) || scratch.pair_digis[i] == 0) return;
    const auto pair = static_cast<Index>(i % fed_channels_in_module);
    Index place = digis.offsets[i / fed_channels_in_module];
    for (Index earlier = 1; earlier <= pair; ++earlier) place += scratch.pair_digis[i - earlier];
    const FedChannel channel = channels.at(event, i % pairs());
    const FedBytes at = channels.bytes(channel);
    for_each_run(at, channel, [&](Index strip, Index count, Index byte) {
      for (Index k = 0; k < count; ++k, ++place) {
        digis.rows.strip[place] = static_cast<std::uint16_t>(pair * strips_in_fed_channel + strip + k);
        digis.rows.adc[place] = static_cast<std::uint16_t>(at.adc(channel.samples(), byte, k, keep_ten_bits));
      }
    });
  }
};

}  // namespace reko::detail
