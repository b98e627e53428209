// SPDX-License-Identifier: Apache-2.0
// Field maps and propagation, against the toy and against finite differences.
#include "surfaces/detectors.hpp"
#include "surfaces/fitting.hpp"

namespace reko::test::on_surfaces {
namespace {

TrackState<double> state_of(const surfaces::Crossing& crossing) {
  return {crossing.surface, crossing.truth, Symmetric<double, 5>::diagonal({1e-12, 1e-12, 1e-16, 1e-16, 1e-16}),
          static_cast<std::int8_t>(crossing.sense), TrackStatus::ok};
}

Target target_of(const Setup& setup, Index row, Target::Way way = Target::Way::nearest) {
  return {setup.surfaces[row], row, way};
}

/// Each kind of surface, askew, without material.
Setup askew() {
  Setup setup{.field = surfaces::barrel().field, .max_path = 1500};
  Surface cylinder = aligned(cylinder_surface(200, 3000), {{10, -5, 20}, {0.05F, 0.3F, -0.02F}});
  for (const Surface& surface :
       {cylinder, line_surface({350, 30, 0}, {0.1F, -0.2F, 1}),
        plane_surface({500, 0, 900}, {0.2F, 1, 0}, {-0.4F, 0, 1}), cylinder_surface(800, 3000)})
    setup.add(surface);
  return setup;
}

surfaces::Particle towards_x(common::Random& random) {
  const Vector t{1, random.uniform(-0.2, 0.2), random.uniform(0, 1)};
  return {{0, 0, 1200}, 1 / std::sqrt(dot(t, t)) * t, random.uniform(-0.9, 0.9)};
}

template <class Field>
void check_transport(const Setup& setup, const OnHost& host, const Field& field, double accuracy) {
  common::Random random(3);
  for (int trial = 0; trial < 6; ++trial) {
    const auto crossings = surfaces::fly(setup, towards_x(random), nullptr);
    REQUIRE(crossings.size() == 4);
    for (int pair = 0; pair < 16; ++pair) {
      const surfaces::Crossing &from = crossings[pair / 4], &to = crossings[pair % 4];
      if (from.surface == to.surface) continue;
      CAPTURE(trial, from.surface, to.surface);
      const Target target =
          target_of(setup, to.surface, pair % 4 > pair / 4 ? Target::Way::forwards : Target::Way::backwards);
      const auto go = [&](const TrackState<double>& state) {
        return propagate({.tolerance = 0.02F}, host.detector, field, state, target);
      };
      const Propagation<double> there = go(state_of(from));
      REQUIRE(there.state.status == TrackStatus::ok);
      CHECK(there.state.sense == to.sense);
      const double scales[] = {1, 1, 1e-3, 1e-3, 1e-2};  // of changes that move a track alike
      for (int j = 0; j < 5; ++j) {
        CHECK(there.state.parameters[j] == Approx(to.truth[j]).margin(10 * accuracy * scales[j]));
        TrackState<double> more = state_of(from), less = more;
        more.parameters[j] += scales[j];
        less.parameters[j] -= scales[j];
        const TrackState<double> high = go(more).state, low = go(less).state;
        for (int i = 0; i < 5; ++i) {
          CAPTURE(i, j);
          CHECK(there.jacobian(i, j) * scales[j] ==
                Approx((high.parameters[i] - low.parameters[i]) / 2).margin(accuracy * scales[i]).epsilon(accuracy));
        }
      }
    }
  }
}

struct Coil {
  static constexpr float max_step = 100;
  const surfaces::Field* field;

  FieldVector<double> on_host(double x, double y, double z) const {
    const Vector b = (*field)({x, y, z});
    return {b.x, b.y, b.z};
  }
  KOKKOS_FUNCTION FieldVector<double> operator()([[maybe_unused]] double x, [[maybe_unused]] double y,
                                                 [[maybe_unused]] double z) const {
    FieldVector<double> b{};
    KOKKOS_IF_ON_HOST((b = on_host(x, y, z);))
    return b;
  }
};

TEST_CASE("propagate follows the toy between all kinds of surface, and its Jacobian the finite differences",
          "[surfaces]") {
  Setup setup = askew();
  const GridKind kind = GENERATE(GridKind::rz, GridKind::xyz);
  const double width = kind == GridKind::rz ? 0 : 400;
  const OnHost host(setup, surfaces::tabulated(setup.field, kind, {0, -width, 1100}, {900, width, 2300}, 25));
  check_transport(setup, host, host.grid, 2e-3);
  if (kind == GridKind::rz) return;
  check_transport(setup, host, Coil{&setup.field}, 5e-4);
  uniform_map(setup, {0.5, -0.25, 1.5});
  check_transport(setup, host, UniformField{0.5F, -0.25F, 1.5F}, 1e-4);
}

TEST_CASE("propagate has the toy's energy loss and scattering, and finds the material on its way",
          "[surfaces][statistics]") {
  Setup setup = surfaces::telescope();
  for (Surface& plane : setup.surfaces) plane = disc_surface(plane.placement.centre.z, 0, 1000, silicon(1));
  const OnHost host(setup, uniform_map(setup, {}));
  const auto [mass, momentum] = GENERATE(table<float, double>({{0.1057F, 1}, {0.938F, 0.4}, {0.000511F, 2}}));
  const surfaces::Particle start{{0, 0, -1}, {0.48, 0.36, 0.8}, -1 / momentum, mass};
  const auto mean = surfaces::fly(setup, start, nullptr);
  const auto there = propagate({.mass = mass}, host.detector, UniformField{}, state_of(mean[0]), target_of(setup, 5));
  const double loss = momentum + 1 / there.state.parameters.q_over_p;
  CHECK(loss == Approx(momentum + 1 / mean[5].truth.q_over_p).epsilon(0.04));
  const auto back = propagate({.mass = mass}, host.detector, UniformField{}, there.state, target_of(setup, 0));
  CHECK(-1 / back.state.parameters.q_over_p == Approx(momentum).margin(0.002 * loss));
  TrackState<double> harder = state_of(mean[0]);
  harder.parameters.q_over_p *= 0.999;
  const auto other = propagate({.mass = mass}, host.detector, UniformField{}, harder, target_of(setup, 5));
  CHECK(there.jacobian(4, 4) ==
        Approx((other.state.parameters.q_over_p - there.state.parameters.q_over_p) * momentum * 1000).epsilon(0.005));

  // An electron's 1 / p has no finite variance, so it is the momentum that is compared.
  common::Random random(4);
  constexpr int count = 6000;
  double sum = 0, squares = 0;
  surfaces::Pulls pulls;
  for (int i = 0; i < count; ++i) {
    const auto crossings = surfaces::fly(setup, start, &random);
    const double lost = momentum + (crossings.size() == 6 ? 1 / crossings[5].truth.q_over_p : 0);
    sum += lost;
    squares += lost * lost;
    if (mass > 0.001F) pulls.add("end", setup.surfaces[5], there.state, crossings.at(5), 4);
  }
  CHECK(loss == Approx(sum / count).epsilon(0.08));
  CHECK(std::sqrt(there.noise(4, 4)) * std::pow(momentum - loss, 2) ==
        Approx(std::sqrt(squares / count - sum * sum / count / count)).epsilon(0.08));
  INFO(pulls.table());
  CHECK((mass < 0.001F || pulls.are_right()));
}

TEST_CASE("propagate says why it fails", "[surfaces]") {
  const Setup setup = surfaces::barrel();
  const OnHost host(setup, surfaces::barrel_map());
  const auto status = [&](const TrackState<double>& from, const Target& target) {
    return std::string(name(propagate({}, host.detector, host.grid, from, target).state.status));
  };
  const auto from = [](double q_over_p, Index surface = 1) { return state_of({surface, {0, 0, 0, 0.1, q_over_p}, 1}); };
  CHECK(status(from(1), target_of(setup, 12)) == "ok");
  CHECK(status(from(1), {cylinder_surface(1500, unbounded)}) == "left_field_map");
  CHECK(status(from(5), target_of(setup, 12)) == "misses_surface");
  CHECK(status(from(60), target_of(setup, 2)) == "stopped");
  CHECK(status(from(1, 99), target_of(setup, 2)) == "unknown_surface");
  CHECK(status({1, {}, {}, 1, TrackStatus::ok}, target_of(setup, 2)) == "bad_covariance");
}

TEST_CASE("a field map takes its points in any order, and is linear between them", "[surfaces]") {
  const auto linear = [](const Vector& at) { return Vector{at.y / 100, at.z / 200 - 1, at.x / 300 + at.y / 400}; };
  const FieldMap ordered = surfaces::tabulated(linear, GridKind::xyz, {-30, 10, 0}, {30, 30, 40}, 10);
  std::vector<FieldPoint> points;
  for (std::size_t i = 0; i < ordered.nodes().size(); ++i) points.push_back(ordered.point(i));
  Random random(6);
  std::ranges::shuffle(points, random);
  const OnHost host(surfaces::telescope(), FieldMap(GridKind::xyz, points));
  for (int i = 0; i < 100; ++i) {
    const Vector at{between(random, -30, 30), between(random, 10, 30), between(random, 0, 40)};
    const FieldVector<double> b = host.grid(at.x, at.y, at.z);
    const Vector error = Vector{b.x, b.y, b.z} - linear(at);
    REQUIRE(dot(error, error) < 1e-12);
  }
  CHECK(std::isnan(host.grid(0.0, 20.0, 41.0).x));
}

}  // namespace
}  // namespace reko::test::on_surfaces
