// SPDX-License-Identifier: Apache-2.0
// From hits in any order to row grids: count each row, sum, list each row's hits, and sort them into cells.
#pragma once

#include <cstddef>
#include <cstdint>

#include <reko/core/detail/flat.hpp>
#include <reko/find/detail/automaton/row_grid.hpp>
#include <reko/find/layer_geometry.hpp>
#include <reko/scan/detail/offsets/device_scan.hpp>
#include <reko/scan/detail/sort/sort_by_key.hpp>

namespace reko::detail {

inline constexpr float largest_coordinate = 1e6F;

/// What is known before the hits are sorted. It starts as zeros.
struct GridChecks {
  Index* bad;      ///< for each event, mark() of its first bad hit; then that of the first bad dead region
  Index* fullest;  ///< for each event, the hits of its fullest row if they are too many
  Index* dead;     ///< for each row of one event, its dead strips

  GridChecks(Index* memory, std::size_t events) : bad(memory), fullest(bad + events + 1), dead(fullest + events) {}
  /// Never 0, and greatest for the first row. Its lowest bit keeps `is_beyond`.
  KOKKOS_FUNCTION static Index mark(std::size_t row, bool is_beyond) {
    return ~(static_cast<Index>(row) * 2 + (is_beyond ? 1 : 0));
  }
  [[nodiscard]] KOKKOS_FUNCTION Outcome outcome(Index event, std::size_t events) const {
    if (bad[events] != 0) return bad_input(Flaw::dead_region, ~bad[events] / 2);
    if (bad[event] != 0) return bad_input(~bad[event] % 2 == 1 ? Flaw::hit_layer : Flaw::hit_position, ~bad[event] / 2);
    return {fullest[event] > 0 ? Fault::too_large : Fault::ok, fullest[event], Quantity::hits};
  }
  /// `rows` are those of all events.
  KOKKOS_FUNCTION static std::size_t size(std::size_t events, std::size_t rows) {
    return 2 * events + 1 + (events > 0 ? rows / events : 0);
  }
};

template <class Exec>
struct GridScratch {
  Index* counts;  ///< for each row; then all that a GridChecks points to
  Index* places;  ///< a hit's among those of its row; then a row's order
  Index* listed;
  SortScratch sort;
  ScanScratch<Exec> scan;

  KOKKOS_FUNCTION GridScratch(ScratchCarver& carver, std::size_t events, std::size_t rows, std::size_t hits)
      : counts(carver.span<Index>(rows + GridChecks::size(events, rows)).data()),
        places(carver.span<Index>(hits).data()),
        listed(carver.span<Index>(hits).data()),
        sort(carver, hits),
        scan(carver, rows) {}
};

struct GridInput : RowEvents {
  ConstColumns<LayerHitFields, AnyMemory> hits;
  Index sectors, layers;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Index row_of(Index event, Index hit) const {
    return (event * sectors + hits.sector[hit]) * layers + hits.layer[hit];
  }
};

/// A task is a run of hits. Those of one row share an atomic step, since hits often come row by row.
struct CountRows : GridInput {
  static constexpr const char* label = "reko::build_row_grids::count";
  static constexpr Index run = 8, no_row = 0xFFFFFFFF;
  Index* counts;
  GridChecks checks;
  Index* places;

  KOKKOS_FUNCTION void operator()(std::size_t task) const {
    const Index first = static_cast<Index>(task) * run;
    Index rows[run], same[run];
    REKO_DETAIL_UNROLL
    for (Index k = 0; k < run; ++k) rows[k] = checked_row(first + k);
    same[run - 1] = 1;
    REKO_DETAIL_UNROLL
    for (Index k = run - 1; k > 0; --k) same[k - 1] = rows[k - 1] == rows[k] ? same[k] + 1 : 1;
    Index place = 0;
    REKO_DETAIL_UNROLL
    for (Index k = 0; k < run; ++k) {
      if (rows[k] == no_row) continue;
      if (k == 0 || same[k - 1] == 1) place = Kokkos::atomic_fetch_add(&counts[rows[k]], same[k]);
      places[first + k] = place++;
      if (place > max_row_hits) Kokkos::atomic_max(&checks.fullest[rows[k] / (sectors * layers)], place);
    }
  }

  /// Marks the hit if it is bad.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Index checked_row(Index hit) const {
    const Index event = event_of(hit);
    if (event == events()) return no_row;
    const Row<LayerHitFields> own = hits.row(hit);
    const bool is_beyond = own.sector >= sectors || own.layer >= layers;
    if (!is_beyond && magnitude(own.x) + magnitude(own.y) + magnitude(own.z) <= largest_coordinate) {
      return row_of(event, hit);
    }
    Kokkos::atomic_max(&checks.bad[event], GridChecks::mark(hit - offsets[event], is_beyond));
    return no_row;
  }
};

struct MarkDeadStrips : GridInput {
  static constexpr const char* label = "reko::build_row_grids::dead";
  DeadRegionFields<ConstPointer> regions;
  const float* half_widths;
  GridChecks checks;

  KOKKOS_FUNCTION void operator()(std::size_t i) const {
    const Index sector = regions.sector[i], first = regions.first_layer[i], last = regions.last_layer[i];
    const float low = regions.y_low[i], high = regions.y_high[i];
    if (!(sector < sectors && first <= last && last < layers && low <= high))
      return Kokkos::atomic_max(&checks.bad[events()], GridChecks::mark(i, true));
    for (Index layer = first; layer <= last; ++layer) {
      const float half_width = half_widths[layer];
      if (!(low < half_width && high > -half_width)) continue;
      const Index strips =
          (2U << RowGrid::strip_at<1>(high, half_width)) - (1U << RowGrid::strip_at<1>(low, half_width));
      Kokkos::atomic_or(&checks.dead[sector * layers + layer], strips);
    }
  }
};

/// Also starts each event's counts.
struct DropBadEvents {
  static constexpr const char* label = "reko::build_row_grids::drop";
  Index rows_in_event;
  GridChecks checks;
  Index* counts;
  Index* repeated;
  Index* capped;
  AnyStatus status;

  KOKKOS_FUNCTION void operator()(std::size_t row) const {
    const Index event = static_cast<Index>(row) / rows_in_event;
    const Outcome outcome = checks.outcome(event, status.size());
    if (outcome.fault != Fault::ok) counts[row] = 0;
    if (row != event * rows_in_event) return;
    repeated[event] = capped[event] = 0;
    flag(status, event, outcome);
  }
};

struct RowOffsetsJob {
  std::size_t size;
  const Index* counts;
  Index* offsets;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Index read(std::size_t row) const { return counts[row]; }
  KOKKOS_FORCEINLINE_FUNCTION void write(std::size_t row, Total before, Index /*count*/) const {
    offsets[row] = static_cast<Index>(before);
  }
  KOKKOS_FUNCTION void finish(Total total) const { write(size, total, 0); }
};

struct ListRows : GridInput {
  static constexpr const char* label = "reko::build_row_grids::list";
  const Index* row_offsets;
  const Index* places;
  Index* listed;

  KOKKOS_FUNCTION void operator()(std::size_t i) const {
    const auto hit = static_cast<Index>(i);
    const Index event = event_of(hit);
    if (event < events()) listed[row_offsets[row_of(event, hit)] + places[hit]] = hit;
  }
};

/// Copies of an earlier hit come last in their row, in no cell. So no search finds them, and the grid is as without
/// them.
struct SortRows : GridInput {
  static constexpr const char* label = "reko::build_row_grids::sort";
  static constexpr float max_cells_a_side = 32768;
  static constexpr int compared_at_once = 4, max_compared = 256;
  using Shared = SortBins;
  LayerFields<ConstPointer> layer_table;
  const Index* row_offsets;
  const Index* dead;
  Index* listed;
  Index* order;
  SortScratch sort;
  RowGrid* rows;
  Index* cells;
  GridHit* grid_hits;
  Index* ids;
  Index* repeated;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team, std::size_t task, SortBins& bins) const {
    const auto row = static_cast<Index>(task);
    const auto all = static_cast<int>(row_offsets[row + 1] - row_offsets[row]);
    int count = all;
    REKO_DETAIL_KEEP_LOOP
    for (bool is_checked = all < 2;; is_checked = true) {
      const bool may_repeat = fill(team, row, count, all, bins);
      if (is_checked || !any_thread(team, may_repeat)) return;
      count = list_copies_last(team, row_offsets[row], all);
      if (count == all) return;
      if (team.rank() == 0) Kokkos::atomic_add(&repeated[row / (sectors * layers)], static_cast<Index>(all - count));
    }
  }

  /// Collective. Sorts the first `count` of the row's listed hits into cells. Returns whether this thread saw a copy,
  /// or a cell too full to tell.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION bool fill(const Team& team, Index row, int count, int all, SortBins& bins) const {
    const Index first = row_offsets[row];
    const Index* const own = listed + first;
    const RowGrid grid = shape(team, row, own, count);
    if (team.rank() == 0) rows[row] = grid;

    const Index cell_count = Index{grid.y_cells} * grid.z_cells;
    const auto cell_of = [&](float y, float z) { return grid.z_cell(z) * grid.y_cells + grid.y_cell(y); };
    if (count > 0) {
      sort_by_key(
          team, count, [&](int i) { return cell_of(hits.y[own[i]], hits.z[own[i]]); }, {0, cell_count - 1},
          order + first, sort.binned.slice(first, count), bins, [&](Index a, Index b) { return own[a] < own[b]; });
    }
    const Index first_of_event = offsets[row / (sectors * layers)];
    for_each(team, all, [&](int place) {
      const Index hit = own[place < count ? order[first + place] : place];
      grid_hits[first + place] = {hits.x[hit], hits.y[hit], hits.z[hit], row};
      ids[first + place] = hit - first_of_event;
    });
    team.barrier();
    const auto end_of_cell = [&](int place) {
      return cell_of(grid_hits[first + place].y, grid_hits[first + place].z) + 1;
    };
    bool may_repeat = false;
    for_each(team, count + 1, [&](int place) {
      const Index begin = place > 0 ? end_of_cell(place - 1) : 0;
      const Index end = place < count ? end_of_cell(place) : cell_count + 1;
      for (Index cell = begin; cell < end; ++cell) cells[grid.first_cell + cell] = first + place;
      if (begin < end || may_repeat) return;
      const GridHit* const in_row = grid_hits + first;
      for (int last = place - 1;; last -= compared_at_once) {  // through the cell, and a little beyond
        REKO_DETAIL_UNROLL
        for (int k = 0; k < compared_at_once; ++k) may_repeat |= is_copy(in_row[greater(last - k, 0)], in_row[place]);
        if (last < compared_at_once || end_of_cell(last - compared_at_once) != end) return;
        may_repeat |= place - last > max_compared;
        if (may_repeat) return;
      }
    });
    return may_repeat;
  }

  KOKKOS_FORCEINLINE_FUNCTION static bool is_copy(const GridHit& a, const GridHit& b) {
    return a.y == b.y && a.z == b.z && a.x == b.x;
  }

  /// Collective. Reorders a row's listed hits, and returns how many are not copies.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION int list_copies_last(const Team& team, Index first, int count) const {
    const GridHit* const own = grid_hits + first;
    Index* const sorted = order + first;
    merge_sort(team, count, sorted, sort.binned.slice(first, count).item, [&](Index a, Index b) {
      const GridHit p = own[a], q = own[b];  // equal ones are in the order of the input
      return p.y != q.y ? p.y < q.y : (p.z != q.z ? p.z < q.z : (p.x != q.x ? p.x < q.x : a < b));
    });
    team.barrier();
    const Index first_of_event = offsets[own[0].row / (sectors * layers)];
    int distinct = 0;
    for_each_in_step(team, count, [&](int i, bool exists) {
      const bool is_new = exists && (i == 0 || !is_copy(own[sorted[i - 1]], own[sorted[i]]));
      const int before = team.append(is_new, distinct);
      if (exists)
        listed[first + (is_new ? before : count - 1 - (i - before))] = first_of_event + ids[first + sorted[i]];
    });
    team.barrier();
    return distinct;
  }

  /// Collective. Cells are about square, and as many as the hits.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION RowGrid shape(const Team& team, Index row, const Index* own, int count) const {
    const auto whole_mm = [&](int i) {
      return static_cast<SortKey>(static_cast<int>(hits.z[own[i]] + largest_coordinate));
    };
    const KeyRange z = key_range(team, count, whole_mm);
    const Index layer = row % layers, sector = row / layers % sectors;
    const float half_width = greater(layer_table.half_width[layer], 1e-3F);
    const auto length = static_cast<float>(z.high - z.low + 1);
    const float most = lesser(static_cast<float>(greater(count, 1)), max_cells_a_side);
    const auto y_cells = static_cast<int>(
        greater(lesser(Kokkos::sqrt(2 * half_width / length * static_cast<float>(count)), most), 1.0F));
    const int z_cells = lesser(greater(count / y_cells, 1), static_cast<int>(most));
    return {layer_table.x[layer],
            half_width,
            static_cast<float>(z.low) - largest_coordinate,
            static_cast<float>(y_cells) / (2 * half_width),
            static_cast<float>(z_cells) / length,
            row_offsets[row] + spare_cells * row,
            static_cast<std::uint16_t>(y_cells),
            static_cast<std::uint16_t>(z_cells),
            static_cast<std::uint8_t>(sector),
            static_cast<std::uint8_t>(layer),
            static_cast<std::uint16_t>(count == 0 ? Index{RowGrid::all_strips} : dead[sector * layers + layer])};
  }
};

}  // namespace reko::detail
