// SPDX-License-Identifier: Apache-2.0
// From a tile's candidates to its clusters.
#pragma once

#include <cstdint>
#include <cstring>

#include <reko/cluster/detail/strip_tile.hpp>
#include <reko/cluster/strip_clusters.hpp>

namespace reko::detail {

struct TileCluster {
  Index key;   ///< of its first strip
  Index size;  ///< 0 if the candidate is dropped
  Index charge;
  float barycentre;
};

/// Applies the cuts to the candidate of digis [begin, end), and appends adjoining bad strips.
KOKKOS_FORCEINLINE_FUNCTION TileCluster judge_candidate(const StripRules& rules, Index first_module,
                                                        const StripTile& tile, int begin, int end) {
  const StripClusterConfig& config = rules.config;
  Index key = tile.words[begin] >> key_shift;
  Index last = 0, seeds = 0, counts = 0, charge = 0, moment = 0;
  float variance = 0;
  for (int i = begin; i < end; ++i) {
    const Index word = tile.words[i];
    const float noise = rules.noise_step * static_cast<float>(static_cast<int>(word & max_noise_code));
    variance += rounded_product(noise, noise);
    last = (word >> key_shift) - key;
    seeds |= word;
    counts += tile.raw[i];
    charge += tile.gained[i];
    moment += last * tile.gained[i];
  }
  const auto signal = static_cast<float>(static_cast<int>(counts));
  const auto weight = static_cast<float>(static_cast<int>(charge));
  const Index module = key >> strip_bits;
  bool kept = (seeds & seed_bit) != 0 && last < static_cast<Index>(config.max_size) &&
              variance * (config.cluster * config.cluster) <= signal * signal;
  if (config.min_charge > 0) {
    kept = kept && weight * (1.0F / rules.modules.thickness[first_module + module]) > config.min_charge;
  }
  Index size = last + 1;
  if (config.max_adjacent_bad > 0 && kept) {
    const Index strip = key & strip_mask;
    const Index own = tile.first_strip[module] + strip;
    const auto room = static_cast<int>(tile.strips[module] - strip - size);
    const Index left = rules.bad_in_a_row(own - 1, -1, lesser(config.max_adjacent_bad, static_cast<int>(strip)));
    size += left + rules.bad_in_a_row(own + size, 1, lesser(config.max_adjacent_bad, room));
    key -= left;
    moment += left * charge;
  }
  const auto first = static_cast<float>(static_cast<int>(key & strip_mask));
  const float barycentre = charge > 0 ? first + static_cast<float>(static_cast<int>(moment)) / weight + 0.5F
                                      : first + 0.5F * static_cast<float>(size);
  return {key, kept ? size : 0, charge, barycentre};
}

/// Zeros stand in gaps and on appended strips.
KOKKOS_FORCEINLINE_FUNCTION void write_amplitudes(const StripTile& tile, int begin, int end, const TileCluster& cluster,
                                                  std::uint8_t* amplitudes) {
  for (Index k = 0; k < cluster.size; ++k) {
    const bool has_digi = begin < end && tile.words[begin] >> key_shift == cluster.key + k;
    amplitudes[k] = has_digi ? tile.gained[begin++] : std::uint8_t{0};
  }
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
    write_amplitudes(tile, begin, end, cluster, amplitudes.data() + amplitude);
  }
};

/// Holds a tile's clusters in the workspace, in 12 bytes each, until their place in the output is known.
class StagedClusters {
 public:
  static constexpr Index amplitude_bits = 13;  // what a charge leaves of a word
  static constexpr Index most_amplitudes = (1U << amplitude_bits) - 1;

  KOKKOS_FORCEINLINE_FUNCTION static Index words_for(Index rows, Index amplitudes) {
    return 3 * rows + (amplitudes + short_cluster + 3) / 4;
  }

  /// With no memory it holds nothing.
  KOKKOS_FORCEINLINE_FUNCTION StagedClusters(Index* memory, Index rows) : memory_(memory), rows_(rows) {}

  template <bool InOrder>
  KOKKOS_FORCEINLINE_FUNCTION void put(const StripTile& tile, int begin, int end, const TileCluster& cluster,
                                       TileTotals before) const {
    if (memory_ == nullptr) return;
    memory_[before.clusters] = cluster.key << key_shift | cluster.size;
    memory_[rows_ + before.clusters] = cluster.charge << amplitude_bits | before.amplitudes;
    memory_[2 * rows_ + before.clusters] = same_bits<Index>(cluster.barycentre);
    if (InOrder && cluster.size == static_cast<Index>(end - begin) && cluster.size <= short_cluster) {
      memcpy(amplitudes() + before.amplitudes, tile.gained + begin,
             short_cluster);  // later clusters overwrite the excess
    } else {
      write_amplitudes(tile, begin, end, cluster, amplitudes() + before.amplitudes);
    }
  }

  template <class Crew>
  KOKKOS_FORCEINLINE_FUNCTION void copy(const Crew& crew, TileTotals totals, const FinalClusters& to) const {
    constexpr int W = Crew::lanes;
    for_each_pack(crew, static_cast<int>(totals.clusters), [&](int first, int remaining) {
      const Words<W> extent = load<W>(memory_ + first, remaining);
      const Words<W> sums = load<W>(memory_ + rows_ + first, remaining);
      const Words<W> barycentre = load<W>(memory_ + 2 * rows_ + first, remaining);
      store<W>(to.rows.module + first, to.first_module + (extent >> (key_shift + strip_bits)), remaining);
      store_narrowed<W>(to.rows.first_strip + first, extent >> key_shift & strip_mask, remaining);
      store_narrowed<W>(to.rows.width + first, extent & ((1U << key_shift) - 1), remaining);
      store<W>(to.rows.charge + first, sums >> amplitude_bits, remaining);
      store<W>(to.rows.barycentre + first, same_bits<Floats<W>>(barycentre), remaining);
      store<W>(to.rows.first_amplitude + first, to.first_amplitude + (sums & most_amplitudes), remaining);
    });
    std::uint8_t* const target = to.amplitudes.data() + to.first_amplitude;
    const std::uint8_t* const source = amplitudes();
    for_each(crew, static_cast<int>(totals.amplitudes), [&](int i) { target[i] = source[i]; });
  }

 private:
  static constexpr Index short_cluster = 16;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION std::uint8_t* amplitudes() const {
    return reinterpret_cast<std::uint8_t*>(memory_ + 3 * rows_);
  }

  Index* memory_;
  Index rows_;
};

/// Collective. put(first digi, end digi, cluster, totals before it) for each candidate that is kept.
template <class Crew, class Put>
KOKKOS_FORCEINLINE_FUNCTION TileTotals emit_clusters(const Crew& crew, const StripRules& rules, Index first_module,
                                                     const StripTile& tile, int candidates, const Put& put) {
  constexpr Index one_cluster = 1U << 20U;  // more than the amplitudes of a tile, which count no strip over twice
  Index total = 0;
  for_each_in_step(crew, candidates, [&](int i, bool exists) {
    const int begin = exists ? tile.heads[i] : 0, end = exists ? tile.heads[i + 1] : 0;
    const TileCluster cluster = exists ? judge_candidate(rules, first_module, tile, begin, end) : TileCluster{};
    const Index before = crew.prefix(cluster.size > 0 ? one_cluster + cluster.size : 0, total);
    if (cluster.size > 0) put(begin, end, cluster, TileTotals{before / one_cluster, before % one_cluster});
  });
  return {total / one_cluster, total % one_cluster};
}

/// Collective. From a tile's used digis straight to the output.
template <class Crew>
KOKKOS_FORCEINLINE_FUNCTION TileTotals write_clusters(const Crew& crew, const StripRules& rules, int used,
                                                      StripTile& tile, const FinalClusters& to) {
  const int candidates = find_candidates(crew, rules, used, tile).count;
  return emit_clusters(crew, rules, to.first_module, tile, candidates,
                       [&](int begin, int end, const TileCluster& cluster, TileTotals before) {
                         to.put(tile, begin, end, cluster, before);
                       });
}

}  // namespace reko::detail
