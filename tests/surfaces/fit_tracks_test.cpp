// SPDX-License-Identifier: Apache-2.0
// The physics of fit_tracks(), against a toy that shares no code with it.
#include "surfaces/detectors.hpp"
#include "surfaces/fitting.hpp"

namespace reko::test::on_surfaces {
namespace {

constexpr std::size_t sample = 1500;
constexpr double slack = 0.1;  // four standard deviations of a mean of that many. The examples hold 0.05, on more

void check_pulls(const Setup& setup, const FieldMap& map, const Tracks& tracks, const TrackFitConfig& config = {},
                 int parameters = 5) {
  Fit fit(setup, map, tracks);
  fit.config = config;
  const auto results = fit.run();
  surfaces::Pulls pulls;
  CHECK(pulls.add_fits(setup, tracks, results, parameters) >= tracks.size() - 3);
  INFO(pulls.table());
  CHECK(pulls.are_right(slack));
  double chi2 = 0, ndf = 0;
  std::size_t right_holes = 0, outliers = 0;
  for (std::size_t track = 0; track < tracks.size(); ++track) {
    chi2 += results.fits.chi2[track];
    ndf += results.fits.ndf[track];
    outliers += results.fits.outliers[track];
    right_holes += results.fits.holes[track] == tracks[track].holes ? 1 : 0;
  }
  CHECK(chi2 / ndf == Approx(1).margin(0.05));
  CHECK(outliers < 10);
  CHECK(100 * right_holes > 97 * tracks.size());  // a track that passes an edge may be taken for either side
  CHECK(std::ranges::count_if(results.smoothed.covariance, [](const auto& c) { return is_positive(c); }) ==
        std::ranges::count(results.smoothed.status, TrackStatus::ok));
}

TEST_CASE("fit_tracks has right pulls, and counts holes, on cylinders and discs", "[surfaces][statistics]") {
  const Setup setup = strip_barrel();
  SECTION("with a quarter of the hits missing") {
    check_pulls(surfaces::barrel(), surfaces::barrel_map(), simulate(surfaces::barrel(), any_in_barrel, sample, 0.75));
  }
  SECTION("with strips, for protons") {
    const auto proton = [](common::Random& random) {
      surfaces::Particle particle = any_in_barrel(random);
      particle.mass = 0.938;
      return particle;
    };
    check_pulls(setup, surfaces::barrel_map(), simulate(setup, proton, sample), {{.mass = 0.938F}});
  }
  SECTION("for cosmics, which cross a cylinder twice") {
    Setup whole = surfaces::barrel();
    whole.max_path = 2300;
    const auto cosmic = [](common::Random& random) {
      const Vector start{random.uniform(-300, 300), 1000, random.uniform(-300, 300)};
      const Vector down{random.uniform(-0.3, 0.3), -1, random.uniform(-0.3, 0.3)};
      return surfaces::Particle{start, 1 / std::sqrt(dot(down, down)) * down, 0.3 * central(random).q_over_p};
    };
    check_pulls(whole, surfaces::barrel_map(), simulate(whole, cosmic, sample, 0.8));
  }
}

TEST_CASE("fit_tracks has right pulls on modules, wires and stereo planes", "[surfaces][statistics]") {
  SECTION("tilted modules that overlap") {
    Setup setup = module_barrel();
    const FieldMap map = uniform_map(setup, {0, 0, 2});
    check_pulls(setup, map, simulate(setup, central, sample, 0.9, 8));
  }
  SECTION("straws alone") {
    Setup setup = straws();
    const FieldMap map = uniform_map(setup, {0, 0, 1.5});
    const auto gun = [](common::Random& random) {
      surfaces::Particle particle = central(random);
      const double phi = random.uniform(-0.3, 0.3), across = std::hypot(particle.direction.x, particle.direction.y);
      particle.direction = {across * std::cos(phi), across * std::sin(phi), particle.direction.z};
      return particle;
    };
    check_pulls(setup, map, simulate(setup, gun, sample, 1, 12));
  }
  SECTION("a dipole of 4 T m") {
    const Setup setup = surfaces::spectrometer(4);
    const auto gun = [](common::Random& random) { return surfaces::from_target(random, 2); };
    check_pulls(setup, surfaces::spectrometer_map(4), simulate(setup, gun, sample, 0.9, 13));
  }
  SECTION("no field, and a support at the very place of each plane") {
    Setup setup = surfaces::telescope();
    for (std::size_t plane = 0; plane < 6; ++plane) {
      for (const float thickness : {0.3F, 0.002F})
        setup.add(disc_surface(setup.surfaces[plane].placement.centre.z, 0, 100, silicon(thickness)));
    }
    const FieldMap map = uniform_map(setup, {});
    const auto gun = [](common::Random& random) { return surfaces::from_beam(0.5, random); };
    Tracks tracks = simulate(setup, gun, sample);
    check_pulls(setup, map, tracks, {{.momentum = 0.5F}}, 4);
  }
}

TEST_CASE("fit_tracks drops a hit that is off, however far, and that hit alone", "[surfaces][statistics]") {
  const Setup setup = surfaces::barrel();
  const float shift = GENERATE(4.0F, 30.0F);
  Tracks tracks = simulate(setup, central, 300);
  for (std::size_t track = 0; track < tracks.size(); ++track) tracks[track].hits[track % 7].u += shift;
  const auto results = Fit(setup, surfaces::barrel_map(), tracks).run();
  std::size_t right = 0;
  surfaces::Pulls pulls;
  for (std::size_t track = 0; track < tracks.size(); ++track) {
    const std::size_t row = results.offsets[track] + track % 7;
    if (results.fits.outliers[track] != 1 || results.hit_used[row] != 0) continue;
    ++right;
    CHECK(results.fits.hits[track] == tracks[track].hits.size() - 1);
    pulls.add("residual", results.residuals.residual_0[row] - shift, results.residuals.covariance[row](0, 0));
    pulls.add("first", setup.surfaces[tracks[track].hits[0].surface], results.first.row(track), tracks[track].truth[0]);
  }
  CHECK(right >= 294);
  INFO(pulls.table());
  CHECK(pulls.are_right(0.2));
}

TEST_CASE("a measurement of no dimensions gets the smoothed state, and an unbiased residual is that against it",
          "[surfaces]") {
  const Setup setup = surfaces::barrel();
  const Tracks whole = simulate(setup, any_in_barrel, 40, 1, 8);
  Tracks tracks = whole;
  for (std::size_t track = 0; track < tracks.size(); ++track) tracks[track].hits[track % 8].dimensions = 0;
  const auto with = Fit(setup, surfaces::barrel_map(), whole).run();
  const auto without = Fit(setup, surfaces::barrel_map(), tracks).run();
  for (std::size_t track = 0; track < tracks.size(); ++track) {
    const std::size_t row = with.offsets[track] + track % 8;
    const Measurement& hit = whole[track].hits[track % 8];
    const TrackState<> state = without.smoothed.row(row);
    REQUIRE(state.status == TrackStatus::ok);
    const float variance = with.residuals.covariance[row](1, 1);
    CHECK(with.residuals.residual_1[row] == Approx(hit.v - state.parameters.v).margin(0.05 * std::sqrt(variance)));
    CHECK(variance == Approx(hit.covariance(1, 1) + state.covariance(1, 1)).epsilon(0.1));
    CHECK(without.fits.ndf[track] == with.fits.ndf[track] - 2);
    CHECK(without.hit_used[row] == 0);
  }
}

TEST_CASE("fit_tracks gives the same in float, in double, and for one track on the host", "[surfaces]") {
  const bool is_barrel = GENERATE(true, false);
  const Setup setup = is_barrel ? strip_barrel() : surfaces::spectrometer();
  const FieldMap map = is_barrel ? surfaces::barrel_map() : surfaces::spectrometer_map();
  const Tracks tracks = is_barrel
                            ? simulate(setup, any_in_barrel, 100, 0.9, 7)
                            : simulate(
                                  setup, [](common::Random& r) { return surfaces::from_target(r); }, 100, 0.9, 13);
  Fit fit(setup, map, tracks);
  const auto narrow = fit.run();
  const auto wide = fit.run<DoubleTrackStateFields>(fit.grid);
  const auto [parameters, errors] = difference(wide.smoothed, narrow.smoothed);
  CHECK(parameters < 0.1);
  CHECK(errors < 0.02);
  CHECK(narrow.last.parameters[3].u == narrow.smoothed.parameters[narrow.offsets[4] - 1].u);

  const OnHost host(setup, map);
  const std::size_t count = tracks[0].hits.size();
  const Block<Kokkos::HostSpace> block("track", 1 << 16);
  Carver<Kokkos::HostSpace> carver(block.workspace());
  const auto hits = carver.columns<MeasurementFields>(count);
  for (std::size_t i = 0; i < count; ++i) hits.set_row(i, tracks[0].hits[i]);
  const TrackFits<AnyMemory, double> out{carver.columns<TrackFitFields>(1), carver.columns<DoubleTrackStateFields>(1),
                                         carver.span<std::uint8_t>(count)};
  const std::size_t bytes = fit_track_workspace_bytes<double>(count);
  CHECK(bytes <= 256 * count);
  CHECK(fit_track({}, host.detector, host.grid, hits, out, carver.workspace(bytes - 1)) == TrackStatus::bad_hits);
  REQUIRE(fit_track({}, host.detector, host.grid, hits, out, carver.workspace(bytes)) == TrackStatus::ok);
  CHECK(out.fits.chi2[0] == Approx(wide.fits.chi2[0]).epsilon(1e-4));
}

/// A user's field: 1 T along y, between two planes that are 40 mm apart.
struct ThinMagnet {
  template <class Real>
  KOKKOS_FUNCTION FieldVector<Real> operator()(Real /*x*/, Real /*y*/, Real z) const {
    return {0, z > 133 && z < 173 ? Real{1} : Real{0}, 0};
  }
};

TEST_CASE("fit_tracks finds a thin magnet with sharp edges in a field of your own", "[surfaces]") {
  Setup setup = surfaces::telescope();
  const FieldMap unused = uniform_map(setup, {});
  Tracks tracks = simulate(
      setup, [](common::Random& random) { return surfaces::from_beam(2, random); }, 400);
  const double radius = 2 / 0.299792458e-3;
  for (surfaces::Track& track : tracks) {
    for (std::size_t i = 3; i < 6; ++i) {
      const double shift = -40 / radius * (setup.surfaces[i].placement.centre.z - 153);
      track.hits[i].u += static_cast<float>(shift);
    }
  }
  const auto results = Fit(setup, unused, tracks).run(ThinMagnet{});
  double sum = 0;
  for (const auto& x : results.first.parameters) sum += x.q_over_p;
  CHECK(sum / 400 == Approx(0.5).epsilon(0.005));
}

TEST_CASE("fit_tracks takes each track's mass and momentum, and exact helices in a uniform field", "[surfaces]") {
  Setup setup = surfaces::barrel();
  const FieldMap map = uniform_map(setup, {0.3, -0.2, 1.5});
  const Tracks tracks = simulate(setup, central, 33);
  Fit fit(setup, map, tracks);
  const auto pions = fit.run();
  const auto [parameters, errors] = difference(pions.smoothed, fit.run(UniformField{0.3F, -0.2F, 1.5F}).smoothed);
  CHECK(parameters < 0.05);
  CHECK(errors < 0.01);

  fit.config.propagation = {.mass = 0.938F, .momentum = 0.7F};
  const auto slow = fit.run();
  fit.config.propagation = {};
  std::vector<float> masses(33, 0.938F), momenta(33, 0.7F);
  masses[0] = momenta[0] = 0;
  fit.particles = {fit.pool.hold(masses), fit.pool.hold(momenta)};
  const auto own = fit.run();
  CHECK(own.fits.chi2[0] == pions.fits.chi2[0]);
  CHECK(std::equal(own.fits.chi2.begin() + 1, own.fits.chi2.end(), slow.fits.chi2.begin() + 1));
  CHECK(slow.fits.chi2 != pions.fits.chi2);
}

}  // namespace
}  // namespace reko::test::on_surfaces
