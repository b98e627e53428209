// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <type_traits>
#include <utility>

#include <reko/core/detail/pack_math.hpp>
#include <reko/core/detail/pack_memory.hpp>
#include <reko/nn/detail/layers/row_packs.hpp>
#include <reko/nn/detail/layers/tensor_checks.hpp>
#include <reko/nn/tensor.hpp>

namespace reko::detail {

template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Real greater_or_nan(Real most, Real value) {
  return either(value > most, value != value) ? value : most;  // NOLINT(misc-redundant-expression): NaN
}

/// With OfPairs the window is 2, and so takes no loop.
template <bool OfPairs>
struct PoolMaxima {
  static constexpr const char* label = "reko::nn::max_pool1d";
  int window, stride, input_length, output_length;
  const float* input;
  float* output;

  template <int W>
  KOKKOS_FORCEINLINE_FUNCTION Floats<W> read(int row, int first, int left) const {
    const float* from = input + row * input_length;
#if defined(REKO_DETAIL_VECTORS)
    if constexpr (OfPairs && W > 1) {
      if (stride == 2 && left >= W) {  // then no gather is needed
        const Floats<W> low = load<W>(from + 2 * first), high = load<W>(from + 2 * first + W);
        constexpr std::make_integer_sequence<int, W> lanes;
        return greater_or_nan(picked_lanes<0, 2>(low, high, lanes), picked_lanes<1, 2>(low, high, lanes));
      }
    }
#endif
    const Ints<W> starts = (first + lesser(lane_numbers<W>(), broadcast<W>(left - 1))) * stride;
    Floats<W> most = gather<W>(from, starts);
    for (int i = 1; i < (OfPairs ? 2 : window); ++i) most = greater_or_nan(most, gather<W>(from + i, starts));
    return most;
  }
  template <int W>
  KOKKOS_FORCEINLINE_FUNCTION void write(int row, int first, int left, Floats<W> most) const {
    store<W>(output + row * output_length + first, most, left);
  }
};

}  // namespace reko::detail

namespace reko::nn {

struct PoolConfig {
  int window = 2;
  int stride = window;
};

/// Positions after the last whole window are dropped. A length of 0 stays 0.
inline TensorShape output_shape(const PoolConfig& config, const TensorShape& input) {
  const reko::detail::Require require("nn::max_pool1d");
  reko::detail::require_within(require, "the window", config.window, 1, reko::detail::max_layer_step);
  reko::detail::require_within(require, "the stride", config.stride, 1, reko::detail::max_layer_step);
  if (input.length == 0) return input;
  require.that(input.length >= config.window, "the input is too short to give any output");
  return {input.batch, input.channels, (input.length - config.window) / config.stride + 1};
}

/// The greatest value of each window, or NaN if it has one.
template <class Exec>
void max_pool1d(const Exec& exec, const PoolConfig& config, const ConstTensor<MemoryOf<Exec>>& input,
                const Tensor<MemoryOf<Exec>>& output) {
  const reko::detail::Require require("nn::max_pool1d");
  reko::detail::require_tensor(require, "the input", input);
  reko::detail::require_shape(require, "the output", output, output_shape(config, input.shape));
  reko::detail::require_apart(require, input, output);
  // Rows of whole strides pool as one, which spares a CPU their ragged ends.
  const std::size_t rows = output.shape.batch * output.shape.channels;
  const bool as_one =
      reko::detail::is_host<Exec> && config.window <= config.stride && input.shape.length % config.stride == 0;
  const auto pool = [&](auto of_pairs) {
    reko::detail::launch_row_packs(
        exec, as_one ? 1 : rows, as_one ? output.shape.size() : static_cast<std::size_t>(output.shape.length),
        reko::detail::PoolMaxima<decltype(of_pairs)::value>{config.window, config.stride, input.shape.length,
                                                            output.shape.length, input.values.data(),
                                                            output.values.data()});
  };
  if (config.window == 2) return pool(std::true_type{});
  pool(std::false_type{});
}

}  // namespace reko::nn
