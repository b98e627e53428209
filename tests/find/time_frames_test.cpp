// SPDX-License-Identifier: Apache-2.0
#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <random>
#include <reko/find.hpp>
#include <reko/scan/gather.hpp>
#include <stdexcept>
#include <vector>

#include "find/drift_toy.hpp"
#include "support/catch.hpp"

namespace reko::test {
namespace {

constexpr TrackTimeConfig toy_times{.vertex_spread = 60, .max_impact = 100, .crossing_error = 5};

DriftToy::Particle any_particle(Random& random, double t0) {
  const double sign = below(random, 2) == 0 ? 1 : -1;
  return {t0, 0, between(random, 0, 6.28F), between(random, -0.9F, 0.9F), sign * between(random, 0.1F, 2.5F)};
}

std::vector<Row<LayerHitFields>> placed_hits(const DriftToy& toy, const DriftTransformConfig& config,
                                             const std::vector<float>& x = {}) {
  Pool pool;
  const auto placed = pool.columns<LayerHitFields>(toy.hits.size());
  transform_drift_hits(Exec{}, config, toy.chamber(pool), {toy.readout(pool).read, pool.hold(x)}, placed,
                       pool.status(2));
  return read(placed);
}

std::vector<Row<TrackTimeFields>> times_of(const DriftToy& toy, const std::vector<Row<HitIdFields>>& ids = {},
                                           const TrackTimeConfig& config = toy_times) {
  Pool pool;
  const auto times = pool.columns<TrackTimeFields>(toy.starts.size() - 1);
  estimate_track_times(Exec{}, config, toy.chamber(pool), toy.readout(pool), toy.tracks(pool, ids), times,
                       pool.status(2));
  return read(times);
}

template <class Hit>
float worst_distance(const std::vector<Hit>& hits, const DriftToy& toy) {
  float worst = 0;
  for (std::size_t i = 0; i < toy.truth.size(); ++i) {
    const auto& right = toy.truth[i];
    const float distance = std::hypot(hits.at(i).x - right.x, hits[i].y - right.y, hits[i].z - right.z);
    worst = std::isnan(distance) ? 1e9F : std::max(worst, distance);
  }
  return worst;
}

TEST_CASE("Pads and times become the true positions, with and without distortions") {
  Random random(1);
  for (const float distortion : {0.0F, 50.0F}) {
    DriftToy toy{distortion};
    for (int i = 0; i < 20; ++i) toy.add(any_particle(random, 3000));
    CHECK(worst_distance(placed_hits(toy, {.t0 = 3000}), toy) < 0.01F);

    // On the long axis a hit is as far out as its time says, and corrected as if it lay at |z| = x / 2.
    const auto in_frame = placed_hits(toy, {.t0 = 2e5F, .is_time_frame = true});
    for (std::size_t i = 0; i < toy.hits.size(); i += 7) {
      const auto& hit = toy.hits[i];
      const double x = DriftToy::x_of(hit.layer);
      const auto shift = toy.correction(hit.sector, hit.layer, 0, 1 - x / 2 / DriftToy::drift_length);
      const double along = DriftToy::drift_length + DriftToy::velocity * (2e5 - hit.time);
      CHECK(std::abs(in_frame[i].x - x - shift.components[0]) < 0.01);
      CHECK(std::abs(in_frame[i].z - DriftToy::side_of(hit.sector) * along - shift.components[2]) < 0.01);
    }
  }
}

TEST_CASE("A hit outside the pads or the layers is placed at NaN") {
  DriftToy toy{10};
  toy.hits = {{-0.5F, 0, 0, 0}, {699.5F, 0, 23, 39}, {-0.6F, 0, 0, 0}, {699.6F, 0, 0, 0}, {1, 0, 24, 0}, {1, 0, 0, 40}};
  const auto placed = placed_hits(toy, {});
  const auto with_x = placed_hits(toy, {}, std::vector<float>(6, 803));
  for (std::size_t i = 0; i < 6; ++i) {
    CHECK(std::isnan(placed[i].y) == (i >= 2));
    CHECK(std::isnan(with_x[i].y) == (i >= 4));
  }
  CHECK(with_x[0].x == 803);
}

TEST_CASE("A track's t0 comes from the beam line, and its hits then from that") {
  Random random(2);
  for (const float distortion : {0.0F, 50.0F}) {
    DriftToy toy{distortion};
    for (int i = 0; i < 40; ++i) toy.add(any_particle(random, 1e4 * i));
    Pool pool;
    const auto times = times_of(toy);
    for (std::size_t i = 0; i < times.size(); ++i) {
      CHECK(times[i].source == TimeSource::beam_line);
      CHECK(times[i].error * DriftToy::velocity == Approx(toy_times.vertex_spread).epsilon(1e-3));
      CHECK(std::abs(times[i].t0 - 1e4 * static_cast<double>(i)) < (distortion == 0 ? 2 : 30));
    }
    auto tracks = toy.tracks(pool);
    for (float** column : {&tracks.hits.rows.x, &tracks.hits.rows.y, &tracks.hits.rows.z}) {
      *column = pool.junk<float>(toy.hits.size()).data();
    }
    correct_track_hits(Exec{}, toy.chamber(pool), toy.readout(pool), pool.columns<TrackTimeFields>(times), tracks,
                       pool.status(2));
    CHECK(worst_distance(read(tracks.hits.rows), toy) < (distortion == 0 ? 0.05F : 0.8F));
  }
}

TEST_CASE("The central electrode tells t0 where the beam line cannot") {
  DriftToy toy{30};
  toy.add({5e4, 90, 1, -0.1, 1});         // crosses early,
  toy.add({5e4, -160, 2, 0.1, -1});       // and late
  toy.add({5e4, 50, 3, 0.3, 1});          // its vertex is 2 us off
  toy.add({5e4, 300, 3, 0.1, 0.5, 200});  // misses the beam
  toy.add({5e4, -750, 4, 0.99, 0.3});     // the beam line would put it beyond the pads or the electrode
  toy.add({5e4, 1900, 5, -0.9, 0.3});
  const auto times = times_of(toy);
  for (const int i : {0, 1}) {
    CHECK(times[i].source == TimeSource::central_electrode);
    CHECK(std::abs(times[i].t0 - 5e4) < 20);
  }
  CHECK(std::abs(times[2].t0 - 4.8e4) < 100);
  CHECK(times[3].source == TimeSource::drift_volume);
  CHECK(times[3].error > times[2].error);
  for (const int i : {3, 4, 5}) {
    for (Index k = toy.starts[i]; k < toy.starts[i + 1]; ++k) {
      const float drift = DriftToy::velocity * (toy.hits[k].time - times[i].t0);
      CHECK((drift > -0.01F && drift < DriftToy::drift_length + 0.01F));
    }
  }
}

TEST_CASE("The error of t0 at the central electrode follows the hits' scatter") {
  for (const float scatter : {0.5F, 2.0F}) {
    Random random(5);
    std::normal_distribution<float> noise(0, scatter / DriftToy::velocity);
    DriftToy toy;
    for (int i = 0; i < 600; ++i) {
      const double tan_dip = between(random, 0.05F, 0.5F) * (i % 2 == 0 ? 1 : -1);
      toy.add({5e4, -tan_dip * between(random, 900, 1650), between(random, 0, 6.28F), tan_dip, 0.5});
    }
    for (auto& hit : toy.hits) hit.time += noise(random);
    double squares = 0;
    for (const auto& time : times_of(toy, {}, {.vertex_spread = 60, .max_impact = 100})) {
      REQUIRE(time.source == TimeSource::central_electrode);
      squares += std::pow((time.t0 - 5e4) / time.error, 2) / 600;
    }
    CHECK(std::sqrt(squares) == Approx(1).margin(0.15));
  }
}

TEST_CASE("The error of t0 grows with the impact, and the drift volume limits it, but never to 0") {
  DriftToy toy;
  for (const double impact : {0, 90, 300, 500}) toy.add({5e4, 0, 3, 0.3, 0.5, impact});
  for (const double impact : {0, 500}) {  // these span a whole drift time
    toy.add({5e4, 0, 3, 0.3, 0.5, impact});
    toy.hits.back().time =
        toy.hits[toy.hits.size() - DriftToy::layers].time - DriftToy::drift_length / DriftToy::velocity;
  }
  const auto times = times_of(toy);
  for (const int i : {1, 2, 3}) CHECK(times[i].error > 1.2 * times[i - 1].error);
  for (const int i : {4, 5}) CHECK(times[i].error * DriftToy::velocity == Approx(1));
}

TEST_CASE("Slow kaons and protons get their mass, in any unit of charge; the rest stay pions") {
  constexpr MassConfig config{.minimum_dedx = 0.1F};
  struct Case {
    float mass, momentum, chosen, excess = 1;
    std::uint16_t hits = 120;
  };
  using M = ParticleMass;
  std::vector<Case> cases{{M::proton, 0.3F, M::proton}, {M::proton, 0.8F, M::proton},     {M::kaon, 0.35F, M::kaon},
                          {M::pion, 0.1F, M::pion},     {M::electron, 0.3F, M::pion},     {M::electron, 0.5F, M::pion},
                          {M::pion, 0.3F, M::pion, 2},  {M::proton, 0.4F, M::pion, 1, 9}, {M::proton, 0.4F, M::pion, 3},
                          {M::proton, 0.4F, M::pion}};
  cases.insert(cases.end(), 4, {M::pion, 2, M::pion});
  std::vector<Row<HelixStateFields>> states;
  std::vector<Row<EnergyLossFields>> losses;
  std::vector<Index> offsets{0}, wanted;
  for (const float gain : {1.0F, 50.0F, 0.02F}) {
    for (const Case& own : cases) {
      if (own.chosen != M::pion) wanted.push_back(static_cast<Index>(states.size()));
      auto& state = states.emplace_back();
      state.helix = {0, 0, 0, 0, 0.75F, 1.25F / own.momentum};
      state.covariance(4, 4) = 1e-4F * state.helix.q_over_pt * state.helix.q_over_pt;
      losses.push_back({gain * own.excess * expected_dedx(config, own.momentum / own.mass), own.hits});
    }
    states[offsets.back() + 9].status = HelixStatus::no_start;
    offsets.push_back(static_cast<Index>(states.size()));
  }
  Pool pool;
  const ChosenMasses<Memory> chosen{pool.columns<MassFields>(states.size()), pool.junk<Index>(states.size()),
                                    pool.junk<Index>(1)};
  choose_masses(Exec{}, config, pool.hold(offsets), pool.columns<HelixStateFields>(states),
                pool.columns<EnergyLossFields>(losses), chosen,
                pool.workspace(choose_masses_workspace_bytes(Exec{}, {.events = 3})), pool.status(3));
  const auto masses = read(chosen.masses);
  for (std::size_t i = 0; i < masses.size(); ++i) {
    CAPTURE(i);
    CHECK(masses[i].mass == cases[i % cases.size()].chosen);
  }
  auto heavy = read(chosen.heavy);
  heavy.resize(read(chosen.heavy_count)[0]);
  std::ranges::sort(heavy);
  CHECK(heavy == wanted);
  CHECK_THROWS_AS(validate(MassConfig{}), std::invalid_argument);
}

TEST_CASE("A track with a hit that is not the input's has no time") {
  DriftToy toy;
  Random random(3);
  for (int i = 0; i < 3; ++i) toy.add(any_particle(random, 0));
  toy.hits.back().sector = 200;
  const auto times = times_of(toy, {{120}});
  CHECK(times[0].source == TimeSource::none);
  CHECK(times[1].source == TimeSource::beam_line);
  CHECK(times[2].source == TimeSource::none);
}

TEST_CASE("Time frames refuse misuse before any launch") {
  Pool pool;
  DriftToy toy{10};
  toy.add({0, 0, 1, 1, 1});
  const auto placed = pool.columns<LayerHitFields>(toy.hits.size());
  const auto transform = [&](const DriftChamber<Memory>& chamber, std::size_t events) {
    transform_drift_hits(Exec{}, {}, chamber, toy.readout(pool), placed, pool.status(events));
  };
  auto chamber = toy.chamber(pool);
  CHECK_THROWS_AS(transform(chamber, 1), std::invalid_argument);
  chamber.knots.u = 4;
  CHECK_THROWS_AS(transform(chamber, 2), std::invalid_argument);
  CHECK_THROWS_AS(transform({.layers = chamber.layers}, 2), std::invalid_argument);
  CHECK_THROWS_AS(estimate_track_times(Exec{}, toy_times, toy.chamber(pool), toy.readout(pool), toy.tracks(pool), {},
                                       pool.status(2)),
                  std::invalid_argument);
  CHECK_THROWS_AS(validate(TrackTimeConfig{.max_impact = -1}), std::invalid_argument);
  CHECK_THROWS_AS(validate(EnergyLossConfig{.low = 0.5F, .high = 0.5F}), std::invalid_argument);
}

TEST_CASE("dE/dx is the truncated mean of charge over path and gain") {
  Random random(4);
  DriftToy toy;
  std::vector<Row<HelixStateFields>> states;
  for (int i = 0; i < 30; ++i) {
    const auto particle = any_particle(random, 0);
    toy.add(particle);
    const auto& first = toy.truth[toy.starts[i]];
    const double sin_phi = std::sin(particle.phi - first.alpha) + curvature(particle.q_over_pt, 0.5) * first.x;
    auto& state = states.emplace_back();
    state.alpha = first.alpha;
    state.helix = {first.x,
                   first.y,
                   first.z,
                   static_cast<float>(sin_phi),
                   static_cast<float>(particle.tan_dip),
                   static_cast<float>(particle.q_over_pt)};
  }
  states[1].status = HelixStatus::no_start;
  std::vector<float> gains(2 * DriftToy::sectors * DriftToy::layers), charges;
  for (float& gain : gains) gain = between(random, 0.7F, 1.3F);

  constexpr EnergyLossConfig config{.bz = DriftToy::bz, .low = 0.1F, .high = 0.6F, .edge_width = 20};
  std::vector<std::uint8_t> used, hit_sectors;
  std::vector<std::vector<float>> counted(states.size());
  for (std::size_t i = 0; i < toy.hits.size(); ++i) {
    const std::size_t track = i / DriftToy::layers;
    const auto& hit = toy.hits[i];
    const float loss = track == 0 ? 0 : static_cast<float>(1 + below(random, 9));  // with ties
    const Index fault = below(random, 25);
    const float charge = loss * toy.paths[i] * gains[hit.sector * DriftToy::layers + hit.layer];
    charges.push_back(fault == 0 ? std::numeric_limits<float>::quiet_NaN() : fault == 1 ? -charge : charge);
    used.push_back(fault == 2 ? 0 : 1);
    toy.truth[i].flags = fault == 3 ? shared_hit : fault == 4 ? later_leg_hit : 0;
    hit_sectors.push_back(hit.sector);
    const double from_edge = DriftToy::x_of(hit.layer) * std::tan(DriftToy::angle / 2) - std::abs(toy.truth[i].y);
    if (track > 1 && fault > 4 && from_edge > config.edge_width) counted[track].push_back(loss);
  }

  Pool pool;
  const auto losses = pool.columns<EnergyLossFields>(states.size());
  measure_energy_loss(Exec{}, config, DriftToy::geometry(pool),
                      {pool.hold(std::vector(DriftToy::layers, DriftToy::pad_length)), pool.hold(gains)},
                      {toy.readout(pool).read.offsets, pool.hold(charges), pool.hold(hit_sectors)}, toy.tracks(pool),
                      pool.columns<HelixStateFields>(states), pool.hold(used), losses, pool.status(2));
  const auto measured = read(losses);
  for (std::size_t track = 0; track < states.size(); ++track) {
    CAPTURE(track);
    auto& values = counted[track];
    std::ranges::sort(values);
    const auto count = static_cast<float>(values.size());
    const auto first = static_cast<int>(config.low * count), end = static_cast<int>(config.high * count);
    const double mean = std::accumulate(values.begin() + first, values.begin() + end, 0.0) / std::max(end - first, 1);
    CHECK(measured[track].hits == (end > first ? values.size() : 0));
    CHECK(std::abs(measured[track].dedx - mean) < 1e-4);
  }
  CHECK(measured[2].hits > 10);
}

TEST_CASE("gather_rows copies the listed rows, up to the count") {
  Pool pool;
  const auto to = pool.columns<HitIdFields>({{1}, {1}, {1}, {1}});
  gather_rows(Exec{}, pool.hold(std::vector<Index>{0, 3}), pool.hold(std::vector<Index>{2, 3, 0, 1}),
              pool.columns<HitIdFields>({{10}, {11}, {12}}), to);
  CHECK(read(Span<std::uint32_t, Memory>(to.id, 4)) == std::vector<std::uint32_t>{12, 0, 10, 1});
}

}  // namespace
}  // namespace reko::test
