// SPDX-License-Identifier: Apache-2.0
#include <cmath>
#include <stdexcept>

#include <reko/vertex/find_beamline_seeds.hpp>
#include <reko/vertex/fit_primary_vertices.hpp>

#include "support/catch.hpp"
#include "support/team_calls.hpp"
#include "vertex/plain_vertices.hpp"
#include "vertex/vertex_support.hpp"

namespace reko::test {
namespace {

using TrackEvents = Segments<LineStateFields>;
using PvRow = Row<PrimaryVertexFields>;

/// The beam-line finder and the fit, or the fit alone if it is given seeds.
struct PvRun {
  struct Options {
    BeamLine beam{};
    std::size_t room = 48;
    SeedLists seeds{};
    bool has_workspace = true;
  };
  SeedLists seeds;
  Segments<PrimaryVertexFields> vertices;
  std::vector<Row<StatusFields>> status;

  explicit PvRun(const TrackEvents& events) : PvRun(events, Options{}) {}
  PvRun(const TrackEvents& events, const Options& options) {
    Pool pool;
    const auto tracks = pool.ragged<LineStateFields>(events);
    const auto flags = pool.status(events.size());
    const auto found = room_for_seeds(pool, events.size(), options.room);
    for (std::size_t e = 0; e < options.seeds.size(); ++e) {
      write(found.counts.slice(e, 1), {static_cast<Index>(options.seeds[e].size())});
      write(found.z.slice(e * options.room, options.seeds[e].size()), options.seeds[e]);
    }
    if (options.seeds.empty()) find_beamline_seeds(Exec{}, {.beam = options.beam}, tracks, found, flags);
    const PrimaryVertices<Memory> fitted{pool.junk<Index>(events.size()),
                                         pool.columns<PrimaryVertexFields>(events.size() * (options.room + 1))};
    if (options.has_workspace) {
      const auto workspace = pool.workspace(fit_primary_vertices_workspace_bytes(Exec{}, {.rows = tracks.rows.size()}));
      fit_primary_vertices(Exec{}, {.beam = options.beam}, tracks, found, fitted, workspace, flags);
    } else {
      fit_primary_vertices(Exec{}, {.beam = options.beam}, tracks, found, fitted, flags);
    }
    seeds = read(found);
    status = read(flags);
    for (const Index count : read(fitted.counts)) {
      vertices.push_back(read(fitted.rows.slice(vertices.size() * fitted.room(), count)));
    }
  }
};

bool same_vertices(const std::vector<PvRow>& a, const std::vector<PvRow>& b) {
  const auto values = [](const PvRow& v) {
    return std::array{v.x, v.y, v.z, v.var_x, v.var_y, v.var_z, v.cov_xy, v.cov_xz, v.cov_yz, v.tracks};
  };
  return std::ranges::equal(a, b, {}, values, values);
}

std::vector<float> z_of(const std::vector<PvRow>& vertices) {
  std::vector<float> z;
  for (const PvRow& vertex : vertices) z.push_back(vertex.z);
  return z;
}

/// The margins allow for a fit that stops one step sooner or later.
bool agrees(const PvRow& own, const plain::Vertex& v) {
  const auto& c = v.covariance;
  const auto close = [&](double value, int i, int j) {
    return std::abs(value - c[i][j]) < 2e-3 * std::sqrt(c[i][i] * c[j][j]);
  };
  return all_within(std::vector{own.x, own.y}, std::vector{v.at[0], v.at[1]}, 2e-4) &&
         std::abs(own.z - v.at[2]) < 1e-3 && std::abs(own.tracks / v.tracks - 1) < 2e-3 && close(own.var_x, 0, 0) &&
         close(own.var_y, 1, 1) && close(own.var_z, 2, 2) && close(own.cov_xy, 0, 1) && close(own.cov_xz, 0, 2) &&
         close(own.cov_yz, 1, 2);
}

/// Tracks through one point, evenly around the beam. Each has this error in z.
LineRows star(int count, float z, float sigma_z = 0.2F, float x = 0) {
  LineRows tracks;
  for (int i = 0; i < count; ++i) {
    const float phi = 6.2831853F * static_cast<float>(i) / static_cast<float>(count);
    tracks.push_back(track_through(x, 0, z, 0.2F * std::cos(phi), 0.2F * std::sin(phi), 0.2F * sigma_z));
  }
  return tracks;
}

LineRows operator+(LineRows a, const LineRows& b) {
  a.insert(a.end(), b.begin(), b.end());
  return a;
}

TEST_CASE("Beam-line seeds and fitted vertices equal the double-precision reference") {
  Random random(4);
  TrackEvents events;
  for (Index i = 0; i < 40; ++i) events.push_back(busy_event(random, i < 38 ? i % 13 : 45));
  REQUIRE(events.back().size() > 768 + 100);
  const PvRun run(events, {.has_workspace = GENERATE(true, false)});
  std::size_t seeds = 0, vertices = 0;
  for (std::size_t e = 0; e < events.size(); ++e) {
    const auto expected = plain::beamline_seeds(events[e]);
    CAPTURE(e, run.seeds[e], expected);
    CHECK(all_within(run.seeds[e], expected, 1e-3));
    CHECK(std::ranges::equal(run.vertices[e], plain::vertices(events[e], run.seeds[e]), agrees));
    seeds += run.seeds[e].size();
    vertices += run.vertices[e].size();
  }
  CHECK(vertices > 150);
  CHECK(vertices < seeds);
}

TEST_CASE("The fit of many rival seeds equals the reference, and keeps one vertex of each group") {
  Random random(5);
  LineRows tracks;
  std::vector<float> seeds;
  for (int i = 0; i < 50; ++i) {
    const float z = -200 + 9 * static_cast<float>(i);
    add_collision(random, tracks, 12, z);
    seeds.insert(seeds.end(), {z - 0.1F, z + 0.3F, z + 4.5F});
  }
  const auto vertices = PvRun({tracks}, {.room = seeds.size(), .seeds = {seeds}}).vertices[0];
  CHECK(std::ranges::equal(vertices, plain::vertices(tracks, seeds), agrees));
  CHECK(vertices.size() >= 50);
  CHECK(vertices.size() < 60);
  CHECK(PvRun({star(9, 3)}, {.seeds = {{3, 3, 3}}}).vertices[0].size() == 1);
}

TEST_CASE("Fitted vertices are unbiased, and their errors are about right") {
  Random random(6);
  TrackEvents events(300);
  for (LineRows& tracks : events) add_collision(random, tracks, 40, 25, 0.02F, -0.03F);
  std::array<double, 3> mean{}, square{};
  for (const auto& vertices : PvRun(events).vertices) {
    REQUIRE(!vertices.empty());
    const PvRow v = std::ranges::max(vertices, {}, &PvRow::tracks);
    const std::array pulls{(v.x - 0.02) / std::sqrt(v.var_x), (v.y + 0.03) / std::sqrt(v.var_y),
                           (v.z - 25.0) / std::sqrt(v.var_z)};
    for (int i = 0; i < 3; ++i) {
      mean[i] += pulls[i] / 300;
      square[i] += pulls[i] * pulls[i] / 300;
    }
  }
  for (int i = 0; i < 3; ++i) {
    CHECK(std::abs(mean[i]) < 0.2);
    CHECK(std::sqrt(square[i]) == Approx(1.05).margin(0.2));
  }
}

TEST_CASE("Each cut of the beam-line finder and the fit acts where it should") {
  const PvRun run({star(2, 10), star(3, 10), star(4, 10), star(2, -400), star(3, -400), star(9, 10, 1.6F),
                   star(9, -400, 1.6F), star(9, 862), star(9, 10.1F) + star(9, 10.4F),
                   star(9, 10.1F) + star(9, 11.3F)});
  const SeedLists seeds{{}, {10}, {10}, {-400}, {-400}, {}, {-400}, {}, {10.25F}, {10.1F, 11.3F}};
  const SeedLists vertices{{}, {}, {10}, {}, {-400}, {}, {-400}, {}, {10.25F}, {10.1F, 11.3F}};
  for (std::size_t e = 0; e < seeds.size(); ++e) {
    CAPTURE(e, run.seeds[e]);
    CHECK(all_within(run.seeds[e], seeds[e], 0.03));
    CHECK(all_within(z_of(run.vertices[e]), vertices[e], 0.01));
  }
  const PvRun off_axis({star(9, 0, 1.4F, 0.54F), star(9, 0, 1.4F, 0.56F)}, {.seeds = {{0}, {0}}});
  CHECK(off_axis.vertices[0].at(0).x == Approx(0.54).margin(1e-4));
  CHECK(off_axis.vertices[1].empty());
}

TEST_CASE("The beam-line finder sees a collision anywhere, once, and also where its windows meet") {
  Random random(11);
  TrackEvents events;
  std::vector<float> places;
  for (int i = 0; i < 300; ++i) {
    const float z = i < 100   ? between(random, -535, 850)
                    : i < 200 ? between(random, 445, 490)
                              : between(random, 466.5F, 467.5F);
    events.push_back(star(5, z, 1) + star(5, -538));
    places.push_back(z);
  }
  const PvRun run(events);
  for (std::size_t e = 0; e < events.size(); ++e) {
    CAPTURE(places[e], run.seeds[e]);
    CHECK(all_within(run.seeds[e], std::vector{-538.0F, places[e]}, 0.03));
    CHECK(all_within(z_of(run.vertices[e]), std::vector{-538.0F, places[e]}, 0.01));
  }
  const PvRun full({star(5, 0) + star(5, 500) + star(5, 600)}, {.room = 2});
  CHECK((full.status[0].fault == Fault::overflow && full.status[0].needed == 3));
}

TEST_CASE("Parallel tracks fix no vertex") {
  Random random(7);
  TrackEvents events(50);
  for (LineRows& tracks : events) {
    const float tx = between(random, 0.1F, 0.3F);
    for (int i = 0; i < 7; ++i) tracks.push_back(track_through(between(random, -0.01F, 0.01F), 0, 0, tx, 0.1F, 0.04F));
  }
  events.push_back(LineRows(7, {0, 0, 0, 0, 0, 0.0016F, 0, 0, 0, 2, 0, FitStatus::ok}));
  const PvRun run(events, {.seeds = SeedLists(events.size(), {0})});
  for (std::size_t e = 0; e < events.size(); ++e) {
    CHECK(run.vertices[e].empty());
    CHECK(run.status[e].fault == Fault::ok);
  }
}

TEST_CASE("Vertices move with the beam") {
  Random random(8);
  const BeamLine beam{1.1F, -0.7F, 0.01F, -0.02F};
  const LineRows tracks = busy_event(random, 9);
  LineRows moved;
  for (const LineRow& track : tracks) moved.push_back(moved_with_beam(track, beam.x, beam.y, beam.tx, beam.ty));
  const PvRun run({moved}, {.beam = beam});
  auto expected = plain::vertices(tracks, run.seeds[0]);
  for (auto& v : expected) {
    v.at = {v.at[0] + beam.x + beam.tx * v.at[2], v.at[1] + beam.y + beam.ty * v.at[2], v.at[2]};
    const plain::Vector3 shear{beam.tx, beam.ty, 0};
    const plain::Matrix3 c = v.covariance;
    for (int n = 0, i = 0, j = 0; n < 9; ++n, i = n / 3, j = n % 3) {
      v.covariance[i][j] += shear[i] * c[2][j] + shear[j] * c[i][2] + shear[i] * shear[j] * c[2][2];
    }
  }
  CHECK(expected.size() > 3);
  CHECK(all_within(run.seeds[0], plain::beamline_seeds(tracks), 1e-3));
  CHECK(std::ranges::equal(run.vertices[0], expected, agrees));
}

TEST_CASE("Vertices do not depend on unusable tracks or neighbours, and seeds not on the order of tracks") {
  Random random(9);
  const LineRows tracks = busy_event(random, 8) + star(9, 0);
  const LineRows unusable = unusable_tracks(tracks.back());
  const PvRun alone({tracks});
  const PvRun run({{}, unusable, tracks + unusable, tracks, {tracks.rbegin(), tracks.rend()}});
  REQUIRE(alone.vertices[0].size() > 3);
  CHECK(run.seeds == SeedLists{{}, {}, alone.seeds[0], alone.seeds[0], alone.seeds[0]});
  CHECK(run.vertices[0].size() + run.vertices[1].size() == 0);
  CHECK(same_vertices(run.vertices[2], alone.vertices[0]));
  CHECK(same_vertices(run.vertices[3], alone.vertices[0]));
  CHECK(all_within(z_of(run.vertices[4]), z_of(alone.vertices[0]), 1e-3));
  CHECK(std::ranges::count(run.status, Fault::ok, &Row<StatusFields>::fault) == 5);
  CHECK(PvRun({unusable}, {.seeds = {{0}}}).vertices[0].empty());
  CHECK(PvRun(TrackEvents{}).vertices.empty());
}

TEST_CASE("Too many seeds, a full bin or a bad seed flag that event alone") {
  const LineRows two = star(5, 0) + star(5, 20);
  const PvRun run({two, two + star(5, 40), star(4096, 0.125F, 0.01F), star(4095, 0.125F, 0.01F), two}, {.room = 2});
  CHECK(run.status[1].fault == Fault::overflow);
  CHECK(run.status[1].needed == 3);
  CHECK(run.status[1].quantity == Quantity::vertex_seeds);
  CHECK(run.status[2].fault == Fault::too_large);
  const std::array<std::size_t, 5> counts{2, 0, 0, 1, 2};
  for (std::size_t e = 0; e < counts.size(); ++e) CHECK(run.vertices[e].size() == counts[e]);

  const PvRun bad({two, two, two}, {.seeds = {{0, nan_float}, {0, 20}, {infinite_float}}});
  CHECK(explain(bad.status[0]).starts_with("bad_input: vertex seed 1 "));
  CHECK(bad.vertices[0].empty());
  CHECK(bad.vertices[1].size() == 2);
  CHECK(bad.status[2].fault == Fault::bad_input);
}

TEST_CASE("Large events keep their vertices whatever their neighbours in the workspace") {
  Random random(12);
  TrackEvents events;
  for (const std::size_t size : {769, 3, 2001, 0, 768, 783, 1500}) {
    events.push_back(busy_event(random, 150));
    REQUIRE(events.back().size() >= size);
    events.back().resize(size);
  }
  const PvRun run(events, {.room = 150});
  CHECK(run.vertices[2].size() > 40);
  for (std::size_t e = 0; e < events.size(); ++e) {
    CHECK(same_vertices(run.vertices[e], PvRun({events[e]}, {.room = 150}).vertices[0]));
  }
}

TEST_CASE("A fit of too many seeds and tracks is refused, and sooner without a workspace") {
  const auto seeds = [](std::size_t count) {
    std::vector<float> z(count);
    for (std::size_t i = 0; i < count; ++i) z[i] = 0.5F * static_cast<float>(i);
    return z;
  };
  const TrackEvents events{star(3100, 0), star(2100, 0), star(9, 0), star(9, 0)};
  for (const bool has_workspace : {true, false}) {
    const PvRun run(
        events,
        {.room = 3000, .seeds = {seeds(256), seeds(2048), seeds(3000), seeds(5)}, .has_workspace = has_workspace});
    for (std::size_t e = 0; e < events.size(); ++e) {
      const bool fits = e == 3 || (e == 0 && has_workspace);
      CHECK(run.status[e].fault == (fits ? Fault::ok : Fault::too_large));
      CHECK(run.vertices[e].empty() == !fits);
    }
  }
}

TEST_CASE("The vertex launchers skip flagged events, flag damaged offsets and counts, and refuse misuse") {
  Pool pool;
  const auto tracks = pool.ragged<LineStateFields>({star(5, 0), star(5, 0)});
  const auto seeds = room_for_seeds(pool, 2, 3);
  const PrimaryVertices<Memory> vertices{pool.junk<Index>(2), pool.columns<PrimaryVertexFields>(6)};
  const auto status = pool.status(2);
  clear_status(Exec{}, pool.hold<Index>({1}), status);
  find_beamline_seeds(Exec{}, {}, tracks, seeds, status);
  CHECK(read(seeds.counts) == std::vector<Index>{0, 1});
  write(seeds.counts, {4, 1});
  fit_primary_vertices(Exec{}, {}, tracks, seeds, vertices, status);
  CHECK(read(vertices.counts) == std::vector<Index>{0, 1});
  clear_status(Exec{}, status);
  fit_primary_vertices(Exec{}, {}, tracks, seeds, vertices, status);
  CHECK(faults(status) == std::vector{Fault::bad_input, Fault::ok});

  write(tracks.offsets, {0, 5, 11});
  clear_status(Exec{}, status);
  fit_primary_vertices(Exec{}, {}, tracks, seeds, vertices, status);
  CHECK(read(vertices.counts) == std::vector<Index>{0, 0});
  clear_status(Exec{}, status);
  find_beamline_seeds(Exec{}, {}, tracks, seeds, status);
  CHECK(faults(status) == std::vector{Fault::bad_input, Fault::bad_input});

  using Misuse = std::invalid_argument;
  CHECK_THROWS_AS(find_beamline_seeds(Exec{}, {.bins = 65537}, tracks, seeds, status), Misuse);
  CHECK_THROWS_AS(find_beamline_seeds(Exec{}, {}, tracks, seeds.slice(0, 1), status), Misuse);
  CHECK_THROWS_AS(fit_primary_vertices(Exec{}, {.max_steps = 0}, tracks, seeds, vertices, status), Misuse);
  CHECK_THROWS_AS(fit_primary_vertices(Exec{}, {}, tracks, seeds, {vertices.counts, vertices.rows.slice(0, 5)}, status),
                  Misuse);
}

TEST_CASE("A team finds the vertices that the launchers find") {
  Random random(10);
  const LineRows tracks = busy_event(random, 40);
  const PvRun run({tracks});
  const std::size_t seeds = run.seeds[0].size();
  const std::size_t bytes =
      std::max(team_find_beamline_seeds_workspace_bytes(), team_fit_primary_vertices_workspace_bytes());
  for (const int threads : team_sizes()) {
    Pool pool;
    TeamVertices call{pool.columns<LineStateFields>(tracks), pool.junk<float>(seeds),
                      pool.columns<PrimaryVertexFields>(seeds), pool.workspace(bytes)};
    const Outcome outcome = run_team(threads, call);
    REQUIRE(outcome.count == run.vertices[0].size());
    CHECK(all_within(read(call.seeds), run.seeds[0], 1e-4));
    CHECK(
        std::ranges::equal(read(call.vertices.slice(0, outcome.count)), plain::vertices(tracks, run.seeds[0]), agrees));

    call.vertices = call.vertices.slice(0, seeds - 1);
    CHECK(run_team(threads, call).fault == Fault::overflow);
    for (const std::size_t short_bytes : {std::size_t{16}, bytes - 1}) {
      call.workspace = pool.workspace(short_bytes);
      CHECK(run_team(threads, call).fault == Fault::too_large);
    }
  }
}

}  // namespace
}  // namespace reko::test
