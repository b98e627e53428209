// SPDX-License-Identifier: Apache-2.0
// One step of a track and its covariance through a field and a medium.
#pragma once

#include <type_traits>

#include <reko/kalman/detail/helix/field_step.hpp>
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

/// Completes a step for the rest of its field and for the medium, which sees the momentum of `q_in_material`. The
/// Jacobian is that of b.z alone. If a scalar step fails, `covariance` is unchanged.
template <bool AlongZ, class Real, class Material>
KOKKOS_FORCEINLINE_FUNCTION HelixStep<Real> transport(const Helix<Real>& from, Symmetric<Real, 5>& covariance,
                                                      [[maybe_unused]] const Turn<Real>& turn,
                                                      const FieldStep<Real>& in_field,
                                                      [[maybe_unused]] const Material& material,
                                                      [[maybe_unused]] Real q_in_material) {
  constexpr bool in_vacuum = std::is_same_v<Material, NoMaterial>;
  HelixStep<Real> step = in_field.step;
  if (scalar_fails(step.ok)) return step;
  Symmetric<Real, 5> moved = similarity(step.jacobian, covariance);
  [[maybe_unused]] Real loss{};
  if constexpr (!in_vacuum) {
    const Real secant2 = 1 + from.tan_dip * from.tan_dip;
    const Real cos_phi = cosine_of(step.helix.sin_phi);
    const MaterialEffect<Real> effect =
        material(magnitude(step.path) * square_root(secant2), q_in_material * q_in_material * reciprocal(secant2));
    loss = step.path > 0 ? effect.momentum_loss : -effect.momentum_loss;
    REKO_DETAIL_UNROLL
    for (int i = 0; i < 5; ++i) moved(4, i) *= 1 + loss;
    moved(4, 4) *= 1 + loss;
    add_scattering(moved, step.helix, cos_phi, reciprocal(cos_phi), step.path, effect.scattering);
  }
  if constexpr (!AlongZ || !in_vacuum) {
    correct_step<AlongZ>(step, from, turn, in_field.b, loss);
    if (scalar_fails(step.ok)) return step;
  }
  covariance = moved;
  return step;
}

/// The same for a whole step through any field.
template <class Real, class Field, class Material>
KOKKOS_FORCEINLINE_FUNCTION HelixStep<Real> transport(const Helix<Real>& from, Symmetric<Real, 5>& covariance,
                                                      const StepAim<Real>& aim, const Field& field,
                                                      const Material& material, Real q_in_material) {
  return transport<std::is_same_v<Field, ConstantField>>(
      from, covariance, aim.turn, FieldStepper<Field, Real>(field, from, aim).step(), material, q_in_material);
}

}  // namespace reko::detail
