// SPDX-License-Identifier: Apache-2.0
// FillFedDigis as a GPU runs it. Stores of two bytes, each to its own channel's digis, would saturate the cache. So a
// team decodes a block of modules into shared memory, a window at a time, and copies that out in order.
#pragma once

#include <cstddef>
#include <cstdint>

#include <reko/raw/detail/fed/fed_digi_kernels.hpp>

namespace reko::detail {

template <int Threads>
struct FedDigiWindows {
  static constexpr const char* label = FillFedDigis::label;
  static constexpr std::size_t modules_in_block = Threads / fed_channels_in_module;
  static constexpr Index window = 3840;  // the digis in which a window's channels start
  static constexpr Index adc_bits = 16;
  struct Shared {
    Index words[window + strips_in_fed_channel];  ///< a strip, then an adc
  };
  FillFedDigis fill;

  [[nodiscard]] KOKKOS_FUNCTION std::size_t blocks() const {
    return (fill.modules + modules_in_block - 1) / modules_in_block;
  }

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team, std::size_t task, Shared& shared) const {
    const std::size_t event = task / blocks(), first = task % blocks() * modules_in_block;
    if (!is_ok(fill.status, event)) return;
    const std::size_t segment = event * fill.modules + first;
    const std::size_t modules = lesser(fill.modules - first, std::size_t{modules_in_block});
    const auto pair = static_cast<Index>(team.rank());
    const bool exists = pair < modules * fed_channels_in_module;
    const Index digis = exists ? fill.scratch.pair_digis[segment * fed_channels_in_module + pair] : 0;
    const FedChannel channel =
        digis > 0 ? fill.channels.at(event, first * fed_channels_in_module + pair) : dropped_channel(FedFault::ok);
    const auto rows = fill.digis.rows.slice(fill.digis.offsets[segment], 0);
    Index total = 0;
    const Index place = team.prefix(digis, total);
    for (Index begin = 0; begin < total;) {
      const bool is_in = place - begin < window;
      if (is_in) decode(channel, pair % fed_channels_in_module * strips_in_fed_channel, shared.words + (place - begin));
      const Index end = team.reduce(is_in ? place + digis : 0, Most{});
      for_each(team, static_cast<int>(end - begin), [&](int i) {
        rows.strip[begin + i] = static_cast<std::uint16_t>(shared.words[i] >> adc_bits);
        rows.adc[begin + i] = static_cast<std::uint16_t>(shared.words[i]);
      });
      team.barrier();
      begin = end;
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void decode(const FedChannel& channel, Index first_strip, Index* words) const {
    const FedBytes at = fill.channels.bytes(channel);
    for_each_run(at, channel, [&](Index strip, Index count, Index byte) {
      copy_run<adc_bits>(at, channel.samples(), byte, count, first_strip + strip, words, fill.keep_ten_bits);
      words += count;
    });
  }
};

}  // namespace reko::detail
