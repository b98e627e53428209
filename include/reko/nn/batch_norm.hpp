// SPDX-License-Identifier: Apache-2.0
// Batch norm, which at inference costs nothing: it becomes part of the layer before it. Needs no Kokkos.
#pragma once

#include <cmath>
#include <cstddef>
#include <limits>
#include <string>
#include <type_traits>
#include <vector>

#include <reko/core/detail/require.hpp>
#include <reko/nn/detail/weights/weight_checks.hpp>
#include <reko/nn/weights.hpp>

namespace reko::nn {

/// y = weight (x - running_mean) / sqrt(running_var + epsilon) + bias, for each channel.
struct BatchNorm {
  std::vector<float> weight, bias, running_mean, running_var;
  float epsilon = 1e-5F;
};

/// The dense, convolution or transposed-convolution layer that equals `layer` followed by `norm`. Throws
/// std::invalid_argument for sizes that differ, a negative variance, or a value that is not finite before or after.
template <class Weights>
Weights fold_batch_norm(Weights layer, const BatchNorm& norm) {
  const reko::detail::Require require("nn::fold_batch_norm");
  reko::detail::require_weights(require, "layer", layer);
  const std::size_t channels = layer.bias.size();
  reko::detail::require_values(require, "weight", norm.weight, channels);
  reko::detail::require_values(require, "bias", norm.bias, channels);
  reko::detail::require_values(require, "running_mean", norm.running_mean, channels);
  reko::detail::require_values(require, "running_var", norm.running_var, channels);
  require.that(std::isfinite(norm.epsilon) && norm.epsilon >= 0, "epsilon must be finite and not negative");

  const auto narrowed = [&](double value) {
    require.that(std::abs(value) <= std::numeric_limits<float>::max(), "a folded value is not finite");
    return static_cast<float>(value);
  };
  std::vector<double> gains(channels);
  for (std::size_t c = 0; c < channels; ++c) {
    require.that(norm.running_var[c] >= 0, "running_var must not be negative");
    gains[c] = norm.weight[c] / std::sqrt(double{norm.running_var[c]} + norm.epsilon);
    layer.bias[c] = narrowed(gains[c] * (double{layer.bias[c]} - norm.running_mean[c]) + norm.bias[c]);
  }
  auto run = static_cast<std::size_t>(layer.inputs);  // of consecutive weights with one output
  if constexpr (std::is_same_v<Weights, ConvWeights>) run *= static_cast<std::size_t>(layer.taps);
  if constexpr (std::is_same_v<Weights, TransposedConvWeights>) run = static_cast<std::size_t>(layer.taps);
  for (auto weight = layer.weight.begin(); weight != layer.weight.end();) {
    for (const double gain : gains) {
      for (std::size_t i = 0; i < run; ++i, ++weight) *weight = narrowed(gain * *weight);
    }
  }
  return layer;
}

}  // namespace reko::nn
