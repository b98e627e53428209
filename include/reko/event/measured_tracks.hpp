// SPDX-License-Identifier: Apache-2.0
// Tracks as lists of measurements on surfaces, and the way there from any finder's tracks.
#pragma once

#include <cstddef>

#include <reko/core/detail/launch.hpp>
#include <reko/core/detail/loops.hpp>
#include <reko/core/ragged.hpp>
#include <reko/geometry/propagate.hpp>
#include <reko/kalman/measurements.hpp>
#include <reko/kalman/track_hits.hpp>

namespace reko {

/// What fit_tracks() takes.
template <class Memory>
struct MeasuredTracks {
  Span<const Index, Memory> track_offsets;      ///< event e has the tracks from track_offsets[e] to the next offset
  ConstRagged<MeasurementFields, Memory> hits;  ///< with a segment for each track, in order of flight
};

namespace detail {

struct GatherMeasurements {
  static constexpr const char* label = "reko::gather_measurements";
  ConstRagged<MeasurementFields, AnyMemory> measurements;
  const Index* track_offsets;
  ConstRagged<TrackHitFields, AnyMemory> hits;
  Columns<MeasurementFields, AnyMemory> gathered;

  KOKKOS_FUNCTION void operator()(std::size_t track) const {
    const auto events = static_cast<Index>(measurements.segments());
    if (track >= track_offsets[events]) return;
    const Index event = count_below(track_offsets, events, static_cast<Index>(track) + 1) - 1;
    for (std::size_t row = hits.offsets[track]; row < lesser<std::size_t>(hits.offsets[track + 1], hits.rows.size());
         ++row) {
      const std::size_t source =
          event < events ? std::size_t{measurements.offsets[event]} + hits.rows.id[row] : max_rows;
      const bool exists = source < measurements.rows.size() && source < measurements.offsets[event + 1];
      gathered.set_row(row, exists ? measurements.rows.row(source) : Measurement{other_surface, 0, 0, 0, {}, 0});
    }
  }
};

}  // namespace detail

/// Writes each hit's measurement to the same row of `gathered`. A hit's id is the place of its measurement among those
/// of its event, from 0. An id beyond them makes the track's fit fail with unknown_surface.
template <class Exec>
void gather_measurements(const Exec& exec, const ConstRagged<MeasurementFields, MemoryOf<Exec>>& measurements,
                         const Span<const Index, MemoryOf<Exec>>& track_offsets,
                         const ConstRagged<TrackHitFields, MemoryOf<Exec>>& hits,
                         const Columns<MeasurementFields, MemoryOf<Exec>>& gathered) {
  const detail::Require require("gather_measurements");
  detail::geo::checked_count(require, track_offsets);
  require.ragged("measurements", measurements, track_offsets.size() - 1);
  require.ragged("hits", hits, hits.segments());
  require.bound("gathered", gathered);
  require.at_least("the size of gathered", gathered.size(), hits.rows.size());
  detail::launch_range(exec, hits.segments(),
                       detail::GatherMeasurements{measurements, track_offsets.data(), hits, gathered});
}

}  // namespace reko
