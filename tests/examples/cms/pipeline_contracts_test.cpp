// SPDX-License-Identifier: Apache-2.0
#include <memory>

#include "cms/samples.hpp"
#include "support/contracts.hpp"

namespace cms::test {
namespace {

using reko::test::results_of;

struct Strips {
  Settings settings;
  std::vector<EventData> events;
  EventData empty;
  std::vector<reko::Quantity> outputs{reko::Quantity::clusters, reko::Quantity::amplitudes};

  [[nodiscard]] auto make(common::Stream& stream) const { return make_reconstructor(stream, settings); }
  static bool same(const EventResult& a, const EventResult& b) { return a == b; }
  static reko::test::Capacities used(const std::vector<EventResult>& results) {
    reko::test::Capacities total;
    for (const EventResult& r : results) {
      total[reko::Quantity::clusters] += r.clusters.size();
      total[reko::Quantity::amplitudes] += r.amplitudes.size();
    }
    return total;
  }
};

Strips simulated_strips(bool raw, const Conditions& conditions = small_tracker(), std::uint32_t count = 12) {
  std::vector<Sensor> sensors;
  sensors.reserve(conditions.modules.size());
  for (const Module& module : conditions.modules) sensors.push_back(approximate_sensor(module.id).value_or(Sensor{}));
  const auto shared = share_conditions(conditions, sensors);
  Strips strips;
  strips.settings.positions = true;
  strips.empty = raw ? EventData(FedEvent{{}, {}, shared}) : EventData(DigiEvent{});
  for (std::uint32_t i = 0; i < count; ++i) {
    DigiEvent digis = simulate_event(conditions, 70, 2, i).digis;
    FedEvent buffers = pack_feds(conditions, digis, i);
    buffers.conditions = shared;
    digis.sensors = sensors;
    strips.events.push_back(raw ? EventData(buffers) : EventData(digis));
  }
  return strips;
}

TEST_CASE("The strip pipeline keeps the contracts from FED buffers") {
  reko::test::check_contracts(simulated_strips(true));
}

TEST_CASE("The strip pipeline keeps the contracts in two steps") {
  Strips strips = simulated_strips(true);
  strips.settings.fused = false;
  reko::test::check_contracts(strips);
}

TEST_CASE("The strip pipeline keeps the contracts from digis, whose batch overflows as one") {
  const Strips strips = simulated_strips(false);
  reko::test::check_no_allocation_or_fence(strips);
  reko::test::check_same_output(strips);
  reko::test::check_empty_events(strips);

  const auto expected = results_of(strips, strips.events);
  common::Stream stream;
  const auto reconstructor = strips.make(stream);
  auto room = Strips::used(expected);
  reko::test::pack_with(*reconstructor, reko::test::pointers_to(strips.events), room);
  CHECK((reko::test::one_pass(*reconstructor, stream) == expected));
  --room.at(reko::Quantity::amplitudes);
  reko::test::pack_with(*reconstructor, reko::test::pointers_to(strips.events), room);
  CHECK(reko::test::one_pass(*reconstructor, stream).front().status == "overflow");
  CHECK((reko::test::until_it_fits(*reconstructor, stream) == expected));
}

TEST_CASE("Conditions can be replaced between batches, with no allocation") {
  Conditions noisy = small_tracker();
  for (std::uint16_t& strip : noisy.strips) strip += 30;
  const Strips first = simulated_strips(true), second = simulated_strips(true, noisy);
  std::vector<EventData> same_bytes = first.events;
  for (EventData& event : same_bytes)
    std::get<FedEvent>(event).conditions = std::get<FedEvent>(second.empty).conditions;
  const auto expected = results_of(first, same_bytes);

  common::Stream stream;
  const auto reconstructor = first.make(stream);
  reconstructor->pack(reko::test::pointers_to(first.events));
  CHECK(Strips::used(reko::test::until_it_fits(*reconstructor, stream)).at(reko::Quantity::clusters) >
        Strips::used(expected).at(reko::Quantity::clusters));
  reconstructor->pack(reko::test::pointers_to(first.events));
  const reko::test::ToolEvents seen;
  reconstructor->pack(reko::test::pointers_to(same_bytes));
  CHECK((reko::test::one_pass(*reconstructor, stream) == expected));
  CHECK(seen.allocations == 0);
  CHECK_THROWS(reconstructor->pack(std::vector<const EventData*>{first.events.data(), same_bytes.data()}));
}

TEST_CASE("Workspace and outputs take at most 8 MB for an event of 1.13 MB") {
  Strips strips = simulated_strips(true, whole_tracker(), 1);
  strips.settings.positions = false;
  common::Stream stream;
  const auto reconstructor = strips.make(stream);
  reconstructor->pack(reko::test::pointers_to(strips.events));
  reko::test::until_it_fits(*reconstructor, stream);
  const auto in_events = static_cast<double>(reconstructor->upload_bytes()) / 1.13e6;
  CHECK(in_events == Approx(1).margin(0.3));
  CHECK(static_cast<double>(reconstructor->working_memory().size()) <= 8e6 * in_events);
}

}  // namespace
}  // namespace cms::test
