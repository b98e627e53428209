// SPDX-License-Identifier: Apache-2.0
#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <tuple>
#include <vector>

#include "support/catch.hpp"
#include "support/data.hpp"
#include "triplet/fit_cases.hpp"
#include "triplet/fit_support.hpp"

namespace reko::test {
namespace {

using Hits = std::vector<barrel::Hit>;
using Status = TripletStatus;

constexpr Launcher launchers[] = {Launcher::triplets, Launcher::tracks, Launcher::tracks_with_errors};
constexpr TripletFitConfig from_material{.bz = -1}, from_angles{.angles_given = true};
constexpr double thickness = 0.00115, pixel = 0.08, pixel_error = 0.0231;

Hits example() { return {{23.75, 0, 1}, {30, 1.5, 4}, {64.5, 32.5, 26}, {68.5, 50.5, 35}}; }

void check_near(const TripletTrack& fit, const FitCase::Values& wanted, const FitCase::Values& tolerance,
                const FitCase::Values& more = {}) {
  CHECK(fit.status == Status::ok);
  CHECK(std::abs(fit.k - wanted.k) <= tolerance.k + more.k);
  CHECK(std::abs(fit.sigma_k - wanted.sigma_k) <= tolerance.sigma_k + more.sigma_k);
  CHECK(std::abs(fit.chi2 - wanted.chi2) <= tolerance.chi2 + more.chi2);
  CHECK(angle_between(fit.phi, wanted.phi) <= tolerance.phi + more.phi);
  CHECK(std::abs(fit.theta - wanted.theta) <= tolerance.theta + more.theta);
}

struct Quality {
  double pull_mean = 0, pull_width = 0, chi2_per_ndf = 0;
};

/// The first `hits` of each track.
Quality quality(Launcher launcher, const TripletFitConfig& config, const std::vector<barrel::Track>& tracks, int hits,
                double error) {
  TripletBatch batch;
  for (const auto& track : tracks) {
    const std::vector angles(track.angles.begin(), track.angles.begin() + hits);
    batch.add({track.hits.begin(), track.hits.begin() + hits},
              config.angles_given ? angles : std::vector(angles.size(), thickness), error);
  }
  const auto fits = fit_batch<float>(launcher, config, batch);
  REQUIRE(std::ranges::count(fits, Status::ok, &TripletTrack::status) == std::ssize(fits));
  const auto count = static_cast<double>(fits.size());
  Quality q;
  for (std::size_t t = 0; t < fits.size(); ++t) {
    const double pull = (fits[t].k - tracks[t].start.k) / fits[t].sigma_k;
    q.pull_mean += pull / count;
    q.pull_width += pull * pull / count;
    q.chi2_per_ndf += fits[t].chi2 / (2 * hits - 5) / count;
  }
  q.pull_width = std::sqrt(q.pull_width);
  return q;
}

void check_pulls(const Quality& q) {
  CHECK(std::abs(q.pull_mean) < 0.03);
  CHECK(q.pull_width == Approx(1).margin(0.03));
  CHECK(q.chi2_per_ndf == Approx(1).margin(0.04));
}

TEMPLATE_TEST_CASE("Triplet fits match the reference cases", "[triplet][data]", float, double) {
  const auto file = data_path("mu3e/triplet_cases.json");
  if (!file) return;
  const auto cases = read_fit_cases(*file);
  REQUIRE(cases.size() == 42);
  for (const FitCase& c : cases) {
    TripletBatch batch;
    batch.add(c.hits, c.scattering);
    const auto& tolerance = std::is_same_v<TestType, float> ? c.float_tolerance : c.double_tolerance;
    for (const Launcher launcher : launchers) {
      if (launcher == Launcher::triplets && c.hits.size() > 3) continue;
      CAPTURE(c.name, launcher);
      const auto fit = fit_batch<TestType>(launcher, {.bz = c.bz, .angles_given = c.angles_given}, batch)[0];
      check_near(fit, c.linear, tolerance);
      check_near(fit, c.exact, c.exact_tolerance, tolerance);
    }
  }
}

TEMPLATE_TEST_CASE("A triplet fit turns and mirrors with its hits", "[triplet]", float, double) {
  TripletBatch batch;
  for (int i = 0; i < 720; ++i) {
    const double turn = i * barrel::pi / 180, mirror = i < 360 ? 1 : -1, c = std::cos(turn), s = std::sin(turn);
    Hits hits = example();
    for (auto& h : hits) h = {c * h[0] - s * mirror * h[1], s * h[0] + c * mirror * h[1], h[2]};
    batch.add(hits, thickness);
  }
  const auto threes = fit_batch<TestType>(Launcher::triplets, from_material, batch);
  const auto fours = fit_batch<TestType>(Launcher::tracks, from_material, batch);
  for (int i = 0; i < 720; ++i) {
    CAPTURE(i);
    const double mirror = i < 360 ? 1 : -1;
    CHECK(threes[i].k == Approx(mirror * 0.01659243).epsilon(1e-5));
    CHECK(threes[i].sigma_k == Approx(7.12865e-4).epsilon(1e-5));
    CHECK(threes[i].chi2 == Approx(0.083364).margin(1e-4));
    check_near(fours[i], {mirror * 0.01674453, 4.94094e-4, 1.033328, i * barrel::pi / 180 + mirror * 0.176131, 1.13433},
               {1e-7, 1e-8, 3e-4, 1e-5, 1e-5});
    CHECK(std::abs(fours[i].phi) < barrel::pi + 1e-6);
  }
}

TEMPLATE_TEST_CASE("Triplet fits recover helices, from straight to beyond a half turn", "[triplet]", float, double) {
  const double long_arc = 250 * barrel::pi / 180 / 0.02;
  std::vector<barrel::Particle> starts, ends;
  TripletBatch batch;
  for (const double k : {0., 1e-9, -6e-5, 1e-3, 0.02, -0.02}) {
    for (const double theta : {0.2, barrel::pi / 2, 2.}) {
      for (const auto& [first, second] : {std::pair{8., 40.}, {long_arc, 30.}, {30., long_arc}}) {
        starts.push_back({20, -10, 5, 3.1, theta, k});
        ends.push_back(starts.back().after(first + second));
        batch.add({starts.back().position(), starts.back().after(first).position(), ends.back().position()}, 0.01);
      }
    }
  }
  for (const Launcher launcher : launchers) {
    for (const bool at_last_hit : {false, true}) {
      const auto fits = fit_batch<TestType>(launcher, {.angles_given = true, .at_last_hit = at_last_hit}, batch);
      for (std::size_t t = 0; t < fits.size(); ++t) {
        CAPTURE(launcher, at_last_hit, t);
        const barrel::Particle& truth = at_last_hit ? ends[t] : starts[t];
        const double scale = std::is_same_v<TestType, float> ? 1 : 1e-6;
        check_near(fits[t], {truth.k, fits[t].sigma_k, 0, truth.phi, truth.theta},
                   {1e-7 * scale, 0, 1e-5 * scale, 1e-5 * scale, 1e-5 * scale});
      }
    }
  }
}

TEMPLATE_TEST_CASE("Awkward triplets get a status, and leave their neighbours alone", "[triplet]", float, double) {
  const Hits line{{24, 0, 0}, {30, 0, 3}, {72, 0, 24}};
  TripletBatch batch;
  std::vector<Status> wanted;
  const auto add = [&](Status status, const Hits& hits, double scattering = thickness) {
    batch.add(hits, scattering, pixel_error);
    batch.add(line, thickness, pixel_error);
    wanted.insert(wanted.end(), {status, Status::ok});
  };
  add(Status::degenerate, {line[0], line[0], line[2]});
  add(Status::degenerate, {line[0], line[1], {30, 0, 9}});
  add(Status::degenerate, {line[0], line[1], line[0]});
  add(Status::degenerate, {line[0], line[2], line[1]});
  add(Status::degenerate, {line[1], line[0], line[2]});
  // 1 - h cot h is 1 at a half turn, so with no rise nothing is left of the arc's stiffness.
  add(Status::half_turn, {{50, 0, 0}, {-50, 0, 0}, {-30, -40, 0}});
  for (const double bad : {not_a_number, HUGE_VAL}) {
    for (int i = 0; i < 9; ++i) {
      Hits hits = line;
      hits[i / 3][i % 3] = bad;
      add(Status::not_finite, hits);
    }
  }
  for (const double scattering : {0., -1., not_a_number, HUGE_VAL}) add(Status::not_finite, line, scattering);

  for (const Launcher launcher : launchers) {
    for (const auto& config : {from_material, from_angles}) {
      const auto fits = fit_batch<TestType>(launcher, config, batch);
      for (std::size_t t = 0; t < fits.size(); ++t) {
        CAPTURE(launcher, config.angles_given, t);
        CHECK(fits[t].status == wanted[t]);
        CHECK(std::abs(fits[t].k) < 1e-15);
        CHECK((fits[t].sigma_k > 0) == (wanted[t] == Status::ok));
        CHECK(fits[t].theta == Approx(wanted[t] == Status::ok ? std::atan(2.) : 0));
      }
    }
  }
  batch.errors[batch.offsets[1]].vz = not_a_number;
  CHECK(fit_batch<TestType>(Launcher::tracks_with_errors, from_material, batch)[1].status == Status::not_finite);
}

TEST_CASE("A straight track scatters as one of the highest momentum", "[triplet]") {
  TripletBatch batch;
  batch.add({{24, 0, 0}, {30, 0, 0}, {72, 0, 0}}, thickness);
  const double angle = 0.0136 / 2 * std::sqrt(thickness) * (1 + 0.038 * std::log(thickness));
  for (const Launcher launcher : launchers) {
    CHECK(fit_batch<float>(launcher, {.bz = 3, .max_momentum = 2}, batch)[0].sigma_k == Approx(angle / 24));
  }
}

TEST_CASE("Triplet fits of exact hits have unit pulls", "[triplet]") {
  const auto tracks = barrel::Simulation({}, 1).tracks(20000);
  check_pulls(quality(Launcher::triplets, from_material, tracks, 3, 0));
  check_pulls(quality(Launcher::tracks, from_material, tracks, 4, 0));
  check_pulls(quality(Launcher::tracks, from_angles, tracks, 4, 0));
}

TEST_CASE("With pixels, only the fit with errors has unit pulls", "[triplet]") {
  const auto tracks = barrel::Simulation({.pixel = pixel}, 2).tracks(20000);
  for (const int hits : {3, 4})
    check_pulls(quality(Launcher::tracks_with_errors, from_material, tracks, hits, pixel_error));
  CHECK(quality(Launcher::tracks, from_material, tracks, 3, 0).pull_width > 1.06);
}

TEST_CASE("The fit with errors has unit pulls where the errors outweigh the scattering", "[triplet]") {
  const barrel::Detector stiff{{30, 60, 90, 120, 150, 180, 210, 240}, 2, thickness, pixel, 1, 5};
  const auto tracks = barrel::Simulation(stiff, 3).tracks(10000);
  check_pulls(quality(Launcher::tracks_with_errors, {.bz = 2}, tracks, 8, pixel_error));
  CHECK(quality(Launcher::tracks, {.bz = 2}, tracks, 8, 0).chi2_per_ndf > 10);
}

struct FitEachAlone {
  ConstRagged<SpacePointFields, Memory> hits;
  Span<const float, Memory> scattering;
  ConstColumns<ErrorAxesFields, Memory> errors;
  Columns<TripletTrackFields, Memory> fits;
  TripletFitConfig config;
  bool with_errors;

  KOKKOS_FUNCTION void operator()(int t) const {
    const Index first = hits.offsets[t], count = hits.offsets[t + 1] - first;
    fits.set_row(t, with_errors ? fit_triplet_track_with_errors(config, hits[t], scattering.slice(first, count),
                                                                errors.slice(first, count))
                                : fit_triplet_track(config, hits[t], scattering.slice(first, count)));
  }
};

TEST_CASE("Tracks of mixed lengths fit in a batch as they do alone", "[triplet]") {
  barrel::Detector deep{{}, 1, thickness, pixel, 0.2, 0.4};
  for (Index i = 0; i <= max_triplet_track_hits; ++i) deep.radii.push_back(20 + 10 * i);
  const auto tracks = barrel::Simulation(deep, 4).tracks(deep.radii.size() + 1);
  TripletBatch batch, reversed;
  for (std::size_t t = 0; t < tracks.size(); ++t) {
    const auto first_hits = [&](std::size_t i) {
      return Hits(tracks[i].hits.begin(), tracks[i].hits.begin() + static_cast<int>(i * 7 % tracks.size()));
    };
    batch.add(first_hits(t), thickness, pixel_error);
    reversed.add(first_hits(tracks.size() - 1 - t), thickness, pixel_error);
  }
  const TripletFitConfig config{.bz = 1, .at_last_hit = GENERATE(false, true)};
  const Launcher launcher = GENERATE(Launcher::tracks, Launcher::tracks_with_errors);
  const HeldBatch<float> held(batch);
  Kokkos::parallel_for(Kokkos::RangePolicy<Exec>(0, batch.size()),
                       FitEachAlone{{held.offsets, held.hits},
                                    held.scattering,
                                    held.errors,
                                    held.fits,
                                    config,
                                    launcher == Launcher::tracks_with_errors});
  const auto alone = FitsIn<float>::read(held.fits);
  const auto fits = fit_batch<float>(launcher, config, batch), others = fit_batch<float>(launcher, config, reversed);
  const auto precise = fit_batch<double>(launcher, config, batch);
  for (std::size_t t = 0; t < fits.size(); ++t) {
    const Index hits = batch.offsets[t + 1] - batch.offsets[t];
    CAPTURE(launcher, hits);
    const TripletTrack &fit = fits[t], &other = others[fits.size() - 1 - t], &p = precise[t];
    CHECK(std::tie(fit.k, fit.sigma_k, fit.chi2, fit.phi) == std::tie(other.k, other.sigma_k, other.chi2, other.phi));
    for (const TripletTrack& single : {fit, alone[t]}) {
      if (hits < 3 || hits > max_triplet_track_hits) {
        CHECK((single.status == Status::bad_hits && single.k == 0));
      } else {
        check_near(single, {p.k, p.sigma_k, p.chi2, p.phi, p.theta},
                   {0.01 * p.sigma_k, 1e-3 * p.sigma_k, 0.01 * (1 + p.chi2), 2e-5, 2e-5});
      }
    }
  }
}

TEST_CASE("Track fits survive bad offsets, and stop at the count", "[triplet]") {
  TripletBatch batch;
  for (int i = 0; i < 2; ++i) batch.add(example(), thickness, pixel_error);
  batch.offsets = {0, 4, 9, 0xFFFFFFFE, 1, 4, 8, 8};
  for (const Launcher launcher : {Launcher::tracks, Launcher::tracks_with_errors}) {
    const auto fits = fit_batch<float>(launcher, from_material, batch);
    for (std::size_t t = 0; t < fits.size(); ++t) {
      CHECK(fits[t].status == (t == 0 || t == 4 || t == 5 ? Status::ok : Status::bad_hits));
    }
    TripletBatch no_hits;
    CHECK(fit_batch<float>(launcher, from_material, no_hits).empty());
    no_hits.offsets = {0, 0, 3};
    CHECK(fit_batch<float>(launcher, from_material, no_hits)[1].status == Status::bad_hits);
  }

  HeldBatch<float> held(batch);
  write(Span<float, Memory>(held.fits.k, batch.size()), std::vector(batch.size(), 7.F));
  for (const Index count : {1U, 100U}) {
    fit_triplet_tracks(Exec{}, from_material, held.pool.hold(std::vector{0U, count}), {held.offsets, held.hits},
                       held.scattering, held.fits);
    const auto fits = read(held.fits);
    CHECK(std::ranges::count(fits, 7.F, &Row<TripletTrackFields>::k) == (count == 1 ? 6 : 0));
  }
}

TEST_CASE("Triplet fits refuse misuse", "[triplet]") {
  TripletBatch batch;
  batch.add(example(), thickness);
  const HeldBatch<float> h(batch);
  const auto one = h.hits.slice(0, 1);
  const auto angle = h.scattering.slice(0, 1);
  using Misuse = std::invalid_argument;
  CHECK_NOTHROW(fit_triplets(Exec{}, from_angles, one, one, one, angle, h.fits));
  CHECK_THROWS_AS(fit_triplets(Exec{}, {}, one, one, one, angle, h.fits), Misuse);
  CHECK_THROWS_AS(fit_triplets(Exec{}, {.bz = 1, .max_momentum = 0}, one, one, one, angle, h.fits), Misuse);
  CHECK_THROWS_AS(fit_triplets(Exec{}, from_angles, one, one, h.hits, angle, h.fits), Misuse);
  CHECK_THROWS_AS(fit_triplets(Exec{}, from_angles, h.hits, h.hits, h.hits, h.scattering, h.fits), Misuse);
  CHECK_THROWS_AS(fit_triplet_tracks(Exec{}, from_angles, {}, {h.offsets, h.hits}, h.scattering, h.fits), Misuse);
  CHECK_THROWS_AS(fit_triplet_tracks(Exec{}, from_angles, h.count, {h.offsets, h.hits}, angle, h.fits), Misuse);
  CHECK_THROWS_AS(
      fit_triplet_tracks_with_errors(Exec{}, from_angles, h.count, {h.offsets, h.hits}, h.scattering, {}, h.fits),
      Misuse);
}

}  // namespace
}  // namespace reko::test
