// SPDX-License-Identifier: Apache-2.0
// The settings of track following and merging. Those that depend on the detector have no defaults.
#pragma once

namespace reko {

/// What the simplified filter allows for, in place of a field map and material.
struct TrackModel {
  float bz = 0;             ///< tesla
  float max_q_over_pt = 0;  ///< 1/GeV: softer tracks are given up
  float extra_error = 0;    ///< mm, added in squares to each hit's errors
  // Each of these grows with the root of the path, and is given for 1 mm.
  float scattering = 0;       ///< radians, at a pT of 1 GeV
  float curvature_drift = 0;  ///< relative change of q/pT, at a pT of 1 GeV
  float distortion = 0;       ///< radians, whatever the momentum
};

/// A tracklet's score is the logarithm of the odds that its hits are a particle's rather than chance ones.
struct FollowConfig {
  float max_chi2 = 20;       ///< of a hit
  float max_window = 0;      ///< mm, half width
  float least_density = 0;   ///< hits in a mm^2 that are assumed, however empty a row is
  float miss_cost = 2;       ///< for a layer with no hit, unless its row is empty or declared dead there
  float edge_width = 0;      ///< mm: this near to a sector's border a miss costs an eighth
  float give_up = 16;        ///< following ends when the score is this far below its best
  int min_hits = 10;         ///< of a piece, not counting shared ones; at least 3
  float max_shared = 0.25F;  ///< hits of better tracklets that a piece may take, for each of its own; up to 1
};

struct MergeConfig {
  float max_chi2 = 40;          ///< of two ends, with five degrees of freedom
  float max_gap = 0;            ///< mm in the xy plane, between two pieces of one leg, or the halves of a cosmic
  float side_error = 0;         ///< mm, in z, between the two sides
  float max_looper_radius = 0;  ///< mm; 0 leaves each leg a track of its own
  /// The z of a time frame's tracks is off by an unknown amount, away from z = 0 on either side. Pieces on two sides
  /// then meet if they head for the same |z|.
  bool is_time_frame = false;
  /// mm in z. A piece is dropped if it stays within a slice this deep that is full of unused hits, while the slices
  /// beside it are not, or if it is short and crowded by unused hits within this distance. 0 keeps all.
  float burst_depth = 0;
};

}  // namespace reko
