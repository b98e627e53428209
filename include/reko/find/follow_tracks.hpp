// SPDX-License-Identifier: Apache-2.0
// From chains of neighbours to pieces of tracks, in a solenoid.
#pragma once

#include <cstddef>

#include <reko/find/detail/following/follow_kernels.hpp>
#include <reko/find/row_grids.hpp>

namespace reko {

/// Throws std::invalid_argument for a value that is out of range.
inline void validate(const FollowConfig& config) {
  const detail::Require require("FollowConfig");
  const auto is_positive = [](float value) { return value > 0 && value <= 1e6F; };
  require.that(is_positive(config.max_chi2) && is_positive(config.max_window) && is_positive(config.miss_cost) &&
                   is_positive(config.give_up),
               "max_chi2, max_window, miss_cost and give_up must be above 0 and up to 1e6");
  require.that(config.least_density >= 1e-9F && config.least_density <= 1e6F, "least_density must be from 1e-9 to 1e6");
  require.that(config.edge_width >= 0 && config.edge_width <= 1e6F, "edge_width must be from 0 to 1e6");
  require.that(config.min_hits >= 3 && config.min_hits <= int{max_sector_layers}, "min_hits must be from 3 to 192");
  require.that(config.max_shared >= 0 && config.max_shared <= 1, "max_shared must be from 0 to 1");
}

/// For up to limits.events events and limits.rows hits.
template <class Exec>
std::size_t follow_tracks_workspace_bytes(const Exec& /*exec*/, const Limits& limits, const FollowConfig& config) {
  validate(config);
  return detail::scratch_bytes<detail::FollowScratch<Exec>>(limits.events, limits.rows, config);
}

/// Each chain of three or more hits is a seed. It is fitted, and followed outwards and inwards, across sector borders
/// but not to the other side. A hit belongs to the tracklet with the best score, and a tracklet that keeps
/// config.min_hits becomes a piece. `piece_offsets` gives each event's pieces, and `pieces` has a segment for each.
/// `errors` is a model such as DriftErrors. The geometry must have planes, in at least six sectors.
template <class Exec, class Errors>
void follow_tracks(const Exec& exec, const FollowConfig& config, const TrackModel& model, const Errors& errors,
                   const LayerGeometry<MemoryOf<Exec>>& geometry, const RowGrids<MemoryOf<Exec>>& grids,
                   const ConstColumns<LinkFields, MemoryOf<Exec>>& links,
                   const Span<Index, MemoryOf<Exec>>& piece_offsets,
                   const Ragged<PieceHitFields, MemoryOf<Exec>>& pieces, const Workspace<MemoryOf<Exec>>& workspace,
                   const Status<MemoryOf<Exec>>& status) {
  using namespace detail;
  const Require require("follow_tracks");
  validate(config);
  validate(model);
  const Grids view = require_grids(require, geometry, grids, status);
  const std::size_t events = status.size(), hits = grids.ids.size(), candidates = most_pieces(config, hits);
  require.bound("links", links);
  require.at_least("the size of links", links.size(), hits);
  require_tracks(require, "pieces", piece_offsets, pieces, events);
  const auto scratch = carve<FollowScratch<Exec>>(require, workspace, events, hits, config);
  const Follower<Errors> follower{
      {view, Sectors(require, geometry), model, errors}, config, links.up, scratch.starts, scratch.chain_lengths};
  const Chains chains{view, links.up, scratch.claims, scratch.chain_lengths};

  launch_range(exec, follow_rounds + 2, FillWith<Index>{scratch.counters, 0});
  launch_range(exec, hits, MeasureChains{chains, links.down, scratch.owned});
  for (int round = 0; round < follow_rounds; ++round) {
    const int shortest = shortest_chain[round], longest = round == 0 ? 255 : shortest_chain[round - 1] - 1;
    Index* const seeds = scratch.counters + round;
    const ListSeeds<Exec> list{chains, static_cast<Index>(hits), shortest, longest, scratch.starts, seeds};
    launch_range(exec, list.tasks(), list);
    launch_uneven(exec, SeedTasks<Exec>::count(hits / shortest),
                  FollowSeeds<Errors, Exec>{follower, seeds, scratch.claims});
  }

  Index* const count = scratch.counters + follow_rounds;
  launch_range(exec, hits, CountOwned{scratch.claims, scratch.owned});
  device_scan(exec, ListCandidatesJob{hits, scratch.owned, static_cast<Index>(config.min_hits), scratch.starts, count},
              scratch.scan);
  launch_range(exec, events + 1, GroupCandidates{view, scratch.starts, count, scratch.candidate_offsets});
  launch_uneven(exec, SeedTasks<Exec>::count(candidates), SelectHits<Errors, Exec>{follower, scratch});
  const RowEvents by_event{scratch.candidate_offsets, status};
  pack_tracks(exec, by_event, scratch.plan, {piece_offsets, pieces.offsets, pieces.rows.size()});
  launch_uneven(exec, candidates, WritePieces<Exec>{by_event, scratch, pieces});
}

}  // namespace reko
