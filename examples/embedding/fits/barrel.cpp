// SPDX-License-Identifier: Apache-2.0
// Cylinders and discs in a solenoid's r-z map: from the tracks' hits to primary vertices.
#include "examples.hpp"

namespace fits {
namespace {

constexpr float beam_width = 0.015F;  // mm

// [pipeline]
using Fitter = reko::TrackFitter<Memory, reko::FieldGrid<Memory>>;

auto find_vertices(const reko::Batch<Exec>& batch, const Fitter& fitter, const Offsets& track_offsets,
                   const Hits& hits) {
  const reko::MeasuredTracks<Memory> tracks{track_offsets, hits};
  const auto fits = reko::fit_tracks(batch, fitter, tracks, {.smoothed = true, .residuals = true});
  const auto perigees = reko::propagate_to_perigees(batch, fitter, {}, tracks, fits.first);
  const reko::BarrelVertexConfig config = reko::barrel_vertex_config(reko::BeamLine{}, beam_width);
  const auto seeds = reko::find_beamline_seeds(batch, config.finder, perigees);
  return std::tuple(fits, perigees, reko::fit_primary_vertices(batch, config.fit, perigees, seeds));
}
// [/pipeline]

}  // namespace

bool barrel(const std::filesystem::path& folder) {
  const surfaces::Setup toy = surfaces::barrel();
  surfaces::write_surfaces(folder / "surfaces.csv", toy.surfaces);
  surfaces::write_field_map(folder / "field.csv", surfaces::barrel_map());
  common::Random random(21);
  Tracks tracks;
  std::vector<reko::Index> track_offsets{0};
  std::vector<std::vector<double>> collisions(100);  // the z of each event's four
  for (std::vector<double>& event : collisions) {
    for (int i = 0; i < 4; ++i) {
      const surfaces::Vector vertex{beam_width * random.normal(), beam_width * random.normal(), 50 * random.normal()};
      event.push_back(vertex.z);
      surfaces::add_tracks(
          tracks, 25, toy, [&] { return surfaces::from_collision(vertex, random); }, random, 0.97);
    }
    track_offsets.push_back(static_cast<reko::Index>(tracks.size()));
  }

  // [run]
  const Exec exec;
  reko::Mirror<> geometry, magnet;
  const reko::DetectorBuilder detector(surfaces::read_surfaces(folder / "surfaces.csv"));
  const Fitter fitter{{},
                      reko::upload(exec, geometry, detector),
                      reko::upload(exec, magnet, surfaces::read_field_map(folder / "field.csv"))};
  reko::Session session(exec);
  auto job = session.submit(find_vertices, fitter, std::span(track_offsets), input(session, tracks));
  const auto& [fits, perigees, vertices] = job.result();
  // [/run]

  surfaces::Pulls pulls;
  for (std::size_t track = 0; track < tracks.size(); ++track) {
    if (perigees.rows.covariance[track](0, 0) > 0) pulls.add_perigee(perigees.rows.row(track), tracks[track].start);
  }
  int found = 0;
  for (std::size_t event = 0; event < collisions.size(); ++event) {
    const std::span own(vertices[event].z, vertices[event].size());
    for (const double z : collisions[event])
      found += std::ranges::any_of(own, [z](float fitted) { return std::abs(fitted - z) < 0.05; }) ? 1 : 0;
  }
  std::cout << found << " of 400 collisions have a vertex within 0.05 mm\n";
  return judge(toy, tracks, fits, pulls) && found >= 385;
}

}  // namespace fits
