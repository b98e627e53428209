// SPDX-License-Identifier: Apache-2.0
// One axis of a cubic B-spline. Coefficient i + 1 is centred on knot i.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <utility>
#include <vector>

#include <reko/core/detail/pack.hpp>

namespace reko::detail {

/// The four coefficients that reach a place in [0, 1].
struct SplineWeights {
  int first;
  float weights[4];

  KOKKOS_FORCEINLINE_FUNCTION SplineWeights(float place, int knots) {
    const float in_knots = lesser(greater(place, 0.0F), 1.0F) * static_cast<float>(knots - 1);
    first = lesser(static_cast<int>(in_knots), knots - 2);
    const float t = in_knots - static_cast<float>(first), rest = 1 - t;
    weights[0] = rest * rest * rest * (1.0F / 6);
    weights[1] = 2.0F / 3 + t * t * (t / 2 - 1);
    weights[2] = 2.0F / 3 + rest * rest * (rest / 2 - 1);
    weights[3] = t * t * t * (1.0F / 6);
  }
};

/// From values at the knots to coefficients. The first two intervals share one cubic, and so do the last two.
class SplineAxis {
 public:
  explicit SplineAxis(int knots) : knots_(knots), rows_(knots + 2, std::vector<double>(2 * knots + 2)) {
    const int size = knots + 2;
    for (int i = 0; i < knots; ++i) {
      rows_[i][i] = rows_[i][i + 2] = 1;
      rows_[i][i + 1] = 4;
      rows_[i][size + i] = 6;
    }
    const int order = std::min(knots, 4);  // of the difference that vanishes at either end
    double binomial = 1;
    for (int i = 0; i <= order; ++i) {
      rows_[knots][i] = rows_[knots + 1][size - 1 - i] = binomial;
      binomial *= static_cast<double>(i - order) / (i + 1);
    }
    for (int column = 0; column < size; ++column) eliminate(column);
  }

  template <class ValueAt>
  [[nodiscard]] double coefficient(int i, const ValueAt& value_at) const {
    double sum = 0;
    for (int knot = 0; knot < knots_; ++knot) sum += rows_[i][knots_ + 2 + knot] * value_at(knot);
    return sum / rows_[i][i];
  }

 private:
  void eliminate(int column) {
    std::vector<double>& pivot = rows_[column];
    std::swap(pivot, *std::max_element(rows_.begin() + column, rows_.end(), [&](const auto& a, const auto& b) {
                return std::abs(a[column]) < std::abs(b[column]);
              }));
    for (std::vector<double>& row : rows_) {
      const double factor = &row == &pivot ? 0 : row[column] / pivot[column];
      for (std::size_t i = 0; i < row.size(); ++i) row[i] -= factor * pivot[i];
    }
  }

  int knots_;
  std::vector<std::vector<double>> rows_;  // the equations, and their right sides for each knot's value
};

}  // namespace reko::detail
