// SPDX-License-Identifier: Apache-2.0
// The scorer, on events that are small enough to score by hand.
#include "support/scoring/silicon/score.hpp"

#include <numbers>

#include "support/app/merger.hpp"
#include "support/catch.hpp"

namespace silicon::test::scores {

struct Case {
  Truth truth;
  EventResult result;

  /// Its hits follow those of earlier particles.
  void add_particle(Particle particle, std::size_t hits, float weight = 1) {
    truth.labels.resize(truth.labels.size() + hits, {static_cast<std::int32_t>(truth.particles.size()), weight});
    truth.particles.push_back(particle);
  }
  void add_track(const std::vector<std::uint32_t>& hits, const std::optional<Perigee>& perigee = {}) {
    result.hits.insert(result.hits.end(), hits.begin(), hits.end());
    result.end_track();
    result.perigees.push_back(perigee);
  }
  [[nodiscard]] Score score(const PerigeeFrame& frame = {}) const {
    Score own;
    own.add(truth, result, match(truth, result, frame));
    return own;
  }
};

constexpr std::uint64_t secondary = 1U << 24U;
constexpr float right_angle = std::numbers::pi_v<float> / 2;

std::uint64_t id_of(std::uint64_t collision, std::uint64_t number) { return collision << 52U | number << 36U; }
auto counts(const Share& share) { return std::vector{share.part, share.whole}; }
using Counts = std::vector<std::uint64_t>;

TEST_CASE("a track counts if it and a particle each hold over half of the other's hits", "[silicon][score]") {
  Case c;
  c.add_particle({id_of(1, 1), {}, {2, 0, 0}}, 5, 1);                // hits 0 to 4
  c.add_particle({id_of(1, 2), {}, {0, 2, -4}}, 6, 2);               // 5 to 10, at eta = -1.4
  c.add_particle({id_of(1, 3), {}, {0.5F, 0, 0}}, 4, 4);             // 11 to 14
  c.add_particle({id_of(1, 4) | secondary, {}, {2, 0, 0}}, 4, 100);  // 15 to 18
  c.add_particle({id_of(1, 5), {}, {2, 0, 0}}, 3, 0);                // 19 to 21: too few to count
  c.truth.labels.resize(30);
  c.add_track({22, 0, 1, 2, 10});                                         // 3 of 5, both ways
  c.add_track({5, 6, 7}, Perigee{{0, 0, 0, right_angle, 0.5F}});          // pure, but only half of its particle
  c.add_track({11, 12, 13, 23, 24, 25}, Perigee{{0, 0, 0, 0.1F, 0.5F}});  // only half pure; p is 2 GeV and pT 0.2
  c.add_track({15, 16, 17, 18});
  c.add_track({26, 27, 28, 29}, Perigee{{0, 0, 0, right_angle, -0.5F}});  // noise is no particle
  Score score = c.score();
  CHECK(score.trackml() == Approx(3.0 / (5 + 12 + 16)));
  CHECK(counts(score.primaries) == Counts{1, 3});
  CHECK(counts(score.secondaries) == Counts{1, 1});
  CHECK(counts(score.stiff_primaries[0]) == Counts{1, 1});
  CHECK(counts(score.stiff_primaries[1]) == Counts{0, 1});
  CHECK(std::isnan(score.stiff_primaries[2].rate()));
  CHECK(counts(score.fakes) == Counts{2, 5});
  CHECK(counts(score.stiff_fakes) == Counts{1, 2});

  // As another rank's: an event that is wholly found, and an empty one, which has no score.
  Case whole;
  whole.add_particle({id_of(1, 1), {}, {2, 0, 0}}, 4);
  whole.add_track({0, 1, 2, 3});
  for (Score other : {whole.score(), Case{}.score()}) common::add_totals(score, common::pack_totals(other));
  CHECK(score.events == 3);
  CHECK(score.trackml() == Approx((3.0 / 33 + 1) / 2));
  CHECK(counts(score.stiff_primaries[0]) == Counts{2, 2});
}

TEST_CASE("pulls are taken at the perigee and across phi = pi, and not for products of decays", "[silicon][score]") {
  // It flies towards -x, and has turned clockwise by 0.003 in the 10 mm since its perigee.
  Case c;
  for (const std::uint64_t i : {1, 2}) c.add_particle({id_of(1, i), {-10, 0, 0}, {-2, 0, 0}, 1}, 4);
  c.add_particle({id_of(1, 3), {-40, 0, 0}, {-2, 0, 0}, 1}, 4);
  const Perigee fit{{0, 0, 0.005F - 2 * right_angle, right_angle - 0.003F, 0.51F}, {1, 1, 0.001F, 0.001F, 0.02F}};
  c.add_track({0, 1, 2, 3}, fit);
  c.add_track({4, 5, 6, 7});
  c.add_track({8, 9, 10, 11}, fit);
  const Score score = c.score({.bz = 2});
  const auto& [phi, theta, q_over_p] = score.pulls[0];
  CHECK((phi.count() == 1 && score.pulls[1][0].count() == 0));
  CHECK(phi.mean() == Approx(2).margin(0.01));
  CHECK(theta.mean() == Approx(-3).margin(0.01));
  CHECK(theta.core() == Approx(3).margin(0.01));
  CHECK(q_over_p.rms() == Approx(0.5).margin(0.01));
}

TEST_CASE("a vertex finds the nearest collision within five errors", "[silicon][score]") {
  Case c;
  for (std::uint64_t i = 1; i <= 4; ++i) {
    c.add_particle({id_of(1, i), {0, 0, 10}, {1, 0, 0}}, 4);
    c.add_particle({id_of(2, i), {0, 0, -5}, {1, 0, 0}}, 4);
    c.add_particle({id_of(3, i), {0, 0, 40}, {1, 0, 0}}, i == 1 ? 3 : 4);  // too small to count
  }
  c.add_particle({id_of(2, 5), {3, 0, -20}, {1, 0, 0}}, 4);  // from a decay
  for (const float z : {10.3F, 9.9F, -5.6F, -20.0F}) c.result.vertices.push_back({0, 0, z, 1, 1, 0.01F, 0, 0, 0, 5});
  const Score score = c.score();
  CHECK(counts(score.collisions) == Counts{1, 2});
  CHECK(counts(score.fake_vertices) == Counts{2, 4});
  CHECK(score.split_vertices == 1);
  CHECK(score.vertex_z.mean() == Approx(-0.1).margin(1e-5));

  for (std::uint64_t id = 0; Particle & particle : c.truth.particles) particle.id = ++id;  // which name no collision
  CHECK(counts(c.score().collisions) == Counts{1, 2});
}

}  // namespace silicon::test::scores
