// SPDX-License-Identifier: Apache-2.0
#include "support/scoring/surfaces/alignment_solver.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <stdexcept>
#include <utility>

namespace surfaces {
namespace {
namespace solver {

using Square = std::vector<std::vector<double>>;

/// Gauss and Jordan's sweep of the first `count` rows and columns. Those become their inverse, the rest of those rows
/// the solutions, and all other rows what is left of their equations.
void sweep(Square& m, std::size_t count) {
  for (std::size_t k = 0; k < count; ++k) {
    const double pivot = std::exchange(m[k][k], 1);
    if (!(pivot > 0)) throw std::runtime_error("the tracks leave a parameter of the alignment open");
    for (double& element : m[k]) element /= pivot;
    for (std::size_t i = 0; i < m.size(); ++i) {
      const double factor = i == k ? 0 : std::exchange(m[i][k], 0);
      for (std::size_t j = 0; j < m.size(); ++j) m[i][j] -= factor * m[k][j];
    }
  }
}

template <class T>
std::vector<T> take(std::string_view& bytes, std::size_t count) {
  if (count == 0 || count > bytes.size() / sizeof(T)) throw std::runtime_error("a record is cut short");
  std::vector<T> values(count);
  std::memcpy(values.data(), bytes.data(), count * sizeof(T));
  bytes.remove_prefix(count * sizeof(T));
  return values;
}

}  // namespace solver
}  // namespace

SolvedAlignment solve_alignment(std::string_view records, const std::vector<int>& free) {
  using namespace solver;
  SolvedAlignment solved;
  Square total(free.size() + 1, std::vector<double>(free.size() + 1));  // the last column is the residuals'
  while (!records.empty()) {
    const std::size_t count = take<std::uint32_t>(records, 1)[0] / 2;
    const auto values = take<float>(records, count);
    const auto labels = take<std::int32_t>(records, count);
    std::size_t locals = 0;
    for (std::size_t i = 1, zeros = 0; i < count; zeros += labels[i++] == 0 ? 1 : 0)
      locals = std::max<std::size_t>(locals, zeros % 2 == 1 ? labels[i] : 0);

    Square normal(locals + total.size(), std::vector<double>(locals + total.size()));
    for (std::size_t i = 1; i < count; ++solved.ndf) {
      std::vector<std::pair<std::size_t, double>> row{{normal.size() - 1, values[i++]}};
      for (; i < count && labels[i] != 0; ++i) row.emplace_back(labels[i] - 1, values[i]);
      const double sigma = values.at(i++);
      for (; i < count && labels[i] != 0; ++i) {
        if (const auto at = std::ranges::find(free, labels[i]); at != free.end())
          row.emplace_back(locals + (at - free.begin()), values[i]);
      }
      for (const auto& [a, first] : row) {
        for (const auto& [b, second] : row) normal[a][b] += first * second / (sigma * sigma);
      }
    }
    sweep(normal, locals);
    solved.ndf -= static_cast<int>(locals);
    for (std::size_t a = 0; a < total.size(); ++a) {
      for (std::size_t b = 0; b < total.size(); ++b) total[a][b] += normal[locals + a][locals + b];
    }
  }
  solved.chi2 = total.back().back();
  sweep(total, free.size());
  for (std::size_t k = 0; k < free.size(); ++k) {
    solved.values[free[k]] = total[k].back();
    solved.errors[free[k]] = std::sqrt(total[k][k]);
  }
  return solved;
}

}  // namespace surfaces
