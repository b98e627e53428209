// SPDX-License-Identifier: Apache-2.0
// FED channels as a source of a team's tile: see digi_source.hpp. A kernel of its own first checks and counts their
// runs. Then the plan fills the tiles well, and few of a team's threads wait for a walk along a channel.
#pragma once

#include <cstddef>
#include <cstdint>

#include <reko/cluster/detail/strips/fed_source.hpp>

namespace reko::detail {

/// It has no digis if it has a fault. A piece is up to piece_strips digis of a run.
struct alignas(8) CountedChannel {
  Index first_byte;
  Index digis : 12, pieces : 12, layout : 8;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION FedChannel place() const {
    return {first_byte, 0, static_cast<std::uint8_t>(layout), FedFault::ok};
  }
};

struct CountFedPieces {
  static constexpr const char* label = "reko::cluster_fed_buffers::count";
  FedSource source;
  ConstColumns<StripModuleFields, AnyMemory> modules;
  CountedChannel* counted;  ///< for each event and entry of the cabling
  AnyStatus status;

  KOKKOS_FUNCTION void operator()(std::size_t i) const {
    const std::size_t pairs = modules.size() * fed_channels_in_module, event = i / pairs;
    if (!is_ok(status, event)) return;
    const auto entry = static_cast<Index>(i - event * pairs);
    const Index module = entry / fed_channels_in_module;
    const FedChannel own = source.channel(event, module, entry % fed_channels_in_module, modules.strips[module]);
    const auto [digis, pieces] = source.channels.check(event, own);
    counted[i] = {own.first_byte, digis & 0xFFFU, pieces & 0xFFFU, own.layout};
  }
};

struct CountedFedSource {
  static constexpr Index byte_bits = 12;  // of a place in a channel
  const std::uint64_t* words;
  const CountedChannel* counted;

  [[nodiscard]] KOKKOS_FUNCTION int max_digis(const StripRules& rules, std::size_t event, Index module) const {
    const CountedChannel* own = channels_of(rules, event, module);
    return static_cast<int>(own[0].digis + own[1].digis + own[2].digis);
  }

  /// A thread lists a channel's pieces. Then a thread copies each piece, so that a wave does not wait for its longest
  /// channel. Until then a piece's first word has its key and its place in the channel.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION int load(const Team& team, const StripRules& rules, std::size_t event,
                                       ModuleRange modules, StripTile& tile) const {
    constexpr Index one_piece = 1U << 16U;
    const CountedChannel* const channels = channels_of(rules, event, modules.first);
    Index total = 0;
    for_each_in_step(team, modules.count * fed_channels_in_module, [&](int i, bool exists) {
      const CountedChannel own = exists ? channels[i] : CountedChannel{};
      const Index before = team.prefix(own.pieces * one_piece + own.digis, total);
      const Index module = static_cast<Index>(i) / fed_channels_in_module, pair = i - module * fed_channels_in_module;
      list_pieces(own, (module << strip_bits) + pair * strips_in_fed_channel, tile.heads + before / one_piece,
                  before % one_piece, tile);
    });
    const Index pieces = total / one_piece, digis = total % one_piece;
    if (team.rank() == 0) tile.heads[pieces] = static_cast<std::uint16_t>(digis);
    team.barrier();
    for_each(team, static_cast<int>(pieces), [&](int piece) {
      const Index place = tile.heads[piece], word = tile.words[place], key = word >> byte_bits;
      const FedChannel own =
          channels[(key >> strip_bits) * fed_channels_in_module + (key & strip_mask) / strips_in_fed_channel].place();
      // The bound changes nothing, but spares copy_run() its loop.
      const Index count = lesser(Index{tile.heads[piece + 1]} - place, Index{piece_strips});
      copy_run<8>({words, own.flip()}, own.samples(), own.first_byte + word % (1U << byte_bits), count, key,
                  tile.words + place);
    });
    team.barrier();
    return keep_used_digis(team, rules, static_cast<int>(digis), tile);
  }

  [[nodiscard]] CountedFedSource quiet() const { return *this; }

 private:
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION const CountedChannel* channels_of(const StripRules& rules,
                                                                              std::size_t event, Index module) const {
    return counted + (event * rules.modules.size() + module) * fed_channels_in_module;
  }

  /// For runs that have been checked. Each step takes a piece, so that a long run does not hold up the wave's other
  /// channels.
  KOKKOS_FORCEINLINE_FUNCTION void list_pieces(const CountedChannel& channel, Index first_key, std::uint16_t* head,
                                               Index place, StripTile& tile) const {
    const FedBytes at{words, channel.place().flip()};
    const Index end = place + channel.digis;
    Index byte = channel.first_byte, strip = 0, left = 0;
    const Index first_word = (first_key << byte_bits) - byte;
    REKO_DETAIL_KEEP_LOOP
    while (place < end) {
      if (left == 0) {
        strip = at[byte];
        left = at[byte + 1];
        byte += 2;
      }
      const Index count = lesser(left, Index{piece_strips});
      *head = static_cast<std::uint16_t>(place);
      tile.words[place] = first_word + (strip << byte_bits) + byte;
      head += count > 0 ? 1 : 0;
      place += count;
      left -= count;
      strip += piece_strips;
      byte += channel.place().bytes_of(count);
    }
  }
};

}  // namespace reko::detail
