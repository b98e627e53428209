// SPDX-License-Identifier: Apache-2.0
#include <algorithm>
#include <limits>
#include <tuple>
#include <utility>

#include "find/telescope.hpp"
#include "support/catch.hpp"

namespace reko::test {
namespace {

TEST_CASE("Pseudo-phi has its stated values, on the axes too") {
  CHECK(pseudo_phi(1, 1) == 8192);
  CHECK(pseudo_phi(3, 4) == 9362);
  CHECK(pseudo_phi(-3, -4) == -23405);
  CHECK(pseudo_phi(-10, 0.01F) == 32751);
  CHECK(pseudo_phi(-10, 0) == -32768);
  CHECK(pseudo_phi(-10, -0.0F) == -32768);
  CHECK(pseudo_phi(0, -2) == -16384);
  CHECK(pseudo_phi(0, 0) == 0);
  CHECK(pseudo_phi(std::numeric_limits<float>::infinity(), 1) == 0);
  for (int i = -3140; i < 3140; ++i) {
    const float phi = 1e-3F * static_cast<float>(i);
    if (pseudo_phi(std::cos(phi), std::sin(phi)) >= pseudo_phi(std::cos(phi + 1e-3F), std::sin(phi + 1e-3F))) FAIL(phi);
  }
}

TEST_CASE("Hits sort by layer, phi and position, whatever their order, and repeats are dropped") {
  Random random(1);
  Segments<HitFields> events;
  constexpr int shared_rows = detail::SortByPhi::Shared::rows;
  for (const int count : {0, 1, 17, 700, shared_rows, shared_rows + 1, 300}) {
    Hits& hits = events.emplace_back();
    for (int i = 0; i < count; ++i) {  // whole numbers give many equal angles; the last event has only one
      const auto x = static_cast<float>(below(random, 21)) - 10;
      const auto y = static_cast<float>(below(random, 21)) - 10;
      add_hit(hits, count == 300 ? 3 : static_cast<int>(below(random, telescope_layers)),
              count == 300 ? std::abs(y) : x, std::abs(y));
      if (count != 300) hits.back().y = y;
    }
    std::shuffle(hits.begin(), hits.end(), random);
  }
  Pool pool;
  const auto layers = read(sorted_hits(pool, events, pool.status(events.size())));
  std::size_t repeats = 0;
  for (std::size_t s = 0; s < layers.size(); ++s) {
    std::vector<std::tuple<int, float, float, float, Index>> expected, found;
    for (const auto& hit : events[s / telescope_layers]) {
      if (hit.layer == s % telescope_layers)
        expected.emplace_back(pseudo_phi(hit.x, hit.y), hit.z, hit.x, hit.y, hit.id);
    }
    std::ranges::sort(expected);
    const auto position = [](const auto& hit) { return std::pair(std::get<2>(hit), std::get<3>(hit)); };
    const std::size_t distinct = expected.size() - std::ranges::unique(expected, {}, position).size();
    repeats += expected.size() - distinct;
    expected.resize(distinct);
    if (s % telescope_layers == telescope_layers - 1)
      expected.resize(distinct + std::exchange(repeats, 0), {no_phi, 0, 0, 0, 0});
    for (const auto& hit : layers[s]) found.emplace_back(hit.phi, hit.z, hit.x, hit.y, hit.id);
    CAPTURE(s);
    CHECK((found == expected));
  }
}

TEST_CASE("An event that is too large to search is not sorted") {
  Hits hits;
  while (hits.size() <= max_triplet_search_hits) add_hit(hits, 0, 1, static_cast<float>(hits.size()));
  Pool pool;
  const auto status = pool.status(2);
  const auto layers = read(sorted_hits(pool, {hits, {hits[0]}}, status));
  CHECK(faults(status) == std::vector{Fault::too_large, Fault::ok});
  CHECK(read(status)[0].needed == hits.size());
  CHECK((layers[0].empty() && layers[telescope_layers].size() == 1));
}

TEST_CASE("A hit that is not finite, or in no layer, flags its event alone") {
  Hits valid;
  add_track(valid, 0.1F, 1, {2, 1, 0});
  Segments<HitFields> events(6, valid);
  events[1][2].x = std::numeric_limits<float>::quiet_NaN();
  events[2][0].z = -std::numeric_limits<float>::infinity();
  events[3][1].y = 3e38F;
  events[4][1].layer = telescope_layers;
  Pool pool;
  const auto status = pool.status(events.size());
  const auto layers = read(sorted_hits(pool, events, status));
  CHECK(faults(status) ==
        std::vector{Fault::ok, Fault::bad_input, Fault::bad_input, Fault::bad_input, Fault::bad_input, Fault::ok});
  CHECK(layers[2 * telescope_layers - 1].size() == 3);
  for (const auto& hit : layers[2 * telescope_layers - 1]) CHECK((hit.x == 0 && hit.z == 0 && hit.id == 0));
  CHECK(layers[5 * telescope_layers + 2].at(0).id == 0);
}

}  // namespace
}  // namespace reko::test
