// SPDX-License-Identifier: Apache-2.0
#include "silicon/settings.hpp"
#include "support/contracts.hpp"
#include "support/toys/silicon/layouts.hpp"
#include "support/toys/silicon/simulation.hpp"

namespace silicon::test {
namespace {

struct Collisions {
  Detector detector = built_in_layout("compact");
  std::vector<Hits> events{};
  Hits empty{};
  std::vector<reko::Quantity> outputs{reko::Quantity::tracks};

  [[nodiscard]] auto make(common::Stream& stream) const { return make_reconstructor(stream, {}, detector); }
  static bool same(const EventResult& a, const EventResult& b) {
    const auto same_perigee = [](const std::optional<Perigee>& x, const std::optional<Perigee>& y) {
      return x && y ? x->values == y->values && x->errors == y->errors : !x && !y;
    };
    return a.status == b.status && a.hit_offsets == b.hit_offsets && a.hits == b.hits && a.fits.chi2 == b.fits.chi2 &&
           std::ranges::equal(a.perigees, b.perigees, same_perigee) && a.vertices.x == b.vertices.x &&
           a.vertices.z == b.vertices.z;
  }
  static reko::test::Capacities used(const std::vector<EventResult>& results) {
    reko::test::Capacities total;
    for (const EventResult& result : results) total[reko::Quantity::tracks] += result.tracks();
    return total;
  }
};

TEST_CASE("The silicon pipeline keeps the contracts", "[silicon]") {
  static const Collisions collisions = [] {
    Collisions own;
    const Simulation simulation(own.detector, {.pile_up = 2}, 3);
    for (std::uint32_t i = 0; own.events.size() < 9; ++i) {
      if (Hits hits = simulation.event(i).data; hits.size() > 100) own.events.push_back(std::move(hits));
    }
    return own;
  }();
  reko::test::check_contracts(collisions);
}

}  // namespace
}  // namespace silicon::test
