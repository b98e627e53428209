// SPDX-License-Identifier: Apache-2.0
#include <algorithm>
#include <bit>
#include <limits>
#include <reko/find/find_track_drifts.hpp>

#include "find/drift_toy.hpp"
#include "find/sparse_toy.hpp"
#include "support/catch.hpp"

namespace reko::test::sparse {
namespace {

using Found = Columns<LayerMatchFields, Memory>;
using Ids = std::array<Index, max_sparse_layers>;

std::vector<Ids> ids_of(const Found& found) {
  std::vector<Ids> all;
  for (const auto& row : read(found)) std::copy_n(row.hits.data(), max_sparse_layers, all.emplace_back().begin());
  return all;
}

bool has_none(const Ids& ids) { return std::ranges::count(ids, no_layer_hit) == max_sparse_layers; }

/// Of the tracks, those that got exactly their own hits.
double whole_share(const Found& found, const Stack& stack) {
  const auto ids = ids_of(found);
  double whole = 0;
  for (std::size_t i = 0; i < ids.size(); ++i) whole += ids[i] == stack.own[i] ? 1 : 0;
  return whole / static_cast<double>(ids.size());
}

/// Moves a track's hit out of every window.
void lose_hit(Stack& stack, std::size_t track, std::size_t layer) {
  stack.hits[stack.own[track][layer]].z = 5000;
  stack.own[track][layer] = no_layer_hit;
}

std::vector<Row<HelixStateFields>> refit(const Sample& sample, Layers& barrel, const Prolonged<Memory>& inner,
                                         const Prolonged<Memory>& outer) {
  Pool& pool = barrel.pool;
  const auto hits = pool.ragged<FrameHitFields>(sample.chamber);
  const auto at_beam = pool.columns<HelixStateFields>(sample.states.size());
  refit_with_layers(Exec{}, {}, ConstantField{static_cast<float>(bz)}, vacuum, chamber_errors,
                    {barrel.offsets(sample.states.size()), hits, pool.columns<HelixStateFields>(sample.states),
                     pool.hold(std::vector<std::uint8_t>(hits.rows.size(), 1))},
                    inner, outer, {}, at_beam, barrel.status, barrel.masses);
  return read(at_beam);
}

TEST_CASE("Tracks get their own hits, inwards through cylinders and outwards through planes") {
  const Sample sample(1000, 0.5, 1);
  Layers barrel(sample.barrel, true, 1, 2), planes(sample.planes, false);
  CHECK(whole_share(barrel.prolong(inwards, sample.states), sample.barrel) > 0.97);
  CHECK(whole_share(planes.prolong(outwards, sample.states), sample.planes) > 0.97);

  // Turned until a hit of theirs lies on the border, some tracks expect it on the other side.
  Sample turned = sample;
  turned.states.clear();
  turned.barrel = {};
  for (std::size_t track = 0; track < 40; ++track) {
    const auto& outermost = sample.barrel.hits[sample.barrel.own[track][6]];
    const double turn = half_turn - 1e-5 - outermost.y / barrel_radii[6];
    turned.states.push_back(sample.states[track]);
    turned.states.back().alpha += static_cast<float>(turn);
    turned.barrel.own.push_back(sample.barrel.own[track]);
    for (std::size_t layer = 1; layer <= 6; ++layer) {
      auto hit = sample.barrel.hits[sample.barrel.own[track][layer]];
      hit.y =
          barrel_radii[layer] * static_cast<float>(std::remainder(hit.y / barrel_radii[layer] + turn, 2 * half_turn));
      turned.barrel.hits.push_back(hit);
      turned.barrel.times.push_back(0);
    }
  }
  Layers at_border(turned.barrel, true);
  CHECK(whole_share(at_border.prolong(inwards, turned.states), turned.barrel) > 0.9);

  // A loose track's window reaches far into the next sector.
  planes.sparse.mismatch.y = 400;
  std::vector shifted = sample.states;
  for (auto& state : shifted) state.helix.y += 30;
  CHECK(whole_share(planes.prolong(outwards, shifted), sample.planes) > 0.97);
}

TEST_CASE("The refit's errors are true, and each set of layers makes them smaller") {
  const Sample sample(1000, 0.5, 2);
  Layers barrel(sample.barrel, true), planes(sample.planes, false);
  const Prolonged<Memory> inner{barrel.sparse, barrel.prolong(inwards, sample.states)};
  const Prolonged<Memory> outer{planes.sparse, planes.prolong(outwards, sample.states)};
  std::vector<double> var_q;
  for (const bool with_planes : {false, true}) {
    const auto states = refit(sample, barrel, inner, with_planes ? outer : Prolonged<Memory>{});
    std::array<double, 5> sums{}, squares{};
    double count = 0, chi2 = 0, ndf = 0;
    var_q.push_back(0);
    for (std::size_t i = 0; i < states.size(); ++i) {
      const auto& s = states[i];
      if (s.hits != chamber_hits + (with_planes ? 10 : 6)) continue;
      const Flight& birth = sample.births[i];
      const std::array<double, 5> errors{s.helix.y, s.helix.z - birth.z,
                                         s.helix.sin_phi - std::sin(birth.phi - s.alpha),
                                         s.helix.tan_dip - birth.tan_dip, s.helix.q_over_pt - birth.q_over_pt};
      for (int k = 0; k < 5; ++k) {
        sums[k] += errors[k] / std::sqrt(s.covariance(k, k));
        squares[k] += errors[k] * errors[k] / s.covariance(k, k);
      }
      ++count, chi2 += s.chi2, ndf += s.ndf;
      var_q.back() += errors[4] * errors[4] / (birth.q_over_pt * birth.q_over_pt);
    }
    REQUIRE(count > 950);
    CHECK(std::abs(chi2 / ndf - 1) < 0.05);
    for (int k = 0; k < 5; ++k) {
      CAPTURE(with_planes, k);
      CHECK(std::abs(sums[k] / count) < 0.12);
      CHECK(std::abs(std::sqrt(squares[k] / count) - 1) < 0.08);
    }
  }
  CHECK(var_q[1] < 0.8 * var_q[0]);
}

TEST_CASE("Slow protons get their hits and their momentum once their mass is given") {
  const Sample sample(500, 0.38, 8, 0, 0.938);
  Layers barrel(sample.barrel, true);
  std::vector<double> shares, biases;
  for (const float mass : {0.0F, 0.938F}) {
    barrel.masses = barrel.pool.hold(std::vector(500, mass));
    const Found found = barrel.prolong(inwards, sample.states);
    shares.push_back(whole_share(found, sample.barrel));
    const auto states = refit(sample, barrel, {barrel.sparse, found}, {});
    std::vector<double> ratios;
    for (std::size_t i = 0; i < states.size(); ++i) {
      if (states[i].status == HelixStatus::ok && std::abs(sample.births[i].q_over_pt) > 1 / 0.6)
        ratios.push_back(sample.births[i].q_over_pt / states[i].helix.q_over_pt);
    }
    std::ranges::sort(ratios);
    biases.push_back(ratios.at(ratios.size() / 2) - 1);
  }
  CHECK(shares[0] < 0.85);
  CHECK(shares[1] > 0.96);
  CHECK(biases[0] < -0.03);
  CHECK(std::abs(biases[1]) < 0.006);
}

/// 0.5 T outside, and reversed within about 300 mm of the beam.
struct TwoSolenoids {
  template <class Real>
  KOKKOS_FUNCTION FieldVector<Real> operator()(Real x, Real y, Real /*z*/) const {
    return {0, 0, Real{0.5} * Kokkos::tanh((Kokkos::sqrt(x * x + y * y) - 300) / 40)};
  }
};

TEST_CASE("The search and the refit follow a field that changes between the layers") {
  // Each track is the one that starts at the beam, with no material. Its state is taken at a radius of 800 mm.
  Stack stack;
  std::vector<Row<HelixStateFields>> states;
  for (int track = 0; track < 20; ++track) {
    const double q_over_pt = (track % 2 == 0 ? 1 : -1) * (0.5 + 0.15 * track), step = 0.05;
    Flight f{0, 0, 0, 0.3 * track - 3, 0.2, q_over_pt};
    stack.own.emplace_back().fill(no_layer_hit);
    for (std::size_t layer = 1; std::hypot(f.x, f.y) < 800;) {
      f.q_over_pt = q_over_pt * TwoSolenoids{}(f.x, f.y, f.z).z / bz;
      f = f.after(step);
      if (layer > 6 || std::hypot(f.x, f.y) < barrel_radii[layer]) continue;
      stack.own.back()[layer] = static_cast<Index>(stack.hits.size());
      stack.hits.push_back({static_cast<float>(std::hypot(f.x, f.y)),
                            static_cast<float>(barrel_radii[layer] * f.azimuth()), static_cast<float>(f.z), 0,
                            static_cast<std::uint8_t>(layer)});
      stack.times.push_back(0);
      ++layer;
    }
    auto& state = states.emplace_back();
    state.alpha = static_cast<float>(f.phi);
    state.helix = {
        static_cast<float>(f.along(f.phi)), static_cast<float>(f.across(f.phi)), static_cast<float>(f.z), 0, 0.2F,
        static_cast<float>(q_over_pt)};
    state.covariance = Symmetric<float, 5>::diagonal({0.01F, 0.01F, 1e-7F, 1e-7F, 1e-4F});
  }
  Layers barrel(stack, true);
  Pool& pool = barrel.pool;
  auto layers = std::vector<Row<ThinLayerFields>>(barrel_radii.size(), {0, 0, 1e-4F, 1e-4F, depth});
  layers.front() = layers.back() = {};
  barrel.sparse.layers = pool.columns<ThinLayerFields>(layers);
  const auto found = pool.columns<LayerMatchFields>(20);
  const auto fitted = pool.columns<HelixStateFields>(states), at_beam = pool.columns<HelixStateFields>(20);
  prolong_tracks(Exec{}, inwards, TwoSolenoids{}, barrel.sparse, barrel.grids, barrel.offsets(20), fitted, {}, found,
                 {}, barrel.status);
  CHECK(whole_share(found, stack) == 1);
  refit_with_layers(Exec{}, {}, TwoSolenoids{}, vacuum, chamber_errors,
                    {barrel.offsets(20), pool.ragged<FrameHitFields>(Segments<FrameHitFields>(20)), fitted, {}},
                    {barrel.sparse, found}, {}, {}, at_beam, barrel.status);
  for (std::size_t track = 0; const auto& state : read(at_beam)) {
    CHECK(state.chi2 < 1);
    CHECK(std::abs(state.helix.y) < 0.01);
    CHECK(state.helix.q_over_pt == Approx(states[track++].helix.q_over_pt).epsilon(1e-3));
  }
}

TEST_CASE("A search that reaches a cap says which") {
  Sample sample(20, 1, 9);
  Layers barrel(sample.barrel, true);
  const auto caps_with = [&](Layers& layers, const ProlongConfig& config) {
    layers.prolong(config, sample.states);
    return read(layers.caps);
  };
  using Caps = std::vector<std::uint8_t>;
  CHECK(caps_with(barrel, inwards) == Caps(20, 0));
  ProlongConfig brief = inwards, choosy = inwards;
  brief.max_steps = 3;
  choosy.max_first_crowd = 1e-6F;
  CHECK(caps_with(barrel, brief) == Caps(20, reached_max_steps));
  CHECK(caps_with(barrel, choosy) == Caps(20, met_crowded_window));

  Stack& stack = sample.barrel;
  Row<LayerHitFields> near = stack.hits[stack.own[0][3]];
  for (int i = 0; i < 2000; ++i) {
    near.z += 1e-4F;  // the grids would drop exact copies
    stack.hits.push_back(near);
  }
  stack.times.resize(stack.hits.size());
  Layers hot(stack, true);
  CHECK((caps_with(hot, inwards)[0] & met_full_window) != 0);
}

TEST_CASE("A track keeps a time that is better than the layers', and one from the beam line loosens without hits") {
  Sample sample(3, 1, 10);
  for (std::size_t layer = 1; layer <= 6; ++layer) lose_hit(sample.barrel, 2, layer);
  Layers barrel(sample.barrel, true);
  ProlongConfig config = inwards;
  config.unmatched_spread = 4000 * drift_velocity;
  const auto times = barrel.pool.columns<TrackTimeFields>(
      {{0, 1, TimeSource::central_electrode}, {0, 3000, TimeSource::beam_line}, {0, 3000, TimeSource::beam_line}});
  barrel.sparse.mismatch.z = 36;
  barrel.prolong(config, sample.states, times, barrel.pool.hold(std::vector(3, drift_velocity)));
  const auto after = read(times);
  CHECK((after[0].source == TimeSource::central_electrode && after[0].error == 1));
  CHECK((after[1].source == TimeSource::other_detector && after[1].error < 200));
  CHECK((after[2].source == TimeSource::beam_line && after[2].error == Approx(5000)));
}

TEST_CASE("Among noise, several hypotheses find more whole tracks than one") {
  Sample sample(300, 0.5, 3);
  sample.add_noise(12000);
  Layers barrel(sample.barrel, true);
  barrel.sparse.mismatch = {.y = 9, .z = 3600};
  ProlongConfig one = inwards;
  one.hypotheses = one.first_hits = 1;
  const double greedy = whole_share(barrel.prolong(one, sample.states), sample.barrel);
  const double several = whole_share(barrel.prolong(inwards, sample.states), sample.barrel);
  CHECK(several > 0.95);
  CHECK(1 - greedy > 4 * (1 - several));

  // A window that is too crowded is passed over.
  for (float ProlongConfig::*const limit : {&ProlongConfig::max_first_crowd, &ProlongConfig::max_crowd}) {
    ProlongConfig strict = inwards;
    strict.*limit = 1e-4F;
    CHECK(whole_share(barrel.prolong(strict, sample.states), sample.barrel) == 0);
  }
  const Sample lone(1, 0.5, 3);  // the grid of a single hit is tiny, but not crowded
  ProlongConfig choosy = inwards;
  choosy.max_first_crowd = choosy.max_crowd = 1;
  CHECK(whole_share(Layers(lone.barrel, true).prolong(choosy, lone.states), lone.barrel) == 1);
}

TEST_CASE("Any three layers may be holes, but not four, nor more than max_cost allows") {
  Sample sample(64, 1, 4);
  for (std::size_t track = 0; track < 64; ++track) {
    for (std::size_t layer = 1; layer <= 6; ++layer) {
      if ((track >> (layer - 1) & 1) != 0) lose_hit(sample.barrel, track, layer);
    }
  }
  Layers barrel(sample.barrel, true);
  ProlongConfig config = inwards;
  for (const int max_holes : {3, 1}) {
    config.hole_cost = 100;
    config.max_cost = max_holes == 3 ? 1000 : 199;
    const auto ids = ids_of(barrel.prolong(config, sample.states));
    for (std::size_t track = 0; track < 64; ++track)
      CHECK((std::popcount(track) <= max_holes ? ids[track] == sample.barrel.own[track] : has_none(ids[track])));
  }
}

TEST_CASE("Hits count only at the track's time, and the first one tells that time") {
  Sample sample(300, 0.5, 5, 2e5);
  constexpr float error = 2000;
  std::vector<Row<TrackTimeFields>> times;
  std::vector<float> drifts;
  for (std::size_t i = 0; i < sample.states.size(); ++i) {
    const float late = error * static_cast<float>(sample.normal());
    drifts.push_back(i % 2 == 0 ? drift_velocity : -drift_velocity);
    times.push_back({sample.times[i] + late, error, TimeSource::beam_line});
    sample.states[i].helix.z += drifts[i] * late;
  }
  // Each hit gets a twin, two frames earlier.
  Stack& stack = sample.barrel;
  for (std::size_t i = 0, count = stack.hits.size(); i < count; ++i) {
    stack.hits.push_back(stack.hits[i]);
    stack.times.push_back(stack.times[i] - 2 * frame_length);
  }
  for (const Index sides : {2, 16, 256}) {
    Layers barrel(stack, true, sides);
    barrel.sparse.mismatch.z = 36;  // which passes for a shift in time, and is not in its error
    const auto better = barrel.pool.columns<TrackTimeFields>(times);
    CHECK(whole_share(barrel.prolong(inwards, sample.states, better, barrel.pool.hold(drifts)), stack) > 0.97);
    double count = 0, squares = 0;
    const auto all = read(better);
    for (std::size_t i = 0; i < all.size(); ++i) {
      if (all[i].source != TimeSource::other_detector || all[i].error > error / 10) continue;
      ++count, squares += std::pow((all[i].t0 - sample.times[i]) / all[i].error, 2);
    }
    CHECK(count > 290);
    CHECK(std::abs(std::sqrt(squares / count) - 1) < 0.15);
  }
}

TEST_CASE("A track drifts with the side of its first hit") {
  DriftToy toy;
  toy.add({5e4, 50, 3, 0.3, 1});
  toy.add({5e4, -50, 3, -0.3, 1});
  toy.add({5e4, -160, 2, 0.1, -1});  // crosses the electrode
  Pool pool;
  const auto drifts = pool.junk<float>(3);
  find_track_drifts(Exec{}, toy.chamber(pool), toy.readout(pool), toy.tracks(pool), drifts, pool.status(2));
  CHECK(read(drifts) == std::vector<float>{DriftToy::velocity, -DriftToy::velocity, -DriftToy::velocity});
}

TEST_CASE("Failed fits, soft tracks, empty layers and flagged events get no hits and no refit") {
  Sample sample(3, 1, 6);
  sample.states[0].status = HelixStatus::no_start;
  Layers barrel(sample.barrel, true), empty({}, true);
  const Found found = barrel.prolong(inwards, sample.states);
  CHECK(has_none(ids_of(found)[0]));
  CHECK(ids_of(found)[1] == sample.barrel.own[1]);
  CHECK(refit(sample, barrel, {barrel.sparse, found}, {})[0].status == HelixStatus::no_start);

  const Found none = empty.prolong(inwards, sample.states);
  CHECK(std::ranges::all_of(ids_of(none), has_none));
  CHECK(refit(sample, empty, {empty.sparse, none}, {})[1].status == HelixStatus::bad_hits);
  CHECK(barrel.prolong(inwards, {}).size() == 0);
  ProlongConfig config = inwards;
  config.max_q_over_pt = 0.2F;
  CHECK(std::ranges::all_of(ids_of(barrel.prolong(config, sample.states)), has_none));

  const auto before = ids_of(found);
  clear_status(Exec{}, {}, barrel.status);
  prolong_tracks(Exec{}, config, ConstantField{}, barrel.sparse, barrel.grids, barrel.offsets(3),
                 barrel.pool.columns<HelixStateFields>(sample.states), {}, found, {}, barrel.status);
  CHECK(ids_of(found) == before);
}

TEST_CASE("Junk in states, times, layers or matches gives hits that exist, and finite fits") {
  for (unsigned seed = 0; seed < 8; ++seed) {
    Sample sample(100, 0.5, seed);
    Random random(seed);
    for (auto& state : sample.states) {
      constexpr std::array junk{0.0F, 1.0F, -1e3F, 1e30F, std::numeric_limits<float>::quiet_NaN()};
      std::array values{&state.alpha,
                        &state.helix.x,
                        &state.helix.z,
                        &state.helix.sin_phi,
                        &state.helix.tan_dip,
                        &state.helix.q_over_pt,
                        &state.covariance.elements[below(random, 15)]};
      *values[below(random, values.size())] = junk[below(random, junk.size())];
    }
    Layers barrel(sample.barrel, true, 8), planes(sample.planes, false, 8);
    for (Layers* layers : {&barrel, &planes}) {
      Pool& pool = layers->pool;
      if (seed % 4 == 0) layers->sparse.layers = pool.columns<ThinLayerFields>(layers->sparse.layers.size());
      if (seed % 4 == 1) layers->sparse.geometry.layers = pool.columns<LayerFields>(layers->sparse.layers.size());
      const std::size_t timed = seed < 4 ? 0 : 100, hits = layers->sparse.hits.rows.size();
      for (const Ids& ids : ids_of(layers->prolong(layers == &barrel ? inwards : outwards, sample.states,
                                                   pool.columns<TrackTimeFields>(timed), pool.junk<float>(timed))))
        CHECK(std::ranges::all_of(ids, [&](Index id) { return id == no_layer_hit || id < hits; }));
    }
    for (const auto& s : refit(sample, barrel, {barrel.sparse, barrel.prolong(inwards, sample.states)},
                               {planes.sparse, seed % 2 == 0 ? planes.pool.columns<LayerMatchFields>(100)
                                                             : planes.prolong(outwards, sample.states)}))
      CHECK(std::isfinite(s.chi2 + s.helix.y + s.helix.z + s.helix.q_over_pt + s.covariance(4, 4)));
  }
}

TEST_CASE("Prolongation refuses misuse before any launch") {
  const Sample sample(2, 1, 7);
  Layers barrel(sample.barrel, true);
  ProlongConfig config = inwards;
  config.hypotheses = ProlongConfig::most_hypotheses + 1;
  for (const ProlongConfig& bad : {config, ProlongConfig{}})
    CHECK_THROWS_AS(barrel.prolong(bad, sample.states), std::invalid_argument);
  CHECK_THROWS_AS(barrel.prolong(inwards, sample.states, barrel.pool.columns<TrackTimeFields>(1)),
                  std::invalid_argument);
  CHECK_THROWS_AS(refit(sample, barrel, {barrel.sparse, barrel.pool.columns<LayerMatchFields>(1)}, {}),
                  std::invalid_argument);
  barrel.sparse.layers = barrel.sparse.layers.slice(0, 3);
  CHECK_THROWS_AS(barrel.prolong(inwards, sample.states), std::invalid_argument);
}

}  // namespace
}  // namespace reko::test::sparse
