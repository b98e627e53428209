// SPDX-License-Identifier: Apache-2.0
// What fit_tracks() and its inputs do about faults.
#include <limits>

#include "surfaces/fitting.hpp"

namespace reko::test::on_surfaces {
namespace {

using Catch::Matchers::ContainsSubstring;
constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();

TEST_CASE("a bad track fails with its reason, and the others keep their bits", "[surfaces]") {
  const Setup setup = surfaces::barrel();
  const Tracks sound = simulate(setup, central, 40, 1, 10);
  using Hits = std::vector<Measurement>;
  const std::vector<std::pair<std::function<void(Hits&)>, TrackStatus>> faults{
      {[](Hits& h) { h[3].surface = 37; }, TrackStatus::unknown_surface},
      {[](Hits& h) { h[0].u = not_a_number; }, TrackStatus::bad_measurement},
      {[](Hits& h) { h[9].dimensions = 3; }, TrackStatus::bad_measurement},
      {[](Hits& h) { h[2].covariance(0, 0) = 0; }, TrackStatus::bad_covariance},
      {[](Hits& h) { h[2].covariance(1, 0) = 1; }, TrackStatus::bad_covariance},
      {[](Hits& h) { h.clear(); }, TrackStatus::too_few_hits},
      {[](Hits& h) { h.resize(1); }, TrackStatus::too_few_hits},
      {[](Hits& h) { h.resize(max_track_hits + 1, h[0]); }, TrackStatus::bad_hits},
      {[](Hits& h) { std::ranges::for_each(h, [](Measurement& m) { m.dimensions = 1; }); }, TrackStatus::undetermined},
      {[](Hits& h) {
         std::ranges::for_each(h, [i = 0](Measurement& m) mutable { m.v += ++i % 2 == 0 ? 9.0F : -9.0F; });
       },
       TrackStatus::too_many_outliers}};
  Tracks tracks = sound;
  for (std::size_t i = 0; i < faults.size(); ++i) faults[i].first(tracks[3 * i].hits);
  const auto expected = Fit(setup, surfaces::barrel_map(), sound).run();
  const auto results = Fit(setup, surfaces::barrel_map(), tracks).run();
  for (std::size_t track = 0; track < tracks.size(); ++track) {
    CAPTURE(track);
    const bool is_bad = track % 3 == 0 && track / 3 < faults.size();
    CHECK(std::string(name(results.fits.status[track])) == name(is_bad ? faults[track / 3].second : TrackStatus::ok));
    CHECK(results.fits.chi2[track] == (is_bad ? 0 : expected.fits.chi2[track]));
    CHECK(results.first.covariance[track](4, 4) == (is_bad ? 0 : expected.first.covariance[track](4, 4)));
    for (Index row = results.offsets[track]; is_bad && row < results.offsets[track + 1]; ++row) {
      REQUIRE((results.hit_used[row] == 0 && results.residuals.residual_0[row] == 0 &&
               results.smoothed.status[row] == results.fits.status[track]));
    }
  }
}

TEST_CASE("a track fails if it leaves the map, or if nothing tells its momentum", "[surfaces]") {
  Setup setup = surfaces::telescope();
  const FieldMap none = uniform_map(setup, {});
  const Tracks tracks = simulate(
      setup, [](common::Random& random) { return surfaces::from_beam(5, random); }, 3);
  CHECK(Fit(setup, none, tracks).run().fits.status[0] == TrackStatus::no_momentum);

  Fit fit(setup, surfaces::tabulated(setup.field, GridKind::xyz, {-50, -50, -50}, {50, 50, 150}, 50), tracks);
  fit.config.propagation.momentum = 5;
  CHECK(fit.run().fits.status[0] == TrackStatus::left_field_map);
  fit.grid.is_zero_outside = true;
  CHECK(fit.run().fits.ndf[0] == 8);

  write(fit.hits.offsets, {0, 6, 5, 19});
  CHECK(fit.run().fits.status == std::vector{TrackStatus::ok, TrackStatus::bad_hits, TrackStatus::bad_hits});

  for (Surface& plane : setup.surfaces) plane.material = {};
  CHECK(Fit(setup, none, tracks).run().fits.status[0] != TrackStatus::no_momentum);
}

TEST_CASE("any hits give a status, and finite results where that is ok", "[surfaces]") {
  const Setup setup = surfaces::barrel();
  Tracks tracks = simulate(setup, any_in_barrel, 120);
  Random random(5);
  for (surfaces::Track& track : tracks) {
    for (Index changes = 1 + below(random, 4); changes-- > 0;) {
      Measurement& hit = track.hits[below(random, track.hits.size())];
      const float wild = between(random, -1, 1) * std::pow(10.0F, between(random, -6, 6));
      const Measurement other = track.hits[below(random, track.hits.size())];
      const Measurement changed[] = {{below(random, 37), 2, hit.u, hit.v, hit.covariance, 0},
                                     {hit.surface, 2, wild, hit.v, hit.covariance, 0},
                                     {hit.surface, 1, hit.u, wild, {{wild * wild}}, wild},
                                     {below(random, 37), 0, not_a_number, 0, {}, not_a_number},
                                     other};
      hit = changed[below(random, 5)];
    }
  }
  const auto results = Fit(setup, surfaces::barrel_map(), tracks).run();
  for (std::size_t row = 0; row < results.smoothed.size(); ++row) {
    const TrackState<> state = results.smoothed.row(row);
    const auto& x = state.parameters;
    REQUIRE((state.status <= TrackStatus::too_many_outliers && std::isfinite(x.u + x.v + x.tu + x.tv + x.q_over_p)));
    REQUIRE(is_positive(state.covariance) == (state.status == TrackStatus::ok));
  }
  CHECK(std::ranges::count(results.fits.status, TrackStatus::ok) > 20);
}

TEST_CASE("fit_tracks refuses wrong arguments before any launch", "[surfaces]") {
  const Setup setup = surfaces::barrel();
  Fit fit(setup, surfaces::barrel_map(), simulate(setup, central, 2));
  TrackFits<Memory> out = fit.launch(fit.grid);
  const auto work = fit.pool.workspace(fit_tracks_workspace_bytes(Exec{}, {.rows = fit.hits.rows.size()}));
  const auto call = [&](const Workspace<Memory>& own) {
    fit_tracks(Exec{}, fit.config, fit.detector, fit.grid, fit.count, fit.hits, out, own);
  };
  CHECK_THROWS_WITH(call({work.data(), work.bytes() - 1}), ContainsSubstring("the workspace"));
  out.smoothed = out.smoothed.slice(0, 2);
  CHECK_THROWS_WITH(call(work), ContainsSubstring("the size of smoothed is 2"));
  out.smoothed = {};
  fit.grid.shape.z.count += 1;
  CHECK_THROWS_WITH(call(work), ContainsSubstring("the number of the field's nodes"));
  fit.config.propagation.mass = 0;
  CHECK_THROWS_WITH(call(work), ContainsSubstring("mass must be positive"));

  std::vector surfaces{setup.surfaces[0], plane_surface({}, {1, 0, 0}, {2, 0, 0})};
  CHECK_THROWS_WITH(DetectorBuilder(surfaces), ContainsSubstring("surface 1: its axes must be unit vectors"));
  surfaces[1] = cylinder_surface(0, 10);
  CHECK_THROWS_WITH(DetectorBuilder(surfaces), ContainsSubstring("surface 1: its radius"));
}

}  // namespace
}  // namespace reko::test::on_surfaces
