// SPDX-License-Identifier: Apache-2.0
// Each hardware primitive against its portable twin or a plain loop.
#include <cstdint>
#include <numeric>
#include <reko/core/detail/batch.hpp>
#include <string>
#include <vector>

#include "support/catch.hpp"
#include "support/device.hpp"

namespace reko::test {

/// Writes each value's prefix, its place among the odd ones, then the least, the greatest and the sum.
struct Collectives {
  static constexpr const char* label = "test::collectives";
  int count;
  const Index* values;
  Index* out;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team, std::size_t /*task*/) const {
    Index total = 0;
    int odd = 0;
    Index least = ~Index{0};
    Index most = 0;
    Index bits = 0;
    detail::for_each_in_step(team, count, [&](int i, bool inside) {
      const Index value = inside ? values[i] : 0;
      const Index before = team.prefix(value, total);
      const int place = team.append(value % 2 == 1, odd);
      if (!inside) return;
      out[i] = before;
      out[count + i] = static_cast<Index>(place);
      least = detail::lesser(least, value);
      most = detail::greater(most, value);
      bits |= 1U << (i / 40);
    });
    least = team.reduce(least, detail::Least{});
    most = team.reduce(most, detail::Most{});
    bits = team.reduce(bits, detail::AnyBits{});
    if (team.rank() + 1 != team.size()) return;
    out[2 * count] = least;
    out[2 * count + 1] = most;
    out[2 * count + 2] = total;
    out[2 * count + 3] = bits;
  }

  KOKKOS_FUNCTION Outcome operator()(const Team& member) const {
    (*this)(detail::KokkosTeam<Team>(member), 0);
    return {};
  }
};

struct IsBefore {
  Index answer, count;
  Index* strays;

  KOKKOS_FUNCTION bool operator()(Index i) const {
    *strays += i < count ? 0 : 1;
    return i < answer;
  }
};

/// For each value: the next one with each of its bytes put in, and 7 counted up if it is below the next.
struct WordPrimitives {
  static constexpr const char* label = "test::word_primitives";
  const Index* values;
  Index* out;

  KOKKOS_FUNCTION void operator()(std::size_t i) const {
    for (Index byte = 0; byte < 4; ++byte) out[5 * i + byte] = detail::with_byte(values[i + 1] << 8U, values[i], byte);
    out[5 * i + 4] = detail::count_if_below(7, values[i], values[i + 1]);
  }
};

namespace {

TEST_CASE("A word takes a byte, and a count a comparison, as in plain arithmetic") {
  Random random(1);
  std::vector<Index> values{0, 0, ~Index{0}, ~Index{0}, 1}, expected;
  while (values.size() < 100) values.push_back(static_cast<Index>(random()));
  for (std::size_t i = 0; i + 1 < values.size(); ++i) {
    for (const Index unit : {1U, 1U << 8U, 1U << 16U, 1U << 24U})
      expected.push_back(values[i + 1] * 256 + values[i] / unit % 256);
    expected.push_back(values[i] < values[i + 1] ? 8 : 7);
  }
  Pool pool;
  const auto out = pool.junk<Index>(expected.size());
  detail::launch_range(Exec{}, values.size() - 1, WordPrimitives{pool.hold(values).data(), out.data()});
  CHECK(read(out) == expected);
}

TEST_CASE("Both searches find each place, and ask only about places that exist") {
  for (Index count = 1; count < 100; ++count) {
    Index wrong = 0;
    for (Index answer = 0; answer <= count; ++answer) {
      const IsBefore is_before{answer, count, &wrong};
      const Index by_halves = detail::count_before(count, is_before);
      const Index by_quarters = detail::count_before_by_quarters(count, is_before);
      wrong += by_halves == answer && by_quarters == answer ? 0 : 1;
    }
    CHECK(wrong == 0);
  }
}

TEST_CASE("A quantity has a name") {
  CHECK(std::string(name(Quantity::track_hits)) == "track_hits");
  CHECK(std::string(name(Quantity::vertex_seeds)) == "vertex_seeds");
}

TEST_CASE("Every kind of team gives the same prefixes and reductions") {
  Random random(1);
  for (const int count : {1, 31, 32, 33, 64, 65, 255, 257, 1000}) {
    std::vector<Index> values(count);
    for (Index& value : values) value = below(random, 1000);
    std::vector<Index> expected(2 * count);
    std::exclusive_scan(values.begin(), values.end(), expected.begin(), 0U);
    std::transform_exclusive_scan(values.begin(), values.end(), expected.begin() + count, 0U, std::plus<>{},
                                  [](Index value) { return value % 2; });
    expected.insert(expected.end(),
                    {std::ranges::min(values), std::ranges::max(values), expected[count - 1] + values.back()});
    expected.push_back((2U << ((count - 1) / 40)) - 1);

    const auto result = [&](const auto& launch) {
      Pool pool;
      const auto out = pool.junk<Index>(expected.size());
      launch(Collectives{count, pool.hold(values).data(), out.data()});
      return read(out);
    };
    using Traits = detail::Traits<Exec>;
    CHECK(result([](const auto& k) { detail::launch_teams<Traits::short_segment>(Exec{}, 1, k); }) == expected);
    CHECK(result([](const auto& k) { detail::launch_teams<Traits::long_segment>(Exec{}, 1, k); }) == expected);
    for (const int threads : team_sizes()) CHECK(result([&](const auto& k) { run_team(threads, k); }) == expected);
  }
}

template <int W>
void check_packs() {
  using namespace detail;
  Random random(W);
  for (int trial = 0; trial < 200; ++trial) {
    const int count = 1 + trial % W;
    std::vector<Index> values(count);
    for (Index& value : values) value = below(random, 200);
    const std::vector<std::uint8_t> bytes(values.begin(), values.end());
    const std::vector<std::uint16_t> shorts(values.begin(), values.end());

    const Words<W> pack = load<W>(values.data(), count);
    REQUIRE(across_lanes<Index, W>(pack, Sum{}) == std::accumulate(values.begin(), values.end(), 0U));
    REQUIRE(across_lanes<Index, W>(pack, Most{}) == std::ranges::max(values));
    REQUIRE_FALSE(any_lane(load_widened<W>(bytes.data(), count) != pack));
    REQUIRE_FALSE(any_lane(load_widened<W>(shorts.data(), count) != pack));

    std::vector<Index> stored(count);
    std::vector<std::uint8_t> stored_bytes(count);
    std::vector<std::uint16_t> stored_shorts(count);
    store<W>(stored.data(), pack, count);
    store_narrowed<W>(stored_bytes.data(), pack, count);
    store_narrowed<W>(stored_shorts.data(), pack, count);
    REQUIRE((stored == values && stored_bytes == bytes && stored_shorts == shorts));

    const Words<W> shifted = load_clamped<W>(values.data(), -1, count);
    for (int i = 0; i < W; ++i) REQUIRE(lane(shifted, i) == values[std::clamp(i - 1, 0, count - 1)]);

    std::vector<Index> odd;
    std::ranges::copy_if(values, std::back_inserter(odd), [](Index value) { return value % 2 == 1; });
    std::vector<Index> kept(odd.size() + 1, 1000);
    store_where<W>(kept.data(), pack, pack % 2 == 1);
    odd.push_back(1000);
    REQUIRE(kept == odd);
  }
}

TEST_CASE("Packs of every width act as plain loops") {
  check_packs<1>();
  check_packs<std::min(detail::host_lanes, 4)>();
  check_packs<std::min(detail::host_lanes, 8)>();
  check_packs<detail::host_lanes>();
}

TEST_CASE("Allotting flags the events that do not fit, and no others") {
  Pool pool;
  const auto status = pool.status(5);
  const auto first = pool.junk<Index>(6);
  const auto second = pool.junk<Index>(6);
  detail::allot(
      Exec{}, status,
      detail::Allotment{pool.hold<Index>({4, 0xFFFFFFFF, 3, 2, 3}).data(), first.data(), 10, Quantity::tracks},
      detail::Allotment{pool.hold<Index>({1, 0, 1, 9, 1}).data(), second.data(), 10, Quantity::track_hits});
  CHECK(faults(status) == std::vector{Fault::ok, Fault::overflow, Fault::ok, Fault::overflow, Fault::ok});
  CHECK(read(status)[1].needed == 0xFFFFFFFF);
  CHECK(read(status)[3].needed == 9);
  CHECK(read(status)[1].quantity == Quantity::tracks);
  CHECK(read(status)[3].quantity == Quantity::track_hits);
  CHECK(read(first) == std::vector<Index>{0, 4, 4, 7, 7, 10});
  CHECK(read(second) == std::vector<Index>{0, 1, 1, 2, 2, 3});
}

}  // namespace
}  // namespace reko::test
