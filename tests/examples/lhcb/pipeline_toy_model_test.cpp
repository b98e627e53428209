// SPDX-License-Identifier: Apache-2.0
#include "examples/lhcb/pipeline_support.hpp"
#include "lhcb/vertex_score.hpp"

namespace lhcb {
namespace {

TEST_CASE("The built-in model finds more vertices than the beam-line finder") {
  Velo velo;
  velo.settings = default_settings();
  std::vector<std::vector<Vertex>> collisions;
  for (std::uint64_t index = 0; index < 300; ++index) {
    const SimulatedEvent event = simulate_event({}, velo.geometry, 2, index);
    velo.events.emplace_back(event.hits);
    collisions.push_back(event.hit_truth.vertices);
  }
  const auto results = reko::test::results_of(velo, velo.events);
  VertexScore beamline, pvfinder;
  for (std::size_t i = 0; i < results.size(); ++i) {
    beamline.add(collisions[i], results[i].found.beamline.vertices);
    pvfinder.add(collisions[i], results[i].found.pvfinder.vertices);
  }
  CHECK(pvfinder.all().efficiency() > beamline.all().efficiency() + 0.01);
  CHECK(pvfinder.false_rate() < beamline.false_rate() + 0.003);  // so few events tell no finer
}

}  // namespace
}  // namespace lhcb
