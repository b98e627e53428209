// SPDX-License-Identifier: Apache-2.0
// What a simulation knows about an event. Units are cm and GeV.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace alice {

enum class Species : std::uint8_t { pion, kaon, proton, electron, muon };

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
  std::uint8_t piled_up = 0;  // 1 unless it is from the triggered collision

  friend bool operator==(const TrueParticle&, const TrueParticle&) = default;
};

struct Truth {
  std::vector<TrueParticle> particles;
  std::vector<std::uint32_t> label_offsets{0};  // one more than there are clusters
  std::vector<std::uint32_t> labels;            // positions in `particles`

  [[nodiscard]] std::size_t clusters() const { return label_offsets.size() - 1; }
  /// Rising. None for noise, and several for a merged cluster.
  [[nodiscard]] std::span<const std::uint32_t> particles_of(std::size_t cluster) const {
    return std::span(labels).subspan(label_offsets[cluster], label_offsets[cluster + 1] - label_offsets[cluster]);
  }

  friend bool operator==(const Truth&, const Truth&) = default;
};

}  // namespace alice
