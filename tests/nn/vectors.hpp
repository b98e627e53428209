// SPDX-License-Identifier: Apache-2.0
// What PyTorch answers for the weights of models.hpp, as make_vectors.py stored it.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <filesystem>
#include <fstream>
#include <limits>
#include <reko/core/columns.hpp>
#include <reko/nn/safetensors.hpp>
#include <reko/vertex/track_features.hpp>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

#include "nn/weight_files.hpp"

namespace reko::test {

/// A program that has left its checkout must run in the root of another.
inline std::string checkout_file(const std::string& relative) {
  std::ifstream stream(std::filesystem::exists(relative) ? relative : REKO_SOURCE_DIR "/" + relative, std::ios::binary);
  if (!stream) throw std::runtime_error("cannot open " + relative);
  std::ostringstream contents;
  contents << stream.rdbuf();
  return contents.str();
}

/// A tensor of tests/nn/vectors/FILE.safetensors.
inline HostTensor stored_tensor(const std::string& file, const std::string& name) {
  const std::string relative = "tests/nn/vectors/" + file + ".safetensors";
  const std::string bytes = checkout_file(relative);
  nn::Safetensors tensors({relative, bytes});
  return {tensors.shape(name), tensors.read(name, tensors.shape(name))};
}

struct ModelShape {
  int channels, latent;
  nn::Join join;
};
inline constexpr std::array<ModelShape, 3> stored_models{
    {{64, 8, nn::Join::concatenate}, {32, 8, nn::Join::add}, {16, 4, nn::Join::none}}};

/// One event: vertices of 3 to 120 tracks, and tracks on and beside the edges of intervals and of the grid.
inline std::vector<Row<TrackFeatureFields>> stored_tracks() {
  const std::vector<float> v = stored_tensor("pvfinder", "tracks").values;
  std::vector<Row<TrackFeatureFields>> tracks;
  for (std::size_t i = 0; i < v.size(); i += 9) {
    tracks.push_back({v[i], v[i + 1], v[i + 2], v[i + 3], v[i + 4], v[i + 5], v[i + 6], v[i + 7], v[i + 8]});
  }
  return tracks;
}

/// The 4000 bins that seeded_model() of this shape gives for stored_tracks().
inline std::vector<float> stored_histogram(const ModelShape& model) {
  const std::string name = std::to_string(model.channels) + "." + std::to_string(model.latent);
  return stored_tensor("pvfinder", name + "." + nn::name(model.join)).values;
}

/// The largest |actual - expected| / |expected|. An expected value counts as at least a tenth of their root mean
/// square, since a sum that cancels has no relative accuracy. Infinite for a NaN, or for sizes that differ.
inline double relative_error(const std::vector<float>& actual, const std::vector<float>& expected) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  if (actual.size() != expected.size()) return infinity;
  double squares = 0;
  for (const double value : expected) squares += value * value / static_cast<double>(expected.size());
  const double least = std::max(0.1 * std::sqrt(squares), 1e-30);
  double worst = 0;
  for (std::size_t i = 0; i < actual.size(); ++i) {
    const double error = std::abs(double{actual[i]} - expected[i]) / std::max(std::abs(double{expected[i]}), least);
    worst = std::isnan(error) ? infinity : std::max(worst, error);
  }
  return worst;
}

}  // namespace reko::test
