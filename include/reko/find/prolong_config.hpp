// SPDX-License-Identifier: Apache-2.0
// The settings for following tracks through sparse layers. Those that depend on the detector have no defaults.
#pragma once

namespace reko {

/// A hypothesis is a hit or a hole in each layer. Its cost is the hits' chi2 plus the costs below.
struct ProlongConfig {
  static constexpr int most_hypotheses = 4, most_first_hits = 32;

  bool inwards = false;
  float max_q_over_pt = 0;  ///< 1/GeV: softer tracks are not followed
  float max_chi2 = 20;      ///< of a hit
  float hole_cost = 12;
  /// Each of the n hits that fit in a layer costs this times ln n more, since any of them may be there by chance. For a
  /// first hit, n is the largest of its layer and those before.
  float crowding_cost = 4;
  float max_cost = 50;
  int min_hits = 3;
  int hypotheses = 3;   ///< the best hits of a layer with which each hypothesis goes on, besides the hole
  int first_hits = 16;  ///< the same for one that has no hit yet, and so the widest window
  int max_steps = 150;  ///< from one layer to the next, for all hypotheses of a track; up to 2^16

  float max_y_window = 0, max_z_window = 0;  ///< mm, half widths
  /// A window is not searched if its row's mean density puts more hits in it than this, without and with a hit before
  /// it. Few of the matches made there are right, and they take most of the time.
  float max_first_crowd = 1e9F, max_crowd = 1e9F;
  /// A hit counts if its time is within time_window, in ns, plus time_sigmas errors of the track's.
  float time_window = 0;
  float time_sigmas = 4;
  float pt_without_field = 0.5F;  ///< GeV; what the material is given where |bz| < 0.01 T
  /// mm, in z. A track whose t0 is from the beam line, but which finds no hits, is likely from a decay. This is added
  /// to its error.
  float unmatched_spread = 0;
};

}  // namespace reko
