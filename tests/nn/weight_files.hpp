// SPDX-License-Identifier: Apache-2.0
// Writes the files that the library reads.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <map>
#include <sstream>
#include <string>
#include <vector>

namespace reko::test {

struct HostTensor {
  std::vector<int> shape;
  std::vector<float> values;
};
using StateDict = std::map<std::string, HostTensor>;

template <class T>
std::string raw_bytes(const std::vector<T>& values) {
  std::string bytes(values.size() * sizeof(T), '\0');
  if (!bytes.empty()) std::memcpy(bytes.data(), values.data(), bytes.size());
  return bytes;
}

inline std::string safetensors_file(const std::string& header, const std::string& data) {
  return raw_bytes<std::uint64_t>({header.size()}) + header + data;
}

/// `metadata` is the inside of a JSON object.
inline std::string safetensors_file(const StateDict& tensors, const std::string& metadata = "") {
  std::string header = metadata.empty() ? "" : R"("__metadata__":{)" + metadata + "}";
  std::string data;
  for (const auto& [name, tensor] : tensors) {
    std::string shape;
    for (const int extent : tensor.shape) shape.append(shape.empty() ? "" : ",").append(std::to_string(extent));
    const std::string first = std::to_string(data.size());
    data += raw_bytes(tensor.values);
    header += (header.empty() ? "\"" : ",\"") + name + R"(":{"dtype":"F32","shape":[)" + shape +
              R"(],"data_offsets":[)" + first + "," + std::to_string(data.size()) + "]}";
  }
  return safetensors_file("{" + header + "}", data);
}

/// The authors' pvfinder_model.json. `head` is the members before the tensors.
inline std::string pvfinder_json(const StateDict& tensors,
                                 const std::string& head = R"("format":"allen-tensors/1","kind":"pvfinder")") {
  std::ostringstream text;
  text.precision(9);
  const auto list = [&](const auto& values) {
    for (std::size_t i = 0; i < values.size(); ++i) text << (i > 0 ? "," : "") << values[i];
  };
  const char* separator = "";
  text << "{" << head << R"(,"tensors":{)";
  for (const auto& [name, tensor] : tensors) {
    text << separator << '"' << name << R"(":{"shape":[)";
    list(tensor.shape);
    text << R"(],"data":[)";
    list(tensor.values);
    text << "]}";
    separator = ",\n";
  }
  return text.str() + "}}";
}

inline std::string weight_and_bias(const StateDict& tensors, const std::string& module) {
  return raw_bytes(tensors.at(module + ".weight").values) + raw_bytes(tensors.at(module + ".bias").values);
}

inline std::string allen_fc_file(const StateDict& tensors) {
  std::string bytes;
  for (const char* module : {"layer1", "layer2", "layer3", "layer4", "layer5", "layer6A"}) {
    bytes += weight_and_bias(tensors, module);
  }
  return bytes;
}

inline std::string allen_cnn_file(const StateDict& tensors, float epsilon = 1e-5F) {
  std::string bytes = raw_bytes<std::uint32_t>({0xCAFE0001});
  for (const std::string module : {"rcbn1.0", "rcbn1.1", "rcbn2.0", "rcbn2.1", "rcbn3.0", "rcbn3.1", "up1.0", "up1.1.0",
                                   "up1.1.1", "up2.0", "up2.1.0", "up2.1.1", "out_intermediate", "outc"}) {
    const std::vector<int>& shape = tensors.at(module + ".weight").shape;
    if (shape.size() == 1) {
      bytes += raw_bytes(shape) + raw_bytes<float>({epsilon}) + weight_and_bias(tensors, module) +
               raw_bytes(tensors.at(module + ".running_mean").values) +
               raw_bytes(tensors.at(module + ".running_var").values);
    } else if (module == "up1.0" || module == "up2.0") {
      bytes += raw_bytes<int>({shape[0], shape[1], shape[2], 2}) + weight_and_bias(tensors, module);
    } else {
      bytes += raw_bytes<int>({shape[1], shape[0], shape[2]}) + weight_and_bias(tensors, module);
    }
  }
  return bytes;
}

}  // namespace reko::test
