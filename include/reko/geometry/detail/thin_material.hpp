// SPDX-License-Identifier: Apache-2.0
// What a surface's material does to a track.
#pragma once

#include <reko/geometry/detail/planes.hpp>
#include <reko/math/material.hpp>

namespace reko::detail::geo {

template <class Real>
struct Particle {
  Real mass;
  Real known_q;  ///< 1 / p if the material is to see that, and else 0
};

/// The changes on a plane, from one side of its material to the other.
template <class Real>
struct MaterialStep {
  Real q_over_p;  ///< on the far side
  Real q_by_q;    ///< its derivative
  Real var_q;     ///< added on the far side
  Real var_tu;    ///< of a kink that also changes tv, by tv_by_tu times as much
  Real tv_by_tu;
  Real var_tv;  ///< of an independent kink
  MaskOf<Real> stops;
};

/// exp(x) - 1, to within 0.1 % up to |x| = 1, and with the sign of x beyond.
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Real growth(Real x) {
  const Real size = magnitude(x), up = size * polynomial(size, 1, 1. / 2, 1. / 6, 1. / 24, 1. / 120, 1. / 720);
  return x < 0 ? -up * reciprocal(1 + up) : up;
}

/// `way` is 1 along the flight, and -1 against it. Both ways see the momentum in the middle of the material.
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION MaterialStep<Real> material_step(const ThinMaterial<Real>& material,
                                                             const Particle<Real>& particle, const OnPlane<Real>& track,
                                                             Real way) {
  constexpr float max_loss = 0.3F;
  const Real secant2 = track.secant2(), secant = square_root(secant2), mass2 = particle.mass * particle.mass;
  const Real thickness = material.x_over_x0 * secant;
  const Real landau_width = bethe_factor / 2 * material.z_over_a * material.grams * secant;  // times beta^2; GeV
  const Real radiated = particle.mass < 1e-3F ? lesser(thickness, as<Real>(3)) : Real{};
  const auto ionised = [&](Real per_p) {  // as a share of the momentum
    const Real per_beta_gamma2 = greater(mass2 * per_p * per_p, as<Real>(1e-20F));
    return 2 * landau_width * stopping_number(per_beta_gamma2, material.excitation) * square_root(1 + per_beta_gamma2) *
           per_p;
  };
  const auto is_known = particle.known_q > 0;
  const Real near = is_known ? particle.known_q : magnitude(track.x.q_over_p);
  Real per_p = near, ionisation = ionised(near);
  const Real near_loss = lesser(ionisation, as<Real>(max_loss)) + radiated;
  // A small loss is the same on both sides, and falls as 1 / p.
  Real loss = near_loss, steepening = is_known ? as<Real>(1) : 1 + way * (near_loss - radiated) / 2;
  if (const auto is_thick = both(!is_known, near_loss > 0.004F); anywhere(is_thick)) {
    per_p = is_thick ? near * (1 + growth(way * near_loss / 2)) : near;
    ionisation = is_thick ? ionised(per_p) : ionisation;
    loss = lesser(ionisation, as<Real>(max_loss)) + radiated;
    steepening = is_thick ? loss * reciprocal(near_loss) : steepening;
  }
  const Real ratio = 1 + growth(way * loss);

  // Bethe and Heitler's variance of the kept energy, and the width of the core of Landau's distribution.
  const Real q = track.x.q_over_p * ratio, per_beta2 = 1 + mass2 * per_p * per_p;
  const Real straggling = 1.7F * landau_width * per_beta2 * square_root(per_beta2) * per_p;
  const Real variance = highland_variance(thickness, per_beta2) * per_beta2 * per_p * per_p * secant2;
  const Real stretch = 1 + track.x.tu * track.x.tu, per_stretch = reciprocal(stretch);
  return {q,
          ratio * steepening * steepening,
          q * q * (growth(0.4150375F * radiated) + straggling * straggling),
          variance * stretch,
          track.x.tu * track.x.tv * per_stretch,
          variance * secant2 * per_stretch,
          ionisation > max_loss};
}

}  // namespace reko::detail::geo
