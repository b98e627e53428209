// SPDX-License-Identifier: Apache-2.0
#include <numbers>
#include <reko/find/layer_geometry.hpp>
#include <reko/kalman/frame_hits.hpp>
#include <reko/triplet/triplet_tracks.hpp>
#include <type_traits>

#include "support/catch.hpp"
#include "support/device.hpp"

namespace reko::test {
namespace {

template <class Hits>
concept GivesPositions = requires(Hits hits) {
  positions_of(hits);
};

template <template <template <class> class> class Fields>
constexpr bool passes_for_global =
    GivesPositions<Ragged<Fields, Memory>> || GivesPositions<ConstRagged<Fields, Memory>> ||
    std::is_convertible_v<Ragged<Fields, Memory>, ConstRagged<TrackHitFields, Memory>> ||
    std::is_convertible_v<Ragged<Fields, Memory>, ConstRagged<HitFields, Memory>> ||
    std::is_convertible_v<Row<Fields>, Row<HitFields>>;

TEST_CASE("Hits in a frame of their own do not pass for global ones") {
  STATIC_REQUIRE(passes_for_global<TrackHitFields>);
  STATIC_REQUIRE(passes_for_global<HitFields>);
  STATIC_REQUIRE(!passes_for_global<FrameHitFields>);
  STATIC_REQUIRE(!passes_for_global<LayerHitFields>);
  const auto hit = to_global({100, 10, 7, std::numbers::pi_v<float> / 2, 0, 0}, 5);
  CHECK((hit.x == Approx(-10) && hit.y == Approx(100) && hit.z == 7 && hit.id == 5));
}

}  // namespace
}  // namespace reko::test
