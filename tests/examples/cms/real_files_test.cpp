// SPDX-License-Identifier: Apache-2.0
// CMS's own events, and the cases of its clusterizer's unit tests.
#include <nlohmann/json.hpp>
#include <numeric>

#include "cms/samples.hpp"
#include "common/scratch.hpp"
#include "support/catch.hpp"
#include "support/data.hpp"
#include "support/formats/cms/conditions_file.hpp"
#include "support/formats/cms/digi_file.hpp"

namespace cms::test {
namespace {

std::uint32_t hash_of(const EventResult& result) {
  Hash hash;
  auto amplitude = result.amplitudes.begin();
  for (const auto& cluster : result.clusters) {
    hash.add(cluster.module);
    hash.add(cluster.first_strip);
    hash.add(cluster.width);
    for (int i = 0; i < cluster.width; ++i) hash.add(*amplitude++);
  }
  return hash.value();
}

Conditions with_invented_gains_and_bad_strips(Conditions conditions) {
  for (const Module& module : conditions.modules) {
    for (std::uint32_t strip = 0; strip < module.strips; ++strip) {
      conditions.gains[(module.first_strip + strip) / 128] =
          static_cast<float>(80 + (module.id + 7 * (strip / 128)) % 41) / 100.0F;
      const std::uint32_t x = (1024 * module.id + strip) * 2654435761U;
      if ((x ^ x >> 15U) * 2246822519U >> 27U == 0) conditions.strips[module.first_strip + strip] |= reko::bad_strip;
    }
  }
  return conditions;
}

TEST_CASE("CMS's simulated event gives the serial algorithm's clusters, fused and in two steps", "[cms][data]") {
  const auto folder = data_path("strips");
  if (!folder) return;
  const auto event = std::get<FedEvent>(events_in(*folder / "ttbar_pu70.fed.gz").at(0).data);
  const Conditions plain = read_conditions(*folder / "ttbar_pu70_channels.csv.gz");
  const Conditions invented = with_invented_gains_and_bad_strips(plain);
  struct Target {
    const Conditions* conditions;
    reko::StripClusterConfig config;
    float thickness;
    std::size_t clusters;
    std::uint32_t hash;
  };
  for (const Target& target :
       std::vector<Target>{{&plain, {}, 0, 128428, 0xBD8078C2},
                           {&plain, {.max_size = 16}, 0, 127049, 0x56DA38B9},
                           {&plain, {.min_charge = 1945}, 0, 110260, 0xB72F75FC},
                           {&plain, {.min_charge = 1620}, thick_sensor, 107957, 0x470225A8},
                           {&invented, {}, 0, 126843, 0x2FEA9C47},
                           {&invented,
                            {.max_holes = 1, .max_bad = 2, .max_adjacent_bad = 1, .max_size = 32, .min_charge = 1620},
                            0,
                            109907,
                            0x597DA949}}) {
    CAPTURE(target.clusters);
    const EventResult found = reconstruct_one(event, *target.conditions, {target.config, {}, target.thickness});
    CHECK(found.clusters.size() == target.clusters);
    CHECK(hash_of(found) == target.hash);
    CHECK(found.faults == FaultCounts{});
    CHECK(found.counts.digis == 517941);
    if (target.conditions == &plain)
      CHECK(found.clusters.size() + found.counts.wide_clusters + found.counts.faint_clusters == 128428);
    CHECK((reconstruct_one(event, *target.conditions, {target.config, {}, target.thickness, false}) == found));
    if (target.hash != 0xBD8078C2) continue;
    const auto add = [](double sum, const auto& cluster) { return sum + cluster.barycentre; };
    CHECK(std::accumulate(found.clusters.begin(), found.clusters.end(), 0.0, add) ==
          Approx(41600688.15).epsilon(0).margin(0.01));
  }
}

TEST_CASE("The built-in layout has every module of CMS's event, with its strips", "[cms][data]") {
  const auto file = data_path("strips/ttbar_pu70_channels.csv.gz");
  if (!file) return;
  const std::vector<ModuleId> known = all_modules();
  const std::vector<Module> modules = read_conditions(*file).modules;
  CHECK(modules.size() == 14650);
  CHECK(std::ranges::all_of(modules, [&](const Module& module) {
    return std::ranges::binary_search(known, module.id) && part_of(module.id)->strips == module.strips;
  }));
}

TEST_CASE("All 32 one-module cases give their clusters, from a table of digis", "[cms][data]") {
  const auto file = data_path("strips/cases.json");
  if (!file) return;
  const nlohmann::json cases = nlohmann::json::parse(common::read_whole_file(*file)).at("cases");
  CHECK(cases.size() == 32);
  const common::test::Scratch scratch;
  for (const auto& one : cases) {
    CAPTURE(one.at("label").get<std::string>());
    std::string table = "strips,thickness,event,module,strip,adc,noise,gain,good\n";
    for (const auto& digi : one.at("digis")) {
      table += one.at("strips").dump() + "," + one.at("thickness").dump() + ",0,1";
      for (const auto& field : digi) (table += ',') += field.dump();
      table += "\n";
    }
    const std::vector<Event> events = events_in(scratch.write("digis.csv", table));
    const auto& p = one.at("params");
    const reko::StripClusterConfig config{p.at("channel"),   p.at("seed"),      p.at("cluster"),
                                          p.at("max_holes"), p.at("max_bad"),   p.at("max_adjacent_bad"),
                                          p.at("max_size"),  p.at("min_charge")};
    const EventResult found = reconstruct_all({events.empty() ? DigiEvent{} : events[0].data}, {config, {}}).at(0);
    REQUIRE(found.clusters.size() == one.at("clusters").size());
    std::vector<std::uint8_t> amplitudes;
    for (std::size_t i = 0; i < found.clusters.size(); ++i) {
      const auto& expected = one.at("clusters").at(i);
      CHECK(found.clusters[i].first_strip == expected.at("first").get<int>());
      CHECK(found.clusters[i].width == expected.at("adcs").size());
      CHECK(found.clusters[i].barycentre == Approx(expected.at("barycentre").get<double>()).margin(1e-3));
      for (const auto& adc : expected.at("adcs")) amplitudes.push_back(adc.get<std::uint8_t>());
    }
    CHECK(found.amplitudes == amplitudes);
  }
}

}  // namespace
}  // namespace cms::test
