// SPDX-License-Identifier: Apache-2.0
#include "support/scoring/lhcb/score.hpp"

#include <cmath>
#include <string>

#include "support/catch.hpp"

using namespace lhcb;

namespace {

using Hits = std::vector<std::uint32_t>;

Particle pion(Hits hits) {
  Particle particle;
  particle.pid = 211;
  particle.p = 3000;
  particle.eta = 3;
  particle.has_velo = true;
  particle.hits = std::move(hits);
  return particle;
}

Score score_of(const std::vector<Particle>& particles, const std::vector<Hits>& tracks, bool hits_only = false) {
  EventResult result;
  for (const Hits& hits : tracks) {
    result.tracks.push_back({});
    result.hits.insert(result.hits.end(), hits.begin(), hits.end());
    result.hit_offsets.push_back(static_cast<std::uint32_t>(result.hits.size()));
  }
  Score score;
  score.add({particles, {}, hits_only}, result);
  return score;
}

std::string categories_of(const Particle& particle, bool hits_only = false) {
  const Score score = score_of({particle}, {}, hits_only);
  std::string names;
  for (std::size_t i = 0; i < category_names.size(); ++i) {
    names += score.categories.at(i).particles > 0 ? std::string(category_names.at(i)) + " " : "";
  }
  return names;
}

}  // namespace

TEST_CASE("a match needs 70 % of the track's hits", "[lhcb][score]") {
  const auto matches = [](const Hits& track) { return score_of({pion({1, 2, 3, 4, 5, 6, 7})}, {track}).ghosts == 0; };
  CHECK(matches({1, 2, 3}));
  CHECK_FALSE(matches({1, 2, 90}));
  CHECK(matches({1, 2, 3, 90}));
  CHECK_FALSE(matches({1, 2, 3, 90, 91}));
  CHECK(matches({1, 2, 3, 4, 5, 6, 7, 90, 91, 92}));
  CHECK_FALSE(matches({1, 2, 3, 4, 5, 6, 90, 91, 92}));
}

TEST_CASE("efficiency, clones, ghosts, purity and hit efficiency", "[lhcb][score]") {
  const Score score = score_of({pion({1, 2, 3, 4, 5, 6}), pion({10, 11, 12, 13}), pion({20, 21, 22})},
                               {{1, 2, 3}, {4, 5, 6, 20}, {10, 11, 12, 13}, {21, 22, 90}});
  const CategoryScore& velo = score[Category::velo];
  CHECK(score.ghost_rate() == 0.25);
  CHECK(velo.efficiency() == Approx(2.0 / 3));
  CHECK(velo.clone_rate() == Approx(1.0 / 3));
  CHECK(velo.purity() == Approx((1 + 0.75 + 1) / 3));
  CHECK(velo.hit_efficiency() == Approx((0.5 + 0.5 + 1) / 3));
  CHECK(std::isnan(score[Category::long_tracks].efficiency()));
}

TEST_CASE("a track may match several particles, of any kind", "[lhcb][score]") {
  CHECK(score_of({pion({1, 2, 3}), pion({1, 2, 3, 4})}, {{1, 2, 3}})[Category::velo].found == 2);
  Particle unreconstructible = pion({1, 2, 3});
  unreconstructible.has_velo = false;
  const Score score = score_of({unreconstructible}, {{1, 2, 3}});
  CHECK(score.ghosts == 0);
  CHECK(score[Category::all].particles == 0);
}

TEST_CASE("a hit counts once, whatever the type of its channel ID", "[lhcb][score]") {
  CHECK(score_of({pion({0x2C000001, 0x20000002, 0x20000003})}, {{0x80000001, 0x80000002, 0x80000003}}).ghosts == 0);
  CHECK(score_of({pion({1, 1, 2})}, {{1, 2, 90}}).ghosts == 1);
}

TEST_CASE("the particles of a flagged event are missed", "[lhcb][score]") {
  Score score = score_of({pion({1, 2, 3})}, {{1, 2, 3}});
  EventResult flagged;
  flagged.status = "bad_input";
  score.add({{pion({1, 2, 3})}, {}, false}, flagged);
  CHECK(score.events == 2);
  CHECK(score[Category::velo].efficiency() == 0.5);
}

TEST_CASE("categories", "[lhcb][score]") {
  Particle particle = pion({});
  CHECK(categories_of(particle) == "all velo ");
  CHECK(categories_of(particle, true) == "all ");
  particle.is_long = particle.from_strange = true;
  particle.p = 5000;
  CHECK(categories_of(particle) == "all velo long long_from_strange ");
  particle.p = 5001;
  CHECK(categories_of(particle) == "all velo long long_above_5_gev long_from_strange long_from_strange_above_5_gev ");
  particle.from_strange = false;
  particle.from_beauty = true;
  CHECK(categories_of(particle) == "all velo long long_above_5_gev long_from_b long_from_b_above_5_gev ");
  particle.pid = -11;
  CHECK(categories_of(particle) == "all long_electrons ");
  for (const float eta : {2.0F, 5.0F, -3.0F}) {
    particle.eta = eta;
    CHECK(categories_of(particle) == "all ");
  }
}
