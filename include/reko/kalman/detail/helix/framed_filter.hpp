// SPDX-License-Identifier: Apache-2.0
// The full filter with its frame, for a track that goes from one thin layer to the next.
#pragma once

#include <reko/kalman/detail/helix/transport.hpp>
#include <reko/kalman/full_filter.hpp>

namespace reko::detail {

/// A plane of fixed x, in the frame that is turned by alpha.
struct FramePlane {
  float alpha, x;
};

/// The material sees the momentum of `fixed_q` unless that is 0. A member that fails leaves the filter as it was.
struct FramedFilter : FullFilter<float> {
  float alpha;

  template <class Field>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION float bz_in(const Field& field) const {
    const Turn<float> global = turn_by(alpha);
    return field_in_frame(field, global.cos, global.sin, helix.x, helix.y, helix.z).z;
  }

  /// The azimuth at which the helix crosses a cylinder about the beam on its way out. False if it does not.
  KOKKOS_FORCEINLINE_FUNCTION bool azimuth_at(float radius, float bz, float& azimuth) const {
    const float k = curvature(helix.q_over_pt, bz), cos_phi = cosine_of(helix.sin_phi);
    const float moment = helix.x * helix.sin_phi - helix.y * cos_phi;
    const float sine = (moment + k * (radius * radius - helix.x * helix.x - helix.y * helix.y) / 2) / radius;
    if (!(magnitude(sine) < steepest_update)) return false;
    // The circle's centre, times k, in this frame and in that of the crossing.
    const float here_x = k * helix.x - helix.sin_phi, here_y = k * helix.y + cos_phi;
    const float there_x = k * radius - sine, there_y = cosine_of(sine);
    azimuth = alpha + angle_of(here_x * there_x + here_y * there_y, here_y * there_x - here_x * there_y);
    return true;
  }

  /// In a search the step need only be exact against the error of its prediction.
  template <class Field, class Material>
  KOKKOS_FORCEINLINE_FUNCTION bool go_to(FramePlane plane, const Field& field, const Material& medium, float fixed_q,
                                         bool is_search = false) {
    const Turn<float> turn = turn_by(plane.alpha - alpha);
    const float dx = plane.x - (helix.x * turn.cos + helix.y * turn.sin), y = helix.y * turn.cos - helix.x * turn.sin;
    const float sin_phi = helix.sin_phi * turn.cos - cosine_of(helix.sin_phi) * turn.sin;
    const float tolerance =
        fit_tolerance(covariance(0, 0)) + (is_search ? 0.03F * magnitude(dx) * square_root(covariance(2, 2)) : 0);
    const StepAim<float> aim{
        turn, turn_by(plane.alpha), plane.x, y + dx * sin_phi, helix.z + dx * helix.tan_dip, tolerance, true};
    const HelixStep<float> step =
        transport(helix, covariance, aim, field, medium, fixed_q == 0 ? helix.q_over_pt : fixed_q);
    if (!step.ok) return false;
    helix = step.helix;
    alpha = plane.alpha;
    return true;
  }

  /// A short step, in a vacuum.
  KOKKOS_FORCEINLINE_FUNCTION bool shift_to(FramePlane plane, float bz) {
    const Turn<float> turn = turn_by(plane.alpha - alpha);
    const HelixStep<float> step = step_to(helix, turn.cos, turn.sin, plane.x, bz);
    if (!step.ok) return false;
    helix = step.helix;
    covariance = similarity(step.jacobian, covariance);
    alpha = plane.alpha;
    return true;
  }

  /// Passes through a sheet in the present plane, which is `sheet` when 1 mm thick.
  template <class Material>
  KOKKOS_FORCEINLINE_FUNCTION void cross(const Material& sheet, bool along_flight, float fixed_q) {
    const float cos_phi = cosine_of(helix.sin_phi), per_cos = reciprocal(cos_phi);
    const float secant2 = 1 + helix.tan_dip * helix.tan_dip, q = fixed_q == 0 ? helix.q_over_pt : fixed_q;
    const float length = square_root(secant2) * per_cos, per_p2 = q * q * reciprocal(secant2);
    const float sign = along_flight ? 1.0F : -1.0F;
    MaterialEffect<float> effect = sheet(length, per_p2);
    if (effect.momentum_loss > 0.01F) effect = sheet(length, per_p2 * (1 + sign * effect.momentum_loss));  // halfway
    const float scale = (2 + sign * effect.momentum_loss) * reciprocal(2 - sign * effect.momentum_loss);
    helix.q_over_pt *= scale;
    REKO_DETAIL_UNROLL
    for (int i = 0; i < 5; ++i) covariance(4, i) *= scale;
    covariance(4, 4) *= scale;
    add_scattering(covariance, helix, cos_phi, per_cos, 0.0F, effect.scattering);
  }
};

}  // namespace reko::detail
