// SPDX-License-Identifier: Apache-2.0
// Each layer, at PVFinder's shapes, beside a thread for each output value and, if it is linked, KokkosBatched's GEMM.
#include <Kokkos_Core.hpp>
#include <array>
#include <cstddef>
#include <functional>
#include <reko/nn/conv.hpp>
#include <reko/nn/dense.hpp>
#include <reko/nn/join_skip.hpp>
#include <reko/nn/max_pool.hpp>
#include <reko/nn/sum_rows.hpp>
#include <reko/nn/transposed_conv.hpp>
#include <reko/vertex/track_features.hpp>
#include <set>
#include <string>
#include <vector>

#if defined(REKO_HAS_KOKKOS_KERNELS)
#include <reko/nn/kokkos_kernels.hpp>
#endif

#include "harness/measure.hpp"
#include "harness/values.hpp"
#include "nn/layer_support.hpp"
#include "nn/plain_layers.hpp"
#include "nn/vectors.hpp"

namespace bench::layers {

namespace nn = reko::nn;
namespace test = reko::test;

namespace {

constexpr std::size_t max_events = reko::detail::is_host<Exec> ? 10 : 500;
constexpr int channels = 64, bins = reko::PvGrid::interval_bins;

/// The tensors of one benchmark, for a number of events.
class Layer {
 public:
  Layer(benchmark::State& state, std::size_t events)
      : intervals(events * reko::PvGrid::intervals), state_(&state), events_(events) {}

  const Exec exec;
  const std::size_t intervals;
  nn::WeightStore<Memory> store;
  nn::Tensor<Memory> ours, theirs;

  nn::Tensor<Memory> input(const nn::TensorShape& shape) {
    values_ += shape.size();
    return random(shape);
  }
  void outputs(const nn::TensorShape& shape) {
    ours = input(shape);
    theirs = random(shape);
  }
  [[nodiscard]] bool agree(const char* failure) const {
    return check(*state_, test::relative_error(read_ends(ours.values), read_ends(theirs.values)) < 1e-4, failure);
  }

  /// `launch` fills `ours`, and plain(i) value i of `theirs`. Returns the medians of `launch` and `other`, or zeros.
  template <class Plain>
  std::array<double, 2> compare(const Action& launch, const Plain& plain, std::size_t flops, std::size_t weights = 0,
                                const Trial& other = {}) const {
    const auto baseline = [&] {
      Kokkos::parallel_for(Kokkos::RangePolicy<Exec, int>(exec, 0, static_cast<int>(ours.shape.size())), plain);
    };
    launch();
    baseline();
    if (!agree("the baseline's output differs")) return {};
    const auto [time, plain_time, other_time] = medians_of(*state_, on_streams(launch), on_streams(baseline), other);
    report(*state_, Work(events_, sizeof(float) * (values_ + weights), flops), time, rate(events_, plain_time));
    return {time, other_time};
  }

 private:
  nn::Tensor<Memory> random(const nn::TensorShape& shape) {
    arrays_.push_back(random_values(shape.size(), arrays_.size()));
    return {arrays_.back(), shape};
  }

  benchmark::State* state_;
  std::size_t events_, values_ = 0;
  std::vector<Array<float>> arrays_;
};

struct ConvShape {
  int inputs, outputs, taps, length;
};

/// A length of 1 is a dense layer, on 10 tracks an interval.
void convolution(benchmark::State& state, std::size_t events, const ConvShape& shape) {
  Layer l(state, events);
  const auto layer = l.store.add(test::seeded_conv("layer", shape.inputs, shape.outputs, shape.taps));
  const nn::DenseLayer<Memory> dense{layer.inputs, layer.outputs, layer.weight, layer.bias};
  const nn::ConvConfig config{.padding = layer.taps / 2, .activation = {nn::Function::relu}};
  const auto input = l.input({shape.length == 1 ? 10 * l.intervals : l.intervals, layer.inputs, shape.length});
  l.outputs(nn::output_shape(config, layer, input.shape));
  const auto launch = [&] {
    if (shape.length == 1) return nn::dense(l.exec, config.activation, dense, input, l.ours);
    nn::conv1d(l.exec, config, layer, input, l.ours);
  };
  Trial gemm;
#if defined(REKO_HAS_KOKKOS_KERNELS)
  const reko::Block<Memory> work("gemm", nn::gemm_workspace_bytes(l.exec, layer));
  gemm = on_streams([&] { nn::conv1d_by_gemm(l.exec, config, layer, input, l.theirs, work.workspace()); });
  launch();
  if (!l.agree("the GEMM's output differs")) return;
  Kokkos::deep_copy(l.exec, Array<float>(l.theirs.values.data(), l.theirs.values.size()), -1.0F);
#endif
  const std::size_t macs = l.ours.shape.size() * layer.inputs * layer.taps;
  const auto [time, gemm_time] =
      l.compare(launch, PlainConv{layer, input, l.theirs}, 2 * macs, layer.weight.size() + layer.bias.size(), gemm);
  if (time > 0) state.counters["gmac_per_s"] = 1e-9 * rate(macs, time);
  if (gemm_time > 0) state.counters["gemm_gmac_per_s"] = 1e-9 * rate(macs, gemm_time);
}

void transposed_convolution(benchmark::State& state, std::size_t events) {
  Layer l(state, events);
  const auto layer = l.store.add(test::seeded_transposed_conv("layer", channels, channels, 2));
  const nn::TransposedConvConfig config{.stride = 2};
  const auto input = l.input({l.intervals, channels, bins / 2});
  l.outputs(nn::output_shape(config, layer, input.shape));
  l.compare([&] { nn::transposed_conv1d(l.exec, config, layer, input, l.ours); }, PlainUpsample{layer, input, l.theirs},
            2 * l.ours.shape.size() * channels, layer.weight.size() + layer.bias.size());
}

void max_pool(benchmark::State& state, std::size_t events) {
  Layer l(state, events);
  const auto input = l.input({l.intervals, channels, bins});
  l.outputs({l.intervals, channels, bins / 2});
  l.compare([&] { nn::max_pool1d(l.exec, nn::PoolConfig{}, input, l.ours); }, PlainPool{input, l.theirs}, 0);
}

void activation(benchmark::State& state, std::size_t events) {
  Layer l(state, events);
  const auto input = l.input({l.intervals, channels, bins});
  const nn::Activation softplus{nn::Function::softplus};
  l.outputs(input.shape);
  l.compare([&] { nn::activate(l.exec, softplus, input, l.ours); }, PlainSoftplus{input, l.theirs},
            2 * input.shape.size());
}

void join(benchmark::State& state, std::size_t events, nn::Join kind) {
  Layer l(state, events);
  const auto path = l.input({l.intervals, channels, bins}), skip = l.input(path.shape);
  l.outputs(nn::output_shape(kind, path.shape, skip.shape));
  l.compare([&] { nn::join_skip(l.exec, kind, path, skip, l.ours); }, PlainJoin{kind, path, skip, l.theirs},
            kind == nn::Join::add ? path.shape.size() : 0);
}

/// An interval has from 0 to 20 tracks.
void sum_rows(benchmark::State& state, std::size_t events) {
  Layer l(state, events);
  test::Pool pool;
  test::Random random(1);
  std::vector<reko::Index> host(l.intervals + 1);
  for (std::size_t i = 0; i < l.intervals; ++i) host[i + 1] = host[i] + test::below(random, 21);
  const auto offsets = pool.hold(host);
  const auto input = l.input({host.back(), 8, bins});
  l.outputs({l.intervals, 8, bins});
  l.compare([&] { nn::sum_rows(l.exec, offsets, input, l.ours); }, PlainSum{offsets.data(), input, l.theirs},
            input.shape.size(), host.size());
}

const bool registered = [] {
  const auto add_sizes = [](const std::string& name, const std::function<void(benchmark::State&, std::size_t)>& run) {
    for (const std::size_t events : std::set<std::size_t>{1, max_events / 10, max_events}) {
      add("nn_layer" + name + (events == max_events ? "" : part("events", events)), 5, benchmark::kMillisecond,
          [=](benchmark::State& state) { run(state, events); });
    }
  };
  for (const ConvShape& shape :
       {ConvShape{20, 800, 1, 1}, {8, 64, 25, 100}, {64, 64, 7, 100}, {64, 64, 5, 50}, {16, 16, 7, 100}}) {
    add_sizes(part("inputs", shape.inputs) + part("outputs", shape.outputs) + part("taps", shape.taps) +
                  part("length", shape.length),
              [=](benchmark::State& state, std::size_t events) { convolution(state, events, shape); });
  }
  add_sizes("/transposed_conv", transposed_convolution);
  add_sizes("/max_pool", max_pool);
  add_sizes("/softplus", activation);
  for (const nn::Join kind : {nn::Join::add, nn::Join::concatenate}) {
    add_sizes(std::string("/") + name(kind),
              [=](benchmark::State& state, std::size_t events) { join(state, events, kind); });
  }
  add_sizes("/sum_rows", sum_rows);
  return true;
}();

}  // namespace
}  // namespace bench::layers
