// SPDX-License-Identifier: Apache-2.0
#include "support/toys/lhcb/collisions.hpp"

#include <algorithm>
#include <array>

namespace lhcb::simulation {
namespace {

constexpr double beam_width = 0.029;
constexpr double luminous_length = 65;
constexpr double mean_multiplicity = 162;  // of all species below
constexpr double max_eta = 6;
constexpr double eta_width = 4.6;
constexpr double jet_share = 0.35;  // of particles that follow the previous one closely
constexpr double jet_width = 0.07;  // in eta and phi

struct Species {
  int pid;
  double share;
  double pt_scale;
};

constexpr std::array<Species, 6> species{{
    {pdg::pion, 0.345, 210},
    {pdg::kaon, 0.050, 310},
    {pdg::proton, 0.032, 370},
    {pdg::k_short, 0.020, 290},  // those that decay to charged particles
    {pdg::lambda, 0.008, 370},
    {pdg::photon, 0.545, 105},
}};

const Species& pick_species(common::Random& random) {
  double left = random.uniform();
  for (const Species& candidate : species) {
    left -= candidate.share;
    if (left < 0) {
      return candidate;
    }
  }
  return species.back();
}

double pick_eta(common::Random& random) {
  while (true) {
    if (const double eta = eta_width * random.normal(); std::abs(eta) < max_eta) {
      return eta;
    }
  }
}

/// A gamma distribution of shape 2, widened by a log-normal factor for the hard tail.
double pick_pt(double scale, common::Random& random) {
  const double first = random.uniform();
  const double soft = -std::log(first * random.uniform());
  return scale * soft * std::exp(0.3 * random.normal());
}

void add_particles(const Vertex& vertex, std::size_t collision, common::Random& random, std::vector<Flight>& flights) {
  const auto count = static_cast<int>(mean_multiplicity * random.exponential());
  double eta = 0;
  double phi = 0;
  for (int i = 0; i < count; ++i) {
    const bool in_jet = i > 0 && random.chance(jet_share);
    eta = in_jet ? eta + jet_width * random.normal() : pick_eta(random);
    phi = in_jet ? phi + jet_width * random.normal() : random.angle();
    const Species& kind = pick_species(random);
    const bool is_anti = kind.pid != pdg::photon && kind.pid != pdg::k_short && random.chance(0.5);
    const double cosh_eta = std::cosh(eta);
    flights.push_back({.pid = is_anti ? -kind.pid : kind.pid,
                       .position = {vertex.x, vertex.y, vertex.z},
                       .direction = (1 / cosh_eta) * Vector{std::cos(phi), std::sin(phi), std::sinh(eta)},
                       .momentum = pick_pt(kind.pt_scale, random) * cosh_eta,
                       .collision = collision});
  }
}

}  // namespace

std::vector<Vertex> collide(double pile_up, common::Random& random, std::vector<Flight>& flights) {
  std::vector<Vertex> vertices(static_cast<std::size_t>(std::max(1, random.poisson(pile_up))));
  for (std::size_t i = 0; i < vertices.size(); ++i) {
    vertices[i].x = beam_width * random.normal();
    vertices[i].y = beam_width * random.normal();
    vertices[i].z = luminous_length * random.normal();
    add_particles(vertices[i], i, random, flights);
  }
  return vertices;
}

}  // namespace lhcb::simulation
