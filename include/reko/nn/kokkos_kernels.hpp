// SPDX-License-Identifier: Apache-2.0
// Dense layers and convolutions through KokkosBatched's GEMM. Needs Kokkos-Kernels: link reko::kernels.
#pragma once

#include <cstddef>

#include <reko/core/workspace.hpp>
#include <reko/nn/conv.hpp>
#include <reko/nn/dense.hpp>
#include <reko/nn/detail/layers/kokkos_kernels_gemm.hpp>

namespace reko::nn {

/// For a DenseLayer or a ConvLayer, and any batch. At most 16 MB if inputs * taps + outputs is at most 125,000.
template <class Exec, class Layer>
std::size_t gemm_workspace_bytes(const Exec& exec, const Layer& layer) {
  int taps = 1;
  if constexpr (requires { layer.taps; }) taps = layer.taps;
  const reko::detail::Require require("nn::gemm_workspace_bytes");
  return reko::detail::scratch_bytes<reko::detail::GemmScratch>(
      reko::detail::most_gemm_teams(exec), reko::detail::gemm_slot_rows(require, layer.inputs, layer.outputs, taps));
}

/// dense(), to within rounding.
template <class Exec>
void dense_by_gemm(const Exec& exec, const Activation& activation, const DenseLayer<MemoryOf<Exec>>& layer,
                   const ConstTensor<MemoryOf<Exec>>& input, const Tensor<MemoryOf<Exec>>& output,
                   const Workspace<MemoryOf<Exec>>& workspace) {
  const reko::detail::Require require("nn::dense_by_gemm");
  const auto correlation =
      reko::detail::checked_correlation(require, activation, layer, 1, input, output, output_shape(layer, input.shape));
  reko::detail::launch_gemm(exec, require, correlation, workspace);
}

/// conv1d(), to within rounding.
template <class Exec>
void conv1d_by_gemm(const Exec& exec, const ConvConfig& config, const ConvLayer<MemoryOf<Exec>>& layer,
                    const ConstTensor<MemoryOf<Exec>>& input, const Tensor<MemoryOf<Exec>>& output,
                    const Workspace<MemoryOf<Exec>>& workspace) {
  const reko::detail::Require require("nn::conv1d_by_gemm");
  reko::detail::launch_gemm(exec, require, reko::detail::checked_conv(require, config, layer, input, output),
                            workspace);
}

}  // namespace reko::nn
