// SPDX-License-Identifier: Apache-2.0
#include <algorithm>
#include <cmath>
#include <numbers>

#include "examples/lhcb/pipeline_support.hpp"
#include "support/data.hpp"
#include "support/formats/lhcb/reader.hpp"
#include "support/scoring/lhcb/vertex_score.hpp"

namespace lhcb {
namespace {

Velo velo_with_finders(std::size_t events) {
  Velo velo = simulated_velo(false, events);
  velo.settings = default_settings();
  return velo;
}

EventResult tracks_alone(EventResult result) {
  result.found = {};
  return result;
}

/// Collisions 1.5 mm apart, each of four tracks with no errors.
HitEvent row_of_collisions(int count) {
  const Geometry geometry = built_in_geometry();
  HitEvent event;
  for (int track = 0; track < 4 * count; ++track) {
    const int collision = track / 4;
    const float origin = -200 + 1.5F * static_cast<float>(collision);
    const double phi = 2 * std::numbers::pi * std::numbers::phi * track;  // far from those of similar tracks
    for (int module = 0, hits = 0; module < module_count && hits < 4; module += modules_per_pair) {
      const float z = geometry.placement.at(module * sensors_per_module)[11];
      if (z < origin + 10) continue;
      event.x.push_back(static_cast<float>(0.3 * (z - origin) * std::cos(phi)));
      event.y.push_back(static_cast<float>(0.3 * (z - origin) * std::sin(phi)));
      event.z.push_back(z);
      event.modules.push_back(static_cast<std::uint8_t>(module));
      ++hits;
    }
  }
  return event;
}

TEST_CASE("The VELO pipeline keeps the contracts with both finders of vertices") {
  reko::test::check_contracts(velo_with_finders(8));
}

TEST_CASE("Each finder gives the same alone, and neither changes the tracks") {
  Velo velo = velo_with_finders(3);
  const auto both = reko::test::results_of(velo, velo.events);
  for (const ByFinder<bool> runs : {ByFinder<bool>{true, false}, {false, true}, {false, false}}) {
    velo.settings.vertices.runs = runs;
    auto expected = both;
    for (const Finder finder : finders) {
      REQUIRE_FALSE(both[0].found[finder].vertices.empty());
      for (EventResult& result : expected) result.found[finder] = runs[finder] ? result.found[finder] : FinderResult{};
    }
    CHECK(reko::test::all_same<Velo>(reko::test::results_of(velo, velo.events), expected));
  }
}

TEST_CASE("Both finders follow the beam's position and slopes") {
  Velo velo = velo_with_finders(1);
  const EventResult on_axis = reko::test::results_of(velo, velo.events)[0];
  auto& hits = std::get<HitEvent>(velo.events[0]);
  for (std::size_t i = 0; i < hits.x.size(); ++i) {
    hits.x[i] += 0.3F + 1e-3F * hits.z[i];
    hits.y[i] += -0.2F - 2e-3F * hits.z[i];
  }
  velo.settings.beam = {0.3F, -0.2F, 1e-3F, -2e-3F};
  const EventResult moved = reko::test::results_of(velo, velo.events)[0];
  for (const Finder finder : finders) {
    REQUIRE_FALSE(on_axis.found[finder].vertices.empty());
    REQUIRE_FALSE(moved.found[finder].vertices.empty());
    const auto before =
        std::ranges::max(on_axis.found[finder].vertices, {}, &reko::Row<reko::PrimaryVertexFields>::tracks);
    const auto after =
        std::ranges::max(moved.found[finder].vertices, {}, &reko::Row<reko::PrimaryVertexFields>::tracks);
    CHECK(after.x == Approx(before.x + 0.3 + 1e-3 * before.z).margin(0.02));
    CHECK(after.y == Approx(before.y - 0.2 - 2e-3 * before.z).margin(0.02));
    CHECK(after.z == Approx(before.z).margin(0.1));
  }
}

TEST_CASE("An event with too many seeds keeps its tracks, and gets its vertices once the room has grown") {
  const Velo velo = velo_with_finders(3);
  const auto expected = reko::test::results_of(velo, velo.events);
  auto room = Velo::used(expected);
  --room.at(reko::Quantity::vertex_seeds);
  common::Stream stream;
  const auto reconstructor = velo.make(stream);
  reko::test::pack_with(*reconstructor, reko::test::pointers_to(velo.events), room);
  const auto results = reko::test::one_pass(*reconstructor, stream);
  for (std::size_t i = 0; i < results.size(); ++i) {
    CHECK(Velo::same(tracks_alone(results[i]), tracks_alone(expected[i])));
    for (const Finder finder : finders) {
      const FinderResult& whole = expected[i].found[finder];
      CHECK((results[i].found[finder] ==
             (whole.seeds > room.at(reko::Quantity::vertex_seeds) ? FinderResult{"overflow", 0, {}} : whole)));
    }
  }
  CHECK(reko::test::all_same<Velo>(reko::test::until_it_fits(*reconstructor, stream), expected));
  CHECK(reconstructor->capacity(reko::Quantity::vertex_seeds) == Velo::used(expected).at(reko::Quantity::vertex_seeds));
}

TEST_CASE("The room for seeds stops growing at its limit, which costs no tracks") {
  Velo velo = velo_with_finders(0);
  velo.settings.vertices.runs.pvfinder = false;
  velo.settings.fit = {.hit_error = 0.005F};
  velo.settings.vertices.beamline.collisions.min_tracks = 0.5F;  // so dense an event confuses the search
  const auto results =
      reko::test::results_of(velo, std::vector<EventData>{row_of_collisions(40), row_of_collisions(320)});
  CHECK(results[0].found.beamline.vertices.size() == 40);
  CHECK(results[1].found.beamline.status == "overflow");
  CHECK(results[1].status == "ok");
  CHECK(results[1].tracks.size() > 1000);
}

TEST_CASE("Each finder places the large vertices of the six raw events", "[data]") {
  const auto folder = data_path("velo/raw");
  if (!folder) return;
  const std::vector<Event> events = read_events(*folder / "VP");
  Velo velo = velo_with_finders(0);
  velo.geometry = read_geometry(*folder / geometry_file_name);
  for (const Event& event : events) velo.events.push_back(event.data);
  const auto results = reko::test::results_of(velo, velo.events);
  for (const Finder finder : finders) {
    int large = 0, missed = 0;
    for (std::size_t i = 0; i < events.size(); ++i) {
      for (const Vertex& vertex : events[i].truth->vertices) {
        if (vertex.tracks < 10) continue;
        const auto is_near = [&](const auto& v) {
          return std::hypot(v.x - vertex.x, v.y - vertex.y, v.z - vertex.z) < 0.5;
        };
        ++large;
        missed += std::ranges::any_of(results[i].found[finder].vertices, is_near) ? 0 : 1;
      }
    }
    CAPTURE(name(finder), large);
    CHECK(large > 20);
    CHECK(missed <= 1);
  }
}

TEST_CASE("Each finder finds collisions in the gas cell and far downstream") {
  const float shift = GENERATE(-440.0F, 400.0F);
  Velo velo = velo_with_finders(0);
  Geometry moved = velo.geometry;  // the simulation's collisions are around z = 0
  for (auto& sensor : moved.placement) sensor[11] -= shift;
  std::vector<Truth> truths;
  for (std::uint64_t index = 0; index < 100; ++index) {
    SimulatedEvent event = simulate_event({.pile_up = 1}, moved, 12, index);
    for (float& z : event.hits.z) z += shift;
    for (Vertex& vertex : event.hit_truth.vertices) vertex.z += shift;
    velo.events.emplace_back(event.hits);
    truths.push_back(event.hit_truth);
  }
  const auto results = reko::test::results_of(velo, velo.events);
  for (const Finder finder : finders) {
    VertexScore score;
    for (std::size_t i = 0; i < results.size(); ++i) score.add(truths[i].vertices, results[i].found[finder].vertices);
    CAPTURE(shift, name(finder));
    CHECK(score.all().efficiency() > 0.8);
    CHECK(score.false_rate() < 0.06);
  }
}

TEST_CASE("Each finder finds the vertices of simulated events") {
  Velo velo = velo_with_finders(0);
  std::vector<Truth> truths;
  for (std::uint64_t index = 0; index < 30; ++index) {
    const SimulatedEvent event = simulate_event({}, velo.geometry, 11, index);
    velo.events.emplace_back(event.hits);
    truths.push_back(event.hit_truth);
  }
  const auto results = reko::test::results_of(velo, velo.events);
  for (const Finder finder : finders) {
    VertexScore score;
    for (std::size_t i = 0; i < results.size(); ++i) score.add(truths[i].vertices, results[i].found[finder].vertices);
    CAPTURE(name(finder));
    CHECK(score.all().efficiency() > 0.85);
    CHECK(score.false_rate() < 0.06);
    CHECK(score.resolution[0].core() < 0.025);
    CHECK(score.resolution[2].core() < 0.15);
  }
}

}  // namespace
}  // namespace lhcb
