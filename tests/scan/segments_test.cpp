// SPDX-License-Identifier: Apache-2.0
#include <algorithm>
#include <cstdint>
#include <limits>
#include <numeric>
#include <reko/scan.hpp>
#include <utility>
#include <vector>

#include "support/catch.hpp"
#include "support/team_calls.hpp"

namespace reko::test {
namespace {

std::vector<Index> offsets_of(const std::vector<Index>& sizes) {
  std::vector<Index> offsets(sizes.size() + 1);
  std::inclusive_scan(sizes.begin(), sizes.end(), offsets.begin() + 1);
  return offsets;
}

// No segments, segments for one wave, and segments for a whole team.
const std::vector<std::vector<Index>> layouts{offsets_of({}),
                                              offsets_of({0, 1, 2, 15, 16, 17, 31, 32, 33, 0, 63, 64, 65, 200}),
                                              offsets_of({255, 0, 256, 257, 1, 1281, 5000})};

std::vector<Index> random_values(Random& random, std::size_t count, std::size_t range) {
  std::vector<Index> values(count);
  for (Index& value : values) value = below(random, range);
  return values;
}

template <class Key>
std::vector<Index> plain_order(const std::vector<Index>& offsets, const std::vector<Key>& keys) {
  std::vector<Index> order(keys.size());
  std::iota(order.begin(), order.end(), 0U);
  for (std::size_t s = 0; s + 1 < offsets.size(); ++s) {
    std::stable_sort(order.begin() + offsets[s], order.begin() + offsets[s + 1],
                     [&](Index a, Index b) { return keys[a] < keys[b]; });
  }
  return order;
}

template <class Key>
std::vector<Index> sorted_order(const std::vector<Index>& offsets, const std::vector<Key>& keys) {
  Pool pool;
  const auto order = pool.junk<Index>(keys.size());
  sort_segments(Exec{}, pool.hold(offsets), pool.hold(keys), order,
                pool.workspace(sort_segments_workspace_bytes(Exec{}, {.rows = keys.size()})),
                pool.status(offsets.size() - 1));
  return read(order);
}

TEST_CASE("Many short segments sort stably, also beside a long one") {
  Random random(21);
  for (const Index longest : {2U, 17U, 100U}) {
    std::vector<Index> offsets{0};
    for (int segment = 0; segment < 700; ++segment)
      offsets.push_back(offsets.back() + (segment == 300 ? 513 : segment == 500 ? 3000 : below(random, longest)));
    const auto keys = random_values(random, offsets.back(), longest == 17 ? 5 : std::size_t{1} << 32U);
    CHECK((sorted_order(offsets, keys) == plain_order(offsets, keys)));
  }
}

TEST_CASE("Short segments of every length sort stably, with keys at both ends of their range") {
  Random random(22);
  for (Index longest = 1; longest <= 512; longest += 1 + longest / 4) {
    CAPTURE(longest);
    std::vector<Index> sizes = random_values(random, 600, longest + 1);
    sizes.resize(5000);  // so that the mean is short, and the first teams have more than they can hold
    sizes.back() = 512;
    for (const std::size_t segments : {1, 40, 600, 5000}) {
      const auto offsets = offsets_of({sizes.data(), sizes.data() + segments});
      auto keys = random_values(random, offsets.back(), 4);
      for (Index& key : keys) key -= 2;
      CHECK((sorted_order(offsets, keys) == plain_order(offsets, keys)));
    }
  }
}

TEST_CASE("A flagged short segment keeps its order, and its neighbours are sorted") {
  Pool pool;
  const auto status = pool.status(3);
  write(Span<Fault, Memory>(status.fault, 3), std::vector{Fault::ok, Fault::too_large, Fault::ok});
  const auto order = pool.junk<Index>(7);
  sort_segments(Exec{}, pool.hold(offsets_of({2, 3, 2})), pool.hold(std::vector{7, 6, 5, 4, 3, 2, 1}), order,
                pool.workspace(sort_segments_workspace_bytes(Exec{}, {.rows = 7})), status);
  CHECK(read(order) == std::vector<Index>{1, 0, 2, 3, 4, 6, 5});
}

TEST_CASE("One falling offset anywhere in a batch flags all of it") {
  using Case = std::pair<std::size_t, std::size_t>;
  for (const auto& [segments, place] :
       {Case{5000, 1}, {5000, 2047}, {5000, 2048}, {5000, 4999}, {512, 1}, {512, 511}, {513, 512}}) {
    std::vector<Index> offsets(segments + 1, 0);
    offsets[place] = 1;
    Pool pool;
    const auto status = pool.status(segments);
    sort_segments(Exec{}, pool.hold(offsets), pool.hold(std::vector{1.0F}), pool.junk<Index>(1),
                  pool.workspace(sort_segments_workspace_bytes(Exec{}, {.rows = 1})), status);
    CHECK((faults(status) == std::vector(segments, Fault::bad_input)));
  }
}

TEST_CASE("Segments sort stably, whether keys are spread, repeated or bunched") {
  Random random(1);
  for (const auto& offsets : layouts) {
    for (const std::size_t range : {std::size_t{1}, std::size_t{3}, std::size_t{500}, std::size_t{1} << 32U}) {
      CAPTURE(offsets.size(), range);
      auto keys = random_values(random, offsets.back(), range);
      CHECK((sorted_order(offsets, keys) == plain_order(offsets, keys)));
      for (std::size_t i = 0; i < keys.size(); i += 100) keys[i] = 0xFFFFFFFF;
      CHECK((sorted_order(offsets, keys) == plain_order(offsets, keys)));
    }
    std::vector<float> floats(offsets.back());
    for (float& key : floats) key = between(random, -1, 1);
    CHECK((sorted_order(offsets, floats) == plain_order(offsets, floats)));
  }
}

TEST_CASE("Signed and floating keys sort by value") {
  constexpr float infinity = std::numeric_limits<float>::infinity();
  const std::vector<float> floats{
      std::numeric_limits<float>::quiet_NaN(), 0.0F, -infinity, -0.0F, infinity, -2, 1e-30F};
  CHECK(sorted_order({0, 7}, floats) == std::vector<Index>{2, 5, 3, 1, 6, 4, 0});
  CHECK(sorted_order<std::int16_t>({0, 4}, {32767, -1, -32768, 0}) == std::vector<Index>{2, 1, 3, 0});
}

TEST_CASE("Binning groups each segment's rows in order") {
  Random random(2);
  for (const auto& offsets : layouts) {
    for (const Index bins : {1U, 7U, 3000U}) {
      CAPTURE(offsets.size(), bins);
      const std::size_t segments = offsets.size() - 1;
      const auto bin_of_row = random_values(random, offsets.back(), bins);
      std::vector<Index> sizes(segments * bins);
      for (std::size_t s = 0; s < segments; ++s) {
        for (Index i = offsets[s]; i < offsets[s + 1]; ++i) ++sizes[s * bins + bin_of_row[i]];
      }
      Pool pool;
      const auto bin_offsets = pool.junk<Index>(sizes.size() + 1);
      const auto order = pool.junk<Index>(offsets.back());
      bin_segments(Exec{}, bins, pool.hold(offsets), pool.hold(bin_of_row), bin_offsets, order,
                   pool.workspace(bin_segments_workspace_bytes(Exec{}, {.rows = order.size()})), pool.status(segments));
      CHECK((read(bin_offsets) == offsets_of(sizes)));
      CHECK((read(order) == plain_order(offsets, bin_of_row)));
    }
  }
}

TEST_CASE("A bin out of range flags its segment alone") {
  Pool pool;
  const auto order = pool.hold<Index>({9, 9, 9, 9});
  const auto status = pool.status(2);
  bin_segments(Exec{}, 2, pool.hold<Index>({0, 2, 4}), pool.hold<Index>({0, 2, 1, 0}), pool.junk<Index>(5), order,
               pool.workspace(bin_segments_workspace_bytes(Exec{}, {.rows = 4})), status);
  CHECK(faults(status) == std::vector{Fault::bad_input, Fault::ok});
  CHECK(explain(read(status)[0]).starts_with("bad_input: row 1 of the segment"));
  CHECK(read(order) == std::vector<Index>{0, 1, 3, 2});
}

TEST_CASE("Sums start again in each segment") {
  Random random(3);
  for (const auto& offsets : layouts) {
    const auto values = random_values(random, offsets.back(), 1000);
    std::vector<Index> sums(values.size());
    std::vector<Index> totals(offsets.size() - 1);
    for (std::size_t s = 0; s < totals.size(); ++s) {
      for (Index i = offsets[s]; i < offsets[s + 1]; ++i) sums[i] = std::exchange(totals[s], totals[s] + values[i]);
    }
    Pool pool;
    const auto in_place = pool.hold(values);
    const auto found_totals = pool.junk<Index>(totals.size());
    sum_segments(Exec{}, pool.hold(offsets), in_place, in_place, found_totals, pool.status(totals.size()));
    CHECK((read(in_place) == sums));
    CHECK(read(found_totals) == totals);
  }
}

TEST_CASE("A sum beyond 32 bits flags its segment, and damaged offsets flag all") {
  Pool pool;
  const auto values = pool.hold<Index>({0xFFFFFFFF, 1, 5, 6});
  const auto totals = pool.junk<Index>(2);
  const auto faults_with = [&](const std::vector<Index>& offsets) {
    const auto status = pool.status(2);
    sum_segments(Exec{}, pool.hold(offsets), values, pool.junk<Index>(4), totals, status);
    return faults(status);
  };
  CHECK(faults_with({0, 2, 4}) == std::vector{Fault::too_large, Fault::ok});
  CHECK(read(totals) == std::vector<Index>{0, 11});
  CHECK(faults_with({0, 3, 2}) == std::vector(2, Fault::bad_input));
  CHECK(faults_with({0, 1, 5}) == std::vector(2, Fault::bad_input));
}

TEST_CASE("Team sums, compaction and sorting work in a user's kernel") {
  Random random(4);
  for (const int threads : team_sizes()) {
    for (const Index count : {0U, 1U, 65U, 1500U}) {
      CAPTURE(threads, count);
      const auto values = random_values(random, count, count == 65 ? 1000 : 5);
      Pool pool;
      const auto sums = pool.hold(values);
      std::vector<Index> expected = offsets_of(values);
      CHECK(run_team(threads, TeamSums{sums}).count == expected.back());
      expected.pop_back();
      CHECK((read(sums) == expected));

      std::vector<Index> odd;
      std::ranges::copy_if(values, std::back_inserter(odd), [](Index value) { return value % 2 == 1; });
      const auto kept = pool.junk<Index>(odd.size());
      CHECK(run_team(threads, TeamKeepOdd{pool.hold(values), kept}).count == odd.size());
      CHECK((read(kept) == odd));

      const auto order = pool.junk<Index>(count);
      const auto work = pool.workspace(team_sort_workspace_bytes(count));
      CHECK(run_team(threads, TeamSort{pool.hold(values), order, work}).fault == Fault::ok);
      CHECK((read(order) == plain_order({0, count}, values)));
      CHECK(run_team(threads, TeamSort{pool.hold(values), order, {work.data(), work.bytes() - 1}}).fault ==
            Fault::too_large);
    }
  }
}

}  // namespace
}  // namespace reko::test
