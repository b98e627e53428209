// SPDX-License-Identifier: Apache-2.0
// Untrained weights from an integer hash of each tensor's name. make_vectors.py makes the same ones for PyTorch.
#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <reko/nn/read_pvfinder.hpp>
#include <string>
#include <vector>

#include "nn/weight_files.hpp"

namespace reko::test {

/// Uniform in centre +- spread. The hash permutes 20 bits, so that the values of a tensor all differ.
inline HostTensor seeded_tensor(const std::string& name, const std::vector<int>& shape, double spread = 1,
                                double centre = 0) {
  constexpr std::uint32_t mask = 0xFFFFF;
  std::uint32_t seed = 0;
  for (const char letter : name) seed = (seed * 8191 + static_cast<std::uint32_t>(letter)) & mask;
  std::vector<float> values(detail::count_values(shape));
  for (std::uint32_t i = 0; i < values.size(); ++i) {
    std::uint32_t bits = i;
    for (const std::uint32_t odd : {0x9E377U, 0x5BD1FU, 0xC2B2BU}) {
      bits = ((bits + seed) * odd) & mask;
      bits ^= bits >> 9U;
    }
    values[i] = static_cast<float>(centre + spread * ((bits + 0.5) / 0x80000 - 1));
  }
  return {shape, values};
}

/// MODULE.weight and MODULE.bias. With a gain of 1, a layer and its ReLU keep the size of their input.
inline void seed_layer(StateDict& tensors, const std::string& module, const std::vector<int>& shape, double gain = 1,
                       bool transposed = false) {
  const int outputs = shape[transposed ? 1 : 0];
  const double fan_in = transposed ? shape[0] : static_cast<double>(detail::count_values(shape)) / outputs;
  tensors[module + ".weight"] = seeded_tensor(module + ".weight", shape, gain * std::sqrt(6 / fan_in));
  tensors[module + ".bias"] = seeded_tensor(module + ".bias", {outputs}, gain / 4);
}

inline void seed_batch_norm(StateDict& tensors, const std::string& module, int channels) {
  tensors[module + ".weight"] = seeded_tensor(module + ".weight", {channels}, 0.25, 1);
  tensors[module + ".bias"] = seeded_tensor(module + ".bias", {channels}, 0.25);
  tensors[module + ".running_mean"] = seeded_tensor(module + ".running_mean", {channels}, 0.25);
  tensors[module + ".running_var"] = seeded_tensor(module + ".running_var", {channels}, 0.5, 1.25);
}

/// PVFinder's state_dict.
inline StateDict seeded_tensors(int channels, int latent, nn::Join join) {
  StateDict tensors;
  seed_layer(tensors, "layer1", {20, 9});
  constexpr std::array<float, 9> usual_features{8, 0.0625F, 0.0625F, 1024, 1024, 32, 16, 64, 64};
  std::vector<float>& first = tensors["layer1.weight"].values;
  for (std::size_t i = 0; i < first.size(); ++i) first[i] /= usual_features[i % 9];
  for (const char* module : {"layer2", "layer3", "layer4", "layer5"}) seed_layer(tensors, module, {20, 20});
  seed_layer(tensors, "layer6A", {100 * latent, 20}, 0.125);

  const auto block = [&](const std::string& name, int inputs, int taps) {
    seed_layer(tensors, name + ".0", {channels, inputs, taps});
    seed_batch_norm(tensors, name + ".1", channels);
  };
  const int joined = nn::joined_channels(join, channels, channels);
  block("rcbn1", latent, 25);
  block("rcbn2", channels, 7);
  block("rcbn3", channels, 5);
  seed_layer(tensors, "up1.0", {channels, channels, 2}, 0.75, true);
  block("up1.1", channels, 5);
  seed_layer(tensors, "up2.0", {joined, channels, 2}, 0.75, true);
  block("up2.1", channels, 5);
  seed_layer(tensors, "out_intermediate", {channels, joined, 5}, 0.75);
  seed_layer(tensors, "outc", {1, channels, 5}, 2);
  return tensors;
}

/// Tens of realistic tracks in an interval give activations of order one, and softplus inputs of both signs.
inline nn::PvFinderModel seeded_model(int channels, int latent, nn::Join join) {
  return nn::read_pvfinder({"seeded model", safetensors_file(seeded_tensors(channels, latent, join))}, join);
}

}  // namespace reko::test
