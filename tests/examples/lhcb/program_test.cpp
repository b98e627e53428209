// SPDX-License-Identifier: Apache-2.0
// reko-lhcb as a user starts it.

#include "common/program.hpp"

#include <algorithm>

#include "common/scratch.hpp"
#include "lhcb/allen_weights.hpp"
#include "lhcb/samples.hpp"
#include "nn/models.hpp"
#include "support/app/stream.hpp"
#include "support/catch.hpp"
#include "support/formats/lhcb/json_event.hpp"
#include "support/formats/lhcb/mdf_record.hpp"
#include "support/formats/lhcb/model.hpp"
#include "support/toys/lhcb/simulation_files.hpp"

using Catch::Matchers::ContainsSubstring;
using common::read_whole_file;
using common::test::Scratch;
using nlohmann::json;
namespace fs = std::filesystem;

namespace {

using common::test::Lines;
using common::test::lines_of;
using common::test::Outcome;
using common::test::report_in;

Outcome reko_lhcb(const Scratch& scratch, const std::string& arguments, const std::string& environment = "") {
  return common::test::start("reko-lhcb", scratch, arguments, environment);
}

bool same_tables(const fs::path& a, const fs::path& b) {
  return lines_of(a / "tracks.csv").size() > 10 && lines_of(a / "tracks.csv") == lines_of(b / "tracks.csv") &&
         lines_of(a / "track_hits.csv") == lines_of(b / "track_hits.csv") &&
         lines_of(a / "vertices.csv") == lines_of(b / "vertices.csv");
}

}  // namespace

TEST_CASE("simulate, then run: tables, report and summary", "[lhcb][program]") {
  const Scratch scratch;
  REQUIRE(reko_lhcb(scratch, "simulate --events 12 --seed 3 --output in").code == 0);
  const Outcome run = reko_lhcb(scratch, "run in --output out");
  CHECK(run.code == 0);
  CHECK(run.err.empty());
  CHECK_THAT(run.out, ContainsSubstring("in/velo_geometry.bin") && ContainsSubstring("efficiency"));

  const Lines events = lines_of(scratch / "out/events.csv");
  const Lines tracks = lines_of(scratch / "out/tracks.csv");
  REQUIRE(events.size() == 13);
  CHECK(events[0].starts_with("event,source,status"));
  CHECK(events[11].starts_with("10,in/VP/1_10.bin,ok,"));
  CHECK(tracks.at(0).starts_with("event,track,chi2,ndf,"));
  CHECK(lines_of(scratch / "out/track_hits.csv").at(0) == "event,track,hit");
  CHECK(std::distance(fs::directory_iterator(scratch / "out"), fs::directory_iterator()) == 6);

  const json report = report_in(scratch / "out");
  CHECK(report.at("format_version") == 1);
  CHECK(report.at("backend") == common::Runtime::backend());
  CHECK(report.at("events") == 12);
  CHECK(report.at("flagged_events") == 0);
  CHECK(report.at("tracks") == tracks.size() - 1);
  CHECK(report.at("events_per_second").is_number());
  CHECK(report.at("events_per_second_with_transfers").is_number());
  CHECK(report.at("stages").at(0).at("events") == 12);
  CHECK(report.at("unreadable_inputs").empty());
  CHECK(report.at("physics").at("categories").at("long").at("efficiency").get<double>() > 0.95);
  CHECK(report.at("physics").at("ghost_rate").get<double>() < 0.05);

  // Every setting can be given as the report shows it.
  std::string assignments;
  for (const auto& setting : report.at("settings").items()) {
    assignments += " --set " + setting.key() + "=" + setting.value().dump();
  }
  CHECK_FALSE(assignments.empty());
  REQUIRE(reko_lhcb(scratch, "simulate --events 12 --seed 3 --output mdf --format mdf --bank-version 4").code == 0);
  CHECK(reko_lhcb(scratch, "run" + assignments + " mdf --output from_mdf").code == 0);
  CHECK(same_tables(scratch / "out", scratch / "from_mdf"));
  CHECK(report_in(scratch / "from_mdf").at("physics") == report.at("physics"));
}

TEST_CASE("vertices are written and scored, for the finders that run", "[lhcb][program]") {
  const Scratch scratch;
  lhcb::write_simulation({3, 5, scratch / "in"}, {}, "json");
  const Outcome run = reko_lhcb(scratch, "run in --output both");
  CHECK_THAT(run.out, ContainsSubstring("trained on a toy") && ContainsSubstring("pvfinder, -100 <= z < 300"));
  Lines vertices = lines_of(scratch / "both/vertices.csv");
  CHECK(vertices.at(0).starts_with("event,finder,x,y,z,sigma_z,"));
  const json report = report_in(scratch / "both");
  for (const std::string finder : {"beamline", "pvfinder"}) {
    const auto rows = std::ranges::count_if(
        vertices, [&](const std::string& row) { return row.find("," + finder + ",") != std::string::npos; });
    CHECK(report.at("vertices").at(finder).at("vertices") == rows);
    const json& score = report.at("physics").at("vertices").at(finder).at("all_z");
    CHECK(score.at("found").get<int>() + score.at("false").get<int>() + score.at("clones").get<int>() == rows);
    CHECK(score.at("efficiency").get<double>() > 0.6);
    CHECK_THAT(report.at("stages").dump(), ContainsSubstring(finder + "_seeds") && ContainsSubstring(finder + "_fit"));
  }

  REQUIRE(reko_lhcb(scratch, "run in --output none --set beamline=off --set pvfinder=off").code == 0);
  CHECK(lines_of(scratch / "none/vertices.csv").size() == 1);
  CHECK(report_in(scratch / "none").at("stages").back().at("name") == "fit");
  CHECK((lines_of(scratch / "none/tracks.csv") == lines_of(scratch / "both/tracks.csv")));
}

TEST_CASE("The option --model reads safetensors and Allen's files, and names what it cannot read", "[lhcb][program]") {
  const Scratch scratch;
  lhcb::write_simulation({2, 5, scratch / "in"}, {}, "json");
  const std::string weights = read_whole_file(REKO_TOY_MODEL);
  scratch.write("copy", weights);
  REQUIRE(reko_lhcb(scratch, "run in --output built_in").code == 0);
  REQUIRE(reko_lhcb(scratch, "run in --output copied --model copy").code == 0);
  CHECK(same_tables(scratch / "built_in", scratch / "copied"));
  CHECK(report_in(scratch / "copied").at("vertices").at("pvfinder").at("model") == "copy");

  reko::nn::PvFinderModel network = lhcb::built_in_model()->network;
  const auto run_as_allen = [&](const reko::nn::PvFinderModel& model, const std::string& path) {
    const lhcb::test::AllenFiles files(model);
    scratch.write("allen/fc_weights.bin", files.fc);
    scratch.write("allen/cnn_weights.bin", files.cnn);
    const std::string join = reko::nn::name(model.join);
    REQUIRE(reko_lhcb(scratch, "run in --output out --model-join " + join + " --model " + path).code == 0);
  };
  run_as_allen(network, "allen/cnn_weights.bin");
  CHECK(same_tables(scratch / "built_in", scratch / "out"));
  network.outc.bias[0] = -1e9F;
  run_as_allen(network, "allen");
  CHECK(report_in(scratch / "out").at("vertices").at("pvfinder").at("seeds") == 0);

  scratch.write("cut", weights.substr(0, weights.size() - 4));
  fs::remove(scratch / "allen/fc_weights.bin");
  for (const auto& [path, named] :
       {std::pair("cut", "cut: "), std::pair("absent", "absent: "), std::pair("allen", "fc_weights.bin: ")}) {
    const Outcome outcome = reko_lhcb(scratch, std::string("run in --output unwritten --model ") + path);
    CHECK(outcome.code == 1);
    CHECK_THAT(outcome.err, ContainsSubstring(named));
  }
  CHECK_FALSE(fs::exists(scratch / "unwritten"));
}

TEST_CASE("The model's join is reported, and marked if it was assumed", "[lhcb][program]") {
  using reko::nn::Join;
  using reko::test::safetensors_file;
  using reko::test::seeded_tensors;
  const Scratch scratch;
  lhcb::write_simulation({1, 5, scratch / "in"}, {.pile_up = 1}, "json");
  scratch.write("bare", safetensors_file(seeded_tensors(2, 1, Join::none)));
  scratch.write("stated", safetensors_file(seeded_tensors(2, 1, Join::none), R"("join":"none")"));
  scratch.write("wide", safetensors_file(seeded_tensors(2, 1, Join::concatenate)));
  const auto check = [&](const std::string& model, const std::string& join, bool assumed) {
    CAPTURE(model);
    const Outcome run = reko_lhcb(scratch, "run in --output out --model " + model);
    REQUIRE(run.code == 0);
    CHECK_THAT(run.out, ContainsSubstring(", join " + join + (assumed ? " (assumed; see --model-join)\n" : "\n")));
    const json finder = report_in(scratch / "out").at("vertices").at("pvfinder");
    CHECK(finder.at("join") == join);
    CHECK(finder.at("join_assumed") == assumed);
  };
  check("bare", "none", true);
  check("bare --model-join add", "add", false);
  check("stated", "none", false);
  check("wide", "concatenate", false);
}

TEST_CASE("A model too wide for the fused network is named and exits with 1", "[lhcb][program]") {
  const Scratch scratch;
  const auto write = [&](int channels, int latent) {
    return scratch.write(
        "net", reko::test::safetensors_file(reko::test::seeded_tensors(channels, latent, reko::nn::Join::none)));
  };
  CHECK_NOTHROW(lhcb::read_model(write(64, 8), ""));
  for (const auto& [channels, latent] : {std::pair(65, 1), std::pair(2, 9)}) {
    write(channels, latent);
    const Outcome outcome = reko_lhcb(scratch, "run in --output out --model net");
    CHECK(outcome.code == 1);
    CHECK_THAT(outcome.err,
               ContainsSubstring("net: has " + std::to_string(channels) + " channels and " + std::to_string(latent) +
                                 " latent channels but may have at most 64 and 8"));
  }
  CHECK_FALSE(fs::exists(scratch / "out"));
}

TEST_CASE("The manifest has the generator's version, and a folder without one still runs", "[lhcb][program]") {
  const Scratch scratch;
  const auto read_manifest = [&] { return json::parse(read_whole_file(scratch / "in/manifest.json")); };
  lhcb::write_simulation({1, 5, scratch / "in"}, {.pile_up = 1}, "json");
  json manifest = read_manifest();
  CHECK(manifest.at("generator_version") == 2);

  manifest.erase("generator_version");
  scratch.write("in/manifest.json", manifest.dump());
  fs::remove(scratch / "in/collisions.csv");
  REQUIRE(reko_lhcb(scratch, "run in --output out").code == 0);
  CHECK(report_in(scratch / "out").at("physics").at("events") == 1);
  lhcb::write_simulation({1, 5, scratch / "in"}, {.pile_up = 1}, "json");
  CHECK(read_manifest().contains("generator_version"));
}

TEST_CASE("tables do not depend on batch, streams, repeat or threads", "[lhcb][program]") {
  const Scratch scratch;
  lhcb::write_simulation({7, 1, scratch / "bin"}, {}, "bin");
  lhcb::write_simulation({4, 2, scratch / "json"}, {}, "json");
  lhcb::write_simulation({5, 3, scratch / "mdf"}, {}, "mdf");
  const std::string command = "run bin json mdf ";
  REQUIRE(reko_lhcb(scratch, command + "--output plain", "OMP_NUM_THREADS=1").code == 0);
  CHECK(report_in(scratch / "plain").at("physics").at("events") == 16);
  for (const auto& variant : {std::pair("--batch 1", "2"), std::pair("--batch 3 --streams 2 --repeat 2", "3"),
                              std::pair("--batch 2 --streams 4", "1")}) {
    CAPTURE(variant.first);
    const std::string threads = std::string("OMP_NUM_THREADS=") + variant.second;
    REQUIRE(reko_lhcb(scratch, command + variant.first + " --output other", threads).code == 0);
    CHECK(same_tables(scratch / "plain", scratch / "other"));
    CHECK(lines_of(scratch / "plain/events.csv") == lines_of(scratch / "other/events.csv"));
    CHECK(report_in(scratch / "plain").at("physics") == report_in(scratch / "other").at("physics"));
  }
}

TEST_CASE("an unreadable input is named and the rest are done", "[lhcb][program]") {
  const Scratch scratch;
  const std::string event = lhcb::encode_json_event(lhcb::test::small_event(2).hits, nullptr);
  scratch.write("in/1.json", event.substr(0, event.size() / 2));
  scratch.write("in/2, \"b\" \xE9.json", event);
  scratch.write("in/3.json", lhcb::encode_json_event({}, nullptr));
  scratch.write("in/4\xE9.mdf", lhcb::encode_mdf_record(lhcb::test::small_event(2).raw, {}, true));
  fs::create_directory(scratch / "empty");

  const Outcome run = reko_lhcb(scratch, "run absent.json in empty --output out");
  CHECK(run.code == 1);
  CHECK_THAT(run.err, ContainsSubstring("absent.json: cannot open") && ContainsSubstring("in/1.json: not valid JSON") &&
                          ContainsSubstring("--geometry") && ContainsSubstring("empty: the folder holds no events"));
  const Lines events = lines_of(scratch / "out/events.csv");
  REQUIRE(events.size() == 3);
  CHECK(events[1].starts_with(R"(0,"in/2, ""b"" \xe9.json",ok,)"));
  CHECK(events[2] == "1,in/3.json,ok,0,0,,,0,0,ok,ok");
  const json report = report_in(scratch / "out");
  CHECK(report.at("unreadable_inputs").size() == 4);
  CHECK(report.at("unreadable_inputs").at(2).at("file") == R"(in/4\xe9.mdf)");
  CHECK_FALSE(report.contains("physics"));
}

TEST_CASE("events.csv has each record's number in 64 bits, and what it lacks", "[lhcb][program]") {
  const Scratch scratch;
  scratch.write("velo_geometry.bin", lhcb::encode_geometry(lhcb::built_in_geometry()));
  const auto record = [](int version, std::size_t lost_banks, std::uint64_t number, char other_type = 0) {
    lhcb::RawEvent raw = lhcb::test::small_event(0, version).raw;
    raw.sources.resize(raw.sources.size() - lost_banks);
    std::string bytes = lhcb::encode_mdf_record(raw, {5, number}, false);
    if (other_type != 0) {  // the ODIN bank becomes one of this type, and the checksum goes
      bytes[52] = other_type;
      bytes.replace(12, 4, 4, '\0');
    }
    return bytes;
  };
  scratch.write("a.mdf", record(2, 0, 7) + record(2, 3, (1ULL << 32U) + 7) + record(4, 3, ~0ULL) + record(2, 1, 8, 89) +
                             record(2, 0, 9, 48));
  const Outcome run = reko_lhcb(scratch, "run a.mdf --output out --set pvfinder=off");
  CHECK(run.code == 1);
  CHECK_THAT(run.out, ContainsSubstring("the banks of 10 sensors in 3 events"));
  CHECK_THAT(run.err, ContainsSubstring("record 4") && ContainsSubstring("time-alignment"));
  const Lines events = lines_of(scratch / "out/events.csv");
  const Lines ends{",run,input_event,missing_sensors,error_banks,beamline_status,pvfinder_status",
                   ",5,7,0,0,ok,",
                   ",5,4294967303,3,0,ok,",
                   ",5,18446744073709551615,6,0,ok,",
                   ",,,1,1,ok,",
                   "bad_input,0,0,,,0,0,,"};
  REQUIRE(events.size() == ends.size());
  for (std::size_t i = 0; i < ends.size(); ++i) CHECK_THAT(events[i], Catch::Matchers::EndsWith(ends[i]));
  CHECK(report_in(scratch / "out").at("missing_sensors") == 10);
  CHECK(report_in(scratch / "out").at("error_banks") == 1);
}

TEST_CASE("Retina and super-pixel records share a run, and a word outside its sensor costs only itself",
          "[lhcb][program]") {
  const Scratch scratch;
  scratch.write("velo_geometry.bin", lhcb::encode_geometry(lhcb::built_in_geometry()));
  const auto records = [](std::size_t bad_words) {
    std::string bytes;
    for (const bool retina : {true, false, true}) {
      lhcb::RawEvent raw =
          lhcb::simulate_event({.bank_version = 4, .retina = retina}, lhcb::built_in_geometry(), 7, 0).raw;
      raw.words.insert(raw.words.end(), bad_words, 0x7FFFFF);
      raw.bank_offsets.back() = static_cast<std::uint32_t>(raw.words.size());
      bytes += lhcb::encode_mdf_record(raw, {}, false);
    }
    return bytes;
  };
  scratch.write("clean.mdf", records(0));
  scratch.write("a.mdf", records(2));
  REQUIRE(reko_lhcb(scratch, "run clean.mdf --output clean --set pvfinder=off").code == 0);
  const Outcome run = reko_lhcb(scratch, "run a.mdf --output out --set pvfinder=off");
  CHECK(run.code == 0);
  CHECK_THAT(run.out, ContainsSubstring("words outside their sensors: 6"));
  CHECK(same_tables(scratch / "clean", scratch / "out"));
  CHECK(lines_of(scratch / "out/dropped.csv") == Lines{"event,what,cause,count", "0,words,outside_sensor,2",
                                                       "1,words,outside_sensor,2", "2,words,outside_sensor,2"});
  CHECK(report_in(scratch / "out").at("dropped_words") == 6);
  scratch.write("a.mdf", records(600));
  const Outcome stopped = reko_lhcb(scratch, "run a.mdf --output out --set pvfinder=off");
  CHECK(stopped.code == 1);
  CHECK_THAT(stopped.err, ContainsSubstring("1800 of the") && ContainsSubstring("would stay unread"));
}

TEST_CASE("a damaged event is flagged and leaves the others unchanged", "[lhcb][program]") {
  const Scratch scratch;
  scratch.write("shape", lhcb::encode_geometry(lhcb::built_in_geometry()));
  const auto record = [](int index, int version = 2) {
    lhcb::RawEvent banks = lhcb::test::small_event(index).raw;
    banks.versions[0] = static_cast<std::uint8_t>(version);
    return lhcb::encode_mdf_record(banks, {}, true);
  };
  std::string flipped = record(1);
  flipped[100] ^= 1;
  const std::string damaged = record(0) + flipped + record(2, 9) + record(3);
  scratch.write("clean.mdf", record(0) + record(1) + record(2) + record(3));
  scratch.write("damaged.mdf", damaged);
  scratch.write("cut.mdf", damaged + record(4).substr(0, 200));

  REQUIRE(reko_lhcb(scratch, "run clean.mdf --geometry shape --output clean").code == 0);
  const Outcome run = reko_lhcb(scratch, "run damaged.mdf --geometry shape --output damaged");
  CHECK(run.code == 1);
  CHECK_THAT(run.err, ContainsSubstring("damaged.mdf: record 1") && ContainsSubstring("checksum"));
  const Lines events = lines_of(scratch / "damaged/events.csv");
  CHECK(events.at(2).starts_with("1,damaged.mdf,bad_input"));
  CHECK(events.at(3).starts_with("2,damaged.mdf,bad_input"));
  Lines expected = lines_of(scratch / "clean/tracks.csv");
  CHECK(std::erase_if(expected, [](const std::string& row) { return row[0] == '1' || row[0] == '2'; }) > 0);
  CHECK((lines_of(scratch / "damaged/tracks.csv") == expected));

  CHECK(reko_lhcb(scratch, "run cut.mdf --geometry shape --output cut").code == 1);
  CHECK(same_tables(scratch / "damaged", scratch / "cut"));
  CHECK(report_in(scratch / "cut").at("flagged_events") == 3);

  const Outcome blocked = reko_lhcb(scratch, "run clean.mdf --geometry shape --output shape/out");
  CHECK(blocked.code == 1);
  CHECK_THAT(blocked.err, ContainsSubstring("cannot write"));
}

TEST_CASE("a wrong command line exits with 2 and writes nothing", "[lhcb][program]") {
  const Scratch scratch;
  for (const auto& wrong :
       {std::pair("", "run or simulate"), std::pair("run --output out", "INPUT"),
        std::pair("run in --output out --batch 0", "--batch"), std::pair("run in --output out --colour", "--colour"),
        std::pair("run in --output out --set nothing=1", "no setting 'nothing'"),
        std::pair("run in --output out --set hit_error=-1", "hit_error"),
        std::pair("run in --output out --set peak_threshold=0", "threshold"),
        std::pair("run in --output out --set vertex_min_tracks=1", "2 tracks"),
        std::pair("run in --output out --model-join add", "needs --model"),
        std::pair("run in --output out --model m --model-join sum", "none, add or concatenate"),
        std::pair("simulate --events 1 --seed -1 --output out", "--seed"),
        std::pair("simulate --events 1 --output out --bank-version 4", "mdf")}) {
    CAPTURE(wrong.first);
    const Outcome outcome = reko_lhcb(scratch, wrong.first);
    CHECK(outcome.code == 2);
    CHECK_THAT(outcome.err, ContainsSubstring(wrong.second));
  }
  CHECK_FALSE(fs::exists(scratch / "out"));

  const Outcome help = reko_lhcb(scratch, "run --help");
  CHECK(help.code == 0);
  CHECK_THAT(help.out, ContainsSubstring("--geometry") && ContainsSubstring("Settings"));
}
