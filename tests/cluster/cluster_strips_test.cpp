// SPDX-License-Identifier: Apache-2.0
#include <functional>
#include <limits>

#include "cluster/serial_strips.hpp"
#include "support/team_calls.hpp"

namespace reko::test {
namespace {

using Catch::Matchers::ContainsSubstring;

struct Clustered {
  ModuleClusters clusters;
  std::vector<Row<StatusFields>> status;
};

Clustered cluster(const StripClusterConfig& config, const StripDetector& detector,
                  const Segments<StripDigiFields>& digis, StripCapacity room = {1000, 10000}) {
  Pool pool;
  const std::size_t modules = detector.modules.size(), events = digis.size() / modules;
  const auto input = pool.ragged(digis);
  const auto output = room.in(pool, digis.size());
  const auto status = pool.status(events);
  cluster_strips(Exec{}, config, detector.in(pool), input, output,
                 pool.workspace(cluster_strips_workspace_bytes(Exec{}, {events, input.rows.size()}, modules)), status);
  return {read(output, modules), read(status)};
}

StripDetector even_detector(int modules, int strips, std::uint16_t noise_code) {
  StripDetector detector;
  for (int i = 0; i < modules; ++i) detector.add_module(strips, noise_code);
  return detector;
}

StripDigis random_digis(Random& random, int strips) {
  const Index in_100 = std::array<Index, 6>{0, 2, 10, 50, 90, 100}.at(below(random, 6));
  StripDigis digis;
  for (int strip = 0; strip < strips; ++strip) {
    if (below(random, 100) >= in_100) continue;
    const Index adc = below(random, 4) == 0 ? 255 - below(random, 4) * below(random, 60) : below(random, 40);
    digis.push_back({static_cast<std::uint16_t>(strip), static_cast<std::uint16_t>(adc)});
  }
  return digis;
}

StripDetector random_detector(Random& random, std::size_t modules, Index max_strips) {
  StripDetector detector;
  detector.strips_per_gain = 1U << below(random, 8);
  detector.noise_step = below(random, 4) == 0 ? 0.03F : 0.1F;
  for (std::size_t i = 0; i < modules; ++i) {
    detector.add_module(static_cast<int>(below(random, 4) == 0 ? max_strips : below(random, max_strips)), 0);
  }
  detector.randomise(random);
  return detector;
}

TEST_CASE("Strip clusters equal the serial algorithm's for random settings, noise, gains and bad strips") {
  Random random(1);
  std::size_t clusters = 0;
  for (int trial = 0; trial < 150; ++trial) {
    CAPTURE(trial);
    const Index max_strips = std::array<Index, 4>{6, 130, 768, max_module_strips}.at(trial % 4);
    const StripDetector detector = random_detector(random, 1 + below(random, 8 + 5000 / max_strips), max_strips);
    const StripClusterConfig config = random_strip_config(random);
    Segments<StripDigiFields> digis;
    for (Index events = 1 + below(random, 3); events > 0; --events) {
      for (const auto& module : detector.modules) digis.push_back(random_digis(random, module.strips));
    }
    const ModuleClusters expected = serial_clusters(config, detector, digis);
    REQUIRE((cluster(config, detector, digis, room_for(expected)).clusters == expected));
    clusters += room_for(expected).clusters;
  }
  CHECK(clusters > 20000);
}

TEST_CASE("Digis on bad strips and clusters that are cut are counted, for each event and part") {
  Random random(7);
  std::array<std::size_t, 4> totals{};
  for (int trial = 0; trial < 40; ++trial) {
    CAPTURE(trial);
    const std::size_t modules = 1 + below(random, 30), events = 2, parts = trial % 2 == 0 ? 1 : 3;
    const StripDetector detector = random_detector(random, modules, trial % 3 == 0 ? 768 : 130);
    const StripClusterConfig config = random_strip_config(random);
    Segments<StripDigiFields> digis;
    for (std::size_t s = 0; s < events * modules; ++s)
      digis.push_back(random_digis(random, detector.modules[s % modules].strips));
    std::vector<Index> part_of_module;
    while (parts > 1 && part_of_module.size() < modules)
      part_of_module.resize(std::min(part_of_module.size() + 1 + below(random, 5), modules), below(random, parts + 1));

    Pool pool;
    const auto input = pool.ragged(digis);
    const ModuleClusters clusters = serial_clusters(config, detector, digis);
    auto output = room_for(clusters).in(pool, digis.size());
    output.counts = junk_counts(pool, events * parts);
    output.part_of_module = pool.hold(part_of_module);
    const auto run = [&] {
      cluster_strips(Exec{}, config, detector.in(pool), input, output,
                     pool.workspace(cluster_strips_workspace_bytes(Exec{}, {events, input.rows.size()}, modules)),
                     pool.status(events));
    };
    run();
    const LeftOut expected = serial_left_out(config, detector, digis, part_of_module, parts);
    CHECK(left_out_of(output) == expected);
    CHECK((read(output, modules) == clusters));
    for (const auto& row : expected) std::ranges::transform(row, totals, totals.begin(), std::plus{});
    output.counts = junk_counts(pool, 3);
    CHECK_THROWS_WITH(run(), ContainsSubstring("counts"));
  }
  CHECK(std::ranges::min(totals) > 100);
}

TEST_CASE("An event with a wrong digi counts nothing, even in its sound parts") {
  const StripDigis valid{{5, 90}, {6, 90}}, wrong{{7, 90}, {6, 90}};
  Pool pool;
  const auto input = pool.ragged(Segments<StripDigiFields>{valid, wrong, valid, valid});
  auto output = StripCapacity{10, 100}.in(pool, 4);
  output.counts = junk_counts(pool, 4);
  output.part_of_module = pool.hold(std::vector<Index>{0, 1});
  const auto status = pool.status(2);
  cluster_strips(Exec{}, {}, even_detector(2, 512, 30).in(pool), input, output,
                 pool.workspace(cluster_strips_workspace_bytes(Exec{}, {2, input.rows.size()}, 2)), status);
  CHECK(faults(status) == std::vector{Fault::bad_input, Fault::ok});
  CHECK(left_out_of(output) == LeftOut{{0, 0, 0, 0}, {0, 0, 0, 0}, {2, 0, 0, 0}, {2, 0, 0, 0}});
}

TEST_CASE("A cluster crosses chips and bridges a bad strip, but never leaves its module") {
  StripDetector detector = even_detector(2, max_module_strips, 40);
  detector.strips[129] |= bad_strip;
  detector.inverse_gains[1] = 2;
  const auto found =
      cluster({}, detector, {{{127, 20}, {128, 30}, {129, 99}, {130, 10}, {2047, 50}}, {{0, 300}, {1, 1023}}}).clusters;
  REQUIRE(found.size() == 2);
  CHECK(found[0] == std::vector<StripCluster>{{127, {20, 60, 0, 20}, 100, 128.7F}, {2047, {50}, 50, 2047.5F}});
  CHECK(found[1] == std::vector<StripCluster>{{0, {254, 255}, 509, 255.0F / 509 + 0.5F}});
}

TEST_CASE("Ties with the cluster threshold fall as they do in float") {
  StripDetector detector;
  Segments<StripDigiFields> digis;
  for (std::uint16_t code = 2; code <= 510; code += 2) {
    detector.add_module(1, code);
    digis.push_back({{0, static_cast<std::uint16_t>(code / 2)}});
  }
  const ModuleClusters expected = serial_clusters({}, detector, digis);
  CHECK(room_for(expected).clusters > 20);
  CHECK(room_for(expected).clusters < digis.size() - 20);
  CHECK((cluster({}, detector, digis).clusters == expected));
}

TEST_CASE("The densest and the widest clusters are whole") {
  const StripDetector detector = even_detector(3, max_module_strips, 0);
  Segments<StripDigiFields> digis(3);
  for (std::uint16_t strip = 0; strip < max_module_strips; ++strip) {
    digis[0].push_back({strip, 255});
    if (strip % 2 == 0) digis[1].push_back({strip, 0});
  }
  const StripClusterConfig config{.max_size = max_module_strips};
  const auto found = cluster(config, detector, digis, {1025, 3072}).clusters;
  REQUIRE(found[0].size() == 1);
  CHECK(found[0][0].charge == 255 * 2048);
  CHECK(found[0][0].barycentre == 1024);
  CHECK((found == serial_clusters(config, detector, digis)));
}

TEST_CASE("Wrong digis flag their event alone") {
  const StripDetector detector = even_detector(1, 512, 30);
  const StripDigis valid{{5, 90}};
  for (const StripDigis& wrong : {StripDigis{{512, 90}}, StripDigis{{65535, 90}}, StripDigis{{7, 90}, {6, 90}},
                                  StripDigis{{7, 90}, {7, 90}}, StripDigis(3000, {1, 1})}) {
    const Clustered found = cluster({}, detector, {valid, wrong, valid});
    CHECK(explain(found.status[1]).starts_with("bad_input: module 0 "));
    CHECK(found.clusters == ModuleClusters{{{5, {90}, 90, 5.5F}}, {}, {{5, {90}, 90, 5.5F}}});
  }
  StripDetector beyond = detector;
  beyond.modules[0].first_strip = 1;
  CHECK(explain(cluster({}, beyond, {valid}).status[0]).starts_with("bad_input: module 0 has conditions"));
}

TEST_CASE("An event whose strip clusters do not fit says what it needed, and the next goes on") {
  const StripDetector detector = even_detector(1, 64, 30);
  const Segments<StripDigiFields> digis{{{1, 90}, {2, 90}, {9, 90}}, {{5, 90}}};
  const Clustered few_rows = cluster({}, detector, digis, {1, 9}), few_bytes = cluster({}, detector, digis, {9, 2});
  CHECK(std::pair(few_rows.status[0].quantity, few_rows.status[0].needed) == std::pair(Quantity::clusters, 2U));
  CHECK(std::pair(few_bytes.status[0].quantity, few_bytes.status[0].needed) == std::pair(Quantity::amplitudes, 3U));
  CHECK(few_rows.clusters == ModuleClusters{{}, {{5, {90}, 90, 5.5F}}});
  CHECK(few_bytes.clusters == few_rows.clusters);
}

TEST_CASE("A team clusters one module as the launcher does", "[team]") {
  Random random(2);
  for (int trial = 0; trial < 24; ++trial) {
    const StripDetector detector = random_detector(random, 2, 768);
    const StripClusterConfig config = random_strip_config(random);
    const StripDigis digis = random_digis(random, detector.modules[1].strips);
    const ModuleClusters expected = serial_clusters(config, detector, {{}, digis});
    const StripCapacity room = room_for(expected);
    for (const int threads : team_sizes()) {
      Pool pool;
      StripClusters<Memory> output = room.in(pool, 2);
      write(output.clusters.offsets, {0, 0, static_cast<Index>(room.clusters)});
      TeamStrips call{config,
                      detector.in(pool),
                      1,
                      pool.columns<StripDigiFields>(digis),
                      output.clusters.rows,
                      output.amplitudes,
                      pool.workspace(team_cluster_strips_workspace_bytes())};
      const Outcome outcome = run_team(threads, call);
      CHECK(std::pair(outcome.fault, std::size_t{outcome.count}) == std::pair(Fault::ok, room.clusters));
      CHECK((read(output, 2) == expected));
      if (room.clusters == 0) continue;
      call.amplitudes = pool.junk<std::uint8_t>(room.amplitudes - 1);
      CHECK(run_team(threads, call).fault == Fault::overflow);
      call.module = 2;
      CHECK(run_team(threads, call).fault == Fault::bad_input);
    }
  }
}

TEST_CASE("Settings and conditions out of range are refused by name") {
  constexpr float infinity = std::numeric_limits<float>::infinity();
  CHECK_THROWS_WITH(cluster({.seed = infinity}, even_detector(1, 8, 1), {{}}), ContainsSubstring("seed"));
  CHECK_THROWS_WITH(validate(StripClusterConfig{.max_bad = -1}), ContainsSubstring("max_bad"));
  CHECK_THROWS_WITH(validate(StripClusterConfig{.max_size = 0}), ContainsSubstring("max_size"));

  const auto check = [](Index first, std::uint16_t count, float thickness, std::uint16_t code, float inverse_gain) {
    const std::vector<std::uint16_t> strips(100, code);
    validate(StripConditions<Kokkos::HostSpace>{
        {{&first, &count, &thickness}, 1}, {strips.data(), strips.size()}, {&inverse_gain, 1}});
  };
  CHECK_NOTHROW(check(0, 100, 1, bad_strip + max_noise_code, 1));
  CHECK_THROWS_WITH(check(1, 100, 1, 5, 1), ContainsSubstring("module 0 must have at most 2048 strips, all within"));
  CHECK_THROWS_WITH(check(0, 100, 0, 5, 1), ContainsSubstring("thickness"));
  CHECK_THROWS_WITH(check(0, 100, 1, 4096, 1), ContainsSubstring("strip 0 must have a noise code"));
  CHECK_THROWS_WITH(check(0, 100, 1, 5, infinity), ContainsSubstring("inverse gain 0 must be positive"));
}

}  // namespace
}  // namespace reko::test
