// SPDX-License-Identifier: Apache-2.0
#include "support/toys/alice/collisions.hpp"

#include <cmath>

namespace alice::simulation {
namespace {

using common::Random;

constexpr double max_eta = 2;
constexpr double vertex_z_width = 6;
constexpr double max_delay = 100;  // us

// For each primary.
constexpr double neutral_decays = 0.25;  // with two daughters each
constexpr double material_electrons = 0.5;
constexpr double spirals = 0.9;  // so that about half of all clusters are on tracks, as in recorded events

double gamma_variate(int shape, Random& random) {
  double sum = 0;
  for (int i = 0; i < shape; ++i) sum += random.exponential();
  return sum;
}

double log_uniform(double low, double high, Random& random) { return low * std::pow(high / low, random.uniform()); }

Vector draw_vertex(Random& random) { return {0, 0, vertex_z_width * random.normal()}; }

int any_charge(Random& random) { return random.chance(0.5) ? 1 : -1; }

/// With mean 1. It makes the count negative binomial for protons; lead reaches four times its mean.
double minimum_bias_factor(Beams beams, Random& random) {
  return beams == Beams::protons ? gamma_variate(2, random) / 2 : 4 * std::pow(random.uniform(), 3);
}

/// dN/dpT ~ pT (1 + k/a)^-n with k = mT - m. In k that is (m + k) (1 + k/a)^-n, a sum of two beta prime densities.
double draw_pt(Random& random) {
  constexpr double a = 3.36, m = mass_of(Species::pion);
  constexpr int n = 14;
  const int shape = random.chance(m / (m + a / (n - 2))) ? 1 : 2;
  const double numerator = gamma_variate(shape, random);
  const double k = a * numerator / gamma_variate(n - shape, random);
  return std::sqrt(k * (k + 2 * m));
}

/// Flat in eta and phi, with a transverse length of 1.
Vector draw_heading(Random& random) {
  const double phi = random.angle();
  return {std::cos(phi), std::sin(phi), std::sinh(random.uniform(-max_eta, max_eta))};
}

Particle draw_primary(const Vector& vertex, Random& random) {
  const Vector heading = draw_heading(random);
  const double kind = random.uniform();
  const Species species = kind < 0.83 ? Species::pion : (kind < 0.96 ? Species::kaon : Species::proton);
  return {vertex, draw_pt(random) * heading, any_charge(random), species, Origin::primary};
}

void add_neutral_decay(const Vector& vertex, Random& random, std::vector<Particle>& particles) {
  constexpr double mean_radius = 10, lambda_share = 0.3, lambda_mass = 1.115683, k0_mass = 0.497611;
  const Vector heading = draw_heading(random);
  const Vector place = vertex + mean_radius * random.exponential() * heading;
  const Vector momentum = draw_pt(random) * heading;
  const bool is_lambda = random.chance(lambda_share);
  const Species heavier = is_lambda ? Species::proton : Species::pion;
  const auto [first, second] =
      decay(momentum, is_lambda ? lambda_mass : k0_mass, mass_of(heavier), mass_of(Species::pion), random);
  const int charge = any_charge(random);
  particles.push_back({place, first, charge, heavier, Origin::neutral_decay});
  particles.push_back({place, second, -charge, Species::pion, Origin::neutral_decay});
}

Particle draw_material_electron(const Vector& vertex, Random& random) {
  const Vector heading = draw_heading(random);
  return {vertex + random.uniform(3, 80) * heading, log_uniform(0.02, 0.5, random) * heading, any_charge(random),
          Species::electron, Origin::material};
}

/// Their density falls as the square of the radius, as that of the tracks does.
Particle draw_spiral(Random& random) {
  const double radius = log_uniform(80, 250, random), phi = random.angle();
  const Vector place{radius * std::cos(phi), radius * std::sin(phi), full_drift_length * random.uniform(-1, 1)};
  const Vector direction = any_direction(random);
  return {place, log_uniform(0.001, 0.01, random) * direction, -1, Species::electron, Origin::spiral};
}

}  // namespace

Collision draw_collision(const SimulationConfig& config, Random& random) {
  const double factor = config.minimum_bias ? minimum_bias_factor(config.beams, random) : 1;
  return {draw_vertex(random), factor * config.dn_deta, 0, true};
}

std::vector<Collision> draw_collisions(const SimulationConfig& config, Random& random) {
  std::vector<Collision> collisions{draw_collision(config, random)};
  const double usual = (config.beams == Beams::protons ? pp_system : pbpb_system).dn_deta;
  for (int left = random.poisson(config.pile_up); left > 0; --left) {
    collisions.push_back({draw_vertex(random), usual * minimum_bias_factor(config.beams, random),
                          random.uniform(-max_delay, max_delay), false});
  }
  return collisions;
}

std::vector<Particle> draw_particles(const Collision& collision, Random& random) {
  std::vector<Particle> particles;
  for (int left = random.poisson(2 * max_eta * collision.dn_deta); left > 0; --left) {
    particles.push_back(draw_primary(collision.vertex, random));
    if (random.chance(neutral_decays)) add_neutral_decay(collision.vertex, random, particles);
    if (random.chance(material_electrons)) particles.push_back(draw_material_electron(collision.vertex, random));
    if (random.chance(spirals)) particles.push_back(draw_spiral(random));
  }
  return particles;
}

}  // namespace alice::simulation
