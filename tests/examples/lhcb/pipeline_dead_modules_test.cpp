// SPDX-License-Identifier: Apache-2.0
#include <algorithm>
#include <cstdint>
#include <set>
#include <variant>
#include <vector>

#include "examples/lhcb/pipeline_support.hpp"
#include "support/data.hpp"
#include "support/formats/lhcb/reader.hpp"
#include "support/scoring/lhcb/score.hpp"

namespace lhcb {
namespace {

/// Scores the events without the hits of these modules, on the particles that keep three hits.
Score score_without_modules(const std::vector<Event>& events, const std::set<int>& dead) {
  std::vector<EventData> data;
  std::vector<Truth> truths;
  for (const Event& event : events) {
    const auto& all = std::get<HitEvent>(event.data);
    HitEvent kept;
    std::vector<std::uint32_t> places;
    for (std::size_t i = 0; i < all.x.size(); ++i) {
      places.push_back(static_cast<std::uint32_t>(kept.x.size()));
      if (dead.contains(all.modules[i])) continue;
      kept.x.push_back(all.x[i]);
      kept.y.push_back(all.y[i]);
      kept.z.push_back(all.z[i]);
      kept.modules.push_back(all.modules[i]);
    }
    data.emplace_back(kept);
    for (Particle& particle : truths.emplace_back(*event.truth).particles) {
      std::erase_if(particle.hits, [&](std::uint32_t hit) { return dead.contains(all.modules[hit]); });
      for (std::uint32_t& hit : particle.hits) hit = places[hit];
      if (particle.hits.size() < 3) particle.is_long = particle.has_velo = false;
    }
  }
  const auto results = reko::test::results_of(Velo{}, data);
  Score score;
  for (std::size_t i = 0; i < results.size(); ++i) score.add(truths[i], results[i]);
  return score;
}

void check_dead_module_pairs(const std::vector<Event>& events) {
  for (const auto& dead : std::vector<std::set<int>>{{43, 47}, {42, 46}, {44, 46}, {42, 44}, {44, 45}, {20, 22}}) {
    CAPTURE(dead);
    const Score score = score_without_modules(events, dead);
    CHECK(score[Category::long_tracks].efficiency() >= 0.98);
    CHECK(score[Category::velo].clone_rate() <= 0.025);
    CHECK(score.ghost_rate() <= 0.0125);
  }
}

TEST_CASE("With two modules dead, 98 % of LHCb's long tracks are found", "[data][statistics]") {
  const auto folder = data_path("velo/json/bsphiphi");
  if (!folder) return;
  check_dead_module_pairs(read_events(*folder));
}

TEST_CASE("With two modules dead, 98 % of the simulation's long tracks are found", "[statistics]") {
  const Geometry geometry = built_in_geometry();
  std::vector<Event> events;
  for (std::uint64_t index = 0; index < 100; ++index) {
    const SimulatedEvent event = simulate_event({}, geometry, 11, index);
    events.push_back({event.hits, event.hit_truth, {}});
  }
  check_dead_module_pairs(events);
}

}  // namespace
}  // namespace lhcb
