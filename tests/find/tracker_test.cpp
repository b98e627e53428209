// SPDX-License-Identifier: Apache-2.0
// find_tracks() in the toy barrel, whose layers are whole cylinders and discs. tests/examples/silicon has modules.
#include <algorithm>
#include <iterator>
#include <limits>
#include <numeric>
#include <reko/core/explain.hpp>
#include <reko/find/find_tracks.hpp>
#include <reko/session/tracking.hpp>
#include <set>

#include "support/catch.hpp"
#include "support/device.hpp"
#include "support/toys/surfaces/setups.hpp"

namespace reko::test::in_barrel {
namespace {

using Catch::Matchers::ContainsSubstring;
using Hits = std::vector<Measurement>;
using Tracks = std::vector<std::vector<Index>>;

/// With its beam pipe last.
surfaces::Setup toy(double tesla = 2) {
  surfaces::Setup setup = surfaces::barrel();
  std::ranges::rotate(setup.surfaces, setup.surfaces.begin() + 1);
  std::ranges::rotate(setup.readouts, setup.readouts.begin() + 1);
  setup.field = [tesla](const surfaces::Vector& /*at*/) { return surfaces::Vector{0, 0, tesla}; };
  setup.max_turn = 1.5;
  return setup;
}

struct Event {
  Hits hits;
  Tracks particles;  // those with six hits or more, in order of flight
};

Event collide(const surfaces::Setup& setup, int particles, unsigned seed, const surfaces::Vector& beam = {},
              double efficiency = 1) {
  common::Random random(seed);
  Event event;
  for (int i = 0; i < particles; ++i) {
    surfaces::Particle particle = surfaces::from_collision(beam + surfaces::Vector{0, 0, 50 * random.normal()}, random);
    if (i % 2 == 0)
      particle.q_over_p = std::copysign(std::hypot(particle.direction.x, particle.direction.y), particle.q_over_p) /
                          random.uniform(0.2, 1);
    const Hits hits = surfaces::simulate_track(setup, particle, random, efficiency).hits;
    std::vector<Index> rows(hits.size());
    std::iota(rows.begin(), rows.end(), static_cast<Index>(event.hits.size()));
    if (hits.size() >= 6) event.particles.push_back(rows);
    event.hits.insert(event.hits.end(), hits.begin(), hits.end());
  }
  return event;
}

void add_noise(Hits& hits, std::size_t count, Random& random) {
  for (const std::size_t size = hits.size(); count-- > 0;) {
    Measurement hit = hits[below(random, size)];
    hit.u += between(random, -30, 30);
    hit.v += between(random, -30, 30);
    hits.push_back(hit);
  }
}

struct Found {
  std::vector<Tracks> tracks;
  std::vector<Row<TrackerCountFields>> counts;
  std::vector<Row<StatusFields>> status;
};

Found find(const surfaces::Setup& setup, const std::vector<Hits>& events, const TrackerConfig& config = {},
           std::size_t room = 2000) {
  const Exec exec;
  Mirror<Exec> surfaces, grouped;
  const auto detector = upload(exec, surfaces, DetectorBuilder(setup.surfaces));
  const auto layers = upload(exec, grouped, LayerBuilder(std::span(setup.surfaces).first(setup.surfaces.size() - 1)));
  Pool pool;
  const auto hits = pool.ragged<MeasurementFields>(events);
  const auto offsets = pool.junk<Index>(events.size() + 1);
  const auto tracks = pool.ragged<TrackHitFields>(room, hits.rows.size());
  const auto counts = pool.columns<TrackerCountFields>(events.size());
  const auto status = pool.status(events.size());
  find_tracks(
      exec, config, detector, layers, ConstantField{static_cast<float>(setup.field({}).z)}, hits, offsets, tracks,
      counts,
      pool.workspace(find_tracks_workspace_bytes(exec, {events.size(), hits.rows.size()}, layers.layers.size())),
      status);
  Found found{std::vector<Tracks>(events.size()), read(counts), read(status)};
  const auto firsts = read(offsets), ends = read(tracks.offsets);
  const auto rows = read(tracks.rows);
  for (std::size_t event = 0; event < events.size(); ++event) {
    std::set<Index> used;
    bool is_sound = true;
    for (Index track = firsts[event]; track < firsts[event + 1]; ++track) {
      auto& own = found.tracks[event].emplace_back();
      for (Index row = ends.at(track); row < ends.at(track + 1); ++row) own.push_back(rows.at(row).id);
      for (const Index hit : own) is_sound = is_sound && hit < events[event].size() && used.insert(hit).second;
      is_sound = is_sound && std::cmp_greater_equal(own.size(), config.min_hits);
    }
    REQUIRE(is_sound);
  }
  return found;
}

/// The share of the particles that have a track with just their hits, in their order.
double perfect(const Event& event, const Tracks& tracks) {
  const std::set<std::vector<Index>> all(tracks.begin(), tracks.end());
  return static_cast<double>(
             std::ranges::count_if(event.particles, [&](const auto& own) { return all.contains(own); })) /
         static_cast<double>(event.particles.size());
}

TEST_CASE("layers, and which may follow which, come from the surfaces in any order", "[tracker]") {
  std::vector<Surface> surfaces;
  for (const float z : {900.0F, -600.0F, 600.0F}) surfaces.push_back(disc_surface(z, 20, 300));
  for (const float r : {200.0F, 50.0F}) surfaces.push_back(cylinder_surface(r, 500));
  surfaces.push_back(line_surface({}, {0, 0, 1}));
  for (int stave = 0; stave < 16; ++stave) {  // staggered, and in two halves
    const float phi = 0.3927F * static_cast<float>(stave), r = stave % 2 == 0 ? 99 : 102;
    for (const float z : {-250.0F, 250.0F})
      surfaces.push_back(plane_surface({r * std::cos(phi), r * std::sin(phi), z}, {-std::sin(phi), std::cos(phi), 0},
                                       {0, 0, 1}, {21, 250}));
  }
  const LayerBuilder built(surfaces);
  std::vector<int> expected{5, 3, 4, 2, 0, no_layer};
  expected.resize(surfaces.size(), 1);
  CHECK(std::ranges::equal(built.of_surface(), expected));
  const LayerZone& middle = built.layers()[1].zones[TrackerLayer::zone_count / 2];
  CHECK(middle.depth == 1);
  CHECK(std::vector<int>(middle.inner.layers, middle.inner.layers + middle.inner.direct) == std::vector{0});
  CHECK(std::vector<int>(middle.outer.layers, middle.outer.layers + middle.outer.direct) == std::vector{2});
  const LayerPartners& at_end = built.layers()[1].zones[TrackerLayer::zone_count - 1].outer;
  CHECK(std::vector<int>(at_end.layers, at_end.layers + at_end.all) == std::vector{4, 5});

  surfaces[2].bounds = {};
  CHECK_THROWS_WITH(LayerBuilder(surfaces), ContainsSubstring("surface 2: it needs bounds"));
  CHECK_THROWS_WITH(LayerBuilder(std::span(surfaces).first(2)), ContainsSubstring("the number of layers"));
}

TEST_CASE("the tracker finds whole tracks in barrel and discs, over holes and in either field", "[tracker]") {
  const double tesla = GENERATE(2, -1);
  const surfaces::Setup setup = toy(tesla);
  Event event = collide(setup, 400, 1, {}, 0.97);
  Random random(1);
  add_noise(event.hits, 800, random);
  const Found found = find(setup, {event.hits});
  CHECK(perfect(event, found.tracks[0]) > 0.95);
  CHECK(found.tracks[0].size() <= 404);  // 1 % may be fakes or clones
  CHECK(found.counts[0].repeated_hits + found.counts[0].noisy_hits + found.counts[0].full_doublets == 0);
}

TEST_CASE("the tracker takes strips that measure one coordinate", "[tracker]") {
  surfaces::Setup setup = toy();
  for (std::size_t outer = 8; outer < 12; ++outer) setup.readouts[outer] = {1, 0.025F};
  const Event event = collide(setup, 100, 2);
  CHECK(perfect(event, find(setup, {event.hits}).tracks[0]) > 0.9);
}

TEST_CASE("each event finds its own beam", "[tracker]") {
  const surfaces::Setup setup = toy();
  const std::vector<surfaces::Vector> beams{{1.5, -2, 0}, {-0.3, 0, 0}};
  const std::vector events{collide(setup, 150, 3, beams[0]), collide(setup, 150, 4, beams[1])};
  const Found found = find(setup, {events[0].hits, events[1].hits});
  for (std::size_t i = 0; i < 2; ++i) {
    CHECK(std::hypot(found.counts[i].beam_x - beams[i].x, found.counts[i].beam_y - beams[i].y) < 0.03);
    CHECK(perfect(events[i], found.tracks[i]) > 0.95);
  }
}

TEST_CASE("a few soft tracks find a beam that has moved, and leave one that has not", "[tracker]") {
  const surfaces::Setup setup = toy();
  const auto soft = [&](double x) {
    common::Random random(10);
    Hits hits;
    for (int i = 0; i < 12; ++i) {
      const surfaces::Particle particle{
          {x, 0, 5}, {0.8 * std::cos(i), 0.8 * std::sin(i), 0.6}, i % 2 == 0 ? 2.0 : -2.0};
      std::ranges::copy(surfaces::simulate_track(setup, particle, random).hits, std::back_inserter(hits));
    }
    return hits;
  };
  const Found found = find(setup, {soft(6), soft(0)});
  CHECK(std::hypot(found.counts[0].beam_x - 6, found.counts[0].beam_y) < 4 * found.counts[0].beam_error);
  CHECK(found.counts[0].beam_error < 0.2);
  CHECK(std::hypot(found.counts[1].beam_x, found.counts[1].beam_y, found.counts[1].beam_error) == 0);
}

TEST_CASE("a layer without hits costs no track", "[tracker]") {
  surfaces::Setup setup = toy();
  setup.readouts[GENERATE(0, 1, 2)] = {};
  const Event event = collide(setup, 200, 11);
  CHECK(perfect(event, find(setup, {event.hits}, {.pass_count = 4}).tracks[0]) > 0.95);
}

TEST_CASE("a jet alone in its event is no noise, and one hit is an event", "[tracker]") {
  const surfaces::Setup setup = toy();
  common::Random random(12);
  Hits hits;
  for (int i = 0; i < 100; ++i) {
    const surfaces::Vector direction{1, random.uniform(0.1, 0.2), random.uniform(0.1, 0.2)};
    const surfaces::Particle particle{
        {}, 1 / std::sqrt(dot(direction, direction)) * direction, random.uniform(-0.05, 0.05)};
    std::ranges::copy(surfaces::simulate_track(setup, particle, random).hits, std::back_inserter(hits));
  }
  const Found found = find(setup, {hits});
  CHECK(found.counts[0].noisy_hits == 0);
  CHECK(found.tracks[0].size() >= 95);
  CHECK(find(setup, {{hits[0]}}).status[0].fault == Fault::ok);
}

TEST_CASE("repeated hits and a noisy spot are counted, and change no track", "[tracker]") {
  const surfaces::Setup setup = toy();
  const Hits clean = collide(setup, 100, 5).hits;
  Hits hits = clean;
  hits.insert(hits.end(), clean.begin(), clean.begin() + 50);
  Random random(5);
  for (int i = 0; i < 3000; ++i)
    hits.push_back({1, 2, between(random, 3, 4), between(random, 3, 4), clean[0].covariance, 0});
  const Found found = find(setup, {clean, hits});
  CHECK(found.counts[1].repeated_hits == 50);
  CHECK(found.counts[1].noisy_hits == 3000);
  CHECK(found.tracks[1] == found.tracks[0]);
}

TEST_CASE("a bad or overflowing event is flagged, and the tracker's other events keep their tracks", "[tracker]") {
  const surfaces::Setup setup = toy();
  const Hits first = collide(setup, 40, 6).hits, last = collide(setup, 40, 7).hits;
  std::vector<Hits> events{first, first, first, first, {}, last};
  events[1][7].surface = 37;
  events[2][8].u = std::numeric_limits<float>::quiet_NaN();
  events[3][9].covariance(0, 0) = 0;
  const Found found = find(setup, events);
  CHECK(found.tracks ==
        std::vector<Tracks>{find(setup, {first}).tracks[0], {}, {}, {}, {}, find(setup, {last}).tracks[0]});
  for (std::size_t event = 1; event < 4; ++event)
    CHECK_THAT(explain(found.status[event]), ContainsSubstring("hit " + std::to_string(6 + event) + " of the event"));
  CHECK(found.status[4].fault == Fault::ok);

  const Found tight = find(setup, {first, last}, {}, found.tracks[0].size() + found.tracks[5].size() - 1);
  CHECK(tight.tracks == std::vector<Tracks>{found.tracks[0], {}});
  CHECK(tight.status[1].fault == Fault::overflow);
}

TEST_CASE("the tracker's cuts and bounds hold, and reaching a bound is counted", "[tracker]") {
  const surfaces::Setup setup = toy();
  const Event event = collide(setup, 200, 8);
  const auto tracks = [&](const TrackerConfig& config) { return find(setup, {event.hits}, config).tracks[0].size(); };
  const std::size_t all = tracks({});
  CHECK(tracks({.min_pt = 2}) < all * 6 / 10);
  CHECK(tracks({.min_hits = 12}) < all * 9 / 10);
  CHECK(tracks({.max_z0 = 10, .pass_count = 5}) < all * 3 / 10);
  CHECK(find(setup, {event.hits}, {.max_steps = 3}).counts[0].long_searches > all / 2);
  CHECK(
      find(setup, {event.hits}, {.pass_count = 1, .passes = {TrackerPass{.max_doublets = 1}}}).counts[0].full_doublets >
      20);
  surfaces::Setup three = setup;
  three.surfaces.resize(4);
  CHECK_THROWS_WITH(find(three, {{}}), ContainsSubstring("min_hits, which the number of layers bounds"));
  CHECK_THROWS_WITH(tracks({.min_hits = 2}), ContainsSubstring("min_hits"));
  CHECK_THROWS_WITH(tracks({.passes = {TrackerPass{.min_chain = 0}}}), ContainsSubstring("min_chain"));
}

TEST_CASE("any finite hits give tracks that share none", "[tracker]") {
  const surfaces::Setup setup = toy();
  Random random(GENERATE(1, 2, 3));
  Hits hits = collide(setup, 60, below(random, 1000)).hits;
  for (int i = 0; i < 600; ++i) {
    Measurement& hit = i < 100 ? hits[below(random, hits.size())] : hits.emplace_back(hits[below(random, hits.size())]);
    const auto wild = [&](float power) { return std::pow(10.0F, between(random, -power, power)); };
    if (i % 4 == 0) hit = {below(random, setup.surfaces.size()), 2, 0, 0, hit.covariance, 0};
    if (i % 4 == 1) hit.u += wild(5) * between(random, -1, 1);
    if (i % 4 == 2) hit.covariance = Symmetric<float, 2>::diagonal({wild(9), wild(9)});
    if (i % 4 != 0) hit.v += wild(3) * between(random, -1, 1);
    hit.dimensions = static_cast<std::uint8_t>(i % 3);
    hit.angle = between(random, -7, 7);
  }
  const Found found = find(setup, {hits});
  CHECK(found.status[0].fault == Fault::ok);
  CHECK(found.tracks[0].size() > 30);
}

TEST_CASE("recentred perigees pass through the same points", "[tracker]") {
  Random random(9);
  const std::vector<float> beam_x{2, -1}, beam_y{0.5F, 3};
  const PerigeeLine line{0.3F, -0.2F};
  Segments<PerigeeFields> tracks(2);
  for (int i = 0; i < 40; ++i) {  // each comes from its event's beam, at z = 7
    const float phi = between(random, -3, 3), theta = between(random, 0.1F, 3), x = beam_x[i % 2] - line.x,
                y = beam_y[i % 2] - line.y;
    const float flown = x * std::cos(phi) + y * std::sin(phi);
    tracks[i % 2].push_back({y * std::cos(phi) - x * std::sin(phi), 7 - flown / std::tan(theta), phi, theta, 1, {}});
  }
  tracks[1].push_back({});
  Pool pool;
  const auto to = pool.columns<PerigeeFields>(41);
  recentre_perigees(Exec{}, line, pool.hold(beam_x), pool.hold(beam_y), pool.ragged<PerigeeFields>(tracks), to,
                    pool.status(2));
  for (const Row<PerigeeFields>& own : read(to)) CHECK(std::hypot(own.d0, own.z0 - (own.theta > 0 ? 7.0F : 0)) < 1e-3F);
}

}  // namespace
}  // namespace reko::test::in_barrel
