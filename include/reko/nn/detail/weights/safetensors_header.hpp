// SPDX-License-Identifier: Apache-2.0
// A safetensors file is an 8-byte length, a JSON header of that length, and the tensors' bytes. Needs no Kokkos.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <reko/nn/batch_norm.hpp>
#include <reko/nn/detail/weights/json_cursor.hpp>
#include <reko/nn/detail/weights/stored_values.hpp>
#include <reko/nn/detail/weights/weight_checks.hpp>
#include <reko/nn/weight_file.hpp>

namespace reko::detail {

inline constexpr std::size_t max_header_bytes = std::size_t{1} << 20U;
inline constexpr std::size_t max_tensor_rank = 8;

struct StoredTensor {
  StoredType type;
  std::vector<int> shape;
  std::string_view bytes;
  std::shared_ptr<const std::string> owner{};  ///< of the bytes, unless they are the file's
};

/// Points into the file's bytes.
struct SafetensorsHeader {
  std::map<std::string, StoredTensor> tensors;
  std::map<std::string, std::string> metadata;
  float epsilon = nn::BatchNorm{}.epsilon;
};

inline StoredTensor parse_tensor(std::string_view file, const std::string& name, JsonCursor& json,
                                 std::string_view data) {
  const auto error = [&](const std::string& cause) { return nn::WeightFileError(file, quoted_text(name) + cause); };
  std::optional<std::string> dtype;
  std::optional<std::vector<std::uint64_t>> shape, range;
  json.object([&](const std::string& key) {
    if (key == "dtype" && !dtype) {
      dtype = json.string();
    } else if (key == "shape" && !shape) {
      shape = json.numbers();
    } else if (key == "data_offsets" && !range) {
      range = json.numbers();
    } else {
      throw error(" has an unknown or repeated field " + quoted_text(key));
    }
  });
  if (!dtype || !shape || !range) throw error(" needs a dtype, a shape and data_offsets");

  const auto type = std::ranges::find(stored_types, *dtype, &StoredType::name);
  if (type == stored_types.end()) throw error(" has the unknown type " + quoted_text(*dtype));
  if (shape->size() > max_tensor_rank) throw error(" has more than 8 dimensions");
  const std::size_t count = count_values(*shape);
  if (count > max_tensor_values) throw error(" has more than 2^30 values");
  if (range->size() != 2 || range->front() > range->back()) throw error(" needs two data_offsets, in order");
  if (range->back() > data.size()) throw error(" passes the end of the file");
  const std::string_view bytes = data.substr(range->front(), range->back() - range->front());
  if (bytes.size() != count * type->bytes) {
    throw error(" has " + std::to_string(bytes.size()) + " bytes, but its shape " + shape_text(*shape) + " needs " +
                std::to_string(count * type->bytes));
  }
  return {*type, {shape->begin(), shape->end()}, bytes};
}

/// Each byte of the data belongs to one tensor.
inline void require_tiling(std::string_view file, const SafetensorsHeader& header, std::string_view data) {
  std::multimap<const char*, const std::pair<const std::string, StoredTensor>*> in_order;
  for (const auto& named : header.tensors) {
    if (!named.second.bytes.empty()) in_order.emplace(named.second.bytes.data(), &named);
  }
  for (const auto& [first, named] : in_order) {
    if (first != data.data()) {
      throw nn::WeightFileError(file, quoted_text(named->first) + " does not start where the tensor before it ends");
    }
    data.remove_prefix(named->second.bytes.size());
  }
  if (!data.empty()) throw nn::WeightFileError(file, std::to_string(data.size()) + " bytes follow the last tensor");
}

inline SafetensorsHeader parse_safetensors(const nn::WeightFile& file) {
  const auto error = [&](const std::string& cause) { return nn::WeightFileError(file.name, cause); };
  if (file.bytes.size() < 8) throw error("is too short to be a safetensors file");
  const std::uint64_t length = little_endian(file.bytes.substr(0, 8));
  if (length > max_header_bytes) throw error("is not a safetensors file, or its header is longer than 1 MiB");
  if (length > file.bytes.size() - 8) throw error("ends within its header");
  const std::string_view data = file.bytes.substr(8 + length);

  SafetensorsHeader header;
  JsonCursor json(file.name, file.bytes.substr(8, length));
  bool has_metadata = false;
  json.object([&](const std::string& name) {
    if (name != "__metadata__") {
      if (header.tensors.emplace(name, parse_tensor(file.name, name, json, data)).second) return;
    } else if (!std::exchange(has_metadata, true)) {
      if (json.accept("null")) return;
      json.object([&](const std::string& key) {
        if (!header.metadata.emplace(key, json.string()).second) throw error(quoted_text(key) + " appears twice");
      });
      return;
    }
    throw error(quoted_text(name) + " appears twice");
  });
  json.end();
  require_tiling(file.name, header, data);
  return header;
}

}  // namespace reko::detail
