// SPDX-License-Identifier: Apache-2.0
// When a track of a time frame was made. Units are mm and ns.
#pragma once

#include <cstdint>

#include <reko/core/fields.hpp>

namespace reko {

enum class TimeSource : std::uint8_t {
  none,               ///< the track's event is flagged, or its hits are not the input's
  drift_volume,       ///< it misses the beam, and is put at a typical z
  beam_line,          ///< it is taken to come from z = 0
  central_electrode,  ///< its two sides are made to meet
  other_detector,
};

template <template <class> class Field>
struct TrackTimeFields {
  Field<float> t0, error;
  Field<TimeSource> source;

  static constexpr ColumnInfo columns[] = {{"t0", units::ns}, {"error", units::ns}, {"source"}};
};

/// The lengths depend on the detector, so they have no defaults.
struct TrackTimeConfig {
  float vertex_spread = 0;   ///< of the collisions, in z
  float max_impact = 0;      ///< a track that passes further from the beam does not come from it
  float crossing_error = 0;  ///< in z, added to the measured error of a track that crosses the electrode
  float z_over_x = 0.5F;     ///< at the first hit of a track that misses the beam
};

}  // namespace reko
