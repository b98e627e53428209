// SPDX-License-Identifier: Apache-2.0
// Which track found which particle, and which vertex which collision, in one event. Units are mm, GeV and tesla.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "support/app/silicon/event.hpp"
#include "support/scoring/silicon/truth.hpp"

namespace silicon {

/// A particle counts for an efficiency if it has so many labelled hits, and a collision if it has so many such
/// primaries.
inline constexpr std::uint32_t min_particle_hits = 4, min_collision_particles = 4;

/// The line about which the perigees are given, and the field on it.
struct PerigeeFrame {
  float x = 0, y = 0, bz = 0;
};

/// With the field of the map's point that is nearest to `beam`.
PerigeeFrame perigee_frame(const reko::FieldMap& field, const Point& beam = {});

struct ParticleMatch {
  std::uint32_t hits = 0;
  std::optional<std::uint32_t> track{};  // it and the particle each hold over half of the other's hits
  /// Of phi, theta and q/p, if that track has a perigee and the particle starts at its collision.
  std::optional<std::array<float, 3>> pulls{};
};

struct CollisionMatch {
  Point at{};
  std::uint32_t particles = 0;        // that start there and have min_particle_hits
  std::uint32_t vertices = 0;         // for which it is the nearest in z, and within 5 of their errors
  std::optional<float> z_residual{};  // of the nearest of those
};

struct Matches {
  std::vector<ParticleMatch> particles{};
  std::vector<bool> is_fake{};  // for each track: no particle holds over half of its hits
  /// In rising z. A collision lies where most of its primaries start; the others come from decays.
  std::vector<CollisionMatch> collisions{};
  std::uint32_t fake_vertices = 0;
  double found_weight = 0, weight = 0;  // of the primaries' hits
};

/// `result` needs only its tracks' hits.
Matches match(const Truth& truth, const EventResult& result, const PerigeeFrame& frame = {});

}  // namespace silicon
