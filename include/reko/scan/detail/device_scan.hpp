// SPDX-License-Identifier: Apache-2.0
// An exclusive sum over a whole array: one pass with decoupled look-back on GPUs (Merrill and Garland, 2016), and two
// passes over chunks on CPUs, where a waiting thread would hold up the one that it waits for.
//
// A Job says what is summed and where results go:
//   size                     the number of values
//   read(i)                  value i
//   write(i, before, value)  takes the sum of the values before i
//   finish(total)            called once
// and may offer has_quads(), read_quad(i) and write_quad(i, before) for four values at once.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include <reko/core/detail/launch.hpp>
#include <reko/core/detail/scratch.hpp>

namespace reko::detail {

using Total = std::uint64_t;
inline constexpr Total largest_index = 0xFFFFFFFFU;

struct alignas(16) Quad {
  Index value[4];
};

template <class Exec>
inline constexpr std::size_t scan_tile = std::size_t{4} * Traits<Exec>::scan_quads* Traits<Exec>::scan.threads;
inline constexpr std::size_t most_scan_chunks = 256;

template <class Exec>
struct ScanScratch {
  Total* sums;  ///< for each tile or chunk, then the next tile's ticket

  KOKKOS_FUNCTION ScanScratch(ScratchCarver& carver, std::size_t size)
      : sums(carver.span<Total>(is_host<Exec> ? most_scan_chunks : size / scan_tile<Exec> + 2).data()) {}
};

template <class Job>
struct SumChunks {
  static constexpr const char* label = "reko::scan::sum_chunks";
  Job job;
  std::size_t chunk_size;
  Total* sums;

  KOKKOS_FUNCTION void operator()(std::size_t chunk) const {
    Total sum = 0;
    const std::size_t end = lesser((chunk + 1) * chunk_size, job.size);
    for (std::size_t i = chunk * chunk_size; i < end; ++i) sum += job.read(i);
    sums[chunk] = sum;
  }
};

template <class Job>
struct ScanChunks {
  static constexpr const char* label = "reko::scan::chunks";
  Job job;
  std::size_t chunk_size;
  std::size_t chunks;
  const Total* sums;

  KOKKOS_FUNCTION void operator()(std::size_t chunk) const {
    const Job own = job;  // a copy that the stores cannot alias
    Total before = 0;
    for (std::size_t earlier = 0; earlier < chunk; ++earlier) before += sums[earlier];
    const std::size_t end = lesser((chunk + 1) * chunk_size, own.size);
    for (std::size_t i = chunk * chunk_size; i < end; ++i) {
      const Index value = own.read(i);
      own.write(i, before, value);
      before += value;
    }
    if (chunk + 1 == chunks) own.finish(before);
  }
};

struct ClearTiles {
  static constexpr const char* label = "reko::scan::clear_tiles";
  Total* sums;

  KOKKOS_FUNCTION void operator()(std::size_t tile) const { sums[tile] = 0; }
};

template <class Job>
concept HasQuads = requires(const Job& job) {
  job.has_quads();
};

/// With `sums`, a team does one tile and looks back for the sum before it. Without, one team does them all in turn.
template <class Job, int Quads, int Windows, int Ticket>
struct ScanTiles {
  static constexpr const char* label = "reko::scan::tiles";
  // A tile's entry in `sums` is zero, or one of these bits with a sum. Being one word, it needs no fence.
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

  template <class Crew>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Crew& crew, std::size_t task, Shared& shared) const {
    auto tile = static_cast<Index>(task);
    if (Ticket && sums != nullptr) {  // Tickets go out in starting order, so every tile that is waited for is running.
      if (crew.rank() == 0) shared.tile = static_cast<Index>(Kokkos::atomic_fetch_add(&sums[tiles], Total{1}));
      crew.barrier();
      tile = shared.tile;
    }
    for (Total total = 0;; crew.barrier()) {
      total = scan(crew, tile, total, shared);
      if (++tile == tiles && crew.rank() == 0) job.finish(total);
      if (tile == tiles || sums != nullptr) return;
    }
  }

  /// Returns the sum up to the tile's end.
  template <class Crew>
  KOKKOS_FORCEINLINE_FUNCTION Total scan(const Crew& crew, Index tile, Total before_tile, Shared& shared) const {
    constexpr Index row = 4 * wave_width;
    constexpr Index tile_size = Crew::waves * Quads * row;
    const Index first = tile * tile_size + crew.wave() * Quads * row + crew.lane() * 4;
    bool whole = false;
    if constexpr (HasQuads<Job>) whole = (tile + 1) * tile_size <= job.size && job.has_quads();

    Quad quads[Quads];
    if (whole) {
      if constexpr (HasQuads<Job>) {
        REKO_DETAIL_UNROLL
        for (int q = 0; q < Quads; ++q) quads[q] = job.read_quad(first + q * row);
      }
    } else {
      REKO_DETAIL_UNROLL
      for (int k = 0; k < 4 * Quads; ++k) {
        const Index i = first + k / 4 * row + k % 4;
        quads[k / 4].value[k % 4] = i < job.size ? job.read(i) : 0;
      }
    }
    Total sum = 0;
    REKO_DETAIL_UNROLL
    for (int k = 0; k < 4 * Quads; ++k) sum += quads[k / 4].value[k % 4];
    sum = wave_reduce(sum, crew.lane(), Sum{});
    if (crew.lane() == 0) shared.of_wave[crew.wave()] = sum;
    crew.barrier();

    Total before_wave = 0;
    Total tile_sum = 0;
    for (int w = 0; w < Crew::waves; ++w) {
      if (w == crew.wave()) before_wave = tile_sum;
      tile_sum += shared.of_wave[w];
    }
    if (sums != nullptr) {
      if (crew.wave() == 0) {
        const Total found = look_back(crew.lane(), static_cast<int>(tile), tile_sum);
        if (crew.lane() == 0) shared.before_tile = found;
      }
      crew.barrier();
      before_tile = shared.before_tile;
    }

    const Total before = before_tile + before_wave;
    if (before_tile + tile_sum > largest_index) {
      write<false>(crew.lane(), first, quads, before);
    } else if (whole) {
      write<HasQuads<Job>>(crew.lane(), first, quads, static_cast<Index>(before));
    } else {
      write<false>(crew.lane(), first, quads, static_cast<Index>(before));
    }
    return before_tile + tile_sum;
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Total look_back(int lane, int tile, Total tile_sum) const {
    if (lane == 0) Kokkos::atomic_store(&sums[tile], own_sum | tile_sum);
    Total before = 0;
    const auto entry_of = [&](int earlier) { return earlier < 0 ? running_sum : Kokkos::atomic_load(&sums[earlier]); };
    LaneMask running = 0;
    for (int earlier = tile - 1 - lane; running == 0;) {
      Total entries[Windows];  // several windows are read at once, as each read takes a trip to memory
      REKO_DETAIL_UNROLL
      for (int w = 0; w < Windows; ++w) entries[w] = entry_of(earlier - w * wave_width);
      REKO_DETAIL_UNROLL
      for (int w = 0; w < Windows; ++w) {
        if (running != 0) break;
        for (Total entry = entries[w];; entry = entry_of(earlier)) {
          running = wave_vote((entry & running_sum) != 0);
          const LaneMask needed = running ^ (running - 1);  // the lanes up to the nearest running sum
          if ((wave_vote(entry == 0) & needed) != 0) continue;
          before += ((needed >> lane) & 1U) != 0 ? entry & (own_sum - 1) : 0;
          break;
        }
        earlier -= wave_width;
      }
    }
    before = wave_reduce(before, lane, Sum{});
    if (lane == 0) Kokkos::atomic_store(&sums[tile], running_sum | (before + tile_sum));
    return before;
  }

  template <bool Whole, class Running>
  KOKKOS_FORCEINLINE_FUNCTION void write(int lane, Index first, const Quad (&quads)[Quads], Running before_row) const {
    REKO_DETAIL_UNROLL
    for (int q = 0; q < Quads; ++q) {
      const Index* value = quads[q].value;
      const Running own = Running{value[0]} + value[1] + value[2] + value[3];
      const Running through = wave_inclusive_scan(own, lane, Sum{});
      Running before = before_row + through - own;
      before_row += wave_read(through, wave_width - 1);
      const Index i = first + q * 4 * wave_width;
      if constexpr (Whole) {
        job.write_quad(i, {{before, before + value[0], before + value[0] + value[1], before + own - value[3]}});
      } else {
        REKO_DETAIL_UNROLL
        for (int k = 0; k < 4; ++k) {
          if (i + k < job.size) job.write(i + k, before, value[k]);
          before += value[k];
        }
      }
    }
  }
};

template <class Exec, class Job>
void device_scan(const Exec& exec, const Job& job, const ScanScratch<Exec>& scratch) {
  if constexpr (is_host<Exec>) {
    constexpr std::size_t least_chunk = 1U << 15U;
    const std::size_t chunks =
        std::min({job.size / least_chunk + 1, static_cast<std::size_t>(exec.concurrency()), most_scan_chunks});
    const std::size_t chunk_size = (job.size + chunks - 1) / chunks;
    launch_range(exec, chunks - 1, SumChunks<Job>{job, chunk_size, scratch.sums});
    launch_range(exec, chunks, ScanChunks<Job>{job, chunk_size, chunks, scratch.sums});
  } else {
    using Kernel = ScanTiles<Job, Traits<Exec>::scan_quads, Traits<Exec>::scan_windows, Traits<Exec>::scan_ticket>;
    const auto tiles = static_cast<Index>(std::max<std::size_t>((job.size + scan_tile<Exec> - 1) / scan_tile<Exec>, 1));
    if (tiles <= Traits<Exec>::scan_tiles_in_turn) {
      launch_teams<Traits<Exec>::scan>(exec, 1, Kernel{job, tiles, nullptr});
    } else {
      launch_range(exec, tiles + 1, ClearTiles{scratch.sums});
      launch_teams<Traits<Exec>::scan>(exec, tiles, Kernel{job, tiles, scratch.sums});
    }
  }
}

}  // namespace reko::detail
