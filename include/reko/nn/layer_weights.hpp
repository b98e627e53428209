// SPDX-License-Identifier: Apache-2.0
// A layer's parameters where kernels read them. Layers never write them, so all threads and streams can share one copy.
#pragma once

#include <cstddef>
#include <vector>

#include <Kokkos_Core.hpp>

#include <reko/core/buffer.hpp>
#include <reko/core/detail/require.hpp>
#include <reko/core/span.hpp>
#include <reko/nn/detail/weights/weight_checks.hpp>
#include <reko/nn/weights.hpp>

namespace reko::nn {

// These own nothing, and have the layouts of weights.hpp.
template <class Memory>
struct DenseLayer {
  int inputs = 0, outputs = 0;
  Span<const float, Memory> weight, bias;
};

template <class Memory>
struct ConvLayer {
  int inputs = 0, outputs = 0, taps = 0;
  Span<const float, Memory> weight, bias;
};

template <class Memory>
struct TransposedConvLayer {
  int inputs = 0, outputs = 0, taps = 0;
  Span<const float, Memory> weight, bias;
};

/// Owns copies of weights, for callers that have no memory pool. A layer is valid while the store or a copy of it
/// lives.
template <class Memory>
class WeightStore {
 public:
  /// For start-up: each add() allocates, copies and waits. Throws std::invalid_argument for a wrong size or a value
  /// that is not finite.
  DenseLayer<Memory> add(const DenseWeights& host) {
    check(host);
    return {host.inputs, host.outputs, hold(host.weight), hold(host.bias)};
  }
  ConvLayer<Memory> add(const ConvWeights& host) {
    check(host);
    return {host.inputs, host.outputs, host.taps, hold(host.weight), hold(host.bias)};
  }
  TransposedConvLayer<Memory> add(const TransposedConvWeights& host) {
    check(host);
    return {host.inputs, host.outputs, host.taps, hold(host.weight), hold(host.bias)};
  }

 private:
  template <class Weights>
  static void check(const Weights& host) {
    reko::detail::require_weights(reko::detail::Require("nn::WeightStore::add"), "layer", host);
  }

  Span<const float, Memory> hold(const std::vector<float>& values) {
    const auto& block = blocks_.emplace_back("reko::nn::weights", values.size() * sizeof(float));
    const Span<float, Memory> held(reinterpret_cast<float*>(block.bytes().data()), values.size());
    const typename Memory::execution_space exec;
    reko::copy(exec, held, Span<const float, Kokkos::HostSpace>(values.data(), values.size()));
    exec.fence("reko::nn::WeightStore::add");
    return held;
  }

  std::vector<Block<Memory>> blocks_;
};

}  // namespace reko::nn
