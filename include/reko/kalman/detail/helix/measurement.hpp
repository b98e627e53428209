// SPDX-License-Identifier: Apache-2.0
// The Kalman update for a measurement of one parameter.
#pragma once

#include <reko/math/symmetric.hpp>

namespace reko::detail {

inline constexpr float steepest_update = 0.99F;  // |sin phi|

template <class Real, int N>
struct Correction {
  Real shift[N];  ///< of each parameter
  Real chi2;
};

/// Takes a measurement of parameter I into the covariance. Row I is scaled, because subtracting from it would lose it
/// in float after a loose start.
template <int I, class Real, int N>
KOKKOS_FORCEINLINE_FUNCTION Correction<Real, N> measure(Symmetric<Real, N>& c, Real residual, Real variance) {
  const Real weight = reciprocal(c(I, I) + variance);
  Real gain[N];
  Correction<Real, N> correction;
  correction.chi2 = residual * residual * weight;
  REKO_DETAIL_UNROLL
  for (int i = 0; i < N; ++i) {
    gain[i] = c(i, I) * weight;
    correction.shift[i] = gain[i] * residual;
    REKO_DETAIL_UNROLL
    for (int j = 0; j <= i; ++j) {
      if (i != I && j != I) c(i, j) -= gain[i] * c(j, I);
    }
  }
  REKO_DETAIL_UNROLL
  for (int i = 0; i < N; ++i) c(i, I) = gain[i] * variance;
  return correction;
}

}  // namespace reko::detail
