// SPDX-License-Identifier: Apache-2.0
// Derivatives for alignment, through Millepede's records.
#include "support/scoring/surfaces/alignment_solver.hpp"
#include "surfaces/detectors.hpp"
#include "surfaces/fitting.hpp"

namespace reko::test::on_surfaces {
namespace {

/// One for each track.
std::vector<std::string> records_of(Fit& fit, const TrackFits<Memory>& out) {
  const auto derivatives = fit.pool.columns<AlignmentDerivativeFields>(fit.hits.rows.size());
  compute_alignment_derivatives(Exec{}, fit.config.propagation, fit.detector, fit.grid, fit.count, fit.hits,
                                out.smoothed, derivatives);
  const Buffer<MeasurementFields, Kokkos::HostSpace> hits("hits", derivatives.size());
  const Buffer<AlignmentDerivativeFields, Kokkos::HostSpace> own("derivatives", derivatives.size());
  copy(Exec{}, hits.columns(), fit.hits.rows);
  copy(Exec{}, own.columns(), derivatives);
  const auto offsets = read(fit.hits.offsets);
  const auto used = read(out.hit_used);
  std::vector<std::string> records;
  for (std::size_t track = 0; track + 1 < offsets.size(); ++track) {
    const Index first = offsets[track], count = offsets[track + 1] - first;
    records.push_back(mille_record(alignment_equations(hits.columns().slice(first, count), {used.data() + first, count},
                                                       own.columns().slice(first, count))));
  }
  return records;
}

TEST_CASE("a track's record has the chi2 and ndf of its fit", "[surfaces]") {
  const int which = GENERATE(0, 1, 2);
  Setup setup = which == 0 ? strip_barrel() : which == 1 ? module_barrel() : straws();
  const FieldMap map = which == 0 ? surfaces::barrel_map() : uniform_map(setup, {0, 0, 1.5});
  Tracks tracks = simulate(setup, central, 20, 0.9, which == 2 ? 12 : 8);
  tracks[0].hits[2].u += 3;
  Fit fit(setup, map, tracks);
  const auto out = fit.launch(fit.grid);
  const auto fits = read(out.fits);
  const auto records = records_of(fit, out);
  CHECK(fits[0].outliers == 1);
  for (std::size_t track = 0; track < tracks.size(); ++track) {
    CAPTURE(which, track);
    const surfaces::SolvedAlignment solved = surfaces::solve_alignment(records[track], {});
    CHECK(solved.ndf == fits[track].ndf);
    CHECK(solved.chi2 == Approx(fits[track].chi2).epsilon(0.02).margin(0.05));
  }
}

TEST_CASE("the records find how a plane, a cylinder or a line has moved", "[surfaces]") {
  const auto [surface, free] = GENERATE(table<Surface, std::vector<int>>(
      {{plane_surface({200, 0, 0}, {0.3F, 1, 0}, {0, 0, 1}, {.half_u = 500}), {0, 1, 2, 3, 4, 5}},
       {cylinder_surface(200, 1000), {0, 1, 2, 3, 4, 5}},
       {line_surface({200, 0, 0}, {0.1F, 0.2F, 1}, {.half_u = 150}), {0, 1, 2, 3, 5}}}));
  Setup setup{.max_path = 700};
  for (const float r : {30.0F, 60.0F, 480.0F, 510.0F}) setup.add(cylinder_surface(r, 1000), {2, 0.001F, 0.001F});
  const FieldMap map = uniform_map(setup, {0, 0, 1});
  const float planted[] = {0.05F, -0.03F, 0.04F, 3e-4F, surface.kind == SurfaceKind::line ? 0 : -2e-4F, 4e-4F};
  setup.add(aligned(surface, {{planted[0], planted[1], planted[2]}, {planted[3], planted[4], planted[5]}}),
            {2, 0.001F, 0.001F, 0.4F, 0.3F});
  const Tracks tracks = simulate(setup, central, 150);
  setup.surfaces[4] = surface;
  Fit fit(setup, map, tracks);
  fit.config.outlier_chi2 = unbounded;
  std::string all;
  for (const std::string& record : records_of(fit, fit.launch(fit.grid))) all += record;
  std::vector<int> labels;
  for (const int k : free) labels.push_back(alignment_label(4, k));
  const surfaces::SolvedAlignment solved = surfaces::solve_alignment(all, labels);
  for (const int k : free) {
    CAPTURE(k);
    CHECK(solved.values.at(alignment_label(4, k)) == Approx(planted[k]).epsilon(0.04));
  }
}

TEST_CASE("a record has Millepede's layout", "[surfaces]") {
  const std::string record = mille_record(std::vector<AlignmentEquation>{{0.5F, 2, {{1, 3.0F}}, {{41, -1.0F}}}});
  struct {
    std::int32_t words = 10;
    float values[5] = {0, 0.5F, 3, 2, -1};
    std::int32_t labels[5] = {0, 0, 1, 0, 41};
  } const expected;
  CHECK(record == std::string(reinterpret_cast<const char*>(&expected), sizeof(expected)));
}

}  // namespace
}  // namespace reko::test::on_surfaces
