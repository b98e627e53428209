// SPDX-License-Identifier: Apache-2.0
// The result of a helix fit. Needs no Kokkos.
#pragma once

#include <cstdint>

#include <reko/core/fields.hpp>
#include <reko/math/helix_parameters.hpp>
#include <reko/math/matrices.hpp>

namespace reko {

enum class HelixStatus : std::uint8_t {
  ok,
  bad_hits,           ///< too few, more than 32767, or offsets out of range
  not_finite,         ///< a filter's hit or start is not finite
  too_steep,          ///< a filter's track turns before a hit's plane, or grazes it
  no_start,           ///< no three of the hits that a fit tried make a helix that runs towards +x
  too_many_outliers,  ///< fewer than min_hits are left, or more than max_outlier_share are gone
  too_soft,           ///< beyond max_q_over_pt
  bad_covariance,     ///< not positive definite, or it leaves the direction unknown
};

constexpr const char* name(HelixStatus status) {
  switch (status) {
    case HelixStatus::ok:
      return "ok";
    case HelixStatus::bad_hits:
      return "bad_hits";
    case HelixStatus::not_finite:
      return "not_finite";
    case HelixStatus::too_steep:
      return "too_steep";
    case HelixStatus::no_start:
      return "no_start";
    case HelixStatus::too_many_outliers:
      return "too_many_outliers";
    case HelixStatus::too_soft:
      return "too_soft";
    case HelixStatus::bad_covariance:
      return "bad_covariance";
  }
  return "unknown";
}

/// Unless the status is ok, all else is zero.
template <class Real, template <class> class Field>
struct HelixStateOf {
  Field<float> alpha;  ///< of the helix's frame
  Field<Helix<Real>> helix;
  Field<Symmetric<Real, 5>> covariance;  ///< of y, z, sin_phi, tan_dip and q_over_pt
  Field<Real> chi2;
  Field<std::uint16_t> ndf;
  Field<std::uint16_t> hits;  ///< that were used
  Field<HelixStatus> status;

  // clang-format off
  static constexpr ColumnInfo columns[] = {
      {"alpha"}, {"x", units::mm}, {"y", units::mm}, {"z", units::mm}, {"sin_phi"}, {"tan_dip"},
      {"q_over_pt", units::per_gev}, {"var_y", units::mm2}, {"cov_y_z", units::mm2}, {"var_z", units::mm2},
      {"cov_y_sin_phi", units::mm}, {"cov_z_sin_phi", units::mm}, {"var_sin_phi"}, {"cov_y_tan_dip", units::mm},
      {"cov_z_tan_dip", units::mm}, {"cov_sin_phi_tan_dip"}, {"var_tan_dip"},
      {"cov_y_q_over_pt", units::mm * units::per_gev}, {"cov_z_q_over_pt", units::mm * units::per_gev},
      {"cov_sin_phi_q_over_pt", units::per_gev}, {"cov_tan_dip_q_over_pt", units::per_gev},
      {"var_q_over_pt", units::per_gev * units::per_gev}, {"chi2"}, {"ndf"}, {"hits"}, {"status"}};
  // clang-format on
};

template <template <class> class Field>
using HelixStateFields = HelixStateOf<float, Field>;
template <template <class> class Field>
using DoubleHelixStateFields = HelixStateOf<double, Field>;

}  // namespace reko
