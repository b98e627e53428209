// SPDX-License-Identifier: Apache-2.0
#include "support/toys/silicon/collisions.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

namespace silicon {
namespace {
namespace collisions {

using surfaces::Vector;

struct Species {
  double mass, c_tau;
  double temperature = 0;  // of its spectrum
};

constexpr double stable = 1e30;
constexpr Species pion{0.13957, 7804.5, 0.13}, kaon{0.493677, 3711, 0.19}, proton{0.938272, stable, 0.23};
constexpr Species short_kaon{0.497611, 26.84, 0.19}, muon{0.105658, stable};
constexpr double charged_particles = 45, short_kaons = 2.5;  // means for a collision
constexpr double min_pt = 0.15, max_eta = 4;

double length(const Vector& a) { return std::sqrt(dot(a, a)); }
Point single(const Vector& a) { return {static_cast<float>(a.x), static_cast<float>(a.y), static_cast<float>(a.z)}; }

double gamma_variate(int shape, common::Random& random) {
  double sum = 0;
  for (int i = 0; i < shape; ++i) sum += random.exponential();
  return sum;
}

/// Flat in eta. dN / dpT follows pT (1 + pT / 7 T)^-7, which a ratio of gamma variates does.
Vector momentum_of(const Species& species, common::Random& random) {
  double pt = 0;
  while (pt < min_pt) {
    pt = 7 * species.temperature * gamma_variate(2, random);
    pt /= gamma_variate(5, random);
  }
  const double phi = random.angle();
  return pt * Vector{std::cos(phi), std::sin(phi), std::sinh(random.uniform(-max_eta, max_eta))};
}

/// The momentum of the first of two daughters.
Vector daughter_of(const Vector& p, double mass, double first, double second, common::Random& random) {
  const double energy = (mass * mass + first * first - second * second) / (2 * mass);
  const double cos = random.uniform(-1, 1), sin = std::sqrt(1 - cos * cos), phi = random.angle();
  const Vector at_rest =
      std::sqrt(energy * energy - first * first) * Vector{sin * std::cos(phi), sin * std::sin(phi), cos};
  return at_rest + (dot(at_rest, p) / (std::hypot(length(p), mass) + mass) + energy) / mass * p;
}

struct Collision {
  const surfaces::Setup* setup;
  std::uint64_t number;
  common::Random* random;
  std::vector<Flight> flights{};

  /// A particle that curls goes on as a secondary after half a turn, for another half. A daughter is a secondary too.
  void follow(const Species& species, double charge, const Vector& at, const Vector& p, std::uint64_t generation,
              bool returns = false) {
    const double momentum = length(p), decay = random->exponential() * species.c_tau * momentum / species.mass;
    const double half_turn = std::numbers::pi * momentum / (0.299792458e-3 * length(setup->field(at)));
    surfaces::Particle state{at, 1 / momentum * p, charge / momentum, species.mass};
    Flight& flight = flights.emplace_back();
    flight.particle = {number << 52U | flights.size() << 36U | generation << 24U, single(at), single(p),
                       static_cast<float>(charge)};
    if (!surfaces::fly_for(*setup, std::min(decay, half_turn), state, random, flight.crossings)) return;
    const Vector last = 1 / std::abs(state.q_over_p) * state.direction;
    if (decay < half_turn) {
      follow(muon, charge, state.position, daughter_of(last, species.mass, muon.mass, 0, *random), generation + 1,
             returns);
    } else if (!returns) {
      follow(species, charge, state.position, last, generation + 1, true);
    }
  }
};

}  // namespace collisions
}  // namespace

std::vector<Flight> collide(const surfaces::Setup& setup, const surfaces::Vector& at, std::uint64_t number,
                            common::Random& random) {
  using namespace collisions;
  Collision collision{&setup, number, &random};
  const double activity = gamma_variate(2, random) / 2;  // so the multiplicity is negative binomial
  for (int left = random.poisson(activity * charged_particles); left > 0; --left) {
    const double kind = random.uniform(), charge = random.chance(0.5) ? 1 : -1;
    const Species& species = kind < 0.82 ? pion : kind < 0.94 ? kaon : proton;
    collision.follow(species, charge, at, momentum_of(species, random), 0);
  }
  constexpr double to_charged_pions = 0.692;
  for (int left = random.poisson(activity * short_kaons * to_charged_pions); left > 0; --left) {
    const Vector p = momentum_of(short_kaon, random);
    const Vector end = at + random.exponential() * short_kaon.c_tau / short_kaon.mass * p;
    const Vector first = daughter_of(p, short_kaon.mass, pion.mass, pion.mass, random);
    collision.follow(pion, 1, end, first, 1);
    collision.follow(pion, -1, end, p - first, 1);
  }
  return std::move(collision.flights);
}

}  // namespace silicon
