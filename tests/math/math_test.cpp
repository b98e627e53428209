// SPDX-License-Identifier: Apache-2.0
#include <array>
#include <cmath>
#include <limits>
#include <reko/core/detail/pack_memory.hpp>
#include <reko/math.hpp>
#include <type_traits>
#include <vector>

#include "support/catch.hpp"
#include "support/device.hpp"

namespace reko::test {
namespace {

template <class Body, class In, class Out>
struct Map {
  const In* in;
  Out* out;

  KOKKOS_FUNCTION void operator()(std::size_t i) const { out[i] = Body{}(in[i]); }
};

/// Body{}(input) for each input, in a kernel.
template <class Body, class In>
auto in_kernel(const std::vector<In>& inputs) {
  using Out = decltype(Body{}(inputs[0]));
  Pool pool;
  const auto outputs = pool.junk<Out>(inputs.size());
  Kokkos::parallel_for(inputs.size(), Map<Body, In, Out>{pool.hold(inputs).data(), outputs.data()});
  return read(outputs);
}

/// To the plane x of a frame that is `angle` further.
template <class Real>
struct Move {
  Helix<Real> from;
  Real angle, x, bz;
};
struct Step {
  template <class Real>
  KOKKOS_FUNCTION HelixStep<Real> operator()(const Move<Real>& m) const {
    return step_to(m.from, Kokkos::cos(m.angle), Kokkos::sin(m.angle), m.x, m.bz);
  }
};
struct Rotate {
  template <class Real>
  KOKKOS_FUNCTION HelixStep<Real> operator()(const Move<Real>& m) const {
    return rotate_frame(m.from, Kokkos::cos(m.angle), Kokkos::sin(m.angle), m.bz);
  }
};
struct ToBeam {
  template <class Real>
  KOKKOS_FUNCTION BeamApproach<Real> operator()(const Move<Real>& m) const {
    return nearest_to_beam(m.from, m.angle, m.bz);
  }
};

struct Flight {
  Move<double> move;
  Helix<double> end;
  double path;
};

/// Runge-Kutta over a path in the xy plane. The end is given in a frame in which its phi is `end_phi`.
Flight fly(const Helix<double>& from, double bz, double path, double end_phi) {
  constexpr int pieces = 400;
  const double k = -0.299792458e-3 * bz * from.q_over_pt, h = path / pieces;
  double x = from.x, y = from.y, phi = std::asin(from.sin_phi);
  for (int i = 0; i < pieces; ++i, phi += k * h) {
    x += h / 6 * (std::cos(phi) + 4 * std::cos(phi + k * h / 2) + std::cos(phi + k * h));
    y += h / 6 * (std::sin(phi) + 4 * std::sin(phi + k * h / 2) + std::sin(phi + k * h));
  }
  const double angle = phi - end_phi, cos = std::cos(angle), sin = std::sin(angle);
  const Helix<double> end{x * cos + y * sin, y * cos - x * sin, from.z + from.tan_dip * path,
                          std::sin(end_phi), from.tan_dip,      from.q_over_pt};
  return {{from, angle, end.x, bz}, end, path};
}

/// Short and long, both ways, by up to 2.7 radians, with curvatures down to none.
std::vector<Flight> flights() {
  Random random(1);
  std::vector<Flight> made;
  for (int i = 0; i < 600; ++i) {
    const double q = between(random, -30, 30) * std::array{1., 1., 0.1, 1e-4, 0.}[i % 5];
    const Helix<double> from{between(random, 100, 2000),   between(random, -300, 300), between(random, -900, 900),
                             between(random, -0.9F, 0.9F), between(random, -2, 2),     q};
    const double path = between(random, -1, 1) * (i % 3 == 0 ? 10 : 600);
    made.push_back(fly(from, i % 2 == 0 ? 0.5 : -0.5, path, between(random, -1.2F, 1.2F)));
  }
  return made;
}

template <class Real>
std::vector<Move<Real>> moves_of(const std::vector<Flight>& all) {
  const auto r = [](double value) { return static_cast<Real>(value); };
  std::vector<Move<Real>> moves;
  for (const auto& [m, end, path] : all) {
    const Helix<double>& h = m.from;
    moves.push_back(
        {{r(h.x), r(h.y), r(h.z), r(h.sin_phi), r(h.tan_dip), r(h.q_over_pt)}, r(m.angle), r(m.x), r(m.bz)});
  }
  return moves;
}

double& parameter(Helix<double>& h, int i) { return *std::array{&h.y, &h.z, &h.sin_phi, &h.tan_dip, &h.q_over_pt}[i]; }

template <class Real>
Matrix<Real, 5> dense(const HelixJacobian<Real>& f) {
  return {{f.y_y,   0, f.y_sin,   0,       f.y_q,    //
           f.z_y,   1, f.z_sin,   f.z_tan, f.z_q,    //
           f.sin_y, 0, f.sin_sin, 0,       f.sin_q,  //
           0,       0, 0,         1,       0,        //
           0,       0, 0,         0,       1}};
}

/// The largest difference between Jacobians and the central differences of the moves.
double jacobian_error(const std::vector<Move<double>>& moves, const std::vector<HelixStep<double>>& steps) {
  double worst = 0;
  for (int j = 0; j < 5; ++j) {
    const double h = std::array{1e-4, 1e-4, 1e-6, 1e-5, 1e-5}[j];
    auto above = moves, below = moves;
    for (auto& m : above) parameter(m.from, j) += h;
    for (auto& m : below) parameter(m.from, j) -= h;
    auto high = in_kernel<Step>(above), low = in_kernel<Step>(below);
    for (std::size_t n = 0; n < moves.size(); ++n) {
      for (int i = 0; i < 5; ++i) {
        const double slope = (parameter(high[n].helix, i) - parameter(low[n].helix, i)) / (2 * h);
        const double error = std::abs(dense(steps[n].jacobian)(i, j) - slope) / (1 + std::abs(slope));
        worst = error <= worst ? worst : error;
      }
    }
  }
  return worst;
}

TEMPLATE_TEST_CASE("a step and a rotation give known values", "[math]", float, double) {
  using Real = TestType;
  const auto near = [](double value) { return Approx(value).epsilon(3e-6).margin(2e-7); };
  const Helix<Real> from{1000, 10, 100, static_cast<Real>(0.3), 0.5F, 2};
  const auto step = in_kernel<Step, Move<Real>>({{from, 0, 1200, -0.5F}})[0];
  CHECK(step.helix.y == near(79.951334));
  CHECK(step.helix.z == near(205.957883));
  CHECK(step.helix.sin_phi == near(0.3599585));
  CHECK(step.jacobian.y_sin == near(237.948784));
  CHECK(step.jacobian.y_q == near(3.606403));
  CHECK(step.jacobian.sin_q == near(0.0299792));
  CHECK(step.jacobian.z_tan == near(211.915766));
  CHECK(step.jacobian.z_sin == near(39.298721));
  CHECK(step.jacobian.z_q == near(0.613446));

  const auto turned =
      in_kernel<Rotate, Move<Real>>({{from, static_cast<Real>(0.349065850), 0, -0.5F}, {from, 2, 0, 1}});
  CHECK(turned[0].helix.x == near(943.112822));
  CHECK(turned[0].helix.y == near(-332.623217));
  CHECK(turned[0].helix.sin_phi == near(-0.0443586));
  CHECK(turned[0].ok);
  CHECK(!turned[1].ok);

  const Real nan = std::numeric_limits<Real>::quiet_NaN();
  // It turns before the plane; it flies straight away from it; the plane is not finite.
  for (const auto& refused :
       in_kernel<Step, Move<Real>>({{from, 0, 4000, -0.5F}, {from, 3, 0, 0}, {from, 0, nan, 1}})) {
    CHECK(!refused.ok);
  }
}

TEMPLATE_TEST_CASE("a step to any plane equals Runge-Kutta", "[math]", float, double) {
  const double tolerance = std::is_same_v<TestType, float> ? 1e-2 : 1e-8;
  const auto all = flights();
  const auto steps = in_kernel<Step>(moves_of<TestType>(all));
  int backwards = 0;
  for (std::size_t i = 0; i < all.size(); ++i) {
    REQUIRE(steps[i].ok);
    REQUIRE(std::abs(steps[i].helix.y - all[i].end.y) < tolerance);
    REQUIRE(std::abs(steps[i].helix.z - all[i].end.z) < tolerance);
    REQUIRE(std::abs(steps[i].path - all[i].path) < tolerance);
    REQUIRE(std::abs(steps[i].helix.sin_phi - all[i].end.sin_phi) < tolerance / 1000);
    backwards += steps[i].jacobian.sin_sin < 0 ? 1 : 0;
  }
  CHECK(backwards > 10);
}

TEST_CASE("the Jacobians equal finite differences", "[math]") {
  const auto all = flights();
  auto moves = moves_of<double>(all);
  const auto steps = in_kernel<Step>(moves);
  CHECK(jacobian_error(moves, steps) < 1e-6);

  const auto singles = in_kernel<Step>(moves_of<float>(all));
  for (std::size_t n = 0; n < all.size(); ++n) {
    const auto single = dense(singles[n].jacobian);
    const auto exact = dense(steps[n].jacobian);
    for (int i = 0; i < 15; ++i) REQUIRE(single.elements[i] == Approx(exact.elements[i]).epsilon(1e-3).margin(0.01));
  }

  for (std::size_t n = 0; n < moves.size(); ++n) moves[n].angle = n % 2 == 0 ? 0.35 : -0.2;
  const auto turned = in_kernel<Rotate>(moves);
  for (std::size_t n = 0; n < moves.size(); ++n) moves[n].x = turned[n].helix.x;
  CHECK(jacobian_error(moves, turned) < 1e-6);
}

TEMPLATE_TEST_CASE("nearest_to_beam finds where a track began", "[math]", float, double) {
  Random random(2);
  std::vector<Flight> all;
  for (int i = 0; i < 200; ++i) {
    const double q = i % 4 == 0 ? 0 : between(random, -15, 15);
    all.push_back(fly({0, between(random, -50, 50), 7, 0, 0.5, q}, i % 5 == 0 ? 0 : 0.5, between(random, -1200, 1200),
                      between(random, -1, 1)));
  }
  constexpr double azimuth = 2.5;
  auto ends = all;
  for (Flight& f : ends) f.move = {f.end, f.move.angle + azimuth, 0, f.move.bz};
  const auto found = in_kernel<ToBeam>(moves_of<TestType>(ends));
  for (std::size_t i = 0; i < all.size(); ++i) {
    REQUIRE(found[i].x == Approx(-all[i].move.from.y * std::sin(azimuth)).margin(5e-3));
    REQUIRE(found[i].y == Approx(all[i].move.from.y * std::cos(azimuth)).margin(5e-3));
    REQUIRE(found[i].z == Approx(7).margin(5e-3));
    REQUIRE(found[i].path == Approx(-all[i].path).margin(5e-3));
    REQUIRE(found[i].cos_phi == Approx(std::cos(azimuth)).margin(1e-5));
    REQUIRE(found[i].sin_phi == Approx(std::sin(azimuth)).margin(1e-5));
  }
}

struct Judge {
  struct Verdict {
    bool positive;
    float chi2, var_of_sum;
  };
  KOKKOS_FUNCTION Verdict operator()(const Symmetric<float, 3>& c) const {
    return {is_positive(c), chi2(c, {14.F, 21.F, 26.F}), similarity(Matrix<float, 1, 3>{{1, 1, 1}}, c)(0, 0)};
  }
};

TEST_CASE("symmetric matrices are tested, inverted and transformed", "[math]") {
  const float infinity = std::numeric_limits<float>::infinity();
  const auto verdicts = in_kernel<Judge, Symmetric<float, 3>>({{{4, 2, 5, 2, 3, 6}},  // takes (1, 2, 3) to (14, 21, 26)
                                                               {{1, 0.9F, 1, 0.9F, -0.9F, 1}},
                                                               {{1, 1, 1, 0, 0, 1}},
                                                               {{-1, 0, 1, 0, 0, 1}},
                                                               {{1, 0, 1, 0, std::nanf(""), 1}}});
  CHECK(verdicts[0].positive);
  CHECK(verdicts[0].chi2 == Approx(14 + 2 * 21 + 3 * 26));
  CHECK(verdicts[0].var_of_sum == 29);
  for (std::size_t i = 1; i < verdicts.size(); ++i) {
    CHECK(!verdicts[i].positive);
    CHECK(verdicts[i].chi2 == infinity);
  }

  Random random(3);
  Symmetric<double, 5> c{};
  for (double& element : c.elements) element = between(random, -1, 1);
  const HelixJacobian<double> f{2, 3, 5, 7, 11, 13, 17, 19, 23, 29};
  const auto sum = similarity(f, c) + c, wanted = similarity(dense(f), c);
  for (int i = 0; i < 15; ++i) CHECK(sum.elements[i] - c.elements[i] == Approx(wanted.elements[i]));
}

TEST_CASE("fields and material give known values", "[math]") {
  const PolynomialField field{.bx = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10}, .by = {0, 1}, .bz = {0, 0, 1}};
  CHECK(field(2., 3., 5.).x == 1 + 4 + 9 + 20 + 20 + 36 + 70 + 72 + 135 + 250);
  const auto turned = field_in_frame(field, 0., 1., 3., -2., 5.);  // the same point, from a frame at 90 degrees
  CHECK(turned.x == 2);
  CHECK(turned.y == -617);
  CHECK(turned.z == 3);

  // A pion in a metre of neon, below and above beta gamma = 3.5.
  const UniformMaterial neon{.radiation_length = 288120, .density = 1.025e-3F};
  CHECK(neon(1000.F, 25.F).scattering == Approx(2.5652e-5).epsilon(1e-3));
  CHECK(neon(1000.F, 25.F).momentum_loss == Approx(1.2462e-3).epsilon(1e-3));
  CHECK(neon(1000., 1.).momentum_loss == Approx(1.7703e-4).epsilon(1e-3));
  CHECK(neon(1000.F, 0.F).momentum_loss == 0);
  CHECK(neon(1e6F, 2500.F).momentum_loss == 0.3F);
}

struct Elementary {
  template <class Real>
  KOKKOS_FUNCTION Matrix<Real, 1, 4> operator()(Real angle) const {
    const auto turn = detail::turn_by(angle);
    return {{turn.cos, turn.sin, detail::angle_of(angle - 1, 3 - angle * angle / 4),
             detail::logarithm(angle * angle * angle * angle + 1e-9F)}};
  }
};

TEST_CASE("the elementary functions equal the standard ones, in every lane", "[math]") {
  std::vector<float> angles(1600);
  for (std::size_t i = 0; i < angles.size(); ++i) angles[i] = 0.01F * (static_cast<float>(i) - 800);
  const auto scalars = in_kernel<Elementary>(angles);
  constexpr int width = detail::host_lanes;
  for (std::size_t i = 0; i < angles.size(); ++i) {
    const double a = angles[i];
    const std::array wanted{std::cos(a), std::sin(a), std::atan2(3 - a * a / 4, a - 1),
                            std::log(std::pow(a, 4) + 1e-9)};
    const auto lanes = Elementary{}(detail::load<width>(&angles[i - i % width]));
    for (int f = 0; f < 4; ++f) {
      const Approx near = Approx(wanted[f]).epsilon(3e-7).margin(f < 2 ? 3e-7 : 1e-6);
      REQUIRE(scalars[i](0, f) == near);
      REQUIRE(detail::lane(lanes(0, f), static_cast<int>(i % width)) == near);
    }
  }
}

}  // namespace
}  // namespace reko::test
