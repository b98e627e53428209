// SPDX-License-Identifier: Apache-2.0
// Covariances: their transport, whether they are positive, and chi2.
#pragma once

#include <reko/core/detail/pack_math.hpp>
#include <reko/math/matrices.hpp>

namespace reko {

/// F C F^T
template <class Real, int Rows, int N>
KOKKOS_FORCEINLINE_FUNCTION Symmetric<Real, Rows> similarity(const Matrix<Real, Rows, N>& f,
                                                             const Symmetric<Real, N>& c) {
  Symmetric<Real, Rows> result{};
  REKO_DETAIL_UNROLL
  for (int i = 0; i < Rows; ++i) {
    REKO_DETAIL_UNROLL
    for (int k = 0; k < N; ++k) {
      Real fc = f(i, 0) * c(0, k);
      REKO_DETAIL_UNROLL
      for (int l = 1; l < N; ++l) fc += f(i, l) * c(l, k);
      REKO_DETAIL_UNROLL
      for (int j = 0; j <= i; ++j) result(i, j) += fc * f(j, k);
    }
  }
  return result;
}

namespace detail {

/// Cholesky's decomposition without roots, C = L D L^T: D on the diagonal, and L below it.
template <class Real, int N>
KOKKOS_FORCEINLINE_FUNCTION Symmetric<Real, N> decomposed(Symmetric<Real, N> c) {
  REKO_DETAIL_UNROLL
  for (int k = 0; k < N - 1; ++k) {
    const Real per_pivot = reciprocal(c(k, k));
    REKO_DETAIL_UNROLL
    for (int i = N - 1; i > k; --i) {
      const Real factor = c(i, k) * per_pivot;
      REKO_DETAIL_UNROLL
      for (int j = k + 1; j <= i; ++j) c(i, j) -= factor * c(j, k);
      c(i, k) = factor;
    }
  }
  return c;
}

template <class Real, int N>
struct Factors {
  Matrix<Real, N> lower;
  Real diagonal[N];
};

/// The same for a C that may be singular. A pivot that is no more than rounding becomes 0.
template <class Real, int N>
KOKKOS_FORCEINLINE_FUNCTION Factors<Real, N> factors_of(const Symmetric<Real, N>& c) {
  Factors<Real, N> own{Matrix<Real, N>::identity(), {}};
  REKO_DETAIL_UNROLL
  for (int j = 0; j < N; ++j) {
    REKO_DETAIL_UNROLL
    for (int i = j; i < N; ++i) {
      Real rest = c(i, j);
      REKO_DETAIL_UNROLL
      for (int k = 0; k < j; ++k) rest -= own.lower(i, k) * own.lower(j, k) * own.diagonal[k];
      if (i == j) own.diagonal[j] = rest > 2 * Kokkos::Experimental::epsilon_v<Real> * c(j, j) ? rest : 0;
      if (i > j && own.diagonal[j] > 0) own.lower(i, j) = rest / own.diagonal[j];
    }
  }
  return own;
}

template <class Mask, class Real, int N>
KOKKOS_FORCEINLINE_FUNCTION Symmetric<Real, N> choose(const Mask& first, const Symmetric<Real, N>& a,
                                                      const Symmetric<Real, N>& b) {
  Symmetric<Real, N> result;
  REKO_DETAIL_UNROLL
  for (int i = 0; i < Symmetric<Real, N>::size; ++i) result.elements[i] = first ? a.elements[i] : b.elements[i];
  return result;
}

template <class Real, int N>
KOKKOS_FORCEINLINE_FUNCTION void put_in_lane(Symmetric<Real, N>& to, int l, const Symmetric<ScalarOf<Real>, N>& from) {
  REKO_DETAIL_UNROLL
  for (int i = 0; i < Symmetric<Real, N>::size; ++i) set_lane(to.elements[i], l, from.elements[i]);
}

}  // namespace detail

/// Whether C is positive definite and finite.
template <class Real, int N>
KOKKOS_FORCEINLINE_FUNCTION detail::MaskOf<Real> is_positive(const Symmetric<Real, N>& c) {
  const Symmetric<Real, N> ldl = detail::decomposed(c);
  auto positive = ldl(0, 0) > 0 && detail::is_finite(ldl(0, 0));
  REKO_DETAIL_UNROLL
  for (int i = 1; i < N; ++i) positive = positive && ldl(i, i) > 0 && detail::is_finite(ldl(i, i));
  return positive;
}

/// r^T C^-1 r. Infinite unless C is positive definite, so that it then fails any cut.
template <class Real, int N>
KOKKOS_FORCEINLINE_FUNCTION Real chi2(const Symmetric<Real, N>& c, const Real (&residuals)[N]) {
  const Symmetric<Real, N> ldl = detail::decomposed(c);
  const Real infinity = detail::as<Real>(Kokkos::Experimental::infinity_v<float>);
  Real solved[N];
  Real sum{};
  REKO_DETAIL_UNROLL
  for (int i = 0; i < N; ++i) {
    solved[i] = residuals[i];
    REKO_DETAIL_UNROLL
    for (int j = 0; j < i; ++j) solved[i] -= ldl(i, j) * solved[j];
    sum = ldl(i, i) > 0 && sum < infinity ? sum + solved[i] * solved[i] * detail::reciprocal(ldl(i, i)) : infinity;
  }
  return sum;
}

}  // namespace reko
