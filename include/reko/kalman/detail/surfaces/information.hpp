// SPDX-License-Identifier: Apache-2.0
// A square-root information filter for a track's deviation from a reference. It can start from knowing nothing, two of
// them can be joined, and its weights are sums of squares, so they stay positive in float.
#pragma once

#include <reko/geometry/detail/navigator.hpp>

namespace reko::detail::geo {

/// By the cofactors of its 2 x 2 blocks. The last column of `f` is not read.
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Matrix<Real, 4> inverse_of_square(const LegJacobian<Real>& f) {
  Real minors[2][4][4];  // of the upper and of the lower two rows, for each pair of columns
  REKO_DETAIL_UNROLL
  for (int half = 0; half < 2; ++half) {
    REKO_DETAIL_UNROLL
    for (int j = 0; j < 4; ++j) {
      REKO_DETAIL_UNROLL
      for (int k = 0; k < j; ++k)
        minors[half][k][j] = f(2 * half, k) * f(2 * half + 1, j) - f(2 * half, j) * f(2 * half + 1, k);
    }
  }
  Matrix<Real, 4> inverse;
  REKO_DETAIL_UNROLL
  for (int j = 0; j < 4; ++j) {
    const int a = j == 0 ? 1 : 0, b = j <= 1 ? 2 : 1, c = j <= 2 ? 3 : 2;
    REKO_DETAIL_UNROLL
    for (int i = 0; i < 4; ++i) {
      const auto& other = minors[1 - i / 2];
      const Real minor = f(i ^ 1, a) * other[b][c] - f(i ^ 1, b) * other[a][c] + f(i ^ 1, c) * other[a][b];
      inverse(j, i) = (i + j) % 2 == 0 ? minor : -minor;
    }
  }
  const Real scale =
      reciprocal(f(0, 0) * inverse(0, 0) + f(0, 1) * inverse(1, 0) + f(0, 2) * inverse(2, 0) + f(0, 3) * inverse(3, 0));
  REKO_DETAIL_UNROLL
  for (Real& element : inverse.elements) element *= scale;
  return inverse;
}

/// Five independent equations, x_i + sum over j > i of m(i, j) x_j = m(i, 5), with the weights m(i, i). m(5, 5) is
/// chi2.
template <class Real>
struct Information {
  static constexpr float loosest_var_q = 1e6F;

  Symmetric<Real, 6> m;

  /// Errors of 10 m, 100 in the slopes and 1000 / GeV. They are about the reference, so they bias nothing.
  KOKKOS_FORCEINLINE_FUNCTION static Information loosest() {
    return {Symmetric<Real, 6>::diagonal(
        {as<Real>(1e-8), as<Real>(1e-8), as<Real>(1e-4), as<Real>(1e-4), as<Real>(1 / loosest_var_q), Real{}})};
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Real chi2() const { return m(5, 5); }

  /// Adds the equation sum of row[j] x_j = row[5], whose factors before `first` are 0, by Gentleman's rotations.
  KOKKOS_FORCEINLINE_FUNCTION void add(Real (&row)[6], Real weight, int first = 0) {
    REKO_DETAIL_UNROLL
    for (int i = 0; i < 5; ++i) {
      if (i < first) continue;
      const Real weighted = weight * row[i], sum = m(i, i) + weighted * row[i], per_sum = reciprocal(sum);
      const Real kept = m(i, i) * per_sum, taken = weighted * per_sum;
      m(i, i) = sum;
      weight *= kept;
      REKO_DETAIL_UNROLL
      for (int j = i + 1; j < 6; ++j) {
        const Real own = row[j];
        row[j] -= row[i] * m(i, j);
        m(i, j) = kept * m(i, j) + taken * own;
      }
    }
    m(5, 5) += weight * row[5] * row[5];
  }

  /// With another filter about the same reference, whose weights may be 0. chi2 starts anew.
  KOKKOS_FORCEINLINE_FUNCTION void join(const Information& other) {
    REKO_DETAIL_UNROLL
    for (int i = 0; i < 5; ++i) {
      Real row[6];
      REKO_DETAIL_UNROLL
      for (int j = 0; j < 6; ++j) row[j] = j > i ? other.m(i, j) : as<Real>(1);
      add(row, other.m(i, i), i);
    }
    m(5, 5) = Real{};
  }

  /// For a reference that moves from `from` to `to`.
  KOKKOS_FORCEINLINE_FUNCTION void refer(const TrackParameters<Real>& from, const TrackParameters<Real>& to) {
    REKO_DETAIL_UNROLL
    for (int i = 0; i < 5; ++i) {
      REKO_DETAIL_UNROLL
      for (int j = i; j < 5; ++j) m(i, 5) -= factor(i, j) * (to[j] - from[j]);
    }
  }

  /// The best deviation.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION TrackParameters<Real> solution() const {
    TrackParameters<Real> x{};
    REKO_DETAIL_UNROLL
    for (int i = 4; i >= 0; --i) {
      x[i] = m(i, 5);
      REKO_DETAIL_UNROLL
      for (int j = i + 1; j < 5; ++j) x[i] -= m(i, j) * x[j];
    }
    return x;
  }

  /// The square of its size, in standard deviations.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Real significance2() const {
    Real sum{};
    REKO_DETAIL_UNROLL
    for (int i = 0; i < 5; ++i) sum += m(i, i) * m(i, 5) * m(i, 5);
    return sum;
  }

  /// Its covariance is F D F^T, where F is returned and D is the variances.
  KOKKOS_FORCEINLINE_FUNCTION Matrix<Real, 5> covariance_factors(Real (&variances)[5]) const {
    Matrix<Real, 5> f = Matrix<Real, 5>::identity();
    REKO_DETAIL_UNROLL
    for (int j = 0; j < 5; ++j) {
      variances[j] = reciprocal(m(j, j));
      REKO_DETAIL_UNROLL
      for (int i = j - 1; i >= 0; --i) {
        f(i, j) = -m(i, j);
        REKO_DETAIL_UNROLL
        for (int k = i + 1; k < j; ++k) f(i, j) -= m(i, k) * f(k, j);
      }
    }
    return f;
  }

  /// To the next plane. The equations become triangular again by Thornton's weighted Gram-Schmidt method.
  REKO_DETAIL_INLINE_ALL KOKKOS_INLINE_FUNCTION void move(const LegJacobian<Real>& jacobian,
                                                          const MaskOf<Real>& wanted) {
    const Matrix<Real, 4> back = inverse_of_square(jacobian);
    Matrix<Real, 4, 6> rows;
    REKO_DETAIL_UNROLL
    for (int i = 0; i < 4; ++i) {
      rows(i, 4) = m(i, 4);
      rows(i, 5) = m(i, 5);
      REKO_DETAIL_UNROLL
      for (int j = 0; j < 4; ++j) {
        rows(i, j) = back(i, j);
        REKO_DETAIL_UNROLL
        for (int k = i + 1; k < 4; ++k) rows(i, j) += m(i, k) * back(k, j);
        rows(i, 4) -= rows(i, j) * jacobian(j, 4);
      }
    }
    const Real weights[] = {m(0, 0), m(1, 1), m(2, 2), m(3, 3)};
    REKO_DETAIL_UNROLL
    for (int j = 0; j < 4; ++j) {
      const Real weighted[] = {weights[0] * rows(0, j), weights[1] * rows(1, j), weights[2] * rows(2, j),
                               weights[3] * rows(3, j)};
      const auto product = [&](int k) {
        return weighted[0] * rows(0, k) + weighted[1] * rows(1, k) + weighted[2] * rows(2, k) +
               weighted[3] * rows(3, k);
      };
      const Real weight = product(j) + 1e-30F, per_weight = reciprocal(weight);
      m(j, j) = wanted ? weight : m(j, j);
      REKO_DETAIL_UNROLL
      for (int k = j + 1; k < 6; ++k) {
        const Real share = product(k) * per_weight;
        m(j, k) = wanted ? share : m(j, k);
        REKO_DETAIL_UNROLL
        for (int i = 0; i < 4; ++i) rows(i, k) -= share * rows(i, j);
      }
    }
  }

  /// In the other lanes each step changes exactly nothing.
  KOKKOS_FORCEINLINE_FUNCTION void cross(const MaterialStep<Real>& step, const MaskOf<Real>& wanted) {
    const Real growth = wanted ? step.q_by_q : as<Real>(1), shrinking = reciprocal(growth);
    REKO_DETAIL_UNROLL
    for (int i = 0; i < 4; ++i) m(i, 4) *= shrinking;
    m(4, 4) *= shrinking * shrinking;
    m(4, 5) *= growth;
    blur<2, 3>(wanted ? step.var_tu : Real{}, wanted ? step.tv_by_tu : Real{});
    blur<3>(wanted ? step.var_tv : Real{});
    blur<4>(wanted ? step.var_q : Real{});
  }

 private:
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Real factor(int i, int j) const { return i == j ? as<Real>(1) : m(i, j); }

  /// Adds a random change of parameter First, which changes Last by `ratio` times as much. From the last equation up,
  /// each is freed of what the later ones tell about that change: the dual of Bierman's update.
  template <int First, int Last = First>
  KOKKOS_FORCEINLINE_FUNCTION void blur(Real variance, [[maybe_unused]] Real ratio = Real{}) {
    Real told[6]{};
    REKO_DETAIL_UNROLL
    for (int i = Last; i >= 0; --i) {
      Real effect = First == Last ? factor(i, Last) : ratio * factor(i, Last);
      if (First != Last && i <= First) effect += factor(i, First);
      const Real shrinking = reciprocal(1 + m(i, i) * effect * effect * variance);
      m(i, i) *= shrinking;
      told[i] = variance * effect * m(i, i);
      variance *= shrinking;
      REKO_DETAIL_UNROLL
      for (int j = i + 1; j < 6; ++j) {
        if (i < Last) m(i, j) -= effect * told[j];
        told[j] = i < Last ? told[j] + told[i] * m(i, j) : told[i] * m(i, j);
      }
    }
  }
};

}  // namespace reko::detail::geo
