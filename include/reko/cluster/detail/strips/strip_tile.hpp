// SPDX-License-Identifier: Apache-2.0
// A tile is some successive modules of one event, whose digis fit in a team's shared memory. These steps take its digis
// to candidates: chains of linked strips.
#pragma once

#include <cstddef>
#include <cstdint>

#include <reko/cluster/strip_clusters.hpp>
#include <reko/cluster/strip_conditions.hpp>
#include <reko/core/detail/loops.hpp>

namespace reko::detail {

/// A strip's key is its module's number in the tile, then strip_bits of its number in the module.
inline constexpr Index strip_bits = 11;
inline constexpr Index strip_mask = max_module_strips - 1;

/// A used digi's word is its key, a seed bit and its noise code.
inline constexpr Index key_shift = 13;
inline constexpr Index seed_bit = max_noise_code + 1;

/// What a thread of a team takes at once. Being odd, it keeps neighbouring threads in different banks of shared memory.
inline constexpr int digis_in_a_row = 7;

struct StripTile {
  static constexpr int max_digis = max_module_strips;
  static constexpr int max_modules = 256;
  static constexpr int rows = max_digis + 16;  // with room for a whole vector past the end

  Index words[rows];  ///< what a source loaded; after keep_used_digis(), those of the used digis
  std::uint8_t raw[rows];
  std::uint8_t gained[rows];
  std::uint16_t heads[rows];  ///< each candidate's first digi, then the number of digis
  Index first_strip[max_modules];
  std::uint16_t strips[max_modules];
  Index staged_at;
  Row<StripCountFields> counts;  ///< whole once the candidates are judged
};

/// The settings and conditions, as kernels read them.
struct StripRules {
  StripClusterConfig config;
  ConstColumns<StripModuleFields, AnyMemory> modules;
  Span<const std::uint16_t, AnyMemory> strips;
  const float* inverse_gains;
  int gain_shift;
  float noise_step;

  template <class Memory>
  KOKKOS_FUNCTION StripRules(const StripClusterConfig& settings, const StripConditions<Memory>& conditions)
      : config(settings),
        modules(conditions.modules),
        strips(conditions.strips),
        inverse_gains(conditions.inverse_gains.data()),
        gain_shift(Kokkos::countr_zero(conditions.strips_per_gain)),
        noise_step(conditions.noise_step) {}

  [[nodiscard]] KOKKOS_FUNCTION bool is_sound(Index module) const {
    return modules.strips[module] <= max_module_strips &&
           std::size_t{modules.first_strip[module]} + modules.strips[module] <= strips.size();
  }

  /// How many strips in a row are bad, of the `most` from `from` on in steps of `step`.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int bad_in_a_row(Index from, int step, int most) const {
    int count = 0;
    REKO_DETAIL_KEEP_LOOP
    while (count < most && strips[from + count * step] >= bad_strip) ++count;
    return count;
  }
};

struct ModuleRange {
  Index first;
  int count;
};

/// Collective.
template <class Team>
KOKKOS_FORCEINLINE_FUNCTION void load_modules(const Team& team, const StripRules& rules, ModuleRange modules,
                                              StripTile& tile) {
  team.barrier();
  for_each(team, modules.count, [&](int i) {
    tile.first_strip[i] = rules.modules.first_strip[modules.first + i];
    tile.strips[i] = rules.modules.strips[modules.first + i];
  });
  if (team.rank() == 0) tile.counts = {};
  team.barrier();
}

template <int W>
struct LoadedDigis {
  Words<W> key, adc, condition;
  Floats<W> inverse_gain;
};

/// Looks up the conditions of the tile's digis from `first` on, whose words are a key and then a byte of adc.
template <int W>
KOKKOS_FORCEINLINE_FUNCTION LoadedDigis<W> gather_digis(const StripRules& rules, const StripTile& tile, int first,
                                                        int count) {
  const Words<W> word =
      W == 1 ? load<W>(tile.words + lesser(first, count - 1)) : load_clamped<W>(tile.words + first, 0, count - first);
  const Words<W> key = word >> 8U;
  const auto strip =
      convert<Ints<W>>(gather<W>(tile.first_strip, convert<Ints<W>>(key >> strip_bits)) + (key & strip_mask));
  return {key, word & 0xFFU, convert<Words<W>>(gather<W>(rules.strips.data(), strip)),
          gather<W>(rules.inverse_gains, strip >> rules.gain_shift)};
}

/// Whether a count reaches the whole part of a threshold, which stops at 255.
template <int W>
KOKKOS_FORCEINLINE_FUNCTION auto reaches(Floats<W> adc, Floats<W> threshold) {
  return lesser(threshold, broadcast<W>(255.0F)) < adc + 1;
}

/// A count times the inverse gain, rounded and reduced to a byte. 254 and 255 stay.
template <int W>
KOKKOS_FORCEINLINE_FUNCTION Words<W> after_gain(Floats<W> adc, Floats<W> inverse_gain) {
  const Floats<W> scaled = rounded_product(adc, inverse_gain) + 0.5F;
  const Floats<W> small = lesser(greater(scaled, Floats<W>{}), broadcast<W>(254.0F));
  const Floats<W> reduced = scaled >= 1023 ? broadcast<W>(255.0F) : small;
  return convert<Words<W>>(convert<Ints<W>>(adc >= 254 ? adc : reduced));
}

/// Collective. Keeps the digis that are over the channel threshold on good strips, and applies their gain. Returns
/// their number. digis_at(first) gives the LoadedDigis of a pack.
template <class Team, class DigisAt>
KOKKOS_FORCEINLINE_FUNCTION int keep_used_digis(const Team& team, const StripRules& rules, int digis, StripTile& tile,
                                                const DigisAt& digis_at) {
  constexpr int W = Team::lanes;
  struct Judged {
    unsigned wanted;
    Words<W> word, amplitudes;
  };
  const float step = rules.noise_step, channel = rules.config.channel, seed = rules.config.seed;
  Index masked = 0;
  const auto judge = [&](int first) {
    const LoadedDigis<W> loaded = digis_at(first);
    const Words<W> code = loaded.condition & Index{max_noise_code};
    const auto adc = convert<Floats<W>>(convert<Ints<W>>(loaded.adc));
    const Floats<W> noise = step * convert<Floats<W>>(convert<Ints<W>>(code));
    const Words<W> word = loaded.key << key_shift | code;
    const unsigned good = lane_bits(loaded.condition < Index{bad_strip});
    const unsigned lost = lane_bits(loaded.adc != 0) & lane_bits(lane_numbers<W>() < digis - first) & ~good;
    masked += W == 1 ? lost : static_cast<Index>(Kokkos::Experimental::popcount_builtin(lost));
    return Judged{good & lane_bits(reaches<W>(adc, noise * channel)),
                  reaches<W>(adc, noise * seed) ? word | seed_bit : word,
                  loaded.adc | after_gain<W>(adc, loaded.inverse_gain) << 8U};
  };
  const int used = select_packs<digis_in_a_row>(team, digis, judge, [&](int place, const Judged& digi) {
    const Words<W> amplitudes = compressed<W>(digi.amplitudes, digi.wanted);
    store<W>(tile.words + place, compressed<W>(digi.word, digi.wanted));
    store_narrowed<W>(tile.raw + place, amplitudes, W);
    store_narrowed<W>(tile.gained + place, amplitudes >> 8U, W);
  });
  if (team.rank() == 0) tile.counts.digis = static_cast<Index>(digis);
  if (masked > 0) team.fetch_add(tile.counts.masked_digis, masked);
  return used;
}

struct Candidates {
  int count;
  Index strips;  ///< at least those of all together, gaps included
};

struct NoObserver {
  KOKKOS_FORCEINLINE_FUNCTION void add(const StripTile& /*tile*/, int /*first*/, int /*used*/, int /*place*/,
                                       unsigned /*heads*/) const {}
};

/// The strips between used digi i and the one before, if they are linked across a gap; or else 0. The gap must be from
/// 1 to the greater of max_holes and max_bad.
KOKKOS_FORCEINLINE_FUNCTION Index bridged_gap(const StripRules& rules, const StripTile& tile, int i) {
  const Index key = tile.words[i] >> key_shift, before = tile.words[i - 1] >> key_shift;
  if ((key ^ before) > strip_mask) return 0;
  const auto gap = static_cast<int>(key - before - 1);
  const Index left = tile.first_strip[before >> strip_bits] + (before & strip_mask);
  return gap <= rules.config.max_holes || rules.bad_in_a_row(left + 1, 1, gap) == gap ? gap : 0;
}

/// Collective, and ends with a barrier. Lists the used digis that are not linked to the one before. With vector lanes,
/// the observer learns of each pack of digis which lanes those are, and their place in the list.
template <class Team, class Observer>
KOKKOS_FORCEINLINE_FUNCTION Candidates find_candidates(const Team& team, const StripRules& rules, int used,
                                                       StripTile& tile, Observer&& observer) {
  using Kokkos::Experimental::countr_zero_builtin;
  using Kokkos::Experimental::popcount_builtin;
  constexpr int W = Team::lanes, run = Team::alone ? W : digis_in_a_row;
  constexpr Index one_gap = 2 * StripTile::max_digis;
  const auto widest = static_cast<Index>(greater(rules.config.max_holes, rules.config.max_bad));
  Index total = 0;
  for_each_in_step(team, (used + run - 1) / run, [&](int group, bool exists) {
    const int first = group * run;
    unsigned heads = 0;
    Index gaps = 0;
    if (exists) {
      unsigned near = 0;
      REKO_DETAIL_UNROLL
      for (int k = 0; k < run; k += W) {
        const Words<W> key = load<W>(tile.words + first + k) >> key_shift;
        const Words<W> before =
            k == 0 ? load_clamped<W>(tile.words, first - 1, used) : load<W>(tile.words + first + k - 1);
        const Words<W> gap = key - (before >> key_shift) - 1;
        heads |= (lane_bits(gap != 0) | lane_bits((key & strip_mask) == 0)) << k;
        near |= lane_bits(gap - 1 < widest) << k;
      }
      const unsigned live = (1U << lesser(used - first, int{run})) - 1;  // the others are stale
      heads &= live;
      for (near &= live; near != 0; near &= near - 1) {
        const Index gap = bridged_gap(rules, tile, first + countr_zero_builtin(near));
        heads ^= gap > 0 ? near & -near : 0;
        gaps += gap;
      }
    }
    auto place = static_cast<int>(team.prefix(gaps * one_gap + popcount_builtin(heads), total) % one_gap);
    if constexpr (W > 1) {
      observer.add(tile, first, used, place, heads);
      store_narrowed<W>(tile.heads + place, compressed<W>(convert<Words<W>>(lane_numbers<W>() + first), heads), W);
    } else {
      REKO_DETAIL_UNROLL
      for (int k = 0; k < run; ++k) {
        if ((heads >> k & 1U) != 0) tile.heads[place++] = static_cast<std::uint16_t>(first + k);
      }
    }
  });
  if (team.rank() == 0) tile.heads[total % one_gap] = static_cast<std::uint16_t>(used);
  team.barrier();
  return {static_cast<int>(total % one_gap), used + total / one_gap};
}

}  // namespace reko::detail
