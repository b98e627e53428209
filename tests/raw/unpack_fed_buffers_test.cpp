// SPDX-License-Identifier: Apache-2.0
#include <functional>
#include <numeric>
#include <string>

#include "raw/fed_builder.hpp"
#include "support/catch.hpp"

namespace reko::test {
namespace {

using Digis = std::vector<std::pair<int, int>>;

struct Unpacked {
  std::vector<Digis> modules;  // of all events
  std::vector<FedFault> buffer_faults;
  FaultCounts counts;  // of the first event
  std::vector<Fault> faults;
  std::vector<Row<FedVolumeFields>> volumes;
};

/// Makes each channel of the first `feds` FEDs a module.
std::vector<std::uint16_t> plain_cabling(int feds) {
  std::vector<std::uint16_t> cabling;
  for (int number = 0; number < feds * channels_in_fed; ++number) {
    cabling.insert(cabling.end(), {static_cast<std::uint16_t>(number), no_fed_channel, no_fed_channel});
  }
  return cabling;
}

Unpacked unpack(const std::vector<RawEvent>& events, const std::vector<std::uint16_t>& cabling,
                const FedConfig& config = {}, std::size_t capacity = 30000) {
  Pool pool;
  const FedBatch batch(pool, events);
  const std::size_t modules = cabling.size() / 3;
  const auto digis = pool.ragged<StripDigiFields>(events.size() * modules, capacity);
  const auto status = pool.status(events.size());
  unpack_fed_buffers(Exec{}, config, pool.hold(cabling), batch.input, digis, batch.report,
                     pool.workspace(unpack_fed_buffers_workspace_bytes(Exec{}, {.events = events.size()}, modules)),
                     status);
  Unpacked result{
      {}, read(batch.report.buffer_faults), counted(batch.report), faults(status), read(batch.report.volumes)};
  for (const auto& segment : read(digis)) {
    result.modules.emplace_back();
    for (const auto& digi : segment) result.modules.back().emplace_back(digi.strip, digi.adc);
  }
  return result;
}

Unpacked unpack(const Fed& fed, const FedConfig& config = {}, std::size_t capacity = 30000) {
  return unpack({{{fed.id, fed.encode()}}}, plain_cabling(1), config, capacity);
}

/// Each channel k has the one digi (k, 50).
Fed busy_fed(int id = first_fed_id, const FedKind& kind = {}) {
  Fed fed{.id = id, .kind = kind};
  for (int k = 0; k < channels_in_fed; ++k) fed.channels.at(k) = encode_channel(kind, {{k, {50}}});
  return fed;
}

std::vector<Digis> busy_digis(int feds, const std::function<bool(int)>& is_lost) {
  std::vector<Digis> modules(static_cast<std::size_t>(feds) * channels_in_fed);
  for (int k = 0; k < feds * channels_in_fed; ++k) {
    if (!is_lost(k)) modules[k] = {{k % channels_in_fed, 50}};
  }
  return modules;
}

TEST_CASE("Every zero-suppressed mode, header and word order gives back its samples, and has the right CRC") {
  CHECK(bitwise_crc({'1', '2', '3', '4', '5', '6', '7', '8', '9'}) == 0xAEE7);
  Random random(1);
  for (const FedKind& kind : all_fed_kinds()) {
    CAPTURE(kind.mode, kind.packet_code, kind.full_debug, kind.order);
    const bool keep_ten_bits = below(random, 3) == 0;
    Fed fed{.kind = kind, .enabled = ~(1U << below(random, 16)) & 0xFFU, .present = ~(1U << below(random, 16)) & 0xFFU};
    std::vector<Digis> expected(channels_in_fed);
    std::size_t digis = 0;
    for (std::size_t k = 0; k < expected.size(); ++k) {
      const std::vector<Run> runs = random_runs(random, kind);
      fed.channels.at(k) = encode_channel(kind, runs);
      if (below(random, 8) == 0) fed.status_flaws.at(k) = 1 << below(random, kind.full_debug ? 6 : 2);
      if (fed.status_flaws.at(k) != 0 || ((fed.enabled & fed.present) >> k / 12 & 1U) == 0) continue;
      for (const Run& run : runs) {
        int strip = run.first_strip;
        for (const int sample : run.samples)
          expected[k].emplace_back(strip++, keep_ten_bits ? sample * kind.scale() : kind.reduced(sample));
      }
      digis += expected[k].size();
    }
    const Unpacked found = unpack(fed, {.keep_ten_bits = keep_ten_bits}, digis);
    CHECK(found.buffer_faults == std::vector{FedFault::ok});
    CHECK(found.modules == expected);
  }
}

TEST_CASE("Full channels unpack whole, with empty ones among them") {
  Random random(2);
  Fed fed;
  std::vector<std::uint16_t> cabling(channels_in_fed);
  std::vector<Digis> expected(channels_in_fed / 3);
  std::size_t digis = 0;
  for (std::uint16_t k = 0; k < channels_in_fed; ++k) {
    cabling[k] = k;
    std::vector<Run> runs;
    if (below(random, 5) > 0) runs = {{0, std::vector<int>(255, k)}, {255, {200}}};
    fed.channels.at(k) = encode_channel(fed.kind, runs);
    for (int strip = 0; strip < 256 && !runs.empty(); ++strip, ++digis)
      expected[k / 3].emplace_back(k % 3 * 256 + strip, strip < 255 ? k : 200);
  }
  CHECK((unpack({{{fed.id, fed.encode()}}}, cabling, {}, digis).modules == expected));
}

TEST_CASE("Ten-bit samples are packed from the top, and reduced to a byte without wrapping") {
  Fed fed{.kind = {.mode = 0x3}};
  fed.channels[0] = {0x08, 0x00, 0x05, 0x03, 0xFF, 0xC0, 0x18, 0x00};
  fed.channels[1] = encode_channel(fed.kind, {{0, {253, 254, 255, 256, 300, 1022, 1023}}});
  CHECK(unpack(fed, {.keep_ten_bits = true}).modules[0] == Digis{{5, 1023}, {6, 1}, {7, 512}});
  CHECK(unpack(fed).modules[1] == Digis{{0, 253}, {1, 254}, {2, 254}, {3, 254}, {4, 254}, {5, 254}, {6, 255}});
}

TEST_CASE("Ten-bit runs at the very end fill arrays of exactly their size") {
  for (int count = 1; count <= 5; ++count) {
    Fed fed{.kind = {.mode = 0x4}};
    fed.channels.back() = encode_channel(fed.kind, {{256 - count, std::vector<int>(count, 77)}});
    const Digis last = unpack(fed, {}, count).modules.back();
    CHECK(last.size() == static_cast<std::size_t>(count));
    CHECK(last.back() == std::pair(255, 77));
    CHECK(unpack(fed, {}, count - 1).faults == std::vector{Fault::overflow});
  }
}

TEST_CASE("A damaged channel costs only itself, and is counted by cause") {
  const auto check_lost = [](const FedKind& kind, const Bytes& channel, FedFault cause) {
    CAPTURE(name(cause));
    Fed fed = busy_fed(first_fed_id, kind);
    fed.channels[40] = channel;
    const Unpacked found = unpack(fed);
    CHECK(found.modules == busy_digis(1, [](int k) { return k == 40; }));
    CHECK(found.counts == FaultCounts{{cause, 1}});
    CHECK(found.faults == std::vector{Fault::ok});
  };
  check_lost({}, {0x09, 0x00, 0x14, 0x02, 0x32, 0x32, 0x0A, 0x01, 0x32}, FedFault::unordered_runs);
  check_lost({}, encode_channel({}, {{250, std::vector<int>(20, 9)}}), FedFault::bad_run);
  check_lost({}, {0x06, 0x00, 0x14, 0x03, 0x32, 0x32}, FedFault::bad_run);
  check_lost({}, encode_channel({}, std::vector<Run>(2047, {0, {}})), FedFault::too_long);
  check_lost({.mode = 0xA}, encode_channel({.mode = 0xA, .packet_code = 0xE6}, {{1, {2}}}), FedFault::bad_packet_code);
}

TEST_CASE("Status bits, unit addresses and absent units drop their channels as the options say") {
  for (const bool full_debug : {true, false}) {
    Fed fed = busy_fed(first_fed_id, {.full_debug = full_debug});
    fed.status_flaws[1] = 2;
    fed.addressed = 0xFD;
    fed.present = 0x7F;
    CHECK(unpack(fed).counts == FaultCounts{{FedFault::absent, 12}, {FedFault::bad_status, 1}});
    CHECK(unpack(fed).modules == busy_digis(1, [](int k) { return k == 1 || k >= 84; }));
    const Unpacked strict = unpack(fed, {.check_status = false, .check_unit_address = true});
    CHECK(strict.counts == FaultCounts{{FedFault::absent, 12}, {FedFault::bad_unit_address, 12}});
    CHECK(strict.modules == busy_digis(1, [](int k) { return k / 12 == 1 || k >= 84; }));
  }
}

TEST_CASE("A damaged buffer costs only itself, and is named by cause") {
  const Bytes valid = busy_fed(51).encode();
  const auto flipped = [&](std::size_t place, unsigned bits) {
    Bytes bytes = valid;
    bytes.at(place) ^= static_cast<std::uint8_t>(bits);
    return bytes;
  };
  Bytes hollow(96);
  std::copy_n(valid.begin(), 8, hollow.begin());
  std::copy_n(valid.rbegin(), 8, hollow.rbegin());
  const std::size_t trailer = valid.size() - 8;
  const std::vector<std::pair<Bytes, std::string>> cases{{{}, "too_short"},
                                                         {Bytes(8), "too_short"},
                                                         {Bytes(24), "bad_format"},
                                                         {hollow, "bad_format"},
                                                         {Bytes(valid.begin(), valid.begin() + 24), "too_short"},
                                                         {Bytes(valid.begin(), valid.end() - 4), "bad_size"},
                                                         {Bytes(valid.begin(), valid.end() - 8), "bad_size"},
                                                         {Bytes(6'400'000), "bad_size"},
                                                         {flipped(14, 0x20), "bad_header_type"},
                                                         {flipped(14, 0xC), "bad_mode"},
                                                         {flipped(14, 0xC ^ 0x1), "scope_mode"},
                                                         {flipped(14, 0xC ^ 0x2), "virgin_raw_mode"},
                                                         {flipped(14, 0xC ^ 0x6), "processed_raw_mode"},
                                                         {flipped(14, 0xC ^ 0xE), "spy_mode"},
                                                         {flipped(10, 4), "unit_overflow"},
                                                         {flipped(1, 1), "bad_fed_id"},
                                                         {flipped(0, 8), "transmission_error"},
                                                         {flipped(trailer, 8), "transmission_error"},
                                                         {flipped(trailer + 1, 0x80), "transmission_error"},
                                                         {flipped(trailer + 1, 0x40), "transmission_error"},
                                                         {flipped(148, 0x20), "bad_crc"},
                                                         {flipped(150, 0x40), "bad_channel_lengths"},
                                                         {flipped(151, 4), "bad_channel_lengths"}};
  for (const auto& [bytes, cause] : cases) {
    CAPTURE(cause);
    const Unpacked found = unpack({{{52, busy_fed(52).encode()}, {51, bytes}, {50, busy_fed(50).encode()}}},
                                  plain_cabling(3), {.check_crc = cause != "bad_channel_lengths"});
    CHECK(name(found.buffer_faults[1]) == cause);
    CHECK(drops_buffer(found.buffer_faults[1]));
    CHECK(found.counts == FaultCounts{{found.buffer_faults[1], 1}});
    CHECK(found.modules == busy_digis(3, [](int k) { return k / channels_in_fed == 1; }));
  }
}

TEST_CASE("The CRC check finds flips that leave a buffer well-formed") {
  const Bytes valid = busy_fed().encode();
  std::vector<RawEvent> events;
  for (std::size_t i = 0; i < 40; ++i) {
    events.push_back({{first_fed_id, valid}});
    events.back()[0].bytes.at(i * (valid.size() - 1) / 39) ^= static_cast<std::uint8_t>(1U << i % 8);
  }
  const auto checked = unpack(events, plain_cabling(1)).buffer_faults;
  const auto unchecked = unpack(events, plain_cabling(1), {.check_crc = false}).buffer_faults;
  CHECK(std::ranges::count(checked, FedFault::ok) == 0);
  CHECK(std::ranges::count(checked, FedFault::bad_crc) >= std::ranges::count(unchecked, FedFault::ok));
  CHECK(std::ranges::count(unchecked, FedFault::ok) > 10);
}

TEST_CASE("The CRC is right for every length and word order, and wrong after a burst of up to 16 bits") {
  Random random(4);
  RawEvent valid, damaged;
  for (int i = 0; i < 300; ++i) {
    Fed fed{.id = first_fed_id + i, .kind = {.full_debug = false, .order = static_cast<WordOrder>(below(random, 3))}};
    fed.present = 0;
    fed.spare_words = i < 280 ? i : below(random, 3000);
    Bytes bytes = fed.encode();
    valid.push_back({fed.id, bytes});
    // Within half a word, of all but those that the checks of the headers read.
    const std::size_t half = i % 4 == 0 ? bytes.size() / 4 - 2 : 4 + below(random, bytes.size() / 4 - 6);
    const std::size_t place = 4 * (i % 4 == 0 && fed.kind.order == WordOrder::all_swapped ? half + 1 : half);
    const Index burst = (1 + below(random, 0xFFFF)) << (i % 4 == 0 ? 16 : below(random, 17));
    for (std::size_t k = 0; k < 4; ++k) bytes[place + k] ^= static_cast<std::uint8_t>(burst >> 8 * k);
    damaged.push_back({fed.id, bytes});
  }
  std::vector<std::uint16_t> cabling;
  for (const Received& buffer : valid) cabling.push_back(fed_channel_number(buffer.fed_id, 0));
  std::vector expected(600, FedFault::bad_crc);
  std::fill_n(expected.begin(), 300, FedFault::ok);
  CHECK(unpack({valid, damaged}, cabling).buffer_faults == expected);
}

TEST_CASE("A CRC that the link has found wrong drops its buffer, and a sound repeat takes its place") {
  Fed mended_on_link = busy_fed();
  mended_on_link.link_crc_error = true;
  CHECK(unpack(mended_on_link).counts == FaultCounts{{FedFault::bad_crc, 1}});
  CHECK(unpack(mended_on_link, {.check_crc = false}).counts.empty());
  const Unpacked found = unpack({{{50, mended_on_link.encode()}, {50, busy_fed().encode()}}}, plain_cabling(1));
  CHECK(found.buffer_faults == std::vector{FedFault::bad_crc, FedFault::ok});
  CHECK(found.modules == busy_digis(1, [](int /*k*/) { return false; }));
}

TEST_CASE("Data that the cabling lacks are counted, in channels, buffers and bytes") {
  Random random(5);
  for (int trial = 0; trial < 6; ++trial) {
    std::vector<std::uint16_t> cabling = plain_cabling(2);
    RawEvent event;
    Index channels = 0, bytes = 0, uncabled_bytes = 0, bad = 0;
    for (const int id : {52, 50, 51}) {
      Fed fed{.id = id, .kind = {.mode = trial % 2 == 0 ? 0xA : 0xC}};
      for (int k = 0; k < channels_in_fed; ++k) {
        const Index digis = below(random, 3);
        const bool is_cabled = id < 52 && below(random, 3) > 0, is_good = below(random, 9) > 0;
        if (digis > 0) fed.channels.at(k) = encode_channel(fed.kind, {{k, std::vector<int>(digis, 50)}});
        fed.status_flaws.at(k) = is_good ? 0 : 1;
        if (id < 52 && !is_cabled) cabling.at(std::size_t{3} * fed_channel_number(id, k)) = no_fed_channel;
        bad += is_cabled && !is_good ? 1 : 0;
        if (!is_good || digis == 0) continue;
        bytes += 2 + digis;
        uncabled_bytes += is_cabled ? 0 : 2 + digis;
        channels += is_cabled || id == 52 ? 0 : 1;
      }
      event.push_back({id, fed.encode()});
    }
    const Unpacked found = unpack({event, {}}, cabling);
    CHECK(found.counts ==
          FaultCounts{{FedFault::bad_status, bad}, {FedFault::uncabled, channels}, {FedFault::uncabled_fed, 1}});
    CHECK(found.buffer_faults == std::vector{FedFault::uncabled_fed, FedFault::ok, FedFault::ok});
    CHECK(std::vector{found.volumes[0].bytes, found.volumes[0].uncabled_bytes, found.volumes[1].bytes} ==
          std::vector<Index>{bytes, uncabled_bytes, 0});
  }
  CHECK((drops_buffer(FedFault::uncabled_fed) && !drops_buffer(FedFault::uncabled)));
}

TEST_CASE("A buffer of another event is dropped, and all are if no event has most of them") {
  const auto unpacked = [](const std::vector<unsigned>& counters) {
    RawEvent event;
    for (const unsigned counter : counters) {
      Fed fed = busy_fed(first_fed_id + static_cast<int>(event.size()));
      fed.event_counter = counter;
      event.push_back({fed.id, fed.encode()});
    }
    return unpack({event}, plain_cabling(static_cast<int>(counters.size())));
  };
  const Unpacked found = unpacked({0xFFFFFF, 0x800000, 0x800000, 0, 0x800000});
  CHECK(found.counts == FaultCounts{{FedFault::wrong_event, 2}});
  CHECK(found.modules == busy_digis(5, [](int k) { return k / channels_in_fed % 3 == 0; }));
  CHECK(unpacked({6, 7, 6, 7}).counts == FaultCounts{{FedFault::wrong_event, 4}});
}

TEST_CASE("A FED's first sound buffer counts, and ids and cables out of range are counted") {
  const Bytes first = busy_fed().encode(), later = Fed{}.encode();
  auto cabling = plain_cabling(2);
  cabling[1] = 50000;
  const Unpacked found =
      unpack({{{50, Bytes(8)}, {50, first}, {50, later}, {49, busy_fed(49).encode()}, {-1, later}}}, cabling);
  CHECK(found.buffer_faults == std::vector{FedFault::too_short, FedFault::ok, FedFault::repeated_fed,
                                           FedFault::bad_fed_id, FedFault::bad_fed_id});
  CHECK(found.counts == FaultCounts{{FedFault::too_short, 1},
                                    {FedFault::bad_fed_id, 2},
                                    {FedFault::repeated_fed, 1},
                                    {FedFault::absent, 96},
                                    {FedFault::bad_cabling, 1}});
  CHECK(found.modules == busy_digis(2, [](int k) { return k >= channels_in_fed; }));
}

TEST_CASE("A module's pairs may be in any FEDs, and an event that does not fit leaves room for the next") {
  const RawEvent both{{489, busy_fed(489).encode()}, {50, busy_fed(50).encode()}}, one{both[1]};
  const std::vector cabling{fed_channel_number(489, 95), no_fed_channel, fed_channel_number(50, 3)};
  const Unpacked found = unpack({both, both, one}, cabling, {}, 3);
  CHECK(found.faults == std::vector{Fault::ok, Fault::overflow, Fault::ok});
  CHECK(found.modules == std::vector<Digis>{{{95, 50}, {515, 50}}, {}, {{515, 50}}});
  CHECK_THROWS_WITH(unpack({both}, {1, 2}), Catch::Matchers::ContainsSubstring("three entries for each module"));
}

}  // namespace
}  // namespace reko::test
