// SPDX-License-Identifier: Apache-2.0
// Vertices.
#pragma once

#include <reko/vertex/fit_three_track_vertices.hpp>
#include <reko/vertex/frame_selection.hpp>
#include <reko/vertex/keep_reason.hpp>
#include <reko/vertex/select_frames.hpp>
#include <reko/vertex/three_track_config.hpp>
#include <reko/vertex/three_track_vertex.hpp>
#include <reko/vertex/vertex_track.hpp>
