// SPDX-License-Identifier: Apache-2.0
// The vertex steps of the plain selection. Units are mm, MeV and tesla.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <limits>
#include <optional>

#include "mu3e/detector.hpp"
#include "mu3e/plain_selection.hpp"
#include "triplet/plain_fit.hpp"

namespace bench::plain {

/// A fitted track, with what every vertex needs of it.
struct Circle {
  Hit hit;
  float phi, sin_theta, cos_theta;
  float rho, cx, cy;
  float p, energy;
  float sigma;  // the scattering angle in the first layer

  Circle(const Hit& first, const PlainFrameTrack& track, float bz)
      : hit(first),
        phi(track.phi),
        sin_theta(std::sin(track.theta)),
        cos_theta(std::cos(track.theta)),
        rho(sin_theta / track.k),
        cx(hit.x - rho * std::sin(phi)),
        cy(hit.y + rho * std::cos(phi)),
        p(mev_per_tesla_mm * std::abs(bz / track.k)),
        energy(std::sqrt(p * p + static_cast<float>(mu3e::electron_mass * mu3e::electron_mass))),
        sigma(std::abs(track.k) *
              highland(hit, phi, sin_theta, static_cast<float>(mu3e::pixel_layers[0].thickness), bz)) {}

  /// In the transverse plane, to the first hit from where the track is nearest to (x, y).
  [[nodiscard]] float path_from(float x, float y) const {
    const float px = x - cx, py = y - cy, hx = hit.x - cx, hy = hit.y - cy;
    return rho * std::atan2(px * hy - py * hx, px * hx + py * hy);
  }
  [[nodiscard]] float variance(float path) const {
    constexpr float hit_error = 0.0231F;
    const float scattering = sigma * path / sin_theta;
    return scattering * scattering + hit_error * hit_error;
  }
};

inline float length(float x, float y) { return std::sqrt(x * x + y * y); }

struct Crossings {
  struct Point {
    float x, y, weight;
  };
  std::array<Point, 2> points{};
  std::size_t count = 0;
};

inline Crossings cross(const Circle& a, const Circle& b) {
  constexpr float max_gap = 2, max_radius = 25;
  Crossings found;
  const float d = length(b.cx - a.cx, b.cy - a.cy), ra = std::abs(a.rho), rb = std::abs(b.rho);
  if (d < 0.001F) return found;
  const float ex = (b.cx - a.cx) / d, ey = (b.cy - a.cy) / d;
  const auto add = [&](float along, float across) {
    const float x = a.cx + along * ex - across * ey, y = a.cy + along * ey + across * ex;
    if (x * x + y * y > max_radius * max_radius) return;
    found.points[found.count++] = {x, y, 1 / (a.variance(a.path_from(x, y)) + b.variance(b.path_from(x, y)))};
  };
  if (d > ra + rb) {
    if (d - ra - rb < max_gap) add((ra + d - rb) / 2, 0);
  } else if (d < std::abs(ra - rb)) {
    if (std::abs(ra - rb) - d < max_gap) add(ra > rb ? (ra + d + rb) / 2 : (d - rb - ra) / 2, 0);
  } else {
    const float along = (d * d + ra * ra - rb * rb) / (2 * d);
    const float across = std::sqrt(std::max(0.F, ra * ra - along * along));
    add(along, across);
    add(along, -across);
  }
  return found;
}

using Triple = std::array<const Circle*, 3>;

/// Fills the position and chi2.
inline PlainDecision approach(const Triple& tracks, float x, float y) {
  PlainDecision vertex{.x = x, .y = y};
  std::array<float, 3> z{}, weight{};
  for (std::size_t i = 0; i < 3; ++i) {
    const Circle& t = *tracks[i];
    const float path = t.path_from(x, y), variance = t.variance(path);
    const float miss = length(x - t.cx, y - t.cy) - std::abs(t.rho);
    vertex.score += miss * miss / variance;
    z[i] = t.hit.z - path * t.cos_theta / t.sin_theta;
    weight[i] = t.sin_theta * t.sin_theta / variance;
  }
  vertex.z = (weight[0] * z[0] + weight[1] * z[1] + weight[2] * z[2]) / (weight[0] + weight[1] + weight[2]);
  for (std::size_t i = 0; i < 3; ++i) vertex.score += weight[i] * (z[i] - vertex.z) * (z[i] - vertex.z);
  return vertex;
}

inline float target_distance(const PlainDecision& vertex) {
  constexpr auto radius = static_cast<float>(mu3e::target_radius), tip = static_cast<float>(mu3e::target_half_length);
  const float r = length(vertex.x, vertex.y), z = std::abs(vertex.z);
  const float c = std::clamp((radius * (radius - r) + tip * z) / (radius * radius + tip * tip), 0.F, 1.F);
  return length(r - radius * (1 - c), z - tip * c);
}

/// Nothing if a cut fails.
inline std::optional<PlainDecision> find_vertex(const Circle& a, const Circle& b, const Circle& c) {
  constexpr float energy_window = 15, max_chi2 = 100, max_target_distance = 6, max_momentum = 15;
  const float energy = a.energy + b.energy + c.energy;
  if (!(std::abs(energy - static_cast<float>(mu3e::muon_mass)) < energy_window)) return {};
  const Crossings ab = cross(a, b);
  if (ab.count == 0) return {};
  const Crossings ac = cross(a, c);
  if (ac.count == 0) return {};
  const Crossings bc = cross(b, c);

  const Triple tracks{&a, &b, &c};
  PlainDecision best{.score = std::numeric_limits<float>::infinity()};
  for (std::size_t i = 0; i < ab.count; ++i) {
    for (std::size_t j = 0; j < ac.count; ++j) {
      for (std::size_t k = 0; k < bc.count; ++k) {
        const auto &p = ab.points[i], &q = ac.points[j], &r = bc.points[k];
        const float weight = p.weight + q.weight + r.weight;
        const PlainDecision trial = approach(tracks, (p.weight * p.x + q.weight * q.x + r.weight * r.x) / weight,
                                             (p.weight * p.y + q.weight * q.y + r.weight * r.y) / weight);
        if (trial.score < best.score) best = trial;
      }
    }
  }
  if (!(best.score < max_chi2 && target_distance(best) < max_target_distance)) return {};

  float px = 0, py = 0, pz = 0;
  for (const Circle* t : tracks) {
    const float phi = t->phi - t->path_from(best.x, best.y) / t->rho;
    px += t->p * t->sin_theta * std::cos(phi);
    py += t->p * t->sin_theta * std::sin(phi);
    pz += t->p * t->cos_theta;
  }
  best.reason = reko::KeepReason::vertex;
  best.energy = energy;
  best.momentum = std::sqrt(px * px + py * py + pz * pz);
  return best.momentum < max_momentum ? std::optional(best) : std::nullopt;
}

}  // namespace bench::plain
