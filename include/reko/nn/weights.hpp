// SPDX-License-Identifier: Apache-2.0
// A layer's parameters on the host, row-major in PyTorch's shapes. Needs no Kokkos.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string_view>
#include <vector>

namespace reko::nn {

struct DenseWeights {
  int inputs = 0, outputs = 0;
  std::vector<float> weight;  ///< [outputs, inputs]
  std::vector<float> bias;    ///< [outputs]
};

struct ConvWeights {
  int inputs = 0, outputs = 0, taps = 0;
  std::vector<float> weight;  ///< [outputs, inputs, taps]
  std::vector<float> bias;    ///< [outputs]
};

struct TransposedConvWeights {
  int inputs = 0, outputs = 0, taps = 0;
  std::vector<float> weight;  ///< [inputs, outputs, taps]
  std::vector<float> bias;    ///< [outputs]
};

/// How a skip connection meets the main path.
enum class Join : std::uint8_t {
  none,
  add,
  concatenate,  ///< the main path's channels come first
};

constexpr const char* name(Join join) {
  return join == Join::none ? "none" : join == Join::add ? "add" : "concatenate";
}

/// The inverse of name(); nothing for any other text.
constexpr std::optional<Join> join_named(std::string_view text) {
  for (const Join join : {Join::none, Join::add, Join::concatenate}) {
    if (text == name(join)) return join;
  }
  return std::nullopt;
}

/// The channels that a join gives.
constexpr int joined_channels(Join join, int main, int skip) { return join == Join::concatenate ? main + skip : main; }

}  // namespace reko::nn
