// SPDX-License-Identifier: Apache-2.0
// Checks of weights on the host. Needs no Kokkos.
#pragma once

#include <cmath>
#include <cstddef>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include <reko/core/detail/require.hpp>
#include <reko/nn/weights.hpp>

namespace reko::detail {

/// The most values in one tensor.
inline constexpr std::size_t max_tensor_values = std::size_t{1} << 30U;

/// The product of extents, or max_tensor_values + 1 if it is larger or an extent is negative.
template <class Extents = std::initializer_list<int>>
std::size_t count_values(const Extents& extents) {
  constexpr std::size_t too_many = max_tensor_values + 1;
  std::size_t count = 1;
  for (const auto extent : extents) {
    if (static_cast<std::size_t>(extent) > max_tensor_values) return too_many;
    count *= static_cast<std::size_t>(extent);
    if (count > too_many) count = too_many;
  }
  return count;
}

/// As in "[64, 8, 25]".
template <class Extents = std::initializer_list<int>>
std::string shape_text(const Extents& extents) {
  std::string text;
  for (const auto extent : extents) text += (text.empty() ? "" : ", ") + std::to_string(extent);
  return "[" + text + "]";
}

inline std::vector<int> weight_shape(const nn::DenseWeights& layer) { return {layer.outputs, layer.inputs}; }
inline std::vector<int> weight_shape(const nn::ConvWeights& layer) { return {layer.outputs, layer.inputs, layer.taps}; }
inline std::vector<int> weight_shape(const nn::TransposedConvWeights& layer) {
  return {layer.inputs, layer.outputs, layer.taps};
}

inline void require_values(const Require& require, const std::string& name, const std::vector<float>& values,
                           std::size_t count) {
  require.equal("the size of " + name, values.size(), count);
  for (std::size_t i = 0; i < count; ++i) {
    if (!std::isfinite(values[i])) require.that(false, name + " is not finite at element " + std::to_string(i));
  }
}

/// A layer has positive extents, as many values as they say, and all are finite.
template <class Weights>
void require_weights(const Require& require, const std::string& name, const Weights& layer) {
  const std::vector<int> shape = weight_shape(layer);
  const std::size_t count = count_values(shape);
  require.that(count > 0 && count <= max_tensor_values, name + ".weight cannot have the shape " + shape_text(shape));
  require_values(require, name + ".weight", layer.weight, count);
  require_values(require, name + ".bias", layer.bias, static_cast<std::size_t>(layer.outputs));
}

}  // namespace reko::detail
