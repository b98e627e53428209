// SPDX-License-Identifier: Apache-2.0
#include <cmath>
#include <stdexcept>

#include <reko/vertex/compute_track_features.hpp>

#include "support/catch.hpp"
#include "vertex/plain_vertices.hpp"
#include "vertex/vertex_support.hpp"

namespace reko::test {
namespace {

std::vector<Row<TrackFeatureFields>> launched_features(const BeamLine& beam, const LineRows& tracks) {
  Pool pool;
  const auto features = pool.columns<TrackFeatureFields>(tracks.size());
  compute_track_features(Exec{}, {beam}, pool.ragged<LineStateFields>({{}, tracks}), features);
  return read(features);
}

TEST_CASE("Track features match a worked example") {
  const auto own = track_features({}, {0.03F, 0.01F, 12, 0.06F, 0.08F, 0.0016F, 0, 0, 0, 2, 0, FitStatus::ok});
  CHECK(all_within(std::vector{own.x, own.y, own.z}, std::vector{0.0144, -0.0108, 11.74}, 1e-6));
  CHECK(all_within(std::vector{own.a, own.b}, std::vector{622.79455, 621.07921}, 3e-4));
  CHECK(all_within(std::vector{own.c, own.d, own.e, own.f}, std::vector{12.376238, -2.9405941, -36.757426, -49.009901},
                   2e-5));
}

TEST_CASE("Track features are the inverse of the error ellipsoid, seen from any beam and from any z") {
  Random random(1);
  const BeamLine beam{0.8F, -0.3F, 2e-4F, -1e-4F};
  LineRows at_beam, given;
  for (int i = 0; i < 1001; ++i) {
    add_collision(random, at_beam, 1, between(random, -100, 300), between(random, -0.2F, 0.2F));
    LineRow far = at_beam.back();
    const float step = between(random, -30, 30);
    far.x += far.tx * step;
    far.y += far.ty * step;
    far.z += step;
    far.var_slope = 1e-6F;
    far.cov_position_slope = step * far.var_slope;
    far.var_position += step * far.cov_position_slope;
    given.push_back(moved_with_beam(far, beam.x, beam.y, beam.tx, beam.ty));
  }
  const auto features = launched_features(beam, given);
  int selected = 0;
  for (std::size_t i = 0; i < given.size(); ++i) {
    CAPTURE(i);
    const LineRow& t = at_beam[i];
    const auto m = plain::ellipsoid(t.tx, t.ty, t.var_position);
    const bool wanted = m[2][2] > 0.25 && t.x * t.x * m[0][0] < 16 && t.y * t.y * m[1][1] < 16;
    selected += wanted ? 1 : 0;
    for (const auto& own : {features[i], track_features({beam}, given[i])}) {
      REQUIRE(std::isnan(own.z) == !wanted);
      if (!wanted) continue;
      REQUIRE(all_within(std::vector{own.x, own.y, own.z}, std::vector{t.x, t.y, t.z}, 1e-4));
      REQUIRE(all_within(std::vector{own.a, own.b, own.d, own.e, own.f},
                         std::vector{m[0][0], m[1][1], m[0][1], m[0][2], m[1][2]}, 2e-6 * m[0][0]));
      REQUIRE(own.c == Approx(m[2][2]).epsilon(1e-5));
    }
  }
  CHECK(selected > 600);
  CHECK(selected < 970);
}

TEST_CASE("A track that cannot be used has a z of NaN, and finite features") {
  const LineRow valid = track_through(0.01, 0, 5, 0.1F, 0.05F, 0.04F);
  LineRows tracks = unusable_tracks(valid);
  tracks.push_back(valid);
  tracks.back().tx = tracks.back().ty = 0;
  tracks.push_back(track_through(0, 1001, 5, 0.1F, 0, 300));
  tracks.back().tx = 900;  // passes the three cuts, so that only its distance counts
  for (const auto& own : launched_features({}, tracks)) {
    CHECK(std::isnan(own.z));
    CHECK(all_within(std::vector{own.x, own.y, own.a, own.b, own.c, own.d, own.e, own.f}, std::vector<float>(8), 0));
  }
  CHECK(launched_features({}, {valid})[0].z == Approx(valid.z));
}

TEST_CASE("A precise track that is parallel to the beam is taken at z = 0, with an ellipsoid of limited length") {
  const auto own = track_features({}, {1e-4F, 0, 77, 0, 0, 1e-8F, 0, 0, 0, 2, 0, FitStatus::ok});
  CHECK(own.z == 0);
  CHECK(own.c == Approx(1e8 / 2048 / 2048));
}

TEST_CASE("Features are given as if the grid had not been moved") {
  CHECK(track_features({.grid_start = -200}, track_through(0, 0, -150, 0.1F, 0, 0.04F)).z == -50);
}

TEST_CASE("A track in the gas target has the features of one whose lengths are all smaller") {
  const auto own = track_features({.gas = {-300, 4}}, track_through(0, 0.2, -500, 0.04F, 0, 0.16F));
  const auto small = track_features({.gas = {.scale = 1}}, track_through(0, 0.05, -350, 0.04F, 0, 0.04F));
  CHECK(all_within(std::vector{own.z, own.y, own.a, own.c, own.e},
                   std::vector{-350.0F, small.y, small.a, small.c, small.e}, 1e-3));
}

TEST_CASE("compute_track_features stays within the tracks and the columns") {
  Pool pool;
  const auto rows = pool.columns<LineStateFields>(LineRows(21, track_through(0, 0, 5, 0.1F, 0, 0.04F)));
  for (const Index count : {0U, 9U, 21U, 4000000000U}) {
    const auto features = pool.columns<TrackFeatureFields>(std::vector<Row<TrackFeatureFields>>(21));
    compute_track_features(Exec{}, {}, {pool.hold<Index>({0, count}), rows}, features);
    CHECK(std::ranges::count(read(features), 5.0F, &Row<TrackFeatureFields>::z) == std::min(count, 21U));
  }
  compute_track_features(Exec{}, {}, pool.ragged<LineStateFields>({}), {});

  const Ragged<LineStateFields, Memory> tracks{pool.hold<Index>({0, 21}), rows};
  CHECK_THROWS_AS(compute_track_features(Exec{}, {}, tracks, pool.columns<TrackFeatureFields>(20)),
                  std::invalid_argument);
  CHECK_THROWS_AS(
      compute_track_features(Exec{}, {.beam = {.tx = nan_float}}, tracks, pool.columns<TrackFeatureFields>(21)),
      std::invalid_argument);
}

}  // namespace
}  // namespace reko::test
