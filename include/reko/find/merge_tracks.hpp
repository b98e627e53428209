// SPDX-License-Identifier: Apache-2.0
// From pieces to whole tracks, ready for fit_helices().
#pragma once

#include <cstddef>

#include <reko/find/detail/merging/join_pieces.hpp>
#include <reko/find/detail/merging/noise_bursts.hpp>
#include <reko/find/row_grids.hpp>
#include <reko/scan/offsets.hpp>

namespace reko {
namespace detail {

template <class Exec>
struct MergeScratch {
  PieceEnd* ends;
  ListedEnd* listed;
  Span<Index, AnyMemory> starts;
  ScanScratch<Exec> scan;
  Index* uses;  ///< for each hit, the pieces that have it; then each event's PairBudget
  TrackPlan plan;

  KOKKOS_FUNCTION MergeScratch(ScratchCarver& carver, std::size_t events, std::size_t hits, std::size_t pieces,
                               std::size_t sectors)
      : ends(carver.span<PieceEnd>(2 * pieces).data()),
        listed(carver.span<ListedEnd>(2 * pieces).data()),
        starts(carver.span<Index>((events + hits / EndLists::hits_for_a_stretch) * sectors * EndLists::in_sector + 1)),
        scan(carver, starts.size()),
        uses(carver.span<Index>(hits + events).data()),
        plan(carver, events, pieces) {}
};

}  // namespace detail

/// Throws std::invalid_argument for a value that is out of range.
inline void validate(const MergeConfig& config) {
  const detail::Require require("MergeConfig");
  const auto is_within = [](float value) { return value >= 0 && value <= 1e6F; };
  require.that(is_within(config.max_chi2) && is_within(config.max_gap) && is_within(config.side_error) &&
                   is_within(config.max_looper_radius) && is_within(config.burst_depth),
               "each value must be from 0 to 1e6");
}

/// For up to limits.events events, limits.rows hits and this many pieces. `sectors` are those of one side.
template <class Exec>
std::size_t merge_tracks_workspace_bytes(const Exec& /*exec*/, const Limits& limits, std::size_t pieces,
                                         std::size_t sectors) {
  return detail::scratch_bytes<detail::MergeScratch<Exec>>(limits.events, limits.rows, pieces, sectors);
}

/// Fits both ends of each piece, and joins ends that meet: within a sector, across borders, across the two sides, and
/// round the turns of a looper or a cosmic. Each end takes the one that it meets best, by chi2 and gap, and the choice
/// must be mutual. A track has its legs in turn, each with rising layers. `ids` has a row for each of `track_hits`.
/// Outputs as large as `pieces` cannot overflow. A piece is dropped unless it has three or more hits, of its own event
/// and in rising layers. An event gets too_large if its pieces are so alike that each would have to try thousands of
/// others.
template <class Exec, class Errors>
void merge_tracks(const Exec& exec, const MergeConfig& config, const TrackModel& model, const Errors& errors,
                  const LayerGeometry<MemoryOf<Exec>>& geometry, const RowGrids<MemoryOf<Exec>>& grids,
                  const Span<const Index, MemoryOf<Exec>>& piece_offsets,
                  const ConstRagged<PieceHitFields, MemoryOf<Exec>>& pieces,
                  const Span<Index, MemoryOf<Exec>>& track_offsets,
                  const Ragged<FrameHitFields, MemoryOf<Exec>>& track_hits,
                  const Columns<HitIdFields, MemoryOf<Exec>>& ids, const Workspace<MemoryOf<Exec>>& workspace,
                  const Status<MemoryOf<Exec>>& status) {
  using namespace detail;
  const Require require("merge_tracks");
  validate(config);
  validate(model);
  const Grids view = require_grids(require, geometry, grids, status);
  const std::size_t events = status.size(), hits = grids.ids.size(), count = pieces.segments();
  require_tracks(require, "pieces", piece_offsets, pieces, events);
  require_tracks(require, "track_hits", track_offsets, track_hits, events);
  require.bound("ids", ids);
  require.at_least("the size of ids", ids.size(), track_hits.rows.size());
  const Sectors sectors(require, geometry);
  const auto scratch =
      carve<MergeScratch<Exec>>(require, workspace, events, hits, count, std::size_t{geometry.sectors});
  require.bound("the table of ends, which grows with the events,", scratch.starts);
  const RowEvents by_event{piece_offsets.data(), status};
  const std::size_t stretches =
      1 + (config.is_time_frame && events > 0 ? hits / EndLists::hits_for_a_stretch / events : 0);
  const std::size_t list_count = events * stretches * geometry.sectors * EndLists::in_sector;
  const EndLists lists{by_event,      sectors, static_cast<int>(stretches), scratch.ends, scratch.starts.data(),
                       scratch.listed};
  const PieceChains chains{by_event, view, pieces, scratch.ends, scratch.plan.sizes, config.max_looper_radius};
  const PairBudget budget{piece_offsets.data(), scratch.uses + hits};

  check_offsets(exec, piece_offsets.data(), count, status);
  launch_zeros(exec, scratch.uses, hits + events);
  launch_zeros(exec, lists.starts, list_count);
  launch_uneven(exec, count,
                FitPieceEnds<Errors>{{view, sectors, model, errors}, by_event, pieces, scratch.ends, scratch.uses});
  if (config.burst_depth > 0)
    launch_uneven(exec, count,
                  DropBurstPieces{by_event, view, pieces, scratch.ends, scratch.uses, config.burst_depth,
                                  static_cast<Index>(geometry.layers.size())});
  launch_uneven(exec, 2 * count, CountEnds{lists});
  device_scan(exec, OffsetsJob{list_count, lists.starts, lists.starts, largest_index, status}, scratch.scan);
  launch_uneven(exec, 2 * count, ListEnds{lists});
  launch_waves(exec, &piece_offsets.data()[events], count, MatchEnds{lists, config, model, geometry.layers.x, budget},
               2);
  launch_range(exec, events, RefuseCrowdedEvents{budget, status});
  launch_uneven(exec, count, MeasureTracks{chains});
  pack_tracks(exec, by_event, scratch.plan, {track_offsets, track_hits.offsets, track_hits.rows.size()});
  launch_waves(exec, &piece_offsets.data()[events], count,
               JoinPieces{chains, sectors, scratch.uses, track_hits, ids.id});
}

}  // namespace reko
