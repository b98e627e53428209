// SPDX-License-Identifier: Apache-2.0
// Holds a tile's clusters in the workspace, in 12 bytes each, until their place in the output is known.
#pragma once

#include <cstdint>
#include <cstring>

#include <reko/cluster/detail/strip_candidates.hpp>

namespace reko::detail {

class StagedClusters {
 public:
  static constexpr Index amplitude_bits = 13;  // what a charge leaves of a word
  static constexpr Index most_amplitudes = (1U << amplitude_bits) - 1;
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

  template <class Crew>
  KOKKOS_FORCEINLINE_FUNCTION void copy(const Crew& crew, TileTotals totals, const FinalClusters& to) const {
    constexpr int W = Crew::lanes;
    if constexpr (Crew::alone) prefetch(crew, memory_, static_cast<int>(words_for(rows_, totals.amplitudes)));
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
    const auto count = static_cast<int>(totals.amplitudes);
    if (Crew::alone && count > 0) return static_cast<void>(memcpy(target, source, totals.amplitudes));
    constexpr int run = 8;  // loads that are under way together
    for (int first = crew.rank(); first < count; first += run * crew.size()) {
      std::uint8_t values[run];
      REKO_DETAIL_UNROLL
      for (int k = 0; k < run; ++k) values[k] = source[lesser(first + k * crew.size(), count - 1)];
      REKO_DETAIL_UNROLL
      for (int k = 0; k < run; ++k) {
        if (first + k * crew.size() < count) target[first + k * crew.size()] = values[k];
      }
    }
  }

  /// How many of the tile's clusters lie in its first `modules` modules.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Index clusters_before(Index modules, TileTotals totals) const {
    return count_below(memory_, totals.clusters, modules << (key_shift + strip_bits));
  }

 private:
  Index* memory_;
  Index rows_;
};

}  // namespace reko::detail
