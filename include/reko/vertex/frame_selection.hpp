// SPDX-License-Identifier: Apache-2.0
// The settings of the selection of frames. Units are mm, GeV and tesla.
#pragma once

#include <cstdint>
#include <limits>

#include <reko/core/span.hpp>
#include <reko/triplet/triplet_cuts.hpp>
#include <reko/vertex/frame_results.hpp>
#include <reko/vertex/three_track_config.hpp>

namespace reko {

inline constexpr Index max_frame_layer_hits = 1024;

/// What is asked of three tracks that make a vertex. The defaults ask nothing.
struct DecayCuts {
  /// The score is the chi2 of the balance of momentum and energy, plus these times the vertex's and the tracks' chi2.
  float max_score = std::numeric_limits<float>::infinity();
  /// A frame with n tracks, fewer than busy_tracks, has few chance triples: its limit is quiet_gain ln(busy_tracks / n)
  /// higher.
  float quiet_gain = 0;
  int busy_tracks = 0;
  float vertex_weight = 1, track_weight = 0;
  float momentum_error = 1;  ///< as a multiple of the fit's
  float kick = 1;            ///< GeV: the error of a momentum across its direction

  /// The three tracks' ranges of z inside the first layer, each widened by this at both ends, must overlap.
  float z_margin = std::numeric_limits<float>::infinity();
  int max_shared_hits = 4;  ///< between two of the three
  /// Added for each suspect track. That is no veto, since a flat track that was born here comes back through here.
  float suspect_penalty = 0;
  /// A track is suspect if one with two or more of its hits has a chi2 that is lower by this,
  float duplicate_margin = 0;
  /// or if, within this angle, another runs on from it through the centre, on the same helix.
  float recurl_angle = 0;
};

/// For four cylinders about z. The field is that of `vertex`.
struct FrameSelectionConfig {
  TripletCuts cuts;             ///< on the first three layers
  float x_over_x0[2] = {0, 0};  ///< of the second and third
  float last_radius = 0;        ///< of the fourth
  float max_triplet_chi2 = 0;
  float max_track_chi2 = 0;
  int max_triplets = 0, max_tracks = 0, max_triples = 0;  ///< a frame with more is kept unseen

  ThreeTrackConfig vertex;
  int parent_charge = 1;  ///< or -1: that of two of the three tracks
  DecayCuts decay;

  /// The most that each search may try: pairs with third hits, triplets with fourth hits, and three tracks. A frame
  /// that needs more is kept unseen.
  int max_combinations = 10'000'000;

  /// A cylinder that gives no hits, between the second and third layers: its thickness, and its place as a share of the
  /// way from the second to the third.
  float passive_x_over_x0 = 0, passive_place = 0;
};

}  // namespace reko
