// SPDX-License-Identifier: Apache-2.0
// Damage to one FED's buffer must leave the clusters of the others as they were.
#include <set>

#include "cms/samples.hpp"
#include "support/catch.hpp"
#include "support/data.hpp"
#include "support/formats/cms/conditions_file.hpp"
#include "support/toys/random.hpp"

namespace cms::test {
namespace {

std::string mutated(std::string bytes, common::Random& random) {
  const std::uint64_t kind = random.below(8);
  if (kind == 0) return bytes.substr(0, random.below(bytes.size()));
  const std::size_t reach = kind == 1 ? 144 : bytes.size();  // the headers alone
  for (std::uint64_t count = 1 + random.below(kind == 2 ? 40 : 3); count > 0; --count) {
    char& byte = bytes[random.below(reach)];
    byte = static_cast<char>(kind == 3 ? random.bits() : static_cast<unsigned char>(byte) ^ 1U << random.below(8));
  }
  return bytes;
}

/// Of the modules that have no channel in these FEDs.
using Clusters = reko::Table<reko::StripClusterFields>;

Clusters untouched(const EventResult& result, const Conditions& conditions, const std::set<int>& feds) {
  std::set<ModuleId> touched;
  for (std::size_t entry = 0; entry < conditions.cabling.size(); ++entry) {
    if (feds.contains(reko::first_fed_id + conditions.cabling[entry] / reko::channels_in_fed))
      touched.insert(conditions.modules[entry / 3].id);
  }
  Clusters clusters;
  for (std::size_t i = 0; i < result.clusters.size(); ++i) {
    if (!touched.contains(result.clusters.module[i])) clusters.push_back(result.clusters[i]);
  }
  std::ranges::fill(clusters.first_amplitude, 0);  // they depend on the other modules
  return clusters;
}

void check_mutations(FedEvent valid, const Conditions& conditions, int trials) {
  valid.conditions = share_conditions(conditions);
  common::Random random(1);
  std::vector<EventData> events{valid};
  std::vector<std::set<int>> damaged(1);
  for (int trial = 0; trial < trials; ++trial) {
    FedEvent event{{}, {}, valid.conditions};
    damaged.emplace_back();
    for (std::size_t i = 0; i < valid.buffers.size(); ++i) {
      const std::string bytes(valid.bytes(valid.buffers[i]));
      const std::string sent = (i + trial) % 3 == 0 ? mutated(bytes, random) : bytes;
      if (sent != bytes) damaged.back().insert(valid.buffers[i].fed_id);
      event.add(valid.buffers[i].fed_id, sent);
    }
    events.emplace_back(std::move(event));
  }
  const reko::FedConfig without_crc{.check_crc = false};
  const auto results = reconstruct_all(events, {.clustering = {}, .unpacking = without_crc});
  CHECK((reconstruct_all(events, {.clustering = {}, .unpacking = without_crc, .fused = false}) == results));
  const auto with_crc = reconstruct_all(events);
  std::set<std::size_t> causes;
  for (std::size_t e = 1; e < events.size(); ++e) {
    const Clusters expected = untouched(results[0], conditions, damaged[e]);
    CHECK(results[e].status == "ok");
    CHECK(expected.size() > results[0].clusters.size() / 4);
    CHECK((untouched(results[e], conditions, damaged[e]) == expected));
    std::set<int> dropped;
    for (const DroppedFed& fed : with_crc[e].dropped_feds) {
      if (fed.cause != reko::FedFault::uncabled_fed) dropped.insert(fed.fed_id);
    }
    CHECK(dropped == damaged[e]);
    for (std::size_t kind = 0; kind < reko::fed_fault_kinds; ++kind) {
      if (results[e].faults[kind] > 0) causes.insert(kind);
    }
  }
  CHECK(causes.size() >= 6);
}

TEST_CASE("Mutations of simulated buffers cost only their FEDs", "[cms]") {
  const Conditions conditions = small_tracker(240);
  check_mutations(pack_feds(conditions, simulate_event(conditions, 70, 1, 0).digis, 0), conditions, 30);
}

TEST_CASE("Mutations of CMS's buffers cost only their FEDs", "[cms][data]") {
  const auto folder = data_path("strips");
  if (!folder) return;
  const Conditions conditions = read_conditions(*folder / "ttbar_pu70_channels.csv.gz");
  // The recorded event has no cabling of its own, and any will do.
  for (const char* name : {"ttbar_pu70.fed.gz", "collision.fed.gz"}) {
    check_mutations(std::get<FedEvent>(events_in(*folder / name).at(0).data), conditions, 3);
  }
}

}  // namespace
}  // namespace cms::test
