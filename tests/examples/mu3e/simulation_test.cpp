// SPDX-License-Identifier: Apache-2.0
// The toy's properties, and the scoring on cases made by hand.
#include "support/toys/mu3e/simulation.hpp"

#include <cmath>
#include <utility>

#include "support/catch.hpp"
#include "support/formats/mu3e/chunks.hpp"
#include "support/scoring/mu3e/score.hpp"

namespace mu3e::test {
namespace {

using Catch::Matchers::ContainsSubstring;
using Catch::Matchers::WithinAbs;
using Catch::Matchers::WithinRel;
using reko::KeepReason;

template <class Visit>
void for_each_hit(const SimulatedFrame& frame, const Visit& visit) {
  std::size_t position = 0;
  for (std::size_t layer = 0; layer < reko::frame_layers; ++layer) {
    for (const reko::ChunkHit& hit : frame.hits.layers[layer]) visit(layer, hit, frame.truth.labels.at(position++));
  }
}

TEST_CASE("the Mu3e toy has the expected hits a frame and acceptances", "[mu3e][simulation][statistics]") {
  constexpr int frames = 4000;
  std::array<double, 4> hits{};
  std::array<double, 2> particles{}, accepted{};  // ordinary, signal
  double whole_signals = 0, late_hits = 0, all_hits = 0, pz_sum = 0, in_order = 0, pairs = 0;
  for (int index = 0; index < frames; ++index) {
    const SimulatedFrame frame = simulate_frame({.signal = 1}, 1, index);
    const std::vector<TrueParticle>& truth = frame.truth.particles;
    for (const TrueParticle& particle : truth) {
      ++particles[particle.is_signal];
      accepted[particle.is_signal] += particle.is_reconstructible;
      pz_sum += particle.is_signal ? 0 : particle.pz;
    }
    whole_signals += truth[0].is_reconstructible * truth[1].is_reconstructible * truth[2].is_reconstructible;
    std::uint32_t before = HitLabel::noise;
    for_each_hit(frame, [&](std::size_t layer, reko::ChunkHit, HitLabel label) {
      ++hits[layer];
      ++all_hits;
      late_hits += label.crossing > 3 ? 1 : 0;
      pairs += label.particle != before ? 1 : 0;
      in_order += label.particle > std::exchange(before, label.particle) ? 1 : 0;
    });
  }
  const std::array<double, 4> expected{13.5, 13.1, 18.0, 17.5};
  for (std::size_t layer = 0; layer < 4; ++layer) CHECK_THAT(hits[layer] / frames, WithinRel(expected[layer], 0.04));
  CHECK_THAT(particles[0] / frames, WithinAbs(6.4, 0.15));
  CHECK_THAT(accepted[0] / particles[0], WithinAbs(0.78, 0.015));
  CHECK_THAT(accepted[1] / particles[1], WithinAbs(0.75, 0.015));
  CHECK_THAT(whole_signals / frames, WithinAbs(0.42, 0.03));
  CHECK(late_hits / all_hits > 0.4);
  CHECK_THAT(pz_sum / particles[0], WithinAbs(-0.1 * 52.83, 0.5));  // positrons follow the spin
  CHECK_THAT(in_order / pairs, WithinAbs(0.5, 0.02));
}

TEST_CASE("a Mu3e signal decay is a muon at rest on the target, and its hits are pixel centres", "[mu3e][simulation]") {
  const auto off_centre = [](double place) { return std::abs(std::remainder(place - pixel_size / 2, pixel_size)); };
  double worst = 0;
  for (int index = 0; index < 100; ++index) {
    const SimulatedFrame frame = simulate_frame({.rate = 0, .signal = 1, .noise = 3}, 2, index);
    std::array<double, 5> sums{-muon_mass, 0, 0, 0, -1};
    for (const TrueParticle& p : frame.truth.particles) {
      const double energy = std::hypot(std::hypot(p.px, p.py, p.pz), electron_mass);
      sums = {sums[0] + energy, sums[1] + p.px, sums[2] + p.py, sums[3] + p.pz, sums[4] + p.charge};
      worst = std::max(worst, std::abs(std::hypot(p.vx, p.vy) - 19.0 * (1 - std::abs(p.vz) / 50)));
    }
    for (const double sum : sums) worst = std::max(worst, std::abs(sum));
    for_each_hit(frame, [&](std::size_t layer, reko::ChunkHit hit, HitLabel) {
      const Cylinder& shape = pixel_layers[layer];
      worst = std::max({worst, std::abs(std::hypot(hit.x, hit.y) - shape.radius),
                        std::abs(hit.z) - shape.half_length - 0.04, off_centre(hit.z),
                        off_centre(shape.radius * std::atan2(hit.y, hit.x))});
    });
  }
  CHECK(worst < 1e-3);
}

TEST_CASE("Mu3e toy tracks curve as their charge, momentum and field demand", "[mu3e][simulation]") {
  // Of the circle through the first three hits, over the true curvature: the mean, and the spread about 1.
  const auto curvature = [](const SimulationConfig& config) {
    double count = 0, sum = 0, squares = 0;
    for (int index = 0; index < 1500; ++index) {
      const SimulatedFrame frame = simulate_frame(config, 3, index);
      std::array<std::array<reko::ChunkHit, 3>, 3> first{};
      for_each_hit(frame, [&](std::size_t, reko::ChunkHit hit, HitLabel label) {
        if (label.crossing < 3) first.at(label.particle)[label.crossing] = hit;
      });
      for (std::size_t i = 0; i < 3; ++i) {
        const TrueParticle& p = frame.truth.particles[i];
        if (!p.is_reconstructible) continue;
        const auto [a, b, c] = first[i];
        const auto chord = [](reko::ChunkHit u, reko::ChunkHit v) { return std::hypot(u.x - v.x, u.y - v.y); };
        const double seen =
            2 * ((b.x - a.x) * (c.y - b.y) - (b.y - a.y) * (c.x - b.x)) / (chord(a, b) * chord(b, c) * chord(a, c));
        const double share = seen * std::hypot(p.px, p.py) / (-0.299792458 * p.charge * config.bz);
        ++count;
        sum += share;
        squares += (share - 1) * (share - 1);
      }
    }
    return std::pair{sum / count, std::sqrt(squares / count)};
  };
  const auto [mean, spread] = curvature({.rate = 0, .signal = 1});
  CHECK_THAT(mean, WithinAbs(1.003, 0.005));
  CHECK_THAT(spread, WithinAbs(0.06, 0.007));
  CHECK_THAT(curvature({.rate = 0, .signal = 1, .bz = 0.6}).first, WithinAbs(1.003, 0.008));
  CHECK(curvature({.rate = 0, .signal = 1, .tails = 1}).second > 2.5 * spread);
}

TEST_CASE("the Mu3e toy loses hits and adds noise as asked", "[mu3e][simulation]") {
  constexpr int frames = 1500;
  double noise = 0, inner_noise = 0, hits = 0, accepted = 0, particles = 0;
  for (int index = 0; index < frames; ++index) {
    const SimulatedFrame frame = simulate_frame({.efficiency = 0.8, .noise = 2}, 4, index);
    for_each_hit(frame, [&](std::size_t layer, reko::ChunkHit, HitLabel label) {
      ++(label.particle == HitLabel::noise ? noise : hits);
      inner_noise += label.particle == HitLabel::noise && layer < 2 ? 1 : 0;
    });
    for (const TrueParticle& particle : frame.truth.particles) accepted += particle.is_reconstructible;
    particles += static_cast<double>(frame.truth.particles.size());
  }
  CHECK_THAT(noise / frames, WithinAbs(2, 0.15));
  CHECK_THAT(inner_noise / noise, WithinAbs(0.105, 0.02));  // by area
  CHECK_THAT(hits / frames, WithinRel(0.8 * 42.2, 0.07));
  CHECK_THAT(accepted / particles, WithinAbs(0.78 * std::pow(0.8, 4), 0.02));
}

TEST_CASE("simulated chunks hold the frames of their seed and indices", "[mu3e][simulation]") {
  const SimulatedChunks sample = simulate_chunks({}, 5, 100, 40, 1024);
  REQUIRE(sample.chunks.size() > 2);
  std::size_t index = 0;
  for (const Chunk& chunk : sample.chunks) {
    REQUIRE((chunk.words.size() == 1024 && chunk_fault(chunk.words).empty()));
    for (std::size_t frame = 0; frame < chunk.words.back(); ++frame, ++index) {
      const SimulatedFrame alone = simulate_frame({}, 5, 100 + index);
      CHECK((alone.truth == sample.truths.at(index) && alone.hits.hits() == ValidChunk(chunk.words).hits(frame)));
    }
  }
  CHECK(index == 40);
  CHECK(!(simulate_frame({}, 6, 100).truth == sample.truths[0]));
  CHECK_THROWS_AS(simulate_chunks({.rate = 1e9}, 5, 0, 1, 64), std::invalid_argument);
}

/// Particles of 30 MeV with four hits each, from position 4 i on. Then particle 0's fifth hit, and noise.
Truth three_particles(bool is_signal, bool last_is_reconstructible = true) {
  Truth truth;
  truth.particles.assign(3, {.px = 30, .is_signal = is_signal, .is_reconstructible = 1});
  truth.particles.back().is_reconstructible = last_is_reconstructible;
  for (std::uint32_t hit = 0; hit < 12; ++hit) truth.labels.push_back({hit / 4, hit % 4});
  truth.labels.insert(truth.labels.end(), {{0, 4}, {}});
  return truth;
}

struct Track {
  float px = 0, py = 0;
  reko::FourHits hits{};
};

void add_frame(ChunkResult& result, KeepReason reason, const std::vector<Track>& tracks = {}) {
  result.frames.push_back({reason, 10, 0, 0, 0, 0, 0, 0, 0});
  for (const Track& track : tracks) {
    result.tracks.push_back({track.hits, 0, 0, 0, 0, 0});
    result.momenta.push_back({0, track.px, track.py, 0, 0, 0, 0});
  }
  result.track_offsets.push_back(static_cast<std::uint32_t>(result.tracks.size()));
}

TEST_CASE("Mu3e's score counts kept frames within the acceptance, with overflow apart", "[mu3e][score]") {
  std::vector<Truth> truths;
  std::vector<ChunkResult> results(3);
  for (const KeepReason reason :
       {KeepReason::vertex, KeepReason::vertex, KeepReason::too_many_tracks, KeepReason::none}) {
    truths.insert(truths.end(), {three_particles(true), three_particles(true, false)});
    add_frame(results[0], reason);
    add_frame(results[0], KeepReason::vertex);
  }
  for (const KeepReason reason : {KeepReason::vertex, KeepReason::too_many_hits, KeepReason::too_many_triplets,
                                  KeepReason::none, KeepReason::none}) {
    truths.push_back(three_particles(false));
    add_frame(results[2], reason);
  }
  Score score;
  score.has_tracks = false;
  score.add(truths, results);
  CHECK(score.frames_with_signal == 8);
  CHECK((score.signal.share() == 0.75 && score.signal.overflow_share() == 0.25));
  CHECK((score.ordinary.vertex_share() == 0.2 && score.ordinary.overflow_share() == 0.4));
  CHECK_THAT(score.describe(), ContainsSubstring("14.0 hits, 10.0 triplets\n") && ContainsSubstring("75.000 % kept") &&
                                   ContainsSubstring("60.000 % kept") && !ContainsSubstring("Found"));
  truths.pop_back();
  CHECK_THROWS_AS(score.add(truths, results), std::invalid_argument);
}

TEST_CASE("Mu3e's score finds a particle once, and by its first four hits alone", "[mu3e][score]") {
  ChunkResult result;
  add_frame(result, KeepReason::none,
            {{.px = 33, .hits{{0, 1, 2, 3}}}, {.px = 60, .hits{{0, 1, 2, 3}}}, {.py = 30, .hits{{4, 5, 6, 7}}}});
  add_frame(result, KeepReason::vertex, {{.hits{{0, 1, 2, 12}}}, {.hits{{4, 5, 6, 3}}}, {.hits{{13, 13, 13, 13}}}});
  add_frame(result, KeepReason::too_many_triplets);
  Score score;
  score.add(std::array{three_particles(true), three_particles(false, false), three_particles(true)}, {&result, 1});
  CHECK(score.tracks == 6);
  CHECK((score.all_particles.reconstructible == 5 && score.all_particles.found == 2));
  CHECK((score.signal_particles.reconstructible == 3 && score.signal_particles.found == 2));
  CHECK_THAT(score.momentum_bias(), WithinAbs(0.05, 1e-6));
  CHECK_THAT(score.momentum_resolution(), WithinAbs(0.05, 1e-6));
}

}  // namespace
}  // namespace mu3e::test
