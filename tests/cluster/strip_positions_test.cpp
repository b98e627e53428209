// SPDX-License-Identifier: Apache-2.0
#include <cmath>
#include <reko/cluster.hpp>

#include "support/catch.hpp"
#include "support/device.hpp"

namespace reko::test {
namespace {

/// At x = 300 mm, with local x along global y and the strips along z.
constexpr Row<StripSensorFields> rectangle{300, 0, 50, 0, 1, 0, 0, 0, 1, 0.08F, 120, 0, 384};

/// On a disk at z = 900 mm, with strips that point at the beam.
Row<StripSensorFields> wedge(float phi, float sense) {
  const float c = std::cos(phi), s = std::sin(phi);
  return {400 * c, 400 * s, 900, -s, c, 0, sense * c, sense * s, 0, 0.12F, 100, sense * 400, 256};
}

TEST_CASE("A rectangle's point and errors follow from its pitch and length") {
  const auto point = global_strip_point(rectangle, local_strip_point(rectangle, 484));
  CHECK(point.x == 300);
  CHECK(point.y == Approx(8));
  CHECK(point.z == 50);
  CHECK(point.var_x == 0);
  CHECK(point.var_y == Approx(0.08 * 0.08 / 12));
  CHECK(point.var_z == Approx(1200));
  CHECK(point.cov_yz == 0);
}

TEST_CASE("A wedge's point lies on its strip, and is uncertain along it, for either sense of y") {
  Random random(1);
  for (int trial = 0; trial < 200; ++trial) {
    const float phi = between(random, -3, 3), barycentre = between(random, 0, 512);
    const auto sensor = wedge(phi, trial % 2 == 0 ? 1 : -1);
    const auto p = global_strip_point(sensor, local_strip_point(sensor, barycentre));
    const double turn = (barycentre - 256) * 0.12 / 400, c = std::cos(phi + turn), s = std::sin(phi + turn);
    const double stretch = 1 / std::pow(std::cos(turn), 2);
    CHECK(std::atan2(p.y, p.x) == Approx(phi + turn).margin(1e-6));
    CHECK(c * c * p.var_x + 2 * c * s * p.cov_xy + s * s * p.var_y == Approx(stretch * 1e4 / 12));
    CHECK(s * s * p.var_x - 2 * c * s * p.cov_xy + c * c * p.var_y == Approx(stretch * 0.12 * 0.12 / 12).margin(2e-4));
    CHECK(p.var_z == 0);
  }
}

TEST_CASE("The Lorentz shift takes back half of the drift, and a track narrows the error") {
  // Charge from the middle of 0.29 mm drifts by 0.145 * -0.025 * 3.8 mm.
  auto sensor = rectangle;
  sensor.centre_strip += lorentz_shift(0.29F, sensor.pitch, 0.025F, 3.8F);
  CHECK(local_strip_point(sensor, 384 - 0.013775F / 0.08F).x == Approx(0).margin(1e-5));
  CHECK(lorentz_shift(0.29F, 0.08F, 0.025F, 3.8F, 0.1F) == Approx(-0.9 * 0.013775 / 0.08));
  CHECK(strip_variance(2, 1) == Approx(std::pow(0.279 - 0.339 * std::exp(-0.9), 2)));
  CHECK(strip_variance(6, 1) == 3);
}

TEST_CASE("The launcher places each cluster on its own sensor, and leaves unused rows alone") {
  Pool pool;
  const std::vector sensors{rectangle, wedge(1, -1)};
  const std::vector<Row<StripClusterFields>> rows{
      {0, 0, 0, 0, 10.5F, 0}, {1, 0, 0, 0, 500, 0}, {0, 0, 0, 0, 700, 0}, {0, 0, 0, 0, 1, 0}};
  const Ragged<StripClusterFields, Memory> clusters{pool.hold<Index>({0, 1, 2, 3, 3}),
                                                    pool.columns<StripClusterFields>(rows)};
  const auto points = pool.columns<StripPointFields>(std::vector<Row<StripPointFields>>(4));
  place_strip_clusters(Exec{}, pool.columns<StripSensorFields>(sensors), clusters, points);
  const auto found = read(points);
  for (std::size_t i = 0; i < 3; ++i) {
    const auto& sensor = sensors[rows[i].module];
    const auto expected = global_strip_point(sensor, local_strip_point(sensor, rows[i].barycentre));
    CHECK(found[i].y == Approx(expected.y));
    CHECK(found[i].var_y == Approx(expected.var_y));
  }
  CHECK(found[3].x == 0);
  CHECK_THROWS(place_strip_clusters(Exec{}, pool.columns<StripSensorFields>(sensors), clusters, points.slice(0, 3)));
  place_strip_clusters(Exec{}, pool.columns<StripSensorFields>({rectangle}), clusters, points);
  CHECK(std::isnan(read(points)[1].x));
}

}  // namespace
}  // namespace reko::test
