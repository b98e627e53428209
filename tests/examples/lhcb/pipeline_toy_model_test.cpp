// SPDX-License-Identifier: Apache-2.0
#include <algorithm>
#include <cstdint>
#include <vector>

#include "examples/lhcb/pipeline_support.hpp"
#include "support/scoring/lhcb/vertex_score.hpp"

namespace lhcb {
namespace {

/// Both finders with the driver's defaults, on the first `count` toy events of a seed.
ByFinder<VertexScore> toy_vertex_scores(std::uint64_t seed, std::uint64_t count) {
  constexpr std::uint64_t batch = 500;
  Velo velo;
  velo.settings = default_settings();
  ByFinder<VertexScore> scores{};
  for (std::uint64_t first = 0; first < count; first += batch) {
    std::vector<EventData> events;
    std::vector<std::vector<Vertex>> collisions;
    for (std::uint64_t index = first; index < std::min(first + batch, count); ++index) {
      const SimulatedEvent event = simulate_event({}, velo.geometry, seed, index);
      events.emplace_back(event.hits);
      collisions.push_back(event.hit_truth.vertices);
    }
    const auto results = reko::test::results_of(velo, events);
    for (std::size_t i = 0; i < results.size(); ++i) {
      for (const Finder finder : finders) scores[finder].add(collisions[i], results[i].found[finder].vertices);
    }
  }
  return scores;
}

// About 200 vertices show a broken model, but cannot rank the finders.
TEST_CASE("The built-in model finds most toy vertices and few false ones") {
  const VertexScore score = toy_vertex_scores(2, 40).pvfinder;
  CHECK(score.all().efficiency() > 0.88);
  CHECK(score.false_rate() < 0.02);
}

// The seed had no part in the training or the cuts.
TEST_CASE("The built-in model beats the beam-line finder on 20000 unseen events", "[statistics]") {
  const auto scores = toy_vertex_scores(5813, 20000);
  CHECK(scores.pvfinder.all().efficiency() >= scores.beamline.all().efficiency() + 0.01);
  CHECK(scores.pvfinder.false_rate() <= scores.beamline.false_rate());
}

}  // namespace
}  // namespace lhcb
