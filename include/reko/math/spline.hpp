// SPDX-License-Identifier: Apache-2.0
// Bicubic splines on the unit square, with evenly spaced knots and up to four components.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include <reko/core/detail/pack.hpp>
#include <reko/core/detail/require.hpp>
#include <reko/core/detail/wave.hpp>
#include <reko/math/detail/spline_axis.hpp>

namespace reko {

/// Aligned so that a GPU loads it at once.
template <int N>
struct alignas(N < 3 ? 4 * N : 16) SplineValue {
  static_assert(N >= 1 && N <= 4);
  float components[N];
};

/// The first and last knots of an axis are at 0 and 1. In tables u runs fastest.
struct SplineKnots {
  static constexpr int most = 64;
  int u = 2, v = 2;

  [[nodiscard]] KOKKOS_FUNCTION constexpr std::size_t values() const { return static_cast<std::size_t>(u) * v; }
  [[nodiscard]] KOKKOS_FUNCTION constexpr std::size_t coefficients() const {
    return static_cast<std::size_t>(u + 2) * (v + 2);
  }
};

/// Throws std::invalid_argument unless each axis has 2 to 64 knots.
inline void validate(const SplineKnots& knots) {
  detail::Require("SplineKnots")
      .that(knots.u >= 2 && knots.v >= 2 && knots.u <= SplineKnots::most && knots.v <= SplineKnots::most,
            "an axis must have 2 to 64 knots");
}

/// On the host. For each table of knots.values() values, the knots.coefficients() coefficients of the spline through
/// them. It has two continuous derivatives, and is exact for a cubic if there are four knots or more.
template <int N>
std::vector<SplineValue<N>> spline_coefficients(const SplineKnots& knots, std::span<const SplineValue<N>> values) {
  validate(knots);
  detail::Require("spline_coefficients").that(values.size() % knots.values() == 0, "values must be whole tables");
  const detail::SplineAxis along_u(knots.u), along_v(knots.v);
  const std::size_t tables = values.size() / knots.values();
  std::vector<SplineValue<N>> coefficients(tables * knots.coefficients());
  const int width = knots.u + 2;
  std::vector<double> lines(static_cast<std::size_t>(knots.v) * width);
  for (std::size_t table = 0; table < tables; ++table) {
    const SplineValue<N>* from = &values[table * knots.values()];
    SplineValue<N>* to = &coefficients[table * knots.coefficients()];
    for (int c = 0; c < N; ++c) {
      for (int i = 0; i < knots.v * width; ++i) {
        lines[i] = along_u.coefficient(i % width, [&](int u) { return from[i / width * knots.u + u].components[c]; });
      }
      for (int i = 0; i < (knots.v + 2) * width; ++i) {
        to[i].components[c] =
            static_cast<float>(along_v.coefficient(i / width, [&](int v) { return lines[v * width + i % width]; }));
      }
    }
  }
  return coefficients;
}

/// Outside the square a spline has the value of the nearest point on its edge; NaN counts as 0.
template <int N>
KOKKOS_FORCEINLINE_FUNCTION SplineValue<N> spline_at(const SplineKnots& knots, const SplineValue<N>* coefficients,
                                                     float u, float v) {
  const detail::SplineWeights in_u(u, knots.u), in_v(v, knots.v);
  SplineValue<N> sum{};
  REKO_DETAIL_UNROLL
  for (int j = 0; j < 4; ++j) {
    const SplineValue<N>* line = coefficients + (in_v.first + j) * (knots.u + 2) + in_u.first;
    REKO_DETAIL_UNROLL
    for (int i = 0; i < 4; ++i) {
      const SplineValue<N> own = line[i];
      const float weight = in_v.weights[j] * in_u.weights[i];
      REKO_DETAIL_UNROLL
      for (int c = 0; c < N; ++c) sum.components[c] += weight * own.components[c];
    }
  }
  return sum;
}

}  // namespace reko
