// SPDX-License-Identifier: Apache-2.0
#include <cmath>
#include <limits>
#include <reko/math/spline.hpp>
#include <stdexcept>
#include <vector>

#include "support/catch.hpp"
#include "support/device.hpp"

namespace reko::test {
namespace {

/// Through f, and in its second component through -f.
template <class Function>
std::vector<SplineValue<2>> spline_through(const SplineKnots& knots, const Function& f) {
  std::vector<SplineValue<2>> values;
  for (int v = 0; v < knots.v; ++v) {
    for (int u = 0; u < knots.u; ++u) {
      const auto value = static_cast<float>(f(u / (knots.u - 1.0), v / (knots.v - 1.0)));
      values.push_back({{value, -value}});
    }
  }
  return spline_coefficients<2>(knots, values);
}

template <class Function>
double worst_spline_error(const SplineKnots& knots, const Function& f) {
  const auto coefficients = spline_through(knots, f);
  Random random(1);
  double worst = 0;
  for (int i = 0; i < 1000; ++i) {
    const float u = between(random, 0, 1), v = between(random, 0, 1);
    const auto value = spline_at(knots, coefficients.data(), u, v);
    worst = std::max({worst, std::abs(value.components[0] - f(u, v)), std::abs(value.components[1] + f(u, v))});
  }
  return worst;
}

TEST_CASE("A spline is exact for the polynomials that its knots determine") {
  CHECK(worst_spline_error({2, 2}, [](double u, double v) { return 1 + 2 * u - v + 3 * u * v; }) < 3e-6);
  CHECK(worst_spline_error({3, 2}, [](double u, double v) { return u * u * (1 + v) - u; }) < 3e-6);
  for (const SplineKnots knots : {SplineKnots{4, 4}, SplineKnots{5, 9}, SplineKnots{64, 6}}) {
    CHECK(worst_spline_error(knots, [](double u, double v) { return u * u * u * (1 - v * v) + 2 * v * v * v; }) < 3e-6);
  }
}

TEST_CASE("A spline's error falls with the fourth power of its spacing") {
  const auto f = [](double u, double v) { return std::sin(5 * u) * std::exp(-2 * v); };
  const double coarse = worst_spline_error({9, 9}, f), fine = worst_spline_error({17, 17}, f);
  CHECK(coarse < 0.005);
  CHECK(fine < coarse / 12);
}

TEST_CASE("Splines pass through any values, and keep to their edges") {
  Random random(2);
  for (int trial = 0; trial < 20; ++trial) {
    const SplineKnots knots{2 + static_cast<int>(below(random, 9)), 2 + static_cast<int>(below(random, 9))};
    std::vector<SplineValue<1>> values(2 * knots.values());
    for (auto& value : values) value = {{between(random, -1, 1)}};
    const auto coefficients = spline_coefficients<1>(knots, values);
    REQUIRE(coefficients.size() == 2 * knots.coefficients());
    const auto second = [&](float u, float v) {
      return spline_at(knots, &coefficients[knots.coefficients()], u, v).components[0];
    };
    for (int i = 0; i < knots.u * knots.v; ++i) {
      const int u = i % knots.u, v = i / knots.u;
      const float at = second(static_cast<float>(u / (knots.u - 1.0)), static_cast<float>(v / (knots.v - 1.0)));
      CHECK(std::abs(at - values[knots.values() + i].components[0]) < 2e-5F);
    }
    CHECK(second(1e30F, -3) == second(1, 0));
    CHECK(second(std::numeric_limits<float>::quiet_NaN(), 0.5F) == second(0, 0.5F));
  }
}

TEST_CASE("A spline needs whole tables of 2 to 64 knots a side") {
  const std::vector<SplineValue<1>> values(65);
  CHECK_THROWS_AS(spline_coefficients<1>({1, 65}, values), std::invalid_argument);
  CHECK_THROWS_AS(spline_coefficients<1>({2, 2}, values), std::invalid_argument);
}

}  // namespace
}  // namespace reko::test
