// SPDX-License-Identifier: Apache-2.0
// One step of a track and its covariance through a field and a medium.
#pragma once

#include <type_traits>

#include <reko/math/field.hpp>
#include <reko/math/helix.hpp>
#include <reko/math/material.hpp>

namespace reko::detail {

/// Adds the scattering of a medium that fills a step which ended at `helix`. `variance` is the angle's.
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION void add_scattering(Symmetric<Real, 5>& c, const Helix<Real>& helix, Real cos_phi,
                                                Real per_cos, Real path, Real variance) {
  const Real secant2 = 1 + helix.tan_dip * helix.tan_dip;
  const Real var_phi = variance * secant2;
  const Real var_tan = var_phi * secant2;
  const Real half = path / 2;
  const Real third2 = path * path * as<Real>(1. / 3);
  const Real z_by_y = helix.tan_dip * helix.sin_phi;  // a track that is shifted sideways meets the plane later
  const Real var_y = var_phi * third2 * per_cos * per_cos;
  c(0, 0) += var_y;
  c(1, 0) += var_y * z_by_y;
  c(1, 1) += var_y * z_by_y * z_by_y + var_tan * third2;
  c(2, 0) += var_phi * half;
  c(2, 1) += var_phi * half * z_by_y;
  c(2, 2) += var_phi * cos_phi * cos_phi;
  const Real q_by_dip = helix.tan_dip * helix.q_over_pt;
  c(3, 1) += var_tan * half;
  c(3, 3) += var_tan;
  c(4, 1) += var_phi * q_by_dip * half;
  c(4, 3) += var_phi * q_by_dip;
  c(4, 4) += variance * q_by_dip * q_by_dip;
}

/// step_to() in b.z, then to first order the rest of the field `b` (in the new frame) and the medium, which sees the
/// momentum of `q_in_material`. The Jacobian is that of b.z alone. If a scalar step fails, `covariance` is unchanged.
template <bool AlongZ, class Real, class Material>
KOKKOS_FORCEINLINE_FUNCTION HelixStep<Real> transport(const Helix<Real>& from, Symmetric<Real, 5>& covariance,
                                                      const Turn<Real>& turn, Real x, const FieldVector<Real>& b,
                                                      [[maybe_unused]] const Material& material,
                                                      [[maybe_unused]] Real q_in_material) {
  constexpr bool in_vacuum = std::is_same_v<Material, NoMaterial>;
  HelixStep<Real> step = step_to(from, turn.cos, turn.sin, x, b.z);
  if (scalar_fails(step.ok)) return step;
  Symmetric<Real, 5> moved = similarity(step.jacobian, covariance);
  if constexpr (!AlongZ || !in_vacuum) {
    Helix<Real>& to = step.helix;
    const Real t = from.tan_dip;
    const Real secant2 = 1 + t * t;
    const Real cos_phi = cosine_of(to.sin_phi);
    const Real per_cos = reciprocal(cos_phi);
    Real more_phi{};  // the change of direction beyond that by b.z
    Real more_q{};    // the relative change of q_over_pt
    if constexpr (!AlongZ) {
      const Real dx = x - (from.x * turn.cos + from.y * turn.sin);
      const Real dy = to.y - (from.y * turn.cos - from.x * turn.sin);
      const Real per_tesla = as<Real>(-curvature_per_tesla) * from.q_over_pt;
      const Real more_dip = per_tesla * (b.y * dx - b.x * dy);
      more_phi = per_tesla * t * (b.x * dx + b.y * dy);
      more_q = t * more_dip;
      to.z += more_dip * secant2 * step.path / 2;
      to.tan_dip += more_dip * secant2;
    }
    if constexpr (!in_vacuum) {
      const MaterialEffect<Real> effect =
          material(magnitude(step.path) * square_root(secant2), q_in_material * q_in_material * reciprocal(secant2));
      const Real loss = step.path > 0 ? effect.momentum_loss : -effect.momentum_loss;
      more_q += loss;
      REKO_DETAIL_UNROLL
      for (int i = 0; i < 5; ++i) moved(4, i) *= 1 + loss;
      moved(4, 4) *= 1 + loss;
      add_scattering(moved, to, cos_phi, per_cos, step.path, effect.scattering);
    }
    const Real tightening = curvature(from.q_over_pt, b.z) * step.path * more_q / 2;
    const Real more_y = (more_phi / 2 + tightening * as<Real>(1. / 3)) * step.path * per_cos;
    to.y += more_y;
    to.z += more_y * t * to.sin_phi;
    to.sin_phi += (more_phi + tightening) * cos_phi + curvature(from.q_over_pt, b.z) * more_y * to.sin_phi * cos_phi;
    to.q_over_pt += from.q_over_pt * more_q;
    step.ok = step.ok && to.sin_phi * to.sin_phi <= steepest_step * steepest_step;
    if (scalar_fails(step.ok)) return step;
  }
  covariance = moved;
  return step;
}

}  // namespace reko::detail
