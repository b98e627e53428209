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
};

}  // namespace reko
