// SPDX-License-Identifier: Apache-2.0
// The event model: tracks, perigees, and the conversions that join every finder to every fit.
#pragma once

#include <reko/event/convert_hits.hpp>
#include <reko/event/measured_tracks.hpp>
#include <reko/event/momentum.hpp>
#include <reko/event/perigee.hpp>
#include <reko/event/propagate_to_perigees.hpp>
#include <reko/event/recentre_perigees.hpp>
#include <reko/event/to_perigee.hpp>
#include <reko/event/to_perigees.hpp>
#include <reko/event/tracks.hpp>
#include <reko/event/vertex.hpp>
