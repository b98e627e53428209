// SPDX-License-Identifier: Apache-2.0
// What a simulation knows about an event. Units are mm, MeV and radians.
#pragma once

#include <cstdint>
#include <vector>

namespace lhcb {

struct Particle {
  std::uint32_t key = 0;
  std::int32_t pid = 0;  // PDG code
  float p = 0, pt = 0, eta = 0, phi = 0;
  bool is_long = false;
  bool is_down = false;
  bool has_velo = false;  // clusters in three or more modules: reconstructible
  bool has_ut = false;
  bool has_scifi = false;
  bool from_beauty = false;
  bool from_charm = false;
  bool from_strange = false;
  std::vector<std::uint32_t> hits;  // position in a HitEvent; channel ID for a RawEvent

  friend bool operator==(const Particle&, const Particle&) = default;
};

struct Vertex {
  std::int32_t tracks = 0;  // reconstructible particles
  double x = 0, y = 0, z = 0;

  friend bool operator==(const Vertex&, const Vertex&) = default;
};

struct Truth {
  std::vector<Particle> particles;
  std::vector<Vertex> vertices;  // may be unknown, and then empty
  bool hits_only = false;        // nothing but `hits` is known of the particles, which all count as reconstructible

  friend bool operator==(const Truth&, const Truth&) = default;
};

}  // namespace lhcb
