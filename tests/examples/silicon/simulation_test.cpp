// SPDX-License-Identifier: Apache-2.0
// The toy and its layouts, without the finder.
#include "support/toys/silicon/simulation.hpp"

#include <algorithm>
#include <set>

#include "support/catch.hpp"
#include "support/scoring/silicon/score.hpp"
#include "support/toys/silicon/layouts.hpp"

namespace silicon::test::toys {

surfaces::Particle from_origin(double eta, double phi, double q_over_pt) {
  return {
      {}, {std::cos(phi) / std::cosh(eta), std::sin(phi) / std::cosh(eta), std::tanh(eta)}, q_over_pt / std::cosh(eta)};
}

TEST_CASE("each layout has no gap in its barrels, reaches its eta, and is not TrackML's", "[silicon][toy]") {
  const auto [name, barrels, max_eta] =
      GENERATE(table<std::string, std::size_t, double>({{"wide", 10, 4}, {"compact", 7, 3.5}}));
  const Detector detector = built_in_layout(name);
  CHECK_FALSE(is_trackml(detector.modules));
  const surfaces::Setup setup{.surfaces = detector.surfaces, .grid = surfaces::SurfaceGrid(detector.surfaces)};
  common::Random random(1);
  for (int trial = 0; trial < 300; ++trial) {
    const double eta = random.uniform(-max_eta, max_eta);
    std::set<std::pair<int, int>> layers;
    for (const auto& crossing : fly(setup, from_origin(eta, random.angle(), 0.01), nullptr))
      layers.emplace(detector.modules[crossing.surface].volume, detector.modules[crossing.surface].layer);
    CAPTURE(name, eta);
    REQUIRE(layers.size() >= (std::abs(eta) < 0.8 ? barrels : 4));
  }
}

TEST_CASE("the grid of surfaces changes no flight", "[silicon][toy]") {
  std::vector<reko::Surface> all = built_in_layout("compact").surfaces;
  std::erase_if(all, [](const reko::Surface& s) { return s.placement.centre.z < -30 || s.placement.centre.z > 450; });
  all.push_back(reko::cylinder_surface(22, 300, reko::silicon(0.3F)));
  surfaces::Setup plain{.surfaces = all, .max_path = 700};
  plain.field = [](const surfaces::Vector& /*at*/) { return surfaces::Vector{0, 0, 3.8}; };
  surfaces::Setup quick = plain;
  quick.grid.emplace(all);
  std::size_t count = 0;
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    common::Random gun(seed), first(seed, 1), second(seed, 1);
    const double eta = gun.uniform(0, 1.5), phi = gun.angle();
    const surfaces::Particle particle = from_origin(eta, phi, gun.uniform(-6, 6));
    const auto expected = fly(plain, particle, &first), found = fly(quick, particle, &second);
    CAPTURE(seed);
    REQUIRE(std::ranges::equal(expected, found, [](const auto& a, const auto& b) {
      return a.surface == b.surface && std::abs(a.truth.u - b.truth.u) < 1e-6;
    }));
    count += found.size();
  }
  CHECK(count > 100);
}

TEST_CASE("the toy has the stated particles, noise and cells", "[silicon][toy]") {
  const Detector detector = built_in_layout("compact");
  const Event event = Simulation(detector, {.pile_up = 40, .beam_x = 2}, 3).event(0);
  const Truth truth = event.truth.value_or(Truth{});
  common::Spread<10> pt, x;
  Share stiff, secondary, noise;
  for (const Particle& particle : truth.particles) {
    secondary.add(!particle.is_primary());
    if (!particle.is_primary()) continue;
    REQUIRE((particle.pt() > 0.1499F && std::abs(particle.eta()) < 4.001F));
    pt.add(particle.pt());
    stiff.add(particle.pt() > 1);
    x.add(particle.start.x - 2);
  }
  CHECK(common::ratio(pt.count(), match(truth, {}).collisions.size()) == Approx(45).margin(15));
  CHECK(pt.mean() == Approx(0.57).margin(0.06));
  CHECK(stiff.rate() == Approx(0.12).margin(0.04));
  CHECK(secondary.rate() == Approx(0.25).margin(0.1));
  CHECK(x.rms() == Approx(0.015).margin(0.006));

  double weight = 0, off_middle = 0;
  for (std::size_t i = 0; i < event.data.size(); ++i) {
    noise.add(truth.labels.at(i).particle == no_particle);
    weight += truth.labels[i].weight;
    const Module& module = detector.modules[event.data[i].module];
    const float cell = (dot(event.data[i].at - module.centre, module.v) + module.half_v) / module.pitch_v;
    off_middle = std::max(off_middle, std::abs(cell - std::floor(cell) - 0.5));
  }
  CHECK(noise.rate() == Approx(0.1).margin(0.015));
  CHECK(weight == Approx(1).margin(1e-4));
  CHECK(off_middle < 0.01);
}

TEST_CASE("dead and noisy modules change the hits of no other module", "[silicon][toy]") {
  const Detector detector = built_in_layout("compact");
  const auto hits_on_modules = [&](const SimulationConfig& config) {
    std::vector<int> counts(detector.modules.size());
    for (const Hit& hit : Simulation(detector, config, 4).event(1).data) ++counts[hit.module];
    return counts;
  };
  const std::vector<int> usual = hits_on_modules({.pile_up = 8});
  const std::vector<int> faulty = hits_on_modules({.pile_up = 8, .dead_modules = 0.2, .noisy_modules = 0.002});
  Share dead, noisy;
  for (std::size_t i = 0; i < usual.size(); ++i) {
    REQUIRE((faulty[i] == usual[i] || faulty[i] == 0 || faulty[i] > 150));
    if (usual[i] > 0) dead.add(faulty[i] == 0);
    noisy.add(faulty[i] > 150);
  }
  CHECK(dead.rate() == Approx(0.2).margin(0.04));
  CHECK(noisy.rate() == Approx(0.0016).margin(0.001));
}

}  // namespace silicon::test::toys
