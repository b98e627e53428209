// SPDX-License-Identifier: Apache-2.0
// The candidates of a tile, a vector at a time, for one thread. Differences of running integer sums spare it a
// mispredicted loop for each candidate. Only those within rounding of the cluster threshold are walked in float, so the
// clusters are those of emit_clusters().
#pragma once

#include <cstdint>
#include <cstring>

#include <reko/cluster/detail/strips/strip_staging.hpp>

namespace reko::detail {

/// Appends no bad strips.
template <int W>
class CandidatePacks {
 public:
  /// For each pack of used digis in turn: the arguments of find_candidates()' observer.
  KOKKOS_FORCEINLINE_FUNCTION void add(const StripTile& tile, int first, int used, int place, unsigned heads) {
    const auto exists = lane_numbers<W>() < used - first;
    const Words<W> word = exists ? load<W>(tile.words + first) : Words<W>{};
    const Words<W> raw = exists ? load_widened<W>(tile.raw + first, W) : Words<W>{};
    const Words<W> gained = exists ? load_widened<W>(tile.gained + first, W) : Words<W>{};
    const Words<W> code = word & Index{max_noise_code};
    const Words<W> values[sums] = {raw | (word & seed_bit) * (one_seed / seed_bit), gained,
                                   gained * (word >> key_shift), code * code};
    for (int k = 0; k < sums; ++k) {
      const Words<W> through = running_sums<W>(values[k]) + totals_[k];
      store<W>(before_[k] + place, compressed<W>(through - values[k], heads));
      totals_[k] = lane(through, W - 1);
    }
    store<W>(first_key_ + place, compressed<W>(word >> key_shift, heads));
    store<W>(previous_key_ + place, compressed<W>(load_clamped<W>(tile.words, first - 1, used) >> key_shift, heads));
  }

  KOKKOS_FORCEINLINE_FUNCTION TileTotals stage(const StripRules& rules, Index first_module, StripTile& tile, int used,
                                               int candidates, const StagedClusters staged) {
    if (candidates == 0) return {0, 0};
    for (int k = 0; k < sums; ++k) before_[k][candidates] = totals_[k];
    previous_key_[candidates] = tile.words[used - 1] >> key_shift;
    TileTotals totals{0, 0};
    for (int first = 0; first < candidates; first += W) {
      const Words<W> begin = load_widened<W>(tile.heads + first, W);
      const Words<W> digis = load_widened<W>(tile.heads + first + 1, W) - begin;
      const TileClusters<W> all = judge(rules, first_module, tile, first, candidates, digis);
      const unsigned kept = lane_bits(all.size > 0);
      const int count = Kokkos::Experimental::popcount_builtin(kept);
      if (count == 0) continue;
      const Words<W> through = running_sums<W>(all.size) + totals.amplitudes;
      const Words<W> amplitude = through - all.size;
      staged.put<W>(totals.clusters, count,
                    {compressed<W>(all.key, kept), compressed<W>(all.size, kept), compressed<W>(all.charge, kept),
                     same_bits<Floats<W>>(compressed<W>(same_bits<Words<W>>(all.barycentre), kept))},
                    compressed<W>(amplitude, kept));
      totals = {totals.clusters + count, lane(through, W - 1)};

      // Each lane copies too much, which later ones overwrite. Then the wide ones, and those with gaps, are mended.
      constexpr Index copied = StagedClusters::spare_amplitudes;
      Index from[W], to[W];
      store<W>(from, all.size > 0 ? begin : Words<W>{});
      store<W>(to, amplitude);
      for (int i = 0; i < W; ++i) memcpy(staged.amplitudes() + to[i], tile.gained + from[i], copied);
      for_each_lane(all.size > lesser(digis, broadcast<W>(copied)), [&](int i) {
        write_amplitudes(tile, tile.heads[first + i], tile.heads[first + i + 1], lane(all.key, i), lane(all.size, i),
                         staged.amplitudes() + to[i]);
      });
    }
    return totals;
  }

 private:
  enum : std::uint8_t { signals, charges, moments, squared_codes, sums };  // the last two may wrap
  static constexpr Index one_seed = 1U << 20U;                             // above the raw counts

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION TileClusters<W> judge(const StripRules& rules, Index first_module,
                                                                  StripTile& tile, int first, int candidates,
                                                                  const Words<W>& digis) const {
    constexpr float rounding = 1e-4F;  // three times what this many float additions can lose
    constexpr Index max_summed = 255;  // squared codes in a word
    const StripClusterConfig& config = rules.config;
    const auto exists = lane_numbers<W>() < candidates - first;
    const auto sum = [&](int k) { return load<W>(before_[k] + first + 1) - load<W>(before_[k] + first); };
    const auto real = [](const Words<W>& value) { return convert<Floats<W>>(convert<Ints<W>>(value)); };
    const Words<W> key = exists ? load<W>(first_key_ + first) : Words<W>{};
    const Words<W> size = load<W>(previous_key_ + first + 1) - key + 1;
    const Words<W> charge = sum(charges);
    const Floats<W> signal = real(sum(signals) % one_seed);
    const float scale = config.cluster * rules.noise_step;
    const Floats<W> limit = scale * scale * convert<Floats<W>>(sum(squared_codes));
    const Floats<W> margin = signal * signal - limit;

    auto kept = exists && sum(signals) >= one_seed;
    const auto is_clear = magnitude(margin) > rounding * limit && signal > 0 && digis <= max_summed;
    const auto to_walk = kept && !is_clear;
    kept = kept && margin > 0;
    for_each_lane(to_walk, [&](int i) {
      const bool passes = sum_candidate(rules, tile, tile.heads[first + i], tile.heads[first + i + 1]).significant;
      kept = lane_numbers<W>() == i ? broadcast<W>(passes ? -1 : 0) : kept;
    });
    const auto cut = [&](const auto& passes, Index& count) {
      count += static_cast<Index>(Kokkos::Experimental::popcount_builtin(lane_bits(kept) & ~lane_bits(passes)));
      kept = kept && passes;
    };
    cut(size <= static_cast<Index>(config.max_size), tile.counts.wide_clusters);
    if (config.min_charge > 0) {
      const Floats<W> thickness =
          gather<W>(rules.modules.thickness + first_module, convert<Ints<W>>(key >> strip_bits));
      cut(real(charge) * (1.0F / thickness) > config.min_charge, tile.counts.faint_clusters);
    }
    return {key, kept ? size : Words<W>{}, charge, barycentre_of<W>(key, size, charge, sum(moments) - charge * key)};
  }

  Index totals_[sums]{};
  Index before_[sums][StripTile::rows + 1];  ///< each candidate
  Index first_key_[StripTile::rows];
  Index previous_key_[StripTile::rows + 1];  ///< the last of the candidate before
};

}  // namespace reko::detail
