// SPDX-License-Identifier: Apache-2.0
// The TPC with dead rows and chambers of which nothing is declared, and cosmics.
#include <algorithm>
#include <cmath>
#include <functional>
#include <memory>
#include <utility>

#include "alice/settings.hpp"
#include "support/app/alice/event.hpp"
#include "support/contracts.hpp"
#include "support/scoring/alice/score.hpp"
#include "support/toys/alice/simulation.hpp"
#include "support/toys/random.hpp"

namespace alice {
namespace {

struct DefaultTpc {
  [[nodiscard]] static auto make(common::Stream& stream) { return make_reconstructor(stream, Settings{}); }
};

using DeadPlaces = std::function<bool(int sector, int row, float y)>;

void append_cluster(Clusters& clusters, int sector, int row, double x, double y, double z) {
  clusters.x.push_back(static_cast<float>(x));
  clusters.y.push_back(static_cast<float>(y));
  clusters.z.push_back(static_cast<float>(z));
  clusters.sector.push_back(static_cast<std::uint8_t>(sector));
  clusters.row.push_back(static_cast<std::uint8_t>(row));
}

/// A particle stays findable if it was, and keeps 40 clusters.
SimulatedEvent with_dead(const SimulatedEvent& whole, const DeadPlaces& is_dead) {
  SimulatedEvent event{.clusters = {}, .truth = {.particles = whole.truth.particles, .labels = {}}};
  std::vector<int> kept(whole.truth.particles.size());
  const Clusters& all = whole.clusters;
  for (std::size_t i = 0; i < all.row.size(); ++i) {
    if (is_dead(all.sector[i], all.row[i], all.y[i])) continue;
    append_cluster(event.clusters, all.sector[i], all.row[i], all.x[i], all.y[i], all.z[i]);
    for (const std::uint32_t particle : whole.truth.particles_of(i)) {
      event.truth.labels.push_back(particle);
      ++kept[particle];
    }
    event.truth.label_offsets.push_back(static_cast<std::uint32_t>(event.truth.labels.size()));
  }
  for (std::size_t i = 0; i < kept.size(); ++i) {
    if (kept[i] < 40) event.truth.particles[i].clusters = 0;
  }
  return event;
}

TEST_CASE("Pb-Pb tracks stay whole over dead rows, chambers and sectors", "[statistics]") {
  const SimulatedEvent whole = simulate_event({.dn_deta = 250, .beams = Beams::lead}, 21, 0);
  const std::vector<DeadPlaces> patterns{[](int, int row, float) { return row % 2 == 1; },
                                         [](int, int row, float) { return row % 3 == 1; },
                                         [](int, int row, float) { return row % 3 != 1; },
                                         [](int, int row, float) { return row % 4 > 1; },
                                         [](int, int row, float) { return row % 20 >= 8; },
                                         [](int sector, int row, float) { return (sector * 31 + row * row) % 7 < 2; },
                                         [](int, int row, float) { return row >= 63 && row < 127; },
                                         [](int, int row, float y) { return row >= 63 && row < 127 && y > 0; },
                                         [](int sector, int, float) { return sector % 3 == 0; }};
  for (std::size_t pattern = 0; pattern < patterns.size(); ++pattern) {
    CAPTURE(pattern);
    const SimulatedEvent event = with_dead(whole, patterns[pattern]);
    const auto results = reko::test::results_of(DefaultTpc{}, std::vector{event.clusters});
    Score score;
    score.add(event.truth, results[0]);
    CHECK(score.headline().particles > 150);
    CHECK(score.headline().efficiency() >= 0.95);
    CHECK(score.headline().clone_rate() <= 0.02);
    CHECK(score.headline().fake_rate() <= 0.03);
    CHECK(score.resolution() < 0.015);
  }
}

TEST_CASE("A burst of noise gives no tracks, but particles in one plane do") {
  const Clusters valid = simulate_event({}, 22, 0).clusters;
  const auto with = [&](int in_row, const auto& slope_and_z) {
    Clusters clusters{valid.x, valid.y, valid.z, valid.sector, valid.row};
    for (int i = 0; i < in_row * run1_layout.rows(); ++i) {
      const int row = i % run1_layout.rows();
      const auto [slope, z] = slope_and_z(i / run1_layout.rows());
      append_cluster(clusters, 3, row, run1_layout.x(row), slope * run1_layout.x(row), z);
    }
    return clusters;
  };
  common::Random random(3);
  const auto noise = [&](double depth) {
    return [&, depth](int) { return std::pair(0.32 * random.uniform() - 0.16, 100 + depth * random.uniform()); };
  };
  const auto plane = [](int track) { return std::pair(0.03 * track - 0.14, 100.0); };
  const auto results =
      reko::test::results_of(DefaultTpc{}, std::vector{with(10, plane), with(20, noise(0.3)), with(60, noise(2)),
                                                       with(200, noise(6)), with(600, noise(40))});
  const auto of_added_clusters = [&](const EventResult& result) {
    int tracks = 0;
    for (std::size_t track = 0; track < result.tracks.size(); ++track) {
      const auto hits = result.hits_of(track);
      const auto added = std::ranges::count_if(hits, [&](std::uint32_t hit) { return hit >= valid.row.size(); });
      tracks += 2 * added > std::ssize(hits) ? 1 : 0;
    }
    return tracks;
  };
  CHECK(of_added_clusters(results[0]) == 10);
  for (std::size_t burst = 1; burst < results.size(); ++burst) CHECK(of_added_clusters(results[burst]) == 0);
}

/// A straight line that passes the beam at this distance and azimuth, with a cluster for each row that it crosses at
/// under 70 degrees.
Clusters cosmic(double impact, double azimuth, double z, double tan_dip, reko::test::Random& random) {
  Clusters clusters;
  for (int sector = 0; sector < sectors_per_side; ++sector) {
    const double c = std::cos(azimuth - alpha_of(sector)), s = std::sin(azimuth - alpha_of(sector));
    for (int row = 0; row < run1_layout.rows() && std::abs(s) > 0.34; ++row) {
      const double x = run1_layout.x(row), path = (impact * c - x) / s, y = impact * s + path * c;
      const double own_z = z + tan_dip * path;
      if (std::abs(y) > run1_layout.half_width(row) - 1.8 || std::abs(own_z) > full_drift_length) continue;
      const double noise_y = reko::test::between(random, -0.2F, 0.2F),
                   noise_z = reko::test::between(random, -0.2F, 0.2F);
      append_cluster(clusters, sector + (own_z < 0 ? sectors_per_side : 0), row, x, y + noise_y, own_z + noise_z);
    }
  }
  return clusters;
}

TEST_CASE("A cosmic that passes the beam within the chamber is one track") {
  using reko::test::between;
  reko::test::Random random(22);
  std::vector<Clusters> events;
  while (events.size() < 200) {
    const float impact = between(random, 90, 220), azimuth = between(random, -3.14F, 3.14F);
    const float z = between(random, -100, 100), tan_dip = between(random, -0.6F, 0.6F);
    if (Clusters own = cosmic(impact, azimuth, z, tan_dip, random); own.row.size() >= 40) events.push_back(own);
  }
  const auto results = reko::test::results_of(DefaultTpc{}, events, 20);
  CHECK(std::ranges::count_if(results, [](const EventResult& r) { return r.tracks.empty(); }) <= 2);
  CHECK(std::ranges::count_if(results, [](const EventResult& r) { return r.tracks.size() == 1; }) >= 194);
}

}  // namespace
}  // namespace alice
