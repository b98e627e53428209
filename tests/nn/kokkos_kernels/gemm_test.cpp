// SPDX-License-Identifier: Apache-2.0
#include <algorithm>
#include <reko/nn/kokkos_kernels.hpp>
#include <vector>

#include "nn/layer_support.hpp"
#include "nn/vectors.hpp"
#include "support/catch.hpp"
#include "support/contracts.hpp"

namespace reko::test {
namespace {

std::vector<float> conv_by_gemm(const nn::ConvConfig& config, const nn::ConvWeights& weights, const HostTensor& input) {
  LayerMemory memory;
  const auto layer = memory.store.add(weights);
  const auto output = memory.junk(nn::output_shape(config, layer, shape_of(input)));
  nn::conv1d_by_gemm(Exec{}, config, layer, memory.hold(input), output,
                     memory.pool.workspace(nn::gemm_workspace_bytes(Exec{}, layer)));
  return read(output.values);
}

TEST_CASE("Convolutions by GEMM equal the built-in ones") {
  std::vector<ConvCase> cases = awkward_convs;
  cases.push_back({3, 64, 100, 64, 7, {.padding = 3}});
  cases.push_back({1500, 2, 50, 3, 3});  // more tiles than a GPU has teams
  cases.push_back({0, 2, 50, 3, 3});
  cases.push_back({3, 2, 0, 3, 3});
  for (ConvCase one : cases) {
    CAPTURE(one.batch, one.inputs, one.length, one.outputs, one.taps);
    one.config.activation = {nn::Function::leaky_relu, 0.5F};
    const HostTensor input = seeded_tensor("input", {one.batch, one.inputs, one.length});
    const auto weights = seeded_conv("conv", one.inputs, one.outputs, one.taps);
    LayerMemory memory;
    const auto layer = memory.store.add(weights);
    const auto built_in = memory.junk(nn::output_shape(one.config, layer, shape_of(input)));
    nn::conv1d(Exec{}, one.config, layer, memory.hold(input), built_in);
    CHECK(relative_error(conv_by_gemm(one.config, weights, input), read(built_in.values)) < 1e-4);
  }
}

TEST_CASE("A convolution by GEMM equals PyTorch, and gives an item the same bits in any batch") {
  const nn::ConvConfig config{.stride = 2, .padding = 7, .dilation = 3};
  const auto weights = seeded_conv("conv.all", 5, 7, 3);
  const HostTensor input = seeded_tensor("input", {3, 5, 23});
  const auto together = conv_by_gemm(config, weights, input);
  CHECK(relative_error(together, stored_tensor("layers", "conv.all").values) < 1e-5);
  const auto second = conv_by_gemm(config, weights, {{1, 5, 23}, {&input.values[115], &input.values[230]}});
  CHECK(std::equal(second.begin(), second.end(), &together[second.size()]));
}

TEST_CASE("A dense layer by GEMM equals the built-in one, in one launch and a checked workspace") {
  const Exec exec;
  LayerMemory memory;
  const nn::Activation activation{nn::Function::tanh};
  const auto layer = memory.store.add(seeded_dense("dense", 21, 37));
  const auto input = memory.hold(seeded_tensor("input", {77, 21, 1}));
  const auto built_in = memory.junk({77, 37});
  const auto by_gemm = memory.junk({77, 37});
  const auto workspace = memory.pool.workspace(nn::gemm_workspace_bytes(exec, layer));
  nn::dense(exec, activation, layer, input, built_in);
  nn::dense_by_gemm(exec, activation, layer, input, by_gemm, workspace);
  CHECK(relative_error(read(by_gemm.values), read(built_in.values)) < 1e-4);
  {
    const ToolEvents counting;
    nn::dense_by_gemm(exec, activation, layer, input, by_gemm, workspace);
    CHECK(ToolEvents::kernels == 1);
    CHECK(ToolEvents::allocations + ToolEvents::fences == 0);
  }
  CHECK_THROWS_WITH(
      nn::dense_by_gemm(exec, activation, layer, input, by_gemm, {workspace.data(), workspace.bytes() - 1}),
      Catch::Matchers::ContainsSubstring("nn::dense_by_gemm: the workspace"));
  CHECK(nn::gemm_workspace_bytes(exec, nn::DenseLayer<Memory>{100'000, 25'000, {}, {}}) <= 16'000'000);
}

}  // namespace
}  // namespace reko::test
