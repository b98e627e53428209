// SPDX-License-Identifier: Apache-2.0
// From PVFinder's histogram to seeds.
#pragma once

#include <cstddef>

#include <reko/core/status.hpp>
#include <reko/vertex/detail/pvfinder/peak_kernels.hpp>
#include <reko/vertex/detail/team_memory.hpp>
#include <reko/vertex/peak_config.hpp>
#include <reko/vertex/track_features.hpp>
#include <reko/vertex/vertex_seeds.hpp>

namespace reko {

/// A seed at the weighted mean of each peak. `histograms` has PvGrid::bins or PvGrid::wide_bins heights for each event;
/// those of a flagged event are not read. An event gets bad_input if a bin is not finite and within 1e30, and overflow
/// if it has more peaks than room. Needs no workspace.
template <class Exec>
void find_peaks(const Exec& exec, const PeakConfig& config, const Span<const float, MemoryOf<Exec>>& histograms,
                const VertexSeeds<MemoryOf<Exec>>& seeds, const Status<MemoryOf<Exec>>& status) {
  const detail::Require require("find_peaks");
  const std::size_t events = status.size();
  validate(config);
  require.bound("status", status);
  require.bound("histograms", histograms);
  const bool is_wide = histograms.size() == events * PvGrid::wide_bins;
  if (!is_wide) require.equal("the size of histograms", histograms.size(), events * PvGrid::bins);
  const Index capacity = detail::require_seeds(require, seeds, events);
  const auto launch = [&](auto kernel) {
    kernel = {config, histograms.data(), {seeds.counts, seeds.z}, capacity, status};
    detail::launch_teams<detail::Traits<Exec>::peaks>(exec, events, kernel);
  };
  is_wide ? launch(detail::FindPeaks<PvGrid::wide_bins>{}) : launch(detail::FindPeaks<PvGrid::bins>{});
}

/// For any event.
KOKKOS_INLINE_FUNCTION std::size_t team_find_peaks_workspace_bytes() {
  return detail::bytes_for_one<detail::PeakMarks>();
}

/// find_peaks() for one event of PvGrid::bins, and a team. See Outcome for the rules of a team call.
template <class Member>
KOKKOS_FUNCTION Outcome team_find_peaks(const Member& member, const PeakConfig& config,
                                        const Span<const float, AnyMemory>& histogram,
                                        const Span<float, AnyMemory>& seeds, const Workspace<AnyMemory>& workspace) {
  auto* marks = detail::carve_one<detail::PeakMarks>(workspace);
  if (marks == nullptr) return {Fault::too_large, PvGrid::bins};
  if (histogram.size() != PvGrid::bins) return detail::bad_input(Flaw::arguments);
  return detail::with_team(member, [&](const auto& team) {
    return detail::find_event_peaks(team, config, histogram.data(), seeds, *marks);
  });
}

}  // namespace reko
