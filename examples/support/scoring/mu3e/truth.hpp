// SPDX-License-Identifier: Apache-2.0
// What the simulation knows about a frame. Units are mm and MeV.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace mu3e {

struct TrueParticle {
  float px = 0, py = 0, pz = 0;  // at the decay
  float vx = 0, vy = 0, vz = 0;
  std::int16_t charge = 1;
  std::uint8_t is_signal = 0;
  /// Its first four crossings of pixel layers are of layers 0, 1, 2 and 3, and each gave a hit.
  std::uint8_t is_reconstructible = 0;

  friend bool operator==(const TrueParticle&, const TrueParticle&) = default;
};

struct HitLabel {
  static constexpr std::uint32_t noise = 0xFFFFFFFF;

  std::uint32_t particle = noise;
  std::uint32_t crossing = 0;  // among that particle's crossings of pixel layers, from 0, with or without a hit

  friend bool operator==(const HitLabel&, const HitLabel&) = default;
};

struct Truth {
  std::vector<TrueParticle> particles;  // a signal decay's e+, e+ and e- come first
  std::vector<HitLabel> labels;         // by the hit's position in its frame

  [[nodiscard]] bool has_signal() const { return std::ranges::any_of(particles, &TrueParticle::is_signal); }
  friend bool operator==(const Truth&, const Truth&) = default;
};

}  // namespace mu3e
