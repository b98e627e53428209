// SPDX-License-Identifier: Apache-2.0
// The toy against the figures that it is built from.
#include "support/toys/alice/simulation.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

#include "support/catch.hpp"
#include "support/toys/alice/collisions.hpp"
#include "support/toys/alice/merging.hpp"

namespace alice::test {
namespace {

using namespace simulation;
using Catch::Matchers::WithinAbs;
using Catch::Matchers::WithinRel;
using common::Random;

std::vector<Crossing> crossings_of(const Particle& particle, double bz, Random& random, int run = 1) {
  std::vector<Step> path;
  std::vector<Crossing> crossings;
  fly(particle, bz, random, path);
  RowPlanes(layout_of_run(run)).cross(path, crossings);
  return crossings;
}

/// Along the middle of sector 0.
Vector outwards(double pt, double pz = 0) { return {pt * std::cos(alpha_of(0)), pt * std::sin(alpha_of(0)), pz}; }

TEST_CASE("A stiff track crosses every row once, on its helix", "[alice]") {
  Random random(1);
  for (const auto& [run, bz] : {std::pair{1, -0.5}, {3, 0.5}, {1, 0.0}}) {
    // Its scattering stays below 0.005 cm, and it bends by 1 cm.
    const auto crossings = crossings_of({{}, outwards(500, -250), 1, Species::proton}, 10 * bz, random, run);
    REQUIRE(std::ssize(crossings) == layout_of_run(run).rows());
    double max_shift = 0;
    for (int row = 0; const Crossing& crossing : crossings) {
      const Vector& p = crossing.position;
      REQUIRE((crossing.sector == 18 && crossing.row == row));
      REQUIRE_THAT(p.y, WithinAbs(-0.00299792458 * 10 * bz / 500 * p.x * p.x / 2, 0.015));
      REQUIRE_THAT(p.z, WithinAbs(-0.5 * p.x, 0.015));
      max_shift = std::max(max_shift, std::abs(p.x - layout_of_run(run).x(row++)));
    }
    CHECK((max_shift > 0.4 && max_shift < 0.501));
  }
}

TEST_CASE("Pions scatter, lose energy and decay as much as they should", "[alice]") {
  Random random(2);
  std::vector<Step> path;
  double squares = 0, loss = 0, through = 0;
  constexpr int count = 2000;
  for (int i = 0; i < count; ++i) {
    if (const auto muon = fly({{}, outwards(0.5), 1}, 0, random, path)) {
      REQUIRE((muon->species == Species::muon && muon->charge == 1));
      continue;
    }
    ++through;
    squares += std::pow(path.back().to_direction.z, 2);
    loss += 0.5 - path.back().momentum;
  }
  CHECK_THAT(through / count, WithinAbs(std::exp(-260 / (780 * 0.5 / 0.13957)), 0.02));
  CHECK_THAT(std::sqrt(squares / through), WithinRel(0.0141 / (0.963 * 0.5) * std::sqrt(0.1 + 180 / 28812.0), 0.06));
  CHECK_THAT(loss / through, WithinRel(3.18 * 1.7e-3, 0.1));  // g/cm^2, at 1.7 MeV each
}

TEST_CASE("A looper crosses rows both ways, and ends", "[alice]") {
  Random random(3);
  const auto crossings = crossings_of({outwards(120), outwards(0.03, 0.003), -1, Species::electron}, -0.5, random);
  const auto inwards = std::ranges::count_if(crossings, [](const Crossing& c) { return c.direction.x < 0; });
  CHECK(inwards > 100);
  CHECK(std::ssize(crossings) - inwards > 100);
  CHECK(crossings.back().pt < 0.98 * crossings.front().pt);
  CHECK(std::ranges::all_of(crossings, [](const Crossing& c) {
    return std::abs(c.direction.y / c.direction.x) < 2.75;  // 70 degrees
  }));
}

TEST_CASE("Primaries have the stated number, spectrum and mixture", "[alice]") {
  Random random(4);
  double primaries = 0, pions = 0, hard = 0, pt_sum = 0, early_secondaries = 0;
  for (const Particle& particle : draw_particles({{}, 5000, 0, true}, random)) {
    early_secondaries += particle.origin == Origin::neutral_decay || particle.origin == Origin::material ? 1 : 0;
    if (particle.origin != Origin::primary) continue;
    ++primaries;
    pions += particle.species == Species::pion ? 1 : 0;
    if (const double pt = particle.momentum.transverse(); pt > 0.15) {
      ++hard;
      pt_sum += pt;
    }
  }
  CHECK_THAT(primaries, WithinRel(4 * 5000, 0.03));
  CHECK_THAT(early_secondaries / primaries, WithinAbs(1, 0.03));
  CHECK_THAT(pions / primaries, WithinAbs(0.83, 0.01));
  CHECK_THAT(pt_sum / hard, WithinAbs(0.67, 0.015));
}

TEST_CASE("The readout smears, loses and delays clusters", "[alice]") {
  Random random(5);
  Readout readout(1, 1);
  constexpr int count = 20'000;
  // Stiff, on side C, after 100 cm of drift. The second lies 1.4 cm from the sector's edge.
  for (int i = 0; i < count; ++i) {
    readout.add({20, 0, {85.195, 1, -149.725}, {1, 0, 0}, 1, 3.5}, 10, 0, random);
    readout.add({21, 0, {85.195, 13.6, -149.725}, {1, 0, 0}, 1, 3.5}, 0, 1, random);
  }
  const RowSignals signals = readout.take_signals();
  CHECK(signals[21 * 159].size() < count / 100);
  const std::vector<Signal>& row = signals[20 * 159];
  const auto kept = static_cast<double>(row.size());
  CHECK_THAT(kept / count, WithinAbs(0.97, 0.005));
  double y_squares = 0, z_sum = 0, far = 0, large = 0;
  const double variance = 6.46e-4 + 2.52e-5 * 100 + 2e-8 * 100 * 100;
  for (const Signal& signal : row) {
    y_squares += std::pow(signal.y - 1, 2);
    z_sum += signal.z;
    far += std::pow(signal.y - 1, 2) > 16 * variance ? 1 : 0;
    large += signal.weight > 3 * 0.75 ? 1 : 0;
  }
  CHECK_THAT(y_squares / kept, WithinRel((0.98 + 0.02 * 9) * variance, 0.06));
  CHECK_THAT(far / kept, WithinRel(0.02 * 0.182, 0.4));
  CHECK_THAT(z_sum / kept, WithinAbs(-149.725 + 26.5, 0.01));
  CHECK_THAT(large / kept, WithinAbs(0.087, 0.015));  // Landau's tail beyond 13.4
}

TEST_CASE("One pad in a hundred is dead", "[alice]") {
  Random random(6);
  constexpr int detectors = 20, count = 5000;
  double kept = 0;
  for (int seed = 0; seed < detectors; ++seed) {
    Readout readout(1, seed);
    for (int i = 0; i < count; ++i) {
      const int sector = i % 18, row = i / 18 % 159;
      const double y = (run1_layout.half_width(row) - 3) * random.uniform(-1, 1);
      readout.add({sector, row, {run1_layout.x(row), y, 100}, {1, 0, 0}, 1, 3.5}, 0, 0, random);
    }
    for (const auto& row : readout.take_signals()) kept += static_cast<double>(row.size());
  }
  CHECK_THAT(1 - kept / (0.97 * detectors * count), WithinAbs(0.01, 0.003));
}

TEST_CASE("Close signals merge by charge and keep all labels", "[alice]") {
  RowSignals signals(sector_count * 159);
  signals[0] = {{85, 0.6F, 11, 3, 2}, {85, 0, 10, 1, 0}, {85, 1.5F, 10, 1, 1}, {85, 0, 12.3F, 1, no_particle}};
  const SimulatedEvent event = merge(signals, run1_layout, std::vector<TrueParticle>(3));
  CHECK(event.clusters.y == std::vector{1.5F, 0.45F, 0.F});
  CHECK(event.clusters.z == std::vector{10.F, 10.75F, 12.3F});
  CHECK(event.truth.labels == std::vector<std::uint32_t>{1, 0, 2});
  CHECK(event.truth.label_offsets == std::vector<std::uint32_t>{0, 1, 3, 3});
  CHECK(event.truth.particles[2].clusters == 1);
}

TEST_CASE("An event follows from its seed and index, and its order tells nothing", "[alice]") {
  const SimulationConfig config{.dn_deta = 12, .pile_up = 3};
  const SimulatedEvent event = simulate_event(config, 1, 2);
  const Clusters& c = event.clusters;
  const SimulatedEvent again = simulate_event(config, 1, 2);
  CHECK((again.clusters.y == c.y && again.truth == event.truth));
  CHECK((simulate_event({}, 1, 2).clusters.y != simulate_event({}, 2, 1).clusters.y));
  CHECK(simulate_event({.dn_deta = 0}, 1, 2).clusters.x.empty());

  REQUIRE(event.truth.clusters() == c.x.size());
  double noise = 0, primary = 0, piled_up = 0, disorder = 0;
  for (std::size_t i = 0; i < c.x.size(); ++i) {
    if (i > 0 && std::tie(c.sector[i], c.row[i], c.z[i]) < std::tie(c.sector[i - 1], c.row[i - 1], c.z[i - 1]))
      ++disorder;
    noise += event.truth.particles_of(i).empty() ? 1 : 0;
  }
  for (const TrueParticle& particle : event.truth.particles) {
    primary += particle.origin == Origin::primary ? particle.clusters : 0;
    piled_up += particle.piled_up * particle.clusters;
  }
  const auto all = static_cast<double>(c.x.size());
  CHECK(disorder == 0);
  CHECK_THAT(noise / all, WithinAbs(0.02, 0.005));
  CHECK((primary / all > 0.15 && primary / all < 0.4));
  CHECK(piled_up > 0);
}

TEST_CASE("A triggered event keeps the clusters that its seed has always given", "[alice]") {
  const SimulatedEvent event = simulate_event(pp_system, 1, 2);
  REQUIRE(event.clusters.z.size() == 5746);
  CHECK_THAT(std::accumulate(event.clusters.z.begin(), event.clusters.z.end(), 0.0), WithinAbs(-201481.606, 0.1));
}

}  // namespace
}  // namespace alice::test
