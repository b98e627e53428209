// SPDX-License-Identifier: Apache-2.0
// Stereo strips on both sides of a dipole along y, in the frame where the beam runs along z. The tracks are fitted, and
// taken back to the plane of the target.
#include "examples.hpp"

namespace fits {

bool spectrometer(const std::filesystem::path& folder) {
  const surfaces::Setup toy = surfaces::spectrometer();
  surfaces::write_surfaces(folder / "surfaces.csv", toy.surfaces);
  surfaces::write_field_map(folder / "field.csv", surfaces::spectrometer_map());
  common::Random random(21);
  Tracks tracks;
  surfaces::add_tracks(
      tracks, 10'000, toy, [&] { return surfaces::from_target(random); }, random, 0.97, 14);

  const Exec exec;
  reko::Mirror<> geometry, magnet;
  const reko::TrackFitter fitter{
      {},
      reko::upload(exec, geometry, reko::DetectorBuilder(surfaces::read_surfaces(folder / "surfaces.csv"))),
      reko::upload(exec, magnet, surfaces::read_field_map(folder / "field.csv"))};
  // [target]
  const reko::Target target{reko::plane_surface({0, 0, 0}, {1, 0, 0}, {0, 1, 0})};
  const auto pipeline = [&](const reko::Batch<Exec>& batch, const Offsets& track_offsets, const Hits& hits) {
    const reko::MeasuredTracks<Memory> measured{track_offsets, hits};
    const auto fits = reko::fit_tracks(batch, fitter, measured, {.smoothed = true, .residuals = true});
    return std::pair(fits, reko::propagate_states(batch, fitter, target, measured, fits.first));
  };
  // [/target]
  const reko::Index one_event[] = {0, static_cast<reko::Index>(tracks.size())};
  reko::Session session(exec);
  auto job = session.submit(pipeline, std::span(one_event), input(session, tracks));
  const auto& [fits, at_target] = job.result();

  surfaces::Pulls pulls;
  for (std::size_t track = 0; track < tracks.size(); ++track) {
    const auto& [at, t, q_over_p, mass] = tracks[track].start;
    if (at_target.status[track] == reko::TrackStatus::ok)
      pulls.add("target", target.surface, at_target.row(track), {0, {at.x, at.y, t.x / t.z, t.y / t.z, q_over_p}, 1});
  }
  return judge(toy, tracks, fits, pulls);
}

}  // namespace fits
