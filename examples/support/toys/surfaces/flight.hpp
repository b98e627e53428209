// SPDX-License-Identifier: Apache-2.0
// Flies particles through any list of surfaces, in double precision. Of the library it uses only the plain types, so it
// can judge the fit. Scattering and ionisation are Gaussian, and electrons radiate as Bethe and Heitler say.
#pragma once

#include <array>
#include <functional>
#include <optional>
#include <reko/geometry/surface.hpp>
#include <reko/kalman/measurements.hpp>
#include <span>
#include <vector>

#include "support/toys/random.hpp"

namespace surfaces {

using Vector = reko::Vector3<double>;
using Field = std::function<Vector(const Vector&)>;

struct Particle {
  Vector position{}, direction{};
  double q_over_p = 0;
  double mass = 0.13957;
};

/// As the particle arrives.
struct Crossing {
  reko::Index surface;
  reko::TrackParameters<double> truth;
  int sense;
};

/// What a surface measures. A strip's middle is taken to lie at v = 0.
struct Readout {
  int dimensions = 0;
  float error_0 = 0, error_1 = 0;
  float angle = 0;
  float correlation = 0;
};

/// Which surfaces a step can reach from each place, so that a flight need not test all of them.
class SurfaceGrid {
 public:
  /// It covers the planes that have edges, and the origin. Other surfaces are near to all of it.
  explicit SurfaceGrid(std::span<const reko::Surface> surfaces);

  /// Rows in rising order, or null outside the grid.
  [[nodiscard]] const std::vector<reko::Index>* near(const Vector& at) const;

 private:
  using Place = std::array<int, 3>;
  [[nodiscard]] Place place_of(const Vector& at) const;
  [[nodiscard]] std::size_t cell_of(const Place& place) const;

  Vector corner_{};
  double cell_size_ = 0;
  Place counts_{};
  std::vector<std::vector<reko::Index>> cells_;
};

struct Setup {
  std::vector<reko::Surface> surfaces{};
  std::vector<Readout> readouts{};  // one for each surface
  Field field = [](const Vector& /*at*/) { return Vector{}; };
  double max_path = 1e4, max_turn = 2.5;  // mm and radians, after which a flight ends
  std::optional<SurfaceGrid> grid{};      // of `surfaces`. A flight then ends outside it

  void add(const reko::Surface& surface, const Readout& readout = {}) {
    surfaces.push_back(surface);
    readouts.push_back(readout);
  }
};

/// Without random numbers there is only the mean energy loss.
std::vector<Crossing> fly(const Setup& setup, Particle particle, common::Random* random);

/// Likewise for at most `length` mm, adding to `crossings`. Returns whether it went all that way, and `particle` is
/// then at its end.
bool fly_for(const Setup& setup, double length, Particle& particle, common::Random* random,
             std::vector<Crossing>& crossings);

struct Track {
  Particle start;
  std::vector<reko::Measurement> hits;
  std::vector<Crossing> truth;  // of each hit
  int holes = 0;                // crossings of material between the hits
};

/// Each crossing of a surface with a readout gives a hit, with this chance.
Track simulate_track(const Setup& setup, const Particle& particle, common::Random& random, double efficiency = 1);

/// Adds `count` tracks with at least so many hits, from as many of the gun's particles as that takes.
void add_tracks(std::vector<Track>& tracks, std::size_t count, const Setup& setup, const std::function<Particle()>& gun,
                common::Random& random, double efficiency = 1, std::size_t min_hits = 5);

}  // namespace surfaces
