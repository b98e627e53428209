// SPDX-License-Identifier: Apache-2.0
// PVFinder as its kernel takes it. Three changes leave its function as it is and save a third of the work:
//  - a transposed convolution and the convolution after it are one convolution of three taps, at the lower length;
//  - the last two convolutions are one filter of nine taps, with corrections for two bins at either end;
//  - a skip connection that is added is concatenated, with the same weights for both halves.
#pragma once

#include <cstddef>
#include <cstdint>

#include <reko/nn/detail/fused/tiles.hpp>
#include <reko/nn/pvfinder_model.hpp>
#include <reko/vertex/track_features.hpp>

namespace reko::detail {

inline constexpr int unet_length = PvGrid::interval_bins;
inline constexpr int max_channels = nn::max_fused_channels;
inline constexpr int max_latent_channels = nn::max_fused_latent_channels;
inline constexpr int first_taps = 25;
inline constexpr int filter_taps = 9;
inline constexpr int hidden_layers = 5;
inline constexpr int hidden_columns = 2 * tile_side;
/// The features come as their rounded values, the remainders, and the rounded values again, which meet the remainders
/// of the weights. So the first layer is nearly exact in BF16 too.
inline constexpr int feature_inputs = 28;

static_assert(nn::PvFinderModel::leak == tile_leak && filter_taps <= raw_columns);

/// The last upsampling makes its channels in two passes where they would not fit in a GPU's shared memory.
template <class Value>
KOKKOS_FORCEINLINE_FUNCTION constexpr int upsampling_passes(int channels) {
  return sizeof(Value) * channels > 128 ? 2 : 1;
}

struct FusedNetwork {
  /// Bytes from the start of `memory`.
  using Place = std::uint32_t;

  /// The part of the output filter that reads one group of channels.
  struct Filter {
    Place taps;  ///< column s is tap s
    Place ends;  ///< column 4 e + 2 i + j is what position i of end e adds to its bin j
  };

  const std::byte* memory = nullptr;
  int channels = 0;         ///< padded to 16, 32 or 64
  int latent_channels = 0;  ///< as in the model
  int latent_width = 0;     ///< padded to 4 or 8
  bool joined = false, bf16 = false, on_tensor_cores = false;

  Place hidden = 0, hidden_bytes = 0, to_latent = 0;
  Place down[3]{}, up1 = 0, up2[2]{};
  Filter from_skip{}, from_up2[2]{};
  Place output_bias = 0;  ///< for each bin
  Place zeros = 0;        ///< the input of an interval without tracks
  Place empty = 0;        ///< and its output

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Layer layer(Place place) const { return {memory + place}; }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION const float* floats(Place place) const { return layer(place).bias(); }
};

}  // namespace reko::detail
