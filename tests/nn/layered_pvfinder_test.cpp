// SPDX-License-Identifier: Apache-2.0
#include "nn/layered_pvfinder.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "nn/models.hpp"
#include "nn/vectors.hpp"
#include "support/catch.hpp"

namespace reko::test {
namespace {

TEST_CASE("PVFinder, layer by layer, equals PyTorch") {
  for (const ModelShape& shape : stored_models) {
    CAPTURE(shape.channels);
    const auto histogram = layered_pvfinder(seeded_model(shape.channels, shape.latent, shape.join), {stored_tracks()});
    CHECK(relative_error(histogram, stored_histogram(shape)) < 1e-4);
    // Both tails of the softplus are in the comparison.
    CHECK(std::ranges::min(histogram) < 0.001 * std::exp(-10));
    CHECK(std::ranges::max(histogram) > 0.001 * 10);
  }
}

TEST_CASE("PVFinder, layer by layer, takes no events, no tracks and no usable tracks") {
  const auto model = seeded_model(3, 2, nn::Join::concatenate);
  CHECK(layered_pvfinder(model, {}).empty());

  auto unusable = stored_tracks();
  for (auto& track : unusable) track.z = std::numeric_limits<float>::quiet_NaN();
  const auto of_zeros = layered_unet(model, std::vector<float>(2 * PvGrid::interval_bins));
  std::vector<float> expected;
  for (int i = 0; i < PvGrid::intervals; ++i) expected.insert(expected.end(), of_zeros.begin(), of_zeros.end());
  CHECK(std::ranges::min(of_zeros) > 0);
  CHECK(layered_pvfinder(model, Segments<TrackFeatureFields>(1)) == expected);
  CHECK(layered_pvfinder(model, {unusable}) == expected);
}

TEST_CASE("An event's layered histogram ignores its batch, and to rounding the order of its tracks") {
  const auto model = seeded_model(3, 2, nn::Join::add);
  const auto tracks = stored_tracks();
  auto shuffled = tracks;
  std::ranges::shuffle(shuffled, Random(4));
  const auto alone = layered_pvfinder(model, {tracks});
  const auto both = layered_pvfinder(model, {shuffled, tracks});
  const auto second = both.begin() + PvGrid::bins;
  CHECK(std::vector<float>(second, both.end()) == alone);
  CHECK(relative_error({both.begin(), second}, alone) < 1e-4);
}

TEST_CASE("A NaN feature spoils its own interval, visibly, and no other") {
  const auto model = seeded_model(3, 2, nn::Join::none);
  auto track = stored_tracks().front();
  track.z = 5;  // only in interval 10
  track.c = std::numeric_limits<float>::quiet_NaN();
  const auto histogram = layered_pvfinder(model, {{track}});
  const auto is_nan = [](float value) { return std::isnan(value); };
  CHECK(std::all_of(&histogram[1000], &histogram[1100], is_nan));
  CHECK(std::ranges::count_if(histogram, is_nan) == 100);
}

}  // namespace
}  // namespace reko::test
