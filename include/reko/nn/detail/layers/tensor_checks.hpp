// SPDX-License-Identifier: Apache-2.0
// What layers check before a launch. No check touches the heap unless it fails.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include <reko/core/detail/require.hpp>
#include <reko/nn/detail/weights/weight_checks.hpp>
#include <reko/nn/tensor.hpp>

namespace reko::detail {

using AnyTensor = nn::ConstTensor<AnyMemory>;

/// These keep every index of a kernel within an int.
inline constexpr int max_layer_taps = 256;
inline constexpr int max_layer_step = 65536;

inline std::array<std::int64_t, 3> extents_of(const nn::TensorShape& shape) {
  return {static_cast<std::int64_t>(shape.batch), shape.channels, shape.length};
}

inline void require_within(const Require& require, std::string_view what, std::int64_t value, std::int64_t least,
                           std::int64_t most) {
  if (value >= least && value <= most) return;
  require.that(false, std::string(what) + " is " + std::to_string(value) + " but must be from " +
                          std::to_string(least) + " to " + std::to_string(most));
}

/// A length that a layer has computed.
inline int checked_length(const Require& require, std::int64_t length) {
  require.that(length >= 1, "the input is too short to give any output");
  require_within(require, "the output's length", length, 1, max_tensor_values);
  return static_cast<int>(length);
}

inline void require_tensor(const Require& require, std::string_view what, const AnyTensor& tensor) {
  require.bound(what, tensor.values);
  const nn::TensorShape& shape = tensor.shape;
  if (count_values({shape.channels, shape.length}) > max_tensor_values ||
      count_values(extents_of(shape)) > tensor.values.size()) {
    require.that(false, std::string(what) + " has " + std::to_string(tensor.values.size()) +
                            " values, which cannot hold the shape " + shape_text(extents_of(shape)));
  }
}

inline void require_shape(const Require& require, std::string_view what, const AnyTensor& tensor,
                          const nn::TensorShape& wanted) {
  if (tensor.shape != wanted) {
    require.that(false, std::string(what) + " has the shape " + shape_text(extents_of(tensor.shape)) +
                            " but must have " + shape_text(extents_of(wanted)));
  }
  require_tensor(require, what, tensor);
}

inline bool tensors_overlap(const AnyTensor& a, const AnyTensor& b) {
  const auto starts_within = [](const AnyTensor& inner, const AnyTensor& outer) {
    const auto address = [](const AnyTensor& tensor) { return reinterpret_cast<std::uintptr_t>(tensor.values.data()); };
    return inner.shape.size() > 0 && address(inner) - address(outer) < outer.shape.size() * sizeof(float);
  };
  return starts_within(a, b) || starts_within(b, a);
}

inline void require_apart(const Require& require, const AnyTensor& input, const AnyTensor& output) {
  require.that(!tensors_overlap(input, output), "the output must not overlap an input");
}

/// For a layer that works value by value, and so can work in place.
inline void require_same_or_apart(const Require& require, const AnyTensor& input, const AnyTensor& output) {
  require.that(input.values.data() == output.values.data() || !tensors_overlap(input, output),
               "the output must be an input, or not overlap it");
}

}  // namespace reko::detail
