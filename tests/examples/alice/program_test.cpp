// SPDX-License-Identifier: Apache-2.0
// reko-alice as a user starts it.
#include "common/program.hpp"

#include <cmath>

#include "alice/detector.hpp"
#include "common/text.hpp"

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

  CHECK_THAT(reko_alice(scratch, "run in --set run=1").out,
             ContainsSubstring("states run=3 bz=0.4, but --set gives run=1 bz=0.4") &&
                 ContainsSubstring("over 3 cm from their row of Run 1"));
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
        Lines{"event,source,status,input_event,clusters,tracks", "0,data/clusters/3.csv,bad_input,,0,0",
              "1,data/clusters/07.csv.gz,ok,,127,1", "2,data/clusters/8.csv,ok,,0,0"});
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

TEST_CASE("reko-alice refuses a wrong command line, and writes nothing", "[alice][program]") {
  const Scratch scratch;
  for (const char* option : {"--system xe", "--dn-deta -1", "--dn-deta nan", "--system central --pile-up 50", "--run 4",
                             "--bz 50", "--format root"}) {
    CHECK(reko_alice(scratch, std::string("simulate --events 1 --output out ") + option).code == 2);
  }
  CHECK(reko_alice(scratch, "run a.csv --output out --set run=4").code == 2);
  CHECK(!std::filesystem::exists(scratch / "out"));
}

}  // namespace
}  // namespace alice::test
