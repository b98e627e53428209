// SPDX-License-Identifier: Apache-2.0
// FED channels as a source of one thread's tile: see digi_source.hpp. It checks a channel's runs as it loads them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include <reko/cluster/detail/strips/digi_source.hpp>
#include <reko/raw/detail/fed/fed_walk.hpp>

namespace reko::detail {

/// Needs conditions with a gain for each 128 strips.
struct FedSource {
  static constexpr Index strips_per_gain = 128;
  FedChannels channels;
  bool counts_faults = true;

  [[nodiscard]] KOKKOS_FUNCTION int max_digis(const StripRules& rules, std::size_t event, Index module) const {
    int digis = 0;
    for (Index pair = 0; pair < fed_channels_in_module; ++pair) {
      const FedChannel own = channel(event, module, pair, rules.modules.strips[module]);
      channels.count(event, own.fault);
      digis += lesser(int{own.bytes}, int{strips_in_fed_channel});
    }
    return digis;
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION int load(const Team& team, const StripRules& rules, std::size_t event,
                                       ModuleRange modules, StripTile& tile) const {
    static_assert(Team::alone);
    if constexpr (Team::lanes > 1) {
      ChannelList list;
      if (list_channels(rules, event, modules, tile, list)) return load_by_piece(team, rules, event, list, tile);
    }
    return load_by_channel(team, rules, event, modules, tile);
  }

  [[nodiscard]] FedSource quiet() const { return {channels, false}; }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION FedChannel channel(std::size_t event, Index module, Index pair,
                                                               Index strips) const {
    const std::size_t entry = std::size_t{module} * fed_channels_in_module + pair;
    if ((pair + 1) * strips_in_fed_channel <= strips) return channels.at(event, entry);
    return dropped_channel(channels.cabling[entry] == no_fed_channel ? FedFault::ok : FedFault::bad_cabling);
  }

  /// For any layout.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION int load_by_channel(const Team& team, const StripRules& rules, std::size_t event,
                                                  ModuleRange modules, StripTile& tile) const {
    Index digis = 0;
    for (Index module = 0; module < static_cast<Index>(modules.count); ++module) {
      for (Index pair = 0; pair < fed_channels_in_module; ++pair) {
        const FedChannel own = channel(event, modules.first + module, pair, tile.strips[module]);
        const FedBytes at = channels.bytes(own);
        const Index first_key = (module << strip_bits) + pair * strips_in_fed_channel;
        Index place = digis;
        const FedFault fault = for_each_run(at, own, [&](Index strip, Index count, Index byte) {
          copy_run<8>(at, own.samples(), byte, count, first_key + strip, tile.words + place);
          place += count;
        });
        if (fault == FedFault::ok) digis = place;
        if (counts_faults) channels.count(event, fault);
      }
    }
    return keep_used_digis(team, rules, static_cast<int>(digis), tile);
  }

  // For what CMS writes today, plain bytes in S-link order, one thread takes three passes, each of which asks for the
  // memory that the next will read. It lists the channels, cuts their runs into pieces, and copies those with their
  // conditions, so that nothing has to be gathered.

  static constexpr std::uint8_t plain_layout = 7;

  struct ChannelList {
    static constexpr int rows = StripTile::max_modules * fed_channels_in_module;
    FedChannel channels[rows];
    Index first_keys[rows];
    int count;
  };

  struct Piece {
    Index byte;
    Index key_and_count;
  };

  /// Those that have bytes. Returns false if one has another layout.
  KOKKOS_FORCEINLINE_FUNCTION bool list_channels(const StripRules& rules, std::size_t event, ModuleRange modules,
                                                 const StripTile& tile, ChannelList& list) const {
    const std::size_t next_tile = modules.first + modules.count;
    const std::size_t ahead = lesser(next_tile + modules.count, rules.modules.size());
    for (std::size_t module = next_tile; module < ahead; ++module) {
      const Index number = lesser(Index{channels.cabling[module * fed_channels_in_module]}, fed_channel_count - 1);
      prefetch(Solo<>{}, channels.table + event * fed_channel_count + number, 1);
    }
    int count = 0;
    Index other_layouts = 0;
    for (Index module = 0; module < static_cast<Index>(modules.count); ++module) {
      for (Index pair = 0; pair < fed_channels_in_module; ++pair) {
        const FedChannel own = channel(event, modules.first + module, pair, tile.strips[module]);
        list.channels[count] = own;
        list.first_keys[count] = (module << strip_bits) + pair * strips_in_fed_channel;
        prefetch(Solo<>{}, channels.words + own.first_byte / 8, 1);
        prefetch(Solo<>{}, channels.words + (own.first_byte + own.bytes) / 8, 1);
        other_layouts |= Index{own.bytes} * (own.layout ^ plain_layout);
        count += own.bytes > 0 ? 1 : 0;
      }
    }
    list.count = count;
    return other_layouts == 0;
  }

  /// Returns the end of the pieces.
  KOKKOS_FORCEINLINE_FUNCTION Piece* cut_runs(const StripRules& rules, std::size_t event, const ChannelList& list,
                                              const StripTile& tile, Piece* pieces) const {
    const FedBytes at{channels.words, plain_layout};
    for (int i = 0, listed = list.count; i < listed; ++i) {
      const Index first_key = list.first_keys[i];
      const std::uint16_t* strips =
          rules.strips.data() + tile.first_strip[first_key >> strip_bits] + (first_key & strip_mask);
      const FedChannel own{list.channels[i].first_byte, list.channels[i].bytes, plain_layout, FedFault::ok};
      Piece* next = pieces;
      const FedFault fault = for_each_run(at, own, [&](Index strip, Index count, Index byte) {
        prefetch(Solo<>{}, strips + strip, 1);
        for (; count > piece_strips; count -= piece_strips, strip += piece_strips, byte += piece_strips) {
          *next++ = {byte, (first_key + strip) << 4U | piece_strips};
        }
        if (count > 0) *next++ = {byte, (first_key + strip) << 4U | count};
      });
      if (fault == FedFault::ok) pieces = next;
      if (counts_faults) channels.count(event, fault);
    }
    return pieces;
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION int load_by_piece(const Team& team, const StripRules& rules, std::size_t event,
                                                const ChannelList& list, StripTile& tile) const {
    constexpr int W = Team::lanes;
    constexpr int lanes = W < 8 ? W : 8;
    Piece pieces[StripTile::rows];
    const Piece* const end = cut_runs(rules, event, list, tile, pieces);

    std::uint16_t conditions[StripTile::rows];
    float gains[StripTile::rows];
    const FedBytes at{channels.words, plain_layout};
    const std::uint16_t* const strips = rules.strips.data();
    const float* const inverse_gains = rules.inverse_gains;
    const std::size_t all_strips = rules.strips.size();
    std::size_t digis = 0;
    for (const Piece* piece = pieces; piece < end; ++piece) {
      const Index count = piece->key_and_count & 0xFU, key = piece->key_and_count >> 4U;
      const Index strip = tile.first_strip[key >> strip_bits] + (key & strip_mask);
      const std::uint64_t samples = at.eight(piece->byte);
      const auto gain = broadcast<lanes>(inverse_gains[strip / strips_per_gain]);
      for (Index i = 0; i < piece_strips; i += lanes) {
        store<lanes>(tile.words + digis + i, convert<Words<lanes>>(lane_numbers<lanes>()) + (key + i));
        store<lanes>(gains + digis + i, gain);
      }
      memcpy(tile.raw + digis, &samples, piece_strips);
      if (strip % strips_per_gain + count <= strips_per_gain && strip + piece_strips <= all_strips) {
        memcpy(conditions + digis, strips + strip, sizeof(std::uint16_t) * piece_strips);
      } else {
        for (Index i = 0; i < count; ++i) {
          conditions[digis + i] = strips[strip + i];
          gains[digis + i] = inverse_gains[(strip + i) / strips_per_gain];
        }
      }
      digis += count;
    }
    return keep_used_digis(team, rules, static_cast<int>(digis), tile, [&](int first) {
      return LoadedDigis<W>{detail::load<W>(tile.words + first), load_widened<W>(tile.raw + first, W),
                            load_widened<W>(conditions + first, W), detail::load<W>(gains + first)};
    });
  }
};

}  // namespace reko::detail
