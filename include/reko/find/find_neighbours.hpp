// SPDX-License-Identifier: Apache-2.0
// The cellular automaton: each hit links to the pair of hits above and below it that makes the straightest line.
#pragma once

#include <cstddef>

#include <reko/core/limits.hpp>
#include <reko/find/detail/automaton/neighbour_kernels.hpp>
#include <reko/find/neighbours.hpp>
#include <reko/find/row_grids.hpp>

namespace reko {

/// Throws std::invalid_argument for a value that is out of range.
inline void validate(const NeighbourConfig& config) {
  const detail::Require require("NeighbourConfig");
  const auto is_length = [](float value) { return value >= 0 && value <= 1e6F; };
  require.that(config.layer_step >= 1 && config.layer_step <= 16, "layer_step must be from 1 to 16");
  require.that(is_length(config.y_window) && is_length(config.y_slope) && is_length(config.z_window) &&
                   is_length(config.z_slope) && is_length(config.max_kink) && is_length(config.beam_spread) &&
                   is_length(config.max_y_slope),
               "windows, slopes, max_kink and beam_spread must be from 0 to 1e6");
}

/// For up to limits.rows hits.
template <class Exec>
std::size_t find_neighbours_workspace_bytes(const Exec& /*exec*/, const Limits& limits) {
  return detail::scratch_bytes<detail::NeighbourScratch>(limits.rows);
}

/// Writes a row of `links` for each hit in the grids, and keeps only links that their target returns. So hits form
/// chains within a sector, and one with an `up` but no `down` starts a chain. Links step over rows without hits. A hit
/// of the first or last rows with hits has no pair, and returns the straightest link that it is offered. On cylinders
/// any hit without a pair does so, after it has tried one layer further on either side.
template <class Exec>
void find_neighbours(const Exec& exec, const NeighbourConfig& config, const LayerGeometry<MemoryOf<Exec>>& geometry,
                     const RowGrids<MemoryOf<Exec>>& grids, const Columns<LinkFields, MemoryOf<Exec>>& links,
                     const Workspace<MemoryOf<Exec>>& workspace, const Status<MemoryOf<Exec>>& status) {
  const detail::Require require("find_neighbours");
  validate(config);
  const detail::Grids view = detail::require_grids(require, geometry, grids, status);
  require.that(geometry.cylinders || !config.bent_from_beam, "bent_from_beam needs cylinders");
  const std::size_t capacity = grids.ids.size();
  require.bound("links", links);
  require.at_least("the size of links", links.size(), capacity);
  const auto scratch = detail::carve<detail::NeighbourScratch>(require, workspace, capacity);
  const auto layers = static_cast<int>(geometry.layers.size());

  detail::launch_range(exec, capacity, detail::FillWith<detail::Offer>{scratch.offers, detail::no_offer});
  const auto choose = [&](const auto& kernel) { detail::launch_uneven(exec, kernel.tasks(capacity), kernel); };
  constexpr Index run = detail::is_host<Exec> ? 64 : 1;
  if (geometry.cylinders) {
    choose(detail::ChooseNeighbours<true, run>{config, view, layers, scratch});
  } else {
    choose(detail::ChooseNeighbours<false, run>{config, view, layers, scratch});
  }
  detail::launch_range(exec, capacity, detail::CleanLinks{view, scratch, links});
}

}  // namespace reko
