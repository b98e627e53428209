// SPDX-License-Identifier: Apache-2.0
// A track in a field along z. Its frame is turned about z, and it crosses the planes of fixed x towards +x.
// Real is float or double; with a vector of them, each bool is a mask. Units are mm, GeV and tesla.
#pragma once

#include <type_traits>

#include <reko/core/detail/pack_math.hpp>
#include <reko/math/helix_parameters.hpp>
#include <reko/math/symmetric.hpp>

namespace reko {

/// The derivatives of new parameters by old ones: y_sin is d(new y) / d(old sin_phi). The rest are the identity's.
template <class Real>
struct HelixJacobian {
  Real y_y, y_sin, y_q;
  Real z_y, z_sin, z_tan, z_q;
  Real sin_y, sin_sin, sin_q;
};

template <class Real>
struct HelixStep {
  Helix<Real> helix;
  HelixJacobian<Real> jacobian;
  Real path;                ///< in the xy plane; negative against the flight
  detail::MaskOf<Real> ok;  ///< if not, the rest means nothing
};

/// Where a track comes closest to the z axis, in the global frame.
template <class Real>
struct BeamApproach {
  Real x, y, z;
  Real cos_phi, sin_phi, tan_dip;  ///< the momentum over pT
  Real path;                       ///< to there, in the xy plane; at most half a turn either way
};

namespace detail {

inline constexpr double curvature_per_tesla = -0.299792458e-3;  // GeV / mm
inline constexpr float steepest_step = 0.999F;                  // |sin phi|
inline constexpr float least_cos_phi = 0.01F;

/// A parameter from which Real is not deduced, so that it takes any number.
template <class Real>
using Given = std::type_identity_t<Real>;

template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Real cosine_of(Real sine) {
  return square_root((1 - sine) * (1 + sine));
}

/// The path along a circle of curvature k to where it is nearest a point, which lies `ahead` and to the `left`.
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Real path_towards(Real k, Real ahead, Real left) {
  const Real bent = magnitude(k) > 1e-20F ? k : as<Real>(1e-20F);
  return angle_of(1 - bent * left, bent * ahead) * reciprocal(bent);
}

/// How far to the left of that circle the point lies. `from_centre` is its distance from the centre, in radii.
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Real offset_from_circle(Real k, Real ahead, Real left, Real from_centre) {
  return (2 * left - k * (ahead * ahead + left * left)) * reciprocal(1 + from_centre);
}

/// The path between two points of a circle, from their chord's square and its projection on the direction at an end.
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Real path_of_chord(Real k, Real chord2, Real projection) {
  const Real sine = k * projection;
  const Real series = projection * polynomial(sine * sine, 1, 1. / 6, 3. / 40, 15. / 336, 105. / 3456);
  const auto is_long = k * k * chord2 > (is_single<Real> ? 0.06F : 0.001F);
  if (!anywhere(is_long)) return series;
  return is_long ? angle_of(1 - k * k * chord2 / 2, sine) * reciprocal(k) : series;
}

/// (angle - sin angle) / angle^3, up to pi.
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Real sine_deficit(Real angle) {
  const Real u = angle * angle;
  if constexpr (is_single<Real>) {
    return polynomial(u, 1. / 6, -1. / 120, 1. / 5040, -1. / 362880);
  } else {
    return polynomial(u, 1. / 6, -1. / 120, 1. / 5040, -1. / 362880, 1. / 39916800, -1. / 6227020800,
                      1. / 1307674368000, -1. / 355687428096000);
  }
}

template <class Mask, class Real>
KOKKOS_FORCEINLINE_FUNCTION Helix<Real> choose(const Mask& first, const Helix<Real>& a, const Helix<Real>& b) {
  return {first ? a.x : b.x,
          first ? a.y : b.y,
          first ? a.z : b.z,
          first ? a.sin_phi : b.sin_phi,
          first ? a.tan_dip : b.tan_dip,
          first ? a.q_over_pt : b.q_over_pt};
}

template <class Real>
KOKKOS_FORCEINLINE_FUNCTION void put_in_lane(Helix<Real>& to, int l, const Helix<ScalarOf<Real>>& from) {
  set_lane(to.x, l, from.x);
  set_lane(to.y, l, from.y);
  set_lane(to.z, l, from.z);
  set_lane(to.sin_phi, l, from.sin_phi);
  set_lane(to.tan_dip, l, from.tan_dip);
  set_lane(to.q_over_pt, l, from.q_over_pt);
}

}  // namespace detail

/// d phi / d path, in 1 / mm.
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Real curvature(Real q_over_pt, detail::Given<Real> bz) {
  return detail::as<Real>(detail::curvature_per_tesla) * bz * q_over_pt;
}

/// The same point in a frame that is turned further by an angle. The Jacobian holds the new x fixed. Fails if
/// cos phi < 0.01 in either frame.
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION HelixStep<Real> rotate_frame(const Helix<Real>& from, detail::Given<Real> cos_angle,
                                                         detail::Given<Real> sin_angle, detail::Given<Real> bz) {
  const Real cos0 = detail::cosine_of(from.sin_phi);
  const Real cos1 = cos0 * cos_angle + from.sin_phi * sin_angle;
  const Real per_both = detail::reciprocal(cos0 * cos1);
  HelixStep<Real> step{};
  step.helix = from;
  step.helix.x = from.x * cos_angle + from.y * sin_angle;
  step.helix.y = from.y * cos_angle - from.x * sin_angle;
  step.helix.sin_phi = from.sin_phi * cos_angle - cos0 * sin_angle;
  step.jacobian.y_y = cos0 * cos0 * per_both;
  step.jacobian.z_y = -from.tan_dip * sin_angle * cos0 * per_both;
  step.jacobian.sin_y = -curvature(from.q_over_pt, bz) * sin_angle;
  step.jacobian.sin_sin = cos1 * cos1 * per_both;
  step.ok = cos0 >= detail::least_cos_phi && cos1 >= detail::least_cos_phi;
  return step;
}

/// The exact step to the plane x of a frame that is turned further by an angle, by the shorter way round. Unlike a
/// rotation followed by a step, it lets the track start out sideways or backwards in the new frame. Fails if the track
/// does not cross the plane towards +x with |sin_phi| <= 0.999.
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION HelixStep<Real> step_to(const Helix<Real>& from, detail::Given<Real> cos_angle,
                                                    detail::Given<Real> sin_angle, detail::Given<Real> x,
                                                    detail::Given<Real> bz) {
  const Real k_per_q = curvature(detail::as<Real>(1), bz);
  const Real k = k_per_q * from.q_over_pt;
  const Real old_cos = detail::cosine_of(from.sin_phi);
  const Real cos0 = old_cos * cos_angle + from.sin_phi * sin_angle;
  const Real sin0 = from.sin_phi * cos_angle - old_cos * sin_angle;
  const Real dx = x - (from.x * cos_angle + from.y * sin_angle);
  const Real sin1 = sin0 + k * dx;
  const Real cos1 = detail::cosine_of(sin1);
  const auto forwards = cos0 > 0;  // each form of dy is free of cancellation on its own side
  const Real dy = (forwards ? dx * (sin0 + sin1) : cos0 - cos1) * detail::reciprocal(forwards ? cos0 + cos1 : k);
  const Real chord2 = dx * dx + dy * dy;
  const Real path = detail::path_of_chord(k, chord2, dx * cos1 + dy * sin1);

  const Real per_both = detail::reciprocal(old_cos * cos1);
  const Real per_old_cos = cos1 * per_both;
  const Real per_cos1 = old_cos * per_both;
  const Real tan1 = sin1 * per_cos1;
  const Real y_by_k = chord2 * per_cos1 / 2;
  const Real path_by_k = sin1 * y_by_k - k * path * path * path * detail::sine_deficit(k * path);
  const Real t = from.tan_dip;
  return {{x, from.y * cos_angle - from.x * sin_angle + dy, from.z + t * path, sin1, t, from.q_over_pt},
          {.y_y = cos_angle - sin_angle * tan1,
           .y_sin = (dx + dy * tan1) * per_old_cos,
           .y_q = k_per_q * y_by_k,
           .z_y = -t * sin_angle * per_cos1,
           .z_sin = t * dy * per_both,
           .z_tan = path,
           .z_q = t * k_per_q * path_by_k,
           .sin_y = -k * sin_angle,
           .sin_sin = cos0 * per_old_cos,
           .sin_q = k_per_q * dx},
          path,
          sin1 * sin1 <= detail::steepest_step * detail::steepest_step && old_cos >= detail::least_cos_phi &&
              detail::is_finite(chord2)};
}

/// The exact step to another x of the same frame.
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION HelixStep<Real> step_to(const Helix<Real>& from, detail::Given<Real> x,
                                                    detail::Given<Real> bz) {
  return step_to(from, detail::as<Real>(1), Real{}, x, bz);
}

/// F C F^T, without the terms that are zero.
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Symmetric<Real, 5> similarity(const HelixJacobian<Real>& f, const Symmetric<Real, 5>& c) {
  Real y[5], z[5], s[5];  // rows of F C
  REKO_DETAIL_UNROLL
  for (int j = 0; j < 5; ++j) {
    y[j] = f.y_y * c(0, j) + f.y_sin * c(2, j) + f.y_q * c(4, j);
    z[j] = c(1, j) + f.z_y * c(0, j) + f.z_sin * c(2, j) + f.z_tan * c(3, j) + f.z_q * c(4, j);
    s[j] = f.sin_y * c(0, j) + f.sin_sin * c(2, j) + f.sin_q * c(4, j);
  }
  return {{f.y_y * y[0] + f.y_sin * y[2] + f.y_q * y[4],                          //
           f.y_y * z[0] + f.y_sin * z[2] + f.y_q * z[4],                          //
           z[1] + f.z_y * z[0] + f.z_sin * z[2] + f.z_tan * z[3] + f.z_q * z[4],  //
           f.sin_y * y[0] + f.sin_sin * y[2] + f.sin_q * y[4],                    //
           f.sin_y * z[0] + f.sin_sin * z[2] + f.sin_q * z[4],                    //
           f.sin_y * s[0] + f.sin_sin * s[2] + f.sin_q * s[4],                    //
           y[3], z[3], s[3], c(3, 3), y[4], z[4], s[4], c(4, 3), c(4, 4)}};
}

/// For a helix in the frame that is turned by alpha from the global one. bz and q_over_pt may be 0.
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION BeamApproach<Real> nearest_to_beam(const Helix<Real>& helix, detail::Given<Real> alpha,
                                                               detail::Given<Real> bz) {
  const Real k = curvature(helix.q_over_pt, bz);
  const detail::Turn<Real> direction{detail::cosine_of(helix.sin_phi), helix.sin_phi};
  const Real ahead = -(helix.x * direction.cos + helix.y * direction.sin);
  const Real left = helix.x * direction.sin - helix.y * direction.cos;
  const Real centre = detail::square_root(k * ahead * k * ahead + (1 - k * left) * (1 - k * left));  // in radii
  const Real impact = detail::offset_from_circle(k, ahead, left, centre);
  const Real path = centre > 0 ? detail::path_towards(k, ahead, left) : Real{};
  const detail::Turn<Real> global = detail::turn_by(alpha + k * path) + direction;
  return {impact * global.sin,
          -impact * global.cos,
          helix.z + helix.tan_dip * path,
          global.cos,
          global.sin,
          helix.tan_dip,
          path};
}

}  // namespace reko
