// SPDX-License-Identifier: Apache-2.0
// The UNet on one interval, with all its activations in a team's fast memory.
#pragma once

#include <cstddef>

#include <reko/core/detail/loops.hpp>
#include <reko/nn/activation.hpp>
#include <reko/nn/detail/fused/fused_network.hpp>

namespace reko::detail {

/// Where the activations lie, counted in Values. Each takes the place of one that is no longer needed.
template <class Tiles, int Channels>
struct UnetLayout {
  using Value = typename Tiles::Value;
  static constexpr int per_float = Tiles::per_float;
  static constexpr int passes = upsampling_passes<Value>(Channels);

  static constexpr int stride = 2 * Channels + Tiles::padding;
  static constexpr int full_size = (unet_length / 2 + 4) * stride;  // with two pairs of padding at either end
  static constexpr int half_size = (unet_length / 4 + 2) * stride;  // with one
  static constexpr int input_positions = 128;
  static constexpr int input_size = input_positions * max_latent_channels;
  static constexpr int tap_sums_size = (unet_length + 4) * raw_columns * per_float;

  static constexpr int input = 0, x2 = 0;
  static constexpr int tap_sums = passes == 1 ? 0 : half_size;
  static constexpr int x1 = passes == 1 ? 2 * half_size : half_size + tap_sums_size;
  static constexpr int u1 = passes == 1 ? half_size : x1;
  static constexpr int x3 = u1 + half_size, u2 = x3;
  static constexpr int size = x1 + full_size;
  /// Where there is room, the skip connection's tap sums lie beside x2, which spares two barriers.
  static constexpr bool skip_sums_apart = half_size + tap_sums_size <= x1;
  static constexpr int skip_sums = skip_sums_apart ? half_size : tap_sums;

  static_assert(input + input_size <= x1 && tap_sums + tap_sums_size <= x1);
};

template <class Tiles, int Channels>
class FusedUnet {
 public:
  using Value = typename Tiles::Value;
  using Layout = UnetLayout<Tiles, Channels>;

  /// `pool` has Layout::size values, and `bins` one for each bin.
  KOKKOS_FORCEINLINE_FUNCTION FusedUnet(const Tiles& tiles, const FusedNetwork& network, Value* pool, float* bins)
      : tiles_(tiles), network_(network), pool_(pool), bins_(bins) {}

  /// The input is latent[channel * channel_stride + bin * bin_stride].
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void take_input(const Team& team, const float* latent, int channel_stride,
                                              int bin_stride) const {
    REKO_DETAIL_UNROLL_BY_4
    for (int start = 0; start < Layout::input_positions; start += team.size()) {
      const int position = start + team.rank(), bin = position - first_taps / 2;
      float values[max_latent_channels];
      REKO_DETAIL_UNROLL
      for (int channel = 0; channel < max_latent_channels; ++channel) {
        const bool exists = bin >= 0 && bin < unet_length && channel < network_.latent_channels;
        values[channel] = exists ? latent[channel * channel_stride + bin * bin_stride] : 0;
      }
      Value* const to = pool_ + Layout::input + position * network_.latent_width;
      REKO_DETAIL_UNROLL
      for (int k = 0; k < max_latent_channels; k += 4) {
        if (k < network_.latent_width) tiles_.put(to + k, values[k], values[k + 1], values[k + 2], values[k + 3]);
      }
    }
  }

  /// Collective, and starts with a barrier. Writes the interval's bins.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void run(const Team& team, float* histogram) const {
    constexpr int full = unet_length, half = full / 2, quarter = full / 4;
    const int width = network_.latent_width;
    const auto x1 = padded(Layout::x1, 2), x2 = padded(Layout::x2, 1), x3 = padded(Layout::x3, 1);
    const auto u1 = padded(Layout::u1, 1);
    const auto barrier = [&] { team.barrier(); };
    for_each(team, full, [&](int bin) { bins_[bin] = network_.floats(network_.output_bias)[bin]; });

    tiles_.template multiply<Product<full, Channels, 1, Finish::relu, false, first_taps>>(
        team, {{pool_ + Layout::input, 2 * width, width}, first_taps * width}, network_.layer(network_.down[0]), x1,
        barrier);
    clear_padding(team, x1, full, 2);

    if (network_.joined) {  // the filter is linear, so x1 need not be kept for it
      team.barrier();
      sum_taps(team, {x1, Channels}, network_.from_skip, Layout::skip_sums);
      if constexpr (!Layout::skip_sums_apart) {
        team.barrier();
        add_to_bins(team, Layout::skip_sums);
      }
    }
    tiles_.template multiply<Product<full, Channels, 7, Finish::pooled_relu>>(
        team, {x1, Channels}, network_.layer(network_.down[1]), x2, [&] {
          if (!network_.joined || !Layout::skip_sums_apart) team.barrier();
        });
    clear_padding(team, x2, half, 1);

    tiles_.template multiply<Product<half, Channels, 5, Finish::pooled_relu>>(
        team, {x2, Channels}, network_.layer(network_.down[2]), x3, barrier);
    clear_padding(team, x3, quarter, 1);
    if (Layout::skip_sums_apart && network_.joined) add_to_bins(team, Layout::skip_sums);

    tiles_.template multiply<Product<quarter, 2 * Channels, 3, Finish::relu, true>>(
        team, {x3, Channels}, network_.layer(network_.up1), pairs_as_positions(u1), barrier);
    clear_padding(team, u1, half, 1);

    constexpr int part = Channels / Layout::passes;
    const Positions<Value> u2{pool_ + Layout::u2, 2 * part + Tiles::padding, part};
    const Window<Value> joined{u1, network_.joined ? 2 * Channels : Channels, half, Channels,
                               Layout::x2 - Layout::u1 - Channels};
    REKO_DETAIL_UNROLL
    for (int pass = 0; pass < Layout::passes; ++pass) {
      tiles_.template multiply<Product<half, 2 * part, 3, Finish::relu, true>>(
          team, joined, network_.layer(network_.up2[pass]), pairs_as_positions(u2), barrier);
      team.barrier();
      sum_taps(team, {u2, part}, network_.from_up2[pass], Layout::tap_sums);
      team.barrier();
      add_to_bins(team, Layout::tap_sums);
    }
    const nn::Activation last{.function = nn::Function::softplus, .scale = nn::PvFinderModel::output_scale};
    for_each(team, full, [&](int bin) { histogram[bin] = last(bins_[bin]); });
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION static Positions<Value> pairs_as_positions(const Positions<Value>& positions) {
    return {positions.first, 2 * positions.stride, positions.stride};
  }

  /// Positions with room for `pairs` pairs at either end.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Positions<Value> padded(int place, int pairs) const {
    return {pool_ + place + pairs * Layout::stride, Layout::stride, Channels};
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void clear_padding(const Team& team, const Positions<Value>& positions, int length,
                                                 int pairs) const {
    const int before = pairs * Layout::stride, after = before + length % 2 * (Layout::stride - Channels);
    for_each_in_step(team, (before + after) / 4, [&](int i, bool exists) {
      if (exists) tiles_.put(positions.at(4 * i < before ? 0 : length) + 4 * i - before, 0, 0, 0, 0);
    });
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Positions<float> sums_at(int place) const {
    return {reinterpret_cast<float*>(pool_ + place), 2 * raw_columns, raw_columns};
  }

  /// The first half of the output filter: sums each position's channels for each tap.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void sum_taps(const Team& team, const Window<Value>& in,
                                            const FusedNetwork::Filter& filter, int place) const {
    const Positions<float> sums = sums_at(place);
    const Positions<Value> ends{in.positions.first, in.positions.offset(unet_length - 2), in.positions.width};
    tiles_.template multiply<Product<unet_length, tile_side, 1, Finish::raw>>(team, in, network_.layer(filter.taps),
                                                                              sums);
    tiles_.template multiply<Product<4, tile_side, 1, Finish::raw>>(
        team, {ends, in.inputs}, network_.layer(filter.ends),
        Positions<float>{sums.at(unet_length), sums.stride, sums.width});
  }

  /// The second half: each bin collects its nine sums.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void add_to_bins(const Team& team, int place) const {
    const Positions<float> sums = sums_at(place);
    for_each(team, unet_length, [&](int bin) {
      float total = bins_[bin];
      REKO_DETAIL_UNROLL
      for (int tap = 0; tap < filter_taps; ++tap) {
        const int position = bin + tap - filter_taps / 2;
        if (position >= 0 && position < unet_length) total += sums.first[position * raw_columns + tap];
      }
      if (bin < 2 || bin >= unet_length - 2) {
        const int end = bin < 2 ? 0 : 1;
        const float* corrections = sums.at(unet_length + 2 * end) + 4 * end + bin % 2;
        total += corrections[0] + corrections[raw_columns + 2];
      }
      bins_[bin] = total;
    });
  }

  Tiles tiles_;
  const FusedNetwork& network_;
  Value* pool_;
  float* bins_;
};

}  // namespace reko::detail
