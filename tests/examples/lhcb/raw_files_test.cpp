// SPDX-License-Identifier: Apache-2.0
#include <cstring>

#include "common/scratch.hpp"
#include "lhcb/samples.hpp"
#include "support/catch.hpp"
#include "support/formats/lhcb/bank_file.hpp"
#include "support/formats/lhcb/mdf_file.hpp"
#include "support/formats/lhcb/truth_files.hpp"
#include "support/io/bytes.hpp"
#include "support/toys/random.hpp"

using namespace lhcb;
using namespace lhcb::test;
using Catch::Matchers::ContainsSubstring;
using common::test::gzipped;
using common::test::Scratch;
using Kind = common::Problem::Kind;

namespace {

constexpr std::size_t mdf_checksum_at = 12;
constexpr std::size_t mdf_body_at = 48;

void set_word(std::string& bytes, std::size_t at, std::uint32_t word) { std::memcpy(&bytes[at], &word, sizeof(word)); }

void flip_bit(std::string& bytes, std::size_t bit) { bytes[bit / 8] ^= static_cast<char>(1U << bit % 8); }

RawEvent random_banks(common::Random& random, bool any_version) {
  RawEvent event;
  for (auto banks = 1 + random.below(30); banks > 0; --banks) {
    for (auto words = random.below(5); words > 0; --words) {
      event.words.push_back(static_cast<std::uint32_t>(random.bits()));
    }
    event.bank_offsets.push_back(static_cast<std::uint32_t>(event.words.size()));
    event.sources.push_back(static_cast<std::uint16_t>(random.bits()));
    event.versions.push_back(any_version ? static_cast<std::uint8_t>(random.bits()) : 2);
  }
  return event;
}

struct ThreeRecords {
  std::vector<RawEvent> events;
  std::vector<std::string> records;

  explicit ThreeRecords(bool compress) {
    for (std::uint32_t i = 0; i < 3; ++i) {
      events.push_back(small_event(i).raw);
      records.push_back(encode_mdf_record(events[i], {1, i}, compress));
    }
  }

  [[nodiscard]] std::string with_middle(const std::string& middle) const { return records[0] + middle + records[2]; }

  [[nodiscard]] bool only_middle_is_lost(const Reading& reading) const {
    return reading.events.size() == 3 && holds(reading.events[0], events[0]) && reading.events[1].damaged &&
           holds(reading.events[2], events[2]);
  }
};

}  // namespace

TEST_CASE("any banks survive .bin and MDF unchanged, whatever the file is called", "[lhcb][files]") {
  const Scratch scratch;
  common::Random random(4);
  for (int trial = 0; trial < 120; ++trial) {
    const bool is_mdf = trial % 3 > 0;
    const RawEvent event = random_banks(random, is_mdf);
    const std::string bytes = is_mdf ? encode_mdf_record(event, {}, trial % 3 == 1) : encode_bank_file(event);
    const std::string name = random.chance(0.5) ? "event" : is_mdf ? "event.MDF" : "event.bin.gz";
    const auto events = read_events(scratch.write(name, random.chance(0.5) ? gzipped(bytes) : bytes));
    REQUIRE(events.size() == 1);
    REQUIRE(holds(events[0], event));
  }
}

TEST_CASE("damaged framing of a .bin keeps its event, flagged", "[lhcb][files]") {
  const Scratch scratch;
  const RawEvent event = small_event(0).raw;
  std::string bytes = encode_bank_file(event);
  Kind kind = Kind::damaged_event;
  std::string cause;
  SECTION("offsets") {
    set_word(bytes, 40, 1);
    cause = "at byte 40";
  }
  SECTION("count") {
    set_word(bytes, 0, 0xFFFFFFFF);
    cause = "limit of 4096";
  }
  SECTION("extra bytes") {
    bytes += "1234";
    cause = "4 bytes follow";
  }
  SECTION("truncated") {
    bytes.resize(GENERATE(4, 100, 1000));
    kind = Kind::unreadable;
    cause = "the file ends";
  }
  const Reading reading(scratch.write("event.bin", bytes));
  CHECK_THAT(reading.only(kind), ContainsSubstring(cause));
  REQUIRE(reading.events.size() == 1);
  CHECK(reading.events[0].damaged);
}

TEST_CASE("a source beyond 16 bits does not wrap to a valid one", "[lhcb][files]") {
  std::string bytes = encode_bank_file(small_event(0).raw);
  set_word(bytes, 4 * (sensor_count + 2), 0x10000);
  CHECK(decode_bank_file(bytes).sources[0] == 0xFFFF);
}

TEST_CASE("a file of another kind gives no event", "[lhcb][files]") {
  const Scratch scratch;
  const std::string name = GENERATE("a.bin", "a.mdf", "a.json", "a.txt");
  for (const std::string& bytes : {std::string(), std::string("This is not an event, nor anything like one.\n"),
                                   std::string(1000, '\0'), encode_geometry(built_in_geometry())}) {
    CAPTURE(name, bytes.size());
    const Reading reading(scratch.write(name, bytes));
    CHECK(reading.events.empty());
    REQUIRE(reading.problems.size() == 1);
    CHECK(reading.problems[0].kind == Kind::unreadable);
    CHECK(reading.problems[0].file == scratch / name);
  }
}

TEST_CASE("a flipped bit in an MDF record costs that event alone", "[lhcb][files]") {
  const Scratch scratch;
  const ThreeRecords file(GENERATE(false, true));
  common::Random random(5);
  for (std::size_t trial = 0; trial < 8 * mdf_header_bytes + 100; ++trial) {
    std::string middle = file.records[1];
    const std::size_t bit = trial < 8 * mdf_header_bytes ? trial : random.below(8 * middle.size());
    flip_bit(middle, bit);
    CAPTURE(bit);
    const Reading reading(scratch.write("a.mdf", file.with_middle(middle)));
    REQUIRE(file.only_middle_is_lost(reading));
    REQUIRE_THAT(reading.only(Kind::damaged_event), ContainsSubstring("record 1 at byte"));
  }
}

TEST_CASE("an MDF is picked up again after lost bytes", "[lhcb][files]") {
  const Scratch scratch;
  const ThreeRecords file(true);
  const std::string& middle = file.records[1];
  for (const std::string& remains : {middle.substr(0, 3), middle.substr(0, 100), middle.substr(100),
                                     middle.substr(0, middle.size() - 1), std::string(middle.size(), '\0')}) {
    CAPTURE(remains.size());
    const Reading reading(scratch.write("a.mdf", file.with_middle(remains)));
    CHECK(file.only_middle_is_lost(reading));
    CHECK_THAT(reading.only(Kind::unreadable), ContainsSubstring("reading goes on"));
  }
}

TEST_CASE("a truncated MDF keeps its whole records and flags the cut one", "[lhcb][files]") {
  const Scratch scratch;
  const ThreeRecords file(true);
  for (std::size_t kept = 1; kept < file.records[1].size(); kept += kept < 60 ? 1 : 97) {
    CAPTURE(kept);
    const Reading reading(scratch.write("a.mdf", file.records[0] + file.records[1].substr(0, kept)));
    REQUIRE(reading.events.size() == 2);
    REQUIRE(holds(reading.events[0], file.events[0]));
    REQUIRE(reading.events[1].damaged);
    REQUIRE_THAT(reading.only(Kind::unreadable), ContainsSubstring("no record follows"));
  }
}

TEST_CASE("without a checksum, damage inside an MDF record is still noticed", "[lhcb][files]") {
  const Scratch scratch;
  const bool compress = GENERATE(false, true);
  const ThreeRecords file(compress);
  std::string middle = file.records[1];
  set_word(middle, mdf_checksum_at, 0);
  CHECK(holds(read_events(scratch.write("a.mdf", middle)).at(0), file.events[1]));

  flip_bit(middle, 8 * (compress ? middle.size() / 2 : mdf_body_at));
  const Reading reading(scratch.write("a.mdf", file.with_middle(middle)));
  CHECK(file.only_middle_is_lost(reading));
  CHECK_THAT(reading.only(Kind::damaged_event), ContainsSubstring(compress ? "zlib" : "no bank header"));
}

TEST_CASE("what an MDF may not hold is refused by name", "[lhcb][files]") {
  const Scratch scratch;
  std::string record = encode_mdf_record(small_event(0).raw, {}, true);
  Kind kind = Kind::unreadable;
  std::string cause;
  SECTION("LZ4") {
    record.replace(mdf_body_at, 2, "L4");
    set_word(record, mdf_checksum_at, mdf_checksum(record));
    cause = "LZ4 compression is not supported";
  }
  SECTION("an older header") {
    record[17] = 0x27;
    set_word(record, mdf_checksum_at, mdf_checksum(record));
    cause = "the header has version 2";
  }
  SECTION("a false size") {
    for (const std::size_t at : {0, 4, 8}) {
      set_word(record, at, 0x7FFFFFFF);
    }
    cause = "limit of 16 MiB";
  }
  SECTION("no VELO data") {
    record = encode_mdf_record({}, {}, false);
    kind = Kind::damaged_event;
    cause = "no VP bank";
  }
  CHECK_THAT(Reading(scratch.write("a.mdf", record)).only(kind), ContainsSubstring(cause));
}

TEST_CASE("an event number has 64 bits, in either version of ODIN", "[lhcb][files]") {
  constexpr std::uint64_t number = 0x3'0000'0007;
  std::string record = encode_mdf_record(small_event(1).raw, {5, number}, false);
  const Scratch scratch;
  const auto number_read = [&] {
    return read_events(scratch.write("a.mdf", record)).at(0).id.value_or(EventId{}).event;
  };
  CHECK(number_read() == number);

  constexpr std::size_t odin_version_at = mdf_body_at + 5, odin_words_at = mdf_body_at + 8;
  record[odin_version_at] = 7;
  set_word(record, odin_words_at + 32, 9);
  set_word(record, odin_words_at + 36, 2);
  set_word(record, mdf_checksum_at, mdf_checksum(record));
  CHECK(number_read() == 0x2'0000'0009);
}

TEST_CASE("truth is matched by name, and its damage costs only the score", "[lhcb][files]") {
  const Scratch scratch;
  const SimulatedEvent event = small_event(1);
  const std::string particles = encode_particles(event.raw_truth);
  const auto input = GENERATE(true, false) ? scratch.write("VP/5_12.bin.gz", gzipped(encode_bank_file(event.raw)))
                                           : scratch.write("a.mdf", encode_mdf_record(event.raw, {5, 12}, true));
  CHECK_FALSE(read_events(input).at(0).truth);

  scratch.write("MC_tracks/5_12.bin", particles);
  scratch.write("MC_PVs/5_12.bin.gz", gzipped(encode_vertices(event.raw_truth)));
  CHECK(read_events(input).at(0).truth == event.raw_truth);

  scratch.write("MC_tracks/5_12.bin", particles.substr(0, particles.size() - 1));
  const Reading reading(scratch.path());
  CHECK_THAT(reading.only(Kind::damaged_truth), ContainsSubstring("at byte"));
  REQUIRE(reading.events.size() == 1);
  CHECK(holds(reading.events[0], event.raw));
  CHECK_FALSE(reading.events[0].truth);
}

TEST_CASE("a geometry is read back, ignoring its padding", "[lhcb][files]") {
  const Scratch scratch;
  constexpr std::uint32_t not_a_number = 0x7FC00000;
  const Geometry geometry = built_in_geometry();
  std::string bytes = encode_geometry(geometry);
  set_word(bytes, bytes.size() - 4, not_a_number);
  const Geometry read = read_geometry(scratch.write("g", bytes));
  CHECK(read.column_centre == geometry.column_centre);
  CHECK(read.column_pitch == geometry.column_pitch);
  CHECK(read.placement == geometry.placement);

  CHECK_THROWS_WITH(read_geometry(scratch.write("g", bytes + "x")), ContainsSubstring("19457 bytes"));
  set_word(bytes, bytes.size() - 20, not_a_number);
  CHECK_THROWS_WITH(read_geometry(scratch.write("g", bytes)), ContainsSubstring("sensor 207"));
}
