// SPDX-License-Identifier: Apache-2.0
#include <numeric>

#include "cluster/serial_strips.hpp"
#include "raw/fed_builder.hpp"

namespace reko::test {
namespace {

struct Tracker {
  StripDetector detector;
  std::vector<std::uint16_t> cabling;
};

/// The channels of two FEDs, in any order. Modules start anywhere within a gain's strips.
Tracker random_tracker(Random& random) {
  std::vector<std::uint16_t> numbers(std::size_t{2} * channels_in_fed);
  std::iota(numbers.begin(), numbers.end(), std::uint16_t{0});
  std::ranges::shuffle(numbers, random);
  Tracker tracker;
  while (numbers.size() >= 3) {
    const Index pairs = 2 + below(random, 2);
    tracker.detector.add_module(static_cast<int>(256 * pairs + below(random, 2) * below(random, 9)), 0);
    for (Index pair = 0; pair < 3; ++pair) {
      tracker.cabling.push_back(pair < pairs && below(random, 20) > 0 ? numbers.back() : no_fed_channel);
      if (pair < pairs) numbers.pop_back();
    }
  }
  tracker.detector.randomise(random);
  return tracker;
}

RawEvent random_event(Random& random, bool plain) {
  const std::vector<FedKind> kinds = all_fed_kinds();
  RawEvent event;
  for (const int id : {51, 50}) {
    Fed fed{.id = id, .kind = plain ? FedKind{.mode = id == 50 ? 0xA : 0xC} : kinds[below(random, kinds.size())]};
    for (Bytes& channel : fed.channels) channel = encode_channel(fed.kind, random_runs(random, fed.kind));
    event.push_back({id, fed.encode()});
  }
  return event;
}

struct Fused {
  ModuleClusters clusters;
  FaultCounts counts;
  LeftOut left_out;
};

/// So that damage reaches the decoders.
constexpr FedConfig without_crc{.check_crc = false};

Fused fuse(const StripClusterConfig& config, const Tracker& tracker, const std::vector<RawEvent>& events,
           StripCapacity room) {
  Pool pool;
  const std::size_t modules = tracker.detector.modules.size();
  const FedBatch batch(pool, events);
  auto output = room.in(pool, events.size() * modules);
  output.counts = junk_counts(pool, events.size());
  const Limits limits{events.size(), batch.input.words.size()};
  cluster_fed_buffers(Exec{}, without_crc, config, pool.hold(tracker.cabling), tracker.detector.in(pool), batch.input,
                      output, batch.report,
                      pool.workspace(cluster_fed_buffers_workspace_bytes(Exec{}, limits, modules)),
                      pool.status(events.size()));
  return {read(output, modules), counted(batch.report), left_out_of(output)};
}

/// The library's digis, clustered serially.
Fused in_two_steps(const StripClusterConfig& config, const Tracker& tracker, const std::vector<RawEvent>& events) {
  Pool pool;
  const std::size_t modules = tracker.detector.modules.size();
  const FedBatch batch(pool, events);
  const auto digis = pool.ragged<StripDigiFields>(events.size() * modules, 8 * batch.input.words.size());
  unpack_fed_buffers(Exec{}, without_crc, pool.hold(tracker.cabling), batch.input, digis, batch.report,
                     pool.workspace(unpack_fed_buffers_workspace_bytes(Exec{}, {.events = events.size()}, modules)),
                     pool.status(events.size()));
  return {serial_clusters(config, tracker.detector, read(digis)), counted(batch.report),
          serial_left_out(config, tracker.detector, read(digis))};
}

TEST_CASE("The fused path gives the serial clusters of the unpacked digis, from sound and damaged buffers") {
  Random random(3);
  std::size_t clusters = 0, faults = 0;
  for (int trial = 0; trial < 48; ++trial) {
    CAPTURE(trial);
    const Tracker tracker = random_tracker(random);
    const StripClusterConfig config = random_strip_config(random);
    std::vector events{random_event(random, trial % 3 > 0), random_event(random, trial % 3 > 0)};
    for (int flips = trial % 4 * 2; flips > 0; --flips) {
      Bytes& bytes = events[0][0].bytes;
      const Index place = below(random, bytes.size());
      bytes[place] ^= static_cast<std::uint8_t>(1U << below(random, 8));
    }
    const Fused expected = in_two_steps(config, tracker, events);
    const Fused found = fuse(config, tracker, events, room_for(expected.clusters));
    REQUIRE((found.clusters == expected.clusters));
    CHECK(found.counts == expected.counts);
    CHECK(found.left_out == expected.left_out);
    clusters += room_for(found.clusters).clusters;
    faults += found.counts.size();
  }
  CHECK(clusters > 20000);
  CHECK(faults > 10);
}

TEST_CASE("Strips beyond a module are never looked up") {
  Tracker tracker{{}, {0, 1, 2}};
  tracker.detector.add_module(512, 30);
  Fed fed;
  fed.channels[0] = encode_channel({}, {{7, {90}}});
  fed.channels[1] = encode_channel({}, {{250, std::vector<int>(20, 90)}});
  fed.channels[2] = encode_channel({}, {{7, {90}}});
  Fused found = fuse({}, tracker, {{{fed.id, fed.encode()}}}, {1, 1});
  CHECK(found.clusters == ModuleClusters{{{7, {90}, 90, 7.5F}}});
  CHECK(found.counts == FaultCounts{{FedFault::bad_run, 1}, {FedFault::bad_cabling, 1}});

  fed.channels[1] = encode_channel({}, {{255, {90}}});
  found = fuse({}, tracker, {{{fed.id, fed.encode()}}}, {2, 2});
  CHECK(found.clusters == ModuleClusters{{{7, {90}, 90, 7.5F}, {511, {90}, 90, 511.5F}}});
}

TEST_CASE("A wrong cabling is refused by name") {
  using Catch::Matchers::ContainsSubstring;
  const auto check = [](const std::vector<std::uint16_t>& cabling) {
    const Index first = 0;
    const std::uint16_t strips = 512;
    const float thickness = 1;
    validate({cabling.data(), cabling.size()},
             StripConditions<Kokkos::HostSpace>{{{&first, &strips, &thickness}, 1}, {}, {}});
  };
  CHECK_NOTHROW(check({7, 42239, no_fed_channel}));
  CHECK_THROWS_WITH(check({7, 42240, no_fed_channel}),
                    ContainsSubstring("pair 1 of module 0 has a channel that cannot"));
  CHECK_THROWS_WITH(check({7, 7, no_fed_channel}), ContainsSubstring("the channel of an earlier pair"));
  CHECK_THROWS_WITH(check({7, 8, 9}), ContainsSubstring("pair 2 of module 0 is beyond"));
}

TEST_CASE("Tiles that find no room in the workspace give the same clusters, and count each fault once") {
  Tracker tracker;
  Fed fed;
  std::vector<Run> every_other;
  for (int strip = 0; strip < 256; strip += 2) every_other.push_back({strip, {60}});
  for (std::uint16_t k = 0; k < channels_in_fed; ++k) {
    tracker.detector.add_module(256, 20);
    tracker.cabling.insert(tracker.cabling.end(), {k, no_fed_channel, no_fed_channel});
    fed.channels.at(k) = encode_channel({}, k % 8 == 0 ? std::vector<Run>{{9, {60}}, {8, {60}}} : every_other);
  }
  const std::vector<RawEvent> events{{{fed.id, fed.encode()}}};
  const Fused expected = in_two_steps({}, tracker, events);
  REQUIRE(12 * room_for(expected.clusters).clusters > 3 * events[0][0].bytes.size());
  const Fused found = fuse({}, tracker, events, room_for(expected.clusters));
  CHECK((found.clusters == expected.clusters));
  CHECK(found.counts == FaultCounts{{FedFault::unordered_runs, 12}});
  CHECK(found.left_out == expected.left_out);
}

}  // namespace
}  // namespace reko::test
