// SPDX-License-Identifier: Apache-2.0
// Tiles multiplied by tensor cores, in BF16 with FP32 sums. PlainTiles is its portable twin.
#pragma once

#include <cstdint>
#include <type_traits>

#include <reko/nn/detail/fused/wave_share.hpp>

namespace reko::detail {

struct TensorTiles {
  using Value = std::uint16_t;
  static constexpr int per_float = 2;
  static constexpr int padding = 16;  ///< after each pair of positions, against bank conflicts

  /// Where a tile keeps a weight.
  static constexpr int place(int input, int column) {
    return (column / 2 * 4 + input / 4) * 8 + (input & 2) * 2 + column % 2 * 2 + input % 2;
  }
  /// Of a weight that has been rounded.
  static Value stored(float weight) { return static_cast<Value>(same_bits<std::uint32_t>(weight) >> 16U); }

#if defined(REKO_DETAIL_TENSOR_CORES)
  __device__ __forceinline__ static float rounded(float value) { return same_bits<float>(to_bf16(0, value)); }

  __device__ __forceinline__ static void put(Value* to, float a, float b, float c, float d) {
    *reinterpret_cast<ValuePart*>(to) = {{to_bf16(a, b), to_bf16(c, d)}};
  }

  template <class Shape, class Team, class Out, class Wait = NoWait>
  __device__ __forceinline__ static void multiply(const Team& team, const Window<Value>& in, Layer layer,
                                                  const Positions<Out>& out, const Wait& wait = {}) {
    // Waves share out the columns, and the positions too where there are more waves than tiles of columns.
    constexpr int tiles = Shape::columns / tile_side;
    constexpr int column_waves = tiles < Team::waves ? tiles : Team::waves;
    constexpr int position_waves = Team::waves / column_waves;
    constexpr int run = (Shape::length + 8 * position_waves - 1) / (8 * position_waves);
    static_assert(position_waves == 1 || std::is_same_v<Wait, NoWait>);
    const int wave = Team::waves == 1 ? 0 : team.wave();
    const int first_position = position_waves == 1 ? 0 : wave / column_waves * 8 * run;
    if (position_waves > 1 && first_position >= lesser(Shape::length, in.rows)) return;
    WaveShare<Shape, tiles / column_waves, run, position_waves == 1> share(
        team.lane(), wave % column_waves * (tiles / column_waves), first_position);
    share.start(layer.bias());
    const WeightPart* weights = layer.tiles<WeightPart>(Shape::columns);
    if constexpr (Shape::overlap == 1) {
      share.add(in, weights, wait);
    } else if (in.positions.width == 4) {
      share.template add<4>(in, weights, wait);
    } else {
      share.template add<8>(in, weights, wait);
    }
    share.finish(out);
  }

  /// totals[c] += the sum of column c over the first in.rows rows. All summed_rows rows must be finite, and a row has
  /// 32 inputs at most.
  template <class Team>
  __device__ __forceinline__ static void add_leaky_rows(const Team& team, const Window<Value>& in, Layer layer,
                                                        int columns, float* totals) {
    constexpr int octets = summed_rows / 8;
    const int g = team.lane() >> 2, t = team.lane() & 3;
    ValuePart values[octets][2];
    float is_row[octets][2];
    REKO_DETAIL_UNROLL
    for (int k = 0; k < 2 * octets; ++k) {
      const int first_row = k / 2 * 8;
      const Value* own = in.positions.at(first_row + g) + k % 2 * tile_side + 4 * t;
      values[k / 2][k % 2] = first_row < in.rows ? read_as<ValuePart>(own) : ValuePart{};
      is_row[k / 2][k % 2] = computed_here(first_row + 2 * t + k % 2 < in.rows ? 1.0F : 0.0F);
    }
    const int first_tile = Team::waves == 1 ? 0 : team.wave();
    const WeightPart* tiles = layer.tiles<WeightPart>(columns) + 2 * first_tile * wave_width + team.lane();
    const float* bias = layer.bias() + first_tile * tile_side + 2 * g;
    WeightPart low = tiles[0], high = tiles[wave_width];
    auto start = read_as<TwoFloats>(bias);
    REKO_DETAIL_KEEP_LOOP
    for (int column = first_tile * tile_side; column < columns; column += Team::waves * tile_side) {
      SumPart parts[octets];
      REKO_DETAIL_UNROLL
      for (int octet = 0; octet < octets; ++octet) {
        parts[octet] = {{start.first, start.first, start.second, start.second}};
        multiply_add(parts[octet], low, values[octet][0]);
      }
      REKO_DETAIL_UNROLL
      for (int octet = 0; octet < octets; ++octet) multiply_add(parts[octet], high, values[octet][1]);
      tiles += 2 * Team::waves * wave_width;  // past the end, these are other layers' weights
      bias += Team::waves * tile_side;
      low = tiles[0], high = tiles[wave_width], start = read_as<TwoFloats>(bias);

      // A leaky ReLU is a mixture of x and |x|, and each of those is summed in one instruction.
      float plain[2]{}, absolute[2]{};
      REKO_DETAIL_UNROLL
      for (int octet = 0; octet < octets; ++octet) {
        if (octet == octets / 2 && in.rows <= summed_rows / 2) break;
        REKO_DETAIL_UNROLL
        for (int k = 0; k < 4; ++k) {
          plain[k / 2] += is_row[octet][k % 2] * parts[octet].sums[k];
          absolute[k / 2] += is_row[octet][k % 2] * fabsf(parts[octet].sums[k]);
        }
      }
      const auto mixed = [&](int k) { return (1 + tile_leak) / 2 * plain[k] + (1 - tile_leak) / 2 * absolute[k]; };
      const bool second = t % 2 == 1;
      float total = (second ? mixed(1) : mixed(0)) + wave_read(second ? mixed(0) : mixed(1), team.lane() ^ 1);
      total += wave_read(total, team.lane() ^ 2);
      if (t < 2) totals[column + 2 * g + t] += total;
    }
  }
#endif
};

}  // namespace reko::detail
