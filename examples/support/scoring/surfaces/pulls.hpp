// SPDX-License-Identifier: Apache-2.0
// The pulls of fitted states against a toy's truth, and of unbiased residuals.
#pragma once

#include <cmath>
#include <cstdio>
#include <map>
#include <numbers>
#include <string>

#include "support/toys/surfaces/flight.hpp"

namespace surfaces {

class Pulls {
 public:
  void add(const std::string& name, double error, double variance) {
    Sums& own = all_[name];
    own = {own.count + 1, own.sum + error / std::sqrt(variance), own.squares + error * error / variance};
  }

  /// Without a field only the first four `parameters` are fitted.
  template <class Real>
  void add(const std::string& name, const reko::Surface& surface, const reko::TrackState<Real>& state,
           const Crossing& crossing, int parameters = 5) {
    constexpr const char* names[] = {" u", " v", " tu", " tv", " q/p"};
    for (int i = 0; i < parameters; ++i) {
      const double radius = i == 0 ? surface.radius : i == 2 && surface.kind == reko::SurfaceKind::line ? 1 : 0;
      const double error = state.parameters[i] - crossing.truth[i];
      add(name + names[i], radius > 0 ? std::remainder(error, 2 * std::numbers::pi * radius) : error,
          state.covariance(i, i));
    }
  }

  void add(const std::string& name, const reko::Measurement& hit, const reko::Row<reko::ResidualFields>& own) {
    if (hit.dimensions > 0) add(name + " residual 0", own.residual_0, own.covariance(0, 0));
    if (hit.dimensions > 1) add(name + " residual 1", own.residual_1, own.covariance(1, 1));
  }

  /// For TrackFits on the host, with smoothed states and residuals. Returns the number of tracks that are ok.
  template <class Fits>
  std::size_t add_fits(const Setup& setup, const std::vector<Track>& tracks, const Fits& fits, int parameters = 5) {
    std::size_t fitted = 0;
    for (std::size_t track = 0, first = 0; track < tracks.size(); first += tracks[track++].hits.size()) {
      if (fits.fits.status[track] != reko::TrackStatus::ok) continue;
      ++fitted;
      const std::vector<Crossing>& truth = tracks[track].truth;
      add("first", setup.surfaces[truth[0].surface], fits.first.row(track), truth[0], parameters);
      for (std::size_t i = 0; i < truth.size(); ++i) {
        add("smoothed", setup.surfaces[truth[i].surface], fits.smoothed.row(first + i), truth[i], parameters);
        add("unbiased", tracks[track].hits[i], fits.residuals.row(first + i));
      }
    }
    return fitted;
  }

  /// About the z axis, for a particle that starts so near it that its bending does not count.
  template <class Perigee>
  void add_perigee(const Perigee& perigee, const Particle& start) {
    const auto& [at, t, q_over_p, mass] = start;
    const double across = std::hypot(t.x, t.y), path = -(at.x * t.x + at.y * t.y) / (across * across);
    add("perigee d0", perigee.d0 - (at.y * t.x - at.x * t.y) / across, perigee.covariance(0, 0));
    add("perigee z0", perigee.z0 - (at.z + path * t.z), perigee.covariance(1, 1));
    add("perigee phi", std::remainder(perigee.phi - std::atan2(t.y, t.x), 2 * std::numbers::pi),
        perigee.covariance(2, 2));
    add("perigee theta", perigee.theta - std::atan2(across, t.z), perigee.covariance(3, 3));
    add("perigee q/p", perigee.q_over_p - q_over_p, perigee.covariance(4, 4));
  }

  /// Whether there are any, and each has a mean within `slack` of 0 and a width within it of 1.
  [[nodiscard]] bool are_right(double slack = 0.05) const {
    bool right = !all_.empty();
    for (const auto& [name, own] : all_)
      right = right && std::abs(own.mean()) < slack && std::abs(own.width() - 1) < slack;
    return right;
  }

  [[nodiscard]] std::string table() const {
    std::string text = "pull                          count    mean   width\n";
    for (const auto& [name, own] : all_) {
      char line[100];
      std::snprintf(line, sizeof(line), "%-28s %6.0f %7.3f %7.3f\n", name.c_str(), own.count, own.mean(), own.width());
      text += line;
    }
    return text;
  }

 private:
  struct Sums {
    double count = 0, sum = 0, squares = 0;

    [[nodiscard]] double mean() const { return sum / count; }
    [[nodiscard]] double width() const { return std::sqrt(squares / count - mean() * mean()); }
  };
  std::map<std::string, Sums> all_;
};

}  // namespace surfaces
