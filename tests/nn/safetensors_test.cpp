// SPDX-License-Identifier: Apache-2.0
#include <cstdint>
#include <limits>
#include <reko/nn/safetensors.hpp>
#include <string>
#include <utility>
#include <vector>

#include "nn/weight_files.hpp"
#include "support/catch.hpp"

namespace reko::test {
namespace {

/// What is thrown on opening a file and reading all of its tensor "t".
std::string refusal_of(const std::string& bytes) {
  try {
    nn::Safetensors tensors({"f", bytes});
    tensors.read("t", tensors.shape("t"));
  } catch (const nn::WeightFileError& error) {
    return error.what();
  }
  return "accepted";
}

template <class T>
std::string one_tensor_file(const std::string& type, const std::vector<T>& values) {
  return safetensors_file(R"({"t":{"dtype":")" + type + R"(","shape":[)" + std::to_string(values.size()) +
                              R"(],"data_offsets":[0,)" + std::to_string(values.size() * sizeof(T)) + "]}}",
                          raw_bytes(values));
}

template <class T>
std::vector<float> values_read(const std::string& type, const std::vector<T>& values) {
  const std::string bytes = one_tensor_file(type, values);
  return nn::Safetensors({"f", bytes}).read("t", {static_cast<int>(values.size())});
}

TEST_CASE("Safetensors of four types are read as floats, if finite") {
  using Halves = std::vector<std::uint16_t>;
  using Floats = std::vector<float>;
  const Floats singles{0, -1.5F, 0.1F, std::numeric_limits<float>::max(), std::numeric_limits<float>::denorm_min()};
  CHECK(values_read("F32", singles) == singles);
  CHECK(values_read<double>("F64", {0.1, -3e38, 1e-300}) == Floats{0.1F, -3e38F, 0});
  CHECK(values_read("F16", Halves{0x3C00, 0xC500, 0x7BFF, 0x0001, 0x03FF, 0}) ==
        Floats{1, -5, 65504, 0x1p-24F, 0x3FFp-24F, 0});
  CHECK(values_read("BF16", Halves{0x3F80, 0xC049, 0x7F7F, 0x0001}) == Floats{1, -3.140625F, 0x1.FEp127F, 0x1p-133F});

  for (const std::string& bytes :
       {one_tensor_file("BF16", Halves{0, 0xFFC0}), one_tensor_file<double>("F64", {0, 1e39}),
        one_tensor_file("F32", Floats{0, -std::numeric_limits<float>::infinity()})}) {
    CHECK(refusal_of(bytes) == "f: 't' is not a finite float at element 1");
  }
  CHECK(refusal_of(one_tensor_file("F16", Halves{0, 0x7C00})) ==
        "f: 't' is not a finite float at element 1; F16 overflows above 65,504, so save as BF16 or F32");
  CHECK(refusal_of(one_tensor_file("I16", Halves{1})) == "f: 't' has the type I16 but must have F32, F64, F16 or BF16");
}

TEST_CASE("A layer saved without a bias gets zeros, but only on request") {
  const std::vector<float> weight{1, 2, 3, 4, 5, 6}, zeros(3);
  const std::string bytes = safetensors_file(StateDict{{"dense.weight", {{3, 2}, weight}},
                                                       {"conv.weight", {{3, 1, 2}, weight}},
                                                       {"up.weight", {{1, 3, 2}, weight}},
                                                       {"biased.weight", {{3, 2}, weight}},
                                                       {"biased.bias", {{3}, {7, 8, 9}}}});
  nn::Safetensors tensors({"f", bytes});
  CHECK_THROWS_WITH(tensors.read_dense("dense", 2, 3), "f: 'dense.bias' is missing");
  CHECK_THROWS_WITH(tensors.read_dense("biased", 2, 3, nn::Bias::none),
                    "f: 'biased.bias' is not expected with Bias::none");

  const nn::DenseWeights dense = tensors.read_dense("dense", 2, 3, nn::Bias::none);
  CHECK(dense.weight == weight);
  CHECK(dense.bias == zeros);
  CHECK(tensors.read_conv("conv", 1, 3, 2, nn::Bias::none).bias == zeros);
  CHECK(tensors.read_transposed_conv("up", 1, 3, 2, nn::Bias::none).bias == zeros);
  CHECK(tensors.read_dense("biased", 2, 3).bias == std::vector<float>{7, 8, 9});
  CHECK_NOTHROW(tensors.require_all_read());
}

TEST_CASE("A safetensors header may have spaces, escapes, any order, scalars and empty tensors") {
  const std::string bytes = safetensors_file(
      R"( { "b" : { "shape" : [ ], "data_offsets" : [ 4 , 8 ], "dtype" : "F32" },
            "none": {"dtype": "U8", "shape": [3, 0], "data_offsets": [4, 4]},
            "__metadata__": {"text": "\"\\\/\n\u0041\u00e9\u20AC\ud83d\ude00 é€😀"},
            "a": {"dtype": "F32", "shape": [1, 1], "data_offsets": [0, 4]} }   )",
      raw_bytes<float>({1, 2}));
  nn::Safetensors tensors({"f", bytes});
  CHECK(tensors.metadata("text") == "\"\\/\nAé€😀 é€😀");
  CHECK(!tensors.metadata("other"));
  CHECK(tensors.shape("none") == std::vector{3, 0});
  CHECK(tensors.read("a", {1, 1}) == std::vector{1.F});
  CHECK(tensors.read("b", {}) == std::vector{2.F});
  CHECK_THROWS_WITH(tensors.read("a", {1}), "f: 'a' has the shape [1, 1] but must have [1]");
  CHECK_THROWS_WITH(tensors.read("c\x1b", {1}), "f: 'c?' is missing");
  CHECK_THROWS_WITH(tensors.require_all_read(), "f: 'none' is not expected");
}

TEST_CASE("A damaged safetensors header is refused with its cause") {
  const auto tensor = [](const std::string& shape, const std::string& offsets, const std::string& name = "t") {
    return "\"" + name + R"(":{"dtype":"F32","shape":[)" + shape + R"(],"data_offsets":[)" + offsets + "]}";
  };
  const std::string good = tensor("2", "0,8");
  const auto with_text = [&](const std::string& text) { return R"("__metadata__":{"k":")" + text + "\"}," + good; };
  const std::vector<std::pair<std::string, std::string>> cases{
      {good, "accepted"},
      {good + ",", "needs '\"'"},
      {good + "}", "needs its end"},
      {good + "," + good, "'t' appears twice"},
      {R"("__metadata__":{},"__metadata__":{})", "'__metadata__' appears twice"},
      {R"("__metadata__":{"k":"","k":""})", "'k' appears twice"},
      {R"("__metadata__":{"k":1})", "needs '\"'"},
      {R"("t":{"dtype":"F32","shape":[2]})", "'t' needs a dtype, a shape and data_offsets"},
      {R"("t":{"shape":[2],"shape":[2]})", "repeated field 'shape'"},
      {R"("t":{"dtype":"F24","shape":[2],"data_offsets":[0,8]})", "unknown type 'F24'"},
      {tensor("3", "0,8"), "'t' has 8 bytes, but its shape [3] needs 12"},
      {tensor("3", "0,12"), "'t' passes the end"},
      {tensor("1", "0,4"), "4 bytes follow the last tensor"},
      {tensor("1", "4,8"), "'t' does not start where"},
      {good + "," + tensor("1", "4,8", "u"), "'u' does not start where"},
      {tensor("2", "8,0"), "in order"},
      {tensor("2", ""), "two data_offsets"},
      {tensor("-2", "0,8"), "whole number"},
      {tensor("2.0", "0,8"), "needs ']'"},
      {tensor("02", "0,8"), "leading zeros"},
      {tensor("18446744073709551616", "0,8"), "below 2^64"},
      {tensor("4611686018427387906", "0,8"), "more than 2^30 values"},
      {tensor("1,1,1,1,1,1,1,1,2", "0,8"), "more than 8 dimensions"},
      {with_text("\n"), "control characters"},
      {with_text("\\x"), "known escape"},
      {with_text("\\u12"), "four hexadecimal digits"},
      {with_text("\\ud83d"), "surrogate pair"},
      {with_text("\\ude00"), "Unicode character"},
      {with_text("\xC0\x80"), "valid UTF-8"},
      {with_text("\xE2\x82"), "valid UTF-8"},
      {with_text(std::string(1 << 20, 'x')), "longer than 1 MiB"},
  };
  for (const auto& [members, cause] : cases) {
    CHECK_THAT(refusal_of(safetensors_file("{" + members + "}", std::string(8, '\0'))),
               Catch::Matchers::ContainsSubstring(cause));
  }
}

}  // namespace
}  // namespace reko::test
