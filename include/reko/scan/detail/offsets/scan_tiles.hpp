// SPDX-License-Identifier: Apache-2.0
// The GPU kernels of device_scan(). A team holds a tile in its registers.
#pragma once

#include <cstddef>
#include <cstdint>

#include <reko/core/detail/batch.hpp>
#include <reko/core/detail/loops.hpp>
#include <reko/core/detail/traits.hpp>
#include <reko/core/span.hpp>
#include <reko/scan/detail/quad.hpp>

namespace reko::detail {

using Total = std::uint64_t;

template <class Job>
concept HasQuads = requires(const Job& job) {
  job.has_quads();
};

enum class TilePass : std::uint8_t {
  in_turn,    ///< one team scans all tiles
  sum,        ///< each team sums a tile, and then in a second launch
  after_sum,  ///< scans it
  look_back,  ///< each team scans a tile, and gets the sum before it from the running teams
};

template <class Job, int Quads, TilePass Pass>
struct ScanTiles {
  static constexpr const char* label = Pass == TilePass::sum ? "reko::scan::sum_tiles" : "reko::scan::tiles";
  // For look-back a tile's entry in `sums` is zero, or one of these bits with a sum. Being one word, it needs no fence.
  static constexpr Total own_sum = Total{1} << 62U;
  static constexpr Total running_sum = Total{1} << 63U;

  Job job;
  Index tiles;
  Total* sums;

  struct Shared {
    Total of_wave[32];
    Total before_tile;
    Index tile;
  };

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team, std::size_t task, Shared& shared) const {
    // Summing goes backwards, so that the cache still has the tiles that are scanned first.
    auto tile = static_cast<Index>(Pass == TilePass::sum ? tiles - 2 - task : task);
    if constexpr (Pass == TilePass::look_back && !teams_start_in_order) {  // a tile that is waited for must be running
      if (team.rank() == 0) shared.tile = static_cast<Index>(Kokkos::atomic_fetch_add(&sums[tiles], Total{1}));
      team.barrier();
      tile = shared.tile;
    }
    Total total = scan(team, tile, 0, shared);
    if constexpr (Pass == TilePass::in_turn) {
      while (tile + 1 < tiles) {
        team.barrier();
        total = scan(team, ++tile, total, shared);
      }
    }
    if (Pass != TilePass::sum && tile + 1 == tiles && team.rank() == 0) job.finish(total);
  }

  /// Returns the sum up to the tile's end.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION Total scan(const Team& team, Index tile, Total before_tile, Shared& shared) const {
    constexpr Index rows_in_tile = Team::waves * Quads * row;
    const Index first = tile * rows_in_tile + team.wave() * Quads * row + team.lane() * 4;
    bool whole = false;
    if constexpr (HasQuads<Job>) whole = (tile + 1) * rows_in_tile <= job.size && job.has_quads();
    Quad quads[Quads];
    read(first, whole, quads);
    if constexpr (Pass == TilePass::after_sum) {
      for_each(team, static_cast<int>(tile), [&](int earlier) { before_tile += sums[earlier]; });
      before_tile = team.reduce(before_tile, Sum{});
    }

    [[maybe_unused]] Index in_wave[Quads];  // made here, while the later quads are still on their way
    if constexpr (Pass != TilePass::sum) scan_in_wave(team.lane(), quads, in_wave);
    Total sum = 0;
    REKO_DETAIL_UNROLL
    for (int k = 0; k < 4 * Quads; ++k) sum += quads[k / 4].value[k % 4];
    sum = wave_reduce(sum, team.lane(), Sum{});
    if (team.lane() == 0) shared.of_wave[team.wave()] = sum;
    team.barrier();
    Total before_wave = 0;
    Total tile_sum = 0;
    for (int w = 0; w < Team::waves; ++w) {
      if (w == team.wave()) before_wave = tile_sum;
      tile_sum += shared.of_wave[w];
    }

    if constexpr (Pass == TilePass::look_back) {
      if (team.wave() == 0) {
        const Total found = look_back(team.lane(), static_cast<int>(tile), tile_sum);
        if (team.lane() == 0) shared.before_tile = found;
      }
      team.barrier();
      before_tile = shared.before_tile;
    }
    const Total before = before_tile + before_wave;
    if constexpr (Pass == TilePass::sum) {
      if (team.rank() == 0) sums[tile] = tile_sum;
    } else if (before_tile + tile_sum > largest_index) {
      Total wide_in_wave[Quads];
      scan_in_wave(team.lane(), quads, wide_in_wave);
      write(first, quads, wide_in_wave, before);
    } else if (whole) {
      if constexpr (HasQuads<Job>) write_quads(first, quads, in_wave, static_cast<Index>(before));
    } else {
      write(first, quads, in_wave, static_cast<Index>(before));
    }
    return before_tile + tile_sum;
  }

  static constexpr Index row = 4 * wave_width;  // the values that a wave reads at once

  KOKKOS_FORCEINLINE_FUNCTION void read(Index first, [[maybe_unused]] bool whole, Quad (&quads)[Quads]) const {
    if constexpr (HasQuads<Job>) {
      if (whole) {
        REKO_DETAIL_UNROLL
        for (int q = 0; q < Quads; ++q) quads[q] = job.read_quad(first + q * row);
        return;
      }
    }
    REKO_DETAIL_UNROLL
    for (int k = 0; k < 4 * Quads; ++k) {
      const Index i = first + k / 4 * row + k % 4;
      quads[k / 4].value[k % 4] = i < job.size ? job.read(i) : 0;
    }
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Total look_back(int lane, int tile, Total tile_sum) const {
    if (lane == 0) Kokkos::atomic_store(&sums[tile], own_sum | tile_sum);
    Total before = 0;
    LaneMask running = 0;
    for (int earlier = tile - 1 - lane; running == 0; earlier -= wave_width) {
      Total entry = 0;
      LaneMask needed = 0;  // the lanes up to the nearest running sum
      do {  // Only missing entries are read again: more traffic would hold up the stores that they wait for.
        if (entry == 0) entry = earlier < 0 ? running_sum : Kokkos::atomic_load(&sums[earlier]);
        running = wave_vote((entry & running_sum) != 0);
        needed = running ^ (running - 1);
      } while ((wave_vote(entry == 0) & needed) != 0);
      before += ((needed >> lane) & 1U) != 0 ? entry & (own_sum - 1) : 0;
    }
    before = wave_reduce(before, lane, Sum{});
    if (lane == 0) Kokkos::atomic_store(&sums[tile], running_sum | (before + tile_sum));
    return before;
  }

  /// The sum of the wave's values before each of this lane's quads.
  template <class Running>
  KOKKOS_FORCEINLINE_FUNCTION static void scan_in_wave(int lane, const Quad (&quads)[Quads], Running (&before)[Quads]) {
    Running before_row = 0;
    REKO_DETAIL_UNROLL
    for (int q = 0; q < Quads; ++q) {
      const Index* value = quads[q].value;
      const Running own = Running{value[0]} + value[1] + value[2] + value[3];
      const Running through = wave_inclusive_scan(own, lane, Sum{});
      before[q] = before_row + through - own;
      before_row += wave_read(through, wave_width - 1);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void write_quads(Index first, const Quad (&quads)[Quads], const Index (&in_wave)[Quads],
                                               Index before_wave) const {
    REKO_DETAIL_UNROLL
    for (int q = 0; q < Quads; ++q) {
      const Index* value = quads[q].value;
      const Index before = before_wave + in_wave[q], half = before + value[0] + value[1];
      job.write_quad(first + q * row, {{before, before + value[0], half, half + value[2]}});
    }
  }

  template <class Running>
  KOKKOS_FORCEINLINE_FUNCTION void write(Index first, const Quad (&quads)[Quads], const Running (&in_wave)[Quads],
                                         Running before_wave) const {
    REKO_DETAIL_UNROLL
    for (int q = 0; q < Quads; ++q) {
      const Index* value = quads[q].value;
      Running before = before_wave + in_wave[q];
      const Index i = first + q * row;
      REKO_DETAIL_UNROLL
      for (int k = 0; k < 4; ++k) {
        if (i + k < job.size) job.write(i + k, before, value[k]);
        before += value[k];
      }
    }
  }
};

}  // namespace reko::detail
