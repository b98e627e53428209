// SPDX-License-Identifier: Apache-2.0
#include <algorithm>
#include <cmath>
#include <map>

#include <reko/vertex/track_features.hpp>

#include "examples/lhcb/pipeline_support.hpp"

namespace lhcb {
namespace {

float height_near(const EventResult& result, float from_start) {
  using reko::PvGrid;
  const int bin = static_cast<int>(from_start / PvGrid::bin_length) + PvGrid::intervals_below * PvGrid::interval_bins;
  return *std::max_element(result.histogram.begin() + std::clamp(bin - 10, 0, PvGrid::wide_bins - 1),
                           result.histogram.begin() + std::clamp(bin + 10, 1, PvGrid::wide_bins));
}

TEST_CASE("The VELO's details hold its clusters and PVFinder's histogram, and change nothing else") {
  const bool raw = GENERATE(false, true);
  Velo velo = simulated_velo(raw, 3);
  velo.settings = default_settings();
  const auto plain = reko::test::results_of(velo, velo.events);
  velo.settings.details = true;
  const auto detailed = reko::test::results_of(velo, velo.events);
  CHECK(reko::test::all_same<Velo>(detailed, plain));

  for (std::size_t event = 0; event < detailed.size(); ++event) {
    CHECK((plain[event].hit_positions.empty() && plain[event].histogram.empty()));
    const EventResult& result = detailed[event];
    const SimulatedEvent simulated = simulate_event({.bank_version = 2}, velo.geometry, 7, event);
    std::map<std::uint32_t, std::size_t> places;
    for (std::uint32_t i = 0; i < simulated.hits.x.size(); ++i) places[raw ? simulated.channels[i] : i] = i;
    REQUIRE(result.hit_positions.size() == places.size());
    CHECK(std::ranges::all_of(result.hit_positions, [&](const auto& hit) {
      const std::size_t i = places.at(hit.id);
      return std::hypot(hit.x - simulated.hits.x[i], hit.y - simulated.hits.y[i], hit.z - simulated.hits.z[i]) < 1e-3F;
    }));

    REQUIRE(result.histogram.size() == std::size_t{reko::PvGrid::wide_bins});
    REQUIRE_FALSE(result.found.pvfinder.vertices.empty());
    const reko::PeakConfig& peaks = velo.settings.vertices.peaks;
    for (const auto& vertex : result.found.pvfinder.vertices) {
      CHECK(height_near(result, vertex.z - peaks.grid_start) >= peaks.threshold);
    }
  }
}

}  // namespace
}  // namespace lhcb
