// SPDX-License-Identifier: Apache-2.0
// Tracks in double on the host, through the triplet launchers in either scalar type.
#pragma once

#include <cmath>
#include <limits>
#include <reko/triplet.hpp>
#include <type_traits>
#include <vector>

#include "support/device.hpp"
#include "triplet/barrel_toy.hpp"

namespace reko::test {

inline constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

inline double angle_between(double a, double b) { return std::abs(std::remainder(a - b, 2 * barrel::pi)); }

/// Float and double columns, by scalar type. Rows are given and returned in double.
template <class Real, template <template <class> class> class Single, template <template <class> class> class Double>
struct Precision {
  using Columns =
      std::conditional_t<std::is_same_v<Real, float>, reko::Columns<Single, Memory>, reko::Columns<Double, Memory>>;

  static Columns junk(Pool& pool, std::size_t size) {
    if constexpr (std::is_same_v<Real, float>) {
      return pool.columns<Single>(size);
    } else {
      return pool.columns<Double>(size);
    }
  }
  static Columns hold(Pool& pool, const std::vector<Row<Double>>& rows) {
    if constexpr (std::is_same_v<Real, float>) {
      return pool.columns<Single>(converted<Row<Single>>(rows, detail::FieldNumbers<Single>{}));
    } else {
      return pool.columns<Double>(rows);
    }
  }
  static std::vector<Row<Double>> read(const Columns& columns) {
    return converted<Row<Double>>(test::read(columns), detail::FieldNumbers<Single>{});
  }

 private:
  template <class To, class From, std::size_t... I>
  static std::vector<To> converted(const std::vector<From>& rows, std::index_sequence<I...> /*numbers*/) {
    const auto assign = [](auto& to, auto from) { to = static_cast<std::remove_reference_t<decltype(to)>>(from); };
    std::vector<To> result(rows.size());
    for (std::size_t i = 0; i < rows.size(); ++i) {
      (assign(detail::field<I, sizeof...(I)>(result[i]), detail::field<I, sizeof...(I)>(rows[i])), ...);
    }
    return result;
  }
};

template <class Real>
using PointsIn = Precision<Real, SpacePointFields, DoubleSpacePointFields>;
template <class Real>
using FitsIn = Precision<Real, TripletTrackFields, DoubleTripletTrackFields>;
using SpacePoint = Row<DoubleSpacePointFields>;
using TripletTrack = Row<DoubleTripletTrackFields>;

/// Hit i of each track.
template <class Real>
auto hold_hits(Pool& pool, const std::vector<std::vector<barrel::Hit>>& tracks, std::size_t i) {
  std::vector<SpacePoint> points;
  points.reserve(tracks.size());
  for (const auto& hits : tracks) points.push_back({hits[i][0], hits[i][1], hits[i][2]});
  return PointsIn<Real>::hold(pool, points);
}

/// The input of the fits.
struct TripletBatch {
  std::vector<Index> offsets{0};
  std::vector<SpacePoint> hits;
  std::vector<double> scattering;
  std::vector<Row<DoubleErrorAxesFields>> errors;

  /// The errors are along the cylinder, in azimuth and z.
  void add(const std::vector<barrel::Hit>& track, const std::vector<double>& at_hits, double error = 0) {
    for (const auto& [x, y, z] : track) {
      const double scale = error == 0 ? 0 : error / std::hypot(x, y);
      hits.push_back({x, y, z});
      errors.push_back({-y * scale, x * scale, 0, 0, 0, error});
    }
    scattering.insert(scattering.end(), at_hits.begin(), at_hits.end());
    offsets.push_back(static_cast<Index>(hits.size()));
  }
  void add(const std::vector<barrel::Hit>& track, double everywhere, double error = 0) {
    add(track, std::vector<double>(track.size(), everywhere), error);
  }
  [[nodiscard]] std::size_t size() const { return offsets.size() - 1; }
};

enum class Launcher { triplets, tracks, tracks_with_errors };

template <class Real>
struct HeldBatch {
  Pool pool;
  Span<const Index, Memory> count, offsets;
  typename PointsIn<Real>::Columns hits;
  Span<const Real, Memory> scattering;
  typename Precision<Real, ErrorAxesFields, DoubleErrorAxesFields>::Columns errors;
  typename FitsIn<Real>::Columns fits;

  explicit HeldBatch(const TripletBatch& batch)
      : count(pool.hold(std::vector{static_cast<Index>(batch.size())})),
        offsets(pool.hold(batch.offsets)),
        hits(PointsIn<Real>::hold(pool, batch.hits)),
        scattering(pool.hold(std::vector<Real>(batch.scattering.begin(), batch.scattering.end()))),
        errors(Precision<Real, ErrorAxesFields, DoubleErrorAxesFields>::hold(pool, batch.errors)),
        fits(FitsIn<Real>::junk(pool, batch.size())) {}
};

/// Launcher::triplets takes each track's first three hits.
template <class Real>
std::vector<TripletTrack> fit_batch(Launcher launcher, const TripletFitConfig& config, const TripletBatch& batch) {
  HeldBatch<Real> held(batch);
  if (launcher == Launcher::tracks) {
    fit_triplet_tracks(Exec{}, config, held.count, {held.offsets, held.hits}, held.scattering, held.fits);
  } else if (launcher == Launcher::tracks_with_errors) {
    fit_triplet_tracks_with_errors(Exec{}, config, held.count, {held.offsets, held.hits}, held.scattering, held.errors,
                                   held.fits);
  } else {
    std::vector<SpacePoint> hits[3];
    std::vector<Real> scattering;
    for (std::size_t t = 0; t < batch.size(); ++t) {
      for (Index i = 0; i < 3; ++i) hits[i].push_back(batch.hits[batch.offsets[t] + i]);
      scattering.push_back(static_cast<Real>(batch.scattering[batch.offsets[t] + 1]));
    }
    const auto hold = [&](int i) { return PointsIn<Real>::hold(held.pool, hits[i]); };
    fit_triplets(Exec{}, config, hold(0), hold(1), hold(2), held.pool.hold(scattering), held.fits);
  }
  return FitsIn<Real>::read(held.fits);
}

}  // namespace reko::test
