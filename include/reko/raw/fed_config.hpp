// SPDX-License-Identifier: Apache-2.0
// The options and faults of CMS's strip front-end drivers (FEDs). Needs no Kokkos.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include <reko/core/fields.hpp>

namespace reko {

inline constexpr int first_fed_id = 50;
inline constexpr int fed_count = 440;
inline constexpr int channels_in_fed = 96;
inline constexpr int strips_in_fed_channel = 256;
inline constexpr int fed_channels_in_module = 3;

/// In a cabling, a pair of chips that no channel reads.
inline constexpr std::uint16_t no_fed_channel = 0xFFFF;

/// How a cabling names a channel.
constexpr std::uint16_t fed_channel_number(int fed_id, int channel) {
  return static_cast<std::uint16_t>((fed_id - first_fed_id) * channels_in_fed + channel);
}

struct FedConfig {
  bool check_status = true;         ///< drop a channel whose status bits are not all good
  bool check_crc = true;            ///< drop a buffer whose CRC is wrong
  bool check_unit_address = false;  ///< drop a unit whose APV address is flagged as wrong, as all are in simulation
  bool keep_ten_bits = false;       ///< for digis only: leave wide samples as they are, not reduced to a byte
};

/// Why data were dropped. Later releases add to the end.
enum class FedFault : std::uint8_t {
  ok,
  // These drop a buffer.
  too_short,  ///< for its headers and trailer
  bad_size,   ///< not whole words, not the trailer's length, more than its channels can fill, or outside the input
  bad_format,
  bad_header_type,
  bad_mode,
  scope_mode,  ///< this mode and the next three are not zero-suppressed
  virgin_raw_mode,
  processed_raw_mode,
  spy_mode,
  unit_overflow,
  bad_fed_id,          ///< out of range, or not the one in the header
  repeated_fed,        ///< an earlier buffer of the event has this id
  transmission_error,  ///< or an unexpected id, or more headers or trailers follow
  bad_crc,             ///< it does not match, or the trailer says that it did not on the link
  bad_channel_lengths,
  // These drop a channel.
  absent,  ///< its FED sent nothing, or its unit is disabled or missing
  bad_status,
  bad_unit_address,
  bad_packet_code,
  too_long,  ///< 4096 bytes or more
  bad_run,   ///< runs past the channel's bytes or its last strip
  unordered_runs,
  bad_cabling,  ///< to a channel that cannot exist, or beyond the module's strips
  uncabled,     ///< it is valid and has data, but the cabling does not name it
  // These drop a buffer too.
  uncabled_fed,  ///< the cabling names none of its channels
  wrong_event,   ///< its event counter is not that of more than half of the event's FEDs
};

inline constexpr std::size_t fed_fault_kinds = static_cast<std::size_t>(FedFault::wrong_event) + 1;

/// Whether the fault costs a whole buffer, rather than one channel.
constexpr bool drops_buffer(FedFault fault) {
  return fault != FedFault::ok && (fault < FedFault::absent || fault > FedFault::uncabled);
}

constexpr const char* name(FedFault fault) {
  constexpr std::array<const char*, fed_fault_kinds> names{"ok",
                                                           "too_short",
                                                           "bad_size",
                                                           "bad_format",
                                                           "bad_header_type",
                                                           "bad_mode",
                                                           "scope_mode",
                                                           "virgin_raw_mode",
                                                           "processed_raw_mode",
                                                           "spy_mode",
                                                           "unit_overflow",
                                                           "bad_fed_id",
                                                           "repeated_fed",
                                                           "transmission_error",
                                                           "bad_crc",
                                                           "bad_channel_lengths",
                                                           "absent",
                                                           "bad_status",
                                                           "bad_unit_address",
                                                           "bad_packet_code",
                                                           "too_long",
                                                           "bad_run",
                                                           "unordered_runs",
                                                           "bad_cabling",
                                                           "uncabled",
                                                           "uncabled_fed",
                                                           "wrong_event"};
  return static_cast<std::size_t>(fault) < names.size() ? names[static_cast<std::size_t>(fault)] : "unknown";
}

/// How much of an event the cabling leaves unread.
template <template <class> class Field>
struct FedVolumeFields {
  Field<Index> bytes;           ///< of runs, in the channels whose buffers, headers and status are valid
  Field<Index> uncabled_bytes;  ///< those of them in channels that the cabling does not name

  static constexpr ColumnInfo columns[] = {{"bytes"}, {"uncabled_bytes"}};
  bool operator==(const FedVolumeFields&) const = default;
};

}  // namespace reko
