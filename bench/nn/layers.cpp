// SPDX-License-Identifier: Apache-2.0
// Layers of PVFinder's shapes, beside a thread for each output value and, if it is linked, KokkosBatched's GEMM; and
// the whole UNet layer by layer.
#include <Kokkos_Core.hpp>
#include <cstddef>
#include <reko/nn/conv.hpp>
#include <vector>

#if defined(REKO_HAS_KOKKOS_KERNELS)
#include <reko/nn/kokkos_kernels.hpp>
#endif

#include "measure.hpp"
#include "nn/layer_support.hpp"
#include "nn/layered_pvfinder.hpp"
#include "nn/vectors.hpp"

namespace bench::layers {

namespace nn = reko::nn;
namespace test = reko::test;
using test::Exec;
using test::Memory;

/// With the padding that keeps the length, and a ReLU.
struct PlainConv {
  nn::ConvLayer<Memory> layer;
  nn::Tensor<Memory> input, output;

  KOKKOS_FUNCTION void operator()(int i) const {
    const int length = input.shape.length;
    const int item = i / length / layer.outputs;
    const int o = i / length % layer.outputs;
    const int start = i % length - layer.taps / 2;
    float sum = layer.bias[o];
    for (int r = Kokkos::max(-start, 0); r < Kokkos::min(layer.taps, length - start); ++r) {
      for (int c = 0; c < layer.inputs; ++c) {
        sum += layer.weight[(o * layer.inputs + c) * layer.taps + r] * input(item, c, start + r);
      }
    }
    output.values[i] = sum < 0 ? 0 : sum;
  }
};

namespace {

constexpr std::size_t events = reko::detail::is_host<Exec> ? 10 : 500;
constexpr std::size_t intervals = events * reko::PvGrid::intervals;

nn::Tensor<Memory> random_tensor(test::LayerMemory& memory, const nn::TensorShape& shape) {
  test::Random random(1);
  std::vector<float> values(shape.size());
  for (float& value : values) value = test::between(random, 0, 1);
  return {memory.pool.hold(values), shape};
}

/// One tap is a dense layer: dense() makes the same launch.
void nn_layer(benchmark::State& state) {
  const auto argument = [&](std::size_t i) { return static_cast<int>(state.range(i)); };
  const int length = argument(3);
  const Exec exec;
  test::LayerMemory memory;
  const auto layer = memory.store.add(test::seeded_conv("layer", argument(0), argument(1), argument(2)));
  const nn::ConvConfig config{.padding = layer.taps / 2, .activation = {nn::Function::relu}};
  const auto input = random_tensor(memory, {length == 1 ? 10 * intervals : intervals, layer.inputs, length});
  const auto ours = memory.junk(nn::output_shape(config, layer, input.shape));
  const auto theirs = memory.junk(ours.shape);
  const auto agree = [&] { return test::relative_error(test::read(ours.values), test::read(theirs.values)) < 1e-4; };

  const auto built_in = [&] {
    nn::conv1d(exec, config, layer, input, ours);
    exec.fence();
  };
  const auto plain = [&] {
    Kokkos::parallel_for(Kokkos::RangePolicy<Exec, int>(exec, 0, static_cast<int>(ours.shape.size())),
                         PlainConv{layer, input, theirs});
    exec.fence();
  };
  built_in();
#if defined(REKO_HAS_KOKKOS_KERNELS)
  const auto workspace = memory.pool.workspace(nn::gemm_workspace_bytes(exec, layer));
  const auto gemm = [&] {
    nn::conv1d_by_gemm(exec, config, layer, input, theirs, workspace);
    exec.fence();
  };
  gemm();
  if (!check(state, agree(), "the GEMM's output differs")) return;
#endif
  plain();
  if (!check(state, agree(), "the baseline's output differs")) return;

  Times reko_times, plain_times, gemm_times;
  for ([[maybe_unused]] auto round : state) {
    state.SetIterationTime(reko_times.time(built_in));
    plain_times.time(plain);
#if defined(REKO_HAS_KOKKOS_KERNELS)
    gemm_times.time(gemm);
#endif
  }
  const double giga_macs = 1e-9 * static_cast<double>(ours.shape.size()) * layer.inputs * layer.taps;
  state.counters["gmac_per_s"] = giga_macs / reko_times.median();
  state.counters["speedup"] = plain_times.median() / reko_times.median();
  if (!gemm_times.empty()) state.counters["gemm_gmac_per_s"] = giga_macs / gemm_times.median();
}

void nn_layered_unet(benchmark::State& state) {
  const test::ModelShape& shape = test::stored_models.at(state.range(0));
  const Exec exec;
  test::LayerMemory memory;
  const test::LayeredUnet unet(test::seeded_model(shape.channels, shape.latent, shape.join), intervals);
  const auto input = random_tensor(memory, {intervals, shape.latent, reko::PvGrid::interval_bins});
  const auto output = memory.junk({intervals, 1, reko::PvGrid::interval_bins});
  const auto run = [&] {
    unet(exec, input, output);
    exec.fence();
  };
  run();
  Times times;
  for ([[maybe_unused]] auto round : state) state.SetIterationTime(times.time(run));
  state.counters["channels"] = shape.channels;
  state.counters["events_per_s"] = events / times.median();
}

BENCHMARK(nn_layer)
    ->ArgNames({"inputs", "outputs", "taps", "length"})
    ->Args({20, 800, 1, 1})
    ->Args({8, 64, 25, 100})
    ->Args({64, 64, 7, 100})
    ->Args({64, 64, 5, 50})
    ->Args({16, 16, 7, 100})
    ->UseManualTime()
    ->Iterations(5)
    ->Unit(benchmark::kMillisecond);
BENCHMARK(nn_layered_unet)
    ->ArgName("model")
    ->DenseRange(0, 2)
    ->UseManualTime()
    ->Iterations(5)
    ->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace bench::layers
