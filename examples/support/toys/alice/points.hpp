// SPDX-License-Identifier: Apache-2.0
// What the ITS and the TRD record: errors, losses and noise.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "support/app/alice/event.hpp"
#include "support/toys/alice/flight.hpp"

namespace alice::simulation {

/// In the global frame.
struct TruePoint {
  float x, y, z;
  std::uint8_t layer;
  std::uint32_t particle;
  float time = 0;
};

// These two add a particle's hits, and return how many layers it crosses where they are sensitive.
std::uint16_t add_its_hits(std::span<const Step> path, std::uint32_t particle, common::Random& random,
                           std::vector<TruePoint>& hits);
/// The points of a daughter have no label.
std::uint16_t add_trd_hits(std::span<const TrdPassage> passages, std::uint32_t particle, common::Random& random,
                           std::vector<TruePoint>& hits);

// These two add noise in proportion to each layer's hits, evenly over the layer.
void add_its_noise(common::Random& random, std::vector<TruePoint>& hits);
void add_trd_noise(common::Random& random, std::vector<TruePoint>& hits);

/// Moves the hits before `end` out of `hits`, ordered by time, layer and z.
void move_points(std::vector<TruePoint>& hits, double end, Points& points, std::vector<std::uint32_t>& labels);

}  // namespace alice::simulation
