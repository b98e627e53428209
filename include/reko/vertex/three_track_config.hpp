// SPDX-License-Identifier: Apache-2.0
// The settings of the three-track vertex, and its verdicts. Needs no Kokkos.
#pragma once

#include <cmath>
#include <cstdint>
#include <limits>

#include <reko/core/detail/require.hpp>

namespace reko {

/// For a decay at rest into three particles of one mass, in mm, GeV and tesla. bz and hit_error must be set. The
/// defaults of the cuts refuse only circles that do not meet.
struct ThreeTrackConfig {
  static constexpr float no_limit = std::numeric_limits<float>::infinity();

  float bz = 0;
  float mass = 0;                  ///< of each track
  float x_over_x0 = 0;             ///< the thickness of the cylinder at a track's first hit, in radiation lengths
  float hit_error = 0;             ///< of that hit
  float energy = 0;                ///< the parent's mass
  float energy_window = no_limit;  ///< either way
  float max_gap = 0;               ///< circles that miss by less count as crossing midway
  float max_radius = no_limit;     ///< of a crossing, from the z axis
  float max_chi2 = no_limit;
  float target_radius = 0, target_half_length = 0;  ///< the surface of a double cone about z, widest at z = 0
  float max_target_distance = no_limit;
  float max_momentum = no_limit;  ///< the length of the three tracks' sum
};

/// Throws std::invalid_argument for a value that is out of range.
inline void validate(const ThreeTrackConfig& config) {
  const detail::Require require("ThreeTrackConfig");
  const auto is_size = [](float value) { return value >= 0 && value <= 1e6F; };
  require.that(std::abs(config.bz) >= 1e-4F && std::abs(config.bz) <= 1e4F, "|bz| must be from 1e-4 to 1e4");
  require.that(config.hit_error >= 1e-6F && config.hit_error <= 1e6F, "hit_error must be from 1e-6 to 1e6");
  require.that(is_size(config.mass) && is_size(config.x_over_x0) && is_size(config.energy) &&
                   is_size(config.target_radius) && is_size(config.target_half_length),
               "mass, x_over_x0, energy and the target's sizes must be from 0 to 1e6");
  require.that(config.energy_window >= 0 && config.max_gap >= 0 && config.max_radius >= 0 && config.max_chi2 >= 0 &&
                   config.max_target_distance >= 0 && config.max_momentum >= 0,
               "every cut must be at least 0");
}

/// `ok`, or the first step that refuses, in the order in which they run. Later releases add to the end.
enum class VertexVerdict : std::uint8_t {
  ok,
  energy,                 ///< also for a k that is 0 or not finite
  longitudinal_momentum,  ///< the sum of pz alone passes max_momentum
  no_crossing,
  chi2,
  target,
  momentum,
  bad_tracks,  ///< in a batch, a track's index is out of range or its fit failed
};

constexpr const char* name(VertexVerdict verdict) {
  switch (verdict) {
    case VertexVerdict::ok:
      return "ok";
    case VertexVerdict::energy:
      return "energy";
    case VertexVerdict::longitudinal_momentum:
      return "longitudinal_momentum";
    case VertexVerdict::no_crossing:
      return "no_crossing";
    case VertexVerdict::chi2:
      return "chi2";
    case VertexVerdict::target:
      return "target";
    case VertexVerdict::momentum:
      return "momentum";
    case VertexVerdict::bad_tracks:
      return "bad_tracks";
  }
  return "unknown";
}

}  // namespace reko
