// SPDX-License-Identifier: Apache-2.0
// Allen's weight files: layers one after another, without names. Needs no Kokkos.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <reko/nn/batch_norm.hpp>
#include <reko/nn/detail/weights/stored_values.hpp>
#include <reko/nn/detail/weights/weight_checks.hpp>
#include <reko/nn/weight_file.hpp>
#include <reko/nn/weights.hpp>

namespace reko::detail {

/// Has Safetensors' readers of layers, each of which takes the next layer. The names are for messages.
class AllenFile {
 public:
  explicit AllenFile(const nn::WeightFile& file) : name_(file.name), rest_(file.bytes) {}

  int read_integer(const std::string& what) { return static_cast<int>(little_endian(take(what, 1))); }

  nn::DenseWeights read_dense(const std::string& module, int inputs, int outputs) {
    return filled(module, nn::DenseWeights{inputs, outputs, {}, {}});
  }
  nn::ConvWeights read_conv(const std::string& module, int inputs, int outputs, int taps) {
    expect(module, "inputs, outputs and taps", {inputs, outputs, taps});
    return filled(module, nn::ConvWeights{inputs, outputs, taps, {}, {}});
  }
  /// Its stride must equal its taps.
  nn::TransposedConvWeights read_transposed_conv(const std::string& module, int inputs, int outputs, int taps) {
    expect(module, "inputs, outputs, taps and stride", {inputs, outputs, taps, taps});
    return filled(module, nn::TransposedConvWeights{inputs, outputs, taps, {}, {}});
  }
  nn::BatchNorm read_batch_norm(const std::string& module, int channels) {
    expect(module, "channels", {channels});
    const float epsilon = read(module + ".eps", {1}).front();
    const auto part = [&](const char* suffix) { return read(module + suffix, {channels}); };
    return {part(".weight"), part(".bias"), part(".running_mean"), part(".running_var"), epsilon};
  }

  void require_all_read() const {
    if (!rest_.empty()) {
      throw nn::WeightFileError(name_, std::to_string(rest_.size()) + " bytes follow " + quoted_text(last_));
    }
  }

 private:
  std::string_view take(const std::string& what, std::size_t words) {
    if (words > rest_.size() / 4) throw nn::WeightFileError(name_, "ends within " + quoted_text(what));
    const std::string_view taken = rest_.substr(0, 4 * words);
    rest_.remove_prefix(taken.size());
    last_ = what;
    return taken;
  }
  std::vector<float> read(const std::string& tensor, const std::vector<int>& shape) {
    return finite_floats(name_, tensor, stored_float, take(tensor, count_values(shape)));
  }
  void expect(const std::string& module, const std::string& meaning, const std::vector<int>& wanted) {
    std::vector<int> found(wanted.size());
    for (int& value : found) value = read_integer(module);
    if (found != wanted) {
      throw nn::WeightFileError(name_, quoted_text(module) + " has the " + meaning + " " + shape_text(found) +
                                           " but must have " + shape_text(wanted));
    }
  }
  template <class Weights>
  Weights filled(const std::string& module, Weights layer) {
    layer.weight = read(module + ".weight", weight_shape(layer));
    layer.bias = read(module + ".bias", std::vector{layer.outputs});  // nvcc 13.0 drops bare braces
    return layer;
  }

  std::string_view name_, rest_;
  std::string last_;
};

}  // namespace reko::detail
