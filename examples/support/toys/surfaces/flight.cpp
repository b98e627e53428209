// SPDX-License-Identifier: Apache-2.0
#include "support/toys/surfaces/flight.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <optional>
#include <utility>

namespace surfaces {
namespace {
namespace flight {

using reko::SurfaceKind;

constexpr double electron_mass = 0.510999e-3;

Vector wide(const reko::Vector3<float>& a) { return {a.x, a.y, a.z}; }
Vector normalised(const Vector& a) { return 1 / std::sqrt(dot(a, a)) * a; }

/// The classical Runge-Kutta step.
Particle advanced(const Field& field, Particle p, double path) {
  const auto force = [&](const Vector& at, const Vector& t) {
    return 0.299792458e-3 * p.q_over_p * cross(t, field(at));
  };
  const Vector t1 = p.direction, k1 = force(p.position, t1);
  const Vector t2 = t1 + path / 2 * k1, k2 = force(p.position + path / 2 * t1, t2);
  const Vector t3 = t1 + path / 2 * k2, k3 = force(p.position + path / 2 * t2, t3);
  const Vector t4 = t1 + path * k3, k4 = force(p.position + path * t3, t4);
  p.position = p.position + path / 6 * (t1 + 2 * (t2 + t3) + t4);
  p.direction = normalised(t1 + path / 6 * (k1 + 2 * (k2 + k3) + k4));
  return p;
}

std::pair<Vector, Vector> in_frame(const reko::Surface& surface, const Particle& p) {
  const auto& f = surface.placement;
  const auto local = [&](const Vector& a) { return Vector{dot(a, wide(f.u)), dot(a, wide(f.v)), dot(a, wide(f.w))}; };
  return {local(p.position - wide(f.centre)), local(p.direction)};
}

/// Changes its sign at the surface.
double side(const reko::Surface& surface, const Particle& p) {
  const auto& place = surface.placement;
  if (surface.kind == SurfaceKind::plane) return dot(p.position - wide(place.centre), wide(place.w));
  const auto [at, t] = in_frame(surface, p);
  if (surface.kind == SurfaceKind::line) return at.x * t.x + at.z * t.z;
  return std::sqrt(at.x * at.x + at.z * at.z) - surface.radius;
}

/// For a particle on the surface. Nothing if it is out of bounds.
std::optional<Crossing> crossing_of(const reko::Surface& surface, reko::Index row, const Particle& p) {
  const auto [at, t] = in_frame(surface, p);
  const Vector normal = surface.kind == SurfaceKind::plane  ? Vector{0, 0, 1}
                        : surface.kind == SurfaceKind::line ? normalised({t.x, 0, t.z})
                                                            : normalised({at.x, 0, at.z});
  const Vector across{normal.z, 0, -normal.x};
  const double azimuth = std::atan2(normal.x, normal.z), along = dot(t, normal);
  const double u = surface.kind == SurfaceKind::cylinder ? surface.radius * azimuth : dot(at, across);
  const double tu = surface.kind == SurfaceKind::line ? azimuth : dot(t, across) / along, r = std::hypot(u, at.y);
  const reko::Bounds& b = surface.bounds;
  if (std::abs(at.y) > b.half_v || std::abs(u) > b.half_u + b.taper * at.y || r < b.r_min || r > b.r_max) return {};
  return Crossing{row, {u, at.y, tu, t.y / along, p.q_over_p}, along > 0 ? 1 : -1};
}

/// The share of its energy that an electron keeps is exp(-x), where x has a gamma distribution. Johnk's method.
double kept_by_electron(double thickness, common::Random& random) {
  const double shape = thickness / std::numbers::ln2;
  while (true) {
    const double a = std::pow(random.uniform(), 1 / shape);
    const double b = std::pow(random.uniform(), 1 / (1 - shape));
    if (a + b <= 1) return std::exp(-random.exponential() * a / (a + b));
  }
}

/// The Particle Data Group's formulae, with Sternheimer and Peierls' density effect for a solid. False if the particle
/// stops.
bool pass_material(const reko::ThinMaterial<>& material, double secant, Particle& p, common::Random* random) {
  const double momentum = 1 / std::abs(p.q_over_p), energy = std::hypot(momentum, p.mass), beta = momentum / energy;
  const double thickness = material.x_over_x0 * secant, bg2 = momentum * momentum / (p.mass * p.mass);
  const double xi = 0.1535e-3 * material.z_over_a * material.grams * secant / (beta * beta),
               ratio = electron_mass / p.mass;
  const double most = 2 * electron_mass * bg2 / (1 + 2 * energy / p.mass * ratio + ratio * ratio);
  const double offset = 1 + 2 * std::log(material.excitation / 31e-9), x = std::log10(bg2) / 2,
               rise = 2 * std::numbers::ln10;
  const double density =
      x < 0.2 ? 0 : rise * x - offset + (offset - 0.2 * rise) * std::pow(std::max(3 - x, 0.0) / 2.8, 3);
  double loss =
      xi * (std::log(2 * electron_mass * bg2 * most / std::pow(material.excitation, 2)) - 2 * beta * beta - density);
  double kept = p.mass < 1e-3 ? std::exp(-thickness) : 1;
  if (random != nullptr) {
    loss += 1.7 * xi * random->normal();
    if (p.mass < 1e-3) kept = kept_by_electron(std::min(thickness, 0.6), *random);
    const double angle =
        0.0136 / (beta * momentum) * std::sqrt(thickness) * (1 + 0.038 * std::log(thickness / (beta * beta)));
    const Vector first = normalised(cross(p.direction, {0.6, 0.48, 0.64})), second = cross(p.direction, first);
    const double kink = angle * random->normal();
    p.direction = normalised(p.direction + kink * first + angle * random->normal() * second);
  }
  const double left = (energy - loss) * kept;
  p.q_over_p = std::copysign(1 / std::sqrt(left * left - p.mass * p.mass), p.q_over_p);
  return left > 1.02 * p.mass;
}

}  // namespace flight
}  // namespace

std::vector<Crossing> fly(const Setup& setup, Particle particle, common::Random* random) {
  using namespace flight;
  constexpr double stride = 20;
  std::vector<Crossing> crossings;
  std::vector<double> sides, next_sides(setup.surfaces.size());
  for (const reko::Surface& surface : setup.surfaces) sides.push_back(side(surface, particle));
  for (double path = 0, turn = 0; path < setup.max_path && turn < setup.max_turn;) {
    Particle next = advanced(setup.field, particle, stride);
    std::optional<Crossing> first;
    double step = stride;
    for (reko::Index row = 0; row < sides.size(); ++row) {
      const reko::Surface& surface = setup.surfaces[row];
      next_sides[row] = side(surface, next);
      if ((sides[row] > 0) == (next_sides[row] > 0) || (surface.kind == SurfaceKind::line && sides[row] > 0)) continue;
      double before = 0, at = stride, at_before = sides[row], value = next_sides[row];
      for (int i = 0; i < 20 && std::abs(value) > 1e-9 && value != at_before; ++i) {  // the secant method
        at = std::exchange(before, at) * value / (value - at_before) - at * at_before / (value - at_before);
        at_before = std::exchange(value, side(surface, advanced(setup.field, particle, at)));
      }
      const std::optional<Crossing> own = crossing_of(surface, row, advanced(setup.field, particle, at));
      if (own && (!first || at < step)) std::tie(first, step) = std::pair(own, at);
    }
    if (first) {
      const reko::Surface& surface = setup.surfaces[first->surface];
      const auto& x = first->truth;
      next = advanced(setup.field, particle, step);
      crossings.push_back(*first);
      const double secant = std::sqrt(1 + x.tv * x.tv + (surface.kind == SurfaceKind::line ? 0 : x.tu * x.tu));
      if (surface.material.x_over_x0 > 0 && !pass_material(surface.material, secant, next, random)) break;
      // A surface at the very same place is still to come.
      for (reko::Index row = 0; row < sides.size(); ++row) {
        const double own = side(setup.surfaces[row], next);
        if (row != first->surface) next_sides[row] = std::abs(own) < 1e-6 ? std::copysign(1e-9, sides[row]) : own;
      }
      next_sides[first->surface] = std::copysign(1e-9, next_sides[first->surface]);
    }
    const Vector bend = next.direction - particle.direction;
    turn += std::sqrt(dot(bend, bend));
    path += step;
    particle = next;
    sides.swap(next_sides);
  }
  return crossings;
}

Track simulate_track(const Setup& setup, const Particle& particle, common::Random& random, double efficiency) {
  Track track{particle, {}, {}};
  int holes = 0;
  for (const Crossing& crossing : fly(setup, particle, &random)) {
    const auto [dimensions, error_0, error_1, angle, correlation] = setup.readouts[crossing.surface];
    if (dimensions == 0 || !random.chance(efficiency)) {
      holes += !track.hits.empty() && setup.surfaces[crossing.surface].material.x_over_x0 > 0 ? 1 : 0;
      continue;
    }
    const double cos = std::cos(double{angle}), sin = std::sin(double{angle}), shared = random.normal();
    const double first = cos * crossing.truth.u + sin * crossing.truth.v + error_0 * shared;
    double second = cos * crossing.truth.v - sin * crossing.truth.u +
                    error_1 * (correlation * shared + std::sqrt(1 - correlation * correlation) * random.normal());
    if (dimensions == 1) second = std::abs(cos) > 0.5 ? -first * sin / cos : 0;
    track.hits.push_back({crossing.surface,
                          static_cast<std::uint8_t>(dimensions),
                          static_cast<float>(cos * first - sin * second),
                          static_cast<float>(sin * first + cos * second),
                          {{error_0 * error_0, correlation * error_0 * error_1, error_1 * error_1}},
                          angle});
    track.truth.push_back(crossing);
    track.holes = holes;
  }
  return track;
}

void add_tracks(std::vector<Track>& tracks, std::size_t count, const Setup& setup, const std::function<Particle()>& gun,
                common::Random& random, double efficiency, std::size_t min_hits) {
  for (const std::size_t end = tracks.size() + count; tracks.size() < end;) {
    if (Track track = simulate_track(setup, gun(), random, efficiency); track.hits.size() >= min_hits)
      tracks.push_back(std::move(track));
  }
}

}  // namespace surfaces
