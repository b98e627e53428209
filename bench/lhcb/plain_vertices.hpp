// SPDX-License-Identifier: Apache-2.0
// The beam-line finder and the vertex fit with their default cuts, as plain scalar C++ in double precision.
#pragma once

#include <cstddef>
#include <vector>

#include "support/app/lhcb/event.hpp"

namespace bench {

/// The bins of the beam-line histogram that each track adds to, summed.
std::size_t histogram_entries(const std::vector<lhcb::Track>& tracks);

std::vector<float> plain_seeds(const std::vector<lhcb::Track>& tracks);

/// The z of each vertex.
std::vector<float> plain_vertices(const std::vector<lhcb::Track>& tracks, const std::vector<float>& seeds);

}  // namespace bench
