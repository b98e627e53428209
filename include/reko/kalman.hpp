// SPDX-License-Identifier: Apache-2.0
// Kalman filters.
#pragma once

#include <reko/kalman/alignment_derivatives.hpp>
#include <reko/kalman/filter_helices.hpp>
#include <reko/kalman/fit_helices.hpp>
#include <reko/kalman/fit_lines.hpp>
#include <reko/kalman/fit_tracks.hpp>
#include <reko/kalman/frame_hits.hpp>
#include <reko/kalman/full_filter.hpp>
#include <reko/kalman/helix_fit_config.hpp>
#include <reko/kalman/helix_state.hpp>
#include <reko/kalman/hit_errors.hpp>
#include <reko/kalman/line_filter.hpp>
#include <reko/kalman/line_fit_config.hpp>
#include <reko/kalman/line_state.hpp>
#include <reko/kalman/measurements.hpp>
#include <reko/kalman/millepede.hpp>
#include <reko/kalman/simplified_filter.hpp>
#include <reko/kalman/track_fits.hpp>
