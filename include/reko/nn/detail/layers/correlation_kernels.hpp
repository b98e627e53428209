// SPDX-License-Identifier: Apache-2.0
// A Correlation in register tiles. Each output is one chain of multiply-adds whose order depends on the layer alone, so
// its bits do not depend on the batch or on the threads.
#pragma once

#include <cstddef>
#include <type_traits>

#include <reko/core/detail/launch.hpp>
#include <reko/core/detail/pack_memory.hpp>
#include <reko/nn/detail/layers/correlation.hpp>

namespace reko::detail {

/// The sums of Rows consecutive output channels, for Packs packs of columns.
template <int Rows, int Packs, int W>
struct CorrelationTile {
  Floats<W> sums[Rows][Packs];
  const float* weights[Rows];

  /// Rows past the last output repeat it.
  KOKKOS_FORCEINLINE_FUNCTION void start(const Correlation& layer, int first_row) {
    REKO_DETAIL_UNROLL
    for (int r = 0; r < Rows; ++r) {
      const int row = lesser(first_row + r, layer.outputs - 1);
      weights[r] = layer.weight + row * layer.row_stride;
      REKO_DETAIL_UNROLL
      for (int p = 0; p < Packs; ++p) sums[r][p] = broadcast<W>(layer.bias[row]);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void add(int weight_index, const Floats<W> (&values)[Packs]) {
    REKO_DETAIL_UNROLL
    for (int r = 0; r < Rows; ++r) {
      const float weight = weights[r][weight_index];
      REKO_DETAIL_UNROLL
      for (int p = 0; p < Packs; ++p) sums[r][p] += weight * values[p];
    }
  }
};

/// For a GPU: a tile a thread, straight from memory. A wave reads consecutive inputs and the same weights.
struct CorrelateDirectly {
  static constexpr const char* label = "reko::nn::correlate";
  static constexpr int rows = 8;
  static constexpr int columns = 4;
  static constexpr int spread = wave_width > 32 ? wave_width : 32;  ///< between a thread's columns
  Correlation layer;

  [[nodiscard]] KOKKOS_FUNCTION unsigned row_tiles() const { return (layer.outputs + rows - 1) / rows; }
  [[nodiscard]] std::size_t tasks() const {
    return std::size_t{row_tiles()} * spread * ((layer.columns() + columns * spread - 1) / (columns * spread));
  }

  KOKKOS_FUNCTION void operator()(std::size_t task) const {
    const auto wave = static_cast<unsigned>(task / spread);
    const auto first_row = static_cast<int>(wave % row_tiles() * rows);
    const auto first_column = static_cast<int>(wave / row_tiles() * (columns * spread) + task % spread);
    if (first_column >= layer.columns()) return;
    Correlation::Column places[columns];
    REKO_DETAIL_UNROLL
    for (int p = 0; p < columns; ++p) places[p] = layer.column(first_column + p * spread);

    CorrelationTile<rows, columns, 1> tile;
    tile.start(layer, first_row);
    for (int tap = 0; tap < layer.taps; ++tap) {
      int sources[columns];
      REKO_DETAIL_UNROLL
      for (int p = 0; p < columns; ++p) sources[p] = layer.source(places[p], tap);
      REKO_DETAIL_UNROLL_BY_4
      for (int c = 0; c < layer.inputs; ++c) {
        const float* channel = layer.input + c * layer.input_length;
        float values[columns];
        REKO_DETAIL_UNROLL
        for (int p = 0; p < columns; ++p) values[p] = sources[p] >= 0 ? channel[sources[p]] : 0;
        tile.add(c * layer.channel_stride + tap * layer.tap_stride, values);
      }
    }

    REKO_DETAIL_UNROLL
    for (int r = 0; r < rows; ++r) {
      REKO_DETAIL_UNROLL
      for (int p = 0; p < columns; ++p) {
        if (first_row + r < layer.outputs && first_column + p * spread < layer.columns()) {
          layer.output[places[p].output + (first_row + r) * layer.output_length] = layer.activation(tile.sums[r][p]);
        }
      }
    }
  }
};

/// For a CPU: a task gathers the inputs of two vectors of columns into a panel on its stack, and all rows then read
/// that.
struct CorrelatePanels {
  static constexpr const char* label = "reko::nn::correlate";
  static constexpr int lanes = host_lanes;
  static constexpr int rows = 6;  // with two packs, 15 of AVX2's 16 registers
  static constexpr int packs = 2;
  static constexpr int columns = packs * lanes;
  static constexpr int depth = max_layer_taps;
  static constexpr int tiles_at_once = 22;
  using Tile = CorrelationTile<rows, packs, lanes>;
  using Places = Correlation::Column[columns];
  Correlation layer;

  struct Panel {
    Floats<lanes> values[depth][packs];
    int weight_index[depth];
    int size;
  };

  [[nodiscard]] std::size_t tasks() const { return (layer.columns() + columns - 1) / columns; }

  KOKKOS_FUNCTION void operator()(std::size_t task) const {
    const int first_column = static_cast<int>(task) * columns;
    Places places;
    for (int i = 0; i < columns; ++i) places[i] = layer.column(first_column + i);
    const int channels_at_once = depth / greater(layer.taps, 1);

    Panel panel;
    Tile tiles[tiles_at_once];
    for (int first_row = 0; first_row < layer.outputs; first_row += tiles_at_once * rows) {
      const int count = lesser((layer.outputs - first_row + rows - 1) / rows, int{tiles_at_once});
      for (int t = 0; t < count; ++t) tiles[t].start(layer, first_row + t * rows);
      for (int channel = 0; channel < layer.inputs; channel += channels_at_once) {
        fill(panel, places, channel, lesser(channels_at_once, layer.inputs - channel));
        for (int t = 0; t < count; ++t) multiply(panel, tiles[t]);
      }
      for (int p = 0; p < packs; ++p) {
        finish(tiles, p, places + p * lanes, layer.columns() - first_column - p * lanes, first_row);
      }
    }
  }

 private:
  KOKKOS_FUNCTION void fill(Panel& panel, const Places& places, int first_channel, int channels) const {
    const int taps = layer.taps;
    const int length = layer.input_length;
    const float* input = layer.input + first_channel * length;
    panel.size = channels * taps;
    for (int tap = 0; tap < taps; ++tap) {
      for (int c = 0; c < channels; ++c) {
        panel.weight_index[c * taps + tap] = (first_channel + c) * layer.channel_stride + tap * layer.tap_stride;
      }
      for (int p = 0; p < packs; ++p) {
        int listed[lanes];
        for (int i = 0; i < lanes; ++i) listed[i] = layer.source(places[p * lanes + i], tap);
        const Ints<lanes> sources = load<lanes>(listed);
        const int first = listed[0];
        if (first >= 0 && !any_lane(sources != first + lane_numbers<lanes>())) {
          for (int c = 0; c < channels; ++c) panel.values[c * taps + tap][p] = load<lanes>(input + c * length + first);
          continue;
        }
        for (int c = 0; c < channels; ++c) {
          const Floats<lanes> values = gather<lanes>(input + c * length, greater(sources, Ints<lanes>{}));
          panel.values[c * taps + tap][p] = sources >= 0 ? values : Floats<lanes>{};
        }
      }
    }
  }

  KOKKOS_FUNCTION static void multiply(const Panel& panel, Tile& stored) {
    Tile tile = stored;
    for (int k = 0; k < panel.size; ++k) tile.add(panel.weight_index[k], panel.values[k]);
    stored = tile;
  }

  /// Writes one pack of all tiles. `left` columns of the layer remain from its first.
  KOKKOS_FUNCTION void finish(const Tile* tiles, int pack, const Correlation::Column* places, int left,
                              int first_row) const {
    const bool consecutive = left >= lanes && places[lanes - 1].output - places[0].output == lanes - 1;
    const nn::Activation activation = layer.activation;
    for (int r = 0; r < lesser(layer.outputs - first_row, tiles_at_once * rows); ++r) {
      const Floats<lanes> values = activation(tiles[r / rows].sums[r % rows][pack]);
      float* channel = layer.output + (first_row + r) * layer.output_length;
      if (consecutive) {
        store<lanes>(channel + places[0].output, values);
      } else {
        for (int i = 0; i < lanes && i < left; ++i) channel[places[i].output] = lane(values, i);
      }
    }
  }
};

template <class Exec>
void launch_correlation(const Exec& exec, const Correlation& layer) {
  const std::conditional_t<is_host<Exec>, CorrelatePanels, CorrelateDirectly> kernel{layer};
  launch_range(exec, kernel.tasks(), kernel);
}

}  // namespace reko::detail
