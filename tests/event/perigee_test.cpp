// SPDX-License-Identifier: Apache-2.0
#include <algorithm>
#include <reko/session.hpp>

#include "event/collision_toy.hpp"
#include "support/catch.hpp"

namespace reko::test {
namespace {

constexpr float beam_x = 0.7F, beam_y = -1.1F;

/// The pulls' widths, and the correlations of the residuals less those that the covariances state.
struct PerigeePulls {
  Symmetric<double, 5> excess{};
  int count = 0;

  void add(const Row<PerigeeFields>& found, const std::array<double, 5>& truth) {
    const auto r = residuals_of(found, truth);
    const auto& c = found.covariance;
    for (int i = 0; i < 5; ++i) {
      for (int j = 0; j <= i; ++j) excess(i, j) += (r[i] * r[j] - c(i, j)) / std::sqrt(double{c(i, i)} * c(j, j));
    }
    ++count;
  }
  void check(int parameters, double tolerance) const {
    for (int i = 0; i < parameters; ++i) {
      for (int j = 0; j <= i; ++j) {
        CAPTURE(i, j);
        CHECK(std::abs(excess(i, j)) / count < tolerance);
      }
    }
  }
};

ToyParticle random_particle(Random& random, double min_dip, double max_dip, double impact) {
  const double sign = below(random, 2) == 0 ? 1 : -1, charge = below(random, 2) == 0 ? 1 : -1;
  return {beam_x + gauss(random, impact),
          beam_y + gauss(random, impact),
          gauss(random, 50),
          between(random, -3.14F, 3.14F),
          sign * between(random, static_cast<float>(min_dip), static_cast<float>(max_dip)),
          charge / between(random, 0.5F, 3)};
}

void scatter(ToyParticle& p, Random& random, double x_over_x0) {
  const double secant = std::hypot(1, p.tan_dip);
  const double angle = 0.0141 * std::abs(p.q_over_pt) / secant * std::sqrt(x_over_x0 * secant);
  const double dip = p.tan_dip + gauss(random, angle * secant * secant);
  p.q_over_pt *= std::hypot(1, dip) / secant;
  p.tan_dip = dip;
  p.phi += gauss(random, angle * secant);
}

ToyParticle at_radius(const ToyParticle& p, double radius, double bz) {
  return p.moved_to([radius](const ToyParticle& own) { return std::hypot(own.x, own.y) > radius; }, bz, 0, 600);
}

TEST_CASE("A helix's perigee has the true parameters, and the covariance of its errors", "[event]") {
  const double bz = GENERATE(2.0, -0.5), x_over_x0 = GENERATE(0.0, 0.02), impact = x_over_x0 > 0 ? 1 : 20;
  const PerigeeConfig config{static_cast<float>(bz), beam_x, beam_y, static_cast<float>(x_over_x0), 120, 0};
  Random random(1);
  PerigeePulls pulls;
  for (int track = 0; track < 4000; ++track) {
    const ToyParticle born = random_particle(random, 0, 1.5, impact);
    ToyParticle p = at_radius(born, 120, bz);
    scatter(p, random, x_over_x0);
    const double alpha = p.phi + between(random, -0.5F, 0.5F), cos = std::cos(alpha), sin = std::sin(alpha);
    const auto smeared = [&](double value, double error) { return static_cast<float>(value + gauss(random, error)); };
    const Helix<float> helix{smeared(p.x * cos + p.y * sin, 0),
                             smeared(p.y * cos - p.x * sin, 0.1),
                             smeared(p.z, 0.05),
                             smeared(std::sin(p.phi - alpha), 2e-3),
                             smeared(p.tan_dip, 1e-3),
                             smeared(p.q_over_pt, 0.02)};
    const auto covariance = Symmetric<float, 5>::diagonal({1e-2F, 2.5e-3F, 4e-6F, 1e-6F, 4e-4F});
    pulls.add(to_perigee(config,
                         Row<HelixStateFields>{static_cast<float>(alpha), helix, covariance, 0, 0, 0, HelixStatus::ok}),
              born.perigee(bz, beam_x, beam_y));
  }
  pulls.check(5, 0.09);
}

TEST_CASE("A line's perigee has the true parameters, forwards and backwards", "[event]") {
  Random random(2);
  PerigeePulls pulls;
  for (int track = 0; track < 4000; ++track) {
    const ToyParticle born = random_particle(random, 3, 20, 0.1), p = born.moved(5, 0);
    Row<LineStateFields> line{.x = 0,
                              .y = 0,
                              .z = static_cast<float>(p.z),
                              .tx = 0,
                              .ty = 0,
                              .var_position = 5e-4F,
                              .cov_position_slope = 4e-6F,
                              .var_slope = 4e-8F,
                              .chi2 = 0,
                              .ndf = 0,
                              .backward = p.tan_dip < 0,
                              .status = FitStatus::ok};
    const auto smear = [&](float& position, float& slope, double true_position, double direction) {
      const double error = gauss(random, 2e-4);
      slope = static_cast<float>(direction / p.tan_dip + error);
      position = static_cast<float>(true_position + 100 * error + gauss(random, 0.01));
    };
    smear(line.x, line.tx, p.x, std::cos(p.phi));
    smear(line.y, line.ty, p.y, std::sin(p.phi));
    pulls.add(to_perigee({.x = beam_x, .y = beam_y}, line), born.perigee(0, beam_x, beam_y));
  }
  pulls.check(4, 0.09);
}

TEST_CASE("A triplet fit's perigee has errors that match its spread", "[event]") {
  constexpr float bz = 2, x_over_x0 = 0.01F, hit_error = 0.005F;
  Random random(3);
  PerigeePulls pulls;
  Buffer<TrackHitFields, Kokkos::HostSpace> buffer("hits", 4);
  const auto& hits = buffer.columns();
  const std::vector<float> thickness(4, x_over_x0);
  for (int track = 0; track < 4000; ++track) {
    const ToyParticle born = random_particle(random, 0, 1, 0.05);
    ToyParticle p = born;
    for (std::size_t layer = 0; layer < hits.size(); ++layer) {
      p = at_radius(p, 30 + 60.0 * static_cast<double>(layer), bz);
      const double across = gauss(random, hit_error);
      hits.set_row(layer, {static_cast<float>(p.x - across * std::sin(p.phi)),
                           static_cast<float>(p.y + across * std::cos(p.phi)),
                           static_cast<float>(p.z + gauss(random, hit_error)), 0});
      scatter(p, random, 0.65 * x_over_x0);  // as Highland's formula has it, for so thin a layer
    }
    const auto fit =
        fit_triplet_track({.bz = bz}, {{hits.x, hits.y, hits.z}, hits.size()}, {thickness.data(), thickness.size()});
    pulls.add(to_perigee({.bz = bz,
                          .x = beam_x,
                          .y = beam_y,
                          .x_over_x0 = 0.65F * x_over_x0,
                          .radius = 30,
                          .mass = 0,
                          .hit_error = hit_error,
                          .hit_error_z = hit_error},
                         fit, hits),
              born.perigee(bz, beam_x, beam_y));
  }
  pulls.check(5, 0.2);
}

TEST_CASE("A failed fit has a perigee of zeros", "[event]") {
  Row<HelixStateFields> helix{};
  helix.status = HelixStatus::too_soft;
  CHECK(to_perigee({}, helix).covariance(0, 0) == 0);
  helix = {0, {100, NAN, 0, 0, 0, 1}, Symmetric<float, 5>::diagonal({1, 1, 1, 1, 1}), 0, 0, 0, HelixStatus::ok};
  CHECK(to_perigee({.bz = 1}, helix).covariance(0, 0) == 0);
  CHECK(to_perigee({}, Row<LineStateFields>{}).covariance(0, 0) == 0);  // along the beam
}

TEST_CASE("Hits are converted for the tracks that exist, whatever the offsets beyond them hold", "[event]") {
  Pool pool;
  std::vector<Row<TrackHitFields>> rows;
  for (Index id = 0; id < 6; ++id) rows.push_back({0, 60 - 10 * static_cast<float>(id), 1, id});
  const auto tracks = pool.hold<Index>({0, 2});
  const Ragged<TrackHitFields, Memory> hits(pool.hold<Index>({0, 3, 6, 1, 5}), pool.columns<TrackHitFields>(rows));
  const auto ordered = pool.columns<TrackHitFields>(6), global = pool.columns<TrackHitFields>(6);
  const auto framed = pool.columns<FrameHitFields>(6);
  const auto ids = pool.columns<HitIdFields>(6);
  order_hits_outwards(Exec{}, tracks, hits, ordered);
  to_frame_hits(Exec{}, tracks, hits, framed, ids);
  to_global_hits(Exec{}, tracks, {hits.offsets, framed}, ids, global);
  for (const auto& result : {read(ordered), read(global)}) {
    for (std::size_t row = 0; const Index id : {2U, 1U, 0U, 5U, 4U, 3U}) {
      CHECK(result[row].id == id);
      CHECK(result[row++].y == Approx(rows[id].y));
    }
  }
}

TEST_CASE("A field or hit errors that are left out are refused", "[event]") {
  Pool pool;
  const auto offsets = pool.hold<Index>({0, 0});
  const Ragged<HelixStateFields, Memory> helices(offsets, {});
  CHECK_NOTHROW(to_perigees(Exec{}, {.bz = 0}, helices, {}));
  CHECK_THROWS_AS(to_perigees(Exec{}, {}, helices, {}), std::invalid_argument);
  const TripletFits<Memory> triplets{{offsets, {offsets.slice(0, 1), {}}}, {}};
  CHECK_NOTHROW(to_perigees(Exec{}, {.bz = 1, .hit_error = 1, .hit_error_z = 1}, triplets, {}));
  CHECK_THROWS_AS(to_perigees(Exec{}, {.bz = 1, .hit_error = 1}, triplets, {}), std::invalid_argument);
  CHECK_THROWS_AS(to_perigees(Exec{}, {.hit_error = 1, .hit_error_z = 1}, triplets, {}), std::invalid_argument);
}

TEST_CASE("Vertices from perigees have pulls of 1, around a tilted beam and beyond the cache of tracks", "[event]") {
  const BeamLine beam{beam_x, beam_y, 1e-3F, -2e-3F};
  constexpr float width = 0.02F;
  const std::size_t tracks = GENERATE(12, 250);  // in each of three collisions
  Random random(4);
  std::vector<std::vector<Row<PerigeeFields>>> events(tracks < 100 ? 200 : 40);
  std::vector<std::array<double, 3>> collisions;
  for (auto& event : events) {
    for (const double mean : {-60, 0, 60}) {
      const double z = mean + gauss(random, 5);
      const auto [x, y, unused] = collisions.emplace_back(
          std::array{beam.x + beam.tx * z + gauss(random, width), beam.y + beam.ty * z + gauss(random, width), z});
      for (std::size_t track = 0; track < tracks; ++track) {
        const auto p =
            ToyParticle{x, y, z, between(random, -3.14F, 3.14F), between(random, -4, 4), 1}.perigee(0, beam.x, beam.y);
        const float sigma_d = between(random, 0.02F, 0.1F), sigma_z = between(random, 0.05F, 0.3F);
        const double u = gauss(random, 1), v = 0.6 * u + gauss(random, 0.8);
        auto c = Symmetric<float, 5>::diagonal({sigma_d * sigma_d, sigma_z * sigma_z, 1, 1, 1});
        c(1, 0) = 0.6F * sigma_d * sigma_z;
        event.push_back({static_cast<float>(p[0] + u * sigma_d), static_cast<float>(p[1] + v * sigma_z),
                         static_cast<float>(p[2]), static_cast<float>(p[3]), 1, c});
      }
    }
    event.push_back({});
    event.push_back({NAN, 0, 0, 1, 1, event.front().covariance});
  }
  const BarrelVertexConfig config = barrel_vertex_config(beam, width);
  const auto pipeline = [&](const auto& b, const auto& perigees) {
    return fit_primary_vertices(b, config.fit, perigees, find_beamline_seeds(b, config.finder, perigees));
  };
  Session session;
  auto job = session.submit(pipeline, session.input<PerigeeFields>(events));
  std::array<double, 3> squares{};
  std::size_t found = 0;
  for (std::size_t i = 0; i < collisions.size(); ++i) {
    const auto vertices = job.result()[i / 3];
    const auto& [x, y, z] = collisions[i];
    const auto distance = [z = z](float own) { return std::abs(own - z); };
    REQUIRE(vertices.size() >= 3);
    const auto v =
        vertices.row(std::ranges::min_element(vertices.z, vertices.z + vertices.size(), {}, distance) - vertices.z);
    squares[0] += (v.x - x) * (v.x - x) / v.var_x;
    squares[1] += (v.y - y) * (v.y - y) / v.var_y;
    squares[2] += (v.z - z) * (v.z - z) / v.var_z;
    found += i % 3 == 0 ? vertices.size() : 0;
  }
  for (const double sum : squares)
    CHECK(std::sqrt(sum / static_cast<double>(collisions.size())) == Approx(1).margin(0.2));
  CHECK(found <= collisions.size() + collisions.size() / 50);
}

}  // namespace
}  // namespace reko::test
