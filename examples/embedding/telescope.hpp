// SPDX-License-Identifier: Apache-2.0
// Stands in for a framework's event store: arrays in one block of its memory, and toy events to fill them with.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "embedding/tracker.hpp"
#include "support/toys/random.hpp"

namespace embedding {

template <std::size_t Events>
struct EventStore {
  static constexpr std::size_t max_particles = 150;  // in an event
  static constexpr std::size_t max_hits = Events * max_particles * planes, max_tracks = 2 * Events * max_particles;
  static constexpr Capacity capacity{Events, max_hits, max_tracks};

  struct Input {
    std::uint32_t offsets[Events + 1], id[max_hits];
    float x[max_hits], y[max_hits], z[max_hits];
    std::uint16_t plane[max_hits];
  } input;
  struct Output {
    std::uint8_t faults[Events];
    std::uint32_t offsets[Events + 1];
    float z[max_tracks], tx[max_tracks], ty[max_tracks], chi2[max_tracks];
  } output;

  // These two only take addresses, so the store may be on a device.
  HitArrays hits() { return {input.offsets, input.x, input.y, input.z, input.plane, input.id}; }
  TrackArrays tracks() { return {output.faults, output.offsets, output.z, output.tx, output.ty, output.chi2}; }

  /// Straight tracks from one point on the beam, of a number that varies. Returns how many there are in all.
  std::size_t simulate(std::uint64_t batch) {
    common::Random random(batch);
    std::uint32_t hit = input.offsets[0] = 0;
    for (std::size_t event = 0; event < Events; ++event) {
      const double vertex = 20 * random.normal();
      for (std::uint64_t left = 1 + random.below(max_particles); left > 0; --left) {
        const double slope = random.uniform(0.03, 0.3), phi = random.angle();
        for (std::uint16_t plane = 0; plane < planes; ++plane, ++hit) {
          const double radius = slope * (plane_z(plane) - vertex);
          input.x[hit] = static_cast<float>(radius * std::cos(phi) + 0.01 * random.normal());
          input.y[hit] = static_cast<float>(radius * std::sin(phi) + 0.01 * random.normal());
          input.z[hit] = plane_z(plane);
          input.plane[hit] = plane;
          input.id[hit] = hit;
        }
      }
      input.offsets[event + 1] = hit;
    }
    return hit / planes;
  }

  [[nodiscard]] std::size_t track_count() const { return output.offsets[Events]; }

  /// All of the output that is in use, for comparisons.
  [[nodiscard]] std::vector<double> result() const {
    std::vector<double> values(output.faults, output.faults + Events);
    values.insert(values.end(), output.offsets, output.offsets + Events + 1);
    for (const float* column : std::array{output.z, output.tx, output.ty, output.chi2})
      values.insert(values.end(), column, column + track_count());
    return values;
  }
};

/// Whether there are about as many tracks as particles.
inline bool is_plausible(std::size_t tracks, std::size_t particles) {
  return 100 * std::max(tracks, particles) < 102 * std::min(tracks, particles);
}

}  // namespace embedding
