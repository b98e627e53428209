// SPDX-License-Identifier: Apache-2.0
// Tracks as merge_tracks() leaves them, for the steps that go back to their hits' input.
#pragma once

#include <cstddef>

#include <reko/core/detail/flat.hpp>
#include <reko/core/ragged.hpp>
#include <reko/find/pieces.hpp>
#include <reko/kalman/frame_hits.hpp>

namespace reko {

template <class Memory>
struct MergedTracks {
  Span<const Index, Memory> track_offsets;  ///< for each event
  Ragged<FrameHitFields, Memory> hits;      ///< with a segment for each track
  ConstColumns<HitIdFields, Memory> ids;    ///< with a row for each of those hits
};

namespace detail {

/// One track's hits, and the rows of the batch's input that they came from.
struct SourcedHits {
  Columns<FrameHitFields, AnyMemory> hits;
  const std::uint32_t* ids;
  Index first;  ///< of its hits, among those of all tracks
  Index event_start, event_size;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int count() const { return static_cast<int>(hits.size()); }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool has_source(int k) const { return ids[k] < event_size; }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Index source(int k) const { return event_start + ids[k]; }
};

/// For kernels that give a wave to each track.
struct TrackSources {
  RowEvents events;
  Ragged<FrameHitFields, AnyMemory> hits;
  const std::uint32_t* ids;
  const Index* input_offsets;
  std::size_t input_rows;

  template <class Memory>
  TrackSources(const Require& require, const MergedTracks<Memory>& tracks, const Index* event_starts, std::size_t rows,
               const AnyStatus& status)
      : events{tracks.track_offsets.data(), status},
        hits(tracks.hits),
        ids(tracks.ids.id),
        input_offsets(event_starts),
        input_rows(rows) {
    require.bound("tracks.track_offsets", tracks.track_offsets);
    require.equal("the number of track offsets", tracks.track_offsets.size(), status.size() + 1);
    require.ragged("tracks.hits", tracks.hits, tracks.hits.segments());
    require.bound("tracks.ids", tracks.ids);
    require.at_least("the size of tracks.ids", tracks.ids.size(), tracks.hits.rows.size());
  }

  /// None for a track of a flagged event, or with offsets out of range.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION SourcedHits of(Index track) const {
    const Index event = events.event_of(track), first = hits.offsets[track], end = hits.offsets[track + 1];
    if (event == events.events() || first > end || end > hits.rows.size()) return {};
    const Index start = input_offsets[event], stop = input_offsets[event + 1];
    return {hits[track], ids + first, first, start, start <= stop && stop <= input_rows ? stop - start : 0};
  }

  template <class Exec, class Kernel>
  void launch(const Exec& exec, const Kernel& kernel) const {
    launch_waves(exec, events.offsets + events.status.size(), hits.segments(), kernel);
  }
};

}  // namespace detail
}  // namespace reko
