// SPDX-License-Identifier: Apache-2.0
// The settings and counts of find_tracks(). Lengths are mm, and momenta GeV. Needs no Kokkos.
#pragma once

#include <cstdint>

#include <reko/core/fields.hpp>

namespace reko {

inline constexpr int max_tracker_passes = 16;
/// A longer track keeps its inner hits.
inline constexpr int max_found_hits = 32;

/// The seeds that one pass looks for, among the hits that earlier passes have left. Its tracks may be softer or farther
/// from the beam than their seeds seemed.
struct TrackerPass {
  float min_pt = 1;
  float max_d0 = 0.5F;             ///< from the beam, beyond what scattering explains
  float max_z0 = 200;              ///< from the middle of the beam region
  int max_depth = 2;               ///< the most layers that may lie before a seed's middle hit
  bool steps_over_layers = false;  ///< whether a doublet may lack the layer between its hits
  int min_chain = 1;               ///< the least number of triplets in a seed's chain
  /// The least logarithm of how much likelier a track's hits are than chance. A hit is usually worth 4 to 8.
  float min_score = 10;
};

struct TrackerConfig {
  /// Where the beam is expected. Each event corrects x and y by its own first tracks, from up to 3 mm away.
  float beam_x = 0, beam_y = 0, beam_z = 0;
  float mass = 0.13957F;  ///< a pion's
  float min_pt = 0.1F;    ///< passes whose own is lower use this
  int min_hits = 4;       ///< at least 3
  int max_holes = 3;      ///< layers that a track crosses without a hit, on either side of its seed
  /// A seed is followed for at most so many layers in each direction, over all its branches.
  int max_steps = 48;

  int pass_count = 7;
  TrackerPass passes[max_tracker_passes] = {{1.0F, 3, 200, 2, false, 2, 30},     {0.4F, 0.3F, 200, 2, false, 2, 25},
                                            {0.14F, 0.3F, 200, 2, false, 2, 20}, {0.14F, 1, 250, 3, false, 1, 15},
                                            {0.14F, 1, 250, 3, true, 1, 10},     {0.14F, 10, 300, 4, false, 1, 12},
                                            {0.14F, 40, 400, 5, false, 2, 12}};
};

/// For each event: what find_tracks() has left out, and how often it has reached a bound.
template <template <class> class Field>
struct TrackerCountFields {
  Field<Index> repeated_hits;   ///< at the very place of an earlier one
  Field<Index> noisy_hits;      ///< in a crowd that no particles make
  Field<Index> full_doublets;   ///< hits that had more doublets than are kept
  Field<Index> long_searches;   ///< seeds that reached max_steps, or max_found_hits
  Field<float> beam_x, beam_y;  ///< as the later passes took it

  static constexpr ColumnInfo columns[] = {{"repeated_hits"}, {"noisy_hits"},        {"full_doublets"},
                                           {"long_searches"}, {"beam_x", units::mm}, {"beam_y", units::mm}};
};

}  // namespace reko
