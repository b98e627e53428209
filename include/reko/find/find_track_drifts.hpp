// SPDX-License-Identifier: Apache-2.0
// Which way each track of a time frame moves when its t0 changes.
#pragma once

#include <cstddef>

#include <reko/find/merged_tracks.hpp>
#include <reko/find/transform_drift_hits.hpp>

namespace reko {
namespace detail {

struct FindTrackDrifts {
  static constexpr const char* label = "reko::find_track_drifts";
  DriftReadout readout;
  TrackSources tracks;
  float* z_per_time;

  KOKKOS_FUNCTION void operator()(std::size_t track) const {
    if (!tracks.events.is_live(track)) return;
    const SourcedHits own = tracks.of(static_cast<Index>(track));
    const bool is_known = own.count() > 0 && own.has_source(0);
    z_per_time[track] =
        is_known ? side_of(readout.chamber, readout.read.rows.sector[own.source(0)]) * readout.chamber.drift_velocity
                 : 0;
  }
};

}  // namespace detail

/// The drift velocity, negated for a track whose first hit is on the side of z < 0; 0 if that hit is not the input's.
/// Rows of flagged events, and those beyond the last track, are left as they were.
template <class Exec>
void find_track_drifts(const Exec& exec, const DriftChamber<MemoryOf<Exec>>& chamber,
                       const DriftHits<MemoryOf<Exec>>& hits, const MergedTracks<MemoryOf<Exec>>& tracks,
                       const Span<float, MemoryOf<Exec>>& z_per_time, const Status<MemoryOf<Exec>>& status) {
  const detail::Require require("find_track_drifts");
  const detail::DriftReadout readout(require, chamber, hits, status);
  const detail::TrackSources sources(require, tracks, hits.read.offsets.data(), hits.read.rows.size(), status);
  require.bound("z_per_time", z_per_time);
  require.at_least("the size of z_per_time", z_per_time.size(), tracks.hits.segments());
  detail::launch_range(exec, tracks.hits.segments(), detail::FindTrackDrifts{readout, sources, z_per_time.data()});
}

}  // namespace reko
