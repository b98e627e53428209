// SPDX-License-Identifier: Apache-2.0
// Holds a tile's clusters in the workspace, in 12 bytes each, until their place in the output is known.
#pragma once

#include <cstdint>
#include <cstring>

#include <reko/cluster/detail/strips/strip_candidates.hpp>

namespace reko::detail {

class StagedClusters {
 public:
  static constexpr Index amplitude_bits = 13;  // what a charge leaves of a word
  static constexpr Index max_amplitudes = (1U << amplitude_bits) - 1;
  static constexpr Index spare_amplitudes = 16;  // that may be written past the last

  KOKKOS_FORCEINLINE_FUNCTION static Index words_for(Index rows, Index amplitudes) {
    return 3 * rows + (amplitudes + spare_amplitudes + 3) / 4;
  }

  KOKKOS_FORCEINLINE_FUNCTION StagedClusters(Index* memory, Index rows) : memory_(memory), rows_(rows) {}

  /// Writes the first `count` lanes, from row `first` on.
  template <int W>
  KOKKOS_FORCEINLINE_FUNCTION void put(Index first, int count, const TileClusters<W>& clusters,
                                       const Words<W>& first_amplitudes) const {
    store<W>(memory_ + first, clusters.key << key_shift | clusters.size, count);
    store<W>(memory_ + rows_ + first, clusters.charge << amplitude_bits | first_amplitudes, count);
    store<W>(memory_ + 2 * rows_ + first, same_bits<Words<W>>(clusters.barycentre), count);
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION std::uint8_t* amplitudes() const {
    return reinterpret_cast<std::uint8_t*>(memory_ + 3 * rows_);
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void copy(const Team& team, TileTotals totals, const FinalClusters& to) const {
    constexpr int W = Team::lanes;
    if constexpr (Team::alone) prefetch(team, memory_, static_cast<int>(words_for(rows_, totals.amplitudes)));
    constexpr int run = Team::alone ? 1 : 4;  // packs whose loads are under way together
    const auto count = static_cast<int>(totals.clusters);
    const int stride = W * team.size();
    REKO_DETAIL_KEEP_LOOP
    for (int start = W * team.rank(); start < count; start += run * stride) {
      Words<W> extent[run], sums[run], barycentre[run];
      REKO_DETAIL_UNROLL
      for (int k = 0; k < run; ++k) {
        const int first = lesser(start + k * stride, count - 1);
        extent[k] = load<W>(memory_ + first, count - first);
        sums[k] = load<W>(memory_ + rows_ + first, count - first);
        barycentre[k] = load<W>(memory_ + 2 * rows_ + first, count - first);
      }
      REKO_DETAIL_UNROLL
      for (int k = 0; k < run; ++k) {
        const int first = start + k * stride, remaining = count - first;
        if (remaining <= 0) break;
        store<W>(to.rows.module + first, to.first_module + (extent[k] >> (key_shift + strip_bits)), remaining);
        store_narrowed<W>(to.rows.first_strip + first, extent[k] >> key_shift & strip_mask, remaining);
        store_narrowed<W>(to.rows.width + first, extent[k] & ((1U << key_shift) - 1), remaining);
        store<W>(to.rows.charge + first, sums[k] >> amplitude_bits, remaining);
        store<W>(to.rows.barycentre + first, same_bits<Floats<W>>(barycentre[k]), remaining);
        store<W>(to.rows.first_amplitude + first, to.first_amplitude + (sums[k] & max_amplitudes), remaining);
      }
    }
    copy_amplitudes(team, totals.amplitudes, to.amplitudes.data() + to.first_amplitude);
  }

  /// How many of the tile's clusters lie in its first `modules` modules.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Index clusters_before(Index modules, TileTotals totals) const {
    return count_below(memory_, totals.clusters, modules << (key_shift + strip_bits));
  }

 private:
  /// A team writes whole words, between a few bytes at either end.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void copy_amplitudes(const Team& team, Index count, std::uint8_t* target) const {
    if constexpr (Team::alone) {
      if (count > 0) memcpy(target, amplitudes(), count);
    } else {
      static_assert(Team::size() >= 6, "each byte at an end has a thread");
      const Index lead = lesser(static_cast<Index>(-reinterpret_cast<std::uintptr_t>(target) % 4), count);
      const Index words = (count - lead) / 4, rank = team.rank(), size = team.size();
      const Index end_byte = rank < lead ? rank : rank + 4 * words;
      const std::uint8_t at_end = end_byte < count ? amplitudes()[end_byte] : 0;
      const Index* const source = memory_ + 3 * rows_;
      constexpr Index run = 4;
      REKO_DETAIL_KEEP_LOOP
      for (Index start = rank; start < words; start += run * size) {
        Index values[run];
        REKO_DETAIL_UNROLL
        for (Index k = 0; k < run; ++k) {
          const Index* const pair = source + lesser(start + k * size, words - 1);  // pair[1] may be spare bytes
          values[k] = static_cast<Index>((std::uint64_t{pair[1]} << 32U | pair[0]) >> 8 * lead);
        }
        REKO_DETAIL_UNROLL
        for (Index k = 0; k < run; ++k) {
          if (start + k * size < words) reinterpret_cast<Index*>(target + lead)[start + k * size] = values[k];
        }
      }
      if (end_byte < count) target[end_byte] = at_end;
    }
  }

  Index* memory_;
  Index rows_;
};

}  // namespace reko::detail
