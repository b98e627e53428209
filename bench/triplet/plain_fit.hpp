// SPDX-License-Identifier: Apache-2.0
// The triplet fit as one would first write it: scalar, in float, with angles and the standard library's functions.
// It shares no code with the library. Units are mm, MeV and tesla.
#pragma once

#include <algorithm>
#include <cmath>

namespace bench::plain {

inline constexpr float mev_per_tesla_mm = 0.299792458F;

struct Hit {
  float x, y, z;
};

struct Segment {
  float dx, dy;  // the chord
  float h;       // half the turn
  float theta, k;
  float a, t;  // dh / dk and dtheta / dk
  bool ok;

  [[nodiscard]] float phi_at_start(float fitted_k) const { return std::atan2(dy, dx) - h - a * (fitted_k - k); }
  [[nodiscard]] float phi_at_end(float fitted_k) const { return std::atan2(dy, dx) + h + a * (fitted_k - k); }
  [[nodiscard]] float theta_for(float fitted_k) const { return theta + t * (fitted_k - k); }
};

struct Triplet {
  Segment first, second;
  float k;
  float weight;    // (k / sigma_k)^2
  float residual;  // chi2 k^2
  bool ok;
};

inline Segment segment(float dx, float dy, float dz, float h) {
  const float d = std::sqrt(dx * dx + dy * dy), h2 = h * h, sin_h = std::sin(h);
  const float s = h == 0 ? d : d * h / sin_h;
  const float length2 = s * s + dz * dz, length = std::sqrt(length2);
  const float g = std::abs(h) < 0.25F ? h * (1.F / 3 + h2 * (1.F / 45 + h2 * (2.F / 945 + h2 * (1.F / 4725))))
                                      : 1 / h - std::cos(h) / sin_h;
  const float m = 1 - h * g * s * s / length2;
  const float a = length / (2 * m);
  return {dx, dy, h, std::atan2(s, dz), 2 * h / length, a, a * g * s * dz / length2, d > 0 && std::abs(m) >= 0.05F};
}

/// The scattering angle over |k|, in a cylinder.
inline float highland(const Hit& hit, float phi, float sin_theta, float x_over_x0, float bz) {
  const float outwards = (hit.x * std::cos(phi) + hit.y * std::sin(phi)) / std::sqrt(hit.x * hit.x + hit.y * hit.y);
  const float x = x_over_x0 / std::max(0.1F, sin_theta * std::abs(outwards));
  return 13.6F * std::sqrt(x) * (1 + 0.038F * std::log(x)) / (mev_per_tesla_mm * std::abs(bz));
}

inline Triplet fit(const Hit& x0, const Hit& x1, const Hit& x2, float x_over_x0, float bz) {
  const float ux = x1.x - x0.x, uy = x1.y - x0.y, vx = x2.x - x1.x, vy = x2.y - x1.y, wx = ux + vx, wy = uy + vy;
  const float cross = ux * vy - uy * vx;
  const Segment p = segment(ux, uy, x1.z - x0.z, std::atan2(cross, vx * wx + vy * wy));
  const Segment q = segment(vx, vy, x2.z - x1.z, std::atan2(cross, ux * wx + uy * wy));
  const float a = p.a + q.a, t = q.t - p.t;
  const float kc = (p.a * p.k + q.a * q.k) / a;
  const float s = std::sin((p.theta + q.theta) / 2);
  const float kink = q.theta_for(kc) - p.theta_for(kc);
  const float d = a * s * a * s + t * t;
  const float b = highland(x1, std::atan2(vy, vx) - q.h, s, x_over_x0, bz);
  const float k = kc - t * kink / d;
  return {p, q, k, d / (b * b), kink * a * s * kink * a * s / (d * b * b), p.ok && q.ok && std::isfinite(k)};
}

}  // namespace bench::plain
