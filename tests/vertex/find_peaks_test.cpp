// SPDX-License-Identifier: Apache-2.0
#include <cmath>
#include <stdexcept>

#include <reko/vertex/find_peaks.hpp>

#include "support/catch.hpp"
#include "support/team_calls.hpp"
#include "vertex/plain_vertices.hpp"
#include "vertex/vertex_support.hpp"

namespace reko::test {
namespace {

using Heights = std::vector<float>;

Heights heights_from(int first, const Heights& values) {
  Heights heights(PvGrid::bins);
  std::ranges::copy(values, heights.begin() + first);
  return heights;
}

/// Peaks that overlap, on noise that now and then passes the threshold.
Heights random_heights(Random& random, int peaks) {
  Heights heights(PvGrid::bins);
  for (float& height : heights) height = between(random, -0.02F, 0.072F);
  float centre = 0;
  for (int i = 0; i < peaks; ++i) {
    centre = i % 2 == 0 ? between(random, 0, PvGrid::bins) : centre + between(random, 0, 8);
    const float width = std::exp(between(random, -1, 3));
    const float top = between(random, 0.1F, 3);
    for (int bin = std::max(static_cast<int>(centre) - 99, 0); bin < std::min<double>(centre + 99, 4000); ++bin) {
      heights[bin] += top * std::exp(-std::pow((static_cast<float>(bin) - centre) / width, 2.0F) / 2);
    }
  }
  return heights;
}

struct PeakRun {
  SeedLists seeds;
  std::vector<Row<StatusFields>> status;

  explicit PeakRun(const std::vector<Heights>& events, const PeakConfig& config = {}, std::size_t room = 500) {
    Pool pool;
    Heights all;
    for (const Heights& event : events) all.insert(all.end(), event.begin(), event.end());
    const auto found = room_for_seeds(pool, events.size(), room);
    const auto flags = pool.status(events.size());
    find_peaks(Exec{}, config, pool.hold(all), found, flags);
    seeds = read(found);
    status = read(flags);
  }
};

TEST_CASE("Peaks are weighted means, cut after the first rise that follows a fall") {
  const PeakRun run({heights_from(1000, {1, 3}), heights_from(30, {2, 1, 1.5F, 3, 1}),
                     heights_from(30, {2, 1.9F, 2.1F}), heights_from(500, {0.3F, 0.3F, 0.06F, 0.3F}),
                     heights_from(0, {1}), heights_from(3999, {1}), Heights(PvGrid::bins, 1), Heights(PvGrid::bins)});
  const SeedLists expected{
      {0.125F}, {-96.95F + 0.4F / 4.5F, -96.625F}, {-96.95F + 0.61F / 6}, {}, {-99.95F}, {299.95F}, {100}, {}};
  for (std::size_t i = 0; i < expected.size(); ++i) {
    CAPTURE(i, run.seeds[i]);
    CHECK(all_within(run.seeds[i], expected[i], 1e-4));
  }
  CHECK(PeakRun({heights_from(0, {1})}, {.grid_start = -200}).seeds[0].at(0) == Approx(-199.95));
}

TEST_CASE("find_peaks equals one pass over the bins") {
  Random random(2);
  std::vector<Heights> events;
  for (int i = 0; i < 40; ++i) events.push_back(random_heights(random, i));
  for (const PeakConfig& config : {PeakConfig{}, {0.01F, 0.5F, 2}, {0.06F, 0.2F, 3, infinite_float}}) {
    const PeakRun run(events, config);
    CHECK(run.seeds.back().size() > 20);
    for (std::size_t i = 0; i < events.size(); ++i) {
      CAPTURE(config.threshold, i);
      REQUIRE(all_within(run.seeds[i], plain::peaks(events[i], config), 1e-4));
    }
  }
}

TEST_CASE("Too many peaks, or a bin that is not finite, flag that event alone") {
  const Heights two = heights_from(63, {1, 0, 1});
  const PeakRun run({two, heights_from(63, {1, 0, 1, 0, 1}), heights_from(3999, {nan_float}),
                     heights_from(0, {infinite_float}), heights_from(9, {-infinite_float}), two},
                    {}, 2);
  CHECK(run.seeds == SeedLists{run.seeds[0], {}, {}, {}, {}, run.seeds[0]});
  CHECK(run.seeds[0].size() == 2);
  CHECK(run.status[1].fault == Fault::overflow);
  CHECK(run.status[1].needed == 3);
  CHECK(run.status[1].quantity == Quantity::vertex_seeds);
  for (const int event : {2, 3, 4}) CHECK(run.status[event].fault == Fault::bad_input);
  CHECK(explain(run.status[2]).starts_with("bad_input: bin 3999 "));
  CHECK(PeakRun({two}, {}, 0).status[0].needed == 2);
  CHECK(PeakRun(std::vector<Heights>{}).seeds.empty());
}

TEST_CASE("find_peaks does not read the histogram of a flagged event, and refuses misuse") {
  Pool pool;
  const auto one = pool.hold(heights_from(7, {1}));
  const auto seeds = room_for_seeds(pool, 2, 4);
  const auto status = pool.status(2);
  clear_status(Exec{}, pool.hold<Index>({0}), status);
  const Span<const float, Memory> half_there(one.data(), 2 * one.size());
  find_peaks(Exec{}, {}, half_there, seeds, status);
  CHECK(read(seeds.counts) == std::vector<Index>{1, 0});
  CHECK(faults(status) == std::vector{Fault::ok, Fault::skipped});

  CHECK_THROWS_AS(find_peaks(Exec{}, {}, one, seeds, status), std::invalid_argument);
  CHECK_THROWS_AS(find_peaks(Exec{}, {}, half_there, seeds.slice(0, 1), status), std::invalid_argument);
  CHECK_THROWS_AS(find_peaks(Exec{}, {.threshold = 0}, half_there, seeds, status), std::invalid_argument);
}

TEST_CASE("A team finds the peaks that the launcher finds") {
  Random random(3);
  const Heights heights = random_heights(random, 30);
  const auto expected = PeakRun({heights}).seeds[0];
  for (const int threads : team_sizes()) {
    Pool pool;
    TeamPeaks call{pool.hold(heights), pool.junk<float>(expected.size()),
                   pool.workspace(team_find_peaks_workspace_bytes())};
    CHECK(run_team(threads, call).count == expected.size());
    CHECK(read(call.seeds) == expected);
    call.seeds = pool.junk<float>(expected.size() - 1);
    CHECK(run_team(threads, call).fault == Fault::overflow);
    call.histogram = call.histogram.slice(0, 100);
    CHECK(run_team(threads, call).fault == Fault::bad_input);
    call.workspace = pool.workspace(16);
    CHECK(run_team(threads, call).fault == Fault::too_large);
  }
}

}  // namespace
}  // namespace reko::test
