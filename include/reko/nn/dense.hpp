// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <reko/nn/activation.hpp>
#include <reko/nn/detail/layers/correlation_kernels.hpp>
#include <reko/nn/layer_weights.hpp>
#include <reko/nn/tensor.hpp>

namespace reko::nn {

/// The batch and the length stay.
template <class Memory>
TensorShape output_shape(const DenseLayer<Memory>& layer, const TensorShape& input) {
  return {input.batch, layer.outputs, input.length};
}

/// output(item, o, j) = activation(bias[o] + sum over c of weight[o, c] input(item, c, j)). With a length of 1 this is
/// PyTorch's Linear; with a batch of 1 it takes a column for each feature.
template <class Exec>
void dense(const Exec& exec, const Activation& activation, const DenseLayer<MemoryOf<Exec>>& layer,
           const ConstTensor<MemoryOf<Exec>>& input, const Tensor<MemoryOf<Exec>>& output) {
  const reko::detail::Require require("nn::dense");
  reko::detail::launch_correlation(exec, reko::detail::checked_correlation(require, activation, layer, 1, input, output,
                                                                           output_shape(layer, input.shape)));
}

}  // namespace reko::nn
