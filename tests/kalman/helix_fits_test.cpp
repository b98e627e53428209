// SPDX-License-Identifier: Apache-2.0
#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <reko/kalman.hpp>
#include <type_traits>
#include <utility>
#include <vector>

#include "kalman/helix_support.hpp"
#include "kalman/helix_toy.hpp"
#include "support/catch.hpp"
#include "support/device.hpp"

namespace reko::test {
namespace {

using Catch::Matchers::ContainsSubstring;

constexpr float nan = std::numeric_limits<float>::quiet_NaN();
constexpr float infinity = std::numeric_limits<float>::infinity();
constexpr toy::Setup vacuum{.field = {.bz = {-0.5F}}, .medium = {.radiation_length = 1e30F}, .rows = 40, .min_pt = 0.3};

/// From loopers of a few rows to stiff tracks of 159.
const Tracks& usual_tracks() {
  static const Tracks tracks = toy::Chamber({.min_pt = 0.05, .max_pt = 3}).tracks(1200);
  return tracks;
}
Tracks some(std::ptrdiff_t count) { return {usual_tracks().begin(), usual_tracks().begin() + count}; }
toy::Track stiff_track() { return toy::Chamber({.min_pt = 1}).track(); }

TEMPLATE_TEST_CASE("the full fit has sound pulls and chi2", "[kalman]", float, double) {
  const Fits<TestType> fits = fit<TestType>(usual_tracks());
  check_pulls(usual_tracks(), fits);
  double chi2 = 0, ndf = 0, hits = 0, used = 0;
  for (std::size_t t = 0; t < fits.states.size(); ++t) {
    const auto& state = fits.states[t];
    REQUIRE(state.hits == std::ranges::count(fits.used[t], 1));
    REQUIRE(state.ndf == 2 * state.hits - 5);
    chi2 += state.chi2, ndf += state.ndf, used += state.hits, hits += static_cast<double>(fits.used[t].size());
  }
  CHECK(chi2 / ndf == Approx(0.973).margin(0.015));  // of a normal distribution cut at 3
  CHECK(1 - used / hits == Approx(0.0054).margin(0.001));
}

TEST_CASE("the full fit takes soft and steep tracks, 192 hits, and three", "[kalman]") {
  const auto setup =
      GENERATE(toy::Setup{.min_pt = 0.02, .max_pt = 0.04, .max_tan_dip = 2, .max_start_phi = 1.3, .max_sin_phi = 0.98},
               toy::Setup{.rows = 192, .pitch = 8, .min_pt = 5, .max_pt = 100},
               toy::Setup{.rows = 3, .pitch = 300, .min_pt = 0.3});
  const Tracks tracks = toy::Chamber(setup).tracks(setup.rows == 192 ? 500 : 1000, std::min(setup.rows, 15));
  check_pulls(tracks, fit(tracks), 1.5);
}

TEST_CASE("float suffices for a few precise hits, far apart, in frames at any angle", "[kalman]") {
  constexpr toy::Setup pixels{.field = {.bz = {3.8F}},
                              .errors = {.zones = {{0, {1e-4F}, {4e-4F}}}},
                              .rows = 6,
                              .first_x = 30,
                              .pitch = 100,
                              .min_pt = 0.3,
                              .max_pt = 300,
                              .max_tilt = 1};
  const Tracks tracks = toy::Chamber(pixels).tracks(1500, 6);
  check_pulls(tracks, fit(tracks, {}, pixels.field, pixels.errors));
}

TEST_CASE("each track may have its own mass, and some tracks may be fitted again alone", "[kalman]") {
  toy::Setup slow{.min_pt = 0.25, .max_pt = 0.4, .max_tan_dip = 0.5};
  const Tracks pions = toy::Chamber(slow).tracks(400);
  slow.medium.mass = 0.938F;
  const Tracks protons = toy::Chamber(slow).tracks(400);
  Tracks tracks;
  std::vector<float> own;
  std::vector<Index> heavy{1000000};  // one that does not exist is passed over
  for (Index t = 0; t < 400; ++t) {
    tracks.insert(tracks.end(), {pions[t], protons[t]});
    own.insert(own.end(), {std::array{0.F, nan, -1.F, toy::gas.mass}[t % 4], slow.medium.mass});
    heavy.push_back(799 - 2 * t);
  }
  Batch<float> b(tracks);
  const auto masses = b.pool.hold(own);
  filter_helices(Exec{}, toy::solenoid, toy::gas, toy::drift, b.count, b.hits, b.starts, b.states, masses);
  check_pulls(tracks, read(b.states), 1.5);
  fit_helices(Exec{}, {}, toy::solenoid, toy::gas, toy::drift, b.count, b.hits, b.states, b.used, b.work, masses);
  const auto wanted = read(b.states);
  check_pulls(tracks, wanted, 1.5);

  fit_helices(Exec{}, {}, toy::solenoid, toy::gas, toy::drift, b.count, b.hits, b.states, b.used, b.work);
  const auto as_pions = read(b.states);
  double bias = 0;
  for (std::size_t t = 1; t < tracks.size(); t += 2) bias += pulls(as_pions[t], tracks[t].truth[0])[4] / 400;
  CHECK(bias > 1);
  fit_helices(Exec{}, {}, toy::solenoid, toy::gas, toy::drift, b.pool.hold<Index>({401}), b.hits, b.states, b.used,
              b.work, masses, b.pool.hold(heavy));
  CHECK(std::ranges::equal(read(b.states), wanted, same));
  CHECK_THROWS_AS(fit_helices(Exec{}, {}, toy::solenoid, toy::gas, toy::drift, b.count, b.hits, b.states, b.used,
                              b.work, masses.slice(0, 799)),
                  std::invalid_argument);
}

TEST_CASE("a fit without a field measures all but the momentum", "[kalman]") {
  const Tracks tracks = toy::Chamber({.field = {}, .rows = 80, .min_pt = 0.5, .max_pt = 0.5}).tracks(1000);
  const auto fits = fit(tracks, {}, PolynomialField{});
  check_pulls(tracks, fits, 1, 4);
  CHECK(fits.states[0].helix.q_over_pt == 0);
  CHECK(fits.states[0].ndf == 2 * fits.states[0].hits - 4);
}

TEST_CASE("the full fit finds outliers, alone or in a run", "[kalman]") {
  enum Damage { displaced, foreign, inner_run, middle_run, outer_run };
  const Damage damage = GENERATE(displaced, foreign, inner_run, middle_run, outer_run);
  CAPTURE(damage);
  Tracks tracks = some(600);
  toy::Chamber dice({}, 2);
  for (toy::Track& track : tracks) {
    const std::size_t hits = track.hits.size(), run = hits / 10;
    const std::size_t first = damage == inner_run ? 0 : damage == middle_run ? hits / 2 - run / 2 : hits - run;
    double angle = dice.uniform(0, 6.3), distance = dice.uniform(20, 60);
    for (std::size_t i = 0; i < hits; ++i) {
      if (damage <= foreign ? dice.uniform(0, 1) > 0.1 : i < first || i >= first + run) continue;
      if (damage <= foreign) angle = dice.uniform(0, 6.3);
      if (damage == displaced) distance = dice.uniform(2, 5);
      track.hits[i].y += static_cast<float>(distance * std::cos(angle));
      track.hits[i].z += static_cast<float>(distance * std::sin(angle));
      track.hits[i].flags = 128;  // a bit that the fit ignores
    }
  }
  const auto fits = fit(tracks);
  check_pulls(tracks, fits, damage == outer_run ? 3 : 2);  // a soft track may pass for one that scattered there
  std::array<double, 2> all{}, used{};
  for (std::size_t t = 0; t < tracks.size(); ++t) {
    for (std::size_t i = 0; i < tracks[t].hits.size(); ++i) {
      all[tracks[t].hits[i].flags / 128] += 1;
      used[tracks[t].hits[i].flags / 128] += fits.used[t][i];
    }
  }
  CHECK(used[0] / all[0] > 0.99);
  CHECK(used[1] / all[1] < (damage == displaced ? 0.45 : 0.02));
}

TEST_CASE("hits that are not finite are outliers, wherever they are", "[kalman]") {
  const toy::Track good = stiff_track();
  Tracks tracks;
  for (const std::size_t i : {0, 1, 79, 158}) {
    for (const float junk : {nan, infinity, -3e38F, 1e9F}) {
      tracks.emplace_back(good).hits[i].x = junk;
      tracks.emplace_back(good).hits[i].y = junk;
      tracks.emplace_back(good).hits[i].z = junk;
      tracks.emplace_back(good).hits[i].alpha = junk;
    }
  }
  const auto fits = fit(tracks);
  const auto wanted = fit({good}).states[0];
  for (std::size_t t = 0; t < tracks.size(); ++t) {
    CAPTURE(t);
    REQUIRE(fits.states[t].status == HelixStatus::ok);
    CHECK(fits.used[t][std::array{0, 1, 79, 158}[t / 16]] == 0);
    CHECK(fits.states[t].hits >= wanted.hits - 2);
    CHECK(fits.states[t].helix.q_over_pt == Approx(wanted.helix.q_over_pt).margin(std::sqrt(wanted.covariance(4, 4))));
  }
}

TEST_CASE("a fit ends before a later leg, and heeds shared hits and the gap at z = 0", "[kalman]") {
  toy::Track leg = stiff_track(), looper = leg;
  leg.hits.resize(60);
  looper.hits[60].flags = later_leg_hit;
  looper.hits[70].y = nan;
  const auto fits = fit({leg, looper});
  CHECK(same(fits.states[0], fits.states[1]));
  CHECK(std::count(fits.used[1].begin() + 60, fits.used[1].end(), 1) == 99);

  toy::Track shifted = stiff_track();
  shifted.hits[50].y = static_cast<float>(shifted.truth[50].y + 5);
  toy::Track shared = shifted;
  shared.hits[50].flags = shared_hit;
  const auto loose = fit({shifted, shared}, {.shared_scale = 3, .shared_variance = 3});
  CHECK(loose.used[0][50] == 0);
  CHECK(loose.used[1][50] == 1);
  CHECK(fit({shared}, {.shared_outlier_chi2 = 1, .shared_scale = 3, .shared_variance = 3}).used[0][50] == 0);

  toy::Track crossing = toy::Chamber({.field = vacuum.field, .min_pt = 1, .max_tan_dip = 0}).track();
  for (std::size_t i = 0; i < 159; ++i) crossing.hits[i].z += i < 80 ? 6.F : -6.F;
  CHECK(fit({crossing}, {.crossing_variance = 50, .retry_scale = 0}, vacuum.field).states[0].hits > 154);
  CHECK(fit({crossing}, {.retry_scale = 0}, vacuum.field).states[0].hits < 140);
}

TEST_CASE("each failure of a fit has its status, and spares its neighbours", "[kalman]") {
  const PolynomialField field = GENERATE(true, false) ? toy::solenoid : PolynomialField{};
  const toy::Track good = toy::Chamber({.field = field, .min_pt = 1}).track();
  Tracks tracks(8, good);
  toy::Chamber dice({}, 3);
  tracks[0].hits.resize(30);
  for (auto& hit : tracks[0].hits) {
    hit.y += static_cast<float>(dice.uniform(-50, 50));
    hit.z += static_cast<float>(dice.uniform(-50, 50));
  }
  tracks[2].hits.clear();
  tracks[3].hits.resize(2);
  tracks[4].hits[2].flags = later_leg_hit;
  std::ranges::reverse(tracks[5].hits);
  for (auto& hit : tracks[6].hits) hit = good.hits[0];
  for (auto& hit : tracks[7].hits) hit.z = nan;
  using enum HelixStatus;
  const std::array wanted{too_many_outliers, ok, bad_hits, bad_hits, bad_hits, no_start, no_start, no_start};
  const auto fits = fit(tracks, {}, field);
  for (std::size_t t = 0; t < tracks.size(); ++t) {
    CAPTURE(t);
    State zero{};
    zero.status = wanted[t];
    CHECK(same(fits.states[t], wanted[t] == ok ? fit({good}, {}, field).states[0] : zero));
    CHECK(std::ranges::count(fits.used[t], 0) + fits.states[t].hits == std::ssize(tracks[t].hits));
  }
}

TEST_CASE("a fit applies its cuts, and tries once more", "[kalman]") {
  toy::Track track = stiff_track();
  CHECK(fit({track}, {.max_q_over_pt = 0.05F}).states[0].status == HelixStatus::too_soft);
  CHECK(fit({track}, {.min_hits = 160}).states[0].status == HelixStatus::bad_hits);
  const DriftErrors vague{.least_variance = 1e9F};
  CHECK(fit({track}, {}, toy::solenoid, vague).states[0].status == HelixStatus::bad_covariance);

  for (std::size_t i = 0; i < 159; ++i) {
    track.hits[i].y += 1.5F * (track.hits[i].y - static_cast<float>(track.truth[i].y));
  }
  CHECK(fit({track}, {.max_outlier_share = 0.1F}).states[0].status == HelixStatus::ok);
  CHECK(fit({track}, {.max_outlier_share = 0.1F, .retry_scale = 0}).states[0].status == HelixStatus::too_many_outliers);
}

TEST_CASE("a track's result does not depend on its batch or lane", "[kalman]") {
  Tracks tracks = some(150);
  tracks[5].hits.resize(2);
  for (auto& hit : tracks[9].hits) hit.y += hit.layer % 2 == 0 ? 30.F : -30.F;
  const auto fits = fit(tracks);
  const auto full = filter(tracks);
  const auto simplified = filter_simplified(tracks);
  const Tracks reversed(tracks.rbegin(), tracks.rend() - 3);
  const auto reversed_fits = fit(reversed);
  for (std::size_t t = 3; t < tracks.size(); ++t) {
    REQUIRE(same(fits.states[t], reversed_fits.states[149 - t]));
    REQUIRE(fits.used[t] == reversed_fits.used[149 - t]);
    REQUIRE(same(fits.states[t], fit({tracks[t]}).states[0]));
    REQUIRE(same(full[t], filter({tracks[t]})[0]));
    REQUIRE(same(simplified[t], filter_simplified({tracks[t]})[0]));
  }
}

struct OwnField {
  KOKKOS_FUNCTION FieldVector<float> operator()(float x, float y, float z) const { return map(x, y, z); }
  PolynomialField map = toy::solenoid;
};
struct OwnErrors {
  KOKKOS_FUNCTION HitVariances<float> operator()(int layer, float z, float sin_phi, float tan_dip) const {
    return model(layer, z, sin_phi, tan_dip);
  }
  DriftErrors model = toy::drift;
};
struct FitEach {
  ConstRagged<FrameHitFields, Memory> hits;
  Span<std::uint8_t, Memory> used;
  Workspace<Memory> work;
  State* states;
  OwnField field{};
  OwnErrors errors{};
  UniformMaterial gas = toy::gas;

  KOKKOS_FUNCTION void operator()(std::size_t t) const {
    const std::size_t first = hits.offsets[t], size = hits[t].size();
    const Workspace<Memory> own(work.data() + 16 * first, 16 * size - (t == 0 ? 1 : 0));
    states[t] = fit_helix({}, field, gas, errors, hits[t], used.slice(first, size), own);
  }
};

TEST_CASE("a user's models and a user's kernel give the launcher's fit", "[kalman]") {
  const Tracks tracks = some(100);
  const auto wanted = fit(tracks).states;
  Batch<float> batch(tracks);
  const auto states = batch.pool.junk<State>(tracks.size());
  Kokkos::parallel_for(tracks.size(), FitEach{batch.hits, batch.used, batch.work, states.data()});
  const auto alone = read(states);
  const auto filtered = filter(tracks), own = filter(tracks, OwnField{}, toy::gas, OwnErrors{});
  CHECK(alone[0].status == HelixStatus::bad_hits);  // its workspace is short
  int agreeing = 0;                                 // rounding may put a hit on the other side of the cut
  for (std::size_t t = 1; t < tracks.size(); ++t) {
    agreeing += alone[t].hits == wanted[t].hits && distance(alone[t], wanted[t]) < 0.05 ? 1 : 0;
    REQUIRE(distance(own[t], filtered[t]) < 0.05);
  }
  CHECK(agreeing >= 96);
}

TEST_CASE("offsets are not trusted, and spare capacity is left alone", "[kalman]") {
  const toy::Track track = stiff_track();
  Batch<float> batch(Tracks(7, track));
  write(batch.hits.offsets, {0, 159, 5000, 0xFFFFFFFF, 477, 636, 795, 954});
  write(batch.count, {0, 5});
  const auto before = read(batch.states);
  const auto used_before = read(batch.used);
  const bool filtering = GENERATE(false, true);
  if (filtering) {
    filter_helices(Exec{}, toy::solenoid, toy::gas, toy::drift, batch.count, batch.hits, batch.starts, batch.states);
  } else {
    fit_helices(Exec{}, {}, toy::solenoid, toy::gas, toy::drift, batch.count, batch.hits, batch.states, batch.used,
                batch.work);
  }
  const auto states = read(batch.states);
  CHECK(states[0].status == HelixStatus::ok);
  for (const int t : {1, 2, 3}) CHECK(states[t].status == HelixStatus::bad_hits);
  CHECK(same(states[4], states[0]));
  for (const int t : {5, 6}) CHECK(same(states[t], before[t]));
  CHECK(std::equal(used_before.begin() + 636, used_before.end(), read(batch.used).begin() + 636));
}

TEST_CASE("the helix launchers refuse bad arguments", "[kalman]") {
  Batch<float> b({stiff_track()});
  HelixFitConfig config;
  PolynomialField field = toy::solenoid;
  UniformMaterial gas = toy::gas;
  DriftErrors errors = toy::drift;
  const auto refuses = [&](auto& argument, const std::remove_reference_t<decltype(argument)>& bad, const char* word) {
    const auto good = std::exchange(argument, bad);
    CHECK_THROWS_WITH(fit_helices(Exec{}, config, field, gas, errors, b.count, b.hits, b.states, b.used, b.work),
                      ContainsSubstring(word));
    argument = good;
  };
  refuses(config.min_hits, 2, "min_hits");
  refuses(config.outlier_chi2, nan, "outlier_chi2");
  refuses(field.by[3], infinity, "field");
  refuses(gas.radiation_length, 0, "radiation_length");
  refuses(errors.zones[2].first_layer, 5, "zones");
  refuses(b.count, {}, "track_offsets");
  refuses(b.hits.rows.alpha, nullptr, "track_hits");
  refuses(b.states, {}, "states");
  refuses(b.used, b.used.slice(0, 158), "hit_used");
  refuses(b.work, {b.work.data(), 16}, "workspace");
  CHECK_THROWS_WITH(filter_helices(Exec{}, field, gas, errors, b.count, b.hits, {}, b.states),
                    ContainsSubstring("starts"));
  CHECK(fit_helices_workspace_bytes(Exec{}, {.rows = 1000}) == 16000);
}

TEST_CASE("both filters have sound pulls, and covariances that stay positive in float", "[kalman]") {
  const auto states = filter(usual_tracks());
  check_pulls(usual_tracks(), states);
  const auto exact = filter<double>(usual_tracks());
  for (std::size_t t = 0; t < states.size(); ++t) {
    REQUIRE(is_positive(states[t].covariance));
    REQUIRE(distance(states[t], exact[t]) < 0.05);
  }
  const Tracks clean = toy::Chamber(vacuum).tracks(1200);
  check_pulls(clean, filter_simplified(clean));
}

TEST_CASE("each failure of a filter has its status", "[kalman]") {
  Batch<float> batch = [] {
    Tracks tracks(6, stiff_track());
    tracks[1].hits[40].z = nan;
    tracks[2].truth[0].tan_dip = infinity;
    tracks[3].hits[40].x = 1e7F;
    tracks[4].hits.resize(1);
    return Batch<float>(tracks);
  }();
  write(Span<Symmetric<float, 5>, Memory>(batch.starts.covariance + 4, 1), {{}});
  if (GENERATE(false, true)) {
    filter_helices(Exec{}, toy::solenoid, toy::gas, toy::drift, batch.count, batch.hits, batch.starts, batch.starts);
  } else {
    filter_helices_simplified(Exec{}, {-0.5F}, toy::drift, batch.count, batch.hits, batch.starts, batch.starts);
  }
  const auto states = read(batch.starts);
  using enum HelixStatus;
  const std::array wanted{ok, not_finite, not_finite, too_steep, bad_covariance, ok};
  for (std::size_t t = 0; t < wanted.size(); ++t) CHECK(states[t].status == wanted[t]);
  CHECK(states[5].hits == 159);
  CHECK(states[3].helix.x == 0);
}

TEST_CASE("the filters on values agree, and are unchanged by what they refuse", "[kalman]") {
  const Helix<double> start{1000, 10, 100, 0.3, 0, 2};  // without dip, bending and dip are independent
  SimplifiedFilter<double> simple{start, Symmetric<double, 3>::diagonal({1, 1e-3, 1}), {{2, 0, 1e-3}}, 0};
  FullFilter<double> full{start, Symmetric<double, 5>::diagonal({1, 2, 1e-3, 1e-3, 1}), 0};
  auto by_vector = full;
  const auto run = [](auto& f, const auto& move) {
    CHECK((f.rotate(0.96, 0.28, -0.5) && move(1100) && f.update(-262, 100, 0.5, 0.5) && move(1000)));
    const auto before = f;
    CHECK(!move(9000));
    CHECK(!f.move_to(9000, -0.5));
    CHECK(!f.rotate(-0.6, 0.8, -0.5));
    CHECK(!f.update(-1e5, 100, 0.5, 0.5));
    CHECK(!f.update(-262, nan, 0.5, 0.5));
    CHECK(bits(f) == bits(before));
  };
  run(simple, [&](double x) { return simple.move_exactly_to(x, -0.5); });
  run(full, [&](double x) { return full.move_to(x, -0.5); });
  run(by_vector, [&](double x) { return by_vector.move_to(x, {0, 0, -0.5}, NoMaterial{}); });
  CHECK(simple.chi2 == Approx(full.chi2));
  CHECK(simple.helix.y == Approx(full.helix.y));
  CHECK(by_vector.helix.y == Approx(full.helix.y));
  for (int i = 0; i < 3; ++i) {
    for (int j = 0; j <= i; ++j) CHECK(simple.bend(i, j) == Approx(full.covariance(2 * i, 2 * j)));
  }
  CHECK(simple.dip(0, 0) == Approx(full.covariance(1, 1)));

  const double var_y = simple.bend(0, 0), var_z = simple.dip(0, 0);
  CHECK((simple.move_to(1020, -0.5) && full.move_to(1020, -0.5)));
  CHECK(simple.helix.y == Approx(full.helix.y).margin(1e-4));
  CHECK(full.covariance(0, 0) < var_y);  // towards the hit
  CHECK(simple.bend(0, 0) == var_y);
  CHECK(simple.dip(0, 0) == var_z);
}

TEST_CASE("DriftErrors takes each layer's zone", "[kalman]") {
  const DriftErrors errors{.zones = {{0, {1, 2, 3, 4, 5, 6}, {0, 0, 1}}, {10, {-7}, {}}, {20, {8}, {0, 1}}},
                           .drift_length = 100,
                           .least_variance = 0.01F,
                           .max_sin_phi = 0.8F};
  const double a = 0.36 / 0.64;
  CHECK(errors(9, -90., 0.6, 2.).y == Approx(1 + 20 + 3 * a + 400 + 5 * a * a + 60 * a));
  CHECK(errors(9, 0., 0.99, 2.).z == Approx(4 / 0.36));
  CHECK(errors(10, 0., 0., 0.).y == 7);
  CHECK(errors(255, 0., 0., 0.).y == 8);
  CHECK(errors(20, 150., 0., 0.).z == 0.01F);
}

}  // namespace
}  // namespace reko::test
