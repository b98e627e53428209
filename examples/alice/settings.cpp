// SPDX-License-Identifier: Apache-2.0
#include "alice/settings.hpp"

namespace alice {

void register_settings(common::Settings& registry, Settings& s) {
  registry.add("run", s.run, "", "Run of the LHC, for the rows and errors: 1 or 2 (159 rows), or 3 (152)");
  registry.add("bz", s.bz, "T", "Field at the centre; 0 for none");
  registry.add("min_pt", s.min_pt, "GeV", "Softer tracks are given up");

  registry.add("neighbour_y", s.neighbour_y, "cm", "Half width of the window for a cluster's neighbours");
  registry.add("neighbour_z_slope", s.neighbour_z_slope, "", "The same in z, over the distance between the rows");
  registry.add("neighbour_y_slope", s.neighbour_y_slope, "", "Likewise, how far the window in y grows in sparse rows");
  registry.add("max_kink", s.max_kink, "", "The most that the slopes may change at a cluster");

  registry.add("extra_error", s.extra_error, "cm", "Added to a cluster's errors in following and merging");
  registry.add("scattering", s.scattering, "rad", "Allowed for there, over 1 cm at a pT of 1 GeV");
  registry.add("curvature_drift", s.curvature_drift, "", "Likewise, the relative change of q/pT");
  registry.add("distortion", s.distortion, "rad", "Likewise, at any pT");

  registry.add("follow_chi2", s.follow_chi2, "", "Limit for a track's next cluster");
  registry.add("follow_window", s.follow_window, "cm", "Limit on its distance");
  registry.add("least_density", s.least_density, "1/cm^2", "Of other clusters, however empty a row is");
  registry.add("miss_cost", s.miss_cost, "", "What a row with no cluster takes from a track's log odds");
  registry.add("edge_width", s.edge_width, "cm", "This near to a sector's edge it takes an eighth");
  registry.add("give_up", s.give_up, "", "Following ends when the log odds are this far below their best");
  registry.add("piece_clusters", s.piece_clusters, "", "Fewest clusters of its own for a piece of track");
  registry.add("max_shared", s.max_shared, "", "Shared clusters that it may have for each of those");

  registry.add("merge_chi2", s.merge_chi2, "", "Limit for joining two pieces");
  registry.add("merge_gap", s.merge_gap, "cm", "Longest gap between them");
  registry.add("burst_depth", s.burst_depth, "cm",
               "Pieces in a sheet or cloud of noise of this size are dropped; 0 for none");
  registry.add("side_error", s.side_error, "cm", "Mismatch in z across the central electrode");
  registry.add("looper_radius", s.looper_radius, "cm", "Largest looper whose legs are joined; 0 for none, nor cosmics");

  registry.add("outlier_chi2", s.outlier_chi2, "", "The fit drops a cluster that is further off in y or z");
  registry.add("shared_error", s.shared_error, "cm", "Added there to the errors of a shared cluster");
  registry.add("shared_scale", s.shared_scale, "", "Factor on its variances after that");
  registry.add("min_clusters", s.min_clusters, "", "Fewest that a fit must use");
  registry.add("min_soft_clusters", s.min_soft_clusters, "", "The same for a radius under 133 cm: 0.2 GeV in 0.5 T");
  registry.add("drift_velocity", s.drift_velocity, "cm/us",
               "Of the electrons, in a time frame; for Run 3 the default is 2.58");
  registry.add("vertex_spread", s.vertex_spread, "cm", "Of the collisions in z, for the error of t0");
  registry.add("max_impact", s.max_impact, "cm", "A track that passes the beam further off gets no t0 from it");
  registry.add("crossing_error", s.crossing_error, "cm", "Added to the error of z that the central electrode gives");
  registry.add("map_distortion", s.map_distortion, "rad", "Added to distortion while a map lacks a track's t0");

  registry.add("its_min_pt", s.its_min_pt, "GeV", "Softer tracks are not followed into the ITS");
  registry.add("trd_min_pt", s.trd_min_pt, "GeV", "The same for the TRD");
  registry.add("its_error", s.its_error, "cm", "Added to a silicon hit's errors");
  registry.add("its_y_offset", s.its_y_offset, "cm", "Error of a TPC track's y against the ITS, beyond its fit's");
  registry.add("its_z_offset", s.its_z_offset, "cm", "Likewise, of its z");
  registry.add("its_angle", s.its_angle, "rad", "Likewise, of its direction");
  registry.add("point_chi2", s.point_chi2, "", "Limit for a hit of the ITS or the TRD");
  registry.add("hole_cost", s.hole_cost, "", "What a layer with no hit adds to the chi2 of the hits in the others");
  registry.add("crowding_cost", s.crowding_cost, "", "What a hit adds, times the logarithm of how many would fit");
  registry.add("max_cost", s.max_cost, "", "Limit for the sum of all that");
  registry.add("min_points", s.min_points, "", "Fewest hits that a track may have in the ITS, or in the TRD, if any");
  registry.add("hypotheses", s.hypotheses, "", "Hits of a layer that are tried for each choice before it: 1 to 4");
  registry.add("first_points", s.first_points, "", "The same for a track's first hit: 1 to 32");
  registry.add("max_steps", s.max_steps, "", "Most steps from layer to layer, for all hypotheses of a track");
  registry.add("first_crowd", s.first_crowd, "", "No first point is sought among more than about so many");
  registry.add("crowd", s.crowd, "", "The same for later points");

  registry.add("vertices", s.vertices, "", "Find the collisions of triggered events");
  registry.add("vertex_tracks", s.vertex_tracks, "", "Fewest tracks for a vertex");
}

}  // namespace alice
