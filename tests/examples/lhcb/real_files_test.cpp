// SPDX-License-Identifier: Apache-2.0
// The readers, the built-in geometry and the simulation against LHCb's own simulated events.

#include <numeric>
#include <set>

#include "lhcb/occupancy.hpp"
#include "lhcb/samples.hpp"
#include "support/catch.hpp"
#include "support/data.hpp"
#include "support/formats/lhcb/bank_file.hpp"
#include "support/formats/lhcb/mdf_record.hpp"
#include "support/io/input_file.hpp"
#include "support/io/text.hpp"
#include "support/toys/lhcb/readout.hpp"

using namespace lhcb;
using namespace lhcb::test;

namespace {

std::set<std::uint32_t> channels_of(const Truth& truth) {
  std::set<std::uint32_t> channels;
  for (const Particle& particle : truth.particles) {
    channels.insert(particle.hits.begin(), particle.hits.end());
  }
  return channels;
}

std::vector<simulation::LitPixel> pixels_of(const RawEvent& event) {
  std::vector<simulation::LitPixel> pixels;
  for (std::size_t bank = 0; bank < event.sources.size(); ++bank) {
    for (std::size_t i = event.bank_offsets[bank] + 1; i < event.bank_offsets[bank + 1]; ++i) {
      const auto word = static_cast<int>(event.words[i] & 0x7FFFFFU);
      for (int bit = 0; bit < 8; ++bit) {
        if ((word >> bit & 1) != 0) {
          const int column = 2 * (word >> 14) + bit / 4;
          const int row = 4 * (word >> 8 & 63) + bit % 4;
          pixels.push_back({simulation::pixel_address(event.sources[bank], column, row), simulation::no_particle});
        }
      }
    }
  }
  std::sort(pixels.begin(), pixels.end(), [](const auto& a, const auto& b) { return a.address < b.address; });
  return pixels;
}

/// Of the real events, and of `count` simulated ones.
auto compared_figures(const std::filesystem::path& data, std::uint64_t count) {
  Occupancy real;
  for (const Event& event : read_events(data / "json/minbias")) {
    real.add_hits(std::get<HitEvent>(event.data), event.truth.value());
  }
  for (const Event& event : read_events(data / "raw/VP")) {
    real.add_banks(std::get<RawEvent>(event.data), channels_of(event.truth.value()).size());
  }
  Occupancy simulated;
  const Geometry geometry = built_in_geometry();
  for (std::uint64_t index = 0; index < count; ++index) {
    const SimulatedEvent event = simulate_event({}, geometry, 1, index);
    simulated.add_hits(event.hits, event.hit_truth);
    simulated.add_banks(event.raw, event.channels.size());
  }
  return std::pair(real.figures(), simulated.figures());
}

}  // namespace

TEST_CASE("the six raw events, as .bin and as MDF", "[lhcb][data]") {
  const auto raw = data_path("velo/raw");
  if (!raw) return;
  struct Expected {
    std::size_t words, pixels, clusters;
    std::uint32_t channel_sum;
    std::size_t particles;
    int reconstructible;
    std::size_t vertices;
  };
  const std::vector<Expected> table{
      {5035, 7373, 3681, 0xf30567ad, 1940, 560, 9}, {1347, 2069, 933, 0x63f3f40c, 601, 132, 4},
      {2120, 3130, 1547, 0xfcc86722, 690, 233, 6},  {2016, 2905, 1550, 0x782bf308, 717, 228, 5},
      {3062, 4449, 2268, 0x960364bd, 896, 284, 10}, {998, 1507, 718, 0x626feade, 458, 92, 7}};
  const std::vector<Event> events = read_events(*raw);
  REQUIRE(events.size() == 12);
  for (std::size_t i = 0; i < table.size(); ++i) {
    CAPTURE(i);
    const auto& banks = std::get<RawEvent>(events[i].data);
    const Truth& truth = events[i].truth.value();
    const std::set<std::uint32_t> channels = channels_of(truth);
    CHECK(banks.words.size() == table[i].words + sensor_count);
    CHECK(channels.size() == table[i].clusters);
    CHECK(std::accumulate(channels.begin(), channels.end(), 0U) == table[i].channel_sum);
    CHECK(truth.particles.size() == table[i].particles);
    CHECK(std::count_if(truth.particles.begin(), truth.particles.end(), [](const Particle& p) { return p.has_velo; }) ==
          table[i].reconstructible);
    CHECK(truth.vertices.size() == table[i].vertices);
    CHECK(holds(events[i + 6], banks));
    CHECK(events[i + 6].truth == truth);

    // The writers and the simulation's readout reproduce LHCb's bytes and IDs.
    const auto pixels = pixels_of(banks);
    const auto found = simulation::find_clusters(pixels, built_in_geometry(), 0).channels;
    CHECK(pixels.size() == table[i].pixels);
    CHECK((std::set(found.begin(), found.end()) == channels));
    CHECK((encode_bank_file(simulation::pack_banks(pixels, 2)) == common::read_whole_file(*events[i].source)));
  }
  CHECK(events[0].truth->vertices[0].tracks == 35);
  CHECK(events[0].truth->vertices[0].z == Approx(18.0225));
  CHECK(mdf_checksum(common::read_whole_file(*events[6].source).substr(0, 72723)) == 0x7eace4f2);
}

TEST_CASE("the built-in geometry is LHCb's to a tenth of a micron", "[lhcb][data]") {
  const auto file = data_path("velo/raw/velo_geometry.bin");
  if (!file) return;
  const Geometry real = read_geometry(*file);
  const Geometry ours = built_in_geometry();
  float worst = 0;
  const auto compare = [&](const auto& a, const auto& b) {
    for (std::size_t i = 0; i < a.size(); ++i) {
      worst = std::max(worst, std::abs(a[i] - b[i]));
    }
  };
  compare(real.column_centre, ours.column_centre);
  compare(real.column_pitch, ours.column_pitch);
  for (std::size_t sensor = 0; sensor < sensor_count; ++sensor) {
    compare(real.placement[sensor], ours.placement[sensor]);
  }
  CHECK(worst < 1e-4F);
}

TEST_CASE("the JSON samples", "[lhcb][data]") {
  const auto folder = data_path("velo/json");
  if (!folder) return;
  struct Expected {
    const char* name;
    std::size_t events, fewest_hits, max_hits;
    double mean_particles;
    bool hits_only;
  };
  for (const Expected& sample :
       {Expected{"bsphiphi", 250, 336, 5830, 331, false}, Expected{"upgrade2", 10, 6548, 20751, 1387, true}}) {
    const std::vector<Event> events = read_events(*folder / sample.name);
    REQUIRE(events.size() == sample.events);
    std::set<std::size_t> sizes;
    double particles = 0;
    for (const Event& event : events) {
      sizes.insert(std::get<HitEvent>(event.data).x.size());
      particles += static_cast<double>(event.truth.value().particles.size());
    }
    CHECK(events[2].source->filename() == "velo_event_2.json.gz");
    CHECK(events[0].truth->hits_only == sample.hits_only);
    CHECK(*sizes.begin() == sample.fewest_hits);
    CHECK(*sizes.rbegin() == sample.max_hits);
    CHECK(particles / static_cast<double>(events.size()) == Approx(sample.mean_particles).margin(0.5));
  }
}

TEST_CASE("the simulation resembles the minimum-bias sample, and scatters no less", "[lhcb][data][statistics]") {
  const auto data = data_path("velo");
  if (!data) return;
  const auto figures = compared_figures(*data, 500);
  for (const auto& figure : figures.first) {
    const double ratio = figures.second.at(figure.first) / figure.second;
    CAPTURE(figure.first, figure.second, figures.second.at(figure.first));
    CHECK(ratio > (figure.first.starts_with("triplet") ? 0.95 : 0.85));
    CHECK(ratio < (figure.first.starts_with("hits on several") ? 1.5 : 1.3));
  }
}
