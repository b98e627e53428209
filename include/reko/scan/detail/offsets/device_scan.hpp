// SPDX-License-Identifier: Apache-2.0
// An exclusive sum over a whole array. CPUs make two passes: one sums each chunk, and one scans it. A GPU makes one,
// with decoupled look-back (Merrill and Garland, 2016), or two where many tiles fit in its cache.
//
// A Job says what is summed and where results go:
//   size                     the number of values
//   read(i)                  value i
//   write(i, before, value)  takes the sum of the values before i
//   finish(total)            called once
// and may offer has_quads(), read_quad(i) and write_quad(i, before) for four values at once on a GPU, and
// read_pack<W>(i) and write_pack<W>(i, before) for a vector of them on a CPU.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include <reko/core/detail/launch.hpp>
#include <reko/core/detail/scratch.hpp>
#include <reko/scan/detail/offsets/scan_tiles.hpp>

namespace reko::detail {

template <class Exec>
inline constexpr std::size_t scan_tile = std::size_t{4} * Traits<Exec>::scan_quads* Traits<Exec>::scan.threads;
inline constexpr std::size_t max_scan_chunks = 256;
/// A few tiles are each cut into this many, so that more of a GPU works on them.
inline constexpr int scan_tile_parts = 2;

template <class Exec>
struct ScanScratch {
  static constexpr std::size_t max_parts = std::size_t{Traits<Exec>::scan_few_tiles} * scan_tile_parts;
  Total* sums;  ///< for each tile or chunk, then the next tile's ticket

  KOKKOS_FUNCTION ScanScratch(ScratchCarver& carver, std::size_t size)
      : sums(carver.span<Total>(is_host<Exec> ? max_scan_chunks : size / scan_tile<Exec> + max_parts + 2).data()) {}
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
concept HasPacks = requires(const Job& job) {
  job.template read_pack<1>(0);
};

/// Scans from i towards `end` in vectors, for as long as the sums cannot pass 32 bits. Returns where it stopped, and
/// updates `before`.
template <int W, class Job>
KOKKOS_FORCEINLINE_FUNCTION std::size_t scan_packs(const Job& job, std::size_t i, std::size_t end, Total& before) {
  constexpr int packs = 4;
  constexpr Index value_bits = 24, sum_bits = 31;
  static_assert((Total{packs} * W << value_bits) <= Total{1} << sum_bits);
  if (before > largest_index) return i;
  Words<W> carried = broadcast<W>(static_cast<Index>(before));
  for (; i + packs * W <= end; i += packs * W) {
    Words<W> values[packs], all_bits{};
    REKO_DETAIL_UNROLL
    for (int p = 0; p < packs; ++p) all_bits |= values[p] = job.template read_pack<W>(i + p * W);
    if (any_lane((all_bits >> value_bits | carried >> sum_bits) != 0)) break;
    REKO_DETAIL_UNROLL
    for (int p = 0; p < packs; ++p) {
      const Words<W> through = running_sums<W>(values[p]);
      job.template write_pack<W>(i + p * W, carried + (through - values[p]));
      carried += broadcast<W>(lane(through, W - 1));
    }
  }
  before = lane(carried, 0);
  return i;
}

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
    std::size_t i = chunk * chunk_size;
    if constexpr (HasPacks<Job> && host_lanes > 1) i = scan_packs<host_lanes>(own, i, end, before);
    for (; i < end; ++i) {
      const Index value = own.read(i);
      own.write(i, before, value);
      before += value;
    }
    if (chunk + 1 == chunks) own.finish(before);
  }
};

template <int Quads, class Exec, class Job>
void scan_looking_back(const Exec& exec, const Job& job, Total* sums) {
  constexpr std::size_t tile = scan_tile<Exec> / Traits<Exec>::scan_quads * Quads;
  const auto tiles = static_cast<Index>((job.size + tile - 1) / tile);
  launch_zeros(exec, sums, tiles + 1);
  launch_teams<Traits<Exec>::scan>(exec, tiles, ScanTiles<Job, Quads, TilePass::look_back>{job, tiles, sums});
}

template <class Exec, class Job>
void device_scan(const Exec& exec, const Job& job, const ScanScratch<Exec>& scratch) {
  if constexpr (is_host<Exec>) {
    constexpr std::size_t min_chunk = 1U << 15U;
    const std::size_t chunks =
        std::min({job.size / min_chunk + 1, static_cast<std::size_t>(exec.concurrency()), max_scan_chunks});
    const std::size_t chunk_size = (job.size + chunks - 1) / chunks;
    launch_range(exec, chunks - 1, SumChunks<Job>{job, chunk_size, scratch.sums});
    launch_range(exec, chunks, ScanChunks<Job>{job, chunk_size, chunks, scratch.sums});
  } else {
    using Shapes = Traits<Exec>;
    constexpr int quads = Shapes::scan_quads;
    const auto tiles = static_cast<Index>(std::max<std::size_t>((job.size + scan_tile<Exec> - 1) / scan_tile<Exec>, 1));
    if (tiles <= Shapes::scan_tiles_in_turn) {
      launch_teams<Shapes::scan>(exec, 1, ScanTiles<Job, quads, TilePass::in_turn>{job, tiles, nullptr});
    } else if (tiles <= Shapes::scan_few_tiles) {
      scan_looking_back<quads / scan_tile_parts>(exec, job, scratch.sums);
    } else if (job.size <= Shapes::scan_rows_in_cache) {
      launch_teams<Shapes::scan>(exec, tiles - 1, ScanTiles<Job, quads, TilePass::sum>{job, tiles, scratch.sums});
      launch_teams<Shapes::scan>(exec, tiles, ScanTiles<Job, quads, TilePass::after_sum>{job, tiles, scratch.sums});
    } else {
      scan_looking_back<quads>(exec, job, scratch.sums);
    }
  }
}

}  // namespace reko::detail
