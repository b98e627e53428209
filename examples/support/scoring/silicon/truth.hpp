// SPDX-License-Identifier: Apache-2.0
// What is known of an event's particles, in TrackML's terms. Units are mm and GeV.
#pragma once

#include <cmath>
#include <cstdint>
#include <vector>

#include "silicon/detector.hpp"

namespace silicon {

struct Particle {
  std::uint64_t id = 0;  // never 0
  Point start{}, momentum{};
  float charge = 0;

  [[nodiscard]] bool is_primary() const { return ((id >> 24U) & 0xFFFU) == 0; }
  /// From 1; 0 if the ids do not tell.
  [[nodiscard]] std::uint64_t collision() const { return id >> 52U; }
  [[nodiscard]] float pt() const { return std::hypot(momentum.x, momentum.y); }
  [[nodiscard]] float eta() const { return std::asinh(momentum.z / pt()); }
};

inline constexpr std::int32_t no_particle = -1;

struct Label {
  std::int32_t particle = no_particle;  // its place among the event's
  float weight = 0;                     // in the challenge's score
};

struct Truth {
  std::vector<Particle> particles{};
  std::vector<Label> labels{};  // one for each hit
};

}  // namespace silicon
