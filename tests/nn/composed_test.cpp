// SPDX-License-Identifier: Apache-2.0
// A network that the library does not know, from its public headers alone. docs/layers.md quotes it.
#include <cstddef>
#include <future>
#include <reko/nn/conv.hpp>
#include <reko/nn/dense.hpp>
#include <reko/nn/max_pool.hpp>
#include <reko/nn/safetensors.hpp>
#include <string>
#include <vector>

#include "nn/models.hpp"
#include "nn/own_instance.hpp"
#include "nn/vectors.hpp"
#include "support/catch.hpp"
#include "support/contracts.hpp"
#include "support/device.hpp"

namespace reko::test {
namespace {

/// Conv1d(2, 6, 5, padding=2), BatchNorm1d(6), ReLU(), MaxPool1d(4), Flatten(), Linear(48, 3), Sigmoid()
class PulseTagger {
 public:
  explicit PulseTagger(const nn::WeightFile& file) {
    nn::Safetensors tensors(file);
    filter_ = store_.add(nn::fold_batch_norm(tensors.read_conv("0", 2, 6, 5), tensors.read_batch_norm("1", 6)));
    head_ = store_.add(tensors.read_dense("5", 48, 3));
    tensors.require_all_read();
  }

  /// [batch, 2, 32] to [batch, 3]. `scratch` has 240 floats for each item, rounded up to 128 bytes.
  void operator()(const Exec& exec, const nn::ConstTensor<Memory>& pulses, const nn::Tensor<Memory>& scores,
                  const Workspace<Memory>& scratch) const {
    const std::size_t batch = pulses.shape.batch;
    Carver<Memory> carver(scratch);
    const nn::Tensor<Memory> filtered(carver.span<float>(batch * 192), {batch, 6, 32});
    const nn::Tensor<Memory> pooled(carver.span<float>(batch * 48), {batch, 6, 8});
    nn::conv1d(exec, {.padding = 2, .activation = {nn::Function::relu}}, filter_, pulses, filtered);
    nn::max_pool1d(exec, {.window = 4}, filtered, pooled);
    nn::dense(exec, {nn::Function::sigmoid}, head_, pooled.flattened(), scores);
  }

 private:
  nn::WeightStore<Memory> store_;
  nn::ConvLayer<Memory> filter_;
  nn::DenseLayer<Memory> head_;
};

PulseTagger seeded_tagger() {
  StateDict tensors;
  seed_layer(tensors, "0", {6, 2, 5});
  seed_batch_norm(tensors, "1", 6);
  seed_layer(tensors, "5", {3, 48});
  return PulseTagger({"tagger.safetensors", safetensors_file(tensors)});
}

TEST_CASE("A user's network equals PyTorch, and runs without allocating or waiting") {
  const PulseTagger tagger = seeded_tagger();
  const Exec exec;
  Pool pool;
  const nn::Tensor<Memory> pulses(pool.hold(seeded_tensor("pulses", {20, 2, 32}).values), {20, 2, 32});
  const nn::Tensor<Memory> scores(pool.junk<float>(60), {20, 3});
  const auto scratch = pool.workspace(20 * 240 * sizeof(float));
  tagger(exec, pulses, scores, scratch);
  const auto first = read(scores.values);
  CHECK(relative_error(first, stored_tensor("layers", "tagger").values) < 1e-5);
  {
    const ToolEvents counting;
    tagger(exec, pulses, scores, scratch);
    CHECK(ToolEvents::kernels == 3);
    CHECK(ToolEvents::unlabelled_kernels + ToolEvents::allocations + ToolEvents::fences + ToolEvents::copies == 0);
  }
  CHECK(read(scores.values) == first);
}

TEST_CASE("Threads with their own streams share a network's weights") {
  const PulseTagger tagger = seeded_tagger();
  Pool pool;
  const nn::Tensor<Memory> pulses(pool.hold(seeded_tensor("pulses", {20, 2, 32}).values), {20, 2, 32});
  const auto start = [&](const Exec& exec, int rounds) {
    const nn::Tensor<Memory> scores(pool.junk<float>(60), {20, 3});
    const auto scratch = pool.workspace(sizeof(float) * 20 * 240);
    return std::async(own_thread(), [&tagger, exec, rounds, pulses, scores, scratch] {
      for (int i = 0; i < rounds; ++i) tagger(exec, pulses, scores, scratch);
      exec.fence();
      return scores.values;
    });
  };
  const std::vector<Exec> streams{own_instance(), own_instance()};
  const auto alone = read(start(streams[0], 1).get());
  auto first = start(streams[0], 50);
  auto second = start(streams[1], 50);
  first.wait();
  second.wait();
  CHECK(read(first.get()) == alone);
  CHECK(read(second.get()) == alone);
}

}  // namespace
}  // namespace reko::test
