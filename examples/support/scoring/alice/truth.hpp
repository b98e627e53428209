// SPDX-License-Identifier: Apache-2.0
// What a simulation knows about an event or a time frame. Units are cm, GeV and us.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace alice {

enum class Species : std::uint8_t { pion, kaon, proton, electron, muon };

constexpr double mass_of(Species species) {
  constexpr std::array masses{0.13957, 0.493677, 0.938272, 0.000511, 0.105658};
  return masses[static_cast<std::size_t>(species)];
}

/// ALICE's fit of dE/dx, which is 0.987 at its minimum. It is held up where it fails, for the slowest.
inline double ionisation(double beta_gamma) {
  const double b = std::pow(beta_gamma * beta_gamma / (1 + beta_gamma * beta_gamma), 2.0587 / 2);
  return std::max(0.08202 * (9.948 - b - std::log(8.973e-5 + std::pow(beta_gamma, -1.6527))) / b, 0.9);
}

/// All but the first are secondaries.
enum class Origin : std::uint8_t {
  primary,
  neutral_decay,  // of a K0 or a Lambda
  kink,           // the decay of a charged pion or kaon
  material,       // an electron from before the TPC
  spiral,         // a slow electron from the gas
};

struct TrueParticle {
  float pt = 0, eta = 0, phi = 0;  // at birth
  float vx = 0, vy = 0, vz = 0;
  float inner_pt = 0;          // at the first row that it crosses
  std::uint32_t clusters = 0;  // that carry its label
  std::int8_t charge = 0;
  Species species = Species::pion;
  Origin origin = Origin::primary;
  std::uint8_t piled_up = 0;     // 1 in a triggered event, if it is from another collision than the trigger's
  std::uint32_t collision = 0;   // a position in Truth::collisions
  std::uint16_t its_layers = 0;  // how many it crosses where they are sensitive, whether its hit is lost or not
  std::uint16_t trd_planes = 0;  // likewise

  friend bool operator==(const TrueParticle&, const TrueParticle&) = default;
};

struct TrueCollision {
  double time = 0;  // in its frame, or after the trigger
  float z = 0;
  std::uint32_t on_ramp = 0;  // 1 within a full drift of either end of its frame, where the pile-up is thinner

  friend bool operator==(const TrueCollision&, const TrueCollision&) = default;
};

inline constexpr std::uint32_t no_particle = 0xFFFFFFFF;

struct Truth {
  std::vector<TrueParticle> particles;
  std::vector<std::uint32_t> label_offsets{0};            // one more than there are clusters
  std::vector<std::uint32_t> labels;                      // positions in `particles`
  std::vector<TrueCollision> collisions{};                // none in a file of version 1
  std::vector<std::uint32_t> its_labels{}, trd_labels{};  // for each hit a position in `particles`, or no_particle

  [[nodiscard]] std::size_t clusters() const { return label_offsets.size() - 1; }
  /// Rising. None for noise, and several for a merged cluster.
  [[nodiscard]] std::span<const std::uint32_t> particles_of(std::size_t cluster) const {
    return std::span(labels).subspan(label_offsets[cluster], label_offsets[cluster + 1] - label_offsets[cluster]);
  }

  friend bool operator==(const Truth&, const Truth&) = default;
};

}  // namespace alice
