// SPDX-License-Identifier: Apache-2.0
// Gives the tracks of a time frame their t0, and then their true positions. Neither call needs a workspace.
#pragma once

#include <cmath>

#include <reko/find/detail/time_frames/time_kernels.hpp>

namespace reko {

/// Throws std::invalid_argument for a value that is out of range.
inline void validate(const TrackTimeConfig& config) {
  const auto is_length = [](float value) { return value >= 0 && value <= 1e6F; };
  detail::Require("TrackTimeConfig")
      .that(is_length(config.vertex_spread) && is_length(config.max_impact) && is_length(config.crossing_error) &&
                is_length(config.z_over_x),
            "each value must be from 0 to 1e6");
}

/// A row of `times` for each track, from the first, middle and last hit of its first leg. Unless it crosses the
/// central electrode, its t0 keeps all its hits between that and the pads.
template <class Exec>
void estimate_track_times(const Exec& exec, const TrackTimeConfig& config, const DriftChamber<MemoryOf<Exec>>& chamber,
                          const DriftHits<MemoryOf<Exec>>& hits, const MergedTracks<MemoryOf<Exec>>& tracks,
                          const Columns<TrackTimeFields, MemoryOf<Exec>>& times, const Status<MemoryOf<Exec>>& status) {
  const detail::Require require("estimate_track_times");
  validate(config);
  const detail::DriftReadout readout(require, chamber, hits, status);
  const detail::TrackSources sources(require, tracks, hits.read.offsets.data(), hits.read.rows.size(), status);
  require.bound("times", times);
  require.at_least("the size of times", times.size(), tracks.hits.segments());
  sources.launch(exec, detail::EstimateTrackTimes{config, readout, sources, times});
}

/// Rewrites x, y and z of each track's hits for its t0. It starts from `hits`, so it may be repeated with better times.
/// A hit whose id is not the input's goes to NaN, which a fit leaves out.
template <class Exec>
void correct_track_hits(const Exec& exec, const DriftChamber<MemoryOf<Exec>>& chamber,
                        const DriftHits<MemoryOf<Exec>>& hits,
                        const ConstColumns<TrackTimeFields, MemoryOf<Exec>>& times,
                        const MergedTracks<MemoryOf<Exec>>& tracks, const Status<MemoryOf<Exec>>& status) {
  const detail::Require require("correct_track_hits");
  const detail::DriftReadout readout(require, chamber, hits, status);
  const detail::TrackSources sources(require, tracks, hits.read.offsets.data(), hits.read.rows.size(), status);
  require.bound("times", times);
  require.at_least("the size of times", times.size(), tracks.hits.segments());
  sources.launch(exec, detail::CorrectTrackHits{readout, sources, times});
}

}  // namespace reko
