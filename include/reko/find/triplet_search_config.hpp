// SPDX-License-Identifier: Apache-2.0
// The cuts of Search by Triplet. They depend on the detector, so they have no defaults.
#pragma once

#include <cstddef>

namespace reko {

inline constexpr std::size_t max_triplet_search_layers = 255;
inline constexpr std::size_t max_triplet_search_hits = 65535;  ///< in one event

/// A limit on a distance in x and y that grows with the step d in z: min(sqrt(base^2 + (angle * d)^2), most).
struct ScatterCut {
  float base = 0;   ///< mm
  float angle = 0;  ///< radians
  float most = 0;   ///< mm
};

struct TripletSearchConfig {
  ScatterCut seed;       ///< from the line through a seed's first two hits to its third
  ScatterCut follow;     ///< from the line through a track's last two hits to its next
  ScatterCut three_hit;  ///< on the root of a three-hit track's summed squared residuals; d is half its length
  /// Makes seeds and three-hit tracks that point away from the beam pay for it: the share of the squared limit that is
  /// used up by a turn of one radian in phi. It grows with the turn's square.
  float phi_penalty = 0;
  int max_skipped_layers = 1;  ///< in a row, when following, not counting dead ones; 0 to 100
};

}  // namespace reko
