// SPDX-License-Identifier: Apache-2.0
// The settings, inputs and results of triplet fits on columns, in float or double.
#pragma once

#include <cmath>
#include <cstddef>
#include <string>
#include <string_view>
#include <type_traits>

#include <reko/core/detail/require.hpp>
#include <reko/core/ragged.hpp>
#include <reko/triplet/triplet_status.hpp>

namespace reko {

inline constexpr Index max_triplet_track_hits = 64;

/// In double, so that a fit in double loses nothing.
struct TripletFitConfig {
  double bz = 0;  ///< tesla; not needed if angles_given
  /// Whether a hit's `scattering` is the angle itself, or else the thickness of its cylinder in radiation lengths.
  bool angles_given = false;
  double max_momentum = 1000;  ///< GeV; a stiffer track scatters in material as one of this momentum
  bool at_last_hit = false;    ///< where phi and theta are given, if not at the first
};

/// Throws std::invalid_argument for a value that is out of range.
inline void validate(const TripletFitConfig& config) {
  const detail::Require require("TripletFitConfig");
  require.that(config.angles_given || (std::abs(config.bz) >= 1e-4 && std::abs(config.bz) <= 1e4),
               "|bz| must be from 1e-4 to 1e4, unless angles_given");
  require.that(config.max_momentum >= 1e-6 && config.max_momentum <= 1e6, "max_momentum must be from 1e-6 to 1e6");
}

/// In mm.
template <class Real, template <class> class Field>
struct SpacePointOf {
  Field<Real> x, y, z;

  static constexpr ColumnInfo columns[] = {{"x", units::mm}, {"y", units::mm}, {"z", units::mm}};
};
template <template <class> class Field>
using SpacePointFields = SpacePointOf<float, Field>;
template <template <class> class Field>
using DoubleSpacePointFields = SpacePointOf<double, Field>;

namespace detail {

/// Such a hit's x and y are not global: it names its frame by an angle or by a sector.
template <class Hit>
concept InOwnFrame = requires(Hit hit) {
  hit.alpha;
}
|| requires(Hit hit) { hit.sector; };

}  // namespace detail

/// The x, y and z of any global hits in float, such as a finder's, without a copy. Hits with an `alpha` or a `sector`
/// are refused: convert each by to_global() first.
template <template <template <class> class> class Fields, template <class> class Field, class Memory>
requires(!detail::InOwnFrame<Row<Fields>>)
    KOKKOS_FUNCTION ConstRagged<SpacePointFields, Memory> positions_of(const BasicRagged<Fields, Field, Memory>& hits) {
  return {hits.offsets, {{hits.rows.x, hits.rows.y, hits.rows.z}, hits.rows.size()}};
}

/// Two independent displacements of a hit, u and v, each of one standard deviation. In mm; either may be 0.
template <class Real, template <class> class Field>
struct ErrorAxesOf {
  Field<Real> ux, uy, uz, vx, vy, vz;

  static constexpr ColumnInfo columns[] = {{"ux", units::mm}, {"uy", units::mm}, {"uz", units::mm},
                                           {"vx", units::mm}, {"vy", units::mm}, {"vz", units::mm}};
};
template <template <class> class Field>
using ErrorAxesFields = ErrorAxesOf<float, Field>;
template <template <class> class Field>
using DoubleErrorAxesFields = ErrorAxesOf<double, Field>;

/// The numbers are 0 unless the status is `ok`.
template <class Real, template <class> class Field>
struct TripletTrackOf {
  Field<Real> k, sigma_k;  ///< 1 / mm, as in TrackPoint
  Field<Real> chi2;        ///< with 2 * hits - 5 degrees of freedom
  Field<Real> phi, theta;
  Field<TripletStatus> status;

  static constexpr ColumnInfo columns[] = {
      {"k", units::per_mm}, {"sigma_k", units::per_mm}, {"chi2"}, {"phi"}, {"theta"}, {"status"}};
};
template <template <class> class Field>
using TripletTrackFields = TripletTrackOf<float, Field>;
template <template <class> class Field>
using DoubleTripletTrackFields = TripletTrackOf<double, Field>;

namespace detail {

/// The inputs that go with results of the scalar type Real.
template <class Real, class Memory>
struct TripletInputs {
  template <class Single, class Double>
  using Pick = std::conditional_t<std::is_same_v<Real, float>, Single, Double>;

  using Numbers = Span<const Real, Memory>;
  using Points = Pick<ConstColumns<SpacePointFields, Memory>, ConstColumns<DoubleSpacePointFields, Memory>>;
  using TrackPoints = Pick<ConstRagged<SpacePointFields, Memory>, ConstRagged<DoubleSpacePointFields, Memory>>;
  using Errors = Pick<ConstColumns<ErrorAxesFields, Memory>, ConstColumns<DoubleErrorAxesFields, Memory>>;
  using Tracks = Pick<ConstColumns<TripletTrackFields, Memory>, ConstColumns<DoubleTripletTrackFields, Memory>>;
};

template <template <template <class> class> class Fields>
using FirstScalarOf = std::remove_pointer_t<decltype(Columns<Fields, AnyMemory>{}.template column<0>())>;

template <class Exec, template <template <class> class> class ResultFields>
using InputsFor = TripletInputs<FirstScalarOf<ResultFields>, MemoryOf<Exec>>;

/// For an input that has a row for each row of another.
template <class Data>
void require_rows(const Require& require, std::string_view what, const Data& data, std::size_t rows) {
  require.bound(what, data);
  if (data.size() != rows) require.equal("the size of " + std::string(what), data.size(), rows);
}

}  // namespace detail
}  // namespace reko
