// SPDX-License-Identifier: Apache-2.0
#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <memory>

#include "alice/settings.hpp"
#include "support/app/alice/event.hpp"
#include "support/contracts.hpp"
#include "support/data.hpp"
#include "support/formats/alice/reader.hpp"
#include "support/scoring/alice/matching.hpp"
#include "support/scoring/alice/reference.hpp"
#include "support/scoring/alice/score.hpp"
#include "support/toys/alice/simulation.hpp"
#include "support/toys/alice/simulation_frames.hpp"

namespace alice {
namespace {

using reko::test::below;
using reko::test::between;
using reko::test::results_of;

struct Tpc {
  Settings settings{};
  std::vector<Clusters> events{};
  Clusters empty{};
  std::vector<reko::Quantity> outputs{reko::Quantity::tracks, reko::Quantity::track_hits};

  [[nodiscard]] auto make(common::Stream& stream) const { return make_reconstructor(stream, settings); }
  static bool same(const EventResult& a, const EventResult& b) { return a == b; }
  static reko::test::Capacities used(const std::vector<EventResult>& results) {
    reko::test::Capacities total;
    for (const EventResult& r : results) {
      total[reko::Quantity::tracks] += r.tracks.size();
      total[reko::Quantity::track_hits] += r.hits.size();
    }
    return total;
  }
};

EventResult result_of(const Clusters& clusters, const Settings& settings = {}) {
  return results_of(Tpc{settings}, std::vector{clusters}).front();
}

void add(Clusters& clusters, int sector, int row, double y, double z) {
  clusters.x.push_back(static_cast<float>(run1_layout.x(row)));
  clusters.y.push_back(static_cast<float>(y));
  clusters.z.push_back(static_cast<float>(z));
  clusters.sector.push_back(static_cast<std::uint8_t>(sector));
  clusters.row.push_back(static_cast<std::uint8_t>(row));
}

/// From the origin, within sector 4.
Clusters one_track(double curvature, int first_empty_row = 0, int empty_rows = 0) {
  Clusters clusters;
  for (int row = 0; row < run1_layout.rows(); ++row) {
    const double x = run1_layout.x(row), turn = std::asin(curvature * x);
    if (row < first_empty_row || row >= first_empty_row + empty_rows)
      add(clusters, 4, row, x * std::tan(turn / 2), 0.4 * (curvature == 0 ? x : turn / curvature));
  }
  return clusters;
}

/// Five turns of radius 53.4 cm, which is 0.08 GeV, about a point 165 cm from the beam.
Clusters looper(double z, double tan_dip) {
  Clusters clusters;
  constexpr double radius = 53.4, step = 0.01;
  for (int i = 0; i < 10 * std::numbers::pi * radius / step; ++i) {
    const double turn = i * step / radius, own_z = z + tan_dip * i * step;
    const double gx = 165 - radius * std::cos(turn), gy = -radius * std::sin(turn);
    const int sector = static_cast<int>(std::floor(std::atan2(gy, gx) / sector_angle) + 18) % 18;
    const double c = std::cos(alpha_of(sector)), s = std::sin(alpha_of(sector));
    const double x = gx * c + gy * s, cos_phi = std::sin(turn) * c - std::cos(turn) * s;
    const int row = x < 198.8 ? 63 + static_cast<int>(std::lround(x - 135.18))
                              : 127 + static_cast<int>(std::lround((x - 199.43) / 1.5));
    const int own_row = x < 133 ? static_cast<int>(std::lround((x - 85.195) / 0.75)) : row;
    if (std::abs(cos_phi) > 0.34 && std::abs(x - run1_layout.x(own_row)) < step * std::abs(cos_phi) / 2)
      add(clusters, sector + (own_z < 0 ? 18 : 0), own_row, gy * c - gx * s, own_z);
  }
  return clusters;
}

bool are_finite(const Tracks& tracks) {
  bool finite = true;
  const auto check = [&](const reko::ColumnInfo& /*info*/, auto values) {
    for (std::size_t i = 0; i < values.size(); ++i) finite = finite && std::isfinite(static_cast<double>(values[i]));
  };
  reko::for_each_column(tracks.fits, check);
  reko::for_each_column(tracks.momenta, check);
  return finite;
}

/// Each track on its own.
std::vector<Tracks> singly(const Tracks& tracks) {
  std::vector<Tracks> all(tracks.size());
  for (std::size_t i = 0; i < all.size(); ++i) all[i].push_back(tracks, i);
  return all;
}

TEST_CASE("The TPC pipeline keeps the contracts") {
  Tpc tpc;
  for (std::uint64_t i = 0; i < 9; ++i) tpc.events.push_back(simulate_event({.dn_deta = 3}, 5, i).clusters);
  // A batch of one of these has fewer steps than a batch of all.
  tpc.events[2].its = tpc.events[3].trd = tpc.events[4].its = tpc.events[4].trd = {};
  reko::test::check_contracts(tpc);
}

TEST_CASE("Slices with ITS and TRD hits keep the contracts") {
  Tpc tpc;
  tpc.settings.drift_velocity = static_cast<float>(drift_velocity_of(1));
  for (std::uint64_t i = 0; i < 3; ++i)
    tpc.events.push_back(simulate_frame({.system = {.dn_deta = 3}, .rate = 100, .length = 20}, 9, i).clusters);
  tpc.events[1].its = {};
  reko::test::check_contracts(tpc);
}

TEST_CASE("In a slice, tracks get their own ITS and TRD hits, and t0 from the ITS") {
  SimulatedEvent frame = simulate_frame({.system = {.dn_deta = 50, .beams = Beams::lead}, .length = 50}, 3);
  for (TrueCollision& collision : frame.truth.collisions) collision.on_ramp = 0;
  Score score;
  score.add(frame.truth, result_of(frame.clusters, {.drift_velocity = static_cast<float>(drift_velocity_of(1))}));
  CHECK(score.its.tracks > 100);
  CHECK(score.its.right_share() > 0.95);
  CHECK(score.trd.tracks > 20);
  CHECK(score.trd.right_share() >= 0.9);
  CHECK(score.t0.all().quantile(0.9) < 0.3);
}

/// one_track(), moved along z and made at t0.
Clusters as_slice(Clusters clusters, float vertex_z, float t0) {
  for (std::size_t i = 0; i < clusters.z.size(); ++i) {
    const float z = clusters.z[i] + vertex_z;
    if (z < 0) clusters.sector[i] += sectors_per_side;
    clusters.time.push_back(t0 + (static_cast<float>(full_drift_length) - std::abs(z)) / Settings{}.drift_velocity);
  }
  clusters.z.clear();
  return clusters;
}

TEST_CASE("In a slice, a track that crosses the central electrode stays whole, and tells its t0") {
  const EventResult result = result_of(as_slice(one_track(3e-4), -60, 700));
  REQUIRE(result.tracks.size() == 1);
  CHECK(result.hits.size() == 159);
  CHECK(result.tracks.times.source[0] == TimeSource::central_electrode);
  CHECK(std::abs(result.tracks.times.t0[0] - 700) < 0.02);
  CHECK(std::abs(result.tracks.momenta.vz[0] + 60) < 0.2);

  // Its halves are not one track if they come at different times.
  Clusters halves = as_slice(one_track(3e-4), -60, 700);
  for (std::size_t i = 0; i < halves.time.size(); ++i)
    halves.time[i] += halves.sector[i] < sectors_per_side ? 3.F : 0.F;
  CHECK(result_of(halves).tracks.size() == 2);
}

TEST_CASE("A slice takes the pads that files may hold, and is flagged for any other or for a wrong time") {
  const auto slice = [](float pad, float time) {
    return Clusters{.x = {}, .y = {}, .z = {}, .sector = {20}, .row = {0}, .pad = {pad}, .time = {time}};
  };
  const auto last = static_cast<float>(run1_layout.pads(0) - 1 + pad_slack);
  const auto results =
      results_of(Tpc(), std::vector{slice(-pad_slack, 0), slice(last, max_slice_time), slice(last + 0.1F, 5),
                                    slice(3, -1), slice(3, max_slice_time + 1)});
  for (std::size_t i = 0; i < results.size(); ++i) CHECK(results[i].status == (i < 2 ? "ok" : "bad_input"));
}

TEST_CASE("ITS and TRD hits change only the values nearest the beam, and a bad one flags its event") {
  std::vector events(5, simulate_event({.dn_deta = 10}, 6, 0).clusters);
  events[1].its = events[1].trd = {};
  events[2].its.layer[0] = 6;
  events[3].trd.x[0] = std::numeric_limits<float>::quiet_NaN();
  events[4].its.z[0] = std::numeric_limits<float>::infinity();
  auto results = results_of(Tpc(), events);
  for (const int event : {2, 3, 4}) CHECK(results[event].status == "bad_input");
  REQUIRE(results[0].hits == results[1].hits);
  CHECK(results[0] != results[1]);
  for (std::size_t i = 0; i < results[0].tracks.size(); ++i) {
    Tracks& tracks = results[0].tracks;
    if (tracks.its_hits[i] == no_points && tracks.trd_hits[i] == no_points) continue;
    const int charge = tracks.momenta.charge[i];
    tracks.momenta.set_row(i, results[1].tracks.momenta[i]);
    tracks.momenta.charge[i] = charge;
    tracks.its_hits[i] = tracks.trd_hits[i] = no_points;
  }
  results[0].dropped = {};
  CHECK(results[0] == results[1]);
  events[0].trd.z.pop_back();
  CHECK_THROWS_AS(result_of(events[0]), std::invalid_argument);
}

TEST_CASE("The TPC pipeline takes events that are nearly empty") {
  Clusters one_cluster, one_point = one_track(1e-3);
  add(one_cluster, 35, 158, 0, -10);
  CHECK(result_of(one_cluster) == EventResult{});
  for (int i = 0; i < 500; ++i) add(one_point, 7, 20 + i % 5, 1, 30);

  for (const Clusters& clusters : {one_track(1e-3), one_track(1e-3, 60, 4), one_point}) {
    const EventResult result = result_of(clusters);
    REQUIRE(result.tracks.size() == 1);
    CHECK(result.hits.size() == static_cast<std::size_t>(std::ranges::count(clusters.sector, 4)));
    const auto t = result.tracks.momenta[0];
    const double pt = 0.00299792458 * -nominal_bz / 1e-3;
    CHECK(t.charge == 1);
    CHECK(std::hypot(t.px, t.py - pt, t.pz - 0.4 * pt) < 0.01 * pt);
    CHECK(std::hypot(t.vx, t.vy, t.vz) < 0.1);
  }
}

TEST_CASE("Loopers end, also across the central electrode or with no dip") {
  for (const double tan_dip : {0.02, 0.0}) {
    const Clusters clusters = looper(tan_dip > 0 ? -15 : 5, tan_dip);
    const EventResult result = result_of(clusters);
    REQUIRE(!result.tracks.empty());
    CHECK(are_finite(result.tracks));
    CHECK(std::abs(std::abs(result.tracks.fits.helix[0].q_over_pt) * 0.0801 - 1) < 0.02);
    if (tan_dip == 0) continue;  // its turns lie on top of each other
    CHECK(result.tracks.size() == 1);
    CHECK(result.tracks.legs[0] == 10);
  }
}

TEST_CASE("Scattered clusters beside a track give no second track, with or without a field") {
  for (const float bz : {static_cast<float>(nominal_bz), 0.0F}) {
    reko::test::Random random(1);
    Clusters clusters = one_track(bz == 0 ? 0 : 1e-3);
    for (int row = 40; row < 70; ++row) {
      const float y = between(random, -9, -7);
      add(clusters, 4, row, y, between(random, 79, 81));
    }
    const EventResult result = result_of(clusters, {.bz = bz});
    REQUIRE(result.tracks.size() == 1);
    CHECK(are_finite(result.tracks));
    CHECK(result.hits.size() == 159);
    CHECK(result.tracks.momenta.charge[0] == (bz == 0 ? 0 : 1));
  }
}

TEST_CASE("A bad cluster flags its event, and the order of clusters does not change the tracks") {
  const Clusters valid = simulate_event({.dn_deta = 10}, 6, 0).clusters;
  std::vector events(5, valid);
  events[0].sector[3] = 36;
  events[2].row[100] = 159;
  events[3].z.back() = std::numeric_limits<float>::infinity();
  Clusters& reversed = events[4];
  for (auto* column : {&reversed.x, &reversed.y, &reversed.z, &reversed.charge}) std::ranges::reverse(*column);
  for (auto* column : {&reversed.sector, &reversed.row}) std::ranges::reverse(*column);
  const auto results = results_of(Tpc(), events);
  for (const int event : {0, 2, 3}) {
    CHECK(results[event].damage.starts_with("bad_input: hit "));
    CHECK(results[event] == EventResult{{}, "bad_input", results[event].damage});
  }
  CHECK(results[1] == result_of(valid));
  CHECK(results[1].tracks.size() > 20);
  CHECK(std::ranges::is_permutation(singly(results[4].tracks), singly(results[1].tracks)));
}

TEST_CASE("Clusters anywhere, and settings at their limits, give finite tracks") {
  reko::test::Random random(2);
  Clusters clusters = simulate_event({.dn_deta = 5}, 7, 0).clusters;
  for (auto* column : {&clusters.x, &clusters.y, &clusters.z}) {
    for (float& value : *column)
      value = below(random, 30) > 0 ? value : between(random, -3e4F, 3e4F) * static_cast<float>(below(random, 2));
  }
  for (const Settings& settings :
       {Settings{}, Settings{.bz = 100, .min_pt = 1e-3F, .extra_error = 0, .follow_window = 1e3F},
        Settings{.bz = 1e-30F, .piece_clusters = 3, .max_shared = 1, .merge_chi2 = 1e6F, .min_clusters = 0}}) {
    const EventResult result = result_of(clusters, settings);
    CHECK(!result.tracks.empty());
    CHECK(are_finite(result.tracks));
  }
  CHECK_THROWS_AS(result_of(clusters, {.run = 4}), std::invalid_argument);
  CHECK_THROWS_AS(result_of(clusters, {.piece_clusters = 0}), std::invalid_argument);
}

TEST_CASE("In a time frame, slow kaons and protons get their mass, and t0 has true errors", "[statistics]") {
  SimulatedEvent frame = simulate_frame({.system = pp_system, .rate = 500, .length = 500}, 21);
  for (TrueCollision& collision : frame.truth.collisions) collision.on_ramp = 0;
  const EventResult result = result_of(frame.clusters);
  std::vector<double> biases;
  std::map<TimeSource, std::vector<double>> pulls;
  double slow = 0, heavy_pions = 0;
  for (const ParticleMatch& match : match_particles(frame.truth, result)) {
    if (match.good == 0) continue;
    const TrueParticle& particle = frame.truth.particles[match.particle];
    const auto time = result.tracks.times[match.longest];
    const auto track = result.tracks.momenta[match.longest];
    const float fitted_mass = result.tracks.masses[match.longest];
    pulls[time.source].push_back(std::abs(time.t0 - frame.truth.collisions[particle.collision].time) / time.error);
    heavy_pions += particle.species == Species::pion && fitted_mass > 0.2F ? 1 : 0;
    const double mass = mass_of(particle.species);
    if (particle.origin != Origin::primary || mass < 0.2 || particle.pt * std::cosh(particle.eta) > 0.75 * mass)
      continue;
    ++slow;
    if (std::abs(fitted_mass - mass) < 1e-3 && result.tracks.its_hits[match.longest] != no_points)
      biases.push_back(std::hypot(track.px, track.py) / particle.pt - 1);
  }
  const auto quantile = [](std::vector<double>& values, double share) {
    std::ranges::sort(values);
    return values.at(static_cast<std::size_t>(share * static_cast<double>(values.size())));
  };
  CHECK((slow > 40 && static_cast<double>(biases.size()) > 0.9 * slow && heavy_pions < 3));
  CHECK(std::abs(quantile(biases, 0.5)) < 0.005);
  CHECK(pulls.size() == 4);
  for (auto& [source, own] : pulls) {
    CAPTURE(static_cast<int>(source), own.size());
    CHECK(std::abs(quantile(own, 0.683) - 1) < 0.15 + 1 / std::sqrt(own.size()));  // with its statistical error
  }
  CHECK(std::ranges::min(result.tracks.times.error) > 0);
}

TEST_CASE("The toy's primaries are found in both layouts, within 150 bytes a cluster", "[statistics]") {
  for (const int run : {1, 3}) {
    const SimulatedEvent event = simulate_event({.dn_deta = 120, .beams = Beams::lead, .run = run}, 8, 0);
    const auto reconstructor = make_reconstructor(common::Stream(), Settings{.run = run});
    Score score;
    score.add(event.truth, reconstructor->result_of(event.clusters));
    CHECK(score.headline().particles > 100);
    CHECK(score.headline().efficiency() >= 0.97);
    CHECK(score.headline().clone_rate() <= 0.03);
    CHECK(score.headline().fake_rate() <= 0.03);
    CHECK(score.resolution() < 0.012);
    CHECK(score.its.right_share() > 0.95);
    CHECK(score.trd.right_share() >= 0.9);
    CHECK(reconstructor->working_memory().size() + reconstructor->upload_bytes() <= 150 * event.clusters.x.size());
  }
}

TEST_CASE("ALICE's own tracks are found in recorded events", "[data][statistics]") {
  const auto folder = data_path("tpc");
  if (!folder) return;
  const auto read = [&](std::uint64_t event) {
    return read_clusters(*folder / "clusters" / (std::to_string(100 + event).substr(1) + ".csv.gz"));
  };
  ReferenceScore score;
  for (const auto& [event, tracks] : read_reference(*folder)) {
    const Clusters clusters = read(event);
    score.add(tracks, clusters, result_of(clusters));
  }
  CHECK(score.tracks == 547);
  CHECK(score.found_share() >= 0.97);
  CHECK(score.found_inside >= 540);
  CHECK(score.extra_share() <= 0.05);
  CHECK(score.median_difference() <= 0.016);

  PointTable its(*folder / "its_clusters.csv.gz");
  ReferenceScore with_its;
  for (const auto& [event, tracks] : read_reference(*folder)) {
    Clusters clusters = read(event);
    clusters.its = its.take(event, false, *folder).points;
    with_its.add(tracks, clusters, result_of(clusters));
  }
  CHECK(with_its.found == score.found);
  CHECK(with_its.its_share() >= 0.85);
  CHECK(std::abs(with_its.median_tpc_distance() / score.median_distance() - 1) < 0.01);
  CHECK(with_its.median_distance() <= score.median_distance() / 5);
  CHECK(with_its.median_distance() < 0.01);

  const EventResult without_field = result_of(read(0), {.bz = 0});
  const Tracks& straight = without_field.tracks;
  int from_beam = 0;
  for (std::size_t i = 0; i < straight.size(); ++i)
    from_beam += straight.fits.ndf[i] > 200 && std::hypot(straight.momenta.vx[i], straight.momenta.vy[i]) < 3 ? 1 : 0;
  CHECK(from_beam >= 10);
  CHECK(are_finite(without_field.tracks));
}

}  // namespace
}  // namespace alice
