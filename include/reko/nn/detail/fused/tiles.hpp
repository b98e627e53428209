// SPDX-License-Identifier: Apache-2.0
// The terms in which a fused network multiplies. Its body is written once against these calls, which PlainTiles and
// TensorTiles both have:
//
//   multiply<Product>(team, window, layer, out)   a padded convolution, with its bias and finish. It may fetch weights
//                                                 before a last argument's wait(), and touches activations only after
//   add_leaky_rows(team, window, layer, ...)      a dense layer with leaky ReLU, summed over its rows
//   put(to, a, b, c, d)                           stores four activations
//
// None has a barrier. Weights lie in tiles of 16 inputs by 16 columns, ordered by column, then input, then tap.
#pragma once

#include <cstddef>
#include <cstdint>

#include <reko/core/detail/pack.hpp>

namespace reko::detail {

inline constexpr int tile_side = 16;
inline constexpr int tile_size = tile_side * tile_side;

KOKKOS_FORCEINLINE_FUNCTION constexpr int tiles_for(int count) { return (count + tile_side - 1) / tile_side; }

/// Activations, each position's channels together. Positions lie in pairs, so that one thread has both halves of a
/// max-pool, and what a stride-2 transposed convolution writes as one row is read as two.
template <class Value>
struct Positions {
  Value* first;
  int stride;  ///< from pair to pair
  int width;   ///< from a pair's first position to its second

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int offset(int position) const {
    return (position >> 1) * stride + (position & 1) * width;
  }
  /// offset(position + further), with which a constant `further` costs no arithmetic.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int offset(int position, int further) const {
    return offset(position + further % 2) + further / 2 * stride;
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Value* at(int position) const { return first + offset(position); }
};

/// What a layer reads at each tap. Its padding must be there, as zeros.
template <class Value>
struct Window {
  Positions<Value> positions;
  int inputs;           ///< a multiple of 4; values up to the next multiple of 16 must be finite
  int rows = 1 << 30;   ///< outputs from here on are not needed
  int split = 1 << 30;  ///< inputs from here on, a multiple of 16, belong to a skip connection
  int gap = 0;          ///< and lie so much further

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int offset(int input) const { return input + (input < split ? 0 : gap); }
};

enum class Finish : std::uint8_t {
  relu,
  pooled_relu,  ///< writes half as many positions
  leaky_relu,
  raw,  ///< writes the first raw_columns sums as floats, with no bias
};

inline constexpr int raw_columns = 10;
inline constexpr float tile_leak = 0.01F;

/// The shape of a multiply().
template <int Length, int Columns, int Taps, Finish Then, bool EndsDiffer = false, int Overlap = 1>
struct Product {
  static_assert(Columns % tile_side == 0 && Taps % 2 == 1);
  static constexpr int length = Length, pairs = (Length + 1) / 2, columns = Columns, taps = Taps;
  static constexpr Finish finish = Then;
  static constexpr bool ends_differ = EndsDiffer;  ///< the first and the last position have biases of their own
  static constexpr int overlap = Overlap;  ///< a position's inputs run on through so many positions, of 4 or 8 values
};

struct NoWait {
  KOKKOS_FORCEINLINE_FUNCTION void operator()() const {}
};

/// Rows of a dense layer that add_leaky_rows() takes at once.
inline constexpr int summed_rows = 32;

/// A layer's parameters: biases for the middle, the first and the last position, then the tiles.
struct Layer {
  static constexpr int bias_rows = 3;
  const std::byte* data;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION const float* bias() const { return reinterpret_cast<const float*>(data); }
  template <class Value>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION const Value* tiles(int columns) const {
    return reinterpret_cast<const Value*>(bias() + bias_rows * columns);
  }
};

/// The nearest BF16, ties to even. NaN stays.
template <int W>
KOKKOS_FORCEINLINE_FUNCTION Floats<W> rounded_to_bf16(Floats<W> value) {
  const auto bits = same_bits<Words<W>>(value);
  const auto rounded = same_bits<Floats<W>>((bits + 0x7FFFU + (bits >> 16U & 1U)) & 0xFFFF0000U);
  return (bits & 0x7FFFFFFFU) > 0x7F800000U ? value : rounded;
}

}  // namespace reko::detail
