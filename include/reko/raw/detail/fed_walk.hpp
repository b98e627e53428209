// SPDX-License-Identifier: Apache-2.0
// From the buffers of each event to a table of its channels.
#pragma once

#include <cstddef>
#include <cstdint>

#include <reko/core/detail/batch.hpp>
#include <reko/core/detail/scratch.hpp>
#include <reko/raw/detail/fed_frame.hpp>
#include <reko/raw/fed_buffers.hpp>

namespace reko::detail {

inline constexpr Index fed_channel_count = fed_count * channels_in_fed;

/// The channels of a batch, by their place in the cabling, with the counts of what was dropped.
struct FedChannels {
  const std::uint64_t* words;
  const std::uint16_t* cabling;
  FedChannel* table;
  Index* counts;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION FedChannel at(std::size_t event, std::size_t pair) const {
    const Index number = cabling[pair];
    if (number < fed_channel_count) return table[event * fed_channel_count + number];
    return dropped_channel(number == no_fed_channel ? FedFault::ok : FedFault::bad_cabling);
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION FedBytes bytes(const FedChannel& channel) const {
    return {words, channel.flip()};
  }
  KOKKOS_FORCEINLINE_FUNCTION void count(std::size_t event, FedFault fault) const {
    if (fault != FedFault::ok) Kokkos::atomic_add(&counts[event * fed_fault_kinds + static_cast<Index>(fault)], 1U);
  }

  struct Contents {
    Index digis, pieces;
  };
  /// Walks along a channel's runs, and counts any fault, with which it is empty.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Contents check(std::size_t event, const FedChannel& channel) const {
    Contents found{};
    const FedFault fault = for_each_run(bytes(channel), channel, [&](Index /*strip*/, Index samples, Index /*byte*/) {
      found.digis += samples;
      found.pieces += (samples + piece_strips - 1) / piece_strips;
    });
    count(event, fault == FedFault::ok ? channel.fault : fault);
    return fault == FedFault::ok ? found : Contents{};
  }
};

/// Follows the chain of lengths through the payload of the buffer that starts at byte `origin`, and writes its 96
/// channels. Returns false if the chain leaves the payload.
KOKKOS_INLINE_FUNCTION bool walk_channels(const FedConfig& config, const FedFrame& frame, const std::uint64_t* words,
                                          Index origin, FedChannel* channels) {
  constexpr Index longest = 4095, look_ahead = 192;
  const FedMode mode = frame.mode();
  const FedBytes at{words, frame.payload_flip()};
  const Index end = origin + frame.payload_end();
  Index byte = origin + frame.payload_begin();
  for (Index unit = 0; unit < 8; ++unit, channels += 12) {
    if (!frame.has_unit(unit)) {
      for (Index k = 0; k < 12; ++k) channels[k] = dropped_channel(FedFault::absent);
      continue;
    }
    const Index good = config.check_status ? frame.good_channels(unit) : 0xFFFU;
    const bool misaddressed = config.check_unit_address && !frame.has_right_address(unit);
    for (Index k = 0; k < 12; ++k) {
      prefetch(Solo<>{}, words + (byte + lesser(end - byte, Index{look_ahead})) / 8, 1);
      const Index length = at[byte] | at[byte + 1] << 8U;  // at the payload's end these are bytes of the trailer
      if (length < mode.header_bytes || length > end - byte) return false;
      const Samples samples = mode.samples == Samples::unknown ? samples_of_packet(at[byte + 2]) : mode.samples;
      FedFault fault = length > longest ? FedFault::too_long : FedFault::ok;
      if (samples == Samples::unknown) fault = FedFault::bad_packet_code;
      if ((good >> (11 - k) & 1U) == 0) fault = FedFault::bad_status;
      if (misaddressed) fault = FedFault::bad_unit_address;
      channels[k] = {byte + mode.header_bytes,
                     static_cast<std::uint16_t>(fault == FedFault::ok ? length - mode.header_bytes : 0),
                     static_cast<std::uint8_t>(static_cast<Index>(samples) << 4U | at.flip), fault};
      byte += length;
    }
    byte = (byte + 7) / 8 * 8;
  }
  return true;
}

struct WalkFeds {
  static constexpr const char* label = "reko::fed_buffers::walk";
  /// For each FED its first buffer with sound headers; failing that, one of these.
  static constexpr Index only_damaged = 0xFFFFFFFE, no_buffer = 0xFFFFFFFF;
  struct Shared {
    Index buffer_of[fed_count];
  };
  FedConfig config;
  FedBuffers<AnyMemory> input;
  FedChannels channels;
  FedFault* faults;
  AnyStatus status;

  template <class Crew>
  KOKKOS_FUNCTION void operator()(const Crew& crew, std::size_t event, Shared& shared) const {
    for_each(crew, fed_fault_kinds, [&](int kind) { channels.counts[event * fed_fault_kinds + kind] = 0; });
    if (!is_ok(status, event)) return;
    const Index first = input.buffers.offsets[event];
    const auto buffers = static_cast<int>(input.buffers.offsets[event + 1] - first);
    for_each(crew, fed_count, [&](int fed) { shared.buffer_of[fed] = no_buffer; });
    crew.barrier();
    for_each(crew, buffers, [&](int i) {
      const Index buffer = first + i;
      faults[buffer] = fed_of(buffer) < fed_count ? header_fault(buffer) : FedFault::bad_fed_id;
      if (fed_of(buffer) >= fed_count) return;
      crew.fetch_min(shared.buffer_of[fed_of(buffer)], faults[buffer] == FedFault::ok ? buffer : only_damaged);
    });
    crew.barrier();
    for_each(crew, fed_count, [&](int fed) {
      FedChannel* own = channels.table + event * fed_channel_count + std::size_t{channels_in_fed} * fed;
      const Index buffer = shared.buffer_of[fed];
      if (buffer < only_damaged) {
        faults[buffer] = walk(buffer, own);
        if (faults[buffer] == FedFault::ok) return;
      }
      const FedChannel lost = dropped_channel(buffer == no_buffer ? FedFault::absent : FedFault::ok);
      for (int k = 0; k < channels_in_fed; ++k) own[k] = lost;
    });
    crew.barrier();
    for_each(crew, buffers, [&](int i) {
      const Index buffer = first + i;
      if (faults[buffer] == FedFault::ok && shared.buffer_of[fed_of(buffer)] != buffer) {
        faults[buffer] = FedFault::repeated_fed;
      }
      channels.count(event, faults[buffer]);
    });
  }

  [[nodiscard]] KOKKOS_FUNCTION Index fed_of(Index buffer) const {
    return static_cast<Index>(input.buffers.rows.fed_id[buffer]) - first_fed_id;
  }
  [[nodiscard]] KOKKOS_FUNCTION FedFrame frame(Index buffer) const {
    return {input.words.data() + input.buffers.rows.first_word[buffer], input.buffers.rows.bytes[buffer] / 8};
  }
  [[nodiscard]] KOKKOS_FUNCTION FedFault header_fault(Index buffer) const {
    const Row<FedBufferFields> row = input.buffers.rows.row(buffer);
    if (row.bytes < 24) return FedFault::too_short;
    if (row.bytes % 8 != 0 || std::size_t{row.first_word} + row.bytes / 8 > input.words.size())
      return FedFault::bad_size;
    return frame(buffer).header_fault(row.fed_id);
  }
  KOKKOS_FUNCTION FedFault walk(Index buffer, FedChannel* own) const {
    const FedFrame sound = frame(buffer);
    if (config.check_crc && !sound.crc_matches()) return FedFault::bad_crc;
    return walk_channels(config, sound, input.words.data(), 8 * input.buffers.rows.first_word[buffer], own)
               ? FedFault::ok
               : FedFault::bad_channel_lengths;
  }
};

/// Returns the number of modules.
template <class Memory>
std::size_t require_fed_arguments(const Require& require, const FedCabling<Memory>& cabling,
                                  const FedBuffers<Memory>& input, const FedReport<Memory>& report,
                                  const Status<Memory>& status) {
  require.bound("status", status);
  require.bound("cabling", cabling);
  require.that(cabling.size() % fed_channels_in_module == 0, "cabling must have three entries for each module");
  require.ragged("buffers", input.buffers, status.size());
  require.bound("words", input.words);
  require.at_most("the number of words", input.words.size(), max_fed_words);
  require.bound("report.buffer_faults", report.buffer_faults);
  require.equal("the size of report.buffer_faults", report.buffer_faults.size(), input.buffers.rows.size());
  require.bound("report.counts", report.counts);
  require.equal("the size of report.counts", report.counts.size(), status.size() * fed_fault_kinds);
  return cabling.size() / fed_channels_in_module;
}

/// Enqueues the walk into `table`, which has fed_channel_count entries for each event.
template <class Exec, class Memory>
FedChannels walk_feds(const Exec& exec, const FedConfig& config, const FedCabling<Memory>& cabling,
                      const FedBuffers<Memory>& input, const FedReport<Memory>& report, FedChannel* table,
                      const AnyStatus& status) {
  const FedChannels channels{input.words.data(), cabling.data(), table, report.counts.data()};
  check_offsets(exec, input.buffers.offsets.data(), input.buffers.rows.size(), status);
  launch_teams<Traits<Exec>::walk_feds>(
      exec, status.size(),
      WalkFeds{config, {input.buffers, input.words}, channels, report.buffer_faults.data(), status});
  return channels;
}

}  // namespace reko::detail
