// SPDX-License-Identifier: Apache-2.0
// PVFinder's weights from safetensors, from pvfinder_model.json, or from Allen's two files. Needs no Kokkos.
#pragma once

#include <cstddef>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <reko/nn/batch_norm.hpp>
#include <reko/nn/detail/weights/allen_file.hpp>
#include <reko/nn/detail/weights/pvfinder_json.hpp>
#include <reko/nn/pvfinder_model.hpp>
#include <reko/nn/safetensors.hpp>
#include <reko/nn/weight_file.hpp>

namespace reko::detail {

inline void require_pvfinder_widths(std::string_view file, int channels, int latent) {
  constexpr int most = nn::PvFinderModel::max_channels;
  if (channels < 1 || channels > most || latent < 1 || latent > most) {
    throw nn::WeightFileError(file, "'rcbn1.0.weight' has " + std::to_string(latent) + " inputs and " +
                                        std::to_string(channels) + " outputs but must have 1 to " +
                                        std::to_string(most) + " of each");
  }
}

/// What the metadata say, or else the caller.
inline std::optional<nn::Join> stated_join(std::string_view file, const std::optional<std::string>& recorded,
                                           std::optional<nn::Join> by_caller) {
  if (!recorded) return by_caller;
  const std::optional<nn::Join> join = nn::join_named(*recorded);
  if (!join) {
    throw nn::WeightFileError(file, "its join is " + quoted_text(*recorded) + " but must be none, add or concatenate");
  }
  if (by_caller && by_caller != join) {
    throw nn::WeightFileError(file, "its join is '" + *recorded + "', not '" + nn::name(*by_caller) + "'");
  }
  return join;
}

template <class Source>
void read_track_layers(Source& source, int latent, nn::PvFinderModel& model) {
  for (std::size_t i = 0; i < model.layers.size(); ++i) {
    const std::vector<int> shape = track_layer_shape(i, latent);
    model.layers[i] = source.read_dense(track_layer_name(i), shape[1], shape[0]);
  }
}

/// Reads in the order of Allen's file. `up2_inputs()` looks ahead, and is called just before up2 is read.
template <class Source, class Peek>
void read_unet(std::string_view file, Source& source, int channels, int latent, std::optional<nn::Join> join,
               const Peek& up2_inputs, nn::PvFinderModel& model) {
  const auto normalised_conv = [&](const std::string& block, int inputs, int taps) {
    nn::ConvWeights conv = source.read_conv(block + ".0", inputs, channels, taps);
    const nn::BatchNorm norm = source.read_batch_norm(block + ".1", channels);
    try {
      return nn::fold_batch_norm(std::move(conv), norm);
    } catch (const std::invalid_argument& error) {
      throw nn::WeightFileError(file, "'" + block + ".1' is refused by " + error.what());
    }
  };
  model.rcbn1 = normalised_conv("rcbn1", latent, 25);
  model.rcbn2 = normalised_conv("rcbn2", channels, 7);
  model.rcbn3 = normalised_conv("rcbn3", channels, 5);
  model.up1 = source.read_transposed_conv("up1.0", channels, channels, 2);
  model.up1_conv = normalised_conv("up1.1", channels, 5);
  model.join = join.value_or(up2_inputs() == 2 * channels ? nn::Join::concatenate : nn::Join::none);
  model.join_is_assumed = !join && model.join == nn::Join::none;
  const int joined = nn::joined_channels(model.join, channels, channels);
  model.up2 = source.read_transposed_conv("up2.0", joined, channels, 2);
  model.up2_conv = normalised_conv("up2.1", channels, 5);
  model.out_intermediate = source.read_conv("out_intermediate", joined, channels, 5);
  model.outc = source.read_conv("outc", channels, 1, 5);
}

}  // namespace reko::detail

namespace reko::nn {

/// From a safetensors file of the authors' state_dict, or from their pvfinder_model.json, whose join is none.
/// The result passes validate(); any fault is a WeightFileError.
/// Shapes cannot tell Join::add from Join::none, so a file that does not record its join is taken to have none, and
/// marked `join_is_assumed`, unless `join` is given. A `join` that contradicts the file is refused.
inline PvFinderModel read_pvfinder(const WeightFile& file, std::optional<Join> join = std::nullopt) {
  Safetensors source = reko::detail::is_json_object(file.bytes)
                           ? Safetensors(file, reko::detail::parse_pvfinder_json(file))
                           : Safetensors(file);
  if (const std::string version = source.metadata("format_version").value_or("1"); version != "1") {
    throw WeightFileError(file.name, "its format_version is " + reko::detail::quoted_text(version) + " but must be 1");
  }
  const auto extent = [&](const std::string& tensor, std::size_t dimension) {
    const std::vector<int> shape = source.shape(tensor);
    if (shape.size() != 3) throw WeightFileError(file.name, "'" + tensor + "' must have 3 dimensions");
    return shape[dimension];
  };
  const int channels = extent("rcbn1.0.weight", 0);
  const int latent = extent("rcbn1.0.weight", 1);
  reko::detail::require_pvfinder_widths(file.name, channels, latent);

  PvFinderModel model;
  model.trained_on = source.metadata("trained_on").value_or("");
  reko::detail::read_unet(
      file.name, source, channels, latent, reko::detail::stated_join(file.name, source.metadata("join"), join),
      [&] { return extent("up2.0.weight", 0); }, model);
  reko::detail::read_track_layers(source, latent, model);
  source.require_all_read();
  return model;
}

/// From Allen's fc_weights.bin and cnn_weights.bin, with the same rules. Neither records the join. The first has no
/// shapes, so only its size and values can be checked: a transposed matrix in it goes unseen.
inline PvFinderModel read_allen_pvfinder(const WeightFile& fc, const WeightFile& cnn,
                                         std::optional<Join> join = std::nullopt) {
  using reko::detail::AllenFile;
  AllenFile unet(cnn);
  if (static_cast<unsigned>(unet.read_integer("the magic number")) != 0xCAFE0001U) {
    throw WeightFileError(cnn.name, "does not start with 0xCAFE0001, as Allen's cnn_weights.bin does");
  }
  AllenFile ahead = unet;
  const int latent = ahead.read_integer("rcbn1.0");
  const int channels = ahead.read_integer("rcbn1.0");
  reko::detail::require_pvfinder_widths(cnn.name, channels, latent);

  PvFinderModel model;
  reko::detail::read_unet(
      cnn.name, unet, channels, latent, join, [&] { return AllenFile(unet).read_integer("up2.0"); }, model);
  unet.require_all_read();
  AllenFile track_layers(fc);
  reko::detail::read_track_layers(track_layers, latent, model);
  track_layers.require_all_read();
  return model;
}

}  // namespace reko::nn
