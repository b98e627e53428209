// SPDX-License-Identifier: Apache-2.0
#include "support/toys/lhcb/secondaries.hpp"

#include <algorithm>

namespace lhcb::simulation {
namespace {

/// A child with the given momenta along and across its parent's direction.
Flight child_of(const Flight& parent, int pid, double along, double across, double azimuth) {
  Flight child = parent;
  child.pid = pid;
  child.direction = turned(parent.direction, along, across * std::cos(azimuth), across * std::sin(azimuth));
  child.momentum = std::hypot(along, across);
  return child;
}

}  // namespace

void decay(const Flight& parent, common::Random& random, std::vector<Flight>& flights) {
  const bool is_kaon = parent.pid == pdg::k_short;
  const double proper_length = is_kaon ? 26.84 : 78.9;
  const double rest_momentum = is_kaon ? 206.0 : 100.6;
  const int sign = parent.pid > 0 ? 1 : -1;
  const double beta_gamma = parent.momentum / mass_of(parent.pid);

  Flight at_decay = parent;
  at_decay.position = parent.position + (beta_gamma * proper_length * random.exponential()) * parent.direction;
  at_decay.from_strange = true;
  const double cosine = random.uniform(-1, 1);
  const double azimuth = random.angle();
  const auto add = [&](int pid, double momentum) {
    const double energy = std::hypot(momentum, mass_of(pid));
    const double along = std::hypot(1.0, beta_gamma) * momentum * cosine + beta_gamma * energy;
    flights.push_back(child_of(at_decay, pid, along, momentum * std::sqrt(1 - cosine * cosine), azimuth));
  };
  add(sign * (is_kaon ? pdg::pion : pdg::proton), rest_momentum);
  add(-sign * pdg::pion, -rest_momentum);
}

void convert(const Flight& parent, common::Random& random, std::vector<Flight>& flights) {
  const double share = random.uniform();
  const double across = mass_of(pdg::electron) * random.exponential();
  const double azimuth = random.angle();
  flights.push_back(child_of(parent, pdg::electron, share * parent.momentum, across, azimuth));
  flights.push_back(child_of(parent, -pdg::electron, (1 - share) * parent.momentum, -across, azimuth));
}

void interact(const Flight& parent, common::Random& random, std::vector<Flight>& flights) {
  constexpr double typical_pt = 300;
  constexpr double min_momentum = 60;
  double left = 0.7 * parent.momentum;  // neutral particles take the rest
  for (int count = 1 + random.poisson(std::log1p(parent.momentum / 400)); count > 0 && left > min_momentum; --count) {
    const double along = left * random.uniform(0.02, 0.6);
    const double across = std::min(typical_pt * std::sqrt(random.exponential()), left);
    const int pion = random.chance(0.5) ? pdg::pion : -pdg::pion;
    const int pid = random.chance(0.25) ? pdg::proton : pion;
    flights.push_back(child_of(parent, pid, along, across, random.angle()));
    left -= along;
  }
}

void emit_delta_ray(const Flight& parent, common::Random& random, std::vector<Flight>& flights) {
  constexpr double min_energy = 2;
  const double energy = min_energy / random.uniform();  // kinetic; the spectrum falls as its square
  if (energy < 0.2 * parent.momentum) {
    flights.push_back(
        child_of(parent, pdg::electron, energy, std::sqrt(2 * mass_of(pdg::electron) * energy), random.angle()));
  }
}

}  // namespace lhcb::simulation
