// SPDX-License-Identifier: Apache-2.0
#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <reko/cluster.hpp>
#include <set>
#include <tuple>
#include <vector>

#include "support/catch.hpp"
#include "support/team_calls.hpp"

namespace reko::test {
namespace {

using Pixel = std::array<int, 3>;  // sensor, column, row
using Pixels = std::set<Pixel>;
using Blocks = std::vector<Row<PixelBlockFields>>;
using Hits = std::vector<Row<HitFields>>;

/// Sensor s is at z = 10 s, in layer s / 2, with its columns along y and its rows along -x.
struct Detector {
  PixelLayout layout;

  [[nodiscard]] PixelGeometry<Memory> geometry(Pool& pool) const {
    std::vector<Row<SensorFields>> sensors;
    for (Index s = 0; s < layout.sensors(); ++s)
      sensors.push_back({1, 2, 10 * static_cast<float>(s), 0, 1, 0, -1, 0, 0, s / 2});
    std::vector<Row<PixelColumnFields>> columns;
    for (Index c = 0; c < layout.columns(); ++c)
      columns.push_back({0.25F * static_cast<float>(c), c % 2 == 0 ? 0.25F : 0.5F});
    return {layout, pool.columns<SensorFields>(sensors), pool.columns<PixelColumnFields>(columns), 0.125F};
  }

  /// One block for each pixel.
  [[nodiscard]] Blocks single_blocks(const Pixels& pixels) const {
    Blocks blocks;
    for (const auto& [sensor, column, row] : pixels) blocks.push_back(pixel_block(layout, sensor, column, row));
    return blocks;
  }

  /// In rising order, without repeats.
  [[nodiscard]] Blocks blocks(const Pixels& pixels) const {
    std::map<Index, std::uint8_t> merged;
    for (const auto& block : single_blocks(pixels)) merged[block.channel] |= block.pixels;
    Blocks result;
    for (const auto& [channel, lit] : merged) result.push_back({channel, lit});
    return result;
  }

  [[nodiscard]] Hits flood_fill(Pixels pixels) const {
    Hits hits;
    while (!pixels.empty()) {
      std::vector<Pixel> cluster{pixels.extract(pixels.begin()).value()};
      double column = 0, row = 0;
      for (std::size_t i = 0; i < cluster.size(); ++i) {
        const Pixel pixel = cluster[i];
        column += pixel[1];
        row += pixel[2];
        for (int k = 0; k < 9; ++k) {
          const Pixel next{pixel[0], pixel[1] + k / 3 - 1, pixel[2] + k % 3 - 1};
          if (pixels.erase(next) > 0) cluster.push_back(next);
        }
      }
      column /= static_cast<double>(cluster.size());
      row /= static_cast<double>(cluster.size());
      const auto sensor = static_cast<Index>(cluster[0][0]);
      const auto whole = static_cast<Index>(column);
      const double u = 0.25 * whole + (column - whole) * (whole % 2 == 0 ? 0.25 : 0.5);
      hits.push_back({static_cast<float>(1 - 0.125 * (row + 0.5)), static_cast<float>(2 + u),
                      10 * static_cast<float>(sensor), static_cast<std::uint16_t>(sensor / 2),
                      layout.channel(sensor, whole, static_cast<Index>(row))});
    }
    return hits;
  }

  [[nodiscard]] Pixels random_pixels(Random& random, float occupancy) const {
    Pixels pixels;
    const auto columns = static_cast<int>(layout.columns());
    const auto rows = static_cast<int>(layout.rows());
    for (int i = 0; i < static_cast<int>(layout.sensors()) * columns * rows; ++i) {
      if (between(random, 0, 1) < occupancy) pixels.insert({i / rows / columns, i / rows % columns, i % rows});
    }
    return pixels;
  }
};

struct ClusteredPixels {
  Segments<HitFields> hits;
  std::vector<Row<StatusFields>> status;
};

ClusteredPixels cluster(const Detector& detector, const Segments<PixelBlockFields>& events, std::size_t capacity) {
  Pool pool;
  const auto blocks = pool.ragged<PixelBlockFields>(events);
  const auto hits = pool.ragged<HitFields>(events.size(), capacity);
  const auto status = pool.status(events.size());
  const Limits limits{.events = events.size(), .rows = blocks.rows.size()};
  cluster_pixels(Exec{}, detector.geometry(pool), blocks, hits,
                 pool.workspace(cluster_pixels_workspace_bytes(Exec{}, limits, capacity)), status);
  return {read(hits), read(status)};
}

bool same_in_order(const Hits& a, const Hits& b) {
  return std::ranges::equal(a, b, [](const auto& p, const auto& q) {
    return p.id == q.id && p.layer == q.layer &&
           std::abs(p.x - q.x) + std::abs(p.y - q.y) + std::abs(p.z - q.z) < 5e-5F;
  });
}

bool same_set(Hits a, Hits b) {
  const auto key = [](const auto& hit) { return std::tuple(hit.id, hit.x + 3.14F * hit.y); };
  std::ranges::sort(a, {}, key);
  std::ranges::sort(b, {}, key);
  return same_in_order(a, b);
}

// Where the sizes are powers of two, the channels of opposite edges are neighbours.
const std::vector<Detector> detectors{{PixelLayout(3, 32, 16)}, {PixelLayout(5, 22, 28)}, {PixelLayout(9, 2, 4)},
                                      {PixelLayout(4, 16, 4)},  {PixelLayout(4, 2, 32)},  {PixelLayout(4, 8, 8)}};

TEST_CASE("Clusters equal a flood fill's at any occupancy") {
  Random random(1);
  for (const Detector& detector : detectors) {
    Segments<PixelBlockFields> events;
    std::vector<Hits> expected;
    std::size_t total = 0;
    for (int trial = 0; trial < 40; ++trial) {
      const Pixels pixels = detector.random_pixels(random, trial == 39 ? 1 : 0.016F * static_cast<float>(trial));
      events.push_back(detector.blocks(pixels));
      total += expected.emplace_back(detector.flood_fill(pixels)).size();
    }
    const ClusteredPixels exactly_full = cluster(detector, events, total);
    for (std::size_t e = 0; e < events.size(); ++e) {
      CAPTURE(detector.layout.columns(), detector.layout.rows(), e);
      CHECK(same_set(exactly_full.hits[e], expected[e]));
    }
    const ClusteredPixels one_over = cluster(detector, events, total - 1);
    CHECK(one_over.status.back().fault == Fault::overflow);
    CHECK(one_over.status.back().needed == expected.back().size());
    CHECK(one_over.hits.back().empty());
    CHECK(same_set(one_over.hits[38], expected[38]));
  }
}

TEST_CASE("An event too large for shared memory clusters alike") {
  Random random(5);
  const Detector detector{PixelLayout(8, 128, 64)};
  const Pixels pixels = detector.random_pixels(random, 0.2F);
  const Hits expected = detector.flood_fill(pixels);
  REQUIRE(expected.size() > detail::PlaceClusters::Shared::rows);
  REQUIRE(detector.blocks(pixels).size() > detail::LabelMemory::pieces);
  CHECK(same_set(cluster(detector, {detector.blocks(pixels)}, expected.size()).hits[0], expected));
}

TEST_CASE("Shuffled, repeated and empty blocks give the same hits in the same order") {
  Random random(2);
  for (const Detector& detector : detectors) {
    const Pixels pixels = detector.random_pixels(random, 0.3F);
    Blocks messy = detector.single_blocks(pixels);
    messy.insert(messy.end(), 200, messy.front());
    Blocks shuffled = detector.blocks(pixels);
    shuffled.push_back({0, 0});
    std::shuffle(messy.begin(), messy.end(), random);
    std::shuffle(shuffled.begin(), shuffled.end(), random);
    const auto hits = cluster(detector, {detector.blocks(pixels), messy, shuffled}, 3 * pixels.size()).hits;
    REQUIRE_FALSE(hits[0].empty());
    CHECK(same_in_order(hits[0], hits[1]));
    CHECK(same_in_order(hits[0], hits[2]));
  }
}

TEST_CASE("Pixels touch across any number of blocks between them in the order of channels") {
  const Detector detector{PixelLayout(2, 8, 256)};
  for (int rungs = 1; rungs < 64; rungs += 3) {
    Pixels ladder{{0, 0, 0}};
    for (int rung = 0; rung < rungs; ++rung) ladder.insert({{1, 1, 4 * rung}, {1, 2, 4 * rung}});
    CHECK(same_set(cluster(detector, {detector.blocks(ladder)}, ladder.size()).hits[0], detector.flood_fill(ladder)));
  }
}

TEST_CASE("A pixel joins two clusters, whether their blocks are near or far in the order of channels") {
  const Detector detector{PixelLayout(1, 8, 256)};
  for (int between = 0; between < 30; ++between) {
    CAPTURE(between);
    Pixels pixels{{0, 1, 3}, {0, 1, 5}, {0, 2, 4}};
    for (int k = 0; k < between; ++k) pixels.insert({0, 0, 12 + 8 * k});
    const Hits expected = detector.flood_fill(pixels);
    REQUIRE(expected.size() == static_cast<std::size_t>(between) + 1);
    CHECK(same_set(cluster(detector, {detector.blocks(pixels)}, pixels.size()).hits[0], expected));
  }
}

TEST_CASE("No cluster is too large") {
  const Detector detector{PixelLayout(2, 768, 256)};
  Pixels column;
  for (int row = 100; row < 120; ++row) column.insert({1, 255, row});
  Blocks whole_sensor;
  for (Index i = 0; i < 384 * 64; ++i)
    whole_sensor.push_back({detector.layout.channel(1U, i / 64 * 2, i % 64 * 4), 0xFF});
  const auto hits = cluster(detector, {detector.blocks(column), whole_sensor}, 2).hits;
  CHECK(same_in_order(hits[0], {{1 - 0.125F * 110, 2 + 0.25F * 255, 10, 0, 1U << 18U | 255U << 8U | 109U}}));
  CHECK(same_in_order(hits[1], {{1 - 0.125F * 128, 2 + 0.25F * 384, 10, 0, 1U << 18U | 383U << 8U | 127U}}));
}

TEST_CASE("Long and winding clusters equal a flood fill's") {
  Random random(6);
  const Detector detector{PixelLayout(1, 96, 256)};
  std::vector<Pixels> shapes(3);
  for (int column = 0; column < 96; ++column) {
    for (int row = 0; row < 256; ++row) {
      if (column % 2 == 0 || row == (column % 4 == 1 ? 255 : 0)) shapes[0].insert({0, column, row});  // a snake
      if (row % 2 == 0 || column == (row % 4 == 1 ? 95 : 0)) shapes[1].insert({0, column, row});      // on its side
      if (column % 4 == 0 && row != column) shapes[2].insert({0, column, row});                       // broken columns
    }
  }
  for (const float occupancy : {0.05F, 0.35F, 0.41F, 0.5F}) shapes.push_back(detector.random_pixels(random, occupancy));
  for (const Pixels& pixels : shapes) {
    const Hits expected = detector.flood_fill(pixels);
    CHECK(same_set(cluster(detector, {detector.blocks(pixels)}, expected.size()).hits[0], expected));
  }
}

/// Counts the parents that are read on the way to roots.
struct CountingTeam : detail::Solo<1> {
  std::size_t* reads;

  KOKKOS_FUNCTION Index peek(const Index& place) const {
    ++*reads;
    return place;
  }
};

TEST_CASE("The steps that label a lit sensor are in proportion to its size") {
  const PixelLayout layout(1, 768, 256);
  for (const Index count : {48 * 64, 384 * 64}) {
    std::vector<Index> channel(count), piece_channel(2 * channel.size()), parent(piece_channel.size()), order(count);
    std::vector<std::uint8_t> pixels(count, 0xFF), piece_pixels(parent.size());
    for (Index i = 0; i < count; ++i) channel[i] = layout.channel(0U, i / 64 * 2, i % 64 * 4);
    std::size_t reads = 0;
    detail::LabelMemory fast{};
    const auto found =
        detail::label_pixels(CountingTeam{{}, &reads}, layout, {{channel.data(), pixels.data()}, count},
                             {piece_channel.data(), piece_pixels.data(), parent.data()}, order.data(), fast);
    CHECK(found.clusters == 1);
    CHECK(reads <= 30 * std::size_t{count});
  }
}

TEST_CASE("A cluster's mean is rounded down exactly") {
  Random random(3);
  for (int trial = 0; trial < 20000; ++trial) {
    const Index count = 1 + below(random, 1U << (1 + trial % 18));
    const Index whole = below(random, 1600);
    const Index rest = trial % 3 == 0 ? 0 : trial % 3 == 1 ? count - 1 : below(random, count);
    const auto mean = detail::mean<1>(whole * count + rest, count);
    if (mean.whole != static_cast<int>(whole)) FAIL(whole << " * " << count << " + " << rest);
  }
}

TEST_CASE("A channel outside the layout flags its event alone") {
  const Detector& detector = detectors[1];
  const auto at = [&](Index sensor, Index column, Index row) {
    return Blocks{{detector.layout.channel(sensor, column, row), 1}};
  };
  for (const Blocks& bad :
       {at(5, 0, 0), at(0, 22, 0), at(0, 0, 28), at(0, 1, 0), at(0, 0, 2), Blocks{{0xFFFFFFFF, 1}}}) {
    const ClusteredPixels result = cluster(detector, {at(0, 0, 0), bad, {}, at(4, 20, 24)}, 2);
    CHECK(explain(result.status[1]).starts_with("bad_input: pixel block 0 "));
    CHECK(result.status[2].fault == Fault::ok);
    CHECK((result.hits[0].size() == 1 && result.hits[1].empty() && result.hits[3].size() == 1));
  }
  CHECK(cluster(detector, {}, 0).hits.empty());
}

TEST_CASE("A user's team clusters as the launcher does", "[team]") {
  Random random(4);
  const Detector& detector = detectors[0];
  const Blocks blocks = detector.single_blocks(detector.random_pixels(random, 0.35F));
  const Hits expected = cluster(detector, {blocks}, blocks.size()).hits[0];
  for (const int threads : team_sizes()) {
    Pool pool;
    TeamCluster call{detector.geometry(pool), pool.columns<PixelBlockFields>(blocks),
                     pool.columns<HitFields>(expected.size()),
                     pool.workspace(team_cluster_pixels_workspace_bytes(blocks.size(), expected.size()))};
    CHECK(run_team(threads, call).count == expected.size());
    CHECK(same_in_order(read(call.hits), expected));
    call.hits = call.hits.slice(0, expected.size() - 1);
    CHECK(run_team(threads, call).fault == Fault::overflow);
  }
}

}  // namespace
}  // namespace reko::test
