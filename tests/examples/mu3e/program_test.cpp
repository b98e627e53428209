// SPDX-License-Identifier: Apache-2.0
// reko-mu3e as a user starts it.
#include "common/program.hpp"

#include <algorithm>
#include <utility>

#include "support/formats/mu3e/chunk_file.hpp"
#include "support/toys/mu3e/simulation.hpp"

namespace mu3e::test {
namespace {

using Catch::Matchers::ContainsSubstring;
using Catch::Matchers::StartsWith;
using common::read_whole_file;
using common::test::Lines;
using common::test::lines_of;
using common::test::Outcome;
using common::test::report_in;
using common::test::Scratch;

Outcome reko_mu3e(const Scratch& scratch, const std::string& arguments) {
  return common::test::start("reko-mu3e", scratch, arguments);
}

/// The rows after the header, cut to `count` columns from `first` on.
Lines columns(const std::filesystem::path& table, std::size_t first, std::size_t count) {
  Lines rows = lines_of(table);
  rows.erase(rows.begin());
  for (std::string& row : rows) {
    std::istringstream fields(std::exchange(row, {}));
    std::string field;
    for (std::size_t i = 0; i < first + count && std::getline(fields, field, ','); ++i) {
      if (i >= first) row += (i > first ? "," : "") + field;
    }
  }
  return rows;
}

TEST_CASE("reko-mu3e counts frames, decides alike in either form, and reads its kept frames again", "[mu3e][program]") {
  const Scratch scratch;
  const std::string simulate = "simulate --events 700 --seed 3 --signal 0.3 --output in";
  REQUIRE(reko_mu3e(scratch, simulate).code == 0);
  const Outcome run = reko_mu3e(scratch, "run in --output binary");
  CHECK((run.code == 0 && run.err.empty()));
  CHECK_THAT(run.out, ContainsSubstring("with a reconstructible signal") && ContainsSubstring("with no signal"));
  const nlohmann::json report = report_in(scratch / "binary");
  CHECK(report.at("events") == 700);
  CHECK(report.at("stages").at(0).at("events") == 700);
  CHECK(report.at("tracks") == lines_of(scratch / "binary/tracks.csv").size() - 1);
  CHECK(report.at("truth").at("signal").at("kept").get<double>() > 0.85);
  CHECK(report.at("truth").at("ordinary").at("kept").get<double>() < 0.03);
  CHECK(report.at("truth").at("particles").at("efficiency").get<double>() > 0.95);

  REQUIRE(reko_mu3e(scratch, simulate + " --format csv").code == 0);
  CHECK(reko_mu3e(scratch, "run in --output table --batch 90 --streams 2").code == 0);
  for (const char* name : {"frames.csv", "tracks.csv", "track_hits.csv", "kept.chunks"}) {
    CHECK((read_whole_file(scratch / "table" / name) == read_whole_file(scratch / "binary" / name)));
  }
  CHECK(report_in(scratch / "table").at("truth") == report.at("truth"));
  CHECK(report_in(scratch / "table").at("stages").at(0).at("events") == 90);

  const Outcome again = reko_mu3e(scratch, "run binary --output again");
  CHECK((again.code == 0 && again.err.empty()));
  Lines kept = columns(scratch / "binary/frames.csv", 1, 12);
  std::erase_if(kept, [](const std::string& row) { return row.starts_with("0,none,"); });
  CHECK(report.at("kept_frames") == kept.size());
  CHECK((columns(scratch / "again/frames.csv", 1, 12) == kept));
  CHECK((read_whole_file(scratch / "again/kept.chunks") == read_whole_file(scratch / "binary/kept.chunks")));
}

TEST_CASE("reko-mu3e flags and keeps bad frames, and numbers hits by their rows", "[mu3e][program]") {
  const Scratch scratch;
  scratch.write("in/1.csv", "frame,layer,x,y,z\n40,3,68.5,50.5,35\n40,0,23.75,0,1\n40,2,64.5,32.5,26\n40,1,30,1.5,4\n");
  scratch.write("in/2.csv.gz", common::test::gzipped("frame,layer,x,y,z\n8,0,nan,0,1\n8,1,30,0,1\n9,,,,\n"));
  const Outcome wild = reko_mu3e(scratch, "run in");
  CHECK(wild.code == 1);
  CHECK_THAT(wild.err, ContainsSubstring("2.csv.gz: line 2: x is nan"));

  scratch.write("in/3.csv", "frame,layer,x,y,z\n5,4,1,1,1\n5,0,23,0,1\n");
  for (int pass = 0; pass < 2; ++pass) {  // the second passes over the first's kept frames
    const Outcome run = reko_mu3e(scratch, "run in --output in/out");
    CHECK(run.code == 1);
    CHECK_THAT(run.err, ContainsSubstring("3.csv: line 2: layer is '4'"));
    CHECK(lines_of(scratch / "in/out/events.csv") == Lines{"event,source,status,input_frame,hits", "0,in/1.csv,ok,40,4",
                                                           "1,in/2.csv.gz,bad_input,8,2", "2,in/2.csv.gz,ok,9,0",
                                                           "3,in/3.csv,bad_input,5,1"});
  }
  CHECK(columns(scratch / "in/out/frames.csv", 0, 4) ==
        Lines{"0,0,none,40", "1,1,not_finite,8", "2,0,none,9", "3,1,bad_input,5"});
  CHECK(lines_of(scratch / "in/out/track_hits.csv") == Lines{"event,track,hit", "0,0,1", "0,0,3", "0,0,2", "0,0,0"});
  CHECK_THAT(lines_of(scratch / "in/out/tracks.csv").at(0), StartsWith("event,track,chi2,ndf,"));
  CHECK(columns(scratch / "in/out/tracks.csv", 3, 4) == Lines{"3,23.75,0,1"});
  CHECK(columns(scratch / "in/out/tracks.csv", 11, 1) == Lines{"1"});

  CHECK(reko_mu3e(scratch, "run in/out --output in/out").code == 2);
  CHECK(reko_mu3e(scratch, "run in/1.csv in/out/kept.chunks --output in/out").code == 2);
  const Outcome again = reko_mu3e(scratch, "run in/out --output again");
  CHECK(again.code == 1);
  CHECK_THAT(again.err, ContainsSubstring("frame 8 is kept") && ContainsSubstring("frame 5 is kept"));
  CHECK(columns(scratch / "again/frames.csv", 1, 4) == Lines{"1,not_finite,8,2", "1,bad_input,5,1"});

  CHECK(reko_mu3e(scratch, "run in/1.csv --output none --set tracks=false").code == 0);
  CHECK(lines_of(scratch / "none/tracks.csv").size() == 1);
  CHECK(reko_mu3e(scratch, "run none").code == 0);
}

TEST_CASE("reko-mu3e names broken chunks, and does the others", "[mu3e][program]") {
  const Scratch scratch;
  const std::vector<std::uint32_t> valid =
      simulate_chunks({.rate = 0, .noise = 5}, 1, 0, 2, 128).chunks.at(0).words.own();
  std::vector<std::uint32_t> falling = valid, beyond = valid;
  falling[120] = 0;
  beyond[118] = 0xFFFFFFFF;
  const auto record = [](const std::vector<std::uint32_t>& words, std::uint64_t first) {
    return encode_chunk(words, std::array{first, first + 1}, false);
  };
  scratch.write("a.chunks", record(falling, 0) + record(beyond, 2) + record(valid, 4) + record(valid, 6).substr(0, 99));
  const Outcome run = reko_mu3e(scratch, "run a.chunks --output out");
  CHECK(run.code == 1);
  CHECK_THAT(run.err, ContainsSubstring("a.chunks: chunk 0, at byte 0: the offsets of layer 1 of its frame 1 fall") &&
                          ContainsSubstring("chunk 1, at byte 560: the offsets of layer 3 of its frame 1 pass") &&
                          ContainsSubstring("chunk 3, at byte 1680: the file ends"));
  CHECK(columns(scratch / "out/events.csv", 2, 2) ==
        Lines{"bad_input,0", "bad_input,1", "bad_input,2", "bad_input,3", "ok,4", "ok,5", "bad_input,", "bad_input,"});
  CHECK(std::ranges::count(columns(scratch / "out/frames.csv", 1, 2), "0,broken_chunk") == 6);
  CHECK(report_in(scratch / "out").at("frames_in_broken_chunks") == 6);

  std::string flipped = record(valid, 2);
  flipped[50] ^= 1;
  const std::uint64_t high = (std::uint64_t{1} << 62U) + 7;
  scratch.write("b.chunks", record(falling, 0) + flipped + encode_chunk(valid, std::array{high, high + 1}, true));
  CHECK(reko_mu3e(scratch, "run b.chunks --output out").code == 1);
  CHECK(report_in(scratch / "out").at("damaged_events_count") == 2);
  CHECK(columns(scratch / "out/events.csv", 2, 2) == Lines{"bad_input,0", "bad_input,1", "bad_input,", "bad_input,",
                                                           "ok,4611686018427387911", "ok,4611686018427387912"});
}

TEST_CASE("reko-mu3e stops at a wrong unit or field, and leaves earlier results", "[mu3e][program]") {
  const Scratch scratch;
  REQUIRE(reko_mu3e(scratch, "simulate --events 100 --format csv --output in").code == 0);
  REQUIRE(reko_mu3e(scratch, "run in --output out").code == 0);
  const std::string before = read_whole_file(scratch / "out/report.json");
  const std::string in_cm = "100,0,2.375,0,0.1,1\n100,1,3,0.15,0.4,1\n100,2,6.45,3.25,2.6,1\n";
  scratch.write("cm.csv", "frame,layer,x,y,z,format_version\n" + in_cm);
  for (const auto& [arguments, cause] : {std::pair{"cm.csv", "cm.csv: the hits seem to be in cm"},
                                         {"--set bz=1", "--set bz=-1"},
                                         {"--set bz=1 --set tracks=false --batch 3 --streams 2", "--set bz=-1"}}) {
    const Outcome run = reko_mu3e(scratch, std::string("run --output out in ") + arguments);
    CHECK(run.code == 1);
    CHECK_THAT(run.err, ContainsSubstring(cause));
    CHECK(read_whole_file(scratch / "out/report.json") == before);
  }

  CHECK(reko_mu3e(scratch, "run in --set bz=1 --set check_field=false").code == 0);
  scratch.write("none.csv", "frame,layer,x,y,z\n");
  CHECK_THAT(reko_mu3e(scratch, "run in none.csv").err, ContainsSubstring("none.csv: line 2: the table has no rows"));

  scratch.write("late.csv", read_whole_file(scratch / "in/hits.csv") + in_cm + "100,2,6.45,3.25,2.6,1\n");
  CHECK(reko_mu3e(scratch, "run late.csv --output out").code == 1);
  CHECK(lines_of(scratch / "out/frames.csv").back() == "100,1,misplaced_hits,100,4,0,0,,,,,,,1,0,0");
  CHECK(report_in(scratch / "out").at("flagged_events") == 1);
}

TEST_CASE("reko-mu3e reads an earlier run's kept frames only where they are the input", "[mu3e][program]") {
  const Scratch scratch;
  const auto frames_of = [&](const std::string& inputs, const std::string& output) {
    REQUIRE(reko_mu3e(scratch, "run " + inputs + " --output " + output).code == 0);
    return report_in(scratch / output).at("events").get<int>();
  };
  for (const std::string format : {"binary", "csv"}) {
    std::filesystem::remove_all(scratch / "D");
    REQUIRE(reko_mu3e(scratch, "simulate --events 30 --signal 1 --output D --format " + format).code == 0);
    CHECK(frames_of("D", "D/r1") == 30);
    const int kept = report_in(scratch / "D/r1").at("kept_frames");
    REQUIRE(kept > 0);
    CHECK(frames_of("D", "D/r2") == 30);
    for (const char* output : {"D/r1/again", "D/r1/again", "D/r2"}) CHECK(frames_of("D/r1/", output) == kept);
    CHECK(frames_of("D D/r1 D/r2/kept.chunks", "out") == 30 + 2 * kept);
    CHECK(frames_of("D", "D") == 30);
    CHECK(frames_of("./D", "D/r2") == 30);
  }
}

TEST_CASE("reko-mu3e refuses a wrong command line, and writes nothing", "[mu3e][program]") {
  const Scratch scratch;
  for (const char* option : {"--rate -1", "--rate 1e13", "--signal 2", "--tails nan", "--noise 1e9", "--format root"}) {
    CHECK(reko_mu3e(scratch, std::string("simulate --events 1 --output out ") + option).code == 2);
  }
  CHECK(reko_mu3e(scratch, "run a.csv --output out --set bz=0").code == 2);
  CHECK(!std::filesystem::exists(scratch / "out"));
}

}  // namespace
}  // namespace mu3e::test
