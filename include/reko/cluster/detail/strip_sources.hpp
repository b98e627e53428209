// SPDX-License-Identifier: Apache-2.0
// Where a tile's digis come from. A source has
//   most_digis(rules, event, module)         a bound on a module's digis, or damaged_input; called once for each
//   load(crew, rules, event, modules, tile)  collective: fills the tile with its used digis, and returns their number
//                                            or damaged_input
//   quiet()                                  the same source for a second visit, which counts no faults
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include <reko/cluster/detail/strip_tile.hpp>
#include <reko/raw/detail/fed_walk.hpp>
#include <reko/raw/strip_digis.hpp>

namespace reko::detail {

inline constexpr int damaged_input = -1;

template <class Crew>
KOKKOS_FORCEINLINE_FUNCTION int keep_used_digis(const Crew& crew, const StripRules& rules, int digis, StripTile& tile) {
  return keep_used_digis(crew, rules, digis, tile,
                         [&](int first) { return gather_conditions<Crew::lanes>(rules, tile, first, digis); });
}

/// The number of values[0, count) that are below `limit`, if they rise. Has no branch on the values.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION Index count_below(const T* values, Index count, T limit) {
  if (count == 0) return 0;
  Index first = 0;
  for (; count > 1; count -= count / 2) first += values[first + count / 2 - 1] < limit ? count / 2 : 0;
  return first + (values[first] < limit ? 1 : 0);
}

/// Collective. Module i of the tile has digis [offsets[i], offsets[i + 1]), and no more than it has strips.
template <class Crew>
KOKKOS_FORCEINLINE_FUNCTION int load_digis(const Crew& crew, const StripRules& rules, const Index* offsets, int modules,
                                           const StripDigiFields<ConstPointer> digis, StripTile& tile) {
  const Index first = offsets[0];
  const auto count = static_cast<int>(offsets[modules] - first);
  int damaged = 0;
  const auto load_one = [&](Index module, Index digi) {
    const Index strip = digis.strip[digi], adc = digis.adc[digi];
    damaged |= strip >= tile.strips[module] ? 1 : 0;
    tile.words[digi - first] = module << strip_bits | strip;
    tile.raw[digi - first] = static_cast<std::uint8_t>(adc <= 255 ? adc : (adc < 1023 ? 254 : 255));
  };
  if constexpr (Crew::alone) {
    for (int module = 0; module < modules; ++module) {
      for (Index digi = offsets[module], end = offsets[module + 1]; digi < end; ++digi) load_one(module, digi);
    }
  } else {
    for_each(crew, count, [&](int i) { load_one(count_below(offsets + 1, modules, first + i + 1), first + i); });
  }
  crew.barrier();
  for_each(crew, count - 1, [&](int i) { damaged |= tile.words[i] >= tile.words[i + 1] ? 1 : 0; });
  return any_thread(crew, damaged != 0) ? damaged_input : keep_used_digis(crew, rules, count, tile);
}

struct DigiSource {
  ConstRagged<StripDigiFields, AnyMemory> digis;

  [[nodiscard]] KOKKOS_FUNCTION int most_digis(const StripRules& rules, std::size_t event, Index module) const {
    const Index* offsets = digis.offsets.data() + event * rules.modules.size() + module;
    const bool sound = offsets[0] <= offsets[1] && offsets[1] <= digis.rows.size() &&
                       offsets[1] - offsets[0] <= rules.modules.strips[module];
    return sound ? static_cast<int>(offsets[1] - offsets[0]) : damaged_input;
  }

  template <class Crew>
  KOKKOS_FORCEINLINE_FUNCTION int load(const Crew& crew, const StripRules& rules, std::size_t event,
                                       ModuleRange modules, StripTile& tile) const {
    const Index* offsets = digis.offsets.data() + event * rules.modules.size() + modules.first;
    return load_digis(crew, rules, offsets, modules.count, digis.rows, tile);
  }

  [[nodiscard]] DigiSource quiet() const { return *this; }
};

/// Needs conditions with a gain for each 128 strips.
struct FedSource {
  static constexpr Index strips_per_gain = 128;
  FedChannels channels;
  bool counts_faults = true;

  [[nodiscard]] KOKKOS_FUNCTION int most_digis(const StripRules& rules, std::size_t event, Index module) const {
    int digis = 0;
    for (Index pair = 0; pair < fed_channels_in_module; ++pair) {
      const FedChannel own = channel(event, module, pair, rules.modules.strips[module]);
      channels.count(event, own.fault);
      digis += lesser(int{own.bytes}, int{strips_in_fed_channel});
    }
    return digis;
  }

  template <class Crew>
  KOKKOS_FORCEINLINE_FUNCTION int load(const Crew& crew, const StripRules& rules, std::size_t event,
                                       ModuleRange modules, StripTile& tile) const {
    if constexpr (Crew::alone) {
      return load_by_run(crew, rules, event, modules, tile);
    } else {
      return load_by_channel(crew, rules, event, modules, tile);
    }
  }

  [[nodiscard]] FedSource quiet() const { return {channels, false}; }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION FedChannel channel(std::size_t event, Index module, Index pair,
                                                               Index strips) const {
    const std::size_t entry = std::size_t{module} * fed_channels_in_module + pair;
    if ((pair + 1) * strips_in_fed_channel <= strips) return channels.at(event, entry);
    return dropped_channel(channels.cabling[entry] == no_fed_channel ? FedFault::ok : FedFault::bad_cabling);
  }

  /// A thread checks and counts a channel's runs, learns its place, and copies them.
  template <class Crew>
  KOKKOS_FORCEINLINE_FUNCTION int load_by_channel(const Crew& crew, const StripRules& rules, std::size_t event,
                                                  ModuleRange modules, StripTile& tile) const {
    Index digis = 0;
    for_each_in_step(crew, modules.count * fed_channels_in_module, [&](int i, bool exists) {
      const Index module = static_cast<Index>(i) / fed_channels_in_module, pair = i - module * fed_channels_in_module;
      const FedChannel own =
          exists ? channel(event, modules.first + module, pair, tile.strips[module]) : dropped_channel(FedFault::ok);
      const FedBytes at = channels.bytes(own);
      Index found = 0;
      const FedFault fault =
          for_each_run(at, own, [&](Index /*strip*/, Index count, Index /*byte*/) { found += count; });
      if (counts_faults) channels.count(event, fault);
      Index place = crew.prefix(fault == FedFault::ok ? found : 0, digis);
      if (fault != FedFault::ok) return;
      const Index first_key = (module << strip_bits) + pair * strips_in_fed_channel;
      for_each_run(at, own, [&](Index strip, Index count, Index byte) {
        for (Index k = 0; k < count; ++k, ++place) {
          tile.words[place] = first_key + strip + k;
          tile.raw[place] = static_cast<std::uint8_t>(at.byte_sample(own.samples(), byte, k));
        }
      });
    });
    crew.barrier();
    return keep_used_digis(crew, rules, static_cast<int>(digis), tile);
  }

  /// One thread copies eight strips of a run at a time, with their conditions, so that nothing has to be gathered.
  template <class Crew>
  KOKKOS_FORCEINLINE_FUNCTION int load_by_run(const Crew& crew, const StripRules& rules, std::size_t event,
                                              ModuleRange modules, StripTile& tile) const {
    constexpr int W = Crew::lanes;
    constexpr Index step = 8;
    std::uint16_t conditions[StripTile::rows];
    float gains[StripTile::rows];
    const std::uint16_t* const strips = rules.strips.data();
    const float* const inverse_gains = rules.inverse_gains;
    const std::size_t all_strips = rules.strips.size();
    std::size_t digis = 0;
    for (Index module = 0; module < static_cast<Index>(modules.count); ++module) {
      for (Index pair = 0; pair < fed_channels_in_module; ++pair) {
        const FedChannel own = channel(event, modules.first + module, pair, tile.strips[module]);
        const FedBytes at = channels.bytes(own);
        const Index first_key = (module << strip_bits) + pair * strips_in_fed_channel;
        const Index first_strip = tile.first_strip[module] + pair * strips_in_fed_channel;
        std::size_t place = digis;
        const FedFault fault = for_each_run(at, own, [&](Index strip, Index count, Index byte) {
          for (Index k = 0; k < count;) {
            const Index from = first_strip + strip + k;
            const Index taken = lesser(lesser(count - k, step), strips_per_gain - from % strips_per_gain);
            const float gain = inverse_gains[from / strips_per_gain];
            for (Index i = 0; i < step; ++i) tile.words[place + i] = first_key + strip + k + i;
            for (Index i = 0; i < step; ++i) gains[place + i] = gain;
            if (from + step <= all_strips && own.samples() == Samples::byte) {
              const std::uint64_t samples = at.eight(byte + k);
              memcpy(tile.raw + place, &samples, step);
              memcpy(conditions + place, strips + from, 2 * step);
            } else {
              for (Index i = 0; i < taken; ++i) {
                tile.raw[place + i] = static_cast<std::uint8_t>(at.byte_sample(own.samples(), byte, k + i));
                conditions[place + i] = strips[from + i];
              }
            }
            k += taken;
            place += taken;
          }
        });
        if (fault == FedFault::ok) digis = place;
        if (counts_faults) channels.count(event, fault);
      }
    }
    return keep_used_digis(crew, rules, static_cast<int>(digis), tile, [&](int first) {
      return DigiConditions<W>{load_widened<W>(conditions + first, W), detail::load<W>(gains + first)};
    });
  }
};

}  // namespace reko::detail
