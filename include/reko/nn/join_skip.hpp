// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <type_traits>

#include <reko/core/detail/pack_memory.hpp>
#include <reko/nn/detail/layers/row_packs.hpp>
#include <reko/nn/detail/layers/tensor_checks.hpp>
#include <reko/nn/tensor.hpp>
#include <reko/nn/weights.hpp>

namespace reko::detail {

/// Copies each item of the batch into a part of the output's, or its sum with another.
template <bool Adds>
struct PlaceItems {
  static constexpr const char* label = "reko::nn::join_skip";
  int input_width, output_width;
  const float* input;
  const float* addend;
  float* output;

  template <int W>
  KOKKOS_FORCEINLINE_FUNCTION Floats<W> read(int item, int first, int left) const {
    Floats<W> values = load<W>(input + item * input_width + first, left);
    if constexpr (Adds) values += load<W>(addend + item * input_width + first, left);
    return values;
  }
  template <int W>
  KOKKOS_FORCEINLINE_FUNCTION void write(int item, int first, int left, Floats<W> values) const {
    store<W>(output + item * output_width + first, values, left);
  }
};

}  // namespace reko::detail

namespace reko::nn {

/// Refuses shapes that the join cannot bring together. Join::none ignores `skip`.
inline TensorShape output_shape(Join join, const TensorShape& main, const TensorShape& skip) {
  const reko::detail::Require require("nn::join_skip");
  require.that(join <= Join::concatenate, "the join must be none, add or concatenate");
  if (join == Join::none) return main;
  require.equal("the skip's batch", skip.batch, main.batch);
  require.equal("the skip's length", skip.length, main.length);
  if (join == Join::add) require.equal("the skip's number of channels", skip.channels, main.channels);
  require.that(reko::detail::count_values({main.channels}) + reko::detail::count_values({skip.channels}) <=
                   reko::detail::max_tensor_values,
               "the channels must number from 0 to 2^30");
  return {main.batch, joined_channels(join, main.channels, skip.channels), main.length};
}

/// Except when concatenating, the output may be one of the inputs.
template <class Exec>
void join_skip(const Exec& exec, Join join, const ConstTensor<MemoryOf<Exec>>& main,
               const ConstTensor<MemoryOf<Exec>>& skip, const Tensor<MemoryOf<Exec>>& output) {
  const reko::detail::Require require("nn::join_skip");
  const auto require_input = [&](const char* what, const reko::detail::AnyTensor& input) {
    reko::detail::require_tensor(require, what, input);
    if (join == Join::concatenate) reko::detail::require_apart(require, input, output);
    reko::detail::require_same_or_apart(require, input, output);
  };
  reko::detail::require_shape(require, "the output", output, output_shape(join, main.shape, skip.shape));
  require_input("the main input", main);
  if (join != Join::none) require_input("the skip", skip);
  if (output.shape.size() == 0 || (join == Join::none && main.values.data() == output.values.data())) return;

  const auto width = [](const TensorShape& shape) { return shape.channels * shape.length; };
  const auto place = [&](const reko::detail::AnyTensor& input, auto adds, int first) {
    reko::detail::launch_row_packs(
        exec, input.shape.batch, width(input.shape),
        reko::detail::PlaceItems<decltype(adds)::value>{width(input.shape), width(output.shape), input.values.data(),
                                                        skip.values.data(), output.values.data() + first});
  };
  if (join == Join::add) return place(main, std::true_type{}, 0);
  place(main, std::false_type{}, 0);
  if (join == Join::concatenate) place(skip, std::false_type{}, width(main.shape));
}

}  // namespace reko::nn
