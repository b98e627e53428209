// SPDX-License-Identifier: Apache-2.0
// The settings and counts of find_tracks(). Lengths are mm, and momenta GeV. Needs no Kokkos.
#pragma once

#include <array>

#include <reko/core/fields.hpp>

namespace reko {

inline constexpr int max_tracker_passes = 16;
/// A longer track keeps its inner hits.
inline constexpr int max_found_hits = 32;

/// The seeds that one pass looks for, among the hits that earlier passes have left. Its tracks may be softer or farther
/// from the beam than their seeds seemed.
struct TrackerPass {
  float min_pt = 0;                  ///< where it is above the TrackerConfig's
  float max_d0 = 0.2F;               ///< from the beam, beyond what scattering explains
  float z0_margin = 0;               ///< added to the TrackerConfig's max_z0
  int min_depth = 0, max_depth = 2;  ///< how many layers may lie before a seed's middle hit
  bool steps_over_layers = false;    ///< whether a doublet may lack the layer between its hits
  int min_chain = 2;                 ///< the least number of triplets in a seed's chain, from 1 to 3
  /// The least logarithm of how much likelier a track's hits are than chance. A hit is usually worth 4 to 8.
  float min_score = 10;
  /// A hit with more doublets towards the outside gets a higher min_pt and a lower max_d0, until it has no more.
  int max_doublets = 512;
};

struct TrackerConfig {
  float min_pt = 0.14F;
  float max_z0 = 200;  ///< half the length of the beam region
  int max_holes = 3;   ///< layers that a track crosses without a hit, on either side of its seed
  int min_hits = 4;    ///< at least 3
  /// A seed is followed for at most so many layers in each direction, over all its branches.
  int max_steps = 48;
  float mass = 0.13957F;  ///< a pion's
  /// Where the beam is expected. Each event corrects x and y by its tracks, after its first pass and after its last.
  float beam_x = 0, beam_y = 0, beam_z = 0;

  int pass_count = 9;
  std::array<TrackerPass, max_tracker_passes> passes{
      {{.min_pt = 1.3F, .max_d0 = 3, .min_score = 30},
       {.min_pt = 0.55F, .min_score = 20},
       {.min_pt = 0.28F, .min_score = 14},
       {.min_score = 10},
       {.max_depth = 1, .min_chain = 1, .min_score = 8},
       {.min_pt = 0.3F, .max_d0 = 3, .steps_over_layers = true, .min_chain = 1},
       {.max_d0 = 17, .z0_margin = 100, .max_depth = 7, .min_score = 8, .max_doublets = 128},
       {.min_pt = 0.3F, .max_d0 = 80, .z0_margin = 200, .min_depth = 5, .max_depth = 255, .max_doublets = 128},
       {.min_pt = 0.9F,
        .max_d0 = 40,
        .z0_margin = 200,
        .min_depth = 4,
        .max_depth = 255,
        .min_chain = 1,
        .min_score = 8,
        .max_doublets = 128}}};
};

/// For each event: what find_tracks() has left out, and how often it has reached a bound.
template <template <class> class Field>
struct TrackerCountFields {
  Field<Index> repeated_hits;  ///< at the very place of an earlier one
  Field<Index> noisy_hits;     ///< in a crowd that no particles make
  Field<Index> full_doublets;  ///< hits with too many doublets, counted in each pass
  Field<Index> long_searches;  ///< seeds that reached max_steps, or max_found_hits
  /// The measured beam and its error. Unless the tracks contradict the settings, these are the settings' values and 0.
  Field<float> beam_x, beam_y, beam_error;

  static constexpr ColumnInfo columns[] = {{"repeated_hits"},        {"noisy_hits"},        {"full_doublets"},
                                           {"long_searches"},        {"beam_x", units::mm}, {"beam_y", units::mm},
                                           {"beam_error", units::mm}};
};

}  // namespace reko
