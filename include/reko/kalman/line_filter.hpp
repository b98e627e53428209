// SPDX-License-Identifier: Apache-2.0
// The Kalman filter for a straight line in x(z) and y(z).
#pragma once

#include <Kokkos_Macros.hpp>

namespace reko {

/// x and y are filtered apart and, having equal errors, share one covariance. Carrying its determinant makes the update
/// free of subtractions, which in float would lose the variance after a loose start. Lengths are mm.
template <class Real>
struct LineFilter {
  Real x, y, z, tx, ty;
  Real var_position, cov_position_slope, var_slope;
  Real determinant;  ///< var_position * var_slope - cov_position_slope^2
  Real chi2;

  /// Adds to the variance of the slopes.
  KOKKOS_FORCEINLINE_FUNCTION void scatter(Real variance) {
    var_slope += variance;
    determinant += variance * var_position;
  }

  KOKKOS_FORCEINLINE_FUNCTION void move_to(Real new_z) {
    const Real step = new_z - z;
    z = new_z;
    x += tx * step;
    y += ty * step;
    cov_position_slope += step * var_slope;
    // Equal to var + 2 step cov + step^2 var_slope, but positive in whichever direction the step goes.
    var_position = (determinant + cov_position_slope * cov_position_slope) / var_slope;
  }

  /// Takes in a hit at the present z.
  KOKKOS_FORCEINLINE_FUNCTION void update(Real hit_x, Real hit_y, Real hit_variance) {
    const Real weight = 1 / (hit_variance + var_position);
    const Real residual_x = hit_x - x;
    const Real residual_y = hit_y - y;
    x += var_position * weight * residual_x;
    y += var_position * weight * residual_y;
    tx += cov_position_slope * weight * residual_x;
    ty += cov_position_slope * weight * residual_y;
    chi2 += (residual_x * residual_x + residual_y * residual_y) * weight;
    var_slope = (var_slope * hit_variance + determinant) * weight;
    const Real kept = hit_variance * weight;
    var_position *= kept;
    cov_position_slope *= kept;
    determinant *= kept;
  }

  /// Takes in a filter that has come to the same z from the other side, over other hits. That gives the smoothed state.
  KOKKOS_FORCEINLINE_FUNCTION void combine(const LineFilter& other) {
    // The two cov_position_slope have opposite signs, so no sum here cancels.
    const Real a = var_position, b = cov_position_slope, c = var_slope;
    const Real shared = determinant - b * other.cov_position_slope;
    const Real of_position = shared + a * other.var_slope, of_slope = shared + c * other.var_position;
    const Real weight = 1 / (of_position + of_slope - determinant + other.determinant);
    const Real position_by_slope = (b * other.var_position - a * other.cov_position_slope) * weight;
    const Real slope_by_position = (b * other.var_slope - c * other.cov_position_slope) * weight;
    const auto take = [&](Real& position, Real& slope, Real gap, Real kink) {
      const Real offset = (c + other.var_slope) * gap - (b + other.cov_position_slope) * kink;
      chi2 += (kink * kink + offset * weight * offset) / (c + other.var_slope);
      position += of_position * weight * gap + position_by_slope * kink;
      slope += slope_by_position * gap + of_slope * weight * kink;
    };
    take(x, tx, other.x - x, other.tx - tx);
    take(y, ty, other.y - y, other.ty - ty);
    chi2 += other.chi2;
    const Real own_share = other.determinant * weight, other_share = determinant * weight;
    var_position = own_share * a + other_share * other.var_position;
    cov_position_slope = own_share * b + other_share * other.cov_position_slope;
    var_slope = own_share * c + other_share * other.var_slope;
    determinant *= own_share;
  }
};

}  // namespace reko
