// SPDX-License-Identifier: Apache-2.0
// The sum over a ragged list, such as the tracks of each interval.
#pragma once

#include <reko/core/detail/pack_memory.hpp>
#include <reko/nn/detail/layers/row_packs.hpp>
#include <reko/nn/detail/layers/tensor_checks.hpp>
#include <reko/nn/tensor.hpp>

namespace reko::detail {

struct SumRaggedRows {
  static constexpr const char* label = "reko::nn::sum_rows";
  Index rows;
  int width;
  const Index* offsets;
  const float* input;
  float* output;

  template <int W>
  KOKKOS_FORCEINLINE_FUNCTION Floats<W> read(int segment, int first, int left) const {
    const Index begin = offsets[segment];
    const Index end = offsets[segment + 1];
    Floats<W> sum{};
    if (begin <= end && end <= rows) {
      for (Index row = begin; row < end; ++row) sum += load<W>(input + row * width + first, left);
    } else {
      sum = broadcast<W>(Kokkos::Experimental::quiet_NaN_v<float>);
    }
    return sum;
  }
  template <int W>
  KOKKOS_FORCEINLINE_FUNCTION void write(int segment, int first, int left, Floats<W> sum) const {
    store<W>(output + segment * width + first, sum, left);
  }
};

}  // namespace reko::detail

namespace reko::nn {

/// Item s of the output is the sum, in order, of the input's items [offsets[s], offsets[s + 1]), and zero if there are
/// none. A segment whose offsets fall or pass the input's batch reads nothing and gives NaN.
template <class Exec>
void sum_rows(const Exec& exec, const Span<const Index, MemoryOf<Exec>>& offsets,
              const ConstTensor<MemoryOf<Exec>>& input, const Tensor<MemoryOf<Exec>>& output) {
  const reko::detail::Require require("nn::sum_rows");
  const std::size_t segments = offsets.size() == 0 ? 0 : offsets.size() - 1;
  require.bound("offsets", offsets);
  reko::detail::require_tensor(require, "the input", input);
  const TensorShape wanted{segments, input.shape.channels, input.shape.length};
  reko::detail::require_shape(require, "the output", output, wanted);
  reko::detail::require_apart(require, input, output);
  const int width = input.shape.channels * input.shape.length;
  reko::detail::launch_row_packs<1>(
      exec, segments, width,
      reko::detail::SumRaggedRows{static_cast<Index>(input.shape.batch), width, offsets.data(), input.values.data(),
                                  output.values.data()});
}

}  // namespace reko::nn
