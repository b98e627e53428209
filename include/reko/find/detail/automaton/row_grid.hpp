// SPDX-License-Identifier: Apache-2.0
// One row's hits, in cells of y and z. y runs fastest, so a window is one run of hits for each band of z.
#pragma once

#include <cstddef>
#include <cstdint>

#include <reko/core/detail/loops.hpp>
#include <reko/core/span.hpp>

namespace reko::detail {

struct alignas(16) GridHit {
  float x, y, z;
  Index row;  ///< in the batch
};

struct alignas(16) RowGrid {
  static constexpr int strips = 16;
  static constexpr Index all_strips = (1U << strips) - 1;
  float x, half_width;
  float z_low;
  float per_y, per_z;  ///< cells in a mm; there is about one hit in a cell
  Index first_cell;
  std::uint16_t y_cells, z_cells;
  std::uint8_t sector, layer;
  std::uint16_t dead;  ///< a bit for each strip of y that a dead region touches; all of them for a row without hits

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Index y_cell(float y) const {
    return cell((y + half_width) * per_y, y_cells);
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Index z_cell(float z) const { return cell((z - z_low) * per_z, z_cells); }

  template <int W>
  KOKKOS_FORCEINLINE_FUNCTION static Words<W> strip_at(Floats<W> y, Floats<W> half_width) {
    const Floats<W> place = (y * quick_reciprocal(half_width) + 1) * (0.5F * strips);
    return convert<Words<W>>(convert<Ints<W>>(lesser(greater(place, Floats<W>{}), broadcast<W>(strips - 1.0F))));
  }

  /// The outer cells reach to infinity.
  KOKKOS_FORCEINLINE_FUNCTION static Index cell(float place, int cells) {
    return static_cast<Index>(static_cast<int>(lesser(greater(place, 0.0F), static_cast<float>(cells - 1))));
  }
};

/// A row of n hits has at most max(n, 1) cells, and an offset more.
inline constexpr Index spare_cells = 2;

struct GridWindow {
  float y, z;
  float half_y, half_z;
};

/// The grids of a batch, as kernels read them.
struct Grids {
  static constexpr Index max_visited = 256;

  const Index* row_offsets;
  const RowGrid* rows;
  const Index* cells;
  const GridHit* hits;
  const Index* ids;
  Index row_count;  ///< in the batch
  Index rows_in_event;
  Index* capped;  ///< for each event, the searches that reached a cap

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Index hit_count() const { return row_offsets[row_count]; }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Index first_hit(std::size_t event) const {
    return row_offsets[event * rows_in_event];
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Index hits_in(Index first_row, Index end_row) const {
    return row_offsets[end_row] - row_offsets[first_row];
  }
  KOKKOS_FORCEINLINE_FUNCTION void count_capped(Index row) const { Kokkos::atomic_inc(&capped[row / rows_in_event]); }

  /// The cells that a window touches, with the hits of its first band.
  struct Cells {
    Index first, width, stride;
    Index later_bands;
    Index hit, end;
  };

  /// Asks for the first hits too, so that the wait for them can overlap other work.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Cells cells_in(const RowGrid& grid, GridWindow window) const {
    const Index low = grid.y_cell(window.y - window.half_y), width = grid.y_cell(window.y + window.half_y) + 1 - low;
    const Index first_band = grid.z_cell(window.z - window.half_z);
    const Index cell = grid.first_cell + first_band * grid.y_cells + low;
    const Index bands = grid.z_cell(window.z + window.half_z) - first_band;
    const Index hit = cells[cell], end = cells[cell + width];
    const Index next_cell = cell + (static_cast<int>(bands) > 0 ? grid.y_cells : 0);
    const Index next_hit = cells[next_cell], next_end = cells[next_cell + width];
    if (host_lanes > 1) prefetch(Solo<>{}, hits + hit, 1);
    prefetch(Solo<>{}, hits + lesser(hit + 2, end), 1);
    prefetch(Solo<>{}, hits + lesser(hit + 4, end), 1);
    prefetch(Solo<>{}, hits + next_hit, 1);
    prefetch(Solo<>{}, hits + lesser(next_hit + 2, next_end), 1);
    return {cell, width, grid.y_cells, bands, hit, end};
  }

  /// visit(hit's number, hit) for the first `most` hits in the cells. To reach that many is counted.
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_in(Cells left, const Visit& visit, Index most = max_visited) const {
    // One flat loop, so that the threads of a wave need not wait for each other at the end of each band.
    for (Index visited = 0; visited < most; ++visited, ++left.hit) {
      while (left.hit >= left.end) {
        if (static_cast<int>(left.later_bands--) <= 0) return;
        left.first += left.stride;
        left.hit = cells[left.first];
        left.end = cells[left.first + left.width];
      }
      visit(left.hit, GridHit{hits[left.hit]});
    }
    count_capped(hits[left.hit - 1].row);
  }

  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_near(const RowGrid& grid, GridWindow window, const Visit& visit,
                                                 Index most = max_visited) const {
    for_each_in(cells_in(grid, window), visit, most);
  }
};

}  // namespace reko::detail
