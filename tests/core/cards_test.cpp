// SPDX-License-Identifier: Apache-2.0
// What happens on a card with less room than a launch or an allocation wants.
#include <cstddef>
#include <reko/core.hpp>
#include <reko/core/detail/launch.hpp>
#include <vector>

#include "support/catch.hpp"
#include "support/device.hpp"

namespace reko::test {

/// Each team writes the numbers below `count` to 40 kB of shared memory, and then their sum.
struct SumInShared {
  static constexpr const char* label = "test::sum_in_shared";
  static constexpr int count = 10000;
  Index* sums;

  struct Shared {
    Index numbers[count];
  };

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team, std::size_t task, Shared& shared) const {
    for (int i = team.rank(); i < count; i += team.size()) shared.numbers[i] = static_cast<Index>(i);
    team.barrier();
    Index sum = 0;
    for (int i = team.rank(); i < count; i += team.size()) sum += shared.numbers[count - 1 - i];
    sum = team.reduce(sum, detail::Sum{});
    if (team.rank() == 0) sums[task] = sum;
  }
};

inline constexpr detail::Shape more_than_any_card_holds{128, 64};

namespace {

[[maybe_unused]] constexpr std::size_t petabyte = std::size_t{1} << 50U;

TEST_CASE("A multiprocessor holds as many teams as the tightest of its limits allows") {
  constexpr detail::Multiprocessor a5000{1536, 16, 100};
  CHECK(a5000.holds(28, 32, 400) == 16);
  CHECK(a5000.holds(3, 640, 400) == 2);
  CHECK(a5000.holds(10, 128, 19300) == 5);
  CHECK(a5000.holds(2, 256, 400) == 2);
  CHECK(a5000.holds(0, 256, 400) == 0);
}

TEST_CASE("Teams are launched even if their shape wants more of them at once than the card holds") {
  Pool pool;
  const auto sums = pool.junk<Index>(300);
  detail::launch_teams<more_than_any_card_holds>(Exec{}, sums.size(), SumInShared{sums.data()});
  CHECK(read(sums) == std::vector<Index>(300, 49995000));
}

#if defined(KOKKOS_ENABLE_CUDA)
TEST_CASE("A card that refuses a kernel's cap on registers gets its twin for the smallest card") {
  Pool pool;
  const auto sums = pool.junk<Index>(300);
  const detail::TeamClosure<SumInShared, 128, false> closure{{sums.data()}};
  CHECK_THROWS(detail::launch_resident<SumInShared, 128, 8, 8>(Exec{}, 300, closure));
  detail::launch_resident<SumInShared, 128, 8, 1>(Exec{}, 300, closure);
  CHECK(read(sums) == std::vector<Index>(300, 49995000));
}
#endif

#if !defined(__SANITIZE_ADDRESS__)  // which would end the program
TEST_CASE("A block that is too large throws OutOfMemory with its label", "[refusal]") {
  CHECK_THROWS_AS(Block<Memory>("huge", petabyte), OutOfMemory);
  CHECK_THROWS_WITH(Block<Memory>("huge", petabyte), Catch::Matchers::ContainsSubstring("huge"));
  CHECK(Block<Memory>("small", 100).bytes().size() == 100);
}
#endif

#if defined(REKO_DETAIL_GPU)
TEST_CASE("An error that a launch leaves is thrown, and one from before stays with the framework", "[refusal]") {
  const auto exhaust = [] {
    void* memory = nullptr;
    static_cast<void>(REKO_DETAIL_GPU(Malloc)(&memory, petabyte));
  };
  exhaust();  // as an allocator does that tries again
  CHECK_THROWS_AS(detail::throw_if_refused<Exec>("test::kernel", exhaust), OutOfMemory);
  CHECK(REKO_DETAIL_GPU(PeekAtLastError)() == REKO_DETAIL_GPU(Success));

  Pool pool;
  const auto status = pool.status(1);
  const auto of_framework = REKO_DETAIL_GPU(SetDevice)(-1);
  REQUIRE(of_framework != REKO_DETAIL_GPU(Success));
  CHECK_NOTHROW(clear_status(Exec{}, status));
  CHECK(REKO_DETAIL_GPU(GetLastError)() == of_framework);
}
#endif

}  // namespace
}  // namespace reko::test
