// SPDX-License-Identifier: Apache-2.0
// From a tile's candidates to its clusters.
#pragma once

#include <cstdint>

#include <reko/cluster/detail/strips/strip_tile.hpp>
#include <reko/cluster/strip_clusters.hpp>

namespace reko::detail {

template <int W>
struct TileClusters {
  Words<W> key;   ///< of the first strip
  Words<W> size;  ///< 0 if the candidate is dropped
  Words<W> charge;
  Floats<W> barycentre;
};
using TileCluster = TileClusters<1>;

struct CandidateSums {
  bool significant;  ///< it has a seed, and passes the cluster threshold
  Index charge;
  Index moment;  ///< of the charge about the first strip
};

/// Over digis [begin, end). The noise is added up in float, in the order of the strips: this defines the result.
KOKKOS_FORCEINLINE_FUNCTION CandidateSums sum_candidate(const StripRules& rules, const StripTile& tile, int begin,
                                                        int end) {
  Index seeds = 0, counts = 0, charge = 0, moment = 0;
  float variance = 0;
#if defined(__CUDA_ARCH__)  // clang 19 cannot unroll this loop for HIP, and warns
  REKO_DETAIL_UNROLL_BY_4
#endif
  for (int i = begin; i < end; ++i) {
    const Index word = tile.words[i];
    const float noise = rules.noise_step * static_cast<float>(static_cast<int>(word & max_noise_code));
    variance += rounded_product(noise, noise);
    seeds |= word;
    counts += tile.raw[i];
    charge += tile.gained[i];
    moment += (word >> key_shift) * tile.gained[i];
  }
  const auto signal = static_cast<float>(static_cast<int>(counts));
  return {(seeds & seed_bit) != 0 && variance * (rules.config.cluster * rules.config.cluster) <= signal * signal,
          charge, moment - charge * (tile.words[begin] >> key_shift)};
}

template <int W>
KOKKOS_FORCEINLINE_FUNCTION Floats<W> barycentre_of(Words<W> key, Words<W> size, Words<W> charge, Words<W> moment) {
  const auto real = [](const Words<W>& value) { return convert<Floats<W>>(convert<Ints<W>>(value)); };
  const Floats<W> first = real(key & strip_mask);
  return charge > 0 ? first + real(moment) / real(greater(charge, broadcast<W>(1U))) + 0.5F : first + 0.5F * real(size);
}

/// Applies the cuts to the candidate of digis [begin, end), counts what they drop, and appends adjoining bad strips.
template <class Team>
KOKKOS_FORCEINLINE_FUNCTION TileCluster judge_candidate(const Team& team, const StripRules& rules, Index first_module,
                                                        StripTile& tile, int begin, int end) {
  const StripClusterConfig& config = rules.config;
  CandidateSums sums = sum_candidate(rules, tile, begin, end);
  Index key = tile.words[begin] >> key_shift;
  Index size = (tile.words[end - 1] >> key_shift) - key + 1;
  const Index module = key >> strip_bits;
  bool kept = sums.significant && size <= static_cast<Index>(config.max_size);
  if (config.min_charge > 0) {
    const float inverse_thickness = 1.0F / rules.modules.thickness[first_module + module];
    kept = kept && static_cast<float>(sums.charge) * inverse_thickness > config.min_charge;
  }
  if (sums.significant && !kept) {
    team.fetch_add(size > static_cast<Index>(config.max_size) ? tile.counts.wide_clusters : tile.counts.faint_clusters,
                   Index{1});
  }
  if (config.max_adjacent_bad > 0 && kept) {
    const Index strip = key & strip_mask;
    const Index own = tile.first_strip[module] + strip;
    const auto capacity = static_cast<int>(tile.strips[module] - strip - size);
    const Index left = rules.bad_in_a_row(own - 1, -1, lesser(config.max_adjacent_bad, static_cast<int>(strip)));
    size += left + rules.bad_in_a_row(own + size, 1, lesser(config.max_adjacent_bad, capacity));
    key -= left;
    sums.moment += left * sums.charge;
  }
  return {key, kept ? size : 0, sums.charge, barycentre_of<1>(key, size, sums.charge, sums.moment)};
}

/// Of the `size` strips from `key` on. Zeros stand in gaps and on appended strips.
KOKKOS_FORCEINLINE_FUNCTION void write_amplitudes(const StripTile& tile, int begin, int end, Index key, Index size,
                                                  std::uint8_t* amplitudes) {
  if (size == static_cast<Index>(end - begin)) {
    REKO_DETAIL_UNROLL_BY_4
    for (Index k = 0; k < size; ++k) amplitudes[k] = tile.gained[begin + k];
    return;
  }
  REKO_DETAIL_KEEP_LOOP
  for (Index k = 0; k < size; ++k) amplitudes[k] = 0;
  REKO_DETAIL_UNROLL_BY_2
  for (int i = begin; i < end; ++i) amplitudes[(tile.words[i] >> key_shift) - key] = tile.gained[i];
}

struct TileTotals {
  Index clusters;
  Index amplitudes;
};

/// Writes a tile's clusters to the output, as far as they fit.
struct FinalClusters {
  Columns<StripClusterFields, AnyMemory> rows;
  Span<std::uint8_t, AnyMemory> amplitudes;
  Index first_module;
  Index first_amplitude;

  KOKKOS_FORCEINLINE_FUNCTION void put(const StripTile& tile, int begin, int end, const TileCluster& cluster,
                                       TileTotals before) const {
    const Index amplitude = first_amplitude + before.amplitudes;
    if (before.clusters >= rows.size() || amplitude + cluster.size > amplitudes.size()) return;
    rows.set_row(before.clusters,
                 {first_module + (cluster.key >> strip_bits), static_cast<std::uint16_t>(cluster.key & strip_mask),
                  static_cast<std::uint16_t>(cluster.size), cluster.charge, cluster.barycentre, amplitude});
    write_amplitudes(tile, begin, end, cluster.key, cluster.size, amplitudes.data() + amplitude);
  }
};

/// Collective. put(first digi, end digi, cluster, totals before it) for each candidate that is kept.
template <class Team, class Put>
KOKKOS_FORCEINLINE_FUNCTION TileTotals emit_clusters(const Team& team, const StripRules& rules, Index first_module,
                                                     StripTile& tile, int candidates, const Put& put) {
  constexpr Index one_cluster = 1U << 20U;  // more than the amplitudes of a tile, which count no strip over twice
  Index total = 0;
  for_each_in_step(team, candidates, [&](int i, bool exists) {
    const int begin = exists ? tile.heads[i] : 0, end = exists ? tile.heads[i + 1] : 0;
    const TileCluster cluster = exists ? judge_candidate(team, rules, first_module, tile, begin, end) : TileCluster{};
    const Index before = team.prefix(cluster.size > 0 ? one_cluster + cluster.size : 0, total);
    if (cluster.size > 0) put(begin, end, cluster, TileTotals{before / one_cluster, before % one_cluster});
  });
  return {total / one_cluster, total % one_cluster};
}

/// Collective. From a tile's used digis straight to the output.
template <class Team>
KOKKOS_FORCEINLINE_FUNCTION TileTotals write_clusters(const Team& team, const StripRules& rules, int used,
                                                      StripTile& tile, const FinalClusters& to) {
  const int candidates = find_candidates(team, rules, used, tile, NoObserver{}).count;
  return emit_clusters(team, rules, to.first_module, tile, candidates,
                       [&](int begin, int end, const TileCluster& cluster, TileTotals before) {
                         to.put(tile, begin, end, cluster, before);
                       });
}

}  // namespace reko::detail
