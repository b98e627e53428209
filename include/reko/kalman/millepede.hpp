// SPDX-License-Identifier: Apache-2.0
// A fitted track as linear equations, and those as a record of the alignment program Millepede II. For the host.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <reko/kalman/alignment_derivatives.hpp>

namespace reko {

/// residual = the sum of each derivative times its parameter, to within sigma. Derivatives that are 0 are left out.
struct AlignmentEquation {
  float residual, sigma;
  std::vector<std::pair<int, float>> local;   ///< by the track's parameters, which count from 1
  std::vector<std::pair<int, float>> global;  ///< by the surfaces', with their labels
};

/// `parameter` is from 0 to 5: the shifts along u, v and w, then the rotations about them.
constexpr int alignment_label(Index surface, int parameter) { return 10 * static_cast<int>(surface) + parameter + 1; }

/// For one track's rows. Its local parameters are those of its first state that its hits depend on, and one for each
/// way in which its material can change it. There is an equation for each of these changes, and for each used
/// coordinate. Empty for a failed track.
inline std::vector<AlignmentEquation> alignment_equations(
    const ConstColumns<MeasurementFields, AnyMemory>& hits, const Span<const std::uint8_t, AnyMemory>& hit_used,
    const ConstColumns<AlignmentDerivativeFields, AnyMemory>& derivatives) {
  const detail::Require require("alignment_equations");
  require.equal("the size of hit_used", hit_used.size(), hits.size());
  require.equal("the size of derivatives", derivatives.size(), hits.size());
  using Change = Matrix<double, 5, 1>;
  std::vector<Change> by_local(5);  // of the present state
  for (int i = 0; i < 5; ++i) by_local[i](i, 0) = 1;
  Change drift{};  // of the smoothed state from the track without kinks
  std::vector<int> numbers;
  std::vector<AlignmentEquation> equations, constraints;
  int locals = 0;

  for (std::size_t row = 0; row < hits.size(); ++row) {
    const Row<AlignmentDerivativeFields> own = derivatives.row(row);
    if (own.status != TrackStatus::ok) return {};
    Matrix<double, 5> jacobian{};
    std::ranges::copy(own.jacobian.elements, jacobian.elements);
    for (Change& change : by_local) change = jacobian * change;
    drift = jacobian * drift;
    const detail::Factors<float, 5> noise = detail::factors_of(own.noise);
    for (int j = 0; j < 5; ++j) {
      drift(j, 0) += own.kink[j];
      if (noise.diagonal[j] == 0) continue;
      Change& change = by_local.emplace_back();
      for (int i = 0; i < 5; ++i) change(i, 0) = noise.lower(i, j) * std::sqrt(noise.diagonal[j]);
    }
    numbers.resize(by_local.size());

    const Measurement hit = hits.row(row);
    for (int axis = 0; axis < 2 && axis < hit.dimensions && hit_used[row] != 0; ++axis) {
      // The second coordinate is freed of what it shares with the first.
      const double shared = axis == 0 ? 0 : hit.covariance(1, 0) / hit.covariance(0, 0);
      const auto freed = [&](double first, double second) { return axis == 0 ? first : second - shared * first; };
      const double cos = std::cos(hit.angle), sin = std::sin(hit.angle);
      const auto measured = [&](const Change& c) {
        return freed(cos * c(0, 0) + sin * c(1, 0), cos * c(1, 0) - sin * c(0, 0));
      };
      AlignmentEquation& equation = equations.emplace_back();
      equation.residual = static_cast<float>(freed(own.residual(0, 0), own.residual(1, 0)) + measured(drift));
      equation.sigma = static_cast<float>(
          std::sqrt(axis == 0 ? hit.covariance(0, 0) : freed(hit.covariance(1, 0), hit.covariance(1, 1))));
      for (std::size_t k = 0; k < by_local.size(); ++k) {
        const auto value = static_cast<float>(measured(by_local[k]));
        if (value == 0) continue;
        if (numbers[k] == 0) {
          numbers[k] = ++locals;
          if (k >= 5) constraints.push_back({0, 1, {{locals, 1.0F}}, {}});
        }
        equation.local.emplace_back(numbers[k], value);
      }
      std::ranges::sort(equation.local);
      for (int k = 0; k < 6; ++k) {
        const auto value = static_cast<float>(freed(own.by_alignment(0, k), own.by_alignment(1, k)));
        if (value != 0) equation.global.emplace_back(alignment_label(hit.surface, k), value);
      }
    }
  }
  equations.insert(equations.end(), constraints.begin(), constraints.end());
  return equations;
}

/// The bytes of one track in a "C-binary" file of Millepede II, which is these records one after the other. Empty if
/// there is no equation.
inline std::string mille_record(std::span<const AlignmentEquation> equations) {
  if (equations.empty()) return {};
  std::vector<float> values{0};
  std::vector<std::int32_t> labels{0};
  const auto add = [&](float head, const std::vector<std::pair<int, float>>& derivatives) {
    values.push_back(head);
    labels.push_back(0);
    for (const auto& [label, value] : derivatives) {
      values.push_back(value);
      labels.push_back(label);
    }
  };
  for (const AlignmentEquation& equation : equations) {
    add(equation.residual, equation.local);
    add(equation.sigma, equation.global);
  }
  const auto words = static_cast<std::int32_t>(2 * values.size());
  std::string record(reinterpret_cast<const char*>(&words), sizeof(words));
  record.append(reinterpret_cast<const char*>(values.data()), sizeof(float) * values.size());
  return record.append(reinterpret_cast<const char*>(labels.data()), sizeof(std::int32_t) * labels.size());
}

}  // namespace reko
