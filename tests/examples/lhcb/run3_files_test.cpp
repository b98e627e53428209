// SPDX-License-Identifier: Apache-2.0
#include <algorithm>

#include "common/scratch.hpp"
#include "lhcb/run3_samples.hpp"
#include "lhcb/samples.hpp"
#include "support/catch.hpp"
#include "support/toys/random.hpp"

using namespace lhcb;
using namespace lhcb::test;
using Catch::Matchers::ContainsSubstring;
using common::test::Scratch;
using Kind = common::Problem::Kind;

TEST_CASE("checksums of many records at once are those of each alone", "[lhcb][files]") {
  common::Random random(9);
  for (const std::size_t count : {0, 1, 2, 3, 15, 16, 17, 100}) {
    std::vector<std::string> records(count);
    std::vector<std::uint32_t> expected;
    for (std::string& record : records) {
      record.resize(mdf_header_bytes + random.below(random.chance(0.3) ? 8 : 3000));
      for (char& byte : record) byte = static_cast<char>(random.bits());
      const bool has_none = random.chance(0.1);
      if (has_none) record.replace(12, 4, 4, '\0');
      expected.push_back(has_none ? 0 : mdf_checksum(record));
    }
    CHECK(mdf_checksums(std::vector<std::string_view>(records.begin(), records.end())) == expected);
  }
}

TEST_CASE("the events and problems of a long MDF keep their order", "[lhcb][files]") {
  const Scratch scratch;
  std::string bytes;
  std::vector<std::string> places;
  const auto is_damaged = [](std::uint32_t i) { return i % 97 == 50; };
  for (std::uint32_t i = 0; i < 1500; ++i) {
    std::string record = encode_mdf_record({{i}, {0, 1}, {3}, {4}}, {1, i}, i % 3 == 0);
    if (is_damaged(i)) {
      record[i % 2 == 0 ? 4 : record.size() - 1] ^= 1;  // the framing sees the first kind, and the pool the second
      places.push_back("record " + std::to_string(i) + " at byte " + std::to_string(bytes.size()) + ": ");
    }
    bytes += record;
  }
  const Reading reading(scratch.write("a.mdf", GENERATE(false, true) ? common::test::gzipped(bytes) : bytes));
  REQUIRE(reading.events.size() == 1500);
  for (std::uint32_t i = 0; i < 1500; ++i) {
    REQUIRE((is_damaged(i) ? reading.events[i].damaged : holds(reading.events[i], RawEvent{{i}, {0, 1}, {3}, {4}})));
  }
  CHECK(std::ranges::equal(reading.problems, places,
                           [](const auto& problem, const auto& place) { return problem.cause.starts_with(place); }));
}

TEST_CASE("a body is read from several blocks of each method, and their damage is named", "[lhcb][files]") {
  const Scratch scratch;
  const auto kind = GENERATE(std::pair("ZL", "zlib"), std::pair("ZS", "Zstandard"), std::pair("XZ", "LZMA"));
  const RawEvent event = small_event(0).raw;
  const std::string body = encode_banks(event, {});
  const std::string blocks = root_block(kind.first, body.substr(0, 999)) + root_block(kind.first, body.substr(999));
  const auto read = [&](const std::string& stored) {
    return Reading(scratch.write("a.mdf", frame_mdf_record(stored, 1, 1)));
  };
  CHECK(holds(read(blocks).events.at(0), event));

  for (const std::size_t at : {6, 9}) {  // the plain size, and the stream's first byte
    std::string damaged = blocks;
    damaged[at] ^= 1;
    CHECK_THAT(read(damaged).only(Kind::damaged_event),
               ContainsSubstring(std::string(kind.second) + " stream is damaged"));
  }
  CHECK_THAT(read(blocks.substr(0, blocks.size() - 1)).only(Kind::damaged_event), ContainsSubstring("disagrees"));
  const std::string zeros = root_block(kind.first, std::string(9 * common::mebibyte, '\0'));
  CHECK_THAT(read(zeros + zeros).only(Kind::damaged_event), ContainsSubstring("limit of 16 MiB"));
}

TEST_CASE("Retina banks are taken, with the record's truth, unless super-pixels are preferred", "[lhcb][files]") {
  const Scratch scratch;
  const SimulatedEvent event = small_event(1);
  const RawEvent retina =
      simulate_event({.pile_up = 1, .bank_version = 4, .retina = true}, built_in_geometry(), 7, 1).raw;
  const std::string pixels = encode_banks(event.raw, {}), clusters = encode_banks(retina, {});
  const std::string truth = truth_banks(event.raw_truth, static_cast<std::uint8_t>(GENERATE(1, 2)));
  const auto read = [&](const std::string& body, Prefer prefer) {
    Event found;
    read_event_file(
        scratch.write("a.mdf", frame_mdf_record(body, 1)), [&](Event&& own) { found = std::move(own); },
        [](const common::Problem& problem) { FAIL(problem.cause); }, prefer);
    own_banks(found.data);
    return found;
  };
  const Event both = read(pixels + truth + clusters, Prefer::retina);
  CHECK((holds(both, retina) && both.truth == event.raw_truth));
  const Event preferred = read(pixels + truth + clusters, Prefer::super_pixels);
  CHECK((holds(preferred, event.raw) && !preferred.truth));
  CHECK(holds(read(clusters, Prefer::super_pixels), retina));
  CHECK(read(pixels + truth, Prefer::retina).truth == event.raw_truth);
}

TEST_CASE("truth in a record that cannot be read costs only the score", "[lhcb][files]") {
  const Scratch scratch;
  const SimulatedEvent event = small_event(1);
  const auto fault = GENERATE_REF(std::pair(truth_banks(event.raw_truth, 3), "version 3 are not supported"),
                                  std::pair(encode_bank(32, 2, 0, packed(~0U, 1U)), "its true particles: at byte 8"));
  const Reading reading(scratch.write("a.mdf", frame_mdf_record(encode_banks(event.raw, {}) + fault.first, 1)));
  CHECK_THAT(reading.only(Kind::damaged_truth), ContainsSubstring("record 0") && ContainsSubstring(fault.second));
  CHECK((holds(reading.events.at(0), event.raw) && !reading.events[0].truth));
}

TEST_CASE("each crossing of a time-alignment record is an event, and is lost alone", "[lhcb][files]") {
  const Scratch scratch;
  const RawEvent first = small_event(0).raw, last = small_event(1).raw;
  const std::string status = GENERATE(std::string(), encode_bank(17, 0, 0, "fine"));
  std::string body = crossings_body({encode_banks(first, {5, 1}), "no banks", encode_banks(last, {5, 3})});
  const auto read = [&] { return Reading(scratch.write("a.mdf", frame_mdf_record(status + body, 5))); };
  const Reading reading = read();
  REQUIRE(reading.events.size() == 3);
  CHECK((holds(reading.events[0], first) && reading.events[1].damaged && holds(reading.events[2], last)));
  CHECK(reading.events[2].id.value_or(EventId{}).event == 3);
  CHECK_THAT(reading.only(Kind::damaged_event), ContainsSubstring("crossing 0: no bank header"));

  body.replace(GENERATE(24, 28), 4, packed(-4));  // that crossing's offset or size
  CHECK_THAT(read().only(Kind::damaged_event), ContainsSubstring("crossing 0: its banks do not fit"));
  body = crossings_body(std::vector<std::string>(max_crossings_per_record + 1));
  CHECK_THAT(read().only(Kind::damaged_event), ContainsSubstring("1 to 256 crossings"));
}

TEST_CASE("the geometry of 2019 is read, with or without its mask", "[lhcb][files]") {
  const Scratch scratch;
  std::string bytes = counted_geometry(built_in_geometry()) + std::string(GENERATE(0, 4, 8), '\0');
  CHECK((encode_geometry(read_geometry(scratch.write("g", bytes))) == encode_geometry(built_in_geometry())));
  bytes[6376] = 100;
  CHECK_THROWS_WITH(read_geometry(scratch.write("g", bytes)),
                    ContainsSubstring("at byte 6376: a VELO geometry has 208 sensors"));
}
