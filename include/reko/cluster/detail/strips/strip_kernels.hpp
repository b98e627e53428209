// SPDX-License-Identifier: Apache-2.0
// Strip clustering of a batch: cut each event into tiles, cluster each tile into a staging area, allot the output, and
// copy the tiles to it. A tile that found no room in the staging area is clustered again, straight into the output.
#pragma once

#include <cstddef>
#include <cstdint>

#include <reko/cluster/detail/strips/digi_source.hpp>
#include <reko/cluster/detail/strips/strip_packs.hpp>
#include <reko/core/detail/batch.hpp>
#include <reko/core/detail/scratch.hpp>

namespace reko::detail {

/// A tile ends once the event's digis pass a multiple of tile_step. A module above large_module is a tile of its own.
inline constexpr Index large_module = 384;
inline constexpr Index tile_step = StripTile::max_digis - large_module;
inline constexpr Index min_module = tile_step / StripTile::max_modules + 1;  // what an empty module counts as

inline constexpr Index not_staged = 0xFFFFFFFF;
inline constexpr Index damaged_tile = 0xFFFFFFFF;

/// Each event has a row for each module and one more.
template <template <class> class Field>
struct TileFields {
  Field<Index> first_module;
  Field<Index> clusters,
      amplitudes;          ///< first the tile's own, or damaged_tile; then those of the event's earlier tiles
  Field<Index> staged_at;  ///< before that, for a module, the bound on its digis
  Field<std::uint16_t> candidates;
};

template <template <class> class Field>
struct StripEventFields {
  Field<Index> tiles, clusters, amplitudes, first_cluster, first_amplitude;
};

struct StripScratch {
  Columns<TileFields, AnyMemory> tiles;
  Columns<StripEventFields, AnyMemory> events;
  std::uint64_t* staged_words;
  Span<Index, AnyMemory> staging;

  KOKKOS_FUNCTION StripScratch(ScratchCarver& carver, std::size_t event_count, std::size_t modules,
                               std::size_t staging_words)
      : tiles(carver.columns<TileFields>(event_count * (modules + 1))),
        events(carver.columns<StripEventFields>(event_count + 1)),
        staged_words(carver.span<std::uint64_t>(1).data()),
        staging(carver.span<Index>(staging_words)) {}
};

/// In words: enough for a candidate in every three digis.
KOKKOS_INLINE_FUNCTION std::size_t staging_for_digis(std::size_t digis) { return digis + digis / 2; }

/// What the kernels below share.
struct StripBatch {
  StripRules rules;
  StripScratch scratch;
  AnyStatus status;
  Index teams_per_event;

  [[nodiscard]] KOKKOS_FUNCTION Index modules() const { return static_cast<Index>(rules.modules.size()); }
  [[nodiscard]] KOKKOS_FUNCTION TileFields<Pointer> tiles_of(std::size_t event) const {
    return scratch.tiles.slice(event * (modules() + 1), 0);
  }

  /// Successive tasks take the same part of different events, and so find their conditions in the cache.
  [[nodiscard]] KOKKOS_FUNCTION Index event_of(std::size_t task) const {
    return static_cast<Index>(task) % static_cast<Index>(status.size());
  }
  /// body(i) for the task's part of [0, count).
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void for_share(std::size_t task, Index count, const Body& body) const {
    const Index share = count <= teams_per_event ? 1 : (count - 1) / teams_per_event + 1;
    const Index first = static_cast<Index>(task) / static_cast<Index>(status.size()) * share;
    for (Index i = first; i < lesser(first + share, count); ++i) body(i);
  }
};

KOKKOS_FORCEINLINE_FUNCTION ModuleRange modules_of(const TileFields<Pointer>& tiles, Index tile) {
  return {tiles.first_module[tile], static_cast<int>(tiles.first_module[tile + 1] - tiles.first_module[tile])};
}

/// StripClusters' counts, with a row for each event and part.
struct PartCounts {
  Columns<StripCountFields, AnyMemory> rows;
  Span<const Index, AnyMemory> part_of_module;
  Index parts;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void clear(const Team& team, std::size_t event) const {
    for_each(team, static_cast<int>(parts), [&](int part) { rows.set_row(event * parts + part, {}); });
  }
  /// Other teams may be adding too.
  KOKKOS_FORCEINLINE_FUNCTION void add(Index event, Index module, const Row<StripCountFields>& more) const {
    const Index part = part_of_module.size() > 0 ? part_of_module[module] : 0;
    if (part >= parts) return;
    const std::size_t row = std::size_t{event} * parts + part;
    Kokkos::atomic_add(&rows.digis[row], more.digis);
    Kokkos::atomic_add(&rows.masked_digis[row], more.masked_digis);
    Kokkos::atomic_add(&rows.wide_clusters[row], more.wide_clusters);
    Kokkos::atomic_add(&rows.faint_clusters[row], more.faint_clusters);
  }
};

template <class Source>
struct PlanStripTiles : StripBatch {
  static constexpr const char* label = "reko::cluster_strips::plan";
  Source source;
  PartCounts counts;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team, std::size_t event) const {
    if (event == 0 && team.rank() == 0) *scratch.staged_words = 0;
    counts.clear(team, event);
    if (!is_ok(status, event)) return;
    const TileFields<Pointer> tiles = tiles_of(event);
    Index* const sizes = tiles.staged_at;
    const bool damaged = any_of(team, static_cast<int>(modules()), [&](int module) {
      const int digis = rules.is_sound(module) ? source.max_digis(rules, event, module) : damaged_input;
      sizes[module] = greater(static_cast<Index>(digis), Index{min_module});
      return digis == damaged_input;
    });
    if (damaged) {  // each thread reads the sizes that it wrote
      const int module = first_of(team, static_cast<int>(modules()),
                                  [&](int m) { return sizes[m] == static_cast<Index>(damaged_input); });
      return report(team, status, event, bad_input(Flaw::strip_module, module));
    }

    const Span<const Index, AnyMemory>& part_of_module = counts.part_of_module;
    std::uint64_t digis = 0;
    int count = 0;
    for_each_in_step(team, static_cast<int>(modules()), [&](int module, bool exists) {
      const Index own = exists ? sizes[module] : 0;
      const Index previous = exists && module > 0 ? sizes[module - 1] : tile_step;
      const std::uint64_t before = team.prefix(std::uint64_t{own}, digis);
      const bool starts =
          exists && (greater(own, previous) > large_module || before % tile_step < previous ||
                     (part_of_module.size() > 0 && part_of_module[module] != part_of_module[module - 1]));
      const int place = team.append(starts, count);
      if (starts) tiles.first_module[place] = module;
    });
    if (team.rank() == 0) {
      tiles.first_module[count] = modules();
      scratch.events.tiles[event] = count;
    }
  }
};

template <class Source>
struct ClusterStripTiles : StripBatch {
  static constexpr const char* label = "reko::cluster_strips::cluster";
  using Shared = StripTile;
  template <int W>
  using Packs = std::conditional_t<(W > 1), CandidatePacks<W>, NoObserver>;
  Source source;
  PartCounts counts;

  template <class Team>
  REKO_DETAIL_INLINE_ALL KOKKOS_FUNCTION void operator()(const Team& team, std::size_t task, StripTile& tile) const {
    const Index event = event_of(task);
    if (!is_ok(status, event)) return;
    const TileFields<Pointer> tiles = tiles_of(event);
    const StripRules own_rules = rules;  // a copy that stores of bytes cannot alias
    for_share(task, scratch.events.tiles[event], [&](Index i) {
      const ModuleRange range = modules_of(tiles, i);
      load_modules(team, own_rules, range, tile);
      const int used = source.load(team, own_rules, event, range, tile);
      if (used == damaged_input) {
        if (team.rank() == 0) tiles.clusters[i] = tiles.amplitudes[i] = damaged_tile;
        return;
      }
      Packs<Team::lanes> packs;
      const Candidates candidates = find_candidates(team, own_rules, used, tile, packs);
      const TileTotals totals = stage(team, own_rules, range.first, used, candidates, packs, tile);
      if (team.rank() != 0) return;
      tiles.clusters[i] = totals.clusters;
      tiles.amplitudes[i] = totals.amplitudes;
      tiles.staged_at[i] = tile.staged_at;
      tiles.candidates[i] = static_cast<std::uint16_t>(candidates.count);
      counts.add(event, range.first, tile.counts);
    });
  }

  /// Only counts the clusters if there is no room for them.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION TileTotals stage(const Team& team, const StripRules& own_rules, Index first_module,
                                               int used, Candidates candidates,
                                               [[maybe_unused]] Packs<Team::lanes>& packs, StripTile& tile) const {
    // Other threads learn of the claim at the first barrier of emit_clusters(), and so need not wait for it here.
    if (team.rank() == 0) tile.staged_at = claim(candidates);
    const auto staged = [&] { return StagedClusters(scratch.staging.data() + tile.staged_at, candidates.count); };
    if constexpr (Team::lanes > 1) {
      if (tile.staged_at != not_staged && own_rules.config.max_adjacent_bad == 0) {
        return packs.stage(own_rules, first_module, tile, used, candidates.count, staged());
      }
    }
    return emit_clusters(team, own_rules, first_module, tile, candidates.count,
                         [&](int begin, int end, const TileCluster& cluster, TileTotals before) {
                           if (tile.staged_at == not_staged) return;
                           const StagedClusters to = staged();
                           to.put<1>(before.clusters, 1, cluster, before.amplitudes);
                           write_amplitudes(tile, begin, end, cluster.key, cluster.size,
                                            to.amplitudes() + before.amplitudes);
                         });
  }

  /// Which tiles get room varies from run to run. The output does not.
  [[nodiscard]] KOKKOS_FUNCTION Index claim(Candidates candidates) const {
    const Index appended = 2 * lesser(rules.config.max_adjacent_bad, int{max_module_strips}) * candidates.count;
    const Index amplitudes = candidates.strips + appended;
    if (amplitudes > StagedClusters::max_amplitudes) return not_staged;
    const std::uint64_t words = StagedClusters::words_for(candidates.count, amplitudes);
    const std::uint64_t first = Kokkos::atomic_fetch_add(scratch.staged_words, words);
    return first + words <= scratch.staging.size() ? static_cast<Index>(first) : not_staged;
  }
};

struct SumStripTiles : StripBatch {
  static constexpr const char* label = "reko::cluster_strips::sum";
  PartCounts part_counts;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team, std::size_t event) const {
    if (!is_ok(status, event)) return;
    const TileFields<Pointer> tiles = tiles_of(event);
    const auto count = static_cast<int>(scratch.events.tiles[event]);
    const auto is_damaged = [&](int i) { return tiles.clusters[i] == damaged_tile; };
    if (any_of(team, count, is_damaged)) {
      part_counts.clear(team, event);
      return report(team, status, event, bad_input(Flaw::digi, tiles.first_module[first_of(team, count, is_damaged)]));
    }
    const auto sum = [&](Index* counts, Index* totals) {
      const auto total = exclusive_sums<std::uint64_t>(
          team, count, [&](int i) { return counts[i]; },
          [&](int i, std::uint64_t before) { counts[i] = static_cast<Index>(before); });
      if (team.rank() == 0) totals[event] = counts[count] = saturated(total);
    };
    sum(tiles.clusters, scratch.events.clusters);
    sum(tiles.amplitudes, scratch.events.amplitudes);
  }
};

struct StripWriter : StripBatch {
  StripClusters<AnyMemory> output;

  /// A tile's part of the output.
  struct Target {
    ModuleRange modules;
    TileTotals totals;
    Index first_cluster;
    FinalClusters clusters;
    Index* offsets;
  };

  /// write(event, the tile's number, its Target) for the task's tiles that are staged, or else for those that are not.
  template <class Write>
  KOKKOS_FORCEINLINE_FUNCTION void for_tiles(std::size_t task, bool staged, const Write& write) const {
    const Index event = event_of(task);
    if (!is_ok(status, event)) return;
    const TileFields<Pointer> tiles = tiles_of(event);
    for_share(task, scratch.events.tiles[event], [&](Index i) {
      if ((tiles.staged_at[i] != not_staged) != staged) return;
      const ModuleRange range = modules_of(tiles, i);
      const TileTotals totals{tiles.clusters[i + 1] - tiles.clusters[i], tiles.amplitudes[i + 1] - tiles.amplitudes[i]};
      const Index first = scratch.events.first_cluster[event] + tiles.clusters[i];
      const FinalClusters to{output.clusters.rows.slice(first, totals.clusters), output.amplitudes, range.first,
                             scratch.events.first_amplitude[event] + tiles.amplitudes[i]};
      write(event, i,
            Target{range, totals, first, to,
                   output.clusters.offsets.data() + std::size_t{event} * modules() + range.first});
    });
  }
};

struct CopyStripTiles : StripWriter {
  static constexpr const char* label = "reko::cluster_strips::copy";

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team, std::size_t task) const {
    for_tiles(task, true, [&](Index event, Index i, const Target& to) {
      const TileFields<Pointer> tiles = tiles_of(event);
      const StagedClusters staged(scratch.staging.data() + tiles.staged_at[i], tiles.candidates[i]);
      staged.copy(team, to.totals, to.clusters);
      for_each(team, to.modules.count,
               [&](int k) { to.offsets[k] = to.first_cluster + staged.clusters_before(k, to.totals); });
    });
  }
};

template <class Source>
struct RedoStripTiles : StripWriter {
  static constexpr const char* label = "reko::cluster_strips::redo";
  using Shared = StripTile;
  Source source;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team, std::size_t task, StripTile& tile) const {
    for_tiles(task, false, [&](Index event, Index /*tile*/, const Target& to) {
      load_modules(team, rules, to.modules, tile);
      write_clusters(team, rules, source.load(team, rules, event, to.modules, tile), tile, to.clusters);
      team.barrier();
      for_each(team, to.modules.count, [&](int k) {
        to.offsets[k] =
            to.first_cluster + count_below(to.clusters.rows.module, to.totals.clusters, to.modules.first + k);
      });
    });
  }
};

/// Writes the offsets of flagged events, and the last.
struct CloseStripOffsets : StripBatch {
  static constexpr const char* label = "reko::cluster_strips::close";
  Index* offsets;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team, std::size_t event) const {
    if (event < status.size() && is_ok(status, event)) return;
    for_each(team, event < status.size() ? static_cast<int>(modules()) : 1,
             [&](int module) { offsets[event * modules() + module] = scratch.events.first_cluster[event]; });
  }
};

/// `digis` is roughly the sum of the source's bounds, over the batch.
template <class Exec, class Source, class Memory>
void launch_strip_clustering(const Exec& exec, const StripRules& rules, const Source& source, std::size_t digis,
                             const StripClusters<Memory>& output, const StripScratch& scratch,
                             const AnyStatus& status) {
  using Shapes = Traits<Exec>;
  const std::size_t events = status.size();
  const std::size_t tiles = (digis / greater(events, std::size_t{1}) + min_module * rules.modules.size()) / tile_step;
  const auto teams = [&](std::size_t tiles_each) {
    return static_cast<Index>(lesser(tiles / tiles_each, rules.modules.size()) + 1);
  };
  const StripBatch batch{rules, scratch, status, teams(Shapes::strip_tiles_per_team)};
  const StripBatch few_teams{rules, scratch, status, teams(16)};
  const StripClusters<AnyMemory> rows{output.clusters, output.amplitudes};
  const PartCounts counts{output.counts, output.part_of_module,
                          static_cast<Index>(output.counts.size() / greater(events, std::size_t{1}))};
  const auto& sums = scratch.events;

  launch_teams<Shapes::whole_event>(exec, events, PlanStripTiles<Source>{batch, source, counts});
  launch_teams<Shapes::strip_tile>(exec, events * batch.teams_per_event,
                                   ClusterStripTiles<Source>{batch, source, counts});
  launch_teams<Shapes::long_segment>(exec, events, SumStripTiles{batch, counts});
  allot(
      exec, status,
      Allotment{sums.clusters, sums.first_cluster, static_cast<Index>(output.clusters.rows.size()), Quantity::clusters},
      Allotment{sums.amplitudes, sums.first_amplitude, static_cast<Index>(output.amplitudes.size()),
                Quantity::amplitudes});
  launch_teams<Shapes::strip_copy>(exec, events * batch.teams_per_event, CopyStripTiles{{batch, rows}});
  launch_teams<Shapes::strip_tile>(exec, events * few_teams.teams_per_event,
                                   RedoStripTiles<Source>{{few_teams, rows}, source.quiet()});
  launch_teams<Shapes::long_segment>(exec, events + 1, CloseStripOffsets{batch, output.clusters.offsets.data()});
}

template <class Memory>
void require_strip_output(const Require& require, const StripClusters<Memory>& output, std::size_t events,
                          std::size_t modules) {
  require.ragged("clusters", output.clusters, events * modules);
  require.bound("amplitudes", output.amplitudes);
  require.bound("counts", output.counts);
  require.bound("part_of_module", output.part_of_module);
  if (output.part_of_module.size() > 0) {
    require.equal("the size of part_of_module", output.part_of_module.size(), modules);
    require.that(events == 0 || output.counts.size() % events == 0, "counts must have a row for each event and part");
  } else if (output.counts.size() > 0 && modules > 0) {
    require.equal("the size of counts", output.counts.size(), events);
  }
}

}  // namespace reko::detail
