// SPDX-License-Identifier: Apache-2.0
// Layers on host tensors, and a plain convolution in double precision.
#pragma once

#include <cstddef>
#include <reko/nn/conv.hpp>
#include <reko/nn/layer_weights.hpp>
#include <reko/nn/tensor.hpp>
#include <string>
#include <vector>

#include "nn/models.hpp"
#include "support/device.hpp"

namespace reko::test {

inline nn::TensorShape shape_of(const HostTensor& tensor) {
  return {static_cast<std::size_t>(tensor.shape.at(0)), tensor.shape.at(1), tensor.shape.at(2)};
}

/// Device memory of exactly the right sizes, for one test.
struct LayerMemory {
  nn::WeightStore<Memory> store;
  Pool pool;

  nn::Tensor<Memory> hold(const HostTensor& tensor) { return {pool.hold(tensor.values), shape_of(tensor)}; }
  nn::Tensor<Memory> junk(const nn::TensorShape& shape) { return {pool.junk<float>(shape.size()), shape}; }
};

inline nn::ConvWeights seeded_conv(const std::string& name, int inputs, int outputs, int taps) {
  StateDict tensors;
  seed_layer(tensors, name, {outputs, inputs, taps});
  return {inputs, outputs, taps, tensors[name + ".weight"].values, tensors[name + ".bias"].values};
}

inline nn::DenseWeights seeded_dense(const std::string& name, int inputs, int outputs) {
  const nn::ConvWeights conv = seeded_conv(name, inputs, outputs, 1);
  return {inputs, outputs, conv.weight, conv.bias};
}

inline nn::TransposedConvWeights seeded_transposed_conv(const std::string& name, int inputs, int outputs, int taps) {
  StateDict tensors;
  seed_layer(tensors, name, {inputs, outputs, taps}, 1, true);
  return {inputs, outputs, taps, tensors[name + ".weight"].values, tensors[name + ".bias"].values};
}

/// Ignores the activation.
inline std::vector<float> plain_conv(const nn::ConvConfig& config, const nn::ConvWeights& layer,
                                     const HostTensor& input) {
  const auto [batch, inputs, length] = shape_of(input);
  const int reach = config.dilation * (layer.taps - 1);
  std::vector<float> output;
  for (std::size_t item = 0; item < batch; ++item) {
    for (int o = 0; o < layer.outputs; ++o) {
      for (int start = -config.padding; start + reach < length + config.padding; start += config.stride) {
        double sum = layer.bias[o];
        for (int k = 0; k < inputs * layer.taps; ++k) {
          const int at = start + k % layer.taps * config.dilation;
          if (at < 0 || at >= length) continue;
          sum += double{layer.weight[o * inputs * layer.taps + k]} *
                 input.values[(item * inputs + k / layer.taps) * length + at];
        }
        output.push_back(static_cast<float>(sum));
      }
    }
  }
  return output;
}

struct ConvCase {
  int batch, inputs, length, outputs, taps;
  nn::ConvConfig config{};
};

/// Around the edges of vectors, tiles and panels.
inline const std::vector<ConvCase> awkward_convs{
    {1, 1, 1, 1, 1},
    {131, 3, 1, 9, 1},
    {1, 2, 129, 8, 1},
    {2, 1, 7, 1, 3, {.dilation = 2}},
    {3, 2, 2, 13, 9, {.padding = 4}},
    {5, 4, 33, 6, 2, {.stride = 2, .padding = 3}},
    {2, 3, 9, 2, 3, {.stride = 20, .padding = 30, .dilation = 4}},
    {2, 90, 17, 5, 7, {.padding = 3}},
    {1, 2, 20, 139, 3, {.padding = 1}},
    {1, 3, 270, 2, 256},
};

}  // namespace reko::test
