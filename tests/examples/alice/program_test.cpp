// SPDX-License-Identifier: Apache-2.0
// reko-alice as a user starts it.
#include "common/program.hpp"

#include <cmath>

#include "alice/detector.hpp"
#include "support/formats/alice/cluster_file.hpp"
#include "support/formats/alice/reader.hpp"
#include "support/io/text.hpp"

namespace alice::test {
namespace {

using Catch::Matchers::ContainsSubstring;
using Catch::Matchers::StartsWith;
using common::number_text;
using common::test::Lines;
using common::test::lines_of;
using common::test::Outcome;
using common::test::report_in;
using common::test::Scratch;

Outcome reko_alice(const Scratch& scratch, const std::string& arguments) {
  return common::test::start("reko-alice", scratch, arguments);
}

/// A positive track of 1 GeV in -0.5 T, that leaves the origin along the x axis of sector 4 with pz = 0.5.
std::string one_track() {
  constexpr double radius = 667.13;
  std::string text = "sector,row,x,y,z\n";
  for (int row = 0; row < 127; ++row) {
    const double x = run1_layout.x(row), turn = std::asin(x / radius);
    text += "4," + number_text(row) + "," + number_text(x) + "," + number_text(radius * (1 - std::cos(turn))) + "," +
            number_text(0.5 * radius * turn) + "\n";
  }
  return text;
}

TEST_CASE("reko-alice gives the same tracks when it packs clusters straight from their file", "[alice]") {
  const common::test::Scratch scratch;
  const auto run = [&](const std::string& arguments) {
    REQUIRE(common::test::start("reko-alice", scratch, arguments).code == 0);
  };
  run("simulate --events 5 --dn-deta 3 --pile-up 0 --output in");
  run("run in --output copied");
  std::filesystem::remove(scratch / "in/clusters.truth");
  run("run in --output straight");
  const auto tracks = common::test::lines_of(scratch / "copied/tracks.csv");
  CHECK(tracks.size() > 20);
  CHECK(common::test::lines_of(scratch / "straight/tracks.csv") == tracks);
}

TEST_CASE("reko-alice scores its simulation alike in either form, with the simulation's run and field",
          "[alice][program]") {
  const Scratch scratch;
  const std::string simulate = "simulate --events 3 --seed 3 --dn-deta 4 --pile-up 0 --run 3 --bz 0.4 --output in";
  REQUIRE(reko_alice(scratch, simulate).code == 0);
  const Outcome run = reko_alice(scratch, "run in --output binary");
  CHECK(run.code == 0);
  CHECK(run.err.empty());
  CHECK_THAT(run.out,
             ContainsSubstring("run=3 bz=0.4") && ContainsSubstring("efficiency") && !ContainsSubstring("Warning"));
  const nlohmann::json report = report_in(scratch / "binary");
  CHECK(report.at("events") == 3);
  CHECK(report.at("tracks") == lines_of(scratch / "binary/tracks.csv").size() - 1);
  CHECK(report.at("track_hits") == lines_of(scratch / "binary/track_hits.csv").size() - 1);
  CHECK(report.at("physics").at("efficiency").get<double>() > 0.8);
  CHECK(report.at("physics").at("q_over_pt_resolution").get<double>() < 0.05);

  REQUIRE(reko_alice(scratch, simulate + " --format csv").code == 0);
  CHECK(reko_alice(scratch, "run in --output table --batch 1 --streams 2").code == 0);
  CHECK((lines_of(scratch / "table/tracks.csv") == lines_of(scratch / "binary/tracks.csv")));
  CHECK((lines_of(scratch / "table/track_hits.csv") == lines_of(scratch / "binary/track_hits.csv")));
  CHECK(report_in(scratch / "table").at("physics") == report.at("physics"));

  const Outcome other = reko_alice(scratch, "run in --set run=1 --output other");
  CHECK_THAT(other.err, ContainsSubstring("over 3 cm from their row of Run 1"));
  CHECK(report_in(scratch / "other").at("flagged_events") == 3);
  CHECK_THAT(reko_alice(scratch, "run in --set bz=0.5").out,
             ContainsSubstring("states run=3 bz=0.4, but --set gives run=3 bz=0.5"));
}

TEST_CASE("reko-alice compares with a reference, and goes on after a wrong row", "[alice][program]") {
  const Scratch scratch;
  scratch.write("data/clusters/3.csv", "sector,row,x,y,z\n0,0,85,0,1\n0,200,85,0,1\n");
  scratch.write("data/clusters/07.csv.gz", common::test::gzipped(one_track()));
  scratch.write("data/clusters/8.csv", "sector,row,x,y,z\n");
  scratch.write("data/events.csv", "event,bz\n7,-5\n8,0\n");
  scratch.write("data/tracks.csv",
                "event,charge,x,y,z,px,py,pz\n7,1,0,0,0,0,1,0.5\n7,1,0,0,0,1,0,0\n7,1,0,0,0,0.2,0,0\n7,1,0,0,0,1,0,2\n"
                "8,1,0,0,0,1,0,0\n");
  const Outcome run = reko_alice(scratch, "run data --reference data --output out");
  CHECK(run.code == 1);
  CHECK_THAT(run.err, ContainsSubstring("3.csv: line 3: row is '200'"));
  CHECK(lines_of(scratch / "out/events.csv") ==
        Lines{"event,source,status,input_event,clusters,tracks,repeated_clusters,capped_searches",
              "0,data/clusters/3.csv,bad_input,,0,0,0,0", "1,data/clusters/07.csv.gz,ok,,127,1,0,0",
              "2,data/clusters/8.csv,ok,,0,0,0,0"});
  const Lines tracks = lines_of(scratch / "out/tracks.csv");
  CHECK_THAT(tracks.at(0), StartsWith("event,track,chi2,ndf,") && ContainsSubstring(",charge,px,py,pz,"));
  CHECK(std::ranges::count(tracks.at(0), ',') == std::ranges::count(tracks.at(1), ','));
  CHECK(lines_of(scratch / "out/track_hits.csv").at(1) == "1,0,0");
  CHECK_THAT(run.out, ContainsSubstring("1 of ALICE's 2 tracks in 1 events"));
  CHECK(report_in(scratch / "out").at("reference").at("median_q_over_pt_difference").get<double>() < 0.02);

  CHECK(reko_alice(scratch, "run data --reference data --output data/").code == 2);
  const Outcome absent = reko_alice(scratch, "run data --reference nowhere");
  CHECK(absent.code == 1);
  CHECK_THAT(absent.err, ContainsSubstring("nowhere/events.csv"));
}

TEST_CASE("reko-alice counts repeated clusters and capped searches for their event", "[alice][program]") {
  const Scratch scratch;
  const std::string track = one_track();
  std::string burst = "sector,row,x,y,z\n";
  for (int i = 0; i < 150; ++i) burst += "0," + std::to_string(i % 3 * 2) + ",86," + std::to_string(0.001 * i) + ",9\n";
  scratch.write("in/a.csv", track + track.substr(track.find('\n') + 1));
  scratch.write("in/b.csv", burst);
  const Outcome run = reko_alice(scratch, "run in --output out");
  CHECK_THAT(run.out, ContainsSubstring("127 repeated clusters; 50 searches reached a cap"));
  const Lines events = lines_of(scratch / "out/events.csv");
  CHECK(events.at(1) == "0,in/a.csv,ok,,254,1,127,0");
  CHECK(events.at(2) == "1,in/b.csv,ok,,150,0,0,50");
  CHECK(report_in(scratch / "out").at("capped_searches") == 50);
}

/// one_track at each of these times, with a charge of 30 in each cluster. The last track comes first.
std::string frame_of_tracks(const std::vector<double>& times) {
  constexpr double radius = 667.13;
  std::string rows;
  for (const double t0 : times) {
    for (int row = 126; row >= 0; --row) {
      const double x = run1_layout.x(row), turn = std::asin(x / radius);
      rows.insert(0, "4," + number_text(row) + "," + number_text(x) + "," + number_text(radius * (1 - std::cos(turn))) +
                         "," + number_text(t0 + (full_drift_length - 0.5 * radius * turn) / 2.65) + ",30\n");
    }
  }
  return "sector,row,x,y,time,charge\n" + rows;
}

std::string cell(const Lines& table, std::size_t row, const std::string& column) {
  std::istringstream names(table.at(0)), cells(table.at(row) + ",");
  for (std::string name, value; std::getline(names, name, ',') && std::getline(cells, value, ',');) {
    if (name == column) return value;
  }
  return "no such column";
}

TEST_CASE("a frame that states no drift velocity gets that of its run", "[alice][program]") {
  const Scratch scratch;
  const auto velocity = [&](const std::string& run, const std::string& options) {
    scratch.write("frame.csv", "sector,row,x,y,time,lhc_run\n0,0,85.2,0,10," + run + "\n");
    REQUIRE(reko_alice(scratch, "run frame.csv --output out" + options).code == 0);
    const nlohmann::json report = report_in(scratch / "out");
    CHECK(report.at("settings").at("drift_velocity") == report.at("conditions").at(0).at("drift_velocity"));
    return report.at("settings").at("drift_velocity").get<float>();
  };
  CHECK(velocity("1", "") == 2.65F);
  CHECK(velocity("3", "") == 2.58F);
  CHECK(velocity("1", " --set run=3") == 2.58F);
  CHECK(velocity("3", " --set drift_velocity=2.65") == 2.65F);
}

TEST_CASE("reko-alice times the tracks of a frame, and goes on after a slice that is too large", "[alice][program]") {
  const Scratch scratch;
  scratch.write("in/1.csv", frame_of_tracks({-300, 5000, 5001, 1e9 + 0.25}));
  scratch.write("in/2.csv", "sector,row,pad,time\n");
  scratch.write("in/3.csv", one_track());
  const Outcome run = reko_alice(scratch, "run in --output out --set slice_clusters=200 --streams 2");
  CHECK((run.code == 0 && run.err.empty()));
  CHECK_THAT(run.out, ContainsSubstring("(too_many_clusters ") && ContainsSubstring("ms of data/s"));
  const Lines events = lines_of(scratch / "out/events.csv"), slices = lines_of(scratch / "out/slices.csv");
  CHECK_THAT(events.at(1), StartsWith("0,in/1.csv,flagged_slices,,508,"));
  CHECK((events.at(2) == "1,in/2.csv,ok,,0,0,0,0" && events.at(3) == "2,in/3.csv,ok,,127,1,0,0"));
  CHECK((cell(slices, 2, "status") == "too_many_clusters" && cell(slices, 2, "needed") == "254"));
  CHECK((cell(slices, slices.size() - 1, "status") == "ok" && cell(slices, 1, "needed").empty()));
  const Lines tracks = lines_of(scratch / "out/tracks.csv");
  const std::size_t triggered = tracks.size() - 1;
  CHECK(std::abs(std::stod(cell(tracks, 1, "t0")) + 300) < 0.1);
  CHECK(std::abs(std::stod(cell(tracks, triggered - 1, "t0")) - (1e9 + 0.25)) < 0.1);
  CHECK((cell(tracks, 1, "t0_source") == "beam_line" && std::stod(cell(tracks, 1, "dedx")) > 10));
  CHECK((cell(tracks, triggered, "t0").empty() && cell(tracks, triggered, "dedx").empty()));
  CHECK(lines_of(scratch / "out/track_hits.csv").at(1) == "0,0,381");
  const nlohmann::json report = report_in(scratch / "out");
  CHECK((report.at("events") == 3 && report.at("flagged_events") == 1 && report.at("device_bytes") > 0));
  CHECK((report.at("time_frames").at("frames") == 2 && report.at("time_frames").at("slices") == slices.size() - 1));
  CHECK(report.at("time_frames").at("needed_slice_clusters") == 254);
  CHECK(report.at("dropped").at("clusters").at("too_many_clusters") > 0);
  CHECK_THAT(run.out, ContainsSubstring("needs --set slice_clusters=254"));
}

TEST_CASE("reko-alice names the ITS and TRD tables that it uses, and warns of those that cannot serve",
          "[alice][program]") {
  const Scratch scratch;
  scratch.write("frame7.csv", frame_of_tracks({-50}));
  scratch.write("frame7.its.csv", "event,layer,x,y,z,time\n0,0,0,3.9,2,30\n");
  scratch.write("mm.csv", "layer,x,y,z,time\n0,0,39,20,30\n");
  const Outcome beside = reko_alice(scratch, "run frame7.csv --output beside");
  CHECK_THAT(beside.out,
             ContainsSubstring("map: none; ITS: frame7.its.csv; TRD: none") && !ContainsSubstring("Warning"));
  const nlohmann::json files = report_in(scratch / "beside").at("files_used");
  CHECK((files.at("its").at(0) == "frame7.its.csv" && files.at("trd").empty() && files.at("map").empty()));
  CHECK_THAT(reko_alice(scratch, "run frame7.csv --its frame7.its.csv").out,
             ContainsSubstring("ITS: none") && ContainsSubstring("frame7.its.csv: no ITS hit is used"));
  scratch.write("its.csv", "layer,x,y,z,time\n0,0,3.9,2,30\n");
  CHECK_THAT(reko_alice(scratch, "run frame7.csv --its mm.csv --trd its.csv --output wrong").out,
             ContainsSubstring("mm.csv: 1 of a slice's 1 hits are over 3 cm from their layer of the ITS"));
  CHECK(report_in(scratch / "wrong").at("warnings").size() == 2);
}

TEST_CASE("reko-alice scores simulated frames alike in either form, and refuses a wrong map", "[alice][program]") {
  const Scratch scratch;
  const std::string simulate =
      "simulate --events 1 --seed 2 --dn-deta 2 --rate 30 --length 0.3 --distortions 2 --output ";
  REQUIRE(reko_alice(scratch, simulate + "a").code == 0);
  REQUIRE(reko_alice(scratch, simulate + "b --format csv").code == 0);
  const Outcome binary = reko_alice(scratch, "run a --output binary --set slice_core=150");
  CHECK((binary.code == 0 && binary.err.empty()));
  std::filesystem::rename(scratch / "b/clusters.map", scratch / "moved.map");
  std::filesystem::rename(scratch / "b/clusters.its.csv", scratch / "moved.csv");
  CHECK(reko_alice(scratch,
                   "run b --map moved.map --its moved.csv --output table --set slice_core=150 --streams 3 --batch 1")
            .code == 0);
  for (const char* table : {"tracks.csv", "track_hits.csv", "track_points.csv", "slices.csv"}) {
    CHECK((lines_of(scratch / "table" / table) == lines_of(scratch / "binary" / table)));
  }
  const nlohmann::json report = report_in(scratch / "binary");
  CHECK(report.at("physics") == report_in(scratch / "table").at("physics"));
  CHECK(report.at("physics").at("efficiency").get<double>() > 0.8);
  CHECK(report.at("time_frames").at("overlap").get<double>() > 0.1);
  CHECK_THAT(binary.out, ContainsSubstring("map: a/clusters.map; ITS: a/clusters.tpc"));
  CHECK(report.at("warnings").empty());
  CHECK(report_in(scratch / "table").at("files_used").at("map").at(0) == "moved.map");

  const Outcome other = reko_alice(scratch, "run a --set run=3"),
                damaged = reko_alice(scratch, "run a --map moved.csv");
  CHECK((other.code == 1 && damaged.code == 1));
  CHECK_THAT(other.err, ContainsSubstring("a/clusters.map: at byte 12: the map is for another geometry"));
  CHECK_THAT(damaged.err, ContainsSubstring("moved.csv: at byte 0"));

  std::string bytes = common::read_whole_file(scratch / "a/clusters.tpc");
  bytes[bytes.size() - 100] ^= 1;
  scratch.write("a/clusters.tpc", bytes);
  CHECK(reko_alice(scratch, "run a --output hurt --set slice_core=150").code == 1);
  CHECK(report_in(scratch / "hurt").at("damaged_events_count") == 1);
  const Lines slices = lines_of(scratch / "hurt/slices.csv");
  CHECK((slices.at(1) == lines_of(scratch / "binary/slices.csv").at(1) &&
         cell(slices, slices.size() - 1, "status") == "bad_input"));
}

TEST_CASE("reko-alice flags a damaged record or hits in the wrong frame, counts them, and goes on",
          "[alice][program]") {
  const Scratch scratch;
  const Clusters valid = read_clusters(scratch.write("one.csv", one_track()));
  Clusters global = valid, local_trd = valid;
  std::swap(global.x, global.y);  // sector 4 looks along y
  local_trd.trd = {{300, 313, 325, 338, 351}, {9, 9, 9, 9, 9}, {1, 1, 1, 1, 1}, {}, {0, 1, 2, 3, 4}};
  std::string damaged = encode_clusters(0, 1, -0.5F, valid);
  damaged.back() ^= 1;
  const std::string bytes = damaged + encode_clusters(1, 1, -0.5F, global) + encode_clusters(2, 1, -0.5F, local_trd) +
                            encode_clusters(0x1'0000'0007, 1, -0.5F, valid);
  scratch.write("a.tpc", bytes);
  const Outcome run = reko_alice(scratch, "run a.tpc --output out");
  CHECK(run.code == 1);
  CHECK_THAT(run.err, ContainsSubstring("checksum") && ContainsSubstring("in the sector's frame") &&
                          ContainsSubstring("must be global"));
  const Lines events = lines_of(scratch / "out/events.csv");
  for (const std::size_t row : {1, 2, 3}) CHECK(cell(events, row, "status") == "bad_input");
  CHECK((cell(events, 4, "input_event") == "4294967303" && cell(events, 4, "tracks") == "1"));
  CHECK(lines_of(scratch / "out/dropped.csv") == Lines{"event,what,cause,count", "0,clusters,damaged_record,127",
                                                       "0,records,damaged,1", "1,clusters,misplaced_hits,127",
                                                       "2,clusters,misplaced_hits,127"});

  scratch.write("a.tpc", bytes.substr(0, bytes.size() - 5));
  CHECK(reko_alice(scratch, "run a.tpc").code == 1);
}

TEST_CASE("reko-alice refuses a wrong command line, and writes nothing", "[alice][program]") {
  const Scratch scratch;
  for (const char* option : {"--system xe", "--dn-deta -1", "--dn-deta nan", "--system central --pile-up 50", "--run 4",
                             "--bz 50", "--format root"}) {
    CHECK(reko_alice(scratch, std::string("simulate --events 1 --output out ") + option).code == 2);
  }
  for (const char* setting : {"run=4", "slice_clusters=0", "slice_core=9", "drift_velocity=0.5"}) {
    CHECK(reko_alice(scratch, std::string("run a.csv --output out --set ") + setting).code == 2);
  }
  CHECK(!std::filesystem::exists(scratch / "out"));
}

}  // namespace
}  // namespace alice::test
