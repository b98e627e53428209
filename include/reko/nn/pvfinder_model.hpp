// SPDX-License-Identifier: Apache-2.0
// PVFinder's parameters on the host, with batch norms folded in. Needs no Kokkos.
#pragma once

#include <array>

#include <reko/nn/weights.hpp>

namespace reko::nn {

/// The members have the names of the authors' tensors.
struct PvFinderModel {
  static constexpr int features = 9;
  static constexpr int hidden = 20;
  static constexpr float leak = 0.01F;
  static constexpr float output_scale = 0.001F;

  Join join = Join::none;
  std::array<DenseWeights, 6> layers;  ///< layer1 to layer6A, for each track
  ConvWeights rcbn1, rcbn2, rcbn3;
  TransposedConvWeights up1;
  ConvWeights up1_conv;
  TransposedConvWeights up2;
  ConvWeights up2_conv, out_intermediate, outc;

  [[nodiscard]] int latent_channels() const { return rcbn1.inputs; }
  [[nodiscard]] int channels() const { return rcbn1.outputs; }
};

}  // namespace reko::nn
