// SPDX-License-Identifier: Apache-2.0
// A model as Allen's two files, with batch norms that change nothing.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <reko/nn/pvfinder_model.hpp>

#include "support/io/bytes.hpp"

namespace lhcb::test {

struct AllenFiles {
  std::string fc, cnn;

  explicit AllenFiles(const reko::nn::PvFinderModel& model) {
    for (const auto& layer : model.layers) add_values(fc, layer);
    common::append_value(cnn, std::uint32_t{0xCAFE0001});
    for (const auto* conv : {&model.rcbn1, &model.rcbn2, &model.rcbn3}) add_normalised(*conv);
    add(model.up1);
    add_normalised(model.up1_conv);
    add(model.up2);
    add_normalised(model.up2_conv);
    add(model.out_intermediate);
    add(model.outc);
  }

 private:
  template <class Layer>
  static void add_values(std::string& file, const Layer& layer) {
    for (const float value : layer.weight) common::append_value(file, value);
    for (const float value : layer.bias) common::append_value(file, value);
  }
  void add(const reko::nn::ConvWeights& layer) {
    for (const std::int32_t extent : {layer.inputs, layer.outputs, layer.taps}) common::append_value(cnn, extent);
    add_values(cnn, layer);
  }
  void add(const reko::nn::TransposedConvWeights& layer) {
    for (const std::int32_t extent : {layer.inputs, layer.outputs, layer.taps, 2}) common::append_value(cnn, extent);
    add_values(cnn, layer);
  }
  void add_normalised(const reko::nn::ConvWeights& layer) {
    add(layer);
    common::append_value(cnn, std::int32_t{layer.outputs});
    common::append_value(cnn, 0.5F);                      // epsilon
    for (const float value : {1.0F, 0.0F, 0.0F, 0.5F}) {  // scale, shift, mean and variance
      for (int channel = 0; channel < layer.outputs; ++channel) common::append_value(cnn, value);
    }
  }
};

}  // namespace lhcb::test
