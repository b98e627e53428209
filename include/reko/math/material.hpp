// SPDX-License-Identifier: Apache-2.0
// Multiple scattering and mean energy loss, for a particle of unit charge.
#pragma once

#include <reko/core/detail/pack_math.hpp>

namespace reko {
namespace detail {

inline constexpr float bethe_factor = 0.307075e-3F;  // GeV cm^2 / mol

/// Bethe's mean loss over bethe_factor, Z / A and g / cm^2, with half the relativistic rise above beta gamma = 3.5 for
/// the density effect.
template <class Real, class Energy>
KOKKOS_FORCEINLINE_FUNCTION Real stopping_number(Real per_beta_gamma2, Energy excitation) {
  constexpr float two_electron_masses = 1.021998e-3F;
  const Real per_rise = greater(per_beta_gamma2, square_root(per_beta_gamma2) * (1 / 3.5F));
  return greater(-logarithm(per_rise * (excitation * (1 / two_electron_masses))) * (1 + per_beta_gamma2) - 1, Real{});
}

/// Highland's (angle * beta * momentum)^2 in GeV^2, for a thin layer of so many radiation lengths.
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Real highland_variance(Real thickness, Real per_beta2) {
  const Real scale = as<Real>(0.0136) + as<Real>(0.0136 * 0.038) * logarithm(thickness * per_beta2);
  return scale * scale * thickness;
}

}  // namespace detail

template <class Real>
struct MaterialEffect {
  Real scattering;     ///< the variance of the angle in either plane through the direction
  Real momentum_loss;  ///< as a share of the momentum; at most 0.3
};

/// Vacuum, which costs nothing.
struct NoMaterial {};

/// One medium everywhere.
struct UniformMaterial {
  float radiation_length = 0;    ///< mm
  float density = 0;             ///< g / cm^3; 0 for no energy loss
  float mass = 0.13957F;         ///< of the particle, GeV: a pion's
  float z_over_a = 0.5F;         ///< mol / g
  float excitation = 0.172e-6F;  ///< the mean excitation energy, GeV

  /// Over a path of `length` >= 0 mm, for 1 / p^2 in GeV^-2. Scattering is Rossi's formula with 14.1 MeV, and the loss
  /// is Bethe's.
  template <class Real>
  KOKKOS_FORCEINLINE_FUNCTION MaterialEffect<Real> operator()(Real length, Real per_p2) const {
    return (*this)(length, per_p2, detail::as<Real>(mass * mass));
  }

  /// The same for a particle with this square of its mass.
  template <class Real>
  KOKKOS_FORCEINLINE_FUNCTION MaterialEffect<Real> operator()(Real length, Real per_p2, Real mass2) const {
    using detail::as;
    const Real per_beta_gamma2 = detail::greater(mass2 * per_p2, as<Real>(1e-20F));
    const Real per_beta2 = 1 + per_beta_gamma2;
    const Real energy_loss =
        detail::bethe_factor / 10 * z_over_a * density * length * detail::stopping_number(per_beta_gamma2, excitation);
    return {0.0141F * 0.0141F * detail::reciprocal(radiation_length) * length * per_beta2 * per_p2,
            detail::lesser(energy_loss * detail::square_root(per_beta2 * per_p2), as<Real>(0.3F))};
  }
};

}  // namespace reko
