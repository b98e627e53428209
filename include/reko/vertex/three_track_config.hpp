// SPDX-License-Identifier: Apache-2.0
// The settings of the three-track vertex, and its verdicts. Needs no Kokkos.
#pragma once

#include <cstdint>
#include <limits>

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

/// `ok`, or the first step that refuses, in the order in which they run. Later releases add to the end.
enum class VertexVerdict : std::uint8_t {
  ok,
  energy,                 ///< also for a k that is 0 or not finite
  longitudinal_momentum,  ///< the sum of pz alone passes max_momentum
  no_crossing,
  chi2,
  target,
  momentum,
  bad_tracks,  ///< in a batch, a track's index is out of range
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
