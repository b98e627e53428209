// SPDX-License-Identifier: Apache-2.0
// Hits that contradict the detector or the field, and hits that only seem to.
#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <iterator>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "mu3e/settings.hpp"
#include "support/app/mu3e/event.hpp"
#include "support/app/mu3e/input_check.hpp"
#include "support/catch.hpp"
#include "support/toys/mu3e/simulation.hpp"

namespace mu3e::checks_test {
namespace {

using Catch::Matchers::ContainsSubstring;
using Frames = std::vector<Frame>;

Frames simulated(const SimulationConfig& config, std::uint64_t seed, std::size_t count) {
  Frames frames;
  for (std::size_t i = 0; i < count; ++i) frames.push_back(simulate_frame(config, seed, i).hits);
  return frames;
}

Frames changed(Frames frames, const std::function<void(Frame&)>& change) {
  std::ranges::for_each(frames, change);
  return frames;
}

Frames scaled(const Frames& frames, float factor) {
  return changed(frames, [&](Frame& frame) {
    for (auto& layer : frame.layers) {
      for (reko::ChunkHit& hit : layer) hit = {factor * hit.x, factor * hit.y, factor * hit.z};
    }
  });
}

class Judge {
 public:
  explicit Judge(float bz = -1)
      : bz_(bz), prober_(make_reconstructor(common::Stream(), field_probe_settings({.bz = bz}))) {}

  /// Why a run on these files stops; empty if it does not.
  std::string stop(const std::vector<Frames>& files, std::size_t chunk_frames = 100) {
    InputCheck check = make_check();
    try {
      for (std::size_t i = 0; i < files.size(); ++i) read(check, i, files[i], chunk_frames);
      check.end_run();
    } catch (const std::runtime_error& error) {
      return error.what();
    }
    return {};
  }

  InputCheck make_check() {
    return {{.bz = bz_}, [this](const Chunk& chunk) { return prober_->result_of(chunk); }};
  }

  static void read(InputCheck& check, std::size_t file, const Frames& frames, std::size_t chunk_frames) {
    const auto source = std::make_shared<const std::filesystem::path>("file" + std::to_string(file));
    for (std::size_t first = 0; first < frames.size(); first += chunk_frames) {
      ChunkFiller filler;
      InputChunk chunk;
      for (std::size_t i = first; i < std::min(first + chunk_frames, frames.size()); ++i) {
        filler.add(frames[i].spans());
        chunk.frames.emplace_back().source = source;
        chunk.frames.back().number = i;
      }
      chunk.data.words = filler.take_chunk();
      check.add(chunk);
    }
    check.end_file();
  }

 private:
  float bz_;
  std::unique_ptr<Reconstructor> prober_;
};

TEST_CASE("Mu3e hits in another unit or order of layers stop the run, in any file") {
  Judge judge;
  const Frames valid = simulated({}, 11, 40);
  for (const auto& [factor, unit] : {std::pair{0.1F, "in cm"}, {1e-3F, "in m,"}, {1e3F, "in um"}}) {
    CHECK_THAT(judge.stop({valid, scaled(valid, factor)}), ContainsSubstring("file1: ") && ContainsSubstring(unit));
    CHECK_THAT(judge.stop({scaled({valid[0]}, factor)}), ContainsSubstring(unit));
  }
  const auto stop_with = [&](const std::function<void(Frame&)>& change) {
    return judge.stop({changed(valid, change)});
  };
  CHECK_THAT(stop_with([](Frame& f) { std::ranges::reverse(f.layers); }), ContainsSubstring("reverse order"));
  CHECK_THAT(stop_with([](Frame& f) {
               f.layers = {{{}, f.layers[0], f.layers[1], f.layers[2]}};
             }),
             ContainsSubstring("numbered from 1"));
  for (std::size_t layer = 0; layer < 3; ++layer) {
    CHECK_THAT(stop_with([&](Frame& f) { f.layers[layer].swap(f.layers[layer + 1]); }), ContainsSubstring("swapped"));
  }
  CHECK_THAT(stop_with([](Frame& f) { f.layers[3].clear(); }), ContainsSubstring("layer 3 has no hits"));
  CHECK_THAT(judge.stop({scaled(valid, 3)}), ContainsSubstring("do not lie on the layers"));

  for (const auto& [factor, unit] : {std::pair{0.1F, "cm"}, {1e-3F, "m"}, {1e3F, "um"}}) {
    const Frames shrunk = changed({valid.begin(), valid.begin() + 12}, [by = factor](Frame& frame) {
      for (auto& layer : frame.layers) {
        for (reko::ChunkHit& hit : layer) hit.z *= by;
      }
    });
    CHECK_THAT(judge.stop({shrunk}), ContainsSubstring(std::string("z seems to be in ") + unit + ","));
  }

  Frames one_damaged = valid;
  one_damaged[0] = scaled({valid[0]}, 0.1F)[0];
  CHECK(judge.stop({one_damaged, scaled({valid[1]}, 3)}).empty());
}

TEST_CASE("A wrong sign or strength of Mu3e's field stops the run, however the frames are cut into chunks") {
  Judge judge;
  for (const auto& [config, count] : {std::pair{SimulationConfig{.bz = 1}, 7},
                                      {{.rate = 1e9, .bz = 1}, 1},
                                      {{.rate = 0, .signal = 1, .bz = 1}, 20},
                                      {{.rate = 1e7, .bz = 1, .noise = 30}, 300}}) {
    const Frames frames = simulated(config, 12, count);
    CHECK_THAT(judge.stop({frames}), ContainsSubstring("sign") && ContainsSubstring("--set bz=1"));
    CHECK(Judge(1).stop({frames}).empty());
  }
  for (const double bz : {-0.5, -0.8, -1.25, -2.0}) {
    CAPTURE(bz);
    const Frames frames = simulated({.bz = bz}, 13, 500);
    CHECK_THAT(judge.stop({frames}), ContainsSubstring("strength"));
    CHECK(judge.stop({frames}, 7) == judge.stop({frames}));
    CHECK(Judge(static_cast<float>(bz)).stop({frames}).empty());
  }
  CHECK_THAT(Judge(-10).stop({simulated({}, 14, 200)}), ContainsSubstring("--set bz=-1.0"));

  Frames joined = simulated({}, 15, 500);
  std::ranges::copy(simulated({.bz = 1}, 16, 7000), std::back_inserter(joined));
  CHECK_THAT(judge.stop({joined}), ContainsSubstring("sign"));
}

TEST_CASE("A misplaced frame of Mu3e is marked in a chunk that no sample needs") {
  Judge judge;
  InputCheck check = judge.make_check();
  const Frames valid = simulated({}, 18, 100);
  const auto source = std::make_shared<const std::filesystem::path>("file");
  for (std::size_t round = 0; round < 8; ++round) {
    ChunkFiller filler;
    InputChunk chunk;
    for (std::size_t i = 0; i < valid.size(); ++i) {
      filler.add((i == round ? scaled({valid[i]}, 2)[0] : valid[i]).spans());
      chunk.frames.emplace_back().source = source;
    }
    chunk.data.words = filler.take_chunk();
    check.add(chunk);
    CHECK((chunk.frames[round].is_misplaced && std::ranges::count(chunk.frames, true, &InputFrame::is_misplaced) == 1));
  }
}

TEST_CASE("Mu3e's short files are judged together, also if ranks share them") {
  Judge judge;
  std::vector<Frames> files;
  for (const Frame& frame : simulated({.bz = 1}, 17, 40)) files.push_back({frame});
  const std::string cause = judge.stop(files);
  CHECK_THAT(cause, ContainsSubstring("sign"));

  InputCheck first = judge.make_check(), second = judge.make_check();
  for (std::size_t i = 0; i < files.size(); ++i) {
    if (i <= 1) Judge::read(first, i, files[i], 1);
    if (i >= 1) Judge::read(second, i, files[i], 1);
  }
  first.end_run();
  common::Merger packer(common::Merger::Numbering{});
  second.merge(packer);
  common::Merger adder{std::string_view(packer.packed())};
  first.merge(adder);
  CHECK_THROWS_WITH(first.end_run(), cause);
}

TEST_CASE("No sound run of Mu3e is stopped, however short or noisy", "[statistics]") {
  Judge judge;
  const std::vector<std::pair<SimulationConfig, std::size_t>> runs{
      {{}, 100},
      {{.rate = 0, .signal = 1}, 300},
      {{.rate = 1e7}, 40},
      {{.rate = 1e9}, 4},
      {{.rate = 0, .noise = 100}, 100},
      {{.rate = 0, .noise = 600}, 16},
      {{.tails = 0.1, .efficiency = 0.8, .noise = 50}, 100}};
  for (std::uint64_t seed = 1; seed <= 12; ++seed) {
    for (const auto& [config, most] : runs) {
      CAPTURE(seed, config.rate, config.noise);
      CHECK_THAT(judge.stop({simulated(config, seed, 1 + seed * 37 % most)}), Catch::Matchers::Equals(""));
    }
  }
  // Hot pixels that look like an electron.
  const Frame hot{{{{{23.75F, 0, 1}}, {{30, -1.5F, 4}}, {{64.5F, -32.5F, 26}}, {{68.5F, -50.5F, 35}}}}};
  CHECK(judge.stop({Frames(500, hot), {}, Frames(3)}).empty());
}

}  // namespace
}  // namespace mu3e::checks_test
