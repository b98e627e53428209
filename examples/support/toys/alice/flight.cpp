// SPDX-License-Identifier: Apache-2.0
#include "support/toys/alice/flight.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "alice/detector.hpp"

namespace alice::simulation {
namespace {

using common::Random;

constexpr double curvature_per_tesla = 0.00299792458;  // 1/cm, at 1 GeV
constexpr double outer_radius = 258;
constexpr double longest_step = 8;
constexpr double largest_turn = 0.3;
constexpr double min_outward_slope = 0.05;  // of radius by path, beyond the TPC
constexpr int max_steps = 20'000;

constexpr double gas_radius = inner_material.back().radius;

/// Over the nominal Bz.
inline Vector field_at(const Vector& p) {
  const auto component = [&](const std::array<double, 10>& c) {
    return c[0] + p.x * (c[1] + c[4] * p.x + c[5] * p.y + c[6] * p.z) + p.y * (c[2] + c[7] * p.y + c[8] * p.z) +
           p.z * (c[3] + c[9] * p.z);
  };
  return {component(field_map[0]), component(field_map[1]), component(field_map[2])};
}

/// Fills the step's end by the Runge-Kutta-Nystrom method, for r'' = curvature r' x field.
void advance(Step& step, double curvature) {
  const double h = step.length;
  const Vector &r = step.from, &u = step.from_direction;
  const Vector k1 = curvature * cross(u, field_at(r));
  const Vector middle = field_at(r + h / 2 * u + h * h / 8 * k1);
  const Vector k2 = curvature * cross(u + h / 2 * k1, middle);
  const Vector k3 = curvature * cross(u + h / 2 * k2, middle);
  const Vector k4 = curvature * cross(u + h * k3, field_at(r + h * u + h * h / 2 * k3));
  step.to = r + h * u + h * h / 6 * (k1 + k2 + k3);
  step.to_direction = (u + h / 6 * (k1 + 2 * (k2 + k3) + k4)).unit();
}

/// A step this long ends within 0.3 of any cylinder that it crosses.
double room_before_cylinders(const Vector& position, const Vector& direction) {
  const double radius = position.transverse();
  if (radius > gas_radius + longest_step) return longest_step;
  double nearest = longest_step;
  for (const MaterialCylinder& cylinder : inner_material)
    nearest = std::min(nearest, std::abs(radius - cylinder.radius));
  return (nearest + 0.3) / std::max(direction.transverse(), 0.1);
}

struct Material {
  double radiation_lengths = 0;
  double grams = 0;  // per cm^2
};

Material material_in(const Step& step) {
  const double from = step.from.transverse(), to = step.to.transverse();
  Material material;
  if (to > gas_radius) material = {step.length / gas_radiation_length, step.length * gas_density};
  if (std::min(from, to) > gas_radius) return material;
  for (const MaterialCylinder& cylinder : inner_material) {
    if ((from < cylinder.radius) == (to < cylinder.radius)) continue;
    const double crossed = cylinder.radiation_lengths / std::max(std::abs(to - from) / step.length, 0.05);
    material.radiation_lengths += crossed;
    material.grams += crossed * solid_radiation_length;
  }
  return material;
}

/// Bethe's formula, in GeV cm^2/g. Its logarithm is held up where the formula fails, so that slow particles stop.
double stopping_power(double beta_gamma, double beta_squared) {
  const double g = beta_gamma * std::min(beta_gamma, 3.5);
  return 0.153e-3 / beta_squared * std::max(std::log(5940 * g) - beta_squared, 1.0);
}

Vector scattered(const Vector& direction, double width, Random& random) {
  const Vector kick{random.normal(), random.normal(), random.normal()};
  return (direction + width * (kick - dot(kick, direction) * direction)).unit();
}

/// Scatters a particle and slows it. Returns false if it stops.
bool pass(const Material& material, double mass, Vector& direction, double& momentum, Random& random) {
  const double energy = std::sqrt(momentum * momentum + mass * mass), beta = momentum / energy;
  direction = scattered(direction, 0.0141 / (beta * momentum) * std::sqrt(material.radiation_lengths), random);
  const double left = energy - material.grams * stopping_power(momentum / mass, beta * beta);
  if (left <= mass) return false;
  momentum = std::sqrt((left - mass) * (left + mass));
  return true;
}

/// c tau, times a draw.
double draw_lifetime(Species species, Random& random) {
  if (species == Species::pion) return 780 * random.exponential();
  if (species == Species::kaon) return 371 * random.exponential();
  return std::numeric_limits<double>::infinity();
}

/// To a muon and a neutrino; a kaon also to two pions.
Particle draw_daughter(const Particle& parent, const Vector& position, const Vector& momentum, Random& random) {
  constexpr double kaon_to_muon = 0.64, neutral_pion_mass = 0.134977;
  const bool to_muon = parent.species == Species::pion || random.chance(kaon_to_muon);
  const Species species = to_muon ? Species::muon : Species::pion;
  return {position,
          decay(momentum, mass_of(parent.species), mass_of(species), to_muon ? 0 : neutral_pion_mass, random).first,
          parent.charge, species, Origin::kink};
}

/// Of the outer material if `plane` is -1, and else of the TRD's plane in the sector of `position`.
Vector outer_normal(int plane, const Vector& position) {
  if (plane < 0) return Vector{position.x, position.y, 0}.unit();
  const double alpha = alpha_of(sector_at(position));
  return {std::cos(alpha), std::sin(alpha), 0};
}

}  // namespace

std::optional<Particle> fly(const Particle& particle, double bz, Random& random, std::vector<Step>& path) {
  path.clear();
  const double mass = mass_of(particle.species);
  Vector position = particle.position, direction = particle.momentum.unit();
  double momentum = particle.momentum.length();
  double lifetime = draw_lifetime(particle.species, random);
  while (path.size() < max_steps && position.transverse() < outer_radius && std::abs(position.z) < full_drift_length) {
    const double curvature = curvature_per_tesla * bz * particle.charge / momentum, beta_gamma = momentum / mass;
    double length = std::min(longest_step, room_before_cylinders(position, direction));
    if (length * std::abs(curvature) > largest_turn) length = largest_turn / std::abs(curvature);
    const bool decays = lifetime * beta_gamma <= length;
    if (decays) length = lifetime * beta_gamma;
    lifetime -= length / beta_gamma;

    Step& step = path.emplace_back(Step{position, {}, direction, {}, length, momentum, beta_gamma});
    advance(step, curvature);
    position = step.to;
    direction = step.to_direction;
    if (decays) return draw_daughter(particle, position, momentum * direction, random);

    const Material material = material_in(step);
    if (material.grams == 0) continue;
    if (!pass(material, mass, direction, momentum, random)) break;
  }
  return std::nullopt;
}

void fly_through_trd(Particle particle, const Step& last, double bz, Random& random,
                     std::vector<TrdPassage>& passages) {
  passages.clear();
  if (last.to.transverse() < outer_radius) return;
  Vector position = last.to, direction = last.to_direction;
  double momentum = last.momentum, lifetime = draw_lifetime(particle.species, random);
  bool decayed = false;
  int plane = -1;
  while (plane < std::ssize(trd_planes) && dot(outer_normal(-1, position), direction) > min_outward_slope) {
    const double mass = mass_of(particle.species), curvature = curvature_per_tesla * bz * particle.charge / momentum;
    Step step{position, {}, direction, {}, longest_step, momentum, momentum / mass};
    if (step.length * std::abs(curvature) > largest_turn) step.length = largest_turn / std::abs(curvature);
    advance(step, curvature);
    const double distance = plane < 0 ? outer_material.radius : trd_planes[plane];
    const auto beyond = [&](const Vector& p) { return dot(outer_normal(plane, p), p) - distance; };
    const bool arrives = beyond(step.to) >= 0;
    const double share = arrives ? step.share_at_zero(beyond) : 1;
    position = step.position(share);
    direction = step.direction(share).unit();
    if (arrives) {
      if (plane >= 0) passages.push_back({plane, position, decayed});
      const double crossed = (plane < 0 ? outer_material.radiation_lengths : trd_radiation_lengths) /
                             std::max(dot(outer_normal(plane, position), direction), 0.05);
      if (!pass({crossed, crossed * solid_radiation_length}, mass, direction, momentum, random)) return;
      ++plane;
    }
    lifetime -= share * step.length / step.beta_gamma;
    if (lifetime < 0) {
      particle = draw_daughter(particle, position, momentum * direction, random);
      direction = particle.momentum.unit();
      momentum = particle.momentum.length();
      lifetime = draw_lifetime(particle.species, random);
      decayed = true;
    }
  }
}

}  // namespace alice::simulation
