// SPDX-License-Identifier: Apache-2.0
#include <algorithm>
#include <string>

#include "examples/lhcb/pipeline_support.hpp"

namespace lhcb {
namespace {

using reko::test::all_same;
using reko::test::below;
using reko::test::results_of;

TEST_CASE("The VELO pipeline keeps the contracts from raw banks") {
  reko::test::check_contracts(simulated_velo(true, 16));
}

TEST_CASE("The VELO pipeline keeps the contracts from Retina banks") {
  reko::test::check_contracts(simulated_velo(true, 16, 4, true));
}

TEST_CASE("The VELO pipeline keeps the contracts from hits") { reko::test::check_contracts(simulated_velo(false, 16)); }

TEST_CASE("Bank versions, and the order of words, do not change the tracks") {
  const Velo velo = simulated_velo(true, 6);
  const auto expected = results_of(velo, velo.events);
  REQUIRE(Velo::used(expected).at(reko::Quantity::tracks) > 500);
  CHECK(all_same<Velo>(results_of(velo, simulated_velo(true, 6, 3).events), expected));

  reko::test::Random random(1);
  auto shuffled = simulated_velo(true, 6, 4).events;
  for (EventData& event : shuffled) {
    auto& raw = std::get<RawEvent>(event);
    for (std::size_t b = 0; b < raw.sources.size(); ++b) {
      std::shuffle(raw.words.begin() + raw.bank_offsets[b], raw.words.begin() + raw.bank_offsets[b + 1], random);
    }
  }
  CHECK(all_same<Velo>(results_of(velo, shuffled), expected));
}

/// Damages a version 2 event, and returns whether its framing shows it. A flip that moves a word out of its sensor
/// sets `dropped`. Any other flip in a word gives another valid event.
bool damage(RawEvent& event, std::uint32_t& dropped, reko::test::Random& random) {
  const std::size_t bank = below(random, event.sources.size());
  const std::uint32_t first = event.bank_offsets[bank];
  const std::uint32_t size = event.bank_offsets[bank + 1] - first;
  switch (below(random, 5)) {
    case 0: {
      const std::uint32_t lost = 1 + below(random, size);
      event.words.erase(event.words.begin() + first + size - lost, event.words.begin() + first + size);
      for (std::size_t b = bank + 1; b < event.bank_offsets.size(); ++b) event.bank_offsets[b] -= lost;
      return true;
    }
    case 1:
      event.sources[bank] ^= static_cast<std::uint16_t>(1U << below(random, 16));
      return true;  // every sensor has a bank, so the new source is unknown or taken
    case 2:
      event.versions[bank] ^= static_cast<std::uint8_t>(1U << below(random, 8));
      return event.versions[bank] != 3;
    default: {
      const std::uint32_t place = below(random, size);
      const std::uint32_t word = event.words[first + place] ^= 1U << below(random, 32);
      dropped = place > 0 && (word >> 14U & 0x1FFFFU) >= sensor_columns / 2 ? 1 : 0;
      return place == 0;
    }
  }
}

TEST_CASE("Bit flips and truncations flag their event or cost a word, and leave the others unchanged") {
  const Velo velo = simulated_velo(true, 4);
  const auto valid = results_of(velo, velo.events);
  reko::test::Random random(2);
  std::vector<EventData> events;
  std::vector<bool> shows;
  std::vector<std::uint32_t> dropped(240);
  for (std::size_t i = 0; i < 240; ++i) {
    events.push_back(velo.events[i % 4]);
    shows.push_back(i % 3 != 0 && damage(std::get<RawEvent>(events.back()), dropped[i], random));
  }
  const auto results = results_of(velo, events);
  for (std::size_t i = 0; i < events.size(); ++i) {
    CAPTURE(i);
    CHECK(results[i].status == (shows[i] ? "bad_input" : "ok"));
    CHECK(results[i].dropped_words == dropped[i]);
    CHECK(results[i].tracks.empty() == shows[i]);
    if (i % 3 == 0) CHECK(Velo::same(results[i], valid[i % 4]));
  }
}

TEST_CASE("Working memory is at most 128 bytes a cluster of capacity") {
  for (const bool raw : {true, false}) {
    const Velo velo = simulated_velo(raw, 16);
    common::Stream stream;
    const auto reconstructor = velo.make(stream);
    reconstructor->pack(reko::test::pointers_to(velo.events));
    const std::size_t clusters = Velo::used(reko::test::until_it_fits(*reconstructor, stream)).at(reko::Quantity::hits);
    CHECK(reconstructor->working_memory().size() <=
          128 * (raw ? reconstructor->capacity(reko::Quantity::hits) : clusters));
  }
}

}  // namespace
}  // namespace lhcb
