// SPDX-License-Identifier: Apache-2.0
// fit_tracks() for tracks of 12 hits in the toy barrel, with its 3-D field map and all smoothed states. The baseline is
// its own scalar form on one core, for the sample's distinct tracks.
#include <algorithm>
#include <reko/session.hpp>
#include <vector>

#include "harness/measure.hpp"
#include "support/toys/surfaces/setups.hpp"

namespace bench {
namespace {
namespace on_surfaces {

using Exec = Kokkos::DefaultExecutionSpace;
using Memory = Exec::memory_space;
using Host = reko::HostMemoryOf<Exec>;
using reko::Index;
using Fitter = reko::TrackFitter<Memory, reko::FieldGrid<Memory>>;

constexpr std::size_t track_hits = 12, distinct = 4093;

const std::vector<surfaces::Track>& sample() {
  static const auto tracks = [] {
    const surfaces::Setup setup = surfaces::barrel();
    common::Random random(12);
    std::vector<surfaces::Track> all;
    while (all.size() < distinct) {
      surfaces::add_tracks(
          all, 1, setup,
          [&] {
            return surfaces::from_collision({0, 0, 50 * random.normal()}, random);
          },
          random);
      if (all.back().hits.size() != track_hits) all.pop_back();
    }
    return all;
  }();
  return tracks;
}

auto pipeline(const reko::Batch<Exec>& batch, const Fitter& fitter, const reko::Span<const Index, Memory>& count,
              const reko::ConstRagged<reko::MeasurementFields, Memory>& hits) {
  return reko::fit_tracks(batch, fitter, {count, hits}, {.smoothed = true});
}

/// The resident rate is that of the launcher. `session_per_s` has both copies too.
void fit(benchmark::State& state, std::size_t tracks) {
  const Exec exec;
  const reko::DetectorBuilder detector(surfaces::barrel().surfaces);
  const reko::FieldMap map = surfaces::barrel_map(reko::GridKind::xyz);
  reko::Mirror<Exec> constants;
  const Fitter fitter{{}, reko::upload(exec, constants, detector), reko::upload(exec, constants, map)};
  reko::Session session(exec);
  const auto hits = session.input<reko::MeasurementFields>(tracks, tracks * track_hits);
  for (std::size_t track = 0; track <= tracks; ++track) hits.offsets[track] = static_cast<Index>(track * track_hits);
  for (std::size_t row = 0; row < hits.rows.size(); ++row)
    hits.rows.set_row(row, sample()[row / track_hits % distinct].hits[row % track_hits]);
  const Index count[] = {static_cast<Index>(tracks)};
  auto job = session.submit(pipeline, fitter, std::span(count), hits);

  const std::size_t few = std::min(tracks, distinct);
  const reko::Block<Kokkos::HostSpace> block("scalar", map.nodes().size_bytes() + (1U << 16U));
  reko::Carver<Kokkos::HostSpace> carver(block.workspace());
  const auto host_detector = detector.cut(carver);
  const auto host_field = reko::cut_grid(carver, map);
  const reko::TrackFits<reko::AnyMemory> one{.fits = carver.columns<reko::TrackFitFields>(1),
                                             .first = carver.columns<reko::TrackStateFields>(1),
                                             .hit_used = carver.span<std::uint8_t>(track_hits),
                                             .smoothed = carver.columns<reko::TrackStateFields>(track_hits)};
  const auto work = carver.workspace(reko::fit_track_workspace_bytes(track_hits));
  std::vector<float> scalar_q(few);
  const auto baseline = [&] {
    for (std::size_t track = 0; track < few; ++track) {
      reko::fit_track({}, host_detector, host_field, hits[track], one, work);
      scalar_q[track] = one.first.parameters[0].q_over_p;
    }
  };
  baseline();
  const auto first = job.result().first;
  std::size_t agreeing = 0;
  for (std::size_t track = 0; track < tracks; ++track) {
    const float difference = first.parameters[track].q_over_p - scalar_q[track % few];
    agreeing += difference * difference < 0.01F * first.covariance[track](4, 4) ? 1 : 0;
  }
  if (!check(state, agreeing >= tracks - tracks / 500, "the states differ, or the fits fail")) return;

  const auto with_copies = [&] {
    job.upload();
    job.enqueue();
    job.download();
  };
  const auto [time, session_time, scalar_time] =
      medians_of(state, on_streams([&] { job.enqueue(); }), on_streams(with_copies), on_host(baseline));
  constexpr std::size_t hit_bytes = 29 + 1 + 86, track_bytes = 4 + 13 + 86;
  report(state, Work(tracks, tracks * (track_bytes + track_hits * hit_bytes), 0), time, rate(few, scalar_time));
  state.counters["session_per_s"] = rate(tracks, session_time);
}

const bool registered = [] {
  const std::size_t most = reko::detail::is_host<Exec> ? 100'000 : 10'000'000;
  for (const std::size_t tracks : {std::size_t{100}, most / 10, most}) {
    add("fit_tracks/barrel" + (tracks == most ? "" : part("tracks", tracks)), 5, benchmark::kMicrosecond,
        [tracks](benchmark::State& state) { fit(state, tracks); });
  }
  return true;
}();

}  // namespace on_surfaces
}  // namespace
}  // namespace bench
