// SPDX-License-Identifier: Apache-2.0
// Surfaces with their material and alignment, field maps, and the propagation of tracks among them.
#pragma once

#include <reko/geometry/detector.hpp>
#include <reko/geometry/field_grid.hpp>
#include <reko/geometry/field_map.hpp>
#include <reko/geometry/propagate.hpp>
#include <reko/geometry/surface.hpp>
#include <reko/geometry/track_state.hpp>
