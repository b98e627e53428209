// SPDX-License-Identifier: Apache-2.0
// The last step of a pipeline: drops failed fits, short tracks and outliers.
#pragma once

#include <cstddef>
#include <cstdint>

#include <reko/core/limits.hpp>
#include <reko/find/detail/pack_tracks.hpp>
#include <reko/find/pieces.hpp>
#include <reko/kalman/helix_state.hpp>

namespace reko {

/// The fewest hits that a fit must have used. A soft track turns before it can cross many layers. So does a
/// cosmic that passes far from the beam: min_soft_hits are enough if later legs bring them to min_hits.
struct TrackCuts {
  int min_hits = 0;
  int min_soft_hits = 0;
  float soft_q_over_pt = 0;  ///< 1/GeV: tracks above this are soft
};

template <class Memory>
struct HelixTracks {
  Span<Index, Memory> track_offsets;         ///< for each event
  Ragged<HitIdFields, Memory> hits;          ///< with a segment for each track
  Columns<HelixStateFields, Memory> states;  ///< with a row for each
  Span<Index, Memory> sources{};             ///< empty, or for each selected track its number among the fitted ones
};

namespace detail {

struct FittedTracks {
  RowEvents events;
  ConstRagged<HitIdFields, AnyMemory> hits;
  ConstColumns<HelixStateFields, AnyMemory> states;
  const std::uint8_t* hit_used;
  Index* sizes;
};

struct JudgeFits : FittedTracks {
  static constexpr const char* label = "reko::select_fitted_tracks::judge";
  TrackCuts cuts;

  KOKKOS_FUNCTION void operator()(std::size_t track) const {
    if (!events.is_live(track)) return;
    const Index first = hits.offsets[track], end = hits.offsets[track + 1];
    const bool is_soft = magnitude(states.helix[track].q_over_pt) > cuts.soft_q_over_pt;
    const int least = is_soft ? cuts.min_soft_hits : cuts.min_hits;
    Index used = 0;
    if (end <= hits.rows.size() && states.status[track] == HelixStatus::ok &&
        states.hits[track] >= lesser(cuts.min_soft_hits, least)) {
      for (Index hit = first; hit < end; ++hit) used += hit_used[hit] != 0 ? 1 : 0;
    }
    sizes[track] = static_cast<int>(used) >= least ? used : 0;
  }
};

struct CopyFits : FittedTracks {
  static constexpr const char* label = "reko::select_fitted_tracks::copy";
  HelixTracks<AnyMemory> output;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team, Index track) const {
    if (!events.is_live(track) || sizes[track] == no_track) return;
    if (team.rank() == 0) output.states.set_row(sizes[track], states.row(track));
    if (team.rank() == 0 && output.sources.size() > 0) output.sources[sizes[track]] = track;
    std::uint32_t* const to = output.hits[sizes[track]].id;
    const Index first = hits.offsets[track];
    int count = 0;
    for_each_in_step(team, static_cast<int>(hits.offsets[track + 1] - first), [&](int k, bool exists) {
      const bool used = exists && hit_used[first + k] != 0;
      const int place = team.append(used, count);
      if (used) to[place] = hits.rows.id[first + k];
    });
  }
};

}  // namespace detail

/// For up to limits.events events and limits.rows tracks.
template <class Exec>
std::size_t select_fitted_tracks_workspace_bytes(const Exec& /*exec*/, const Limits& limits) {
  return detail::scratch_bytes<detail::TrackPlan>(limits.events, limits.rows);
}

/// Copies, in order, the tracks whose fit is ok and passes the cuts, with their used hits. `fitted.states` and
/// `hit_used` are those of fit_helices(). The two collections must not overlap.
template <class Exec>
void select_fitted_tracks(const Exec& exec, const TrackCuts& cuts, const HelixTracks<MemoryOf<Exec>>& fitted,
                          const Span<const std::uint8_t, MemoryOf<Exec>>& hit_used,
                          const HelixTracks<MemoryOf<Exec>>& selected, const Workspace<MemoryOf<Exec>>& workspace,
                          const Status<MemoryOf<Exec>>& status) {
  const detail::Require require("select_fitted_tracks");
  const std::size_t events = status.size(), count = fitted.hits.segments();
  require.bound("status", status);
  for (const auto* tracks : {&fitted, &selected}) {
    detail::require_tracks(require, "hits", tracks->track_offsets, tracks->hits, events);
    require.bound("states", tracks->states);
    require.at_least("the size of states", tracks->states.size(), tracks->hits.segments());
  }
  require.bound("sources", selected.sources);
  if (selected.sources.size() > 0)
    require.at_least("the size of sources", selected.sources.size(), selected.hits.segments());
  require.bound("hit_used", hit_used);
  require.at_least("the size of hit_used", hit_used.size(), fitted.hits.rows.size());
  const auto plan = detail::carve<detail::TrackPlan>(require, workspace, events, count);
  const detail::FittedTracks input{
      {fitted.track_offsets.data(), status}, fitted.hits, fitted.states, hit_used.data(), plan.sizes};

  detail::check_offsets(exec, fitted.track_offsets.data(), count, status);
  detail::launch_uneven(exec, count, detail::JudgeFits{input, cuts});
  detail::pack_tracks(exec, input.events, plan,
                      {selected.track_offsets, selected.hits.offsets, selected.hits.rows.size()});
  detail::launch_waves(
      exec, &fitted.track_offsets.data()[events], count,
      detail::CopyFits{input, {selected.track_offsets, selected.hits, selected.states, selected.sources}});
}

}  // namespace reko
