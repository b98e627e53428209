// SPDX-License-Identifier: Apache-2.0
// The toy's time frames, distortions, charges, and ITS and TRD hits, against the figures that they are built from.
#include "support/toys/alice/simulation_frames.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

#include "support/catch.hpp"
#include "support/scoring/alice/score_parts.hpp"

namespace alice::test {
namespace {

using namespace simulation;
using Catch::Matchers::WithinAbs;
using Catch::Matchers::WithinRel;
using common::Random;

const FrameConfig small_frame{.system = {.dn_deta = 1}, .rate = 40, .length = 150};

/// Rows come by sector, row and time, with their labels.
auto sorted_clusters(const SimulatedEvent& frame) {
  const Clusters& c = frame.clusters;
  std::vector<std::tuple<int, int, float, float, float, std::uint32_t>> rows;
  for (std::size_t i = 0; i < c.time.size(); ++i) {
    const auto labels = frame.truth.particles_of(i);
    rows.emplace_back(c.sector[i], c.row[i], c.time[i], c.pad[i], c.charge[i],
                      std::accumulate(labels.begin(), labels.end(), static_cast<std::uint32_t>(labels.size())));
  }
  std::ranges::sort(rows);
  return rows;
}

TEST_CASE("Collisions come at Poisson times, and those near a frame's ends are marked", "[alice]") {
  const FrameSimulation frame({.rate = 200, .length = 30'000}, 1);
  const std::vector<TrueCollision>& collisions = frame.collisions();
  double long_gaps = 0, misplaced = 0;
  for (double before = 0; const TrueCollision& collision : collisions) {
    long_gaps += collision.time - std::exchange(before, collision.time) > 10 ? 1 : 0;
    misplaced += (collision.on_ramp == 1) != (std::abs(collision.time - 15'000) > 15'000 - 249.725 / 2.65) ? 1 : 0;
  }
  CHECK_THAT(static_cast<double>(collisions.size()), WithinAbs(6000, 250));
  CHECK_THAT(long_gaps / 6000, WithinAbs(std::exp(-2), 0.015));
  CHECK(misplaced == 0);
  CHECK(FrameSimulation({}, 1, 0).collisions() != FrameSimulation({}, 1, 1).collisions());
}

TEST_CASE("A frame is the same in pieces of any length, on any number of threads", "[alice]") {
  FrameConfig config = small_frame;
  config.piece_length = 1000;
  const SimulatedEvent whole = simulate_frame(config, 1);
  REQUIRE(whole.clusters.time.size() > 2000);
  REQUIRE(whole.truth.labels.size() > 2000);
  config.piece_length = 12;
  config.threads = 3;
  const SimulatedEvent joined = simulate_frame(config, 1);
  CHECK((sorted_clusters(joined) == sorted_clusters(whole)));
  CHECK((joined.truth.particles == whole.truth.particles && joined.truth.collisions == whole.truth.collisions));
  CHECK((joined.clusters.its == whole.clusters.its && joined.truth.its_labels == whole.truth.its_labels));
  CHECK((joined.clusters.trd == whole.clusters.trd && joined.truth.trd_labels == whole.truth.trd_labels));
  CHECK(std::ranges::is_sorted(joined.clusters.time, {}, [](double time) { return std::floor(time / 12); }));
}

TEST_CASE("Signals wait for later ones that could join them", "[alice]") {
  std::vector<Signal> signals{{85, 0, 1, 1, 0, 2}, {85, 0, 8, 1, 1, 2}, {85, 0, 9, 1, 2, 3}};
  MergedRow row;
  row.add(signals, 0.4, 10);
  CHECK((row.clusters().size() == 1 && signals.size() == 2));
  row.drop_first(1);
  signals.push_back({85, 0, 10, 1, 3, 4});
  row.add(signals, 0.4);
  REQUIRE(row.clusters().size() == 1);
  CHECK((row.clusters()[0].z == 9 && row.clusters()[0].charge == 9));
  Truth truth;
  row.add_labels(row.clusters()[0], truth);
  CHECK(truth.labels == std::vector<std::uint32_t>{1, 2, 3});
}

TEST_CASE("A collision alone has the hits that it has in its frame", "[alice]") {
  const FrameConfig config{.system = {.dn_deta = 3, .run = 3}, .rate = 2, .length = 1000, .piece_length = 1000};
  const FrameSimulation simulation(config, 10);
  const SimulatedEvent frame = simulate_frame(config, 10);
  REQUIRE(simulation.collisions().size() >= 2);
  const std::size_t last = simulation.collisions().size() - 1;
  const double t0 = simulation.collisions()[last].time;
  REQUIRE(t0 - simulation.collisions()[last - 1].time > 105);
  const SimulatedEvent event = simulation.alone(last);
  CHECK(event.truth.collisions.at(0).on_ramp == simulation.collisions()[last].on_ramp);

  auto rows = sorted_clusters(frame);
  std::erase_if(rows, [&](const auto& row) { return std::get<2>(row) < t0; });
  const Clusters& c = event.clusters;
  REQUIRE(c.x.size() > 1000);
  double missing = 0;
  for (std::size_t i = 0; i < c.x.size(); ++i) {
    const double side = c.sector[i] < 18 ? 1 : -1, time = t0 + (249.725 - side * c.z[i]) / 2.58;
    const double pad = side * c.y[i] / run3_layout.groups[run3_layout.group_of(c.row[i])].pad_width +
                       (run3_layout.pads(c.row[i]) - 1) / 2.0;
    auto near = std::ranges::lower_bound(
        rows, std::tuple<int, int, double>(c.sector[i], c.row[i], time - 0.001), {}, [](const auto& row) {
          return std::tuple<int, int, double>(std::get<0>(row), std::get<1>(row), std::get<2>(row));
        });
    while (near != rows.end() && std::abs(std::get<3>(*near) - pad) > 0.01) ++near;
    const bool is_there = near != rows.end() && std::abs(std::get<2>(*near) - time) < 0.001 &&
                          std::abs(c.x[i] - run3_layout.x(c.row[i])) < 0.002;
    missing += is_there ? 0 : 1;
  }
  CHECK(missing == 0);
  CHECK(rows.size() == c.x.size());

  for (const auto& [points, length] : {std::pair{&Clusters::its, 5.0}, {&Clusters::trd, 0.1}}) {
    const Points &all = frame.clusters.*points, &own = c.*points;
    REQUIRE((!own.z.empty() && own.time.empty()));
    CHECK(std::equal(own.z.rbegin(), own.z.rend(), all.z.rbegin()));
    CHECK_THAT(all.time.back(), WithinAbs((std::floor(t0 / length) + 0.5) * length, 1e-4));
  }
}

TEST_CASE("Distortions move the clusters, and leave the particles and the other hits", "[alice]") {
  FrameConfig config = small_frame;
  SimulatedEvent plain = simulate_frame(config, 1);
  CHECK(!simulate_calibration(config, 1));
  config.distortions = 5;
  SimulatedEvent distorted = simulate_frame(config, 1);
  CHECK((distorted.clusters.pad != plain.clusters.pad));
  CHECK((distorted.clusters.its == plain.clusters.its && distorted.clusters.trd == plain.clusters.trd));
  CHECK(std::ranges::equal(distorted.truth.particles, plain.truth.particles, {}, &TrueParticle::pt, &TrueParticle::pt));
}

/// Linear between the knots.
Vector correction_between_knots(const Calibration& map, const Crossing& crossing, const Vector& read) {
  const double side = side_of(crossing.sector), pads = run1_layout.pads(crossing.row) - 1;
  const double width = run1_layout.groups[run1_layout.group_of(crossing.row)].pad_width;
  const double u = 5 * (side * read.y / width / pads + 0.5), v = 5 * (1 - side * read.z / 249.725);
  const int i = std::clamp(static_cast<int>(u), 0, 4), j = std::clamp(static_cast<int>(v), 0, 4);
  Vector sum;
  for (const int right : {0, 1}) {
    for (const int up : {0, 1}) {
      const auto& knot = map.corrections[((crossing.sector * 159 + crossing.row) * 6 + j + up) * 6 + i + right];
      sum = sum + (right == 1 ? u - i : 1 - u + i) * (up == 1 ? v - j : 1 - v + j) * Vector{knot[0], knot[1], knot[2]};
    }
  }
  return sum;
}

TEST_CASE("A row reads at its nominal x, and the calibration takes that back to the track", "[alice]") {
  const Distortions distortions{5};
  const Calibration map = make_calibration(1, distortions, 1);
  REQUIRE((map.pad_knots == 6 && map.drift_knots == 6 && map.corrections.size() == 36 * 159 * 36));
  const RowPlanes rows(run1_layout, distortions);
  Random random(1);
  std::vector<Step> path;
  std::vector<Crossing> crossings;
  double count = 0, largest = 0, off_row = 0, left = 0;
  for (int i = 0; i < 100; ++i) {
    const Vector momentum = turned({1, 0, std::pow(random.uniform(-1, 1), 3)}, 0.0628 * i);
    fly({{0, 0, -2}, momentum, 1, Species::proton}, -0.5, random, path);
    rows.cross(path, crossings);
    for (const Crossing& crossing : crossings) {
      const Vector read = crossing.position - crossing.shift;
      ++count;
      largest = std::max(largest, crossing.shift.length());
      off_row = std::max(off_row, std::abs(read.x - run1_layout.x(crossing.row)));
      left = std::max(left, (read + correction_between_knots(map, crossing, read) - crossing.position).length());
    }
  }
  CHECK_THAT(count / 100, WithinAbs(159, 1));
  CHECK((largest > 4.3 && largest <= 5));
  CHECK(off_row < 0.002);
  CHECK((left > 0.005 && left < 0.06));
  CHECK(distortions.shift_at({85, 10, -249.725}).length() < 1e-9);

  double squares = 0;
  for (const float gain : map.gains) squares += std::pow(std::log(gain), 2);
  CHECK_THAT(std::sqrt(squares / (36 * 159)), WithinAbs(0.1, 0.02));
}

TEST_CASE("The truncated mean of charges follows the curve, and is as wide as ALICE's", "[alice]") {
  CHECK_THAT(ionisation(1), WithinAbs(1.583, 0.001));
  CHECK_THAT(ionisation(3.5), WithinAbs(0.987, 0.001));
  constexpr std::size_t tracks = 1000;
  const std::vector<float> gains(36 * 159, 1.2F);
  Readout readout(1, 2, {false, gains});
  Random random(1);
  for (int row = 0; row < 159; ++row) {
    const Crossing crossing{0, row, {run1_layout.x(row), 6, 100}, {0.8, 0, 0.6}, 1, 1};
    for (std::size_t i = 0; i < tracks + 100; ++i) readout.add(crossing, 0, 0, random);
  }
  const RowSignals signals = readout.take_signals();
  Distribution means;
  for (std::size_t i = 0; i < tracks; ++i) {
    std::vector<double> charges;
    for (int row = 0; row < 159; ++row) {
      charges.push_back(signals[row].at(i).charge / 1.2 * 0.8 /
                        run1_layout.groups[run1_layout.group_of(row)].pad_length);
    }
    std::sort(charges.data(), charges.data() + charges.size());
    means.add(std::accumulate(&charges[2], &charges[95], 0.0) / 93);
  }
  CHECK_THAT(means.median(), WithinRel(1.583, 0.01));
  CHECK_THAT(means.relative_width(), WithinAbs(0.0525, 0.003));
}

TEST_CASE("The ITS smears and loses hits, ends where it should, and has noise", "[alice]") {
  Random random(1);
  std::vector<Step> path;
  // It passes beyond the ends of the four inner layers.
  fly({{0, 0, 17}, {1e4, 0, 0.55e4}, 1, Species::proton}, 0, random, path);
  std::vector<TruePoint> hits;
  CHECK(add_its_hits(path, 0, random, hits) == 2);
  fly({{}, {1e4, 0, 0.5e4}, 1, Species::proton}, 0, random, path);
  hits.clear();
  constexpr double count = 2000;
  for (int i = 0; i < count; ++i) add_its_hits(path, 7, random, hits);
  const auto real = static_cast<double>(hits.size());
  CHECK_THAT(real / (6 * count), WithinAbs(0.97, 0.005));
  double y_pulls = 0, z_pulls = 0;
  for (const TruePoint& hit : hits) {
    y_pulls += std::pow(hit.y / its_y_resolutions[hit.layer], 2);
    z_pulls += std::pow((hit.z - 0.5 * its_radii[hit.layer]) / its_z_resolutions[hit.layer], 2);
  }
  CHECK_THAT(y_pulls / real, WithinAbs(1, 0.05));
  CHECK_THAT(z_pulls / real, WithinAbs(1, 0.05));
  add_its_noise(random, hits);
  CHECK_THAT(static_cast<double>(std::ranges::count(hits, no_particle, &TruePoint::particle)) / real,
             WithinAbs(0.1, 0.01));
}

TEST_CASE("Tracks scatter on their way to the TRD, which has gaps, pads and losses", "[alice]") {
  Random random(2);
  std::vector<TrdPassage> passages;
  std::vector<TruePoint> hits;
  const auto crossed = [&](double pt, double phi, double z, double bz = 0) {
    const Step last{{}, turned({260, 0, z}, phi), {}, turned({1, 0, 0}, phi), 0, pt};
    fly_through_trd({{}, {}, 1, Species::proton}, last, bz, random, passages);
    return add_trd_hits(passages, 7, random, hits);
  };
  CHECK(crossed(100, sector_angle - 0.01, 0) == 0);
  CHECK(crossed(100, alpha_of(3), 298) == 0);
  CHECK(crossed(0.04, alpha_of(3), 0, 0.5) == 0);
  CHECK(crossed(20, alpha_of(3), 0, 0.5) == 6);
  CHECK_THAT(turned(passages.at(5).position, -alpha_of(3)).y, WithinAbs(-0.0015 / 20 * 103.2 * 103.2 / 2, 0.07));
  hits.clear();
  constexpr double count = 1000;
  double first = 0, last = 0, y_squares = 0, off_pad = 0;
  for (int i = 0; i < count; ++i) {
    crossed(10, alpha_of(4), 10);
    first += std::pow(passages.at(0).position.z - 10, 2);
    last += std::pow(passages.at(5).position.z - 10, 2);
  }
  CHECK_THAT(std::sqrt(first / count), WithinRel(0.00141 * std::sqrt(0.1) * 22.2, 0.07));
  CHECK_THAT(std::sqrt(last / count),
             WithinRel(0.00141 * std::sqrt(0.1 * 85.2 * 85.2 + 0.03 * 55 * 12.6 * 12.6), 0.07));
  CHECK_THAT(static_cast<double>(hits.size()) / (6 * count), WithinAbs(0.92, 0.012));
  for (const TruePoint& hit : hits) {  // sector 4 looks along Y
    y_squares += hit.layer == 0 ? hit.x * hit.x : 0;
    off_pad += hit.z != 13.5F || std::abs(hit.y - trd_planes[hit.layer]) > 1e-3 ? 1 : 0;
  }
  CHECK(off_pad == 0);
  CHECK_THAT(std::sqrt(y_squares / (0.92 * count)), WithinRel(0.051, 0.07));
}

TEST_CASE("ITS and TRD hits carry the labels of their particles", "[alice]") {
  const SimulatedEvent frame = simulate_frame({.system = {.dn_deta = 30}, .rate = 100, .length = 15}, 3);
  const Truth& truth = frame.truth;
  double checked = 0, astray = 0, unseen = 0;
  for (const auto& [points, labels] :
       {std::pair{&frame.clusters.its, &truth.its_labels}, {&frame.clusters.trd, &truth.trd_labels}}) {
    REQUIRE(labels->size() == points->z.size());
    for (std::size_t i = 0; i < labels->size(); ++i) {
      if ((*labels)[i] == no_particle) continue;
      const TrueParticle& particle = truth.particles.at((*labels)[i]);
      unseen += particle.clusters == 0 ? 1 : 0;
      if (particle.origin != Origin::primary || particle.pt < 1) continue;
      const double radius = std::hypot(points->x[i], points->y[i]);
      ++checked;
      if (std::abs(particle.vz + radius * std::sinh(particle.eta) - points->z[i]) > 0.5 + 0.05 * radius ||
          std::abs(truth.collisions.at(particle.collision).time - points->time[i]) > 2.5) {
        ++astray;
      }
    }
  }
  CHECK((checked > 100 && astray == 0 && unseen > 10));
}

}  // namespace
}  // namespace alice::test
