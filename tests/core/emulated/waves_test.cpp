// SPDX-License-Identifier: Apache-2.0
// The lane-level code on emulated waves, against plain loops. The build puts emulated_gpu.hpp first.
#include <algorithm>
#include <cstdint>
#include <numeric>
#include <random>
#include <reko/core.hpp>
#include <reko/scan/offsets.hpp>
#include <reko/scan/sort.hpp>
#include <stdexcept>
#include <vector>

#include "core/emulated/emulated_gpu.hpp"
#include "support/catch.hpp"

namespace reko::test {
namespace {

using namespace detail;
using Values = std::vector<Index>;

Values random_values(std::size_t size, Index limit) {
  std::minstd_rand random(size + 1);
  Values values(size);
  for (Index& value : values) value = static_cast<Index>(random() % limit);
  return values;
}

/// With the total last, and no higher than an Index goes.
Values sums_before(const Values& values) {
  Values sums{0};
  for (const Index value : values) sums.push_back(saturated(Total{sums.back()} + value));
  return sums;
}

template <int Threads>
void check_collectives(int count) {
  CAPTURE(Threads, count);
  const Values values = random_values(count, 1000);
  Values sums(count + 1), odd(count), most(Threads);
  int kept = 0;
  run_teams<Threads>(1, 1, [&](const auto& team, std::size_t /*task*/) {
    const auto total = exclusive_sums<Index>(
        team, count, [&](int i) { return values[i]; }, [&](int i, Index before) { sums[i] = before; });
    int listed = 0;
    Index own = 0;
    for_each_in_step(team, count, [&](int i, bool exists) {
      const bool wanted = exists && values[i] % 2 == 1;
      const int place = team.append(wanted, listed);
      if (wanted) odd[place] = values[i];
      if (exists) own = greater(own, values[i]);
    });
    most[team.rank()] = team.reduce(own, Most{});
    if (team.rank() == Threads - 1) sums[count] = total, kept = listed;
  });
  odd.resize(kept);
  Values expected_odd = values;
  std::erase_if(expected_odd, [](Index value) { return value % 2 == 0; });
  CHECK((sums == sums_before(values)));
  CHECK((odd == expected_odd));
  CHECK((most == Values(Threads, *std::max_element(values.begin(), values.end()))));
}

TEST_CASE("A team of waves sums, appends and reduces as a plain loop does") {
  for (const int count : {1, 31, 32, 33, 63, 64, 65, 257, 1500}) {
    check_collectives<wave_width>(count);
    check_collectives<256>(count);
  }
}

TEST_CASE("Waves sort short and long segments stably, whether or not their bins are crowded") {
  const Kokkos::DefaultExecutionSpace exec;
  for (const Index longest : {20U, 200U, 1500U}) {
    for (const Index limit : {3U, 200U, 1U << 30U}) {
      CAPTURE(longest, limit);
      const Values offsets = sums_before(random_values(8, longest));
      const Values keys = random_values(offsets.back(), limit);
      Values order(keys.size()), expected(keys.size());
      const Block<Kokkos::HostSpace> work("work", sort_segments_workspace_bytes(exec, {.rows = keys.size()}));
      const Buffer<StatusFields, Kokkos::HostSpace> status("status", offsets.size() - 1);
      clear_status(exec, status.columns());
      sort_segments(exec, {offsets.data(), offsets.size()},
                    Span<const Index, Kokkos::HostSpace>(keys.data(), keys.size()), {order.data(), order.size()},
                    work.workspace(), status.columns());
      std::iota(expected.begin(), expected.end(), 0);
      for (std::size_t s = 0; s + 1 < offsets.size(); ++s) {
        std::stable_sort(expected.begin() + offsets[s], expected.begin() + offsets[s + 1],
                         [&](Index a, Index b) { return keys[a] < keys[b]; });
      }
      CHECK((order == expected));
    }
  }
}

TEST_CASE("Teams that sort a few short segments check all the offsets themselves") {
  const Kokkos::DefaultExecutionSpace exec;
  const Values valid = sums_before(Values(300, 7)), keys = random_values(valid.back(), 50);
  for (const Index damaged : {0U, 1U << 20U}) {
    Values offsets = valid, order(keys.size());
    offsets[damaged == 0 ? 150 : 300] = damaged;
    const Block<Kokkos::HostSpace> work("work", sort_segments_workspace_bytes(exec, {.rows = keys.size()}));
    const Buffer<StatusFields, Kokkos::HostSpace> status("status", 300);
    clear_status(exec, status.columns());
    sort_segments(exec, {offsets.data(), offsets.size()},
                  Span<const Index, Kokkos::HostSpace>(keys.data(), keys.size()), {order.data(), order.size()},
                  work.workspace(), status.columns());
    CHECK(std::count(status.columns().fault, status.columns().fault + 300, Fault::bad_input) == 300);
    CHECK(Values(order.begin(), order.begin() + 7) == Values{0, 1, 2, 3, 4, 5, 6});
  }
}

/// Tiles of two quads a thread, so that more of them than a wave has lanes can run at once.
template <int Threads>
struct TileScan {
  Index tiles;
  Values counts;
  Values offsets = Values(counts.size() + 1);
  std::vector<Total> sums = std::vector<Total>(tiles + 1);
  Row<StatusFields> status{};

  TileScan(Index tile_count, Index limit) : tiles(tile_count), counts(random_values(tiles * 8 * Threads - 5, limit)) {}

  template <TilePass Pass>
  void run(std::size_t teams) {
    const OffsetsJob job{counts.size(), counts.data(), offsets.data(), 0xFFFFFFFF,
                         AnyStatus({&status.fault, &status.needed, &status.quantity}, 1)};
    run_teams<Threads>(teams, 90, ScanTiles<OffsetsJob, 2, Pass>{job, tiles, sums.data()});
  }
  void check() const {
    const Values expected = sums_before(counts);
    CHECK((offsets == expected));
    CHECK((status.fault == Fault::overflow) == (expected.back() == 0xFFFFFFFF));
  }
};

TEST_CASE("Each pass of the tile scan gives a plain running sum, within 32 bits and beyond") {
  for (const Index limit : {1000U, 1U << 24U}) {
    CAPTURE(limit);
    TileScan<2 * wave_width> in_turn(5, limit), in_two(5, limit), looking_back(5, limit);
    in_turn.run<TilePass::in_turn>(1);
    in_turn.check();
    in_two.run<TilePass::sum>(4);
    in_two.run<TilePass::after_sum>(5);
    in_two.check();
    looking_back.run<TilePass::look_back>(5);
    looking_back.check();
  }
}

TEST_CASE("A tile looks back over more running tiles than a wave has lanes") {
  TileScan<wave_width> scan(150, 1000);
  scan.run<TilePass::look_back>(150);
  scan.check();
}

TEST_CASE("The emulation reports a vote that only some lanes reach") {
  const auto half_vote = [](const auto& team, std::size_t /*task*/) {
    if (team.lane() < wave_width / 2) wave_vote(true);
  };
  CHECK_THROWS_AS(run_teams<wave_width>(1, 1, half_vote), std::logic_error);
}

}  // namespace
}  // namespace reko::test
