// SPDX-License-Identifier: Apache-2.0
// Fits in fields that change much between two hits.
#include <cmath>
#include <reko/kalman.hpp>
#include <vector>

#include "kalman/helix_support.hpp"
#include "support/catch.hpp"

namespace reko::test {
namespace {

/// Bz is a bell around `centre`, or a box that reaches `width` to either side.
struct Magnet {
  float peak, centre, width;
  bool is_box = false;

  template <class Real>
  KOKKOS_FUNCTION FieldVector<Real> operator()(Real x, Real /*y*/, Real /*z*/) const {
    const Real u = (x - centre) / width;
    return {0, 0, is_box ? (u * u < 1 ? peak : 0) : peak * Kokkos::exp(-u * u / 2)};
  }
};

constexpr ConstantErrors plane_errors{.var_y = 0.0025F, .var_z = 0.0025F};

/// Tracks of 5 to 50 GeV through planes, in steps of 2 mm. Bz must depend on x alone.
template <class Field>
Tracks through_planes(const Field& field, const std::vector<float>& planes, std::size_t count) {
  std::vector<double> bz;
  for (double x = 1; x < planes.back(); x += 2) bz.push_back(field(x, 0., 0.).z);
  toy::Chamber dice({}, 7);
  Tracks tracks(count);
  for (std::size_t t = 0; t < count; ++t) {
    Helix<double> h{0, 0, 0, 0.03 * dice.normal(), 0.03 * dice.normal(), (t % 2 == 0 ? 1 : -1) / dice.uniform(5, 50)};
    for (const float plane : planes) {
      for (; h.x < plane; h.x += 2) {
        const double turn = -0.299792458e-3 * h.q_over_pt * bz[static_cast<std::size_t>(h.x / 2)] * 2;
        const double sine = h.sin_phi + turn / 2, path = 2 / std::sqrt(1 - sine * sine);
        h.y += path * sine, h.z += path * h.tan_dip, h.sin_phi += turn;
      }
      tracks[t].truth.push_back(h);
      tracks[t].hits.push_back({plane, static_cast<float>(h.y + 0.05 * dice.normal()),
                                static_cast<float>(h.z + 0.05 * dice.normal()), 0, 0, 0});
    }
  }
  return tracks;
}

template <class Real, class Field>
States<Real> fit_planes(const Field& field, const Tracks& tracks) {
  const Batch<Real> b(tracks);
  fit_helices(Exec{}, {.outlier_chi2 = 25}, field, NoMaterial{}, plane_errors, b.count, b.hits, b.states, b.used,
              b.work);
  return read(b.states);
}

template <class Field>
void check_filter(const Field& field, const Tracks& tracks) {
  Batch<float> b(tracks);
  auto starts = read(b.starts);
  toy::Chamber dice({}, 8);
  for (auto& start : starts) {
    start.helix.q_over_pt += static_cast<float>(1e-3 * dice.normal());
    start.covariance = Symmetric<float, 5>::diagonal({1, 1, 1e-6F, 1e-6F, 1e-6F});
  }
  b.starts = b.pool.columns<HelixStateFields>(starts);
  filter_helices(Exec{}, field, NoMaterial{}, plane_errors, b.count, b.hits, b.starts, b.states);
  INFO("the filter");
  check_pulls(tracks, read(b.states), 2);
}

template <class Real, class Field>
void check_spectrometer(const Field& field, const std::vector<float>& planes) {
  const Tracks tracks = through_planes(field, planes, 500);
  const auto states = fit_planes<Real>(field, tracks);
  check_pulls(tracks, states, 1.5);
  double ratio = 0, hits = 0;
  for (std::size_t t = 0; t < tracks.size(); ++t) {
    ratio += states[t].helix.q_over_pt / tracks[t].truth[0].q_over_pt / 500;
    hits += states[t].hits / 500.;
    REQUIRE(states[t].ndf == 2 * states[t].hits - 5);
  }
  CHECK(ratio == Approx(1).margin(0.003));
  CHECK(hits > 0.998 * static_cast<double>(planes.size()));

  check_filter(field, tracks);
}

const std::vector<float> many_planes{2300, 2350, 2600, 2650, 7800, 7870, 7940,
                                     8010, 8500, 8570, 8640, 8710, 9200, 9410},
    two_arms{1000, 1100, 3000, 3100, 9000, 9100, 11000, 11100},
    one_long_arm{100, 200, 300, 400, 500, 600, 700, 800, 900, 1000, 1100, 1200, 1300, 1400, 5000, 5500};

TEST_CASE("a spectrometer's fits are right wherever its magnet lies between the hits", "[kalman]") {
  const int which = GENERATE(range(0, 7));
  CAPTURE(which);
  if (which == 0) check_spectrometer<float>(Magnet{1, 5200, 1600}, many_planes);
  if (which == 1) check_spectrometer<double>(Magnet{0.15F, 6000, 800}, two_arms);
  if (which == 2) check_spectrometer<float>(Magnet{0.15F, 4500, 400}, two_arms);
  if (which == 3) check_spectrometer<float>(Magnet{-1.5F, 7130, 300, true}, two_arms);
  if (which == 4) check_spectrometer<float>(Magnet{1, 2400, 500, true}, one_long_arm);
  if (which == 5) check_spectrometer<float>(PolynomialField{.bz = {-0.2F, 2e-4F, 0, 0, -2e-8F}}, two_arms);
  if (which == 6) check_spectrometer<float>(Magnet{-4, 7473, 15, true}, two_arms);
}

TEST_CASE("a magnet of 12 mm is followed, and a fit that finds no start in it fails", "[kalman]") {
  const Magnet magnet{8, GENERATE(5226.F, 5230.F, 7474.F), 6, true};
  const Tracks tracks = through_planes(magnet, two_arms, 500);
  check_filter(magnet, tracks);
  const auto states = fit_planes<float>(magnet, tracks);
  for (std::size_t t = 0; t < tracks.size(); ++t) {
    const double miss = states[t].helix.q_over_pt - tracks[t].truth[0].q_over_pt;
    CHECK((states[t].status != HelixStatus::ok || miss * miss < 25 * states[t].covariance(4, 4)));
  }
}

TEST_CASE("a step that cannot be cut into pieces is refused where the field varies", "[kalman]") {
  const auto arrives = [](const auto& field) {
    const detail::Turn<float> turn{0, 1};  // the track starts along the new frame's -y, and bends towards its +x
    const Helix<float> from{0, 0, 0, 0, 0, -3};
    const detail::StepAim<float> aim{turn, turn, 500, -900, 0, 0.01F, true};
    return detail::FieldStepper(field, from, aim).step().step.ok;
  };
  CHECK(arrives(Magnet{1, 0, 1e6, true}));
  CHECK_FALSE(arrives(Magnet{1, 400, 500}));
}

TEST_CASE("a track that takes its steps in pieces does not depend on its batch or lane", "[kalman]") {
  const Magnet magnet{1, 5200, 1600};
  Tracks tracks = through_planes(magnet, many_planes, 40);
  for (std::size_t t = 0; t < tracks.size(); ++t) tracks[t].hits.resize(3 + t % 12);
  const auto together = fit_planes<float>(magnet, tracks);
  for (std::size_t t = 0; t < tracks.size(); ++t) REQUIRE(same(together[t], fit_planes<float>(magnet, {tracks[t]})[0]));
}

}  // namespace
}  // namespace reko::test
