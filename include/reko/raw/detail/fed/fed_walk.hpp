// SPDX-License-Identifier: Apache-2.0
// From the buffers of each event to a table of its channels.
#pragma once

#include <cstddef>
#include <cstdint>

#include <reko/core/detail/batch.hpp>
#include <reko/core/detail/scratch.hpp>
#include <reko/raw/detail/fed/fed_checks.hpp>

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

struct FedWalkScratch {
  FedChannel* table;
  std::uint8_t* cabled;  ///< 1 or 0 at channel * fed_count + FED, so that the threads of a walk read neighbours

  KOKKOS_FUNCTION FedWalkScratch(ScratchCarver& carver, std::size_t events)
      : table(carver.span<FedChannel>(events * fed_channel_count).data()),
        cabled(carver.span<std::uint8_t>(fed_channel_count).data()) {}
};

struct MarkCabledChannels {
  static constexpr const char* label = "reko::fed_buffers::cabling";
  const std::uint16_t* cabling;
  std::uint8_t* cabled;

  KOKKOS_FUNCTION void operator()(std::size_t entry) const {
    const Index number = cabling[entry];
    if (number < fed_channel_count) cabled[number % channels_in_fed * fed_count + number / channels_in_fed] = 1;
  }
};

/// As FedVolumeFields, with the channels that hold the uncabled bytes.
struct FedVolume {
  Index bytes, uncabled_bytes, uncabled_channels;
};

/// Follows the chain of lengths through the payload of the buffer that starts at byte `origin`, and writes its 96
/// channels. `cabled` is its FED's column of FedWalkScratch's. Returns false if the chain leaves the payload, and
/// otherwise sets `found`.
KOKKOS_INLINE_FUNCTION bool walk_channels(const FedConfig& config, const FedFrame& frame, const std::uint64_t* words,
                                          Index origin, const std::uint8_t* cabled, FedChannel* channels,
                                          FedVolume& found) {
  constexpr Index longest = 4095, look_ahead = 192;
  const FedMode mode = frame.mode();
  const FedBytes at{words, frame.payload_flip()};
  const Index end = origin + frame.payload_end();
  Index byte = origin + frame.payload_begin();
  FedVolume volume{};
  for (Index unit = 0; unit < 8; ++unit, channels += 12) {
    if (!frame.has_unit(unit)) {
      for (Index k = 0; k < 12; ++k) channels[k] = dropped_channel(FedFault::absent);
      continue;
    }
    const Index good = config.check_status ? frame.good_channels(unit) : 0xFFFU;
    const bool misaddressed = config.check_unit_address && !frame.has_right_address(unit);
    for (Index k = 0; k < 12; ++k) {
      prefetch(Solo<>{}, words + (byte + lesser(end - byte, Index{look_ahead})) / 8, 1);
      const bool is_cabled = cabled[(12 * unit + k) * fed_count] != 0;
      const Index length = at[byte] | at[byte + 1] << 8U;  // at the payload's end these are bytes of the trailer
      if (length < mode.header_bytes || length > end - byte) return false;
      const Samples samples = mode.samples == Samples::unknown ? samples_of_packet(at[byte + 2]) : mode.samples;
      FedFault fault = length > longest ? FedFault::too_long : FedFault::ok;
      if (samples == Samples::unknown) fault = FedFault::bad_packet_code;
      if ((good >> (11 - k) & 1U) == 0) fault = FedFault::bad_status;
      if (misaddressed) fault = FedFault::bad_unit_address;
      const Index bytes = fault == FedFault::ok ? length - mode.header_bytes : 0;
      channels[k] = {byte + mode.header_bytes, static_cast<std::uint16_t>(bytes),
                     static_cast<std::uint8_t>(static_cast<Index>(samples) << 4U | at.flip), fault};
      volume.bytes += bytes;
      if (!is_cabled && bytes > 0) {
        volume.uncabled_bytes += bytes;
        ++volume.uncabled_channels;
      }
      byte += length;
    }
    byte = (byte + 7) / 8 * 8;
  }
  found = volume;
  return true;
}

struct WalkFeds : FedChecks {
  static constexpr const char* label = "reko::fed_buffers::walk";
  /// For each FED its first buffer that passes the checks; failing that, one of these.
  static constexpr Index only_damaged = 0xFFFFFFFE, no_buffer = 0xFFFFFFFF;
  struct Shared {
    Index buffer_of[fed_count];
  };
  FedChannels channels;
  const std::uint8_t* cabled;
  Columns<FedVolumeFields, AnyMemory> volumes;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team, std::size_t event, Shared& shared) const {
    Index* const counts = channels.counts + event * fed_fault_kinds;
    for_each(team, fed_fault_kinds, [&](int kind) { counts[kind] = 0; });
    const FedVolume own = is_ok(status, event) ? walk_event(team, event, shared) : FedVolume{};
    const FedVolume all{team.reduce(own.bytes, Sum{}), team.reduce(own.uncabled_bytes, Sum{}),
                        team.reduce(own.uncabled_channels, Sum{})};
    if (team.rank() != 0) return;
    counts[static_cast<Index>(FedFault::uncabled)] = all.uncabled_channels;
    if (volumes.size() > 0) volumes.set_row(event, {all.bytes, all.uncabled_bytes});
  }

  /// Collective. Returns the volume of this thread's FEDs.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION FedVolume walk_event(const Team& team, std::size_t event, Shared& shared) const {
    const Index first = input.buffers.offsets[event];
    const auto buffers = static_cast<int>(input.buffers.offsets[event + 1] - first);
    for_each(team, fed_count, [&](int fed) { shared.buffer_of[fed] = no_buffer; });
    team.barrier();
    for_each(team, buffers, [&](int i) {
      const Index buffer = first + i;
      if constexpr (Team::alone) faults[buffer] = check(team, buffer);
      if (fed_of(buffer) >= fed_count) return;
      team.fetch_min(shared.buffer_of[fed_of(buffer)], faults[buffer] == FedFault::ok ? buffer : only_damaged);
    });
    team.barrier();
    const Index counter = common_counter(team, shared);
    FedVolume volume{};
    for_each(team, fed_count, [&](int fed) {
      FedChannel* own = channels.table + event * fed_channel_count + std::size_t{channels_in_fed} * fed;
      const Index buffer = shared.buffer_of[fed];
      if (buffer < only_damaged) {
        faults[buffer] = walk(buffer, counter, cabled + fed, own, volume);
        if (faults[buffer] == FedFault::ok) return;
      }
      const FedChannel lost = dropped_channel(buffer == no_buffer ? FedFault::absent : FedFault::ok);
      for (int k = 0; k < channels_in_fed; ++k) own[k] = lost;
    });
    team.barrier();
    for_each(team, buffers, [&](int i) {
      const Index buffer = first + i;
      if (faults[buffer] == FedFault::ok && shared.buffer_of[fed_of(buffer)] != buffer) {
        faults[buffer] = FedFault::repeated_fed;
      }
      channels.count(event, faults[buffer]);
    });
    return volume;
  }

  /// Collective. The event counter of more than half of the FEDs that have a buffer, or else a value that none has.
  template <class Team>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Index common_counter(const Team& team, const Shared& shared) const {
    constexpr Index counter_bits = 24, none = 1U << counter_bits;
    const auto for_counters = [&](const auto& visit) {
      for_each(team, fed_count, [&](int fed) {
        if (shared.buffer_of[fed] < only_damaged) visit(frame(shared.buffer_of[fed]).event_counter());
      });
    };
    Index least = none, most = 0;
    for_counters([&](Index counter) {
      least = lesser(least, counter);
      most = greater(most, counter);
    });
    least = team.reduce(least, Least{});
    if (least >= team.reduce(most, Most{})) return least;

    const auto max_have = [&](Index mask, Index bits) {
      int lead = 0;
      for_counters([&](Index counter) { lead += (counter & mask) == bits ? 1 : -1; });
      return team.reduce(lead, Sum{}) > 0;
    };
    Index counter = 0;
    REKO_DETAIL_KEEP_LOOP
    for (Index bit = 1; bit < none; bit *= 2) counter |= max_have(bit, bit) ? bit : 0;
    return max_have(none - 1, counter) ? counter : none;
  }

  KOKKOS_FUNCTION FedFault walk(Index buffer, Index counter, const std::uint8_t* own_cabled, FedChannel* own,
                                FedVolume& volume) const {
    const FedFrame valid = frame(buffer);
    if (valid.event_counter() != counter) return FedFault::wrong_event;
    FedVolume found{};
    if (!walk_channels(config, valid, input.words.data(), 8 * input.buffers.rows.first_word[buffer], own_cabled, own,
                       found)) {
      return FedFault::bad_channel_lengths;
    }
    volume.bytes += found.bytes;
    volume.uncabled_bytes += found.uncabled_bytes;
    for (Index k = 0; k < channels_in_fed; ++k) {
      if (own_cabled[k * fed_count] == 0) continue;
      volume.uncabled_channels += found.uncabled_channels;
      return FedFault::ok;
    }
    return FedFault::uncabled_fed;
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
  require.bound("report.volumes", report.volumes);
  if (report.volumes.size() > 0) require.equal("the size of report.volumes", report.volumes.size(), status.size());
  return cabling.size() / fed_channels_in_module;
}

/// Enqueues the checks and the walk.
template <class Exec, class Memory>
FedChannels walk_feds(const Exec& exec, const FedConfig& config, const FedCabling<Memory>& cabling,
                      const FedBuffers<Memory>& input, const FedReport<Memory>& report, const FedWalkScratch& scratch,
                      const AnyStatus& status) {
  const FedChannels channels{input.words.data(), cabling.data(), scratch.table, report.counts.data()};
  const FedChecks checks{config, {input.buffers, input.words}, report.buffer_faults.data(), status};
  if (status.size() == 0) return channels;
  check_offsets(exec, input.buffers.offsets.data(), input.buffers.rows.size(), status);
  launch_zeros(exec, scratch.cabled, fed_channel_count);
  launch_range(exec, cabling.size(), MarkCabledChannels{cabling.data(), scratch.cabled});
  if constexpr (!is_host<Exec>) {
    launch_teams<Traits<Exec>::short_segment>(exec, input.buffers.rows.size(), CheckFedBuffers{checks});
  }
  launch_teams<Traits<Exec>::walk_feds>(exec, status.size(),
                                        WalkFeds{checks, channels, scratch.cabled, report.volumes});
  return channels;
}

}  // namespace reko::detail
