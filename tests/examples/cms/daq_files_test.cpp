// SPDX-License-Identifier: Apache-2.0
// The DAQ's FRD files, and FED files that are read in pieces.

#include <string>

#include "cms/samples.hpp"
#include "common/scratch.hpp"
#include "support/catch.hpp"
#include "support/formats/cms/fed_file.hpp"
#include "support/formats/cms/frd_file.hpp"
#include "support/io/bytes.hpp"
#include "support/io/checksum.hpp"
#include "support/toys/random.hpp"

namespace cms::test::daq {
namespace {

using Catch::Matchers::ContainsSubstring;
using common::test::Scratch;

FedEvent strip_event(std::uint32_t number) {
  static const Conditions conditions = small_tracker();
  return pack_feds(conditions, simulate_event(conditions, 30, 5, number % 7).digis, number);
}

/// Written from the format's description: an event of version 5 or 6, with other detectors before and after the strips.
std::string daq_event(const FedEvent& strips, std::uint32_t number, std::uint32_t version_and_flags) {
  std::string payload, bytes;
  const auto add_foreign = [&](std::uint64_t fed, std::uint64_t words) {
    common::append_value(payload, 5ULL << 60U | fed << 8U);
    payload.append(8 * (words - 2), '\xFF');
    common::append_value(payload, 0xAULL << 60U | words << 32U);
  };
  add_foreign(1024, 2);
  add_foreign(49, 30);
  for (const FedBuffer& buffer : strips.buffers) payload += strips.bytes(buffer);
  add_foreign(490, 9);
  for (const std::uint32_t word : {version_and_flags, 380'000U, 12U, number, static_cast<std::uint32_t>(payload.size()),
                                   common::castagnoli_checksum(payload)})
    common::append_value(bytes, word);
  return bytes + payload;
}

std::string daq_file(const std::string& events, std::uint16_t header_bytes) {
  std::string header = header_bytes == 24 ? "RAW_0001" : "RAW_0002";
  common::append_value(header, header_bytes);
  header.resize(header_bytes - 8U);
  common::append_value<std::uint64_t>(header, header_bytes + events.size());
  return header + events;
}

std::string buffers_of(const Event& event) { return encode_fed_event(std::get<FedEvent>(event.data)); }

TEST_CASE("the CRC-32C is that of its standard", "[cms][files]") {
  CHECK(common::castagnoli_checksum("123456789") == 0xE3069283U);
}

TEST_CASE("an FRD file gives the strip tracker's buffers, and passes over the others", "[cms][files]") {
  const Scratch scratch;
  const std::uint32_t version = GENERATE(5U, 6U, 0x10006U);
  std::string events;
  for (std::uint32_t i = 0; i < 6; ++i) events += daq_event(strip_event(i), 4'000'000'000U + i, version);
  const char* const name = GENERATE("run.raw", "no_extension");
  for (const std::string& bytes : {events, daq_file(events, 24), daq_file(events, 32) + daq_file("", 32),
                                   daq_file(events, 32) + daq_file(events, 24)}) {
    const std::vector<Event> read = events_in(scratch.write(name, bytes));
    REQUIRE(read.size() == 6 * (bytes.size() / events.size()));
    for (std::uint32_t i = 0; i < read.size(); ++i) {
      CHECK(read[i].id == 4'000'000'000U + i % 6);
      CHECK((buffers_of(read[i]) == encode_fed_event(strip_event(i % 6))));
    }
  }
  CHECK(events_in(scratch.write("quiet.raw", daq_file("", 32))).empty());
}

TEST_CASE("damage in an FRD file costs its event, and is named with its place", "[cms][files]") {
  const Scratch scratch;
  const std::string event = daq_event(strip_event(1), 1, 6), place = "at byte " + std::to_string(32 + 2 * event.size());
  common::Random random(11);
  for (int trial = 0; trial < 60; ++trial) {
    std::string broken = event;
    const std::size_t byte = trial % 2 == 0   ? 16 + random.below(event.size() - 16)
                             : trial % 6 == 1 ? 0
                                              : 16 + trial % 8;
    trial % 5 == 4 ? void(broken.erase(std::max<std::size_t>(byte, 24), 8)) : void(broken[byte] ^= 0x10);
    std::vector<common::Problem> problems;
    const auto read =
        events_in(scratch.write("a.raw", daq_file(event + event + broken + event + event, 32)), &problems);
    CAPTURE(trial, byte);
    REQUIRE((read.size() == 5 && problems.size() == 1));
    CHECK_THAT(problems[0].cause, ContainsSubstring("event 2, " + place));
    for (std::size_t i = 0; i < 5; ++i) CHECK(read[i].damaged == (i == 2));
  }
  const std::string whole = daq_file(event + event, 32);
  std::vector<common::Problem> problems;
  CHECK(events_in(scratch.write("a.raw", whole.substr(0, whole.size() - 1)), &problems).at(1).damaged);
  CHECK_THAT(problems.at(0).cause, ContainsSubstring("the file ends within the event"));
  problems.clear();
  CHECK(events_in(scratch.write("a.raw", whole.substr(0, 32 + event.size()) + whole), &problems).size() == 3);
  CHECK_THAT(problems.at(0).cause, ContainsSubstring("its header states"));
  std::string lookalike = event;
  lookalike.replace(104, 32, event, 0, 32);
  CHECK(events_in(scratch.write("a.raw", event + lookalike.substr(0, 400)), &problems).size() == 2);
  CHECK_THROWS_WITH(events_in(scratch.write("a.raw", whole.substr(0, 32 + event.size()))),
                    ContainsSubstring("its header states"));
  CHECK_THROWS_WITH(events_in(scratch.write("a.raw", daq_event({}, 1, 4))),
                    ContainsSubstring("version 4 are not read"));
  CHECK_THROWS_WITH(events_in(scratch.write("a.raw", "RAW_0003" + event)), ContainsSubstring("version 0003"));
}

TEST_CASE("a FED file gives the same events and problems however it is cut for the threads", "[cms][files]") {
  const Scratch scratch;
  std::string sound;
  for (std::uint32_t i = 0; i < 40; ++i) sound += encode_fed_event(strip_event((1U << 24U) - 20 + i));
  common::Random random(GENERATE(range(0, 12)));
  std::string bytes = sound;
  for (std::size_t i = random.below(5); i > 0; --i)
    bytes.erase(100 + random.below(bytes.size() - 100), random.below(3000));
  const auto read = [&](std::size_t piece_bytes) {
    std::vector<std::string> found;
    common::InputFile file(scratch.write("a.fed", bytes));
    read_fed_file(
        file, [&](Event&& event) { found.push_back(std::to_string(event.id.value_or(0)) + buffers_of(event)); },
        [&](const common::Problem& problem) { found.push_back(problem.cause.substr(problem.cause.find("at byte"))); },
        piece_bytes);
    return found;
  };
  const std::vector<std::string> whole = read(bytes.size());
  CHECK(whole.size() >= 38);
  CHECK((read(sound.size() / 30) == whole));
  CHECK((read(sound.size() / 9) == whole));
}

}  // namespace
}  // namespace cms::test::daq
