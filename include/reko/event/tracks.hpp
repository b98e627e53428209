// SPDX-License-Identifier: Apache-2.0
// What finders give and fits take, for a batch of events.
#pragma once

#include <cstdint>

#include <reko/core/ragged.hpp>
#include <reko/find/merged_tracks.hpp>
#include <reko/kalman/helix_state.hpp>
#include <reko/kalman/track_hits.hpp>
#include <reko/triplet/triplet_tracks.hpp>

namespace reko {

/// Tracks as lists of hits in the global frame. MergedTracks is the same for hits that each have a frame of their own.
template <class Memory>
struct TrackCandidates {
  Span<const Index, Memory> track_offsets;  ///< event e has the tracks from track_offsets[e] to the next offset
  Ragged<TrackHitFields, Memory> hits;      ///< with a segment for each track
};

/// Tracks with the results of fit_helices().
template <class Memory>
struct HelixFits {
  MergedTracks<Memory> tracks;
  Columns<HelixStateFields, Memory> states;  ///< a row for each track
  Span<std::uint8_t, Memory> hit_used;       ///< one for each of their hits
};

/// Tracks with the results of fit_triplet_tracks(), at their first hits.
template <class Memory>
struct TripletFits {
  TrackCandidates<Memory> tracks;  ///< in order of flight
  Columns<TripletTrackFields, Memory> fits;
};

}  // namespace reko
