// SPDX-License-Identifier: Apache-2.0
// Vertices.
#pragma once

#include <reko/vertex/barrel_vertex_config.hpp>
#include <reko/vertex/beam_line.hpp>
#include <reko/vertex/beamline_finder_config.hpp>
#include <reko/vertex/compute_track_features.hpp>
#include <reko/vertex/find_beamline_seeds.hpp>
#include <reko/vertex/find_peaks.hpp>
#include <reko/vertex/fit_primary_vertices.hpp>
#include <reko/vertex/fit_three_track_vertices.hpp>
#include <reko/vertex/frame_selection.hpp>
#include <reko/vertex/gas_region.hpp>
#include <reko/vertex/keep_reason.hpp>
#include <reko/vertex/measure_beam.hpp>
#include <reko/vertex/measured_beam.hpp>
#include <reko/vertex/peak_config.hpp>
#include <reko/vertex/primary_vertices.hpp>
#include <reko/vertex/select_frames.hpp>
#include <reko/vertex/three_track_config.hpp>
#include <reko/vertex/three_track_vertex.hpp>
#include <reko/vertex/track_feature_config.hpp>
#include <reko/vertex/track_features.hpp>
#include <reko/vertex/vertex_fit_config.hpp>
#include <reko/vertex/vertex_seeds.hpp>
#include <reko/vertex/vertex_track.hpp>
