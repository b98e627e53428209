// SPDX-License-Identifier: Apache-2.0
// A track on a surface. Needs no Kokkos.
#pragma once

#include <cstddef>
#include <cstdint>

#include <reko/core/fields.hpp>
#include <reko/math/matrices.hpp>

namespace reko {

/// The result of a fit or a propagation. Later releases add to the end.
enum class TrackStatus : std::uint8_t {
  ok,
  bad_hits,           ///< offsets out of range, or more than max_track_hits
  unknown_surface,    ///< a measurement names a row that the detector lacks
  bad_measurement,    ///< a coordinate is not finite or beyond 1e6 mm, or there are more than two dimensions
  bad_covariance,     ///< a measurement's is not positive definite
  too_few_hits,       ///< fewer measured coordinates than parameters
  undetermined,       ///< the hits leave the position or the direction open, as parallel strips do
  no_momentum,        ///< the track crosses material, but the field does not tell its momentum, and none was given
  misses_surface,     ///< the track turns away before a surface
  left_field_map,     ///< it passes where the field is unknown
  stopped,            ///< ionisation takes over 30 % of its momentum on one surface
  too_many_steps,     ///< from one surface to the next
  not_converged,      ///< the iterations do not settle
  too_many_outliers,  ///< more than max_outliers, or the other hits cannot tell which it is
};

constexpr const char* name(TrackStatus status) {
  constexpr const char* names[] = {
      "ok",           "bad_hits",       "unknown_surface", "bad_measurement",  "bad_covariance",
      "too_few_hits", "undetermined",   "no_momentum",     "misses_surface",   "left_field_map",
      "stopped",      "too_many_steps", "not_converged",   "too_many_outliers"};
  return status <= TrackStatus::too_many_outliers ? names[static_cast<std::size_t>(status)] : "unknown";
}

/// tu and tv are the slopes du/dw and dv/dw, where w is the surface's normal at the track: for a cylinder it points
/// outwards. On a line, tu is the direction's azimuth, from the axis w towards u, and tv the cotangent of its angle to
/// v.
template <class Real>
struct TrackParameters {
  using value_type = Real;
  Real u, v, tu, tv;
  Real q_over_p;  ///< e / GeV

  REKO_DETAIL_INLINE constexpr Real& operator[](int i) {
    return i == 0 ? u : i == 1 ? v : i == 2 ? tu : i == 3 ? tv : q_over_p;
  }
  REKO_DETAIL_INLINE constexpr Real operator[](int i) const {
    return i == 0 ? u : i == 1 ? v : i == 2 ? tu : i == 3 ? tv : q_over_p;
  }
};

/// A track as it arrives on a surface, before that surface's material. Unless the status is ok, all else is zero.
template <class Real, template <class> class Field>
struct TrackStateOf {
  Field<Index> surface;
  Field<TrackParameters<Real>> parameters;
  Field<Symmetric<Real, 5>> covariance;
  Field<std::int8_t> sense;  ///< 1 if the track flies along the normal, and -1 if against it. On a line it is 1
  Field<TrackStatus> status;

  // clang-format off
  static constexpr ColumnInfo columns[] = {
      {"surface"}, {"u", units::mm}, {"v", units::mm}, {"tu"}, {"tv"}, {"q_over_p", units::per_gev},
      {"var_u", units::mm2}, {"cov_u_v", units::mm2}, {"var_v", units::mm2}, {"cov_u_tu", units::mm},
      {"cov_v_tu", units::mm}, {"var_tu"}, {"cov_u_tv", units::mm}, {"cov_v_tv", units::mm}, {"cov_tu_tv"}, {"var_tv"},
      {"cov_u_q_over_p", units::mm * units::per_gev}, {"cov_v_q_over_p", units::mm * units::per_gev},
      {"cov_tu_q_over_p", units::per_gev}, {"cov_tv_q_over_p", units::per_gev},
      {"var_q_over_p", units::per_gev * units::per_gev}, {"sense"}, {"status"}};
  // clang-format on
};

template <template <class> class Field>
using TrackStateFields = TrackStateOf<float, Field>;
template <template <class> class Field>
using DoubleTrackStateFields = TrackStateOf<double, Field>;

template <class Real = float>
using TrackState = TrackStateOf<Real, Value>;

/// What a propagation or a fit must know of its particles, which have unit charge.
struct PropagationConfig {
  float mass = 0.13957F;  ///< GeV: a pion's. Below 1 MeV the particle is an electron, and radiates
  /// GeV. If it is positive, the material sees this momentum in place of the track's. Give it where no field tells it.
  float momentum = 0;
  /// T mm. A Runge-Kutta step is shortened until the field's integral along it differs by less than this from that of
  /// a lower order. The true error is some hundred times smaller.
  float tolerance = 2;
};

}  // namespace reko
