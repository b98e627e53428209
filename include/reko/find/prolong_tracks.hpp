// SPDX-License-Identifier: Apache-2.0
// Follows fitted tracks inwards or outwards through a few thin layers, and picks up their hits there.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>

#include <reko/find/detail/prolongation/prolonger.hpp>
#include <reko/find/prolong_config.hpp>
#include <reko/find/sparse_layers.hpp>

namespace reko {

/// Throws std::invalid_argument for a value that is out of range.
inline void validate(const ProlongConfig& c) {
  const detail::Require require("ProlongConfig");
  require.that(c.max_q_over_pt > 0 && c.max_y_window > 0 && c.max_z_window > 0,
               "max_q_over_pt, max_y_window and max_z_window must be positive");
  require.that(c.max_chi2 > 0 && c.hole_cost > 0 && c.max_cost > 0 && std::isfinite(c.max_chi2 + c.hole_cost),
               "max_chi2, hole_cost and max_cost must be positive, and the first two finite");
  require.that(c.crowding_cost >= 0 && std::isfinite(c.crowding_cost), "crowding_cost must be finite and not negative");
  require.that(c.max_first_crowd > 0 && c.max_crowd > 0, "max_first_crowd and max_crowd must be positive");
  require.that(c.min_hits >= 1, "min_hits must be at least 1");
  require.that(c.hypotheses >= 1 && c.hypotheses <= ProlongConfig::most_hypotheses, "hypotheses must be from 1 to 4");
  require.that(c.first_hits >= 1 && c.first_hits <= ProlongConfig::most_first_hits, "first_hits must be from 1 to 32");
  require.that(c.max_steps >= 1 && c.max_steps <= 65536, "max_steps must be from 1 to 65536");
  require.that(c.time_window >= 0 && c.time_sigmas >= 0 && std::isfinite(c.time_sigmas),
               "time_window and time_sigmas must not be negative, and the second finite");
  require.that(c.pt_without_field >= 1e-3F && c.pt_without_field <= 1e6F, "pt_without_field must be from 1e-3 to 1e6");
  require.that(c.unmatched_spread >= 0 && c.unmatched_spread <= 1e6F, "unmatched_spread must be from 0 to 1e6");
}

/// Finds each track's cheapest hypothesis. `grids` are build_row_grids() of the layers' hits, and `states` lie before
/// the first layer on the way. A failed fit gets no hits. Rows of `found` for flagged events, and beyond the
/// last track, are left as they were.
///
/// The hits' times count only if the tracks have some too. `better_times` is empty, or has a row for each state, and
/// may be timing.times. It is written only for a track that drifts: with what its first hit's z says, or its own
/// time if that is more exact. For one that gets no hits, see unmatched_spread.
///
/// `masses` are as for fit_helices(). `caps` is empty, or gets for each state the bits of the caps that its search met.
template <class Exec, class Field>
void prolong_tracks(const Exec& exec, const ProlongConfig& config, const Field& field,
                    const SparseLayers<MemoryOf<Exec>>& layers, const RowGrids<MemoryOf<Exec>>& grids,
                    const Span<const Index, MemoryOf<Exec>>& track_offsets,
                    const ConstColumns<HelixStateFields, MemoryOf<Exec>>& states,
                    const TrackTiming<MemoryOf<Exec>>& timing, const Columns<LayerMatchFields, MemoryOf<Exec>>& found,
                    const Columns<TrackTimeFields, MemoryOf<Exec>>& better_times, const Status<MemoryOf<Exec>>& status,
                    const Span<const float, MemoryOf<Exec>>& masses = {},
                    const Span<std::uint8_t, MemoryOf<Exec>>& caps = {}) {
  const detail::Require require("prolong_tracks");
  validate(config);
  detail::check_model(require, field);
  const detail::Grids rows = detail::require_grids(require, layers.geometry, grids, status);
  const detail::LayerSteps steps = detail::require_layers(require, layers, status.size());
  require.bound("track_offsets", track_offsets);
  require.equal("the number of track_offsets", track_offsets.size(), status.size() + 1);
  require.bound("states", states);
  const detail::DriftingTimes times(require, timing, states.size());
  require.bound("better_times", better_times);
  if (better_times.size() > 0) require.at_least("the size of better_times", better_times.size(), states.size());
  require.bound("found", found);
  require.at_least("the size of found", found.size(), states.size());
  const float* const own_masses = detail::checked_masses(require, masses, states.size());
  require.bound("caps", caps);
  if (caps.size() > 0) require.at_least("the size of caps", caps.size(), states.size());

  detail::check_offsets(exec, track_offsets.data(), states.size(), status);
  detail::launch_uneven(
      exec, states.size(),
      detail::ProlongTracks<Field>{config,
                                   field,
                                   steps,
                                   rows,
                                   layers.hits.offsets.data(),
                                   layers.hit_times.slice(0, timing.times.size() > 0 ? layers.hit_times.size() : 0),
                                   {track_offsets.data(), status},
                                   states,
                                   times,
                                   found,
                                   better_times,
                                   own_masses,
                                   caps});
}

}  // namespace reko
