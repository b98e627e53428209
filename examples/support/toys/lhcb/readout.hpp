// SPDX-License-Identifier: Apache-2.0
// From lit pixels, in rising address, to raw banks and to the true clusters.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "support/app/lhcb/event.hpp"
#include "support/toys/lhcb/sensors.hpp"

namespace lhcb::simulation {

/// A bank for every sensor, or for every two in version 4, empty ones included.
RawEvent pack_banks(std::span<const LitPixel> pixels, int bank_version);

struct Clusters {
  HitEvent hits;
  std::vector<std::uint32_t> channels;
  std::vector<std::array<std::uint32_t, 2>> eighths;    // of a pixel, beyond the channel's column and row
  std::vector<std::vector<std::uint32_t>> of_particle;  // positions in `hits`
};

/// 8-connected sets of pixels, by flood fill.
Clusters find_clusters(std::span<const LitPixel> pixels, const Geometry& geometry, std::size_t particle_count);

/// The clusters as Retina banks, likewise for every sensor.
RawEvent pack_retina_banks(const Clusters& clusters, int bank_version);

}  // namespace lhcb::simulation
