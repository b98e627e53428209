// SPDX-License-Identifier: Apache-2.0
// A track where it comes closest to the beam: the form in which any fit's result enters the vertex finders and their
// fit.
#pragma once

#include <cmath>
#include <limits>

#include <reko/core/detail/require.hpp>
#include <reko/core/fields.hpp>
#include <reko/math/symmetric.hpp>

namespace reko {

/// About a reference line along z. The track passes (-d0 sin phi, d0 cos phi, z0) from there, in mm, with the azimuth
/// phi and the angle theta to +z. A track whose fit failed has zeros throughout, and no finder uses it.
template <template <class> class Field>
struct PerigeeFields {
  Field<float> d0, z0, phi, theta;
  Field<float> q_over_p;                  ///< e / GeV
  Field<Symmetric<float, 5>> covariance;  ///< of these five, in this order

  // clang-format off
  static constexpr ColumnInfo columns[] = {
      {"d0", units::mm}, {"z0", units::mm}, {"phi"}, {"theta"}, {"q_over_p", units::per_gev}, {"var_d0", units::mm2},
      {"cov_d0_z0", units::mm2}, {"var_z0", units::mm2}, {"cov_d0_phi", units::mm}, {"cov_z0_phi", units::mm},
      {"var_phi"}, {"cov_d0_theta", units::mm}, {"cov_z0_theta", units::mm}, {"cov_phi_theta"}, {"var_theta"},
      {"cov_d0_q_over_p", units::mm * units::per_gev}, {"cov_z0_q_over_p", units::mm * units::per_gev},
      {"cov_phi_q_over_p", units::per_gev}, {"cov_theta_q_over_p", units::per_gev},
      {"var_q_over_p", units::per_gev * units::per_gev}};
  // clang-format on
};

/// How a fit's result is taken to its perigee. Lengths are mm.
struct PerigeeConfig {
  /// Tesla, on the way to the beam. Helices and triplet fits need it: give 0 for no field.
  float bz = std::numeric_limits<float>::quiet_NaN();
  float x = 0, y = 0;  ///< of the reference line. Give the vertex finders a BeamLine with the same
  /// The material between the beam and the fit's first hit, as one thin cylinder. It widens the errors.
  float x_over_x0 = 0, radius = 0;
  float mass = 0.13957F;          ///< GeV, for that scattering
  float pt_without_field = 0.5F;  ///< GeV, likewise
  /// Of a hit, across the track in the xy plane and along z. Triplet fits need them, since they give no covariance.
  float hit_error = 0, hit_error_z = 0;
};

/// Throws std::invalid_argument for a value that is out of range.
inline void validate(const PerigeeConfig& config) {
  const detail::Require require("PerigeeConfig");
  const auto within = [](float value, float min) { return value >= min && value <= 1e6F; };
  require.that(!(std::abs(config.bz) > 1e6F) && within(config.x, -1e6F) && within(config.y, -1e6F),
               "bz, x and y must be within 1e6");
  for (const float value : {config.x_over_x0, config.radius, config.mass, config.hit_error, config.hit_error_z})
    require.that(within(value, 0), "x_over_x0, radius, mass, hit_error and hit_error_z must be from 0 to 1e6");
  require.that(within(config.pt_without_field, 1e-6F), "pt_without_field must be from 1e-6 to 1e6");
}

}  // namespace reko
