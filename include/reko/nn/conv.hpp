// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstdint>

#include <reko/nn/activation.hpp>
#include <reko/nn/detail/layers/correlation_kernels.hpp>
#include <reko/nn/layer_weights.hpp>
#include <reko/nn/tensor.hpp>

namespace reko::nn {

struct ConvConfig {
  int stride = 1;
  int padding = 0;  ///< zeros at each end of each item
  int dilation = 1;
  Activation activation{};
};

/// The length is (input + 2 padding - dilation (taps - 1) - 1) / stride + 1. A length of 0 stays 0.
template <class Memory>
TensorShape output_shape(const ConvConfig& config, const ConvLayer<Memory>& layer, const TensorShape& input) {
  const reko::detail::Require require("nn::conv1d");
  reko::detail::require_within(require, "the number of taps", layer.taps, 1, reko::detail::max_layer_taps);
  reko::detail::require_within(require, "the stride", config.stride, 1, reko::detail::max_layer_step);
  reko::detail::require_within(require, "the padding", config.padding, 0, reko::detail::max_layer_step);
  reko::detail::require_within(require, "the dilation", config.dilation, 1, reko::detail::max_layer_step);
  if (input.length == 0) return {input.batch, layer.outputs, 0};
  const std::int64_t starts = std::int64_t{input.length} + 2 * config.padding - config.dilation * (layer.taps - 1);
  return {input.batch, layer.outputs,
          reko::detail::checked_length(require, (starts + config.stride - 1) / config.stride)};
}

}  // namespace reko::nn

namespace reko::detail {

template <class Memory>
Correlation checked_conv(const Require& require, const nn::ConvConfig& config, const nn::ConvLayer<Memory>& layer,
                         const AnyTensor& input, const nn::Tensor<AnyMemory>& output) {
  Correlation correlation = checked_correlation(require, config.activation, layer, layer.taps, input, output,
                                                nn::output_shape(config, layer, input.shape));
  correlation.first_input = -config.padding;
  correlation.input_step = config.stride;
  correlation.tap_step = config.dilation;
  return correlation;
}

}  // namespace reko::detail

namespace reko::nn {

/// PyTorch's Conv1d, with one group: output(item, o, j) = activation(bias[o] + sum over c and r of
/// weight[o, c, r] input(item, c, j stride + r dilation - padding)).
template <class Exec>
void conv1d(const Exec& exec, const ConvConfig& config, const ConvLayer<MemoryOf<Exec>>& layer,
            const ConstTensor<MemoryOf<Exec>>& input, const Tensor<MemoryOf<Exec>>& output) {
  const reko::detail::Require require("nn::conv1d");
  reko::detail::launch_correlation(exec, reko::detail::checked_conv(require, config, layer, input, output));
}

}  // namespace reko::nn
