// SPDX-License-Identifier: Apache-2.0
// Named tensors from a safetensors file, for any network. Needs no Kokkos.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <reko/nn/batch_norm.hpp>
#include <reko/nn/detail/weights/safetensors_header.hpp>
#include <reko/nn/weight_file.hpp>
#include <reko/nn/weights.hpp>

namespace reko::nn {

/// Whether a layer was saved with a bias. A file that says otherwise is refused.
enum class Bias : std::uint8_t {
  stored,
  none,  ///< PyTorch's bias=False: the layer gets zeros
};

/// Reads F32, F64, F16 and BF16 tensors as floats. The header has at most 1 MiB, and a tensor 8 dimensions and 2^30
/// values. Every refusal is a WeightFileError that names the file and the tensor.
class Safetensors {
 public:
  /// Checks the header. The file's bytes must outlive this object.
  explicit Safetensors(const WeightFile& file) : name_(file.name), header_(reko::detail::parse_safetensors(file)) {}
  /// For the library's readers of other files of named tensors.
  Safetensors(const WeightFile& file, reko::detail::SafetensorsHeader header)
      : name_(file.name), header_(std::move(header)) {}

  [[nodiscard]] std::optional<std::string> metadata(const std::string& key) const {
    const auto found = header_.metadata.find(key);
    return found == header_.metadata.end() ? std::nullopt : std::optional(found->second);
  }
  [[nodiscard]] bool contains(const std::string& name) const { return header_.tensors.contains(name); }
  [[nodiscard]] std::vector<int> shape(const std::string& name) const { return find(name).shape; }

  /// Row-major. Refuses another shape, and a value that is not a finite float.
  std::vector<float> read(const std::string& name, const std::vector<int>& wanted_shape) {
    const auto& tensor = find(name);
    if (tensor.shape != wanted_shape) {
      refuse(name, "has the shape " + reko::detail::shape_text(tensor.shape) + " but must have " +
                       reko::detail::shape_text(wanted_shape));
    }
    if (tensor.type.exponent_bits == 0) {
      refuse(name, "has the type " + std::string(tensor.type.name) + " but must have F32, F64, F16 or BF16");
    }
    used_.insert(name);
    return reko::detail::finite_floats(name_, name, tensor.type, tensor.bytes);
  }

  // PyTorch's modules: MODULE.weight and MODULE.bias.
  DenseWeights read_dense(const std::string& module, int inputs, int outputs, Bias bias = Bias::stored) {
    return filled(module, DenseWeights{inputs, outputs, {}, {}}, bias);
  }
  ConvWeights read_conv(const std::string& module, int inputs, int outputs, int taps, Bias bias = Bias::stored) {
    return filled(module, ConvWeights{inputs, outputs, taps, {}, {}}, bias);
  }
  TransposedConvWeights read_transposed_conv(const std::string& module, int inputs, int outputs, int taps,
                                             Bias bias = Bias::stored) {
    return filled(module, TransposedConvWeights{inputs, outputs, taps, {}, {}}, bias);
  }
  /// Ignores MODULE.num_batches_tracked. Safetensors files do not hold epsilon: it is PyTorch's default.
  BatchNorm read_batch_norm(const std::string& module, int channels) {
    used_.insert(module + ".num_batches_tracked");
    const auto part = [&](const char* suffix) { return read(module + suffix, {channels}); };
    return {part(".weight"), part(".bias"), part(".running_mean"), part(".running_var"), header_.epsilon};
  }

  /// Refuses a tensor that has not been read, which is the sign of another network.
  void require_all_read() const {
    for (const auto& named : header_.tensors) {
      if (!used_.contains(named.first)) refuse(named.first, "is not expected");
    }
  }

 private:
  [[noreturn]] void refuse(const std::string& tensor, const std::string& cause) const {
    throw WeightFileError(name_, reko::detail::quoted_text(tensor) + " " + cause);
  }
  [[nodiscard]] const reko::detail::StoredTensor& find(const std::string& name) const {
    if (!contains(name)) refuse(name, "is missing");
    return header_.tensors.at(name);
  }
  template <class Weights>
  Weights filled(const std::string& module, Weights layer, Bias bias) {
    layer.weight = read(module + ".weight", reko::detail::weight_shape(layer));
    if (bias == Bias::none) {
      if (contains(module + ".bias")) refuse(module + ".bias", "is not expected with Bias::none");
      layer.bias.assign(static_cast<std::size_t>(layer.outputs), 0.0F);
    } else {
      layer.bias = read(module + ".bias", std::vector{layer.outputs});  // nvcc 13.0 drops bare braces
    }
    return layer;
  }

  std::string name_;
  reko::detail::SafetensorsHeader header_;
  std::set<std::string> used_;
};

}  // namespace reko::nn
