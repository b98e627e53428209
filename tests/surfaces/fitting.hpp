// SPDX-License-Identifier: Apache-2.0
// A toy's detector on the device, and fit_tracks() on its tracks.
#pragma once

#include <reko/event.hpp>
#include <reko/geometry.hpp>
#include <reko/kalman.hpp>
#include <reko/session/surfaces.hpp>
#include <vector>

#include "support/catch.hpp"
#include "support/device.hpp"
#include "support/scoring/surfaces/pulls.hpp"
#include "support/toys/surfaces/setups.hpp"

namespace reko::test::on_surfaces {

using surfaces::Setup;
using surfaces::Vector;
using Tracks = std::vector<surfaces::Track>;
using Gun = std::function<surfaces::Particle(common::Random&)>;

inline Tracks simulate(const Setup& setup, const Gun& gun, std::size_t count, double efficiency = 1,
                       std::size_t min_hits = 5) {
  common::Random random(count);
  Tracks tracks;
  surfaces::add_tracks(
      tracks, count, setup, [&] { return gun(random); }, random, efficiency, min_hits);
  return tracks;
}

inline surfaces::Particle any_in_barrel(common::Random& random) {
  return surfaces::from_collision({0, 0, 50 * random.normal()}, random);
}
inline surfaces::Particle central(common::Random& random) {
  while (true) {
    if (const auto particle = surfaces::from_collision({}, random); std::abs(particle.direction.z) < 0.7)
      return particle;
  }
}

/// Gives the toy this field, and returns it as a map.
inline FieldMap uniform_map(Setup& setup, const Vector& b) {
  setup.field = [b](const Vector& /*at*/) { return b; };
  return surfaces::tabulated(setup.field, GridKind::xyz, {-4000, -4000, -4000}, {4000, 4000, 4000}, 4000);
}

/// A detector and a map that the host can read.
struct OnHost {
  Block<Kokkos::HostSpace> block;
  Detector<Kokkos::HostSpace> detector;
  FieldGrid<Kokkos::HostSpace> grid;

  OnHost(const Setup& setup, const FieldMap& map) {
    const DetectorBuilder builder(setup.surfaces);
    const auto cut = [&](Carver<Kokkos::HostSpace> carver) {
      detector = builder.cut(carver);
      grid = cut_grid(carver, map);
      return carver.bytes();
    };
    block = {"detector", cut({})};
    cut(Carver<Kokkos::HostSpace>(block.workspace()));
  }
};

template <template <template <class> class> class Fields>
Table<Fields> table_of(const Columns<Fields, Memory>& columns) {
  Table<Fields> table;
  for (const auto& row : read(columns)) table.push_back(row);
  return table;
}

template <template <template <class> class> class States>
struct Results {
  Table<TrackFitFields> fits;
  Table<States> first, last, smoothed;
  Table<ResidualFields> residuals;
  std::vector<std::uint8_t> hit_used;
  std::vector<Index> offsets;
};

class Fit {
 public:
  Mirror<Exec> mirror;
  Pool pool;
  Detector<Memory> detector;
  FieldGrid<Memory> grid;
  TrackFitConfig config;
  Particles<Memory> particles;
  Span<const Index, Memory> count;
  Ragged<MeasurementFields, Memory> hits;

  Fit(const Setup& setup, const FieldMap& map, const Tracks& tracks)
      : detector(upload(Exec{}, mirror, DetectorBuilder(setup.surfaces))), grid(upload(Exec{}, mirror, map)) {
    Segments<MeasurementFields> segments;
    for (const surfaces::Track& track : tracks) segments.push_back(track.hits);
    hits = pool.ragged<MeasurementFields>(segments);
    count = pool.hold(std::vector{static_cast<Index>(tracks.size())});
  }

  template <template <template <class> class> class States = TrackStateFields, class Field>
  auto launch(const Field& field) {
    using Real = typename decltype(Row<States>::parameters)::value_type;
    const std::size_t tracks = hits.segments(), rows = hits.rows.size();
    const TrackFits<Memory, Real> out{pool.columns<TrackFitFields>(tracks), pool.columns<States>(tracks),
                                      pool.junk<std::uint8_t>(rows),        pool.columns<States>(tracks),
                                      pool.columns<States>(rows),           pool.columns<ResidualFields>(rows)};
    fit_tracks(Exec{}, config, detector, field, count, hits, out,
               pool.workspace(fit_tracks_workspace_bytes<Real>(Exec{}, {.rows = rows})), particles);
    return out;
  }

  template <template <template <class> class> class States = TrackStateFields, class Field>
  Results<States> run(const Field& field) {
    const auto out = launch<States>(field);
    return {table_of(out.fits),      table_of(out.first), table_of(out.last), table_of(out.smoothed),
            table_of(out.residuals), read(out.hit_used),  read(hits.offsets)};
  }
  Results<TrackStateFields> run() { return run(grid); }
};

/// The most by which two fits' parameters differ, in standard deviations, and by which their errors do, as a share.
template <class A, class B>
std::pair<double, double> difference(const A& a, const B& b) {
  std::pair<double, double> most;
  for (std::size_t row = 0; row < a.size(); ++row) {
    if (a.status[row] != TrackStatus::ok || b.status[row] != TrackStatus::ok) return {1e9, 1e9};
    for (int i = 0; i < 5; ++i) {
      const double error = std::sqrt(double{a.covariance[row](i, i)});
      most = {std::max(most.first, std::abs(a.parameters[row][i] - b.parameters[row][i]) / error),
              std::max(most.second, std::abs(std::sqrt(double{b.covariance[row](i, i)}) / error - 1))};
    }
  }
  return most;
}

}  // namespace reko::test::on_surfaces
