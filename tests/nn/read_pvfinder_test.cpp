// SPDX-License-Identifier: Apache-2.0
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <optional>
#include <random>
#include <reko/nn/read_pvfinder.hpp>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "nn/models.hpp"
#include "support/catch.hpp"

namespace reko::test {
namespace {

using Catch::Matchers::ContainsSubstring;

std::vector<float> parameters_of(const nn::PvFinderModel& model) {
  std::vector<float> all;
  const auto append = [&](const auto&... layers) {
    for (const auto* values : {&layers.weight..., &layers.bias...})
      all.insert(all.end(), values->begin(), values->end());
  };
  for (const auto& layer : model.layers) append(layer);
  append(model.rcbn1, model.rcbn2, model.rcbn3, model.up1, model.up1_conv, model.up2, model.up2_conv,
         model.out_intermediate, model.outc);
  return all;
}

nn::PvFinderModel through_safetensors(const StateDict& tensors, const std::string& metadata = "",
                                      std::optional<nn::Join> join = std::nullopt) {
  return nn::read_pvfinder({"net", safetensors_file(tensors, metadata)}, join);
}

nn::PvFinderModel through_allen(const StateDict& tensors, std::optional<nn::Join> join = std::nullopt) {
  return nn::read_allen_pvfinder({"fc", allen_fc_file(tensors)}, {"cnn", allen_cnn_file(tensors)}, join);
}

TEST_CASE("The seeded state_dict has the published number of parameters, and those of a tensor all differ") {
  std::size_t trainable = 0;
  for (auto [name, tensor] : seeded_tensors(16, 4, nn::Join::none)) {
    CAPTURE(name);
    if (name.find("running") == std::string::npos) trainable += tensor.values.size();
    std::ranges::sort(tensor.values);
    CHECK(std::ranges::adjacent_find(tensor.values) == tensor.values.end());
  }
  CHECK(trainable == 20185);
}

TEST_CASE("Allen's files give the same model as safetensors") {
  for (const nn::Join join : {nn::Join::none, nn::Join::add, nn::Join::concatenate}) {
    const nn::PvFinderModel model = through_allen(seeded_tensors(3, 2, join), join);
    nn::validate(model);
    CHECK(model.join == join);
    CHECK(parameters_of(model) == parameters_of(seeded_model(3, 2, join)));
  }

  StateDict tensors = seeded_tensors(1, 1, nn::Join::none);
  tensors["rcbn1.1.weight"].values = {1};
  tensors["rcbn1.1.running_var"].values = {1};
  const auto model = nn::read_allen_pvfinder({"fc", allen_fc_file(tensors)}, {"cnn", allen_cnn_file(tensors, 3)});
  CHECK(model.rcbn1.weight[0] == tensors["rcbn1.0.weight"].values[0] / 2);  // the file's own epsilon
}

TEST_CASE("pvfinder_model.json gives the same model as safetensors, in both its forms") {
  StateDict tensors = seeded_tensors(3, 2, nn::Join::none);
  const auto read = [&](const std::string& head) { return nn::read_pvfinder({"net", pvfinder_json(tensors, head)}); };
  const std::string newer =
      R"("format":"allen-tensors/1","kind":"pvfinder","notes":[null,true,{"a":-1.5}],"metadata":)";
  const auto model = read(newer + R"({"latent_channels":2,"bn_eps":1e-05,"activation":"relu"})");
  CHECK(parameters_of(model) == parameters_of(seeded_model(3, 2, nn::Join::none)));
  CHECK((model.join == nn::Join::none && !model.join_is_assumed));

  tensors["rcbn1.1.weight"].values = tensors["rcbn1.1.running_var"].values = {3, 3, 3};
  const float scaled = 1.5F * tensors["rcbn1.0.weight"].values[0];
  CHECK(read(newer + R"({"bn_eps":1})").rcbn1.weight[0] == scaled);
  CHECK(read(R"("format":"pvfinder-model/1","bn_eps":1)").rcbn1.weight[0] == scaled);
}

TEST_CASE("A fault in pvfinder_model.json is named") {
  const std::string good = pvfinder_json(seeded_tensors(1, 1, nn::Join::none));
  const auto read = [&](const std::string& from, const std::string& to) {
    return nn::read_pvfinder({"net", std::string(good).replace(good.find(from), from.size(), to)});
  };
  CHECK_THROWS_WITH(read("tensors/1", "tensors/2"), ContainsSubstring("its format is 'allen-tensors/2'"));
  CHECK_THROWS_WITH(read("format", "form"), ContainsSubstring("lacks the 'format'"));
  CHECK_THROWS_WITH(read("pvfinder", "ghosts"), ContainsSubstring("its kind is 'ghosts'"));
  CHECK_THROWS_WITH(read("data\":[", "data\":[1,"), ContainsSubstring("'layer1.bias' has 21 values"));
  CHECK_THROWS_WITH(read("data\":[", "data\":[null,"), ContainsSubstring("the JSON needs a number at its byte"));
  CHECK_THROWS_WITH(read("layer2.bias", "layer1.bias"), ContainsSubstring("appears twice"));
  CHECK_THROWS_WITH(read("{", "{\"bn_eps\":-1,"), ContainsSubstring("bn_eps"));
  CHECK_THROWS_WITH(read("{", "{\"deep\":" + std::string(100000, '[')), ContainsSubstring("32 levels"));
  CHECK_THROWS_WITH(nn::read_pvfinder({"net", good}, nn::Join::add), ContainsSubstring("its join is 'none'"));
  for (std::size_t size = 0; size < good.size(); size += 211) {
    CHECK_THROWS_AS(nn::read_pvfinder({"net", good.substr(0, size)}), nn::WeightFileError);
  }
}

TEST_CASE("Safetensors whose metadata are null have none") {
  const std::string file = safetensors_file(
      R"({"__metadata__": null, "a":{"dtype":"F32","shape":[1],"data_offsets":[0,4]}})", raw_bytes<float>({2}));
  CHECK(nn::Safetensors({"net", file}).read("a", {1}) == std::vector{2.0F});
}

TEST_CASE("A join is found by its name, and by no other text") {
  for (const nn::Join join : {nn::Join::none, nn::Join::add, nn::Join::concatenate}) {
    CHECK(nn::join_named(nn::name(join)) == join);
  }
  for (const char* text : {"", "Add", "concat"}) CHECK_FALSE(nn::join_named(text).has_value());
}

TEST_CASE("The join comes from the metadata, the caller or the shapes, which must agree") {
  const StateDict narrow = seeded_tensors(3, 2, nn::Join::add);
  const StateDict wide = seeded_tensors(3, 2, nn::Join::concatenate);
  const std::string adds = R"("format_version":"1","join":"add","trained_on":"a toy","other":"")";
  CHECK(through_safetensors(narrow, adds).join == nn::Join::add);
  CHECK(through_safetensors(narrow, adds, nn::Join::add).trained_on == "a toy");
  CHECK(through_safetensors(narrow).join == nn::Join::none);
  CHECK(through_safetensors(narrow, "", nn::Join::add).join == nn::Join::add);
  CHECK(through_safetensors(wide).join == nn::Join::concatenate);
  CHECK(through_allen(narrow).join == nn::Join::none);
  CHECK(through_allen(wide).join == nn::Join::concatenate);

  CHECK(through_safetensors(narrow).join_is_assumed);
  CHECK(through_allen(narrow).join_is_assumed);
  CHECK_FALSE(through_safetensors(narrow, R"("join":"none")").join_is_assumed);
  CHECK_FALSE(through_allen(narrow, nn::Join::none).join_is_assumed);
  CHECK_FALSE(through_safetensors(wide).join_is_assumed);

  CHECK_THROWS_WITH(through_safetensors(narrow, adds, nn::Join::none), "net: its join is 'add', not 'none'");
  CHECK_THROWS_WITH(through_safetensors(wide, adds),
                    "net: 'up2.0.weight' has the shape [6, 3, 2] but must have [3, 3, 2]");
  CHECK_THROWS_WITH(through_allen(narrow, nn::Join::concatenate), ContainsSubstring("cnn: 'up2.0' has the inputs"));
  CHECK_THROWS_WITH(through_safetensors(narrow, R"("join":"concat")"), ContainsSubstring("its join is 'concat'"));
  CHECK_THROWS_WITH(through_safetensors(narrow, R"("format_version":"2")"),
                    "net: its format_version is '2' but must be 1");
}

TEST_CASE("Each tensor that is missing, of another shape or not finite is refused by name") {
  const StateDict good = seeded_tensors(3, 1, nn::Join::concatenate);
  for (const auto& named : good) {
    const std::string& name = named.first;
    StateDict tensors = good;
    tensors[name].values.back() = std::numeric_limits<float>::quiet_NaN();
    CHECK_THROWS_WITH(through_safetensors(tensors), ContainsSubstring("net: '" + name + "' is not a finite"));
    CHECK_THROWS_WITH(through_allen(tensors),
                      ContainsSubstring((name.starts_with("layer") ? "fc: '" : "cnn: '") + name + "' is not a finite"));
    tensors[name].shape.push_back(1);
    CHECK_THROWS_WITH(through_safetensors(tensors),
                      ContainsSubstring("net: '" + name + "'") && ContainsSubstring("must have"));
    tensors.erase(name);
    CHECK_THROWS_WITH(through_safetensors(tensors), "net: '" + name + "' is missing");
  }
}

TEST_CASE("Weights of another network are refused") {
  StateDict tensors = seeded_tensors(3, 2, nn::Join::none);
  const std::string fc = allen_fc_file(tensors);
  const std::string cnn = allen_cnn_file(tensors);
  SECTION("num_batches_tracked is ignored, but no other extra") {
    tensors["up1.1.1.num_batches_tracked"] = {{}, {7}};
    CHECK_NOTHROW(through_safetensors(tensors));
    tensors["layer7.weight"] = {{1}, {0}};
    CHECK_THROWS_WITH(through_safetensors(tensors), "net: 'layer7.weight' is not expected");
  }
  SECTION("a transposed layer6A") {
    tensors["layer6A.weight"].shape = {20, 200};
    CHECK_THROWS_WITH(through_safetensors(tensors),
                      "net: 'layer6A.weight' has the shape [20, 200] but must have [200, 20]");
  }
  SECTION("no channels") {
    tensors["rcbn1.0.weight"] = {{0, 2, 25}, {}};
    CHECK_THROWS_WITH(through_safetensors(tensors), ContainsSubstring("'rcbn1.0.weight' has 2 inputs and 0 outputs"));
  }
  SECTION("a batch norm that cannot be folded") {
    tensors["rcbn2.1.running_var"].values[1] = -1;
    CHECK_THROWS_WITH(through_allen(tensors), ContainsSubstring("cnn: 'rcbn2.1'") && ContainsSubstring("running_var"));
    tensors["rcbn2.1.running_var"].values[1] = 0;
    tensors["rcbn2.1.weight"].values[1] = 3e38F;
    CHECK_THROWS_WITH(through_safetensors(tensors), ContainsSubstring("'rcbn2.1'") && ContainsSubstring("not finite"));
  }
  SECTION("Allen's files swapped, of two models, or too long") {
    CHECK_THROWS_WITH(nn::read_allen_pvfinder({"a", cnn}, {"b", fc}), ContainsSubstring("b: does not start with"));
    const auto with_latent = [&](int latent) {
      return nn::read_allen_pvfinder({"fc", allen_fc_file(seeded_tensors(3, latent, nn::Join::none))}, {"cnn", cnn});
    };
    CHECK_THROWS_WITH(with_latent(1), "fc: ends within 'layer6A.weight'");
    CHECK_THROWS_WITH(with_latent(3), "fc: 8400 bytes follow 'layer6A.bias'");
    CHECK_THROWS_WITH(nn::read_allen_pvfinder({"fc", fc}, {"cnn", cnn + "xy"}), "cnn: 2 bytes follow 'outc.bias'");
  }
}

TEST_CASE("validate names the tensor that does not fit") {
  nn::PvFinderModel model = seeded_model(3, 2, nn::Join::add);
  CHECK_THROWS_WITH(nn::validate({}), ContainsSubstring("rcbn1 must have"));
  model.outc.bias[0] = std::numeric_limits<float>::infinity();
  CHECK_THROWS_WITH(nn::validate(model), ContainsSubstring("outc.bias is not finite"));
  model.join = nn::Join::concatenate;
  CHECK_THROWS_WITH(nn::validate(model),
                    ContainsSubstring("up2.weight has the shape [3, 3, 2] but must have [6, 3, 2]"));
  model.rcbn3.weight.pop_back();
  CHECK_THROWS_WITH(nn::validate(model), ContainsSubstring("rcbn3.weight is 44 but must be 45"));
  std::swap(model.layers[5].inputs, model.layers[5].outputs);
  CHECK_THROWS_WITH(nn::validate(model), ContainsSubstring("layer6A.weight has the shape [20, 200]"));
}

/// Whether load(bytes) gives a model, which must be valid. The bytes end where their allocation does.
template <class Load>
bool loads(std::string_view bytes, const Load& load) {
  const std::vector<char> exact(bytes.begin(), bytes.end());
  try {
    nn::validate(load(nn::WeightFile{"mutant", {exact.data(), exact.size()}}));
  } catch (const nn::WeightFileError& error) {
    if (!std::string_view(error.what()).starts_with("mutant: ")) FAIL(error.what());
    return false;
  }
  return true;
}

/// Three in four changes fall in the first `structure` bytes.
template <class Load>
void mutate_and_truncate(const std::string& good, std::size_t structure, int rounds, const Load& load) {
  std::mt19937 random(6);
  REQUIRE(loads(good, load));
  int accepted = 0;
  for (int round = 0; round < rounds; ++round) {
    CAPTURE(round);
    std::string bytes = good;
    const std::size_t at = random() % ((round % 4 == 0 ? good.size() : structure) - 4);
    const std::uint32_t words[]{0, 1, 4096, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFF, 0x7F800000, 0x7F7FFFFF};
    switch (random() % 5) {
      case 0:
        bytes[at] = static_cast<char>(bytes[at] ^ 1 << random() % 8);
        break;
      case 1:
        bytes[at] = "0189\"\\,:[]{}-u "[random() % 16];
        break;
      case 2:
        std::memcpy(&bytes[at / 4 * 4], &words[random() % 8], 4);
        break;
      case 3:
        bytes.erase(at, 1 + random() % 4);
        break;
      default:
        bytes.replace(at, 4, good, random() % (structure - 4), 4);
    }
    accepted += loads(bytes, load) ? 1 : 0;
    const std::size_t kept = round < 24 ? round : round < 32 ? good.size() + 23 - round : at;
    if (loads(std::string_view(good).substr(0, kept), load)) FAIL("accepted the first " << kept << " bytes");
  }
  CHECK(accepted > 0);
  CHECK(accepted < rounds);
}

void mutate_weight_files(int rounds) {
  const StateDict tensors = seeded_tensors(2, 1, nn::Join::concatenate);
  const std::string whole = safetensors_file(tensors, R"("join":"concatenate","trained_on":"\u00e9\ud83d\ude00 €")");
  const std::string fc = allen_fc_file(tensors);
  const std::string cnn = allen_cnn_file(tensors);
  mutate_and_truncate(whole, whole.find("]}}") + 3, rounds, [](const auto& file) { return nn::read_pvfinder(file); });
  mutate_and_truncate(fc, fc.size(), rounds, [&](const auto& file) {
    return nn::read_allen_pvfinder(file, {"cnn", cnn});
  });
  mutate_and_truncate(cnn, cnn.size(), rounds, [&](const auto& file) {
    // A cnn file that is valid for another latent width would be reported against the fc file.
    return nn::read_allen_pvfinder({"mutant", fc}, file);
  });
}

TEST_CASE("A mutated weight file gives a valid model or a refusal, and a truncated one a refusal") {
  mutate_weight_files(400);
}

TEST_CASE("Many more mutations of weight files", "[.][mutation]") { mutate_weight_files(20000); }

}  // namespace
}  // namespace reko::test
