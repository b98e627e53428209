// SPDX-License-Identifier: Apache-2.0
// Small matrices of fixed size. They stay in registers as long as their indices are constants.
// Needs no Kokkos.
#pragma once

#include <reko/core/detail/annotations.hpp>

namespace reko {

/// Stored by rows.
template <class Real, int Rows, int Cols = Rows>
struct Matrix {
  using value_type = Real;
  Real elements[Rows * Cols];

  REKO_DETAIL_INLINE constexpr Real& operator()(int i, int j) { return elements[i * Cols + j]; }
  REKO_DETAIL_INLINE constexpr const Real& operator()(int i, int j) const { return elements[i * Cols + j]; }

  REKO_DETAIL_INLINE static constexpr Matrix identity() {
    Matrix result{};
    REKO_DETAIL_UNROLL
    for (int i = 0; i < Rows; ++i) result(i, i) += 1;
    return result;
  }

  template <int N>
  REKO_DETAIL_INLINE constexpr Matrix<Real, Rows, N> operator*(const Matrix<Real, Cols, N>& other) const {
    Matrix<Real, Rows, N> result{};
    REKO_DETAIL_UNROLL
    for (int i = 0; i < Rows; ++i) {
      REKO_DETAIL_UNROLL
      for (int k = 0; k < Cols; ++k) {
        REKO_DETAIL_UNROLL
        for (int j = 0; j < N; ++j) result(i, j) += (*this)(i, k) * other(k, j);
      }
    }
    return result;
  }
};

/// The lower triangle, stored by rows: (0, 0), (1, 0), (1, 1), (2, 0)... (i, j) and (j, i) are one element.
template <class Real, int N>
struct Symmetric {
  using value_type = Real;
  static constexpr int size = N * (N + 1) / 2;
  Real elements[size];

  REKO_DETAIL_INLINE constexpr Real& operator()(int i, int j) { return elements[place(i, j)]; }
  REKO_DETAIL_INLINE constexpr const Real& operator()(int i, int j) const { return elements[place(i, j)]; }

  REKO_DETAIL_INLINE static constexpr Symmetric diagonal(const Real (&values)[N]) {
    Symmetric result{};
    REKO_DETAIL_UNROLL
    for (int i = 0; i < N; ++i) result(i, i) = values[i];
    return result;
  }

  REKO_DETAIL_INLINE constexpr Symmetric operator+(Symmetric other) const {
    REKO_DETAIL_UNROLL
    for (int i = 0; i < size; ++i) other.elements[i] += elements[i];
    return other;
  }

 private:
  REKO_DETAIL_INLINE static constexpr int place(int i, int j) {
    return i >= j ? i * (i + 1) / 2 + j : j * (j + 1) / 2 + i;
  }
};

}  // namespace reko
