// SPDX-License-Identifier: Apache-2.0
#include "support/toys/surfaces/flight.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <optional>
#include <utility>

namespace surfaces {
namespace {
namespace flight {

using reko::SurfaceKind;

constexpr double electron_mass = 0.510999e-3;
constexpr double stride = 20;  // mm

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

/// Whether a step that stays within `slack` of the line from one to the other passes beyond the same edge of a plane.
bool passes_by(const reko::Surface& surface, const Vector& from, const Vector& to, double slack) {
  const auto& [centre, u, v, w] = surface.placement;
  const auto is_beyond = [&, middle = wide(centre)](const Vector& axis, double half) {
    const double first = dot(from - middle, axis), second = dot(to - middle, axis);
    return std::min(first, second) > half + slack || std::max(first, second) < -half - slack;
  };
  const reko::Bounds& b = surface.bounds;
  return surface.kind == SurfaceKind::plane &&
         (is_beyond(wide(v), b.half_v) ||
          is_beyond(wide(u), b.half_u + (b.taper == 0 ? 0 : std::abs(b.taper) * b.half_v)));
}

/// The path to a surface at which side() goes from `before` to `after` within `step`, by the secant method.
double path_to(const Setup& setup, const reko::Surface& surface, const Particle& p, double step, double before,
               double after) {
  double earlier = 0, at = step;
  for (int i = 0; i < 20 && std::abs(after) > 1e-9 && after != before; ++i) {
    const double next = earlier * after / (after - before) - at * before / (after - before);
    earlier = std::exchange(at, next);
    before = std::exchange(after, side(surface, advanced(setup.field, p, at)));
  }
  return at;
}

/// The surfaces that the next step may cross, and the particle's side of each.
struct Neighbours {
  const std::vector<reko::Index>* rows = nullptr;
  std::vector<double> sides{}, spare{};

  /// Those that stay keep their side, which matters for the one that was just crossed.
  void change_to(const std::vector<reko::Index>& others, const Setup& setup, const Particle& p) {
    spare.clear();
    for (std::size_t old = 0; const reko::Index row : others) {
      while (old < sides.size() && (*rows)[old] < row) ++old;
      spare.push_back(old < sides.size() && (*rows)[old] == row ? sides[old] : side(setup.surfaces[row], p));
    }
    sides.swap(spare);
    rows = &others;
  }
};

/// The corners of a box that holds all points within a stride of a plane. Nothing unless the plane has edges.
std::optional<std::pair<Vector, Vector>> reach_of(const reko::Surface& surface) {
  const auto& [centre, u, v, w] = surface.placement;
  const double half_v = surface.bounds.half_v, half_u = surface.bounds.half_u + std::abs(surface.bounds.taper) * half_v;
  if (surface.kind != SurfaceKind::plane || !std::isfinite(half_u)) return std::nullopt;
  const auto along = [&](double own_u, double own_v) {
    return std::abs(own_u) * half_u + std::abs(own_v) * half_v + stride;
  };
  const Vector half{along(u.x, v.x), along(u.y, v.y), along(u.z, v.z)};
  return std::pair(wide(centre) - half, wide(centre) + half);
}

}  // namespace flight
}  // namespace

SurfaceGrid::SurfaceGrid(std::span<const reko::Surface> surfaces) {
  constexpr double around_origin = 400, least_size = 32, most_cells = 3e5;
  Vector far{around_origin, around_origin, around_origin};
  corner_ = -1.0 * far;
  for (const reko::Surface& surface : surfaces) {
    const auto [low, high] = flight::reach_of(surface).value_or(std::pair(corner_, far));
    corner_ = {std::min(corner_.x, low.x), std::min(corner_.y, low.y), std::min(corner_.z, low.z)};
    far = {std::max(far.x, high.x), std::max(far.y, high.y), std::max(far.z, high.z)};
  }
  const Vector size = far - corner_;
  cell_size_ = std::max(least_size, std::cbrt(size.x * size.y * size.z / most_cells));
  counts_ = place_of(far);
  for (int& count : counts_) ++count;
  cells_.resize(cell_of({counts_[0], 0, 0}));
  for (reko::Index row = 0; row < surfaces.size(); ++row) {
    const auto [low, high] = flight::reach_of(surfaces[row]).value_or(std::pair(corner_, far));
    const Place first = place_of(low), last = place_of(high);
    for (int i = first[0]; i <= last[0]; ++i) {
      for (int j = first[1]; j <= last[1]; ++j) {
        for (int k = first[2]; k <= last[2]; ++k) cells_[cell_of({i, j, k})].push_back(row);
      }
    }
  }
}

SurfaceGrid::Place SurfaceGrid::place_of(const Vector& at) const {
  const auto along = [&](double length) {
    return length >= 0 ? static_cast<int>(std::min(length / cell_size_, 1e6)) : -1;
  };
  return {along(at.x - corner_.x), along(at.y - corner_.y), along(at.z - corner_.z)};
}

std::size_t SurfaceGrid::cell_of(const Place& place) const {
  return (static_cast<std::size_t>(place[0]) * counts_[1] + place[1]) * counts_[2] + place[2];
}

const std::vector<reko::Index>* SurfaceGrid::near(const Vector& at) const {
  const Place place = place_of(at);
  const bool is_inside = std::ranges::equal(place, counts_, [](int own, int count) { return own >= 0 && own < count; });
  return is_inside ? &cells_[cell_of(place)] : nullptr;
}

bool fly_for(const Setup& setup, double length, Particle& particle, common::Random* random,
             std::vector<Crossing>& crossings) {
  using namespace flight;
  std::vector<reko::Index> all(setup.grid ? 0 : setup.surfaces.size());
  std::iota(all.begin(), all.end(), 0);
  Neighbours neighbours;
  std::vector<double>& sides = neighbours.sides;
  std::vector<double>& next_sides = neighbours.spare;
  for (double path = 0, turn = 0; length - path > 1e-6;) {
    const std::vector<reko::Index>* const rows = setup.grid ? setup.grid->near(particle.position) : &all;
    if (rows == nullptr || !(path < setup.max_path && turn < setup.max_turn)) return false;
    if (rows != neighbours.rows) neighbours.change_to(*rows, setup, particle);
    next_sides.resize(sides.size());
    const double whole = std::min(stride, length - path);
    Particle next = advanced(setup.field, particle, whole);
    const Vector swerve = next.direction - particle.direction;
    const double slack = 0.1 + whole * std::sqrt(dot(swerve, swerve));
    std::optional<Crossing> first;
    double step = whole;
    for (std::size_t i = 0; i < sides.size(); ++i) {
      const reko::Surface& surface = setup.surfaces[(*rows)[i]];
      next_sides[i] = side(surface, next);
      if ((sides[i] > 0) == (next_sides[i] > 0) || (surface.kind == SurfaceKind::line && sides[i] > 0)) continue;
      if (passes_by(surface, particle.position, next.position, slack)) continue;
      const double at = path_to(setup, surface, particle, whole, sides[i], next_sides[i]);
      const std::optional<Crossing> own = crossing_of(surface, (*rows)[i], advanced(setup.field, particle, at));
      if (own && (!first || at < step)) std::tie(first, step) = std::pair(own, at);
    }
    if (first) {
      const reko::Surface& surface = setup.surfaces[first->surface];
      const auto& x = first->truth;
      next = advanced(setup.field, particle, step);
      crossings.push_back(*first);
      const double secant = std::sqrt(1 + x.tv * x.tv + (surface.kind == SurfaceKind::line ? 0 : x.tu * x.tu));
      if (surface.material.x_over_x0 > 0 && !pass_material(surface.material, secant, next, random)) return false;
      // A surface at the very same place is still to come.
      for (std::size_t i = 0; i < sides.size(); ++i) {
        const double own = side(setup.surfaces[(*rows)[i]], next);
        next_sides[i] = (*rows)[i] == first->surface ? std::copysign(1e-9, next_sides[i])
                        : std::abs(own) < 1e-6       ? std::copysign(1e-9, sides[i])
                                                     : own;
      }
    }
    const Vector bend = next.direction - particle.direction;
    turn += std::sqrt(dot(bend, bend));
    path += step;
    particle = next;
    sides.swap(next_sides);
  }
  return true;
}

std::vector<Crossing> fly(const Setup& setup, Particle particle, common::Random* random) {
  std::vector<Crossing> crossings;
  fly_for(setup, HUGE_VAL, particle, random, crossings);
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
