// SPDX-License-Identifier: Apache-2.0
// pvfinder_model.json, in which PVFinder's authors list each tensor's shape and values. Needs no Kokkos.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <reko/nn/detail/weights/safetensors_header.hpp>

namespace reko::detail {

/// A safetensors file may start with a brace too, but its length has zero bytes.
inline bool is_json_object(std::string_view bytes) {
  const std::size_t first = bytes.find_first_not_of(" \t\n\r");
  return first != std::string_view::npos && bytes[first] == '{' &&
         bytes.substr(0, 8).find('\0') == std::string_view::npos;
}

inline StoredTensor parse_json_tensor(std::string_view file, const std::string& name, JsonCursor& json) {
  const auto error = [&](const std::string& cause) { return nn::WeightFileError(file, quoted_text(name) + cause); };
  std::optional<std::vector<std::uint64_t>> shape;
  std::shared_ptr<std::string> bytes;
  json.object([&](const std::string& key) {
    if (key == "shape" && !shape) {
      shape = json.numbers();
    } else if (key == "data" && !bytes) {
      bytes = std::make_shared<std::string>();
      json.list([&] {
        const auto bits = std::bit_cast<std::uint64_t>(json.real());
        for (unsigned shift = 0; shift < 64; shift += 8) *bytes += static_cast<char>(bits >> shift);
      });
    } else {
      throw error(" has an unknown or repeated field " + quoted_text(key));
    }
  });
  if (!shape || !bytes) throw error(" needs a shape and data");
  if (shape->size() > max_tensor_rank) throw error(" has more than 8 dimensions");
  if (const std::size_t count = bytes->size() / stored_double.bytes; count != count_values(*shape)) {
    throw error(" has " + std::to_string(count) + " values, which do not fill its shape " + shape_text(*shape));
  }
  return {stored_double, {shape->begin(), shape->end()}, *bytes, bytes};
}

/// The formats allen-tensors/1 and, with the metadata at the top, pvfinder-model/1. Unknown keys are passed over.
inline SafetensorsHeader parse_pvfinder_json(const nn::WeightFile& file) {
  const auto error = [&](const std::string& cause) { return nn::WeightFileError(file.name, cause); };
  SafetensorsHeader header;
  JsonCursor json(file.name, file.bytes, "the JSON");
  bool has_format = false;
  const auto read_metadata = [&](const std::string& key) {
    if (key != "bn_eps") return json.skip();
    const double epsilon = json.real();
    if (std::isnan(epsilon) || epsilon < 0 || epsilon > 1) throw error("its bn_eps must be from 0 to 1");
    header.epsilon = static_cast<float>(epsilon);
  };
  json.object([&](const std::string& key) {
    if (key == "format") {
      const std::string format = json.string();
      has_format = format == "allen-tensors/1" || format == "pvfinder-model/1";
      if (!has_format)
        throw error("its format is " + quoted_text(format) + " but must be allen-tensors/1 or pvfinder-model/1");
    } else if (key == "kind") {
      if (const std::string kind = json.string(); kind != "pvfinder")
        throw error("its kind is " + quoted_text(kind) + " but must be pvfinder");
    } else if (key == "metadata") {
      json.object(read_metadata);
    } else if (key == "tensors") {
      json.object([&](const std::string& name) {
        if (!header.tensors.emplace(name, parse_json_tensor(file.name, name, json)).second)
          throw error(quoted_text(name) + " appears twice");
      });
    } else {
      read_metadata(key);
    }
  });
  json.end();
  if (!has_format) throw error("is JSON, but lacks the 'format' of pvfinder_model.json");
  header.metadata["join"] = "none";  // the format has no other
  return header;
}

}  // namespace reko::detail
