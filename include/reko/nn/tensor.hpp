// SPDX-License-Identifier: Apache-2.0
// What layers read and write: floats that the caller owns.
#pragma once

#include <cstddef>
#include <type_traits>

#include <reko/core/span.hpp>

namespace reko::nn {

struct TensorShape {
  std::size_t batch = 0;
  int channels = 0;
  int length = 1;

  [[nodiscard]] KOKKOS_FUNCTION constexpr std::size_t size() const {
    return batch * static_cast<std::size_t>(channels) * static_cast<std::size_t>(length);
  }
  bool operator==(const TensorShape&) const = default;
};

/// Row-major [batch, channels, length] at the start of `values`, which may be longer, so that one allocation serves
/// tensors of any shape in turn. Spelled Tensor or ConstTensor.
template <class T, class Memory>
struct BasicTensor {
  Span<T, Memory> values;
  TensorShape shape;

  BasicTensor() = default;
  KOKKOS_FUNCTION constexpr BasicTensor(const Span<T, Memory>& storage, const TensorShape& extents)
      : values(storage), shape(extents) {}

  template <class U, class From>
  requires std::is_convertible_v<U*, T*> KOKKOS_FUNCTION constexpr BasicTensor(const BasicTensor<U, From>& other)
      : values(other.values), shape(other.shape) {}

  KOKKOS_FUNCTION constexpr T& operator()(std::size_t item, int channel, int position = 0) const {
    return values[(item * shape.channels + channel) * shape.length + position];
  }
  /// [batch, channels * length, 1], for a dense layer that sees all positions.
  [[nodiscard]] KOKKOS_FUNCTION constexpr BasicTensor flattened() const {
    return {values, {shape.batch, shape.channels * shape.length, 1}};
  }
};

template <class Memory>
using Tensor = BasicTensor<float, Memory>;

template <class Memory>
using ConstTensor = BasicTensor<const float, Memory>;

}  // namespace reko::nn
