// SPDX-License-Identifier: Apache-2.0
// PVFinder's weights: the built-in ones, or the user's.
#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include <reko/nn/pvfinder_model.hpp>

namespace lhcb {

struct Model {
  std::string source;  // its file, or "built-in"
  reko::nn::PvFinderModel network;
};

/// models/pvfinder_toy.safetensors, which was trained on this program's own simulation.
std::shared_ptr<const Model> built_in_model();

/// `path` is a safetensors file, pvfinder_model.json, Allen's cnn_weights.bin with fc_weights.bin beside it, or a
/// folder with one of the last two. `join` names a reko::nn::Join, or is empty to leave that to the file. Throws
/// UsageError for another name, and std::runtime_error, naming the file, if it cannot be read or is too wide for the
/// fused network.
std::shared_ptr<const Model> read_model(const std::filesystem::path& path, const std::string& join);

}  // namespace lhcb
