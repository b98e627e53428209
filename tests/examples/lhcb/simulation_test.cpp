// SPDX-License-Identifier: Apache-2.0
#include <algorithm>
#include <set>

#include "common/scratch.hpp"
#include "lhcb/occupancy.hpp"
#include "lhcb/samples.hpp"
#include "support/catch.hpp"
#include "support/io/input_file.hpp"
#include "support/io/text.hpp"
#include "support/toys/lhcb/readout.hpp"
#include "support/toys/lhcb/simulation_files.hpp"

using namespace lhcb;
using namespace lhcb::test;
using common::test::Scratch;
using simulation::LitPixel;
using simulation::pixel_address;

TEST_CASE("an event depends on its seed and index alone", "[lhcb][simulation]") {
  const Geometry geometry = built_in_geometry();
  const SimulatedEvent first = simulate_event({}, geometry, 1, 2);
  CHECK_FALSE(same(first.raw, simulate_event({}, geometry, 2, 1).raw));
  CHECK_FALSE(same(first.raw, simulate_event({}, geometry, 1, 3).raw));
  const SimulatedEvent again = simulate_event({}, geometry, 1, 2);
  CHECK(same(first.raw, again.raw));
  CHECK(first.raw_truth == again.raw_truth);
  CHECK(same(first.hits, simulate_event({.bank_version = 4}, geometry, 1, 2).hits));
  CHECK_THROWS_AS(simulate_event({.pile_up = -1}, geometry, 1, 2), std::invalid_argument);
}

TEST_CASE("pixels become the right words and clusters", "[lhcb][simulation]") {
  // An isolated pair on sensor 0. On sensor 1, two pixels that touch at a corner, one of them lit twice.
  const std::vector<LitPixel> pixels{{pixel_address(0, 112, 20), 0},
                                     {pixel_address(0, 112, 21), 0},
                                     {pixel_address(1, 1, 4), 0},
                                     {pixel_address(1, 2, 3), 0},
                                     {pixel_address(1, 2, 3), 1}};
  using Words = std::vector<std::uint32_t>;
  RawEvent banks = simulation::pack_banks(pixels, 2);
  CHECK(banks.sources.size() == 208);
  banks.words.resize(6);
  CHECK(banks.words == Words{1, 0x800e0503, 2, 0x0110, 0x4008, 0});

  banks = simulation::pack_banks(pixels, 4);
  CHECK(banks.sources.size() == 104);
  CHECK(banks.bank_offsets.at(1) == 3);
  CHECK(banks.words == Words{0x800e0503, 0x800110, 0x804008});

  const simulation::Clusters clusters = simulation::find_clusters(pixels, built_in_geometry(), 2);
  CHECK(clusters.channels == Words{0x80007014, 0x80040103});
  CHECK(clusters.of_particle == std::vector<Words>{{0, 1}, {1}});
  CHECK(clusters.hits.x.at(0) == Approx(9.3745).margin(1e-3));
  CHECK(clusters.hits.y.at(0) == Approx(-34.8657).margin(1e-3));
  CHECK(clusters.hits.z.at(0) == Approx(-288.081).margin(1e-3));
}

TEST_CASE("a fast primary's hits lie on its line from a vertex", "[lhcb][simulation]") {
  int hits = 0;
  int on_line = 0;
  for (std::uint64_t index = 0; index < 30; ++index) {
    const SimulatedEvent event = simulate_event({.pile_up = 0}, built_in_geometry(), 9, index);
    REQUIRE(event.hit_truth.vertices.size() == 1);
    const Vertex& vertex = event.hit_truth.vertices[0];
    for (const Particle& particle : event.hit_truth.particles) {
      for (const std::uint32_t hit : particle.pt > 1000 ? particle.hits : std::vector<std::uint32_t>()) {
        const double radius = (event.hits.z[hit] - vertex.z) / std::sinh(particle.eta);
        const double miss = std::hypot(vertex.x + radius * std::cos(particle.phi) - event.hits.x[hit],
                                       vertex.y + radius * std::sin(particle.phi) - event.hits.y[hit]);
        ++hits;
        on_line += miss < 0.2 ? 1 : 0;
      }
    }
  }
  CHECK(hits > 200);
  CHECK(on_line > 0.9 * hits);
}

TEST_CASE("the default simulation has the occupancy of LHCb's minimum bias", "[lhcb][simulation][statistics]") {
  const Geometry geometry = built_in_geometry();
  Occupancy occupancy;
  for (std::uint64_t index = 0; index < 200; ++index) {
    const SimulatedEvent event = simulate_event({}, geometry, 1, index);
    occupancy.add_hits(event.hits, event.hit_truth);
    occupancy.add_banks(event.raw, event.channels.size());
  }
  const auto figures = occupancy.figures();
  CHECK(figures.at("clusters") == Approx(1934).epsilon(0.12));  // three standard errors
  CHECK(figures.at("words per cluster") == Approx(1.36).epsilon(0.03));
  CHECK(figures.at("isolated words, %") == Approx(52.4).epsilon(0.03));
  CHECK(figures.at("hits per particle") == Approx(6.36).epsilon(0.03));
  CHECK(figures.at("hits on no particle, %") == Approx(11.7).epsilon(0.08));
  CHECK(figures.at("triplet residual in um, percentile 90") > 114);
}

TEST_CASE("collisions.csv lists each vertex with its fast primaries", "[lhcb][simulation]") {
  const Scratch scratch;
  write_simulation({20, 7, scratch.path()}, {.pile_up = 0}, "json");
  std::string expected = "event,x,y,z,particles,fast_primaries\n";
  int primaries = 0;
  int candidates = 0;
  for (std::uint64_t index = 0; index < 20; ++index) {
    const SimulatedEvent event = simulate_event({.pile_up = 0}, built_in_geometry(), 7, index);
    const Vertex& vertex = event.hit_truth.vertices.at(0);
    expected += std::to_string(index);
    for (const double coordinate : {vertex.x, vertex.y, vertex.z}) expected += "," + common::number_text(coordinate);
    expected += "," + std::to_string(vertex.tracks) + "," + std::to_string(event.fast_primaries.at(0)) + "\n";
    primaries += event.fast_primaries[0];
    for (const Particle& p : event.hit_truth.particles) {
      candidates += p.has_velo && !p.from_strange && std::abs(p.pid) != 11 && p.eta > 2 && p.eta < 5 && p.p > 3000;
    }
  }
  CHECK(common::read_whole_file(scratch / "collisions.csv") == expected);
  CHECK(primaries < candidates);  // of which some come from nuclear interactions
  CHECK(primaries > 0.85 * candidates);
}

TEST_CASE("simulated files hold the simulated events and replace earlier ones", "[lhcb][simulation]") {
  const Scratch scratch;
  const auto kept = scratch.write("VP/notes.txt", "not the simulation's");
  std::uint32_t count = 12;
  for (const auto& [format, version] : {std::pair("bin", 2), {"json", 2}, {"mdf", 4}, {"mdf", 3}, {"bin", 2}}) {
    write_simulation({count, 7, scratch.path()}, {.pile_up = 1, .bank_version = version}, format);
    const std::vector<Event> events = read_events(scratch.path());
    REQUIRE(events.size() == count);
    for (std::uint32_t index = 0; index < count; ++index) {
      const SimulatedEvent expected = small_event(index, version);
      const bool is_json = format == std::string("json");
      CHECK((is_json ? holds(events[index], expected.hits) : holds(events[index], expected.raw)));
      CHECK(events[index].truth == (is_json ? expected.hit_truth : expected.raw_truth));
    }
    count = count / 2 + 1;
  }
  CHECK(std::filesystem::exists(kept));

  std::filesystem::remove(scratch / "manifest.json");
  CHECK_THROWS_AS(write_simulation({1, 7, scratch.path()}, {}, "bin"), common::UsageError);
  CHECK(read_events(scratch.path()).size() == 2);
}
