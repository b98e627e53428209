// SPDX-License-Identifier: Apache-2.0
#include <array>
#include <cmath>

#include "cms/samples.hpp"
#include "support/catch.hpp"
#include "support/scoring/cms/score.hpp"

namespace cms::test {
namespace {

TEST_CASE("The toy resembles CMS's event at pile-up 70", "[cms][statistics]") {
  const Conditions& conditions = whole_tracker();
  CHECK(conditions.modules.size() == 15148);
  const SimulatedEvent event = simulate_event(conditions, 70, 11, 0);
  const FedEvent buffers = pack_feds(conditions, event.digis, 0);
  const EventResult result =
      reconstruct_one(buffers, conditions, {.clustering = {}, .unpacking = {.check_unit_address = true}});
  CHECK(result.faults == FaultCounts{});

  // One event's collisions vary by an eighth, so sizes are compared for each cluster.
  const auto clusters = static_cast<double>(result.clusters.size());
  CHECK(clusters == Approx(128428).epsilon(0.25));
  CHECK(static_cast<double>(event.digis.digis.size()) / clusters == Approx(517941.0 / 128428).epsilon(0.04));
  CHECK(static_cast<double>(result.amplitudes.size()) / clusters == Approx(481884.0 / 128428).epsilon(0.04));
  const auto share_up_to = [&](int width) {
    return static_cast<double>(
               std::ranges::count_if(result.clusters, [&](const auto& c) { return c.width <= width; })) /
           clusters;
  };
  CHECK(share_up_to(2) == Approx(0.368).margin(0.03));
  CHECK(share_up_to(4) == Approx(0.779).margin(0.03));
  CHECK(share_up_to(8) == Approx(0.951).margin(0.01));
  CHECK(share_up_to(17) == Approx(0.99).margin(0.003));

  Score score;
  score.add(event.truth, result);
  CHECK(score.efficiency() > 0.9);
  CHECK(score.resolution() < 0.5);
}

TEST_CASE("The toy follows its seed and pile-up, and both readout modes hold the same digis", "[cms]") {
  const Conditions conditions = small_tracker();
  const auto bytes = [&](std::uint64_t seed, std::uint32_t index) {
    return pack_feds(conditions, simulate_event(conditions, 70, seed, index).digis, 0).stored.own();
  };
  CHECK(bytes(1, 0) == bytes(1, 0));
  CHECK(bytes(1, 0) != bytes(1, 1));
  CHECK(bytes(1, 0) != bytes(2, 0));
  const SimulatedEvent busy = simulate_event(conditions, max_pile_up, 1, 0);
  CHECK(busy.truth.size() > 8 * simulate_event(conditions, 70, 1, 0).truth.size());
  const EventResult full = reconstruct_one(pack_feds(conditions, busy.digis, 0), conditions);
  CHECK(full.clusters.size() > 1000);
  CHECK((reconstruct_one(pack_feds(conditions, busy.digis, 0, ReadoutMode::lite), conditions) == full));
}

TEST_CASE("The score counts found, merged and fake clusters", "[cms]") {
  EventResult result;
  result.clusters = {{1, 10, 2, 0, 11, 0}, {1, 20, 3, 0, 21, 2}, {2, 10, 1, 0, 10.5F, 5}, {3, 5, 1, 0, 5.5F, 6}};
  Score score;
  score.add({{1, 9.9F}, {1, 10.75F}, {1, 20}, {1, 22.9F}, {2, 11}}, result);
  CHECK(score.efficiency() == 0.6);
  CHECK(score.fake_rate() == 0.5);
  CHECK(score.merged_rate() == 0.25);
  CHECK(score.resolution() == 0.25);
}

TEST_CASE("The approximate geometry has each module apart, within the tracker, with axes at right angles", "[cms]") {
  std::vector<std::array<float, 3>> centres;
  bool valid = true;
  for (const ModuleId id : all_modules()) {
    const Sensor s = approximate_sensor(id).value_or(Sensor{});
    const float radius = std::hypot(s.centre[0], s.centre[1]);
    const float product = s.across[0] * s.along[0] + s.across[1] * s.along[1] + s.across[2] * s.along[2];
    valid = valid && radius > 20 && radius < 115 && std::abs(s.centre[2]) < 280 && std::abs(product) < 1e-6F;
    centres.push_back(s.centre);
  }
  CHECK(valid);
  std::ranges::sort(centres);
  CHECK(std::ranges::adjacent_find(centres) == centres.end());
  CHECK_FALSE(approximate_sensor(12345).has_value());
}

}  // namespace
}  // namespace cms::test
