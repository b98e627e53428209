// SPDX-License-Identifier: Apache-2.0
// Tiles multiplied in FP32 registers: the path for FP32, and the portable twin of TensorTiles.
#pragma once

#include <reko/core/detail/loops.hpp>
#include <reko/core/detail/traits.hpp>
#include <reko/nn/detail/fused/tiles.hpp>

namespace reko::detail {

/// The sums that one thread holds: `vectors` packs of columns for both positions of `pairs` pairs.
template <int W, int MostPairs>
struct RegisterBlock {
  static constexpr int vectors = W == 1 ? 4 : tile_side / W;
  static constexpr int columns = vectors * W;
  static constexpr int that_fit = W == 16  ? 5
                                  : W == 8 ? 3
                                  : W == 4 ? 1
                                           : Traits<Kokkos::DefaultExecutionSpace>::network_pairs;
  static constexpr int pairs = that_fit < MostPairs ? that_fit : MostPairs;

  Floats<W> sums[2 * pairs][vectors];

  /// Lets a GPU load four at once.
  KOKKOS_FORCEINLINE_FUNCTION static const float* aligned(const float* values) {
#if defined(REKO_DETAIL_ON_GPU)
    return static_cast<const float*>(__builtin_assume_aligned(values, 16));
#else
    return values;
#endif
  }

  /// bias_of(row) points to the row's first bias.
  template <class BiasOf>
  KOKKOS_FORCEINLINE_FUNCTION void start(const BiasOf& bias_of) {
    REKO_DETAIL_UNROLL
    for (int row = 0; row < 2 * pairs; ++row) {
      const float* bias = aligned(bias_of(row));
      REKO_DETAIL_UNROLL
      for (int v = 0; v < vectors; ++v) sums[row][v] = load<W>(bias + v * W);
    }
  }

  template <int Taps>
  KOKKOS_FORCEINLINE_FUNCTION void add(const Window<float>& in, const float* tiles, int column, int first_pair) {
    const int stride = in.positions.stride;
    const float* tile = tiles + column / tile_side * tiles_for(in.inputs) * Taps * tile_size + column % tile_side;
    REKO_DETAIL_KEEP_LOOP
    for (int input = 0; input < in.inputs; input += tile_side) {
      const float* values = in.positions.first + first_pair * stride + in.offset(input);
      const int depth = lesser(tile_side, in.inputs - input);
      REKO_DETAIL_KEEP_LOOP
      for (int tap = -Taps / 2; tap <= Taps / 2; ++tap, tile += tile_size) {
        const float* even = values + in.positions.offset(tap);
        const float* odd = values + in.positions.offset(tap + 1);
        for (int k = 0; k < depth; k += step) add_step(tile + k * tile_side, even + k, odd + k, stride);
      }
    }
  }

 private:
  static constexpr int step = W == 1 ? 4 : 1;  // GCC spills if it is given more at once

  KOKKOS_FORCEINLINE_FUNCTION void add_step(const float* tile, const float* even, const float* odd, int stride) {
    REKO_DETAIL_UNROLL
    for (int k = 0; k < step; ++k) {
      Floats<W> weights[vectors];
      REKO_DETAIL_UNROLL
      for (int v = 0; v < vectors; ++v) weights[v] = load<W>(aligned(tile) + k * tile_side + v * W);
      REKO_DETAIL_UNROLL
      for (int row = 0; row < 2 * pairs; ++row) {
        const float value = aligned((row % 2 == 0 ? even : odd) + row / 2 * stride)[k];
        REKO_DETAIL_UNROLL
        for (int v = 0; v < vectors; ++v) sums[row][v] += value * weights[v];
      }
    }
  }
};

struct PlainTiles {
  using Value = float;
  static constexpr int per_float = 1;
  static constexpr int padding = 4;  ///< after each pair of positions, against bank conflicts

  bool rounds;  ///< to BF16

  /// Where a tile keeps a weight.
  static constexpr int place(int input, int column) { return input * tile_side + column; }
  static Value stored(float weight) { return weight; }

  template <int W = 1>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Floats<W> rounded(Floats<W> value) const {
    return rounds ? rounded_to_bf16<W>(value) : value;
  }

  KOKKOS_FORCEINLINE_FUNCTION void put(float* to, float a, float b, float c, float d) const {
    to[0] = rounded(a);
    to[1] = rounded(b);
    to[2] = rounded(c);
    to[3] = rounded(d);
  }

  template <class Shape, class Team, class Wait = NoWait>
  KOKKOS_FORCEINLINE_FUNCTION void multiply(const Team& team, const Window<float>& in, Layer layer,
                                            const Positions<float>& out, const Wait& wait = {}) const {
    wait();
    constexpr int W = Team::lanes;
    using Block = RegisterBlock<W, Shape::pairs>;
    constexpr int groups = Shape::columns / Block::columns;
    const int blocks = (lesser(Shape::length, in.rows) + 2 * Block::pairs - 1) / (2 * Block::pairs);
    for_each(team, groups * blocks, [&](int task) {
      // A CPU keeps one group's weights in its cache, and a GPU's threads read a row of them together.
      const int column = (Team::alone ? task / blocks : task % groups) * Block::columns;
      const int own_pair = (Team::alone ? task % blocks : task / groups) * Block::pairs;
      const int first_pair = lesser(own_pair, Shape::pairs - Block::pairs);
      Block block;
      block.start([&](int row) {
        const int position = 2 * first_pair + row;
        const int end = !Shape::ends_differ ? 0 : position == 0 ? 1 : position == Shape::length - 1 ? 2 : 0;
        return layer.bias() + end * Shape::columns + column;
      });
      block.template add<Shape::taps>(in, layer.tiles<float>(Shape::columns), column, first_pair);
      REKO_DETAIL_UNROLL
      for (int r = 0; r < Block::pairs; ++r) {
        if (first_pair + r < own_pair) continue;
        REKO_DETAIL_UNROLL
        for (int v = 0; v < Block::vectors; ++v) {
          finish<Shape, W>(out, first_pair + r, column + v * W, block.sums[2 * r][v], block.sums[2 * r + 1][v]);
        }
      }
    });
  }

  /// totals[c] += the sum of column c over the first in.rows rows. All summed_rows rows must be there.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void add_leaky_rows(const Team& team, const Window<float>& in, Layer layer, int columns,
                                                  float* totals) const {
    constexpr int W = Team::lanes;
    constexpr int all_pairs = summed_rows / 2;
    using Block = RegisterBlock<W, all_pairs>;
    for_each(team, columns / Block::columns, [&](int group) {
      const int column = group * Block::columns;
      for (int own_pair = 0; 2 * own_pair < in.rows; own_pair += Block::pairs) {
        const int first_pair = lesser(own_pair, all_pairs - Block::pairs);
        Block block;
        block.start([&](int /*row*/) { return layer.bias() + column; });
        block.template add<1>(in, layer.tiles<float>(columns), column, first_pair);
        REKO_DETAIL_UNROLL
        for (int v = 0; v < Block::vectors; ++v) {
          Floats<W> total = load<W>(totals + column + v * W);
          REKO_DETAIL_UNROLL
          for (int r = 0; r < 2 * Block::pairs; ++r) {
            const int row = 2 * first_pair + r;
            if (row >= 2 * own_pair && row < in.rows) total += leaky(block.sums[r][v]);
          }
          store<W>(totals + column + v * W, total);
        }
      }
    });
  }

 private:
  template <class P>
  KOKKOS_FORCEINLINE_FUNCTION static P leaky(P sum) {
    return greater(sum, sum * tile_leak);
  }
  /// NaN stays.
  template <class P>
  KOKKOS_FORCEINLINE_FUNCTION static P relu(P sum) {
    return greater(P{}, sum);
  }

  template <class Shape, int W>
  KOKKOS_FORCEINLINE_FUNCTION void finish(const Positions<float>& out, int pair, int column, Floats<W> even,
                                          Floats<W> odd) const {
    const auto write = [&](int position, Floats<W> sum) {
      float* to = out.at(position) + column;
      if constexpr (Shape::finish != Finish::raw) {
        store<W>(to, rounded<W>(Shape::finish == Finish::leaky_relu ? leaky(sum) : relu(sum)));
      } else if (column < raw_columns) {
        store<W>(to, sum, raw_columns - column);
      }
    };
    if constexpr (Shape::finish == Finish::pooled_relu) {
      write(pair, greater(even, odd) + 0 * even);  // the second term is 0, or the NaN that greater() drops
    } else {
      write(2 * pair, even);
      if (2 * pair + 1 < Shape::length || Shape::length % 2 == 0) write(2 * pair + 1, odd);
    }
  }
};

}  // namespace reko::detail
