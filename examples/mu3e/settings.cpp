// SPDX-License-Identifier: Apache-2.0
#include "mu3e/settings.hpp"

namespace mu3e {

void register_settings(common::Settings& registry, Settings& s) {
  registry.add("bz", s.bz, "T", "The field");
  registry.add("check_field", s.check_field, "", "Stop if, in this field, the tracks are not those of muons' decays");
  registry.add("tracks", s.tracks, "", "List the tracks, in a second pass, if there is --output or truth");
  registry.add("published", s.published, "", "Take the published steps and limits alone, in place of all below");

  registry.add("slope_change", s.slope_change, "", "Limit on the change of dz/dr at a triplet's middle hit");
  registry.add("first_angle", s.first_angle, "rad", "On the azimuth between its first two hits");
  registry.add("second_angle", s.second_angle, "rad", "And between its last two");
  registry.add("min_radius", s.min_radius, "mm", "Of its transverse circle");
  registry.add("max_radius", s.max_radius, "mm", "Likewise");
  registry.add("fibre_thickness", s.fibre_thickness, "X0", "Of the fibres between the second and third layers");
  registry.add("triplet_chi2", s.triplet_chi2, "", "Limit for three hits");
  registry.add("track_chi2", s.track_chi2, "", "Limit for four hits");
  registry.add("max_triplets", s.max_triplets, "", "A frame with more is kept unseen");
  registry.add("max_tracks", s.max_tracks, "", "Likewise; this sets the workspace");
  registry.add("max_triples", s.max_triples, "", "Likewise, of three tracks whose sums are near a decay's");
  registry.add("max_combinations", s.max_combinations, "", "Likewise, for what each search would have to try");

  registry.add("energy_window", s.energy_window, "MeV", "About the muon's mass, for three tracks");
  registry.add("max_gap", s.max_gap, "mm", "Circles that miss by less count as crossing");
  registry.add("vertex_radius", s.vertex_radius, "mm", "Limit on a crossing's distance from the beam");
  registry.add("vertex_chi2", s.vertex_chi2, "", "Limit on a vertex's chi2");
  registry.add("target_distance", s.target_distance, "mm", "On its distance from the target");
  registry.add("momentum", s.momentum, "MeV", "On the sum of its tracks' momenta");

  registry.add("max_score", s.max_score, "", "Limit on the chi2 of that balance, plus the two terms below");
  registry.add("busy_tracks", s.busy_tracks, "", "A frame with fewer tracks has a higher limit");
  registry.add("quiet_gain", s.quiet_gain, "", "By this for each factor of e");
  registry.add("vertex_weight", s.vertex_weight, "", "Of the vertex's chi2 in the score");
  registry.add("track_weight", s.track_weight, "", "Of its tracks' chi2");
  registry.add("momentum_error", s.momentum_error, "", "In the balance, over the fit's");
  registry.add("kick", s.kick, "MeV", "The error there of a momentum across its direction");
  registry.add("z_margin", s.z_margin, "mm",
               "Widens each track's range of z inside the first layer; the three must overlap");
  registry.add("shared_hits", s.shared_hits, "", "Most that two of the three tracks may share");
  registry.add("suspect_penalty", s.suspect_penalty, "", "Added to the score for each suspect track");
  registry.add("duplicate_margin", s.duplicate_margin, "",
               "It is one if another with two of its hits is this much better in chi2");
  registry.add("recurl_angle", s.recurl_angle, "rad", "Or if another continues it through the centre, within this");
}

}  // namespace mu3e
