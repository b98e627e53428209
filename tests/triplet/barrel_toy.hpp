// SPDX-License-Identifier: Apache-2.0
// Tracks through cylinders about z, in double and by other means than the library's.
#pragma once

#include <array>
#include <cmath>
#include <numbers>
#include <optional>
#include <random>
#include <vector>

namespace reko::barrel {

inline constexpr double pi = std::numbers::pi;
inline constexpr double gev_per_tesla_mm = 0.299792458e-3;

using Hit = std::array<double, 3>;

struct Particle {
  double x, y, z, phi, theta, k;

  [[nodiscard]] Hit position() const { return {x, y, z}; }
  [[nodiscard]] double radius() const { return std::sqrt(x * x + y * y); }
  /// The cosine of the angle to the cylinder's normal.
  [[nodiscard]] double incidence() const {
    return std::sin(theta) * (x * std::cos(phi) + y * std::sin(phi)) / radius();
  }

  [[nodiscard]] Particle after(double path) const {
    const double half_turn = k * path / 2;
    const double chord = std::sin(theta) * (k == 0 ? path : 2 * std::sin(half_turn) / k);
    return {x + chord * std::cos(phi + half_turn),
            y + chord * std::sin(phi + half_turn),
            z + path * std::cos(theta),
            phi + 2 * half_turn,
            theta,
            k};
  }

  /// The path to the next crossing outwards, by steps and then Newton's method. Nothing if there is none within 2 m.
  [[nodiscard]] std::optional<double> path_to(double cylinder, double step = 10) const {
    bool was_inside = radius() < cylinder;
    for (int i = 1; i * step < 2000; ++i) {
      double path = i * step;
      const bool is_inside = after(path).radius() < cylinder;
      if (was_inside && !is_inside) {
        path -= step / 2;
        for (int iteration = 0; iteration < 4; ++iteration) {
          const Particle there = after(path);
          path -= (there.radius() - cylinder) / there.incidence();
        }
        return path;
      }
      was_inside = is_inside;
    }
    return {};
  }
};

struct Track {
  Particle start, end;  ///< as it leaves the first hit, and as it reaches the last
  std::vector<Hit> hits;
  std::vector<double> angles;  ///< the width of the scattering at each hit
};

struct Detector {
  std::vector<double> radii{24, 30, 72, 85};
  double bz = -1;
  double x_over_x0 = 0.00115;
  double pixel = 0;  ///< 0 for exact hits
  double min_momentum = 0.015, max_momentum = 0.053;
};

class Simulation {
 public:
  Simulation(const Detector& detector, unsigned seed) : detector_(detector), random_(seed) {}

  double uniform(double low, double high) {
    return low + (high - low) * (static_cast<double>(random_()) + 0.5) * 0x1p-32;
  }

  /// Nothing unless it crosses every cylinder well clear of grazing.
  std::optional<Track> follow(Particle p) {
    Track track{};
    for (const double radius : detector_.radii) {
      const auto path = p.path_to(radius);
      if (!path) return {};
      track.end = p = p.after(*path);
      if (!(p.incidence() > 0.3 && std::abs(p.radius() - radius) < 1e-9)) return {};
      track.hits.push_back(measured(p));
      const double x = detector_.x_over_x0 / p.incidence();
      const double momentum = gev_per_tesla_mm * std::abs(detector_.bz / p.k);
      track.angles.push_back(x > 0 ? 0.0136 / momentum * std::sqrt(x) * (1 + 0.038 * std::log(x)) : 0);
      const double kink = track.angles.back() * std::sqrt(-2 * std::log(uniform(0, 1))), side = uniform(-pi, pi);
      p.phi += kink * std::cos(side) / std::sin(p.theta);
      p.theta += kink * std::sin(side);
      if (track.hits.size() == 1) track.start = p;
    }
    return track;
  }

  /// Of either charge, from near the origin.
  std::vector<Track> tracks(std::size_t count) {
    std::vector<Track> all;
    while (all.size() < count) {
      const double k = gev_per_tesla_mm * detector_.bz / uniform(detector_.min_momentum, detector_.max_momentum);
      const auto track = follow({uniform(-8, 8), uniform(-8, 8), uniform(-40, 40), uniform(-pi, pi),
                                 std::acos(uniform(-0.8, 0.8)), all.size() % 2 == 0 ? k : -k});
      if (track) all.push_back(*track);
    }
    return all;
  }

 private:
  [[nodiscard]] Hit measured(const Particle& p) const {
    if (detector_.pixel == 0) return p.position();
    const auto centre = [&](double at) { return (std::floor(at / detector_.pixel) + 0.5) * detector_.pixel; };
    const double r = p.radius(), azimuth = centre(r * std::atan2(p.y, p.x)) / r;
    return {r * std::cos(azimuth), r * std::sin(azimuth), centre(p.z)};
  }

  Detector detector_;
  std::mt19937 random_;
};

}  // namespace reko::barrel
