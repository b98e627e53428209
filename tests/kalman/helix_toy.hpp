// SPDX-License-Identifier: Apache-2.0
// Tracks in a toy drift chamber of 18 sectors, by Runge-Kutta in global coordinates. Shares no arithmetic with the
// fits.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <random>
#include <reko/core/columns.hpp>
#include <reko/kalman/frame_hits.hpp>
#include <reko/kalman/helix_state.hpp>
#include <reko/kalman/hit_errors.hpp>
#include <reko/math/field.hpp>
#include <reko/math/helix.hpp>
#include <reko/math/material.hpp>
#include <vector>

namespace reko::toy {

/// 0.5 T, with several times the distortions of a real solenoid.
inline constexpr PolynomialField solenoid{.bx = {1e-3F, 0, 0, 0, 0, 0, -8e-9F},
                                          .by = {-2e-3F, 0, 0, 0, 0, 0, 0, 0, -8e-9F},
                                          .bz = {-0.5F, 1e-6F, 0, 0, -4e-9F, 0, 0, -4e-9F, 0, 8e-9F}};
inline constexpr UniformMaterial gas{.radiation_length = 288120, .density = 1.025e-3F};
inline constexpr DriftErrors drift{
    .zones = {{0, {0.1F, 2e-4F, 1.5F}, {0.15F, 2e-4F, 1.3F}}, {63, {0.2F, 1e-4F, 2}, {0.1F, 3e-4F, 2}}},
    .drift_length = 2500};

struct Track {
  std::vector<Row<FrameHitFields>> hits;
  std::vector<Helix<double>> truth;  // at each hit, in its frame
};

/// The truth at the first hit, with loose errors.
template <class Real>
HelixStateOf<Real, Value> start_of(const Track& track) {
  const Helix<double>& h = track.truth.front();
  const auto r = [](double value) { return static_cast<Real>(value); };
  HelixStateOf<Real, Value> start{};
  start.alpha = track.hits.front().alpha;
  start.helix = {r(h.x), r(h.y), r(h.z), r(h.sin_phi), r(h.tan_dip), r(h.q_over_pt)};
  start.covariance = Symmetric<Real, 5>::diagonal({100, 100, r(1e-3), r(1e-2), 1});
  return start;
}

struct Setup {
  PolynomialField field = solenoid;
  UniformMaterial medium = gas;
  DriftErrors errors = drift;  // only the constant and linear terms of two zones
  int rows = 159;
  double first_x = 850, pitch = 10;
  double min_pt = 0.15, max_pt = 10;  // uniform in the logarithm
  double max_tan_dip = 1;
  double max_start_phi = 0.5;  // in the frame of the first row
  double max_sin_phi = 0.94;   // a track ends where it is steeper
  double max_tilt = 0;         // if not 0, each hit has its own frame, at up to this angle to the track
};

class Chamber {
 public:
  explicit Chamber(const Setup& setup, unsigned seed = 1) : setup_(setup), random_(seed) {}

  double uniform(double low, double high) { return low + (high - low) * static_cast<double>(random_()) * 0x1p-32; }
  double normal() { return std::sqrt(-2 * std::log(1 - uniform(0, 1))) * std::cos(uniform(0, 2 * std::numbers::pi)); }

  Track track() {
    const double azimuth = uniform(-3.2, 3.2), phi = sector_of(azimuth) + setup_.max_start_phi * uniform(-1, 1);
    const double pt = setup_.min_pt * std::pow(setup_.max_pt / setup_.min_pt, uniform(0, 1));
    const double tan_dip = setup_.max_tan_dip * uniform(-1, 1), radius = setup_.first_x - 1;
    charge_ = uniform(0, 1) < 0.5 ? -1 : 1;
    State s{radius * std::cos(azimuth), radius * std::sin(azimuth), radius * tan_dip,
            pt * std::cos(phi),         pt * std::sin(phi),         pt * tan_dip};
    Track made;
    for (int row = 0; row < setup_.rows; ++row) {
      const bool tilted = setup_.max_tilt > 0;
      const auto alpha = static_cast<float>(tilted ? std::atan2(s[4], s[3]) + setup_.max_tilt * uniform(-1, 1)
                                                   : sector_of(std::atan2(s[1], s[0])));
      const double nominal_x = tilted ? in_frame(s, alpha).x + setup_.pitch : setup_.first_x + row * setup_.pitch;
      const auto x = static_cast<float>(nominal_x + uniform(-1, 1));
      if (!fly(s, alpha, x)) break;
      const Helix<double> truth = in_frame(s, alpha);
      if (std::abs(truth.sin_phi) > setup_.max_sin_phi) break;
      const auto& zone = setup_.errors.zones[row < setup_.errors.zones[1].first_layer ? 0 : 1];
      const double length = std::max(0., setup_.errors.drift_length - std::abs(truth.z));
      const double sin2 = std::min(truth.sin_phi * truth.sin_phi, 0.9025);
      const double var_y = zone.y[0] + zone.y[1] * length + zone.y[2] * sin2 / (1 - sin2);
      const double var_z = zone.z[0] + zone.z[1] * length + zone.z[2] * truth.tan_dip * truth.tan_dip / (1 - sin2);
      made.truth.push_back(truth);
      made.hits.push_back({x, static_cast<float>(truth.y + std::sqrt(var_y) * normal()),
                           static_cast<float>(truth.z + std::sqrt(var_z) * normal()), alpha,
                           static_cast<std::uint8_t>(row), 0});
    }
    return made;
  }

  std::vector<Track> tracks(std::size_t count, std::size_t min_hits = 15) {
    std::vector<Track> made;
    while (made.size() < count) {
      if (Track next = track(); next.hits.size() >= min_hits) made.push_back(std::move(next));
    }
    return made;
  }

 private:
  using State = std::array<double, 6>;  // position and momentum

  static double sector_of(double azimuth) {
    const double width = std::numbers::pi / 9;
    return (std::floor(azimuth / width) + 0.5) * width;
  }
  static double momentum(const State& s) { return std::sqrt(s[3] * s[3] + s[4] * s[4] + s[5] * s[5]); }

  [[nodiscard]] Helix<double> in_frame(const State& s, double alpha) const {
    const double cos = std::cos(alpha), sin = std::sin(alpha), pt = std::sqrt(s[3] * s[3] + s[4] * s[4]);
    return {s[0] * cos + s[1] * sin,
            s[1] * cos - s[0] * sin,
            s[2],
            (s[4] * cos - s[3] * sin) / pt,
            s[5] / pt,
            charge_ / pt};
  }

  /// By the length of the path.
  [[nodiscard]] State derivative(const State& s) const {
    const std::array terms{1.,          s[0],        s[1],        s[2],        s[0] * s[0],
                           s[0] * s[1], s[0] * s[2], s[1] * s[1], s[1] * s[2], s[2] * s[2]};
    double bx = 0, by = 0, bz = 0;
    for (int i = 0; i < 10; ++i) {
      bx += terms[i] * setup_.field.bx[i], by += terms[i] * setup_.field.by[i], bz += terms[i] * setup_.field.bz[i];
    }
    const double per_p = 1 / momentum(s), force = 0.299792458e-3 * charge_ * per_p;
    return {s[3] * per_p,
            s[4] * per_p,
            s[5] * per_p,
            force * (s[4] * bz - s[5] * by),
            force * (s[5] * bx - s[3] * bz),
            force * (s[3] * by - s[4] * bx)};
  }

  void advance(State& s, double length) const {
    const auto plus = [](State a, double factor, const State& b) {
      for (int i = 0; i < 6; ++i) a[i] += factor * b[i];
      return a;
    };
    const State a = derivative(s), b = derivative(plus(s, length / 2, a)), c = derivative(plus(s, length / 2, b));
    s = plus(plus(plus(plus(s, length / 6, a), length / 3, b), length / 3, c), length / 6,
             derivative(plus(s, length, c)));
  }

  /// Returns false if the particle stops.
  bool interact(State& s, double length) {
    const double p = momentum(s), mass = setup_.medium.mass, energy = std::sqrt(p * p + mass * mass);
    const double beta2 = p * p / (energy * energy), beta_gamma = p / mass;
    const double rise = beta_gamma * std::min(beta_gamma, 3.5);
    const double left = energy - setup_.medium.density * length / 10 * 0.1535e-3 * (std::log(5940 * rise) / beta2 - 1);
    if (left < 1.002 * mass) return false;
    const double angle = 0.0141 / (std::sqrt(beta2) * p) * std::sqrt(length / setup_.medium.radiation_length);
    const double pt = std::sqrt(s[3] * s[3] + s[4] * s[4]), across = angle * normal(), up = angle * normal();
    s = {s[0],
         s[1],
         s[2],
         s[3] - (across * p * s[4] + up * s[5] * s[3]) / pt,
         s[4] + (across * p * s[3] - up * s[5] * s[4]) / pt,
         s[5] + up * pt};
    const double scale = std::sqrt(left * left - mass * mass) / momentum(s);
    for (int i = 3; i < 6; ++i) s[i] *= scale;
    return true;
  }

  /// To the plane x of a frame, with the medium halfway along each piece. Returns false if the track turns before.
  bool fly(State& s, double alpha, double x) {
    const double cos = std::cos(alpha), sin = std::sin(alpha);
    for (int piece = 0; piece < 50; ++piece) {
      const double slope = (s[3] * cos + s[4] * sin) / momentum(s), gap = x - s[0] * cos - s[1] * sin;
      if (slope < 0.02 || (piece == 0 && gap < 0)) return false;
      const double length = std::min(gap / slope, 20.);
      if (std::abs(length) < 1e-3) {
        for (int i = 0; i < 3; ++i) s[i] += length * s[i + 3] / momentum(s);
        return true;
      }
      if (length > 1) {
        advance(s, length / 2);
        if (!interact(s, length)) return false;
      }
      advance(s, length > 1 ? length / 2 : length);
    }
    return false;
  }

  Setup setup_;
  std::mt19937 random_;
  double charge_ = 1;
};

}  // namespace reko::toy
