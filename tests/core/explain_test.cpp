// SPDX-License-Identifier: Apache-2.0
#include <cmath>
#include <reko/core.hpp>
#include <reko/find.hpp>
#include <set>
#include <string>
#include <vector>

#include "support/catch.hpp"
#include "support/device.hpp"

namespace reko::test {
namespace {

using Catch::Matchers::ContainsSubstring;

TEST_CASE("A bad hit is explained with its row and its cause") {
  Random random(3);
  constexpr Index layers = 5;
  std::vector<std::vector<Row<HitFields>>> events;
  std::vector<std::string> wanted;
  for (const Index size : {1, 31, 33, 700, 5000}) {
    for (const bool is_layer : {false, true}) {
      auto& hits = events.emplace_back();
      for (Index i = 0; i < size; ++i)
        hits.push_back({between(random, -9, 9), 1, 2, static_cast<std::uint16_t>(i % layers), i});
      const auto row = static_cast<Index>(below(random, size));
      hits.back().z = std::nanf("");
      hits[row] = {is_layer ? 1 : INFINITY, 1, 2, static_cast<std::uint16_t>(is_layer ? layers : 0), row};
      wanted.push_back("bad_input: hit " + std::to_string(row) + " of the event has a " +
                       (is_layer ? "layer" : "coordinate"));
    }
  }
  Pool pool;
  const auto hits = pool.ragged<HitFields>(events);
  const Limits limits{.events = events.size(), .rows = hits.rows.size()};
  const auto sorted = pool.ragged<SortedHitFields>(limits.events * layers, limits.rows);
  const auto workspace = pool.workspace(sort_by_phi_workspace_bytes(Exec{}, limits));
  const auto status = pool.columns<StatusFields>(limits.events);
  clear_status(Exec{}, status);
  sort_by_phi(Exec{}, layers, hits, sorted, workspace, status);
  const auto found = read(status);
  for (std::size_t event = 0; event < events.size(); ++event)
    CHECK_THAT(explain(found[event]), ContainsSubstring(wanted[event]));

  clear_status(Exec{}, status);
  sort_by_phi(Exec{}, layers, {pool.hold<Index>({0, 1, 2, 3, 2, 4, 3, 5, 6, 7, 8}), hits.rows}, sorted, workspace,
              status);
  for (const auto& row : read(status)) CHECK_THAT(explain(row), ContainsSubstring("the offsets of event 3 fall"));
}

TEST_CASE("Each status has words of its own, and one that no kernel wrote points to clear_status") {
  std::set<std::string> texts;
  for (auto code = static_cast<int>(Flaw::event_offsets); code <= static_cast<int>(Flaw::arguments); ++code) {
    const std::string text = explain(detail::bad_input(static_cast<Flaw>(code), 7));
    CHECK_THAT(text, !ContainsSubstring("clear_status"));
    CHECK(texts.insert(text).second);
  }
  CHECK(explain(Outcome{}) == "ok");
  CHECK_THAT(explain(Outcome{Fault::overflow, 3, Quantity::tracks}), ContainsSubstring("needs 3 tracks"));
  CHECK_THAT(explain(Outcome{Fault::bad_input, 0x01010101, Quantity::pixel_blocks}),
             ContainsSubstring("was clear_status called"));
  CHECK_THAT(explain(Outcome{static_cast<Fault>(0xAB)}), ContainsSubstring("was clear_status called"));
}

}  // namespace
}  // namespace reko::test
