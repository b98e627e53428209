// SPDX-License-Identifier: Apache-2.0
#include "support/formats/lhcb/model.hpp"

#include <optional>
#include <string_view>
#include <system_error>

#include <reko/nn/read_pvfinder.hpp>

#include "support/io/errors.hpp"
#include "support/io/input_file.hpp"

namespace lhcb {
namespace {

constexpr unsigned char toy_model_file[] = {
#include "pvfinder_toy.inc"
};

Model read_model_files(const std::filesystem::path& path, std::optional<reko::nn::Join> join) {
  constexpr std::string_view allen_signature("\x01\x00\xFE\xCA", 4);
  std::error_code unknown;
  const bool is_folder = std::filesystem::is_directory(path, unknown);
  const std::filesystem::path file = is_folder ? path / "cnn_weights.bin" : path;
  if (const auto json = path / "pvfinder_model.json";
      is_folder && !std::filesystem::exists(file, unknown) && std::filesystem::exists(json, unknown)) {
    return read_model_files(json, join);
  }
  const std::string name = file.string();
  const std::string bytes = common::read_whole_file(file);
  if (!is_folder && !bytes.starts_with(allen_signature)) return {name, reko::nn::read_pvfinder({name, bytes}, join)};
  const std::string fc_name = (file.parent_path() / "fc_weights.bin").string();
  const std::string fc_bytes = common::read_whole_file(fc_name);
  return {name, reko::nn::read_allen_pvfinder({fc_name, fc_bytes}, {name, bytes}, join)};
}

}  // namespace

std::shared_ptr<const Model> built_in_model() {
  const std::string_view bytes(reinterpret_cast<const char*>(toy_model_file), sizeof(toy_model_file));
  static const auto model =
      std::make_shared<const Model>(Model{"built-in", reko::nn::read_pvfinder({"the built-in model", bytes})});
  return model;
}

std::shared_ptr<const Model> read_model(const std::filesystem::path& path, const std::string& join) {
  using reko::nn::max_fused_channels;
  using reko::nn::max_fused_latent_channels;
  const auto stated_join = reko::nn::join_named(join);
  if (!stated_join && !join.empty()) throw common::UsageError("--model-join must be none, add or concatenate");
  auto model = std::make_shared<const Model>(read_model_files(path, stated_join));
  const int channels = model->network.channels();
  const int latent = model->network.latent_channels();
  if (channels > max_fused_channels || latent > max_fused_latent_channels) {
    throw common::InputError(model->source, "has " + std::to_string(channels) + " channels and " +
                                                std::to_string(latent) + " latent channels but may have at most " +
                                                std::to_string(max_fused_channels) + " and " +
                                                std::to_string(max_fused_latent_channels));
  }
  return model;
}

}  // namespace lhcb
