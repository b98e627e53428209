// SPDX-License-Identifier: Apache-2.0
// The part of a product that one wave makes on its tensor cores.
//
// An instruction takes 16 columns of weights and one position from each of 8 slots. Lane 4 g + t holds
//   of the weights      inputs 4 t to 4 t + 3 of columns 2 g and 2 g + 1,
//   of the activations  the same inputs of slot g,
//   of the sums         the same columns of slots 2 t and 2 t + 1.
// A slot has a run of positions that are one tap apart, so what is loaded for one serves the others at other taps.
#pragma once

#include <cstdint>
#include <type_traits>

#include <reko/core/detail/wave.hpp>
#include <reko/nn/detail/fused/tensor_core.hpp>
#include <reko/nn/detail/fused/tiles.hpp>

namespace reko::detail {

#if defined(REKO_DETAIL_TENSOR_CORES)

/// The positions of a wave's slots: `Run` each, `step` apart.
template <class Shape, int Run>
struct SlotRuns {
  /// Overlapping inputs are taken as taps of four positions each.
  static constexpr int taps = Shape::overlap > 1 ? (Shape::overlap + 3) / 4 : Shape::taps;
  static constexpr int step = Shape::overlap > 1 ? 4 : taps > 1 ? 1 : 8;
  static constexpr bool pooled = Shape::finish == Finish::pooled_relu;
  static_assert(!pooled || step == 1);

  // A convolution's outputs are in parts: a slot's run, or for pooling the two runs of a lane. They overlap a little,
  // so that nothing beyond the padding is read. Their spacing and order are those that meet fewest banks twice.
  static constexpr int parts = pooled ? 4 : 8;
  static constexpr int spacing = Run % 4 == 1 ? Run : Run - 1;
  static constexpr int middle_spacing = Shape::length / (pooled ? 2 : 1) - Run - (parts - 2) * spacing;
  static_assert(step > 1 || (middle_spacing > 0 && middle_spacing <= Run));

  __device__ __forceinline__ static int shuffled(int slot) { return 2 * ((slot ^ slot >> 2) & 3) + (slot >> 2); }
  __device__ __forceinline__ static int part_of(int slot) {
    return pooled ? slot >> 1 : Run % 2 == 0 ? shuffled(slot) : slot;
  }

  __device__ __forceinline__ static int first_output(int slot) {
    if (step == 8) return shuffled(slot);
    if (step == 4) return (slot & 3) + (slot >> 2) * 4 * Run;
    return part_of(slot) * spacing + (part_of(slot) < parts / 2 ? 0 : middle_spacing - spacing);
  }
  __device__ __forceinline__ static int first(int slot) {
    return pooled ? 2 * first_output(slot) + (slot & 1) * Run : first_output(slot);
  }

  /// Whether output j of a convolution's slot is one that the next part has too.
  __device__ __forceinline__ static bool is_repeated(int slot, int j) {
    if (step > 1 || (j < spacing && j < middle_spacing)) return false;
    return part_of(slot) == parts / 2 - 1 ? j >= middle_spacing : j >= spacing && part_of(slot) != parts - 1;
  }
};

/// Sums of `Tiles` tiles of columns, at 8 `Run` positions. `Whole` if no other wave has other positions.
template <class Shape, int Tiles, int Run, bool Whole>
class WaveShare {
  using Value = std::uint16_t;
  using Runs = SlotRuns<Shape, Run>;
  static constexpr int taps = Runs::taps, step = Runs::step;
  static_assert(Whole || taps == 1);

 public:
  __device__ __forceinline__ WaveShare(int lane, int first_tile, int first_position)
      : lane_(lane), first_tile_(first_tile), first_position_(first_position) {}

  __device__ __forceinline__ void start(const float* bias) {
    for_each_sum([&](int m, int side, int j) {
      int end = 0;
      if (Shape::ends_differ && j == 0 && Runs::first(slot(side)) == 0) end = 1;
      if (Shape::ends_differ && j == Run - 1 && Runs::first(slot(side)) == Shape::length - Run) end = 2;
      const auto two =
          Shape::finish == Finish::raw ? TwoFloats{} : read_as<TwoFloats>(bias + end * Shape::columns + column(m));
      // Sums that start as copies of one register make nvcc 13.0 move them about in the loop.
      sums_[m][j].sums[side] = computed_here(two.first);
      sums_[m][j].sums[side + 2] = computed_here(two.second);
    });
  }

  /// Each tap's weights are fetched a whole tile of inputs ahead, since they come from the second-level cache. That may
  /// read a tile beyond the layer's last. `Width` is that of positions whose inputs overlap.
  template <int Width = 0, class Wait>
  __device__ __forceinline__ void add(Window<Value> in, const WeightPart* tiles, const Wait& wait) {
    constexpr bool overlaps = Width > 0;
    if (overlaps) in = {{in.positions.first, 2 * Width, Width}, Shape::overlap * Width};
    const int column_stride = tiles_for(in.inputs) * Shape::taps * wave_width;
    const int input_tiles = tiles_for(overlaps ? step * Width : in.inputs);
    const int tap_stride = (overlaps ? input_tiles : 1) * wave_width;
    const WeightPart* next_tile = tiles + first_tile_ * column_stride + lane_;
    WeightPart next[taps][Tiles];
    const auto fetch = [&](int tap) {
      REKO_DETAIL_UNROLL
      for (int m = 0; m < Tiles; ++m) next[tap][m] = next_tile[m * column_stride + tap * tap_stride];
    };
    REKO_DETAIL_UNROLL
    for (int tap = 0; tap < taps; ++tap) fetch(tap);
    wait();

    const int first = first_position_ + Runs::first(lane_ >> 2) - Shape::taps / 2;
    constexpr int together = Shape::finish == Finish::leaky_relu ? 2 : 8;  // all that a layer can have
#pragma unroll together
    for (int tile = 0; tile < input_tiles; ++tile) {
      const Value* values = in.positions.first + in.offset(tile * tile_side) + (lane_ & 3) * 4;
      const auto load_at = [&](int k) {
        if (taps == 1 && may_pass_end(k)) {
          return read_as<ValuePart>(values + in.positions.offset(lesser(first + step * k, Shape::length - 1)));
        }
        return read_as<ValuePart>(values + in.positions.offset(first, step * k));
      };
      ValuePart held[Run + taps - 1];
      REKO_DETAIL_UNROLL
      for (int k = 0; k < Run - 1; ++k) held[k] = load_at(k);
      next_tile += Shape::taps * wave_width;
      REKO_DETAIL_UNROLL
      for (int tap = 0; tap < taps; ++tap) {
        if (overlaps && tap == taps - 1 && tap * input_tiles + tile >= tiles_for(in.inputs)) break;
        held[Run - 1 + tap] = load_at(Run - 1 + tap);
        WeightPart weights[Tiles];
        REKO_DETAIL_UNROLL
        for (int m = 0; m < Tiles; ++m) weights[m] = next[tap][m];
        if (taps == 1) fetch(0);
        REKO_DETAIL_UNROLL
        for (int k = 0; k < Run * Tiles; ++k)
          multiply_add(sums_[k % Tiles][k / Tiles], weights[k % Tiles], held[k / Tiles + tap]);
        if (taps > 1 && tile + 1 < input_tiles) fetch(tap);
      }
    }
  }

  template <class Out>
  __device__ __forceinline__ void finish(const Positions<Out>& out) const {
    using Two = decltype(finished(0, 0, 0));
    for_each_sum([&](int m, int side, int j) {
      const int first = first_position_ + Runs::first_output(slot(side));
      if (Runs::is_repeated(slot(side), j)) return;
      if (may_pass_end(j) && first + step * j >= Shape::length) return;
      if (Shape::finish == Finish::raw && column(m) >= raw_columns) return;
      auto* const to = reinterpret_cast<Two*>(out.first + out.offset(first, step * j) + column(m));
      if constexpr (Runs::pooled) {
        const int even = 2 * j, odd = even + 1;
        if (side == 0) *to = greater_bf16(finished(m, even / Run, even % Run), finished(m, odd / Run, odd % Run));
      } else {
        *to = finished(m, side, j);
      }
    });
  }

 private:
  /// Whether position j of some slot may lie beyond the last.
  __device__ __forceinline__ static constexpr bool may_pass_end(int j) {
    if (!Whole) return Shape::length % (8 * Run) != 0;
    return step > 1 && step * (Run - 1 - j) < 8 * Run - Shape::length;
  }

  __device__ __forceinline__ int slot(int side) const { return (lane_ & 3) * 2 + side; }
  __device__ __forceinline__ int column(int m) const { return (first_tile_ + m) * tile_side + (lane_ >> 2) * 2; }

  __device__ __forceinline__ std::conditional_t<Shape::finish == Finish::raw, TwoFloats, Bf16Pair> finished(
      int m, int side, int j) const {
    const float a = sums_[m][j].sums[side], b = sums_[m][j].sums[side + 2];
    if constexpr (Shape::finish == Finish::raw) {
      return {a, b};
    } else if constexpr (Shape::finish == Finish::leaky_relu) {
      return to_bf16(fmaxf(a, a * tile_leak), fmaxf(b, b * tile_leak));
    } else {
      return relu_to_bf16(a, b);
    }
  }

  template <class Body>
  __device__ __forceinline__ void for_each_sum(const Body& body) const {
    REKO_DETAIL_UNROLL
    for (int k = 0; k < 2 * Tiles * Run; ++k) body(k / (2 * Run), k % 2, k / 2 % Run);
  }

  int lane_, first_tile_, first_position_;
  SumPart sums_[Tiles][Run];
};

#endif

}  // namespace reko::detail
