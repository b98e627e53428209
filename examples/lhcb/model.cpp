// SPDX-License-Identifier: Apache-2.0
#include "lhcb/model.hpp"

#include <optional>
#include <string_view>
#include <system_error>

#include <reko/nn/read_pvfinder.hpp>

#include "common/errors.hpp"
#include "common/input_file.hpp"

namespace lhcb {
namespace {

constexpr unsigned char toy_model_file[] = {
#include "pvfinder_toy.inc"
};

std::optional<reko::nn::Join> join_named(const std::string& name) {
  using reko::nn::Join;
  if (name.empty()) return std::nullopt;
  for (const Join join : {Join::none, Join::add, Join::concatenate}) {
    if (name == reko::nn::name_of(join)) return join;
  }
  throw common::UsageError("--model-join must be none, add or concatenate");
}

}  // namespace

std::shared_ptr<const Model> built_in_model() {
  const std::string_view bytes(reinterpret_cast<const char*>(toy_model_file), sizeof(toy_model_file));
  static const auto model =
      std::make_shared<const Model>(Model{"built-in", reko::nn::read_pvfinder({"the built-in model", bytes})});
  return model;
}

std::shared_ptr<const Model> read_model(const std::filesystem::path& path, const std::string& join) {
  constexpr std::string_view allen_signature("\x01\x00\xFE\xCA", 4);
  const auto stated_join = join_named(join);
  std::error_code unknown;
  const bool is_folder = std::filesystem::is_directory(path, unknown);
  const std::filesystem::path file = is_folder ? path / "cnn_weights.bin" : path;
  const std::string name = file.string();
  const std::string bytes = common::read_whole_file(file);
  if (!is_folder && !bytes.starts_with(allen_signature)) {
    return std::make_shared<const Model>(Model{name, reko::nn::read_pvfinder({name, bytes}, stated_join)});
  }
  const std::string fc_name = (file.parent_path() / "fc_weights.bin").string();
  const std::string fc_bytes = common::read_whole_file(fc_name);
  return std::make_shared<const Model>(
      Model{name, reko::nn::read_allen_pvfinder({fc_name, fc_bytes}, {name, bytes}, stated_join)});
}

}  // namespace lhcb
