// SPDX-License-Identifier: Apache-2.0
// A PvFinderModel, composed and laid out as a FusedNetwork, on the host.
#pragma once

#include <cstddef>
#include <cstring>
#include <vector>

#include <reko/nn/detail/fused/fused_network.hpp>

namespace reko::detail {

/// Parameters by their indices, as doubles. Channels beyond the model's are zero.
struct ModelReader {
  const nn::PvFinderModel& model;

  static double weight(const nn::DenseWeights& layer, int output, int input) {
    return output < layer.outputs && input < layer.inputs ? layer.weight[output * layer.inputs + input] : 0;
  }
  static double weight(const nn::ConvWeights& layer, int output, int input, int tap) {
    const bool exists = output < layer.outputs && input < layer.inputs && tap >= 0 && tap < layer.taps;
    return exists ? layer.weight[(output * layer.inputs + input) * layer.taps + tap] : 0;
  }
  template <class Weights>
  static double bias(const Weights& layer, int output) {
    return output < layer.outputs ? layer.bias[output] : 0;
  }

  /// The input of a layer after a join that a channel of the main path or of the skip connection is; -1 for none.
  [[nodiscard]] int joined_input(int channel, bool of_skip) const {
    if (channel >= model.channels()) return -1;
    return of_skip && model.join == nn::Join::concatenate ? model.channels() + channel : channel;
  }

  /// What `input` at position j + shift adds to `output` at 2 j + odd, through both layers.
  static double upsampling(const nn::TransposedConvWeights& up, const nn::ConvWeights& conv, int output, int odd,
                           int input, int shift) {
    if (input < 0 || input >= up.inputs) return 0;
    double sum = 0;
    for (int middle = 0; middle < up.outputs; ++middle) {
      for (int half = 0; half < 2; ++half) {
        sum += up.weight[(input * up.outputs + middle) * 2 + half] *
               weight(conv, output, middle, 2 * shift + half - odd + conv.taps / 2);
      }
    }
    return sum;
  }

  /// The bias of two layers in a row, the second padded, at a position.
  template <class First>
  static double bias_through(const First& first, const nn::ConvWeights& second, int output, int position, int length) {
    double sum = bias(second, output);
    for (int tap = 0; tap < second.taps; ++tap) {
      const int at = position + tap - second.taps / 2;
      if (at < 0 || at >= length) continue;
      for (int middle = 0; middle < first.outputs; ++middle) {
        sum += weight(second, output, middle, tap) * first.bias[middle];
      }
    }
    return sum;
  }

  /// What `input` at `position` adds to `bin`, by way of the intermediate positions in [first, end).
  [[nodiscard]] double filter(int bin, int input, int position, int first, int end) const {
    if (input < 0) return 0;
    double sum = 0;
    for (int at = first; at < end; ++at) {
      for (int middle = 0; middle < model.channels(); ++middle) {
        sum += weight(model.outc, 0, middle, at - bin + 2) *
               weight(model.out_intermediate, middle, input, position - at + 2);
      }
    }
    return sum;
  }
};

template <class Tiles>
class FusedWeights {
 public:
  using Place = FusedNetwork::Place;
  using Value = typename Tiles::Value;

  /// `network` has its shape, and gets its places.
  FusedWeights(const nn::PvFinderModel& model, FusedNetwork& network) : read_{model}, network_(network) {
    add_track_layers();
    add_down_layers();
    const int channels = network.channels;
    const int passes = upsampling_passes<Value>(channels), width = channels / passes;
    network.up1 = add_upsampling(model.up1, model.up1_conv, unet_length / 2, 0, channels, false);
    for (int pass = 0; pass < passes; ++pass) {
      network.up2[pass] = add_upsampling(model.up2, model.up2_conv, unet_length, pass * width, width, network.joined);
      network.from_up2[pass] = add_filter(pass * width, width, false);
    }
    if (network.joined) network.from_skip = add_filter(0, channels, true);
    network.output_bias = add_floats(unet_length, [&](int bin) {
      return ModelReader::bias_through(model.out_intermediate, model.outc, 0, bin, unet_length);
    });
    network.zeros = add_floats(unet_length * max_latent_channels, [](int) { return 0.0; });
    network.empty = add_floats(unet_length, [](int) { return 0.0; });
  }

  [[nodiscard]] std::vector<std::byte> take() { return std::move(bytes_); }

 private:
  [[nodiscard]] float rounded(double weight) const {
    return network_.bf16 ? rounded_to_bf16<1>(static_cast<float>(weight)) : static_cast<float>(weight);
  }

  template <class T>
  Place append(const std::vector<T>& values) {
    const std::size_t place = bytes_.size();
    bytes_.resize(place + values.size() * sizeof(T));
    std::memcpy(bytes_.data() + place, values.data(), values.size() * sizeof(T));
    return static_cast<Place>(place);
  }

  template <class ValueOf>
  Place add_floats(int count, const ValueOf& value_of) {
    std::vector<float> values(count);
    for (int i = 0; i < count; ++i) values[i] = static_cast<float>(value_of(i));
    return append(values);
  }

  /// bias(column, end), where the ends are those of Layer, and weight(column, input, tap).
  template <class Bias, class Weight>
  Place add_layer(int columns, int inputs, int taps, const Bias& bias, const Weight& weight) {
    // Tiles start on a cache line.
    while ((bytes_.size() + Layer::bias_rows * columns * sizeof(float)) % 128 != 0) bytes_.emplace_back();
    const Place place = add_floats(Layer::bias_rows * columns, [&](int i) { return bias(i % columns, i / columns); });
    std::vector<Value> tiles(static_cast<std::size_t>(tiles_for(columns) * tiles_for(inputs) * taps * tile_size));
    for (int column = 0; column < columns; ++column) {
      for (int input = 0; input < inputs; ++input) {
        const int first_tile = (column / tile_side * tiles_for(inputs) + input / tile_side) * taps;
        for (int tap = 0; tap < taps; ++tap) {
          tiles[(first_tile + tap) * tile_size + Tiles::place(input % tile_side, column % tile_side)] =
              Tiles::stored(rounded(weight(column, input, tap)));
        }
      }
    }
    append(tiles);
    return place;
  }

  void add_track_layers() {
    constexpr int features = nn::PvFinderModel::features;
    for (int l = 0; l < hidden_layers; ++l) {
      const nn::DenseWeights& layer = read_.model.layers[l];
      const Place place = add_layer(
          hidden_columns, feature_inputs, 1, [&](int column, int) { return ModelReader::bias(layer, column); },
          [&](int column, int input, int) {
            if (l > 0 || input >= 3 * features) return ModelReader::weight(layer, column, input);
            const double weight = ModelReader::weight(layer, column, input % features);
            return input < 2 * features ? weight : weight - rounded(weight);
          });
      if (l == 0) network_.hidden = place;
      if (l == 1) network_.hidden_bytes = place - network_.hidden;
    }
    const nn::DenseWeights& last = read_.model.layers[hidden_layers];
    const int width = network_.latent_width;
    const auto output = [&](int column) { return column % width * unet_length + column / width; };
    network_.to_latent = add_layer(
        unet_length * width, last.inputs, 1, [&](int column, int) { return ModelReader::bias(last, output(column)); },
        [&](int column, int input, int) { return ModelReader::weight(last, output(column), input); });
  }

  void add_down_layers() {
    const int channels = network_.channels, width = network_.latent_width;
    const auto bias_of = [](const nn::ConvWeights& layer) {
      return [&layer](int column, int) { return ModelReader::bias(layer, column); };
    };
    // The first has too few channels to fill a tile, so it reads all its taps as one run of inputs.
    const nn::ConvWeights& first = read_.model.rcbn1;
    network_.down[0] = add_layer(channels, first_taps * width, 1, bias_of(first), [&](int column, int input, int) {
      return ModelReader::weight(first, column, input % width, input / width);
    });
    for (int l = 1; l < 3; ++l) {
      const nn::ConvWeights& layer = l == 1 ? read_.model.rcbn2 : read_.model.rcbn3;
      network_.down[l] = add_layer(channels, channels, layer.taps, bias_of(layer), [&](int column, int input, int tap) {
        return ModelReader::weight(layer, column, input, tap);
      });
    }
  }

  /// The columns are `width` channels of an even position, then those of the odd one.
  Place add_upsampling(const nn::TransposedConvWeights& up, const nn::ConvWeights& conv, int length, int first_channel,
                       int width, bool joined) {
    const int channels = network_.channels;
    return add_layer(
        2 * width, joined ? 2 * channels : channels, 3,
        [&](int column, int end) {
          const int position = (end == 0 ? 2 : end == 1 ? 0 : length - 2) + column / width;
          return ModelReader::bias_through(up, conv, first_channel + column % width, position, length);
        },
        [&](int column, int input, int tap) {
          return ModelReader::upsampling(up, conv, first_channel + column % width, column / width,
                                         read_.joined_input(input % channels, input >= channels), tap - 1);
        });
  }

  FusedNetwork::Filter add_filter(int first_channel, int width, bool of_skip) {
    const auto no_bias = [](int, int) { return 0.0; };
    const auto source = [&](int input) { return read_.joined_input(first_channel + input, of_skip); };
    const Place taps = add_layer(tile_side, width, 1, no_bias, [&](int tap, int input, int) {
      return read_.filter(0, source(input), tap - filter_taps / 2, -2, 3);
    });
    // The intermediate positions beyond the ends are padding, so what the filter takes through them is given back.
    const Place ends = add_layer(tile_side, width, 1, no_bias, [&](int column, int input, int) {
      const int beyond = column < 4 ? -2 : 2;
      return column < 8 ? -read_.filter(column % 2, source(input), column / 2 % 2, beyond, beyond + 2) : 0;
    });
    return {taps, ends};
  }

  ModelReader read_;
  FusedNetwork& network_;
  std::vector<std::byte> bytes_;
};

}  // namespace reko::detail
