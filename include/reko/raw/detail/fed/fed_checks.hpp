// SPDX-License-Identifier: Apache-2.0
// What can be said of one FED buffer on its own: whether its size, headers and CRC are valid.
#pragma once

#include <cstddef>

#include <reko/core/detail/flat.hpp>
#include <reko/raw/detail/fed/fed_crc.hpp>
#include <reko/raw/fed_buffers.hpp>

namespace reko::detail {

struct FedChecks {
  /// What 96 channels with lengths of 16 bits can fill. It bounds the time of a buffer's wave.
  static constexpr Index max_bytes = (channels_in_fed << 16U) + 152;
  FedConfig config;
  FedBuffers<AnyMemory> input;
  FedFault* faults;
  AnyStatus status;

  [[nodiscard]] KOKKOS_FUNCTION Index fed_of(Index buffer) const {
    return static_cast<Index>(input.buffers.rows.fed_id[buffer]) - first_fed_id;
  }
  [[nodiscard]] KOKKOS_FUNCTION FedFrame frame(Index buffer) const {
    return {input.words.data() + input.buffers.rows.first_word[buffer], input.buffers.rows.bytes[buffer] / 8};
  }

  /// Collective, for one thread or one wave.
  template <class Team>
  [[nodiscard]] KOKKOS_FUNCTION FedFault check(const Team& team, Index buffer) const {
    const Row<FedBufferFields> row = input.buffers.rows.row(buffer);
    if (fed_of(buffer) >= fed_count) return FedFault::bad_fed_id;
    if (row.bytes < 24) return FedFault::too_short;
    if (row.bytes % 8 != 0 || row.bytes > max_bytes || std::size_t{row.first_word} + row.bytes / 8 > input.words.size())
      return FedFault::bad_size;
    const FedFrame own = frame(buffer);
    const FedFault fault = own.header_fault(row.fed_id);
    if (fault != FedFault::ok || !config.check_crc) return fault;
    return !own.has_link_crc_error() && crc_matches(team, own) ? FedFault::ok : FedFault::bad_crc;
  }
};

/// A GPU gives each buffer a wave. A CPU checks an event's buffers as it starts to walk them, which caches them.
struct CheckFedBuffers : FedChecks {
  static constexpr const char* label = "reko::fed_buffers::check";

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team, std::size_t buffer) const {
    if (!RowEvents{input.buffers.offsets.data(), status}.is_live(buffer)) return;
    const FedFault fault = check(team, static_cast<Index>(buffer));
    if (team.rank() == 0) faults[buffer] = fault;
  }
};

}  // namespace reko::detail
