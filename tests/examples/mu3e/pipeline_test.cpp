// SPDX-License-Identifier: Apache-2.0
#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <memory>

#include "mu3e/settings.hpp"
#include "support/app/mu3e/event.hpp"
#include "support/contracts.hpp"
#include "support/data.hpp"
#include "support/formats/mu3e/chunks.hpp"
#include "support/formats/mu3e/reader.hpp"
#include "support/scoring/mu3e/matching.hpp"
#include "support/scoring/mu3e/score.hpp"
#include "support/toys/mu3e/simulation.hpp"

namespace mu3e {
namespace {

using Decision = reko::Row<reko::FrameDecisionFields>;
using reko::KeepReason;
using reko::test::below;
using reko::test::results_of;

struct Trigger {
  Settings settings{};
  std::vector<Chunk> events{};
  Chunk empty{};
  std::vector<reko::Quantity> outputs{reko::Quantity::frames, reko::Quantity::tracks};

  [[nodiscard]] auto make(common::Stream& stream) const { return make_reconstructor(stream, settings); }
  static bool same(const ChunkResult& a, const ChunkResult& b) { return a == b; }
  static reko::test::Capacities used(const std::vector<ChunkResult>& results) {
    reko::test::Capacities total;
    for (const ChunkResult& r : results) {
      total[reko::Quantity::frames] += r.frames.size();
      total[reko::Quantity::tracks] += r.tracks.size();
    }
    return total;
  }
};

SimulatedChunks with_tracks(SimulatedChunks sample) {
  for (Chunk& chunk : sample.chunks) chunk.wants_tracks = true;
  return sample;
}

Score score_of(const SimulationConfig& config, std::size_t frames) {
  const SimulatedChunks sample = with_tracks(simulate_chunks(config, 77, 0, frames));
  Score score;
  score.add(sample.truths, results_of(Trigger{}, sample.chunks));
  return score;
}

ChunkResult decide(const std::vector<Frame>& frames, const Settings& settings = {}) {
  ChunkFiller filler;
  for (const Frame& frame : frames) filler.add(frame.spans());
  return results_of(Trigger{settings}, std::vector{Chunk{filler.take_chunk(), true}}).front();
}

/// One track, whose hits are repeated this often, a micron apart.
Frame bundle(const std::array<int, 4>& copies) {
  constexpr std::array<reko::ChunkHit, 4> hits{{{23.75F, 0, 1}, {30, 1.5F, 4}, {64.5F, 32.5F, 26}, {68.5F, 50.5F, 35}}};
  Frame frame;
  for (std::size_t layer = 0; layer < hits.size(); ++layer) {
    for (int i = 0; i < copies[layer]; ++i)
      frame.layers[layer].push_back({hits[layer].x, hits[layer].y, hits[layer].z + 1e-3F * static_cast<float>(i)});
  }
  return frame;
}

TEST_CASE("The Mu3e pipeline keeps the contracts") {
  constexpr std::size_t words = 4096;
  Trigger trigger;
  trigger.settings.max_tracks = 128;
  trigger.events = with_tracks(simulate_chunks({.signal = 0.5}, 5, 0, 250, words)).chunks;
  trigger.empty.words.own().resize(words);
  trigger.empty.wants_tracks = true;
  reko::test::check_contracts(trigger);
}

TEST_CASE("A track has its hits, curvature and momentum") {
  const ChunkResult result = decide({bundle({1, 1, 1, 1})}, {.fibre_thickness = 0});
  REQUIRE(result.tracks.size() == 1);
  CHECK(std::to_array(result.tracks.hits[0].in_layer) == std::array<std::uint16_t, 4>{0, 1, 2, 3});
  CHECK(std::abs(result.tracks.k[0] - 0.01674453) < 1e-7);
  CHECK(std::abs(result.tracks.chi2[0] - 1.033328) < 2e-3);
  const auto t = result.momenta[0];
  CHECK(t.charge == 1);
  CHECK(std::abs(std::hypot(t.px, t.py, t.pz) - 0.299792458 / 0.01674453) < 1e-3);
  CHECK(std::abs(t.px * t.vx + t.py * t.vy) < 1e-3);
}

TEST_CASE("A frame at a limit is judged, and one beyond it is kept") {
  Frame one_more = bundle({8, 8, 12, 0});
  for (std::size_t layer = 0; layer < 3; ++layer) {
    const reko::ChunkHit hit = one_more.layers[layer][0];
    one_more.layers[layer].push_back({-hit.x, -hit.y, hit.z});
  }
  const ChunkResult result = decide({bundle({8, 8, 12, 0}), one_more, bundle({4, 4, 8, 1}), bundle({3, 1, 43, 1}),
                                     bundle({1, 0, 1, 1024}), bundle({1, 1, 1, 1025}), bundle({0, 3, 3, 3}), Frame{}},
                                    Settings{.published = true});
  constexpr KeepReason none = KeepReason::none;
  CHECK(result.frames.reason == std::vector{none, KeepReason::too_many_triplets, none, KeepReason::too_many_tracks,
                                            none, KeepReason::too_many_hits, none, none});
  CHECK(result.frames[0].triplets == 768);
  CHECK(result.frames[1].triplets == 769);
  CHECK(result.tracks.size() == 128);
  CHECK(std::ranges::is_sorted(result.tracks.hits, {}, [](const auto& hits) { return std::to_array(hits.in_layer); }));
}

TEST_CASE("A decay whose hits are each repeated is kept without judging all its triples") {
  std::vector<Frame> frames;
  for (std::uint64_t i = 0; frames.empty(); ++i) {
    const Frame frame = simulate_frame({.rate = 0, .signal = 1}, 3, i).hits;
    if (frame.hits() == 12 && decide({frame}).keeps(0)) frames.assign(2, frame);
  }
  for (auto& layer : frames[1].layers) {
    for (std::size_t i = 0; i < 12; ++i) layer.push_back({layer[i].x, layer[i].y, layer[i].z + 1e-3F});
  }
  const ChunkResult result = decide(frames, {.max_triples = 1000});
  CHECK(result.frames[0].reason == KeepReason::vertex);
  CHECK(result.frames[1].reason == KeepReason::too_many_triples);
  CHECK(result.tracks.size() == 3);
  CHECK_THROWS_AS(decide(frames, {.suspect_penalty = -1}), std::invalid_argument);
}

TEST_CASE("A frame is kept if one of its searches would try more than max_combinations") {
  using enum KeepReason;
  const auto decision = [](const Frame& frame, int most) {
    return decide({frame}, {.max_combinations = most}).frames[0];
  };
  const auto only = [](KeepReason reason, reko::Index triplets) {
    return Decision{reason, triplets, 0, 0, 0, 0, 0, 0, 0};
  };
  Frame straight = bundle({40, 50, 30, 1});  // its pairs pass, and no triplet does
  for (reko::ChunkHit& hit : straight.layers[2]) hit.z += 100;
  for (int i = 0; i < 9; ++i) straight.layers[0].push_back({-23.75F, 0, static_cast<float>(i)});  // in no pair
  CHECK(decision(straight, 40 * 50 * 30) == Decision{});
  CHECK(decision(straight, 40 * 50 * 30 - 1) == only(too_many_combinations, 0));

  Decision judged = decision(bundle({2, 3, 4, 50}), 24 * 50);
  CHECK(std::exchange(judged.tracks, 0) > 0);
  CHECK(judged == only(none, 24));
  CHECK(decision(bundle({2, 3, 4, 50}), 24 * 50 - 1) == only(too_many_triplets, 24));
  CHECK(decision(bundle({20, 3, 4, 50}), 500) == only(too_many_triplets, 11));
  CHECK(decision(bundle({30, 30, 30, 50}), 26'999) == only(too_many_combinations, 0));

  Frame both_charges = bundle({30, 1, 1, 1});  // and their mirror image, whose sums are far from a decay's
  for (auto& layer : both_charges.layers) {
    for (const reko::ChunkHit hit : std::vector(layer)) layer.push_back({-hit.x, hit.y, hit.z});
  }
  CHECK(decision(both_charges, 30 * 29 / 2 * 30).reason == none);
  CHECK(decision(both_charges, 30 * 29 / 2 * 30 - 1).reason == too_many_triples);

  CHECK(decide({bundle({1024, 1024, 1024, 1024})}).frames[0].reason == too_many_combinations);
  CHECK_THROWS_AS(decision({}, -1), std::invalid_argument);
}

TEST_CASE("Repeated hits are counted, and change nothing else") {
  reko::test::Random random(2);
  std::vector<Frame> frames, repeated;
  for (std::uint64_t i = 0; i < 200; ++i) {
    frames.push_back(simulate_frame({.signal = 0.5}, 8, i).hits);
    for (auto& layer : repeated.emplace_back(frames.back()).layers) {
      for (std::size_t left = layer.size(); left > 0; --left) layer.push_back(layer[below(random, layer.size())]);
    }
  }
  const ChunkResult plain = decide(frames);
  const ChunkResult result = decide(repeated);
  REQUIRE(result.track_offsets == plain.track_offsets);
  for (std::size_t i = 0; i < frames.size(); ++i)
    CHECK(result.repeated_hits[i] == plain.repeated_hits[i] + frames[i].hits());
  CHECK((result.frames == plain.frames));
  CHECK(result.tracks.k == plain.tracks.k);
}

TEST_CASE("Mu3e's curvatures have pulls of width 1, at every momentum", "[statistics]") {
  const SimulatedChunks sample = with_tracks(simulate_chunks({}, 78, 0, 2000));
  std::array<std::vector<double>, 3> pulls;
  auto truth = sample.truths.begin();
  for (const ChunkResult& result : results_of(Trigger{}, sample.chunks)) {
    for (std::size_t frame = 0; frame < result.frames.size(); ++frame, ++truth) {
      for (const auto& [index, track] : match_particles(*truth, result, frame)) {
        if (!track) continue;
        const TrueParticle& particle = truth->particles[index];
        const double p = std::hypot(particle.px, particle.py, particle.pz);
        pulls[p < 30 ? 0 : (p < 42 ? 1 : 2)].push_back((result.tracks.k[*track] - 0.299792458 / p) /
                                                       result.tracks.sigma_k[*track]);
      }
    }
  }
  for (const std::vector<double>& own : pulls) {
    REQUIRE(own.size() > 1000);
    double squares = 0;
    for (const double pull : own) squares += pull * pull;
    CHECK(std::abs(std::sqrt(squares / static_cast<double>(own.size())) - 1) < 0.12);
  }
}

TEST_CASE("A frame that is not finite is kept, and its neighbours are unchanged") {
  std::vector frames(4, bundle({1, 1, 1, 1}));
  frames[1].layers[3][0].z = std::numeric_limits<float>::quiet_NaN();
  frames[2].layers[0][0].x = -std::numeric_limits<float>::infinity();
  const ChunkResult result = decide(frames);
  CHECK(result.frames[1].reason == KeepReason::not_finite);
  CHECK(result.frames[2].reason == KeepReason::not_finite);
  CHECK(result.track_offsets == std::vector<std::uint32_t>{0, 1, 1, 1, 2});
  CHECK(result.frames[0] == result.frames[3]);
}

TEST_CASE("A chunk is flagged exactly if it breaks the format, whatever its words") {
  const std::vector<Chunk> valid = with_tracks(simulate_chunks({}, 6, 0, 24, 1024)).chunks;
  const auto expected = results_of(Trigger{}, valid);
  reko::test::Random random(1);
  std::vector<Chunk> chunks;
  for (std::size_t i = 0; i < 300; ++i) {
    auto& words = chunks.emplace_back(valid[i % valid.size()]).words.own();
    const std::size_t place =
        i % 3 == 1 ? words.size() - 1 - below(random, 4 * words.back() + 2) : below(random, words.size());
    if (i % 3 > 0) words[place] ^= 1U << below(random, i % 2 == 0 ? 32 : 9);
  }
  const auto results = results_of(Trigger{}, chunks);
  for (std::size_t i = 0; i < chunks.size(); ++i) {
    CAPTURE(i);
    const bool is_broken = !chunk_fault(chunks[i].words).empty();
    CHECK(results[i].status == (is_broken ? "bad_input" : "ok"));
    CHECK(results[i].frames.size() == (is_broken ? 0 : chunks[i].words.back()));
    if (i % 3 == 0) CHECK(results[i] == expected[i % valid.size()]);
  }
  CHECK(std::ranges::count(results, "bad_input", &ChunkResult::status) > 40);
  CHECK(results_of(Trigger{}, std::vector{Chunk{std::vector{0U, 0U}}, Chunk{std::vector{0U, 1U}}})[1].status ==
        "bad_input");
}

TEST_CASE("The order of hits in a layer does not change a decision") {
  std::vector<Frame> frames, reversed;
  for (std::uint64_t i = 0; i < 100; ++i) {
    frames.push_back(simulate_frame({.signal = 1}, 7, i).hits);
    for (auto& layer : reversed.emplace_back(frames.back()).layers) std::ranges::reverse(layer);
  }
  const ChunkResult a = decide(frames), b = decide(reversed);
  CHECK(a.track_offsets == b.track_offsets);
  CHECK(a.frames.reason == b.frames.reason);
}

TEST_CASE("Signal frames are kept and ordinary ones dropped, at 1e8 and 1e9 stops/s", "[statistics]") {
  const Score signal = score_of({.signal = 1}, 3000);
  CHECK(signal.signal_particles.efficiency() >= 0.99);
  CHECK(signal.signal.vertex_share() >= 0.96);
  CHECK(score_of({}, 3000).ordinary.share() <= 0.003);
  CHECK(score_of({.rate = 1e9, .signal = 1}, 40).signal.vertex_share() >= 0.85);
  CHECK(score_of({.rate = 1e9}, 30).ordinary.share() <= 0.15);
}

TEST_CASE("Mu3e's simulated frames give the known tracks and decisions", "[data]") {
  const auto file = data_path("mu3e/geant4_frames.csv");
  if (!file) return;
  std::vector<Chunk> chunks;
  const auto keep = [&](InputChunk&& chunk) { chunks.push_back({chunk.data.words, true}); };
  Reader reader(100);
  reader.read(*file, keep, [](const common::Problem& problem) { FAIL(problem.cause); });
  reader.flush(keep);
  const ChunkResult result = results_of(Trigger{Settings{.published = true}}, chunks).at(0);
  constexpr std::array<std::uint32_t, 10> tracks{10, 22, 34, 8, 6, 8, 2, 13, 9, 6};
  REQUIRE(result.frames.size() == tracks.size());
  for (std::size_t i = 0; i < tracks.size(); ++i) {
    CHECK(result.track_offsets[i + 1] - result.track_offsets[i] == tracks[i]);
    CHECK(result.keeps(i) == (i == 2 || i == 3 || i == 5));
  }
  CHECK(std::hypot(result.frames[2].x - 11.2, result.frames[2].z - 17.4) < 0.1);
  CHECK(std::hypot(result.frames[3].x + 3.3, result.frames[3].z + 31.5) < 0.1);
  CHECK(std::hypot(result.frames[5].x - 11.7, result.frames[5].z - 12.9) < 0.1);
}

}  // namespace
}  // namespace mu3e
