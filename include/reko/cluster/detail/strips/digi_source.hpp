// SPDX-License-Identifier: Apache-2.0
// Where a tile's digis come from. A source has
//   max_digis(rules, event, module)         a bound on a module's digis, or damaged_input; called once for each
//   load(team, rules, event, modules, tile)  collective: fills the tile with its used digis, and returns their number
//                                            or damaged_input
//   quiet()                                  the same source for a second visit, which counts no faults
#pragma once

#include <cstddef>
#include <cstdint>

#include <reko/cluster/detail/strips/strip_tile.hpp>
#include <reko/core/ragged.hpp>
#include <reko/raw/strip_digis.hpp>

namespace reko::detail {

inline constexpr int damaged_input = -1;

template <class Team>
KOKKOS_FORCEINLINE_FUNCTION int keep_used_digis(const Team& team, const StripRules& rules, int digis, StripTile& tile) {
  return keep_used_digis(team, rules, digis, tile,
                         [&](int first) { return gather_digis<Team::lanes>(rules, tile, first, digis); });
}

/// load_digis() for one thread with lanes. It copies the conditions module by module, which is faster than a gather.
template <int W>
KOKKOS_FORCEINLINE_FUNCTION int load_digi_packs(const StripRules& rules, const Index* offsets, int modules,
                                                const StripDigiFields<ConstPointer> digis, StripTile& tile) {
  const Index first = offsets[0];
  const auto count = static_cast<int>(offsets[modules] - first);
  std::uint16_t conditions[StripTile::rows];
  float gains[StripTile::rows];
  Ints<W> damaged{};
  for (int module = 0; module < modules; ++module) {
    const Index first_strip = tile.first_strip[module], last = tile.strips[module] - 1U;
    const auto end = static_cast<int>(offsets[module + 1] - first);
    // Lanes past the module's end write rows that the next module writes again.
    for (auto i = static_cast<int>(offsets[module] - first); i < end; i += W) {
      const Words<W> strip = load_widened<W>(digis.strip + first + i, count - i);
      const Words<W> adc = load_widened<W>(digis.adc + first + i, count - i);
      damaged |= strip > last && lane_numbers<W>() < end - i;
      store<W>(tile.words + i, static_cast<Index>(module) << strip_bits | strip);
      store_narrowed<W>(tile.raw + i,
                        adc < 1023 ? (adc == 255 ? adc : lesser(adc, broadcast<W>(254U))) : broadcast<W>(255U), W);
      Index places[W];
      store<W>(places, first_strip + lesser(strip, broadcast<W>(last)));
      REKO_DETAIL_UNROLL
      for (int k = 0; k < W; ++k) {
        conditions[i + k] = rules.strips.data()[places[k]];
        gains[i + k] = rules.inverse_gains[places[k] >> rules.gain_shift];
      }
    }
  }
  const Solo<W> team;
  const bool unordered = any_of(team, count - 1, [&](int i) { return tile.words[i] >= tile.words[i + 1]; });
  if (unordered || any_lane(damaged)) return damaged_input;
  return keep_used_digis(team, rules, count, tile, [&](int i) {
    return LoadedDigis<W>{load<W>(tile.words + i), load_widened<W>(tile.raw + i, W), load_widened<W>(conditions + i, W),
                          load<W>(gains + i)};
  });
}

/// Collective. Module i of the tile has digis [offsets[i], offsets[i + 1]), and no more than it has strips.
template <class Team>
KOKKOS_FORCEINLINE_FUNCTION int load_digis(const Team& team, const StripRules& rules, const Index* offsets, int modules,
                                           const StripDigiFields<ConstPointer> digis, StripTile& tile) {
  if constexpr (Team::lanes > 1) return load_digi_packs<Team::lanes>(rules, offsets, modules, digis, tile);
  const Index first = offsets[0];
  const auto count = static_cast<int>(offsets[modules] - first);
  int damaged = 0;
  for_each(team, (count + digis_in_a_row - 1) / digis_in_a_row, [&](int group) {
    const Index begin = first + group * digis_in_a_row, last = first + count - 1;
    Index strips[digis_in_a_row], adcs[digis_in_a_row];
    REKO_DETAIL_UNROLL
    for (Index k = 0; k < digis_in_a_row; ++k) {
      strips[k] = digis.strip[begin + lesser(k, last - begin)];
      adcs[k] = digis.adc[begin + lesser(k, last - begin)];
    }
    Index module = count_below(offsets + 1, modules, begin + 1), module_end = offsets[module + 1];
    REKO_DETAIL_UNROLL
    for (Index k = 0; k < digis_in_a_row; ++k) {
      if (k > last - begin) break;
      REKO_DETAIL_KEEP_LOOP
      while (begin + k >= module_end) module_end = offsets[++module + 1];
      damaged |= strips[k] >= tile.strips[module] ? 1 : 0;
      const Index adc = adcs[k] <= 255 ? adcs[k] : (adcs[k] < 1023 ? 254 : 255);
      tile.words[begin + k - first] = (module << strip_bits | strips[k]) << 8U | adc;
    }
  });
  team.barrier();
  for_each(team, count - 1, [&](int i) { damaged |= tile.words[i] >> 8U >= tile.words[i + 1] >> 8U ? 1 : 0; });
  return any_thread(team, damaged != 0) ? damaged_input : keep_used_digis(team, rules, count, tile);
}

struct DigiSource {
  ConstRagged<StripDigiFields, AnyMemory> digis;

  [[nodiscard]] KOKKOS_FUNCTION int max_digis(const StripRules& rules, std::size_t event, Index module) const {
    const Index* offsets = digis.offsets.data() + event * rules.modules.size() + module;
    const bool valid = offsets[0] <= offsets[1] && offsets[1] <= digis.rows.size() &&
                       offsets[1] - offsets[0] <= rules.modules.strips[module];
    return valid ? static_cast<int>(offsets[1] - offsets[0]) : damaged_input;
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION int load(const Team& team, const StripRules& rules, std::size_t event,
                                       ModuleRange modules, StripTile& tile) const {
    const Index* offsets = digis.offsets.data() + event * rules.modules.size() + modules.first;
    return load_digis(team, rules, offsets, modules.count, digis.rows, tile);
  }

  [[nodiscard]] DigiSource quiet() const { return *this; }
};

}  // namespace reko::detail
