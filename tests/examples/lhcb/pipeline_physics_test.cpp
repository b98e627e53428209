// SPDX-License-Identifier: Apache-2.0
#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <set>

#include "examples/lhcb/pipeline_support.hpp"
#include "support/data.hpp"
#include "support/formats/lhcb/reader.hpp"
#include "support/scoring/lhcb/score.hpp"

namespace lhcb {
namespace {

using Clusters = std::vector<reko::Row<reko::HitFields>>;

/// Decodes and clusters one event.
Clusters clusters_of(const EventData& event, const Geometry& geometry, std::uint32_t id_mask = channel_address_mask) {
  Settings settings = tracking_settings();
  settings.details = true;
  const auto results = make_reconstructor(common::Stream(), settings, &geometry)->results_of(std::array{&event});
  Clusters clusters(results[0].hit_positions.begin(), results[0].hit_positions.end());
  for (auto& hit : clusters) hit.id &= id_mask;
  return clusters;
}

void check_position(const Clusters& clusters, std::uint32_t id, float x, float y, float z) {
  const auto hit = std::ranges::find(clusters, id & channel_address_mask, &Clusters::value_type::id);
  REQUIRE(hit != clusters.end());
  CHECK(hit->x == Approx(x).margin(1e-4).epsilon(0));
  CHECK(hit->y == Approx(y).margin(1e-4).epsilon(0));
  CHECK(hit->z == Approx(z).margin(1e-3).epsilon(0));
}

TEST_CASE("The clusters of the six raw events are exactly those of their truth", "[data]") {
  const auto folder = data_path("velo/raw");
  if (!folder) return;
  const Geometry geometry = read_geometry(*folder / geometry_file_name);
  std::vector<Clusters> all;
  std::size_t total = 0;
  for (const Event& event : read_events(*folder / "VP")) {
    std::set<std::uint32_t> expected;
    for (const Particle& particle : event.truth->particles) {
      for (const std::uint32_t id : particle.hits) expected.insert(id & channel_address_mask);
    }
    std::multiset<std::uint32_t> found;
    for (const auto& hit : all.emplace_back(clusters_of(event.data, geometry))) found.insert(hit.id);
    CHECK(std::ranges::equal(found, expected));
    total += found.size();
  }
  REQUIRE(total == 10697);
  check_position(all[0], 0x80007014, 9.3745F, -34.8657F, -288.081F);
  check_position(all[0], 0x833ea160, 19.7566F, -19.6187F, 749.419F);
  check_position(all[4], 0x8078facf, 11.6385F, 0.7092F, -199.419F);
  check_position(all[5], 0x800178e6, 7.1577F, -16.3147F, -288.081F);
}

TEST_CASE("The ten events of 2023 give all their Retina clusters, and every true ID is among them", "[data]") {
  const auto folder = data_path("velo/run3");
  if (!folder) return;
  const Geometry geometry = read_geometry(*folder / geometry_file_name);
  std::vector<std::size_t> counts;
  std::size_t true_ids = 0, found_ids = 0;
  for (const Event& event : read_events(*folder)) {
    const Clusters clusters = clusters_of(event.data, geometry, ~0U);
    counts.push_back(clusters.size());
    std::set<std::uint32_t> ids;
    for (const auto& hit : clusters) ids.insert(hit.id);
    for (const Particle& particle : event.truth.value().particles) {
      true_ids += particle.hits.size();
      for (const std::uint32_t id : particle.hits) found_ids += ids.count(id);
    }
  }
  CHECK(counts == std::vector<std::size_t>{3744, 984, 1586, 1575, 2340, 746, 884, 2378, 2862, 3553});
  CHECK(true_ids == 21025);
  CHECK(found_ids == true_ids);
}

TEST_CASE("Simulated Retina clusters lie within their rounding of the simulation's") {
  const Geometry geometry = built_in_geometry();
  for (const int version : {2, 3, 4}) {
    const SimulatedEvent event = simulate_event({.bank_version = version, .retina = true}, geometry, 3, 0);
    const Clusters found = clusters_of(event.raw, geometry);
    REQUIRE(found.size() == event.channels.size());
    for (std::size_t i = 0; i < found.size(); ++i) {
      REQUIRE((found[i].id | channel_type_bits) == event.channels[i]);
      REQUIRE(std::hypot(found[i].x - event.hits.x[i], found[i].y - event.hits.y[i]) <
              (version == 2 ? 0.019F : 0.038F));
    }
  }
}

TEST_CASE("The clusters of simulated events are those of the simulation's flood fill") {
  const Geometry geometry = built_in_geometry();
  for (std::uint64_t index = 0; index < 3; ++index) {
    const SimulatedEvent event = simulate_event({}, geometry, 3, index);
    std::multiset<std::uint32_t> found;
    for (const auto& hit : clusters_of(event.raw, geometry)) found.insert(hit.id | channel_type_bits);
    CHECK((found == std::multiset(event.channels.begin(), event.channels.end())));
  }
}

TEST_CASE("Tracking meets its physics targets on Bs to phi phi", "[data][statistics]") {
  const auto folder = data_path("velo/json/bsphiphi");
  if (!folder) return;
  const std::vector<Event> events = read_events(*folder);
  std::vector<EventData> data(events.size());
  std::ranges::transform(events, data.begin(), &Event::data);
  const auto results = reko::test::results_of(Velo{}, data);
  Score score;
  for (std::size_t i = 0; i < events.size(); ++i) score.add(*events[i].truth, results[i]);
  CHECK(score.events == 250);
  CHECK(score[Category::velo].efficiency() >= 0.982);
  CHECK(score[Category::long_tracks].efficiency() >= 0.993);
  CHECK(score.ghost_rate() <= 0.010);
  CHECK(score[Category::velo].clone_rate() <= 0.018);
}

TEST_CASE("Tracking finds the particles of simulated banks, and fits every track") {
  Velo velo;
  std::vector<Truth> truths;
  for (std::uint64_t index = 0; index < 40; ++index) {
    const SimulatedEvent event = simulate_event({}, velo.geometry, 4, index);
    velo.events.emplace_back(event.raw);
    truths.push_back(event.raw_truth);
  }
  const auto results = reko::test::results_of(velo, velo.events);
  Score score;
  for (std::size_t i = 0; i < results.size(); ++i) {
    score.add(truths[i], results[i]);
    CHECK(std::ranges::all_of(results[i].tracks,
                              [](const auto& t) { return t.status == reko::FitStatus::ok && t.var_position > 0; }));
  }
  CHECK(score[Category::velo].efficiency() >= 0.96);
  CHECK(score.ghost_rate() <= 0.02);
  CHECK(score[Category::velo].clone_rate() <= 0.03);
}

}  // namespace
}  // namespace lhcb
