// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cstdint>

#include <reko/nn/activation.hpp>
#include <reko/nn/detail/layers/correlation_kernels.hpp>
#include <reko/nn/layer_weights.hpp>
#include <reko/nn/tensor.hpp>

namespace reko::nn {

struct TransposedConvConfig {
  int stride = 1;
  int padding = 0;         ///< positions dropped from each end of the output
  int output_padding = 0;  ///< positions added to its far end; less than the stride
  Activation activation{};
};

/// The length is (input - 1) stride + taps - 2 padding + output_padding. A length of 0 stays 0.
template <class Memory>
TensorShape output_shape(const TransposedConvConfig& config, const TransposedConvLayer<Memory>& layer,
                         const TensorShape& input) {
  const reko::detail::Require require("nn::transposed_conv1d");
  reko::detail::require_within(require, "the number of taps", layer.taps, 1, reko::detail::max_layer_taps);
  reko::detail::require_within(require, "the stride", config.stride, 1, reko::detail::max_layer_taps);
  reko::detail::require_within(require, "the padding", config.padding, 0, reko::detail::max_layer_step);
  reko::detail::require_within(require, "the output padding", config.output_padding, 0, config.stride - 1);
  if (input.length == 0) return {input.batch, layer.outputs, 0};
  const std::int64_t full = (std::int64_t{input.length} - 1) * config.stride + layer.taps;
  return {input.batch, layer.outputs,
          reko::detail::checked_length(require, full - 2 * config.padding + config.output_padding)};
}

/// PyTorch's ConvTranspose1d, with one group and no dilation: input(item, c, j) adds weight[c, o, r] times itself to
/// output(item, o, j stride + r - padding). Makes one launch for each position within a stride.
template <class Exec>
void transposed_conv1d(const Exec& exec, const TransposedConvConfig& config,
                       const TransposedConvLayer<MemoryOf<Exec>>& layer, const ConstTensor<MemoryOf<Exec>>& input,
                       const Tensor<MemoryOf<Exec>>& output) {
  const reko::detail::Require require("nn::transposed_conv1d");
  auto phase = reko::detail::checked_correlation(require, config.activation, layer, layer.taps, input, output,
                                                 output_shape(config, layer, input.shape));
  const int stride = config.stride;
  phase.row_stride = layer.taps;
  phase.channel_stride = layer.outputs * layer.taps;
  phase.tap_stride = stride;
  phase.tap_step = -1;
  phase.output_step = stride;
  for (int first = 0; first < stride; ++first) {
    const int first_tap = (first + config.padding) % stride;
    phase.taps = (layer.taps - first_tap + stride - 1) / stride;  // may be 0, which leaves the bias
    phase.weight = layer.weight.data() + (phase.taps > 0 ? first_tap : 0);
    phase.first_input = (first + config.padding) / stride;
    phase.first_output = first;
    phase.positions = (output.shape.length - first + stride - 1) / stride;
    reko::detail::launch_correlation(exec, phase);
  }
}

}  // namespace reko::nn
