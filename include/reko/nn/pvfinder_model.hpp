// SPDX-License-Identifier: Apache-2.0
// PVFinder's parameters on the host, with batch norms folded in. Needs no Kokkos.
#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <vector>

#include <reko/core/detail/require.hpp>
#include <reko/nn/detail/weights/weight_checks.hpp>
#include <reko/nn/weights.hpp>

namespace reko::nn {

/// The widest model that fuse_pvfinder() takes. The readers and the layers take wider ones.
inline constexpr int max_fused_channels = 64;
inline constexpr int max_fused_latent_channels = 8;

/// The members have the names of the authors' tensors.
struct PvFinderModel {
  static constexpr int features = 9;
  static constexpr int hidden = 20;
  static constexpr int bins = 100;           ///< of an interval
  static constexpr int max_channels = 4096;  ///< and latent channels
  static constexpr float leak = 0.01F;
  static constexpr float output_scale = 0.001F;

  Join join = Join::none;
  bool join_is_assumed = false;        ///< neither file nor caller stated it, and the shapes fit Join::add too
  std::array<DenseWeights, 6> layers;  ///< layer1 to layer6A, for each track
  ConvWeights rcbn1, rcbn2, rcbn3;
  TransposedConvWeights up1;
  ConvWeights up1_conv;
  TransposedConvWeights up2;
  ConvWeights up2_conv, out_intermediate, outc;
  std::string trained_on;  ///< what the file says of its training sample, if anything

  [[nodiscard]] int latent_channels() const { return rcbn1.inputs; }
  [[nodiscard]] int channels() const { return rcbn1.outputs; }
};

}  // namespace reko::nn

namespace reko::detail {

inline std::string track_layer_name(std::size_t i) { return i == 5 ? "layer6A" : "layer" + std::to_string(i + 1); }

inline std::vector<int> track_layer_shape(std::size_t i, int latent) {
  using Model = nn::PvFinderModel;
  return {i == 5 ? Model::bins * latent : Model::hidden, i == 0 ? Model::features : Model::hidden};
}

}  // namespace reko::detail

namespace reko::nn {

/// Throws std::invalid_argument, naming the tensor, unless all shapes and sizes fit together and all values are finite.
inline void validate(const PvFinderModel& model) {
  const reko::detail::Require require("nn::validate");
  const auto check = [&](const std::string& name, const auto& layer, const std::vector<int>& wanted) {
    const std::vector<int> shape = reko::detail::weight_shape(layer);
    require.that(shape == wanted, name + ".weight has the shape " + reko::detail::shape_text(shape) +
                                      " but must have " + reko::detail::shape_text(wanted));
    reko::detail::require_weights(require, name, layer);
  };
  const int channels = model.channels();
  const int latent = model.latent_channels();
  require.that(model.join <= Join::concatenate, "the join must be none, add or concatenate");
  require.that(
      channels > 0 && channels <= PvFinderModel::max_channels && latent > 0 && latent <= PvFinderModel::max_channels,
      "rcbn1 must have 1 to 4096 inputs and outputs");
  const int joined = joined_channels(model.join, channels, channels);

  for (std::size_t i = 0; i < model.layers.size(); ++i) {
    check(reko::detail::track_layer_name(i), model.layers[i], reko::detail::track_layer_shape(i, latent));
  }
  check("rcbn1", model.rcbn1, {channels, latent, 25});
  check("rcbn2", model.rcbn2, {channels, channels, 7});
  check("rcbn3", model.rcbn3, {channels, channels, 5});
  check("up1", model.up1, {channels, channels, 2});
  check("up1_conv", model.up1_conv, {channels, channels, 5});
  check("up2", model.up2, {joined, channels, 2});
  check("up2_conv", model.up2_conv, {channels, channels, 5});
  check("out_intermediate", model.out_intermediate, {channels, joined, 5});
  check("outc", model.outc, {1, channels, 5});
}

}  // namespace reko::nn
