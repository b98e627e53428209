// SPDX-License-Identifier: Apache-2.0
#include <algorithm>
#include <limits>
#include <numeric>
#include <reko/find/chain_neighbours.hpp>

#include "find/layered_detector.hpp"
#include "support/catch.hpp"

namespace reko::test {
namespace {

const std::vector<float> planes{100, 108, 116, 128, 144, 160, 192, 224};

std::vector<LayerHit> random_hits(Random& random, std::size_t count) {
  std::vector<LayerHit> hits(count);
  for (LayerHit& hit : hits) {
    const auto layer = static_cast<std::uint8_t>(below(random, planes.size()));
    hit = {planes[layer], between(random, -70, 70), between(random, -200, 300),
           static_cast<std::uint8_t>(below(random, 3)), layer};
  }
  return hits;
}

/// Tries every pair, in double.
std::vector<Row<LinkFields>> plain_links(const NeighbourConfig& config, const std::vector<LayerHit>& hits) {
  struct Near {
    Index id;
    double y, z;
  };
  const auto near = [&](const LayerHit& hit, int layer) {
    std::vector<Near> found;
    for (Index id = 0; id < hits.size(); ++id) {
      const LayerHit& other = hits[id];
      if (other.layer != layer || other.sector != hit.sector) continue;
      const double dx = other.x - hit.x, scale = double{other.x} / hit.x;
      const double dy = other.y - hit.y * scale, dz = other.z - hit.z * (config.z_from_origin ? scale : 1);
      if (std::abs(dy) <= config.y_window + config.y_slope * std::abs(dx) &&
          std::abs(dz) <= config.z_window + (config.z_slope + config.beam_spread / hit.x) * std::abs(dx))
        found.push_back({id, dy / dx, dz / dx});
    }
    return found;
  };
  const int step = config.layer_step;
  std::vector<Row<LinkFields>> chosen(hits.size(), {no_link, no_link});
  std::vector<double> least(hits.size(), config.max_kink);
  for (Index id = 0; id < hits.size(); ++id) {
    const auto lower = near(hits[id], hits[id].layer - step);
    for (const Near& up : near(hits[id], hits[id].layer + step)) {
      for (const Near& down : lower) {
        const double kink = std::hypot(up.y - down.y, up.z - down.z);
        if (kink < least[id]) chosen[id] = {up.id, down.id};
        least[id] = std::min(least[id], kink);
      }
    }
  }
  for (Index id = 0; id < hits.size(); ++id) {
    const auto [up, down] = chosen[id];
    if (up == no_link || down == no_link) continue;
    if (hits[up].layer + step >= std::ssize(planes) && least[id] < least[up]) least[up] = least[chosen[up].down = id];
    if (hits[down].layer < step && least[id] < least[down]) least[down] = least[chosen[down].up = id];
  }
  auto links = chosen;
  for (Index id = 0; id < hits.size(); ++id) {
    if (chosen[id].up != no_link && chosen[chosen[id].up].down != id) links[id].up = no_link;
    if (chosen[id].down != no_link && chosen[chosen[id].down].up != id) links[id].down = no_link;
  }
  return links;
}

TEST_CASE("Neighbours are those of a search over all pairs") {
  Random random(1);
  for (int trial = 0; trial < 6; ++trial) {
    const NeighbourConfig config{1 + trial % 2,
                                 between(random, 5, 15),
                                 between(random, 0, 0.2F),
                                 between(random, 5, 20),
                                 between(random, 0, 0.5F),
                                 trial % 3 == 0,
                                 between(random, 0.3F, 2),
                                 trial == 3 ? 50.0F : 0};
    const auto hits = random_hits(random, 2500);
    GriddedEvents events(planes, 6, 1, {hits, random_hits(random, 100)});
    events.link(config);
    const auto found = events.links_by_id(), expected = plain_links(config, hits);
    std::size_t linked = 0, different = 0;
    for (std::size_t id = 0; id < hits.size(); ++id) {
      linked += expected[id].up != no_link ? 1 : 0;
      different += found[id].up != expected[id].up || found[id].down != expected[id].down ? 1 : 0;
    }
    CHECK(linked > 100);
    CHECK(different == 0);
  }
}

TEST_CASE("Chains of neighbours are the tracks of a barrel pixel detector") {
  const std::vector<float> radii{30, 45, 70, 100, 135, 160};
  constexpr Index particles = 300;
  Random random(2);
  std::vector<LayerHit> hits;
  for (Index particle = 0; particle < particles; ++particle) {
    // A tenth of them cross the seam at an azimuth of pi.
    const float phi = particle % 10 == 0 ? pi + between(random, -0.02F, 0.02F) : between(random, -pi, pi);
    const float k = between(random, -1e-3F, 1e-3F), tan_dip = between(random, -2, 2), z = between(random, -30, 30);
    for (std::size_t layer = 0; layer < radii.size(); ++layer) {
      const float r = radii[layer], half_turn = std::asin(k * r / 2);
      hits.push_back({r, r * std::remainder(phi + half_turn, 2 * pi) + between(random, -0.02F, 0.02F),
                      z + tan_dip * 2 * half_turn / k + between(random, -0.02F, 0.02F), 0,
                      static_cast<std::uint8_t>(layer)});
    }
  }
  for (int noise = 0; noise < 300; ++noise) {
    const auto layer = static_cast<std::uint8_t>(below(random, radii.size()));
    hits.push_back({radii[layer], radii[layer] * between(random, -pi, pi), between(random, -300, 300), 0, layer});
  }
  GriddedEvents events(radii, 1, 1, {hits});
  events.link({.y_window = 0.5F, .y_slope = 0.1F, .z_window = 20, .z_from_origin = true, .max_kink = 0.06F});
  const auto links = events.links_by_id();
  Index whole = 0, whole_at_seam = 0;
  for (Index particle = 0; particle < particles; ++particle) {
    Index hit = 6 * particle;
    while (links[hit].up == hit + 1) ++hit;
    whole += hit == 6 * particle + 5 ? 1 : 0;
    whole_at_seam += hit == 6 * particle + 5 && hits[hit].y * hits[hit - 5].y < 0 && particle % 10 == 0 ? 1 : 0;
  }
  CHECK(whole >= 0.97 * particles);
  CHECK(whole_at_seam >= 5);
}

/// Runs chain_neighbours() on linked events. A hit's id is 1000 more than its position in its event.
struct ChainedEvents {
  Segments<HitFields> hits;
  std::vector<Index> offsets;
  std::vector<std::vector<Index>> tracks;

  explicit ChainedEvents(const Segments<LayerHitFields>& input) : hits(input.size()) {
    for (std::size_t event = 0; event < input.size(); ++event) {
      for (const LayerHit& hit : input[event])
        hits[event].push_back({hit.x, hit.y, hit.z, hit.layer, static_cast<Index>(1000 + hits[event].size())});
    }
  }

  void run(GriddedEvents& events, int min_hits, std::size_t track_room, std::size_t hit_room) {
    Pool& pool = events.pool;
    const auto track_offsets = pool.junk<Index>(hits.size() + 1);
    const auto track_hits = pool.ragged<TrackHitFields>(track_room, hit_room);
    chain_neighbours(Exec{}, {min_hits}, events.geometry, events.grids, events.links, pool.ragged<HitFields>(hits),
                     track_offsets, track_hits, pool.workspace(chain_neighbours_workspace_bytes(Exec{}, events.limits)),
                     events.status);
    offsets = read(track_offsets);
    tracks.clear();
    std::size_t event = 0, misplaced = 0;
    for (const auto& own : read<TrackHitFields>({track_hits.offsets.slice(0, offsets.back() + 1), track_hits.rows})) {
      while (offsets[event + 1] <= tracks.size()) ++event;
      auto& ids = tracks.emplace_back();
      for (const auto& hit : own) {
        const auto& given = hits[event].at(ids.emplace_back(hit.id - 1000));
        misplaced += hit.x == given.x && hit.y == given.y && hit.z == given.z ? 0 : 1;
      }
    }
    CHECK(misplaced == 0);
  }
};

TEST_CASE("Tracks are the chains of the links, and an event that does not fit or match is flagged") {
  Random random(5);
  const auto hits = random_hits(random, 2000);
  const Segments<LayerHitFields> input{hits, {}, hits};
  GriddedEvents events(planes, 6, 1, input);
  events.link({.y_window = 12, .z_window = 20, .max_kink = 2});
  const auto links = events.links_by_id();
  ChainedEvents chained(input);
  std::size_t all_hits = 0;
  for (const int min_hits : {2, 4, 3}) {
    std::vector<std::vector<Index>> expected;
    all_hits = 0;
    for (Index start = 0; start < hits.size(); ++start) {
      std::vector<Index> chain{start};
      while (links[chain.back()].up != no_link) chain.push_back(links[chain.back()].up);
      if (links[start].down != no_link || std::ssize(chain) < min_hits) continue;
      expected.push_back(chain);
      all_hits += 2 * chain.size();
    }
    const auto count = static_cast<Index>(expected.size());
    REQUIRE(count > 10);
    chained.run(events, min_hits, 2 * count, all_hits);
    REQUIRE(chained.offsets == std::vector<Index>{0, count, count, 2 * count});
    CHECK(std::is_permutation(expected.begin(), expected.end(), chained.tracks.begin()));
    CHECK(std::equal(chained.tracks.begin() + count, chained.tracks.end(), chained.tracks.begin()));
  }

  chained.run(events, 3, chained.tracks.size(), all_hits - 1);
  CHECK(faults(events.status) == std::vector{Fault::ok, Fault::ok, Fault::overflow});

  clear_status(Exec{}, events.status);
  chained.hits[0].pop_back();
  std::vector<Row<LinkFields>> wild(events.limits.rows);
  for (auto& link : wild) link = {below(random, wild.size() + 100), below(random, 2) == 0 ? no_link : 7};
  events.links = events.pool.columns<LinkFields>(wild);
  chained.run(events, 2, wild.size(), 10 * wild.size());
  CHECK(faults(events.status) == std::vector{Fault::bad_input, Fault::ok, Fault::ok});
  CHECK_THROWS_AS(chained.run(events, 1, 1, 1), std::invalid_argument);
}

TEST_CASE("With bent_from_beam, soft tracks through staggered modules have no kink") {
  const std::vector<float> radii{30, 70, 120, 180};
  Random random(6);
  std::vector<LayerHit> hits;
  for (int particle = 0; particle < 100; ++particle) {
    const float phi = between(random, -pi, pi),
                k = between(random, 1e-3F, 1.5e-3F) * (particle % 2 == 0 ? 1.0F : -1.0F);
    const float tan_dip = between(random, -1, 1), z = between(random, -100, 100);
    for (std::uint16_t layer = 0; layer < 4; ++layer) {
      const float r = radii[layer] + between(random, -2, 2), half_turn = std::asin(k * r / 2);
      hits.push_back(on_cylinder(
          {r * std::cos(phi + half_turn), r * std::sin(phi + half_turn), z + tan_dip * 2 * half_turn / k, layer, 0},
          radii[layer]));
    }
  }
  GriddedEvents events(radii, 1, 1, {hits});
  for (const bool bent : {false, true}) {
    events.link({.y_slope = 0.2F,
                 .z_window = 10,
                 .z_from_origin = true,
                 .max_kink = 0.01F,
                 .beam_spread = 100,
                 .bent_from_beam = bent});
    const auto links = events.links_by_id();
    int whole = 0;
    for (Index hit = 0; hit < hits.size(); hit += 4)
      whole += links[hit].up == hit + 1 && links[hit + 1].up == hit + 2 && links[hit + 2].up == hit + 3 ? 1 : 0;
    CHECK(whole == (bent ? 100 : 0));
  }
  GriddedEvents sectors(planes, 6, 1, {{}});
  CHECK_THROWS_AS(sectors.link({.bent_from_beam = true}), std::invalid_argument);
}

TEST_CASE("Chains on cylinders step over a dead layer or a dead module") {
  const std::vector<float> radii{30, 45, 70, 100, 135, 160};
  const auto cylinders = static_cast<std::uint8_t>(radii.size());
  constexpr std::size_t particles = 200;
  for (std::uint8_t dead = 0; dead < cylinders; ++dead) {
    for (const float dead_from : {-pi, 0.0F}) {  // in azimuth, up to pi
      CAPTURE(dead, dead_from);
      Random random(7);
      std::vector<LayerHit> hits;
      std::vector<std::vector<Index>> expected(particles);
      for (auto& own : expected) {
        const float phi = between(random, -pi, pi), k = between(random, -1e-3F, 1e-3F),
                    tan_dip = between(random, -2, 2);
        for (std::uint8_t layer = 0; layer < cylinders; ++layer) {
          const float r = radii[layer], half_turn = std::asin(k * r / 2);
          if (layer == dead && phi >= dead_from) continue;
          own.push_back(static_cast<Index>(hits.size()));
          hits.push_back({r, r * std::remainder(phi + half_turn, 2 * pi), tan_dip * 2 * half_turn / k, 0, layer});
        }
      }
      GriddedEvents events(radii, 1, 1, {hits});
      events.link({.y_slope = 0.1F, .z_window = 5, .z_from_origin = true, .max_kink = 0.01F, .bent_from_beam = true});
      ChainedEvents chained({hits});
      chained.run(events, 3, hits.size(), hits.size());
      const auto is_found = [&](const auto& own) { return std::ranges::count(chained.tracks, own) == 1; };
      CHECK(std::ranges::count_if(expected, is_found) >= 198);
    }
  }
}

TEST_CASE("Searches that reach a cap are counted for their event, and a row that is too full is refused") {
  Random random(8);
  std::vector<LayerHit> burst(3000), huge(max_row_hits + 1, {planes[1], 0, 0, 0, 1});
  for (std::size_t i = 0; i < burst.size(); ++i)
    burst[i] = {planes[i % 3], between(random, -2, 2), between(random, 0, 2), 0, static_cast<std::uint8_t>(i % 3)};
  GriddedEvents events(planes, 6, 1, {random_hits(random, 500), burst, huge, random_hits(random, 500)});
  events.link({.y_window = 10, .z_window = 10, .max_kink = 1});
  const auto counts = read(events.grids.counts);
  CHECK(counts[1].capped_searches >= 1000);
  for (const int event : {0, 2, 3}) CHECK(counts[event].capped_searches == 0);
  CHECK(faults(events.status) == std::vector{Fault::ok, Fault::ok, Fault::too_large, Fault::ok});
  CHECK(read(events.status)[2].needed == huge.size());
  CHECK(read(events.grids.row_offsets).back() == 4000);
}

TEST_CASE("A hit on a cylinder keeps its own radius") {
  const LayerHit hit = on_cylinder({.x = 0, .y = -40, .z = 8, .layer = 3, .id = 0}, 50);
  CHECK((hit.x == 40 && hit.z == 8 && hit.sector == 0 && hit.layer == 3));
  CHECK(std::abs(hit.y + 25 * pi) < 1e-4F);
  CHECK(on_cylinder({.x = 1, .y = 0, .z = 0, .layer = 259, .id = 0}, 50).layer == max_sector_layers);
}

TEST_CASE("Row grids hold each hit once, in its row, even if all of a row share one point") {
  Random random(3);
  auto crowded = random_hits(random, 700);
  for (std::size_t i = 0; i < 600; ++i) crowded[i] = {planes[2 + i % 3], 1, 2, 1, static_cast<std::uint8_t>(2 + i % 3)};
  const Segments<LayerHitFields> input{random_hits(random, 900), {}, crowded, random_hits(random, 1)};
  GriddedEvents events(planes, 6, 1, input);
  events.link({.y_window = 10, .z_window = 10, .max_kink = 1});
  const auto offsets = read(events.grids.row_offsets), ids = read(events.grids.ids);
  const Index rows = events.geometry.rows();
  for (std::size_t event = 0; event < input.size(); ++event) {
    std::vector<Index> seen;
    for (Index row = 0; row < rows; ++row) {
      for (Index place = offsets[event * rows + row]; place < offsets[event * rows + row + 1]; ++place) {
        const LayerHit& hit = input[event].at(ids[place]);
        if (hit.sector * planes.size() + hit.layer == row) seen.push_back(ids[place]);
      }
    }
    std::vector<Index> all(input[event].size());
    std::iota(all.begin(), all.end(), 0U);
    std::ranges::sort(seen);
    CHECK(seen == all);
  }
}

TEST_CASE("A bad hit flags its event, which then has no hits") {
  Random random(4);
  Segments<LayerHitFields> input(6, random_hits(random, 200));
  input[0][7].sector = 6;
  input[2][0].layer = 8;
  input[3][199].y = std::numeric_limits<float>::quiet_NaN();
  input[4][5].z = -1e30F;
  GriddedEvents events(planes, 6, 1, input);
  constexpr Fault bad = Fault::bad_input;
  CHECK(faults(events.status) == std::vector{bad, Fault::ok, bad, bad, bad, Fault::ok});
  const auto status = read(events.status);
  CHECK(explain(status[0]).starts_with("bad_input: hit 7 of the event has a layer or sector"));
  CHECK(explain(status[2]).starts_with("bad_input: hit 0 of the event has a layer or sector"));
  CHECK(explain(status[3]).starts_with("bad_input: hit 199 of the event has a coordinate"));
  CHECK(read(events.grids.row_offsets).back() == 400);

  CHECK_THROWS_AS(events.link({.layer_step = 0}), std::invalid_argument);
  events.geometry.sides = 2;
  CHECK_THROWS_AS(events.link({}), std::invalid_argument);
}

}  // namespace
}  // namespace reko::test
