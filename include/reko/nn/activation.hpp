// SPDX-License-Identifier: Apache-2.0
// Activations: alone, or as the last step of a layer that has weights.
#pragma once

#include <cmath>
#include <cstdint>

#include <reko/core/detail/pack_math.hpp>
#include <reko/core/detail/pack_memory.hpp>
#include <reko/nn/detail/layers/row_packs.hpp>
#include <reko/nn/detail/layers/tensor_checks.hpp>
#include <reko/nn/tensor.hpp>

namespace reko::nn {

enum class Function : std::uint8_t { identity, relu, leaky_relu, softplus, sigmoid, tanh };

/// scale * function(x). NaN stays NaN, and softplus(x) is x above 20, as in PyTorch.
struct Activation {
  Function function = Function::identity;
  float leak = 0.01F;  ///< the slope of leaky_relu below zero
  float scale = 1;

  /// Of a float, in a kernel or on the host. Layers pass vectors too.
  template <class Real>
  KOKKOS_FORCEINLINE_FUNCTION Real operator()(Real x) const {
    if (function == Function::relu) {
      x = x < 0 ? Real{} : x;
    } else if (function == Function::leaky_relu) {
      x = x < 0 ? leak * x : x;
    } else if (function != Function::identity) {
      constexpr int W = reko::detail::lanes_of<Real>;
#if defined(REKO_DETAIL_ON_GPU)  // the copy below would cost the convolution 14 registers
      for (int i = 0; i < W; ++i) reko::detail::set_lane(x, i, smooth(reko::detail::lane(x, i)));
#else
      if constexpr (W > 1 && reko::detail::is_single<Real>) {
        if (function == Function::softplus) return scale * reko::detail::softplus(x);
      }
      reko::detail::ScalarOf<Real> values[W];  // or each call would save and restore the whole vector
      reko::detail::store<W>(values, x);
      for (auto& value : values) value = smooth(value);
      x = reko::detail::load<W>(values);
#endif
    }
    return scale * x;
  }

 private:
  [[nodiscard]] KOKKOS_FUNCTION float smooth(float x) const {
    if (function == Function::softplus) return x > 20 ? x : Kokkos::log1p(Kokkos::exp(x));
    return function == Function::sigmoid ? 1 / (1 + Kokkos::exp(-x)) : Kokkos::tanh(x);
  }
};

}  // namespace reko::nn

namespace reko::detail {

inline void require_activation(const Require& require, const nn::Activation& activation) {
  require.that(activation.function <= nn::Function::tanh, "the activation's function is unknown");
  require.that(std::isfinite(activation.leak) && std::isfinite(activation.scale),
               "the activation's leak and scale must be finite");
}

struct ActivateValues {
  static constexpr const char* label = "reko::nn::activate";
  nn::Activation activation;
  const float* input;
  float* output;

  template <int W>
  KOKKOS_FORCEINLINE_FUNCTION Floats<W> read(int /*row*/, int first, int left) const {
    return load<W>(input + first, left);
  }
  template <int W>
  KOKKOS_FORCEINLINE_FUNCTION void write(int /*row*/, int first, int left, Floats<W> values) const {
    store<W>(output + first, activation(values), left);
  }
};

}  // namespace reko::detail

namespace reko::nn {

/// The output has the input's shape, and may be the input.
template <class Exec>
void activate(const Exec& exec, const Activation& activation, const ConstTensor<MemoryOf<Exec>>& input,
              const Tensor<MemoryOf<Exec>>& output) {
  const reko::detail::Require require("nn::activate");
  reko::detail::require_activation(require, activation);
  reko::detail::require_tensor(require, "the input", input);
  reko::detail::require_shape(require, "the output", output, input.shape);
  reko::detail::require_same_or_apart(require, input, output);
  reko::detail::launch_row_packs(exec, 1, input.shape.size(),
                                 reko::detail::ActivateValues{activation, input.values.data(), output.values.data()});
}

}  // namespace reko::nn
