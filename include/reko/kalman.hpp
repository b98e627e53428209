// SPDX-License-Identifier: Apache-2.0
// Kalman filters.
#pragma once

#include <reko/kalman/fit_lines.hpp>
#include <reko/kalman/line_filter.hpp>
#include <reko/kalman/line_fit_config.hpp>
#include <reko/kalman/line_state.hpp>
