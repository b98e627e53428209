// SPDX-License-Identifier: Apache-2.0
#include <algorithm>
#include <array>
#include <cmath>
#include <reko/vertex.hpp>
#include <stdexcept>
#include <vector>

#include "support/catch.hpp"
#include "triplet/fit_support.hpp"

namespace reko::test {
namespace {

using barrel::Particle;
using Decay = std::array<Particle, 3>;
using Vertex = Row<DoubleDecayVertexFields>;
using Verdict = VertexVerdict;

constexpr double parent_mass = 0.105658;
constexpr ThreeTrackConfig open{.bz = -1, .x_over_x0 = 0.00115F, .hit_error = 0.0231F};
constexpr ThreeTrackConfig tuned{.bz = -1,
                                 .mass = 0.000511F,
                                 .x_over_x0 = 0.00115F,
                                 .hit_error = 0.0231F,
                                 .energy = 0.105658F,
                                 .energy_window = 0.015F,
                                 .max_gap = 2,
                                 .max_radius = 25,
                                 .max_chi2 = 100,
                                 .target_radius = 19,
                                 .target_half_length = 50,
                                 .max_target_distance = 6,
                                 .max_momentum = 0.015F};

template <class Real>
std::vector<Vertex> vertices_of(const ThreeTrackConfig& config, const std::vector<SpacePoint>& hits,
                                const std::vector<TripletTrack>& tracks,
                                std::vector<Row<TrackTripleFields>> triples = {}) {
  using Vertices = Precision<Real, DecayVertexFields, DoubleDecayVertexFields>;
  if (triples.empty()) {
    for (Index t = 0; t < tracks.size(); t += 3) triples.push_back({t, t + 1, t + 2});
  }
  Pool pool;
  const auto vertices = Vertices::junk(pool, triples.size());
  fit_three_track_vertices(Exec{}, config, PointsIn<Real>::hold(pool, hits), FitsIn<Real>::hold(pool, tracks),
                           pool.columns<TrackTripleFields>(triples), vertices);
  return Vertices::read(vertices);
}

/// Each particle's first hit is `path` further on.
template <class Real = float>
std::vector<Vertex> vertices_of(const ThreeTrackConfig& config, const std::vector<Decay>& decays, double path = 20) {
  std::vector<SpacePoint> hits;
  std::vector<TripletTrack> tracks;
  for (const Decay& decay : decays) {
    for (const Particle& particle : decay) {
      const Particle p = path == 0 ? particle : particle.after(path);
      hits.push_back({p.x, p.y, p.z});
      tracks.push_back({p.k, 0, 0, p.phi, p.theta, TripletStatus::ok});
    }
  }
  return vertices_of<Real>(config, hits, tracks);
}

/// At rest on the target, into massless particles of at least 15 MeV that are clear of the beam.
Decay random_decay(barrel::Simulation& s) {
  const double r = s.uniform(0, 19), azimuth = s.uniform(-barrel::pi, barrel::pi);
  const double z = std::copysign(50 * (1 - r / 19), s.uniform(-1, 1));
  while (true) {
    std::array<barrel::Hit, 3> momenta{};
    for (int axis = 0; axis < 3; ++axis) {
      for (int i = 0; i < 2; ++i) momenta[2][axis] -= momenta[i][axis] = s.uniform(-1, 1);
    }
    double energy = 0;
    for (const auto& [px, py, pz] : momenta) energy += std::hypot(px, py, pz);
    Decay decay{};
    for (int i = 0; i < 3; ++i) {
      const auto& [px, py, pz] = momenta[i];
      const double length = std::hypot(px, py, pz), k = barrel::gev_per_tesla_mm * energy / (parent_mass * length);
      decay[i] = {r * std::cos(azimuth), r * std::sin(azimuth),  z,
                  std::atan2(py, px),    std::acos(pz / length), i < 2 ? k : -k};
    }
    const auto is_clear = [](const Particle& p) { return std::abs(p.k) < 0.02 && std::sin(p.theta) > 0.6; };
    if (std::ranges::all_of(decay, is_clear)) return decay;
  }
}

/// Three equal momenta across the beam, which cancel.
Decay star_at(double x, double y, double z) {
  constexpr double k = 3 * barrel::gev_per_tesla_mm / parent_mass, flat = barrel::pi / 2, third = 2 * barrel::pi / 3;
  return {{{x, y, z, 0.1, flat, k}, {x, y, z, 0.1 + third, flat, k}, {x, y, z, 0.1 - third, flat, -k}}};
}

TEMPLATE_TEST_CASE("Perfect decays give their vertex", "[vertex]", float, double) {
  constexpr double tolerance = std::is_same_v<TestType, float> ? 0.05 : 1e-7;  // circles may nearly touch
  barrel::Simulation simulation({}, 1);
  std::vector<Decay> decays(1000);
  for (Decay& decay : decays) decay = random_decay(simulation);
  const auto vertices = vertices_of<TestType>(tuned, decays);
  for (std::size_t i = 0; i < decays.size(); ++i) {
    CAPTURE(i);
    const Vertex& v = vertices[i];
    const Particle& truth = decays[i][0];
    CHECK(v.verdict == Verdict::ok);
    CHECK(std::hypot(v.x - truth.x, v.y - truth.y, v.z - truth.z) < tolerance);
    CHECK(std::max({v.chi2, v.target_distance, v.momentum * 1000}) < tolerance);
    CHECK(v.energy == Approx(parent_mass + 1.5e-5).margin(0.5e-5));  // the tracks' mass adds to it
  }
}

TEST_CASE("Scattered decays are kept, some only as near misses", "[vertex]") {
  barrel::Simulation simulation({.pixel = 0.08}, 2);
  std::vector<Particle> truths;
  std::vector<SpacePoint> first_hits;
  TripletBatch batch;
  while (truths.size() < 2000) {
    const Decay decay = random_decay(simulation);
    const std::array tracks{simulation.follow(decay[0]), simulation.follow(decay[1]), simulation.follow(decay[2])};
    if (!(tracks[0] && tracks[1] && tracks[2])) continue;
    truths.push_back(decay[0]);
    for (const auto& track : tracks) {
      batch.add(track->hits, 0.00115);
      first_hits.push_back(batch.hits[batch.hits.size() - 4]);
    }
  }
  const auto fits = fit_batch<float>(Launcher::tracks, {.bz = -1}, batch);
  const auto vertices = vertices_of<float>(tuned, first_hits, fits);
  std::vector<double> misses, chi2s;
  for (std::size_t i = 0; i < truths.size(); ++i) {
    const Vertex& v = vertices[i];
    if (v.verdict != Verdict::ok) continue;
    misses.push_back(std::hypot(v.x - truths[i].x, v.y - truths[i].y, v.z - truths[i].z));
    chi2s.push_back(v.chi2);
  }
  REQUIRE(misses.size() > 1940);
  std::ranges::sort(misses);
  std::ranges::sort(chi2s);
  CHECK(misses[misses.size() / 2] < 0.7);
  CHECK(chi2s[chi2s.size() / 2] == Approx(4).margin(1.5));

  ThreeTrackConfig strict = tuned;
  strict.max_gap = 0;
  CHECK(std::ranges::count(vertices_of<float>(strict, first_hits, fits), Verdict::ok, &Vertex::verdict) + 20 <
        std::ssize(misses));
}

TEST_CASE("Circles that just miss cross midway", "[vertex]") {
  constexpr double flat = barrel::pi / 2;
  // Side by side, then each inside the other. The third track runs through the gap.
  const auto [left_k, right_k] = GENERATE(std::pair{0.01, -0.02}, std::pair{0.02, 0.01}, std::pair{-0.01, -0.02});
  const Decay decay{{{4.5, 0, 0, flat, flat, left_k}, {5.5, 0, 0, flat, flat, right_k}, {5, 0, 0, 0, flat, 0.001}}};
  ThreeTrackConfig config = open;
  config.max_radius = 25;
  config.x_over_x0 = 0;  // equal weights
  config.max_gap = 1.01F;
  const Vertex v = vertices_of<double>(config, {decay})[0];
  CHECK(v.verdict == Verdict::ok);
  CHECK(std::hypot(v.x - 5, v.y, v.z) < 1e-3);
  CHECK(v.chi2 == Approx(2 * 0.25 / (0.0231 * 0.0231)).epsilon(1e-3));
  config.max_gap = 0.99F;
  CHECK(vertices_of(config, {decay})[0].verdict == Verdict::no_crossing);
}

TEST_CASE("Each step of the vertex refuses what it should", "[vertex]") {
  const Decay good = star_at(9.5, 0, -25);
  const auto judge = [](const Decay& decay) { return vertices_of(tuned, {decay})[0]; };
  const auto changed = [&](double Particle::*member, double value) {
    Decay decay = good;
    decay[0].*member = value;
    return decay;
  };
  CHECK(judge(good).verdict == Verdict::ok);
  CHECK(judge(changed(&Particle::k, good[0].k / 1.5)).verdict == Verdict::energy);
  CHECK(judge(changed(&Particle::k, good[0].k * 2)).verdict == Verdict::energy);
  CHECK(judge(changed(&Particle::k, 0)).verdict == Verdict::energy);
  CHECK(judge(changed(&Particle::theta, 1)).verdict == Verdict::longitudinal_momentum);
  CHECK(judge(star_at(26, 0, 0)).verdict == Verdict::no_crossing);
  CHECK(judge({good[0], good[0], good[2]}).verdict == Verdict::no_crossing);
  CHECK(judge(changed(&Particle::z, -15)).verdict == Verdict::chi2);

  CHECK(judge(star_at(0, 0, 0)).verdict == Verdict::target);
  CHECK(judge(star_at(0, 0, 0)).target_distance == Approx(19 * 50 / std::hypot(19, 50)).margin(1e-3));
  CHECK(judge(star_at(0, 0, -57)).target_distance == Approx(7).margin(1e-3));
  CHECK(judge(star_at(0, 24, 0)).target_distance == Approx(5).margin(1e-3));

  const Vertex unbalanced = judge(changed(&Particle::phi, 0.6));
  CHECK(unbalanced.verdict == Verdict::momentum);
  CHECK(unbalanced.momentum == Approx(2 * std::sin(0.25) * parent_mass / 3).epsilon(1e-4));

  std::vector<Decay> broken;
  for (const auto member : {&Particle::x, &Particle::y, &Particle::z, &Particle::phi, &Particle::theta, &Particle::k}) {
    for (const double value : {not_a_number, HUGE_VAL}) broken.push_back(changed(member, value));
  }
  CHECK(std::ranges::count(vertices_of(open, broken, 0), Verdict::ok, &Vertex::verdict) == 0);
  CHECK(vertices_of(open, {good}, 0)[0].verdict == Verdict::ok);
}

TEST_CASE("A batch of vertices refuses bad tracks and misuse", "[vertex]") {
  const std::vector<SpacePoint> hits(2, {24, 0, 0});
  const std::vector<TripletTrack> tracks{{0.01, 0, 0, 0, 1, TripletStatus::ok},
                                         {0.01, 0, 0, 0, 1, TripletStatus::half_turn}};
  const auto vertices = vertices_of<float>(open, hits, tracks, {{0, 0, 0}, {0, 0, 1}, {0, 2, 0}, {0xFFFFFFFF, 0, 0}});
  for (std::size_t i = 0; i < vertices.size(); ++i) {
    CHECK(vertices[i].verdict == (i == 0 ? Verdict::no_crossing : Verdict::bad_tracks));
  }
  CHECK_THROWS_AS(vertices_of<float>({}, hits, tracks), std::invalid_argument);
  CHECK_THROWS_AS(vertices_of<float>({.bz = 1, .hit_error = 1, .max_gap = -1}, hits, tracks), std::invalid_argument);
  CHECK_THROWS_AS(vertices_of<float>(open, {hits[0]}, tracks), std::invalid_argument);
}

}  // namespace
}  // namespace reko::test
