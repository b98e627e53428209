// SPDX-License-Identifier: Apache-2.0
// The beam-line finder and the vertex fit with their default cuts, as plain scalar C++ in double precision.
#pragma once

#include <cstddef>
#include <vector>

#include "support/app/lhcb/event.hpp"

namespace bench {

using PlainTrack = reko::Row<reko::LineStateFields>;
using PlainTracks = std::vector<PlainTrack>;

inline PlainTracks rows_of(const lhcb::Tracks& tracks) { return {tracks.begin(), tracks.end()}; }

/// The bins of the beam-line histogram that each track adds to, summed.
std::size_t histogram_entries(const PlainTracks& tracks);

std::vector<float> plain_seeds(const PlainTracks& tracks);

/// The z of each vertex.
std::vector<float> plain_vertices(const PlainTracks& tracks, const std::vector<float>& seeds);

}  // namespace bench
