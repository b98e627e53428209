// SPDX-License-Identifier: Apache-2.0
// Slices and seams for a chamber that is not ALICE's.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include <reko/find/seam_joiner.hpp>

#include "support/catch.hpp"
#include "support/device.hpp"

namespace reko::test {
namespace {

std::vector<SliceBounds> slices_of(const SliceConfig& config, const std::vector<float>& sorted, float piece_length) {
  SlicePlanner planner(config);
  std::vector<SliceBounds> slices;
  const auto cut = [&] {
    while (const auto slice = planner.next()) slices.push_back(*slice);
  };
  for (auto time = sorted.begin(); time != sorted.end(); cut()) {
    const float origin = std::floor(*time);
    std::vector<float> piece;
    for (; time != sorted.end() && *time < origin + piece_length; ++time) piece.push_back(*time - origin);
    planner.add(origin, piece);
  }
  planner.end_frame();
  cut();
  return slices;
}

TEST_CASE("Each track of a frame is kept once and whole, however the frame is cut", "[find]") {
  Random random(GENERATE(1, 2, 3));
  const SliceConfig config{
      .drift_time = 14, .guard = 2, .min_core = 3, .max_core = 40, .max_clusters = 100 + below(random, 300)};
  constexpr std::size_t tracks = 200, length = 6;
  std::vector<std::pair<float, std::size_t>> clusters;  // the time and the track
  for (std::size_t track = 0; track < tracks; ++track) {
    const float start = between(random, 0, 900);
    for (std::size_t i = 0; i < length; ++i) clusters.emplace_back(start + between(random, 0, 14), track);
  }
  std::ranges::sort(clusters);
  std::vector<float> all_times(clusters.size());
  std::ranges::transform(clusters, all_times.begin(), [](const auto& cluster) { return cluster.first; });
  const auto slices = slices_of(config, all_times, 7);
  CHECK(std::ranges::equal(slices, slices_of(config, all_times, 1000), {}, &SliceBounds::end, &SliceBounds::end));

  SeamJoiner joiner;
  std::vector<std::size_t> kept_clusters(tracks);
  for (const SliceBounds& slice : slices) {
    REQUIRE((slice.fault == Fault::ok && slice.clusters <= config.max_clusters));
    std::vector<float> times;
    std::vector<Index> positions, offsets{0}, hits;
    std::vector<std::vector<Index>> found(tracks);
    for (Index i = 0; i < clusters.size(); ++i) {
      if (all_times[i] < slice.begin || all_times[i] >= slice.end) continue;
      found[clusters[i].second].push_back(static_cast<Index>(times.size()));
      times.push_back(static_cast<float>(all_times[i] - slice.origin));
      positions.push_back(i);
    }
    REQUIRE(times.size() == slice.clusters);
    for (const auto& own : found) {
      hits.insert(hits.end(), own.begin(), own.end());
      offsets.push_back(static_cast<Index>(hits.size()));
    }
    const auto verdicts = joiner.take(slice, times, positions, offsets, hits);
    for (std::size_t t = 0; t < tracks; ++t) kept_clusters[t] += verdicts[t] == SeamVerdict::kept ? found[t].size() : 0;
  }
  CHECK(kept_clusters == std::vector(tracks, length));
}

TEST_CASE("A planner flags crowded and incomplete slices, and both classes refuse misuse", "[find]") {
  SlicePlanner planner({.drift_time = 10, .max_core = 20, .max_clusters = 2});
  planner.add(0, std::vector{1.F, 2.F, 3.F});
  planner.lose(100, 101);
  planner.add(200, std::vector{0.F});
  CHECK_THROWS_AS(planner.add(199, {}), std::invalid_argument);
  CHECK_THROWS_AS(planner.add(200.5, {}), std::invalid_argument);
  CHECK_THROWS_AS(planner.add(200, std::vector{1.F, NAN}), std::invalid_argument);
  CHECK_THROWS_AS(planner.lose(NAN, 300), std::invalid_argument);
  planner.end_frame();
  CHECK_THROWS_AS(planner.add(300, {}), std::invalid_argument);
  std::vector<Fault> faults;
  while (const auto slice = planner.next()) faults.push_back(slice->fault);
  CHECK(faults == std::vector{Fault::too_large, Fault::bad_input, Fault::ok});

  CHECK_THROWS_AS(SlicePlanner({}), std::invalid_argument);
  CHECK_THROWS_AS(SlicePlanner({.drift_time = 600}), std::invalid_argument);
  const std::vector<float> times{1, 2};
  using Indices = std::vector<Index>;
  CHECK_THROWS_AS(SeamJoiner().take({.end = 9}, times, Indices{0, 1}, Indices{0, 1}, Indices{2}),
                  std::invalid_argument);
  CHECK_THROWS_AS(SeamJoiner().take({.end = 9}, times, Indices{1, 0}, Indices{0}, {}), std::invalid_argument);
  CHECK_THROWS_AS(SeamJoiner().take({.end = 9}, times, Indices{0, 1}, Indices{0, 2}, Indices{0}),
                  std::invalid_argument);
  CHECK_THROWS_AS(SeamJoiner().take({.origin = 9, .end = 9}, times, Indices{0, 1}, Indices{0}, {}),
                  std::invalid_argument);
}

}  // namespace
}  // namespace reko::test
