// SPDX-License-Identifier: Apache-2.0
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <reko/cluster/decode_retina_clusters.hpp>
#include <reko/core/explain.hpp>
#include <vector>

#include "raw/velo_banks.hpp"
#include "support/catch.hpp"

namespace reko::test::retina {
namespace {

struct Decoded {
  Segments<HitFields> hits;
  std::vector<Index> dropped;
  std::vector<Fault> faults;
  std::vector<Row<StatusFields>> status;
};

constexpr Index sensors = 208, columns = 768;
constexpr double row_pitch = 0.055;
double pitch(Index column) { return column % 2 == 0 ? 0.055 : 0.125; }

/// Sensor s lies at z = s, with its columns along y and its rows along -x. Column c is at c / 8.
Decoded decode(const std::vector<VeloBanks>& events, std::size_t capacity,
               void (*damage)(std::vector<Index>&) = nullptr) {
  std::vector<Row<SensorFields>> placements(sensors);
  for (Index s = 0; s < sensors; ++s) placements[s] = {1, 2, static_cast<float>(s), 0, 1, 0, -1, 0, 0, s / 8};
  std::vector<Row<PixelColumnFields>> widths(columns);
  for (Index c = 0; c < columns; ++c) widths[c] = {static_cast<float>(c) / 8, static_cast<float>(pitch(c))};
  Pool pool;
  const PixelGeometry<Memory> geometry{PixelLayout(sensors, columns, 256), pool.columns<SensorFields>(placements),
                                       pool.columns<PixelColumnFields>(widths), static_cast<float>(row_pitch)};
  const auto hits = pool.ragged<HitFields>(events.size(), capacity);
  const auto dropped = pool.junk<Index>(events.size());
  const auto status = pool.status(events.size());
  decode_retina_clusters(Exec{}, geometry, hold_banks(pool, events, damage), hits, dropped,
                         pool.workspace(decode_retina_clusters_workspace_bytes(Exec{}, {.events = events.size()})),
                         status);
  return {read(hits), read(dropped), faults(status), read(status)};
}

const VeloBanks one_cluster{{7, 3, {1, 100 << 12 | 1 << 10 | 20 << 2}}};

TEST_CASE("A Retina word gives its hit and LHCb's ID") {
  const auto hit = decode({one_cluster}, 1).hits.at(0).at(0);
  CHECK(hit.id == 0x281C6414);
  CHECK(hit.x == Approx(1 - 20.5 * 0.055));
  CHECK(hit.y == Approx(2 + 12.5 + 0.055 / 4));
  CHECK(hit.z == 7);
  CHECK(decode({}, 0).hits.empty());
}

TEST_CASE("Random Retina banks decode in order, less their padding and the words outside the sensor") {
  struct Cluster {
    Index sensor, id;
    double u, v;
  };
  Random random(1);
  const std::vector<Index> most_words{40, 40, 40, 1, 2, 0, 3, 3, 3, 300, 1, 40};
  std::vector<VeloBanks> events(most_words.size());
  std::vector<std::vector<Cluster>> expected(events.size());
  std::vector<Index> outside(events.size());
  std::size_t total = 0;
  for (std::size_t e = 0; e < events.size(); ++e) {
    const auto version = static_cast<std::uint8_t>(2 + e % 3);
    const Index in_bank = version == 4 ? 2 : 1, steps = version == 2 ? 8 : 4;
    for (Index source = sensors / in_bank; source-- > 0 && most_words[e] > 0;) {
      VeloBank bank{static_cast<std::uint16_t>(version == 4 ? 0x1800 + source : source), version, {}};
      const Index count = below(random, most_words[e]);
      if (version < 4) bank.body.push_back(count);
      for (Index i = 0; i < count; ++i) {
        const Index column = below(random, 800), row = below(random, 256), across = below(random, steps),
                    up = below(random, steps);
        const Index sensor = source * in_bank + below(random, in_bank);
        const Index place = (column * steps + across) * 256 * steps + row * steps + up;
        const Index word = place | (version == 2 ? 0 : sensor % 2 << 22U) | (1 + below(random, 255)) << 24U;
        const bool is_padding = below(random, 20) == 0;
        bank.body.push_back(is_padding ? 0 : word);
        outside[e] += !is_padding && column >= columns ? 1 : 0;
        if (is_padding || column >= columns) continue;
        const Index fractions = version == 2 ? 0 : (across > 0 ? 2 : 0) + (up > 0 ? 1 : 0);
        expected[e].push_back({sensor, 0x20000000 + (fractions << 26U) + (sensor << 18U) + column * 256 + row,
                               column / 8.0 + pitch(column) * across / steps,
                               (row + 0.5 + 1.0 * up / steps) * row_pitch});
        ++total;
      }
      events[e].push_back(bank);
    }
  }
  const Decoded found = decode(events, total);
  CHECK(found.faults == std::vector(events.size(), Fault::ok));
  CHECK((outside[0] > 0 && found.dropped == outside));
  for (std::size_t e = 0; e < events.size(); ++e) {
    CAPTURE(e);
    CHECK(std::ranges::equal(found.hits[e], expected[e], [](const auto& hit, const Cluster& cluster) {
      return hit.id == cluster.id && hit.layer == cluster.sensor / 8 && hit.z == static_cast<float>(cluster.sensor) &&
             std::abs(hit.x - (1 - cluster.v)) < 2e-5 && std::abs(hit.y - (2 + cluster.u)) < 2e-5;
    }));
  }
  const Decoded one_over = decode(events, total - 1);
  CHECK((one_over.faults.back() == Fault::overflow && one_over.hits.back().empty()));
  CHECK(one_over.status.back().needed == expected.back().size());
}

TEST_CASE("A damaged Retina bank empties and flags its event alone") {
  VeloBanks too_many(300, {0, 2, {0}});
  for (std::uint16_t i = 0; i < sensors; ++i) too_many[i].source = i;
  for (const VeloBanks& damaged : std::vector<VeloBanks>{{{0, 1, {0}}},
                                                         {{0, 5, {1}}},
                                                         {{0, 3, {}}},
                                                         {{0, 3, {2, 1}}},
                                                         {{0, 2, {0xFFFFFFFF}}},
                                                         {{208, 3, {0}}},
                                                         {{104, 4, {1}}},
                                                         {{3, 3, {1, 1}}, {1, 4, {1}}},
                                                         too_many}) {
    const Decoded result = decode({one_cluster, damaged, one_cluster}, 2);
    CHECK(result.faults == std::vector{Fault::ok, Fault::bad_input, Fault::ok});
    CHECK(explain(result.status[1])
              .starts_with("bad_input: bank " + std::to_string(std::min<std::size_t>(damaged.size() - 1, sensors))));
    CHECK((result.hits[0].size() == 1 && result.hits[1].empty() && result.hits[2].size() == 1));
    CHECK(result.dropped == std::vector<Index>(3));
  }
  const Decoded wild =
      decode({one_cluster, one_cluster, one_cluster}, 3, [](std::vector<Index>& offsets) { offsets[1] = 1000; });
  CHECK(wild.faults == std::vector{Fault::bad_input, Fault::bad_input, Fault::ok});
}

TEST_CASE("An event with too many Retina words is refused alone") {
  const std::vector<std::uint32_t> half(max_words_in_event / 2, 1);
  const VeloBanks full{{0, 4, half}, {1, 4, half}}, more{{0, 4, half}, {1, 4, half}, {2, 4, {1}}};
  const Decoded result = decode({more, full}, 3 * std::size_t{max_words_in_event});
  CHECK(result.faults == std::vector{Fault::too_large, Fault::ok});
  CHECK(result.hits[1].size() == max_words_in_event);
}

}  // namespace
}  // namespace reko::test::retina
