// SPDX-License-Identifier: Apache-2.0
// A test-beam telescope with no field, whose inner planes are not where its file says. It writes Millepede's records,
// solves them, and fits again with the new alignment.
#include <limits>

#include "examples.hpp"
#include "support/io/output_file.hpp"
#include "support/scoring/surfaces/alignment_solver.hpp"

namespace fits {
namespace {

constexpr float beam_momentum = 5;   // GeV
constexpr int moving[] = {0, 1, 5};  // of an Alignment's six: the shifts in the plane, and the rotation in it

// [pipeline]
auto fit_for_alignment(const reko::Batch<Exec>& batch, const reko::TrackFitter<Memory, reko::ConstantField>& fitter,
                       const Offsets& track_offsets, const Hits& hits) {
  const reko::MeasuredTracks<Memory> tracks{track_offsets, hits};
  const auto fits = reko::fit_tracks(batch, fitter, tracks, {.smoothed = true, .residuals = true});
  return std::tuple(hits, fits, reko::compute_alignment_derivatives(batch, fitter, tracks, fits));
}

template <class Result>
std::string mille_records(const Result& result) {
  const auto& [hits, fits, derivatives] = result;
  std::string records;
  for (std::size_t track = 0; track < hits.segments(); ++track) {
    const std::size_t first = hits.offsets[track], count = hits[track].size();
    records += reko::mille_record(
        reko::alignment_equations(hits[track], fits.hit_used.slice(first, count), derivatives.slice(first, count)));
  }
  return records;
}
// [/pipeline]

/// The most by which a point within 10 mm of a plane's centre is misplaced.
float misplacement(const reko::Surface& a, const reko::Surface& b) {
  const auto shift = a.placement.centre - b.placement.centre, turn = a.placement.u - b.placement.u;
  return std::sqrt(dot(shift, shift)) + 10 * std::sqrt(dot(turn, turn));
}

}  // namespace

bool telescope(const std::filesystem::path& folder) {
  surfaces::Setup toy = surfaces::telescope();
  surfaces::write_surfaces(folder / "surfaces.csv", toy.surfaces);
  common::Random random(21);
  const auto draw = [&](double size) { return static_cast<float>(random.uniform(-size, size)); };
  std::vector<int> labels;  // the outer planes define the frame
  for (reko::Index plane = 1; plane < 5; ++plane) {
    toy.surfaces[plane] = reko::aligned(toy.surfaces[plane], {{draw(0.3), draw(0.3), 0}, {0, 0, draw(0.01)}});
    for (const int parameter : moving) labels.push_back(reko::alignment_label(plane, parameter));
  }
  Tracks tracks;
  surfaces::add_tracks(
      tracks, 10'000, toy, [&] { return surfaces::from_beam(beam_momentum, random); }, random, 0.99);

  std::vector<reko::Surface> planes = surfaces::read_surfaces(folder / "surfaces.csv");
  const reko::Index one_event[] = {0, static_cast<reko::Index>(tracks.size())};
  const Exec exec;
  reko::Mirror<> geometry;
  reko::Session session(exec);
  const auto fit = [&](float outlier_chi2) {
    geometry.clear();
    const reko::TrackFitter fitter{{{.momentum = beam_momentum}, outlier_chi2},
                                   reko::upload(exec, geometry, reko::DetectorBuilder(planes)),
                                   reko::ConstantField{0}};
    return session.submit(fit_for_alignment, fitter, std::span(one_event), input(session, tracks));
  };
  for (int round = 0; round < 2; ++round) {
    // Before the planes are aligned, every hit would be an outlier.
    const std::string records = mille_records(fit(std::numeric_limits<float>::infinity()).result());
    if (round == 0) common::write_whole_file(folder / "mille.bin", records);
    surfaces::SolvedAlignment solved = surfaces::solve_alignment(records, labels);
    std::cout << "round " << round << ": chi2 / ndf is " << solved.chi2 / solved.ndf << "\n";
    for (reko::Index plane = 1; plane < 5; ++plane) {
      const auto value = [&](int i) {
        return static_cast<float>(solved.values[reko::alignment_label(plane, moving[i])]);
      };
      planes[plane] = reko::aligned(planes[plane], {{value(0), value(1), 0}, {0, 0, value(2)}});
    }
  }
  surfaces::write_surfaces(folder / "aligned.csv", planes);

  float worst = 0;
  for (std::size_t plane = 0; plane < planes.size(); ++plane)
    worst = std::max(worst, misplacement(planes[plane], toy.surfaces[plane]));
  std::cout << "the planes are found to within " << 1000 * worst << " um\n";
  return judge(toy, tracks, std::get<1>(fit(reko::TrackFitConfig{}.outlier_chi2).result()), {}, 4) && worst < 0.001F;
}

}  // namespace fits
