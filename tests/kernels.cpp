// SPDX-License-Identifier: Apache-2.0
// Instantiates every launcher and team function, for the builds that only compile. Never run.
#include <reko/cluster.hpp>
#include <reko/core.hpp>
#include <reko/event.hpp>
#include <reko/find.hpp>
#include <reko/geometry.hpp>
#include <reko/kalman.hpp>
#include <reko/math.hpp>
#include <reko/nn.hpp>
#include <reko/raw.hpp>
#include <reko/scan.hpp>
#include <reko/triplet.hpp>
#include <reko/vertex.hpp>

#include "support/team_calls.hpp"

namespace reko::test {

void launch_everything(const Exec& exec, const PixelGeometry<Memory>& geometry) {
  clear_status(exec, {});
  clear_status(exec, {}, {});
  offsets_from_counts(exec, 0, {}, {}, {}, {});
  compact(exec, {}, {}, {}, {}, {});
  sum_segments(exec, {}, {}, {}, {}, {});
  sort_segments(exec, {}, Span<const float, Memory>{}, {}, {}, {});
  bin_segments(exec, 1, {}, {}, {}, {}, {}, {});
  decode_super_pixels(exec, geometry.layout, {}, {}, {}, {});
  decode_retina_clusters(exec, geometry, {}, {}, {}, {}, {});
  cluster_pixels(exec, geometry, {}, {}, {}, {});
  unpack_fed_buffers(exec, {}, {}, {}, {}, {}, {}, {});
  cluster_strips(exec, {}, {}, {}, {}, {}, {});
  cluster_fed_buffers(exec, {}, {}, {}, {}, {}, {}, {}, {}, {});
  place_strip_clusters(exec, {}, {}, {});
  sort_by_phi(exec, 1, {}, {}, {}, {});
  search_by_triplet(exec, {}, {}, {}, {}, {}, {}, {});
  build_row_grids(exec, {}, {}, {}, {}, {});
  find_neighbours(exec, {}, {}, {}, {}, {}, {});
  chain_neighbours(exec, {}, {}, {}, {}, {}, {}, {}, {}, {});
  follow_tracks(exec, {}, {}, ConstantErrors{}, {}, {}, {}, {}, {}, {}, {});
  merge_tracks(exec, {}, {}, ConstantErrors{}, {}, {}, {}, {}, {}, {}, {}, {}, {});
  select_fitted_tracks(exec, {}, {}, {}, {}, {}, {});
  read_frame_chunks(exec, {}, 0, {}, {}, {});
  select_frames(exec, {}, {}, {}, {}, {}, {});
  list_frame_tracks(exec, {}, {}, {}, {}, {}, {}, {});
  fit_lines_to_beam(exec, {}, {}, {}, Columns<LineStateFields, Memory>{});
  fit_lines_to_plane(exec, {}, 0, {}, {}, Columns<DoubleLineStateFields, Memory>{});
  const Columns<HelixStateFields, Memory> helices;
  const Columns<DoubleHelixStateFields, Memory> double_helices;
  filter_helices_simplified(exec, {}, ConstantErrors{}, {}, {}, helices, helices);
  filter_helices(exec, ConstantField{}, NoMaterial{}, ConstantErrors{}, {}, {}, helices, helices);
  filter_helices(exec, PolynomialField{}, UniformMaterial{}, DriftErrors{}, {}, {}, double_helices, double_helices);
  fit_helices(exec, {}, PolynomialField{}, UniformMaterial{}, DriftErrors{}, {}, {}, helices, {}, {});
  fit_helices(exec, {}, ConstantField{}, NoMaterial{}, ConstantErrors{}, {}, {}, double_helices, {}, {});
  fit_helices(exec, {}, PolynomialField{}, UniformMaterial{}, DriftErrors{}, {}, {}, double_helices, {}, {});
  const FieldGrid<Memory> grid;
  const TrackStates<Memory> states;
  gather_measurements(exec, {}, {}, {}, {});
  fit_tracks(exec, {}, {}, grid, {}, {}, TrackFits<Memory>{}, {});
  find_tracks(exec, {}, {}, {}, grid, {}, {}, {}, {}, {}, {});
  recentre_perigees(exec, {}, {}, {}, {}, {}, {});
  propagate_states(exec, {}, {}, UniformField{}, {}, {}, TrackStates<Memory, double>{}, TrackStates<Memory, double>{});
  propagate_to_perigees(exec, {}, {}, grid, {}, {}, states, {});
  compute_alignment_derivatives(exec, {}, {}, ConstantField{}, {}, {}, states, {});
  cut_triplets(exec, {}, {}, {}, {}, {});
  const Columns<TripletTrackFields, Memory> triplet_tracks;
  fit_triplets(exec, {}, {}, {}, {}, {}, triplet_tracks);
  fit_triplet_tracks(exec, {}, {}, {}, {}, triplet_tracks);
  fit_triplet_tracks_with_errors(exec, {}, {}, {}, {}, {}, triplet_tracks);
  fit_triplet_tracks_with_errors(exec, {}, {}, {}, {}, {}, Columns<DoubleTripletTrackFields, Memory>{});
  extrapolate_to_cylinder(exec, 1, {}, {}, Columns<CrossingFields, Memory>{});
  fit_three_track_vertices(exec, {}, {}, {}, {}, Columns<DecayVertexFields, Memory>{});
  transform_drift_hits(exec, {}, {}, {}, {}, {});
  estimate_track_times(exec, {}, {}, {}, {}, {}, {});
  correct_track_hits(exec, {}, {}, {}, {}, {});
  measure_energy_loss(exec, {}, {}, {}, {}, {}, {}, {}, {}, {});
  choose_masses(exec, {}, {}, {}, {}, {}, {}, {});
  find_track_drifts(exec, {}, {}, {}, {}, {});
  prolong_tracks(exec, {}, PolynomialField{}, {}, {}, {}, {}, {}, {}, {}, {});
  refit_with_layers(exec, {}, PolynomialField{}, {}, DriftErrors{}, {}, {}, {}, {}, {}, {});
  gather_rows(exec, {}, {}, Columns<TrackTimeFields, Memory>{}, Columns<TrackTimeFields, Memory>{});
  compute_track_features(exec, {}, {}, {});
  find_peaks(exec, {}, {}, {}, {});
  measure_beam(exec, {}, {}, {}, {});
  find_beamline_seeds(exec, {}, {}, {}, {});
  fit_primary_vertices(exec, {}, {}, {}, {}, {});
  fit_primary_vertices(exec, {}, {}, {}, {}, {}, {});
  order_hits_outwards(exec, {}, {}, {});
  to_frame_hits(exec, {}, {}, {}, {});
  to_global_hits(exec, {}, {}, {}, {});
  to_perigees(exec, {}, Ragged<LineStateFields, Memory>{}, {});
  to_perigees(exec, {}, Ragged<HelixStateFields, Memory>{}, {});
  to_perigees(exec, {}, TripletFits<Memory>{}, {});
  const Ragged<PerigeeFields, Memory> perigees;
  compute_track_features(exec, {}, perigees, {});
  find_beamline_seeds(exec, {}, perigees, {}, {});
  fit_primary_vertices(exec, {}, perigees, {}, {}, {}, {});
  nn::dense(exec, {}, {}, {}, {});
  nn::conv1d(exec, {}, {}, {}, {});
  nn::transposed_conv1d(exec, {}, {}, {}, {});
  nn::max_pool1d(exec, {}, {}, {});
  nn::join_skip(exec, {}, {}, {}, {});
  nn::activate(exec, {}, {}, {});
  nn::sum_rows(exec, {}, {}, {});
  nn::pvfinder_unet(exec, nn::fuse_pvfinder(exec, {}, {}, {}), {}, {});
  nn::pvfinder_histograms(exec, {}, {}, {}, {}, {});
  nn::pvfinder_seeds(exec, {}, {}, {}, {}, {}, {});

  run_team(1, TeamSums{});
  run_team(1, TeamKeepOdd{});
  run_team(1, TeamSort{});
  run_team(1, TeamCluster{geometry, {}, {}, {}});
  run_team(1, TeamStrips{});
  run_team(1, TeamTrack{});
  run_team(1, TeamPeaks{});
  run_team(1, TeamVertices{});
}

}  // namespace reko::test
