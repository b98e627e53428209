// SPDX-License-Identifier: Apache-2.0
#include <algorithm>
#include <cmath>
#include <limits>
#include <reko/nn/activation.hpp>
#include <reko/nn/batch_norm.hpp>
#include <reko/nn/conv.hpp>
#include <reko/nn/dense.hpp>
#include <reko/nn/join_skip.hpp>
#include <reko/nn/max_pool.hpp>
#include <reko/nn/sum_rows.hpp>
#include <reko/nn/transposed_conv.hpp>
#include <string>
#include <vector>

#include "nn/layer_support.hpp"
#include "nn/vectors.hpp"
#include "support/catch.hpp"

namespace reko::test {
namespace {

using Catch::Matchers::ContainsSubstring;
constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();

/// Each layer, from a host tensor to a host tensor.
class Layers : public LayerMemory {
 public:
  HostTensor dense(const nn::DenseWeights& weights, const HostTensor& input, const nn::Activation& activation = {}) {
    const auto layer = store.add(weights);
    const auto output = junk(nn::output_shape(layer, shape_of(input)));
    nn::dense(Exec{}, activation, layer, hold(input), output);
    return fetch(output);
  }
  HostTensor conv(const nn::ConvConfig& config, const nn::ConvWeights& weights, const HostTensor& input) {
    const auto layer = store.add(weights);
    const auto output = junk(nn::output_shape(config, layer, shape_of(input)));
    nn::conv1d(Exec{}, config, layer, hold(input), output);
    return fetch(output);
  }
  HostTensor transposed(const nn::TransposedConvConfig& config, const nn::TransposedConvWeights& weights,
                        const HostTensor& input) {
    const auto layer = store.add(weights);
    const auto output = junk(nn::output_shape(config, layer, shape_of(input)));
    nn::transposed_conv1d(Exec{}, config, layer, hold(input), output);
    return fetch(output);
  }
  HostTensor max_pool(const nn::PoolConfig& config, const HostTensor& input) {
    const auto output = junk(nn::output_shape(config, shape_of(input)));
    nn::max_pool1d(Exec{}, config, hold(input), output);
    return fetch(output);
  }
  HostTensor join(nn::Join how, const HostTensor& main, const HostTensor& skip) {
    const auto output = junk(nn::output_shape(how, shape_of(main), shape_of(skip)));
    nn::join_skip(Exec{}, how, hold(main), hold(skip), output);
    return fetch(output);
  }
  HostTensor sum(const std::vector<Index>& offsets, const HostTensor& input) {
    const auto output = junk({offsets.empty() ? 0 : offsets.size() - 1, input.shape[1], input.shape[2]});
    nn::sum_rows(Exec{}, pool.hold(offsets), hold(input), output);
    return fetch(output);
  }
  HostTensor activate(const nn::Activation& activation, const HostTensor& input) {
    const auto in_place = hold(input);
    nn::activate(Exec{}, activation, in_place, in_place);
    return fetch(in_place);
  }

  static HostTensor fetch(const nn::Tensor<Memory>& tensor) {
    return {{static_cast<int>(tensor.shape.batch), tensor.shape.channels, tensor.shape.length}, read(tensor.values)};
  }
};

void check_as_stored(const std::string& name, const HostTensor& actual) {
  CAPTURE(name);
  const HostTensor expected = stored_tensor("layers", name);
  CHECK(actual.shape == expected.shape);
  CHECK(relative_error(actual.values, expected.values) < 1e-5);
}

TEST_CASE("Each layer equals PyTorch") {
  Layers run;
  const HostTensor x = seeded_tensor("input", {3, 5, 23});
  const auto conv = [&](const std::string& name, int taps, const nn::ConvConfig& config) {
    check_as_stored(name, run.conv(config, seeded_conv(name, 5, 7, taps), x));
  };
  conv("conv.same", 5, {.padding = 2});
  conv("conv.strided", 4, {.stride = 3, .padding = 1});
  conv("conv.dilated", 3, {.dilation = 2});
  conv("conv.all", 3, {.stride = 2, .padding = 7, .dilation = 3});
  const auto transposed = [&](const std::string& name, int taps, const nn::TransposedConvConfig& config) {
    check_as_stored(name, run.transposed(config, seeded_transposed_conv(name, 5, 7, taps), x));
  };
  transposed("transposed.doubling", 2, {.stride = 2});
  transposed("transposed.overlapping", 5, {.stride = 2, .padding = 3, .output_padding = 1});
  transposed("transposed.sparse", 2, {.stride = 3});
  check_as_stored("dense.flat", run.dense(seeded_dense("dense.flat", 115, 7), {{3, 115, 1}, x.values}));
  check_as_stored("dense.pointwise", run.dense(seeded_dense("dense.pointwise", 5, 7), x));
  check_as_stored("pool.halving", run.max_pool({}, x));
  check_as_stored("pool.overlapping", run.max_pool({.window = 5, .stride = 3}, x));
  for (const nn::Join how : {nn::Join::none, nn::Join::add, nn::Join::concatenate}) {
    check_as_stored(std::string("join.") + nn::name(how), run.join(how, x, seeded_tensor("skip", x.shape)));
  }
  check_as_stored("sum", run.sum({0, 2, 2, 3}, x));
}

TEST_CASE("A folded batch norm equals PyTorch's") {
  Layers run;
  const HostTensor x = seeded_tensor("input", {3, 5, 23});
  StateDict tensors;
  seed_batch_norm(tensors, "norm", 7);
  const nn::BatchNorm norm{tensors["norm.weight"].values, tensors["norm.bias"].values,
                           tensors["norm.running_mean"].values, tensors["norm.running_var"].values};
  check_as_stored("dense.pointwise.normalised",
                  run.dense(nn::fold_batch_norm(seeded_dense("dense.pointwise", 5, 7), norm), x));
  check_as_stored("conv.same.normalised",
                  run.conv({.padding = 2}, nn::fold_batch_norm(seeded_conv("conv.same", 5, 7, 5), norm), x));
  const auto doubling = seeded_transposed_conv("transposed.doubling", 5, 7, 2);
  check_as_stored("transposed.doubling.normalised",
                  run.transposed({.stride = 2}, nn::fold_batch_norm(doubling, norm), x));
  CHECK_THROWS_WITH(nn::fold_batch_norm(seeded_dense("other", 5, 6), norm), ContainsSubstring("is 7 but must be 6"));
}

TEST_CASE("Softplus is accurate far into both tails") {
  constexpr float infinity = std::numeric_limits<float>::infinity();
  const HostTensor input = seeded_tensor("tails", {1, 1, 20001}, 110);
  Layers run;
  const auto actual = run.activate({nn::Function::softplus}, input).values;
  int inaccurate = 0;
  for (std::size_t i = 0; i < input.values.size(); ++i) {
    const double exact = std::log1p(std::exp(double{input.values[i]}));
    inaccurate += std::abs(actual.at(i) - exact) < 5e-7 * (exact + std::numeric_limits<float>::min()) ? 0 : 1;
  }
  CHECK(inaccurate == 0);
  CHECK(run.activate({nn::Function::softplus}, {{1, 1, 3}, {-infinity, 20.5F, infinity}}).values ==
        std::vector{0.0F, 20.5F, infinity});
}

TEST_CASE("Activations equal PyTorch in each value, keep NaN and do not overflow") {
  struct Case {
    const char* name;
    nn::Function function;
    float of_low, of_high;
  };
  Layers run;
  const HostTensor wide = seeded_tensor("wide", {1, 1, 150}, 30);
  for (const Case& one : {Case{"relu", nn::Function::relu, 0, 5000},
                          {"leaky_relu", nn::Function::leaky_relu, -1000, 5000},
                          {"softplus", nn::Function::softplus, 0, 5000},
                          {"sigmoid", nn::Function::sigmoid, 0, 1},
                          {"tanh", nn::Function::tanh, -1, 1}}) {
    CAPTURE(one.name);
    const nn::Activation activation{one.function, 0.2F, 0.5F};
    const auto actual = run.activate(activation, wide).values;
    const auto expected = stored_tensor("layers", one.name).values;
    for (std::size_t i = 0; i < expected.size(); ++i) CHECK(2 * actual.at(i) == Approx(expected[i]).epsilon(1e-6));
    CHECK(run.dense({1, 1, {1}, {0}}, wide, activation).values == actual);

    const auto extremes = run.activate(activation, {{1, 1, 3}, {-5000, not_a_number, 5000}}).values;
    CHECK(2 * extremes[0] == one.of_low);
    CHECK(std::isnan(extremes[1]));
    CHECK(2 * extremes[2] == one.of_high);
  }
}

TEST_CASE("Convolutions of awkward shapes equal a plain sum, with the kernels of CPUs and of GPUs") {
  for (const ConvCase& one : awkward_convs) {
    CAPTURE(one.batch, one.inputs, one.length, one.outputs, one.taps);
    Layers run;
    const HostTensor input = seeded_tensor("input", {one.batch, one.inputs, one.length});
    const auto weights = seeded_conv("conv", one.inputs, one.outputs, one.taps);
    const auto expected = plain_conv(one.config, weights, input);
    const HostTensor actual = run.conv(one.config, weights, input);
    CHECK(relative_error(actual.values, expected) < 1e-4);

    const auto output = run.junk(shape_of(actual));
    const detail::CorrelateDirectly kernel{
        detail::checked_conv(detail::Require("test"), one.config, run.store.add(weights), run.hold(input), output)};
    detail::launch_range(Exec{}, kernel.tasks(), kernel);
    CHECK(relative_error(read(output.values), expected) < 1e-4);
  }
}

TEST_CASE("An impulse in an end bin gives the taps, and nothing in the next item") {
  Layers run;
  HostTensor impulses{{3, 1, 100}, std::vector<float>(300)};
  impulses.values[100] = impulses.values[199] = 1;
  std::vector<float> expected(300);
  expected[100] = expected[199] = 2;
  expected[102] = 1;
  expected[197] = 3;
  CHECK(run.conv({.padding = 2, .dilation = 2}, {1, 1, 3, {1, 2, 3}, {0}}, impulses).values == expected);
}

TEST_CASE("An item's output has the same bits alone and in any place of a batch") {
  Layers run;
  const auto network = [&](const HostTensor& input) {
    const auto first = run.conv({.padding = 2, .activation{nn::Function::tanh}}, seeded_conv("a", 3, 7, 5), input);
    const auto second = run.transposed({.stride = 2}, seeded_transposed_conv("b", 7, 4, 3), first);
    return run.dense(seeded_dense("c", 4, 9), run.max_pool({}, second)).values;
  };
  HostTensor batch = seeded_tensor("input", {19, 3, 11});
  batch.values[7 * 33] = not_a_number;
  const auto together = network(batch);
  for (const std::size_t item : {0, 1, 6, 8, 18}) {
    const auto alone =
        network({{1, 3, 11}, {batch.values.begin() + 33 * item, batch.values.begin() + 33 * (item + 1)}});
    CHECK(std::equal(alone.begin(), alone.end(), together.begin() + item * alone.size()));
  }
}

TEST_CASE("Pooling equals a plain loop, whether or not the strides fill a row") {
  Layers run;
  for (const int length : {3, 36, 37, 120}) {
    const HostTensor input = seeded_tensor("input", {2, 3, length});
    for (int window = 1; window <= 3; ++window) {
      for (int stride = 1; stride <= 3; ++stride) {
        std::vector<float> expected;
        for (auto row = input.values.begin(); row != input.values.end(); row += length) {
          for (int at = 0; at + window <= length; at += stride)
            expected.push_back(*std::max_element(row + at, row + at + window));
        }
        CAPTURE(length, window, stride);
        CHECK(run.max_pool({window, stride}, input).values == expected);
      }
    }
  }
}

TEST_CASE("A window with a NaN pools to NaN") {
  Layers run;
  const auto pooled = run.max_pool({}, {{1, 1, 7}, {not_a_number, 1, 1, not_a_number, -3, -2, not_a_number}}).values;
  CHECK((std::isnan(pooled.at(0)) && std::isnan(pooled.at(1))));
  CHECK(pooled.at(2) == -2);
}

TEST_CASE("Joins take long items, unequal channels, and an input as their output") {
  Layers run;
  const HostTensor main = seeded_tensor("main", {1, 1, 4099});
  const HostTensor skip = seeded_tensor("skip", {1, 2, 4099});
  std::vector<float> expected = main.values;
  expected.insert(expected.end(), skip.values.begin(), skip.values.end());
  CHECK(run.join(nn::Join::concatenate, main, skip).values == expected);

  const auto sum = run.hold(main);
  nn::join_skip(Exec{}, nn::Join::add, run.hold(main), sum, sum);
  nn::join_skip(Exec{}, nn::Join::none, sum, {}, sum);
  CHECK(read(sum.values) == run.activate({.scale = 2}, main).values);
}

TEST_CASE("Offsets that fall or pass the end give NaN, in their own segments") {
  Layers run;
  const auto sums = run.sum({0, 2, 1, 3, 4, 0xFFFFFFFF, 3, 3}, {{3, 1, 1}, {1, 2, 4}}).values;
  std::vector<float> marked;
  for (const float sum : sums) marked.push_back(std::isnan(sum) ? -1 : sum);
  CHECK(marked == std::vector<float>{3, -1, 6, -1, -1, -1, 0});
}

TEST_CASE("Layers take tensors with no items, or of no length") {
  Layers run;
  for (const HostTensor& empty : {HostTensor{{0, 3, 10}, {}}, HostTensor{{4, 3, 0}, {}}}) {
    const auto scaled = [&](int channels, int tenths) {
      return std::vector{empty.shape[0], channels, empty.shape[2] / 10 * tenths};
    };
    CHECK(run.dense(seeded_dense("a", 3, 2), empty).shape == scaled(2, 10));
    CHECK(run.conv({.padding = 2}, seeded_conv("a", 3, 2, 3), empty).shape == scaled(2, 12));
    CHECK(run.transposed({.stride = 2}, seeded_transposed_conv("a", 3, 2, 2), empty).shape == scaled(2, 20));
    CHECK(run.max_pool({}, empty).shape == scaled(3, 5));
    CHECK(run.join(nn::Join::concatenate, empty, empty).shape == scaled(6, 10));
    CHECK(run.activate({nn::Function::softplus}, empty).shape == empty.shape);
    CHECK(run.sum({}, empty).values.empty());
    CHECK(run.sum({0, 0}, empty).values == std::vector<float>(3 * empty.shape[2]));
  }
}

TEST_CASE("Layers refuse what they cannot do, by name") {
  Layers run;
  const HostTensor x = seeded_tensor("input", {2, 3, 10});
  const auto weights = seeded_conv("a", 3, 3, 3);
  CHECK_THROWS_WITH(run.conv({.stride = 0}, weights, x), ContainsSubstring("nn::conv1d: the stride is 0"));
  CHECK_THROWS_WITH(run.conv({.padding = -1}, weights, x), ContainsSubstring("the padding is -1"));
  CHECK_THROWS_WITH(run.conv({.dilation = 1 << 30}, weights, x), ContainsSubstring("the dilation"));
  CHECK_THROWS_WITH(run.conv({.stride = 2, .dilation = 5}, weights, x), ContainsSubstring("too short"));
  CHECK_THROWS_WITH(run.conv({}, seeded_conv("a", 3, 1, 257), x), ContainsSubstring("taps is 257"));
  CHECK_THROWS_WITH(run.conv({}, seeded_conv("a", 4, 3, 3), x),
                    ContainsSubstring("the input has the shape [2, 3, 10] but must have [2, 4, 10]"));
  CHECK_THROWS_WITH(run.conv({.activation{.scale = not_a_number}}, weights, x), ContainsSubstring("must be finite"));
  CHECK_THROWS_WITH(run.transposed({.stride = 2, .output_padding = 2}, seeded_transposed_conv("a", 3, 2, 2), x),
                    ContainsSubstring("the output padding is 2"));
  CHECK_THROWS_WITH(run.transposed({.padding = 6}, seeded_transposed_conv("a", 3, 2, 2), x),
                    ContainsSubstring("too short"));
  CHECK_THROWS_WITH(run.max_pool({.window = 11}, x), ContainsSubstring("too short"));
  CHECK_THROWS_WITH(run.max_pool({.window = 0}, x), ContainsSubstring("the window is 0"));
  CHECK_THROWS_WITH(run.join(nn::Join::add, x, seeded_tensor("b", {2, 4, 10})), ContainsSubstring("channels is 4"));
  CHECK_THROWS_WITH(run.join(nn::Join::concatenate, x, seeded_tensor("b", {2, 3, 9})),
                    ContainsSubstring("length is 9"));
  CHECK_THROWS_WITH(run.store.add(nn::DenseWeights{2, 1, {1}, {0}}), ContainsSubstring("layer.weight is 1"));

  const Exec exec;
  auto layer = run.store.add(weights);
  const auto input = run.hold(x);
  const auto output = run.junk(input.shape);
  const nn::ConvConfig same{.padding = 1};
  CHECK_THROWS_WITH(nn::conv1d(exec, {}, layer, input, output), ContainsSubstring("must have [2, 3, 8]"));
  CHECK_THROWS_WITH(nn::conv1d(exec, same, layer, input, input), ContainsSubstring("overlap"));
  CHECK_THROWS_WITH(nn::conv1d(exec, same, layer, input, {output.values.slice(0, 59), output.shape}),
                    ContainsSubstring("the output has 59 values"));
  CHECK_THROWS_WITH(nn::conv1d(exec, same, layer, {{nullptr, 60}, input.shape}, output), ContainsSubstring("null"));
  CHECK_THROWS_WITH(nn::activate(exec, {}, {input.values, {1, 1, 9}}, {input.values.slice(8, 9), {1, 1, 9}}),
                    ContainsSubstring("overlap"));
  for (const nn::TensorShape& shape : {nn::TensorShape{1, -1, -1}, {std::size_t{1} << 62U, 2, 2}}) {
    CHECK_THROWS_WITH(nn::activate(exec, {}, {input.values, shape}, {output.values, shape}),
                      ContainsSubstring("cannot hold"));
  }
  layer.weight = layer.weight.slice(0, 26);
  CHECK_THROWS_WITH(nn::conv1d(exec, same, layer, input, output), ContainsSubstring("the weight is 26"));
}

}  // namespace
}  // namespace reko::test
