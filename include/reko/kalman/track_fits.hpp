// SPDX-License-Identifier: Apache-2.0
// The columns that fit_tracks() fills.
#pragma once

#include <cstdint>

#include <reko/geometry/propagate.hpp>
#include <reko/kalman/measurements.hpp>

namespace reko {

/// Each of `last`, `smoothed` and `residuals` is filled unless it is empty. All of a failed track's rows are zero, but
/// for their status.
template <class Memory, class Real = float>
struct TrackFits {
  Columns<TrackFitFields, Memory> fits;         ///< a row for each track
  TrackStates<Memory, Real> first;              ///< for each track, on the surface of its first measurement
  Span<std::uint8_t, Memory> hit_used;          ///< for each measurement: 0 for an outlier and for one of no dimensions
  TrackStates<Memory, Real> last{};             ///< for each track, on the surface of its last measurement
  TrackStates<Memory, Real> smoothed{};         ///< for each measurement, from all the hits that were used
  Columns<ResidualFields, Memory> residuals{};  ///< for each measurement
};

}  // namespace reko
