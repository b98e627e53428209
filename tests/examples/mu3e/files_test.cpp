// SPDX-License-Identifier: Apache-2.0
// Tables of hits, files of chunks and truth, whole and damaged.
#include <cmath>
#include <string>
#include <vector>

#include "common/scratch.hpp"
#include "support/catch.hpp"
#include "support/formats/mu3e/chunk_file.hpp"
#include "support/formats/mu3e/reader.hpp"
#include "support/formats/mu3e/truth_file.hpp"
#include "support/io/bytes.hpp"
#include "support/io/checksum.hpp"
#include "support/io/input_file.hpp"
#include "support/toys/mu3e/simulation_files.hpp"
#include "support/toys/random.hpp"

namespace mu3e::test {
namespace {

using Catch::Matchers::ContainsSubstring;
using common::number_text;
using common::test::gzipped;
using common::test::Scratch;
using Rows = std::vector<std::uint32_t>;

struct Reading {
  std::vector<InputChunk> chunks;
  std::vector<InputFrame> frames;
  std::vector<Frame> hits;
  std::string listing;  // of each frame "number(layer:x,y,z ...)", with "!" after an incomplete one's number
  std::string errors, warnings;
};

Reading read(const std::filesystem::path& file, std::size_t most_frames = 100'000) {
  Reading reading;
  const ChunkSink keep = [&](InputChunk&& chunk) {
    for (std::size_t i = 0; i < chunk.frames.size(); ++i) {
      const InputFrame& frame = reading.frames.emplace_back(chunk.frames[i]);
      ValidChunk(chunk.data.words).copy(i, reading.hits.emplace_back());
      reading.listing += number_text(frame.number) + (frame.is_incomplete ? "!(" : "(");
      for (std::size_t layer = 0; layer < reko::frame_layers; ++layer) {
        for (const auto [x, y, z] : reading.hits.back().layers[layer]) {
          reading.listing +=
              number_text(layer) + ":" + number_text(x) + "," + number_text(y) + "," + number_text(z) + " ";
        }
      }
      reading.listing += ")";
    }
    reading.chunks.push_back(std::move(chunk));
  };
  Reader reader(most_frames);
  try {
    reader.read(file, keep, [&](const common::Problem& problem) {
      (problem.kind == common::Problem::Kind::unreadable ? reading.errors : reading.warnings) += problem.cause + "\n";
    });
  } catch (const common::FormatError& error) {
    reading.errors += error.what();
  } catch (const common::InputError& error) {
    reading.errors += error.cause();
  }
  reader.flush(keep);
  return reading;
}

Reading read_table(const std::string& rows) { return read(Scratch().write("a.csv", "frame,layer,x,y,z\n" + rows)); }

TEST_CASE("a table of Mu3e hits is read as people save it, in any order within a frame", "[mu3e][files]") {
  const Scratch scratch;
  const std::string plain = "frame,layer,x,y,z\n7,3,1.5,2,3\n7,0,4,5,6\n7,3,7,8,9\n2,,,,\n9,1,0,0,-1\n";
  for (const std::string& text :
       {plain, gzipped(plain),
        std::string("\xEF\xBB\xBFRun 5\r\n\r\nZ;Frame;id;X;Y;Layer\r\n3;7;a;1,5;2;3\r\n6;7,0;b;4;5;\"0\"\r\n"
                    ";;;;;\r\n9; 7 ;c;+7;8e0;3\r\n;2;;;;\r\n-1;9;d;1e-60;0;1")}) {
    const Reading reading = read(scratch.write("a.csv", text), 2);
    CHECK(reading.errors + reading.warnings + reading.listing == "7(0:4,5,6 3:1.5,2,3 3:7,8,9 )2()9(1:0,0,-1 )");
    CHECK(reading.frames.at(0).rows == Rows{1, 0, 2});
    REQUIRE(reading.chunks.size() == 2);
    CHECK(reading.chunks[0].data.words.size() == 256);
  }
  CHECK_THAT(read(scratch.write("a.csv", "frame,x,y,z\n")).errors, ContainsSubstring("lacks the column layer"));
  CHECK_THAT(read(scratch.write("a.csv", "frame,layer,x,y,z,format_version\n0,0,1,1,1,2\n")).errors,
             ContainsSubstring("later release"));
  CHECK(read_table("").chunks.empty());
}

TEST_CASE("a row of units flags no Mu3e frame, and other units end the table", "[mu3e][files]") {
  for (const std::string units : {",,mm,mm,mm\n", "-,index,[mm],(MM),\n", "-,-,-,-,-\n"}) {
    const Reading reading = read_table(units + "4,0,1,2,3\n" + units + "5,0,1,2,3\n");
    CHECK(reading.errors + reading.listing == "4(0:1,2,3 )5(0:1,2,3 )");
  }
  for (const std::string unit : {"cm", "\xC2\xB5m", "dm"}) {
    const Reading reading = read_table(",,mm,mm," + unit + "\n4,0,1,2,3\n5,0,1,2,3\n");
    CHECK_THAT(reading.errors, ContainsSubstring("line 2: this row of units") && ContainsSubstring("m' for z"));
    CHECK(reading.listing.empty());
  }
}

TEST_CASE("Mu3e's truth follows frame numbers of 64 bits, which may leap", "[mu3e][files]") {
  const Scratch scratch;
  const std::vector<reko::ChunkHit> hit{{1, 2, 3}};
  std::string truth = encode_truth_header();
  for (const std::uint64_t number : {7ULL, (1ULL << 32U) + 7})
    truth += encode_truth(number, {hit, {}, {}, {}}, {{{.px = number == 7 ? 30.0F : 40.0F}}, {{0, 0}}});
  scratch.write("a.truth", truth);
  const Reading reading = read(scratch.write("a.csv", "frame,layer,x,y,z\n7,0,1,2,3\n4294967303,0,1,2,3\n"));
  CHECK(reading.warnings.empty());
  CHECK(reading.frames.at(1).truth.value().truth.particles.at(0).px == 40);
}

TEST_CASE("a Mu3e frame with a wrong row keeps its other rows", "[mu3e][files]") {
  for (const std::string row : {"4,4,1,1,1", "4,-1,1,1,1", "4,0,one,1,1", "4,0,1,,1", "4,0,1,1", "4,0,1,1,1,1"}) {
    const Reading reading = read_table("4,1,1,1,1\n" + row + "\n4,0,2,2,2\n5,0,3,3,3\n");
    CHECK_THAT(reading.errors, ContainsSubstring("line 3: ") && ContainsSubstring("frame 4 is kept without this row"));
    CHECK(reading.listing == "4!(0:2,2,2 1:1,1,1 )5(0:3,3,3 )");
    CHECK(reading.frames.at(0).rows == Rows{2, 0});
    CHECK((reading.frames.at(0).unreadable_rows == 1 && reading.frames.at(1).unreadable_rows == 0));
  }
  CHECK(read_table("4,0,1,1,1\n?,0,1,1,1\n5,0,2,2,2\n6,,,,\n").listing == "4!(0:1,1,1 )5!(0:2,2,2 )6()");

  const Reading wild = read_table("1,0,NaN,1,-inf\n2,0,1,1e60,1\n3,0,1,1,2e6\n4,0,1,1,1\n");
  CHECK(wild.errors + wild.listing == "1(0:nan,1,-inf )2(0:1,inf,1 )3(0:1,1,2e+06 )4(0:1,1,1 )");
  CHECK_THAT(wild.warnings, ContainsSubstring("line 2: x is nan") && ContainsSubstring("line 3: y is inf") &&
                                ContainsSubstring("line 4: z") && !ContainsSubstring("line 5"));
  CHECK((wild.frames.at(2).has_wild_value && !wild.frames.at(3).has_wild_value));
}

TEST_CASE("a Mu3e frame whose rows lie apart is noticed, however long the table", "[mu3e][files]") {
  CHECK(read_table("4,,,,\n5,,,,\n3,,,,\n5,0,1,1,1\n6,,,,\n").listing == "4()5()3()5!(0:1,1,1 )6()");
  std::string rows;
  for (int frame = 0; frame < 40'000; frame += 2) rows += number_text(frame) + ",,,,\n";
  const Reading reading = read_table(rows + "10,,,,\n11,,,,\n39000,,,,\n40000,,,,\n");
  CHECK_THAT(reading.errors, ContainsSubstring("frame 10 has earlier") && ContainsSubstring("frame 39000 may have"));
  CHECK(std::ranges::count(reading.listing, '!') == 2);
}

TEST_CASE("a Mu3e frame too large for a default chunk gets its own", "[mu3e][files]") {
  std::string rows = "0,0,1,1,1\n";
  for (int hit = 0; hit < 22'000; ++hit) rows += "1,2,1,1,1\n";
  const Reading reading = read_table(rows + "2,0,1,1,1\n");
  REQUIRE(reading.chunks.size() == 3);
  CHECK(reading.chunks[1].data.words.size() == 2 * default_chunk_words);
  CHECK(reading.chunks[2].data.words.size() == default_chunk_words);
  CHECK((reading.errors.empty() && reading.hits[1].layers[2].size() == 22'000));
}

TEST_CASE("a Mu3e simulation reads back alike in either form, with its truth", "[mu3e][files]") {
  const Scratch scratch;
  const SimulationConfig config{.rate = 3e7, .signal = 0.2, .noise = 0.1};
  write_simulation({1500, 3, scratch / "a"}, config, "binary");
  write_simulation({1500, 3, scratch / "b"}, config, "csv");
  const Reading binary = read(scratch / "a/hits.chunks"), table = read(scratch / "b/hits.csv");
  CHECK((binary.errors + binary.warnings + table.errors + table.warnings).empty());
  CHECK((binary.chunks.size() == 2 && binary.frames.size() == 1500 && binary.listing == table.listing));
  CHECK(common::test::contains(table.listing, "()"));
  for (const std::size_t index : {0, 1499}) {
    const SimulatedFrame frame = simulate_frame(config, 3, index);
    for (const Reading* reading : {&binary, &table}) {
      const StoredTruth stored = reading->frames.at(index).truth.value();
      CHECK((stored.truth == frame.truth && is_truth_of(stored, reading->hits[index].spans())));
      CHECK(!is_truth_of(stored, reading->hits[700].spans()));
    }
  }

  std::string bytes = common::read_whole_file(scratch / "a/hits.chunks");
  bytes[100] ^= 1;
  const Reading damaged = read(scratch.write("a/hits.chunks", gzipped(bytes)));
  CHECK((damaged.errors.empty() && damaged.warnings == "chunk 0, at byte 0: its checksum is wrong\n"));
  CHECK(damaged.chunks.at(0).event_count == binary.chunks[0].event_count);
  CHECK(damaged.frames.at(0).truth.has_value());
}

std::string one_frame_record(std::uint64_t number, bool is_last) {
  return encode_chunk(Rows{0x3F800000, 0, 0, 0, 1, 1, 1, 0, 0, 1}, {&number, 1}, is_last);
}

TEST_CASE("a file of chunks is checked against its header", "[mu3e][files]") {
  const Scratch scratch;
  const std::string first = one_frame_record(5, false), last = one_frame_record(6, true);
  const auto read_bytes = [&](const std::string& bytes) { return read(scratch.write("a.chunks", bytes)); };
  const Reading joined = read(scratch.write("any.name", first + last + last));
  CHECK(joined.errors + joined.listing == "5(1:1,0,0 )6(1:1,0,0 )6(1:1,0,0 )");
  CHECK_THAT(read_bytes(first).errors, ContainsSubstring("before its last chunk"));
  CHECK_THAT(read_bytes("").errors, ContainsSubstring("empty"));
  CHECK_THAT(read_bytes(gzipped(first + last).substr(0, 60)).errors, ContainsSubstring("gzip"));

  const auto with_header_field = [&](std::size_t field, std::uint32_t value) {
    std::string bytes = first.substr(0, 8 + 4 * field);
    common::append_value(bytes, value);
    bytes += first.substr(bytes.size(), 28 - bytes.size());
    common::append_value(bytes, common::checksum_of(bytes));
    return bytes + first.substr(bytes.size());
  };
  const std::vector<std::pair<std::string, std::string>> cases{
      {with_header_field(0, 2), "format version 2"},
      {with_header_field(1, 0xFFFFFFFF), "more than 2^24 words"},
      {with_header_field(1, 1), "no room"},
      {with_header_field(2, 0x40000000), "no room"},
      {encode_chunk(Rows{0, 0, 0, 0, 0, 2}, std::array<std::uint64_t, 1>{}, false), "frame count is 2"},
      {first.substr(0, 50), "checksum"},
      {"frame,layer,x,y,z\n", "does not start with"}};
  for (const auto& [record, cause] : cases) {
    const Reading reading = read_bytes(record + last);
    const bool is_whole = cause == "frame count is 2";  // so that its frames are flagged, and nothing else is lost
    CHECK_THAT(is_whole ? reading.warnings : reading.errors,
               ContainsSubstring("chunk 0, at byte 0: ") && ContainsSubstring(cause));
    CHECK(reading.listing == "6(1:1,0,0 )");
  }
}

TEST_CASE("the fault of a broken chunk is named", "[mu3e][files]") {
  CHECK(chunk_fault(Rows{0, 0}).empty());
  CHECK(chunk_fault(Rows{0, 0, 0, 1, 1, 1, 1, 0, 1}).empty());
  CHECK_THAT(chunk_fault(Rows{0, 0, 1, 1, 1, 1, 0, 1}), ContainsSubstring("pass the room"));
  CHECK_THAT(chunk_fault(Rows{0, 0, 0, 1, 0, 1, 1, 0, 1}), ContainsSubstring("layer 2 of its frame 0 fall"));
  CHECK_THAT(chunk_fault(Rows{0, 0, 0, 1, 1, 1, 1, 1, 1}), ContainsSubstring("first offset"));
  CHECK_THAT(chunk_fault(Rows{0, 0xFFFFFFFF}), ContainsSubstring("no room"));
}

TEST_CASE("no damage to Mu3e's binary files passes unnoticed, or changes what is delivered",
          "[mu3e][files][mutation]") {
  const Scratch scratch;
  write_simulation({4, 1, scratch.path()}, {.rate = 2e7}, "binary");
  const Reading intact = read(scratch / "hits.chunks");
  common::Random random(17);
  for (const std::string name : {"hits.truth", "hits.chunks"}) {
    const std::string original = common::read_whole_file(scratch / name);
    for (int trial = 0; trial < 200; ++trial) {
      std::string bytes = original;
      const std::size_t place = random.below(trial % 2 == 0 ? 40 : bytes.size());
      if (trial % 3 == 0) bytes[place] = static_cast<char>(bytes[place] ^ (1 << random.below(8)));
      if (trial % 3 == 1) bytes.resize(place);
      if (trial % 3 == 2) bytes.erase(place, 1 + random.below(8));
      scratch.write(name, bytes);
      const Reading reading = read(scratch / "hits.chunks");
      INFO(name << ", trial " << trial);
      const bool is_truth = name == "hits.truth";
      const bool is_flagged = is_truth || (trial % 3 == 0 && place >= 32);  // or else bytes or the header are lost
      REQUIRE((reading.errors.empty() == is_flagged && reading.warnings.empty() != is_flagged));
      REQUIRE(reading.listing == (is_truth ? intact.listing : ""));
      for (const InputFrame& frame : reading.frames) {
        REQUIRE((!frame.truth || frame.truth->truth == intact.frames.at(frame.number).truth->truth));
      }
    }
    scratch.write(name, original);
  }
}

}  // namespace
}  // namespace mu3e::test
