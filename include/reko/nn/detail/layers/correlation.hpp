// SPDX-License-Identifier: Apache-2.0
// Dense layers, convolutions and each phase of a transposed convolution are one matrix product. Its rows are output
// channels, its columns the positions of the whole batch, and its depth the input channels and taps.
#pragma once

#include <reko/nn/activation.hpp>
#include <reko/nn/detail/layers/tensor_checks.hpp>
#include <reko/nn/tensor.hpp>

namespace reko::detail {

/// For j in [0, positions), and an input that is zero outside its length:
///
///     output(item, o, first_output + j output_step) = activation(bias[o] + sum over c and r of
///         weight[o row_stride + c channel_stride + r tap_stride] input(item, c, first_input + j input_step + r
///         tap_step))
struct Correlation {
  const float* weight;
  const float* bias;
  const float* input;
  float* output;
  nn::Activation activation;
  int batch, inputs, outputs, input_length, output_length, positions, taps;
  int row_stride, channel_stride, tap_stride = 1;
  int first_input = 0, input_step = 1, tap_step = 1;
  int first_output = 0, output_step = 1;

  /// Where a column reads and writes, for channel 0.
  struct Column {
    int item;    ///< the index in the input of its item's first value
    int start;   ///< the position within the item of its first tap
    int output;  ///< the index in the output
  };

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int columns() const { return batch * positions; }

  /// A number past the end stands for the last column, so that tiles need no edge case until they store.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Column column(int number) const {
    number = lesser(number, columns() - 1);
    const int item = number / positions;
    const int j = number - item * positions;
    return {item * inputs * input_length, first_input + j * input_step,
            item * outputs * output_length + first_output + j * output_step};
  }

  /// The index of a tap's value for channel 0, or -1 in the padding.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int source(const Column& at, int tap) const {
    const int position = at.start + tap * tap_step;
    return position >= 0 && position < input_length ? at.item + position : -1;
  }
};

/// Checks what all such layers share, and describes a convolution with no stride, padding or dilation.
template <class Layer>
Correlation checked_correlation(const Require& require, const nn::Activation& activation, const Layer& layer, int taps,
                                const AnyTensor& input, const nn::Tensor<AnyMemory>& output,
                                const nn::TensorShape& wanted) {
  require_activation(require, activation);
  require.that(layer.inputs > 0 && layer.outputs > 0, "the layer must have inputs and outputs");
  require.bound("the weight", layer.weight);
  require.bound("the bias", layer.bias);
  require.equal("the size of the weight", layer.weight.size(), count_values({layer.inputs, layer.outputs, taps}));
  require.equal("the size of the bias", layer.bias.size(), layer.outputs);
  require_shape(require, "the input", input, {input.shape.batch, layer.inputs, input.shape.length});
  require_shape(require, "the output", output, wanted);
  require_apart(require, input, output);
  return {.weight = layer.weight.data(),
          .bias = layer.bias.data(),
          .input = input.values.data(),
          .output = output.values.data(),
          .activation = activation,
          .batch = static_cast<int>(wanted.batch),
          .inputs = layer.inputs,
          .outputs = layer.outputs,
          .input_length = input.shape.length,
          .output_length = wanted.length,
          .positions = wanted.length,
          .taps = taps,
          .row_stride = layer.inputs * taps,
          .channel_stride = taps};
}

}  // namespace reko::detail
