// SPDX-License-Identifier: Apache-2.0
// Track finding.
#pragma once

#include <reko/find/chain_neighbours.hpp>
#include <reko/find/choose_masses.hpp>
#include <reko/find/estimate_track_times.hpp>
#include <reko/find/find_neighbours.hpp>
#include <reko/find/find_track_drifts.hpp>
#include <reko/find/find_tracks.hpp>
#include <reko/find/follow_config.hpp>
#include <reko/find/follow_tracks.hpp>
#include <reko/find/ionisation.hpp>
#include <reko/find/layer_geometry.hpp>
#include <reko/find/measure_energy_loss.hpp>
#include <reko/find/merge_tracks.hpp>
#include <reko/find/merged_tracks.hpp>
#include <reko/find/neighbours.hpp>
#include <reko/find/phi.hpp>
#include <reko/find/phi_sectors.hpp>
#include <reko/find/pieces.hpp>
#include <reko/find/prolong_config.hpp>
#include <reko/find/prolong_tracks.hpp>
#include <reko/find/refit_with_layers.hpp>
#include <reko/find/row_grids.hpp>
#include <reko/find/seam_joiner.hpp>
#include <reko/find/search_by_triplet.hpp>
#include <reko/find/select_fitted_tracks.hpp>
#include <reko/find/slice_planner.hpp>
#include <reko/find/sort_by_phi.hpp>
#include <reko/find/sparse_layers.hpp>
#include <reko/find/track_times.hpp>
#include <reko/find/transform_drift_hits.hpp>
#include <reko/find/triplet_search_config.hpp>
#include <reko/kalman/track_hits.hpp>
