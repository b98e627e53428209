// SPDX-License-Identifier: Apache-2.0
// reko-silicon as a user starts it.
#include "common/program.hpp"

#include <algorithm>
#include <set>

#include "common/resaved.hpp"
#include "support/data.hpp"

namespace silicon::test::program {

namespace fs = std::filesystem;
using Catch::Matchers::ContainsSubstring;
using common::test::bytes_in;
using common::test::Lines;
using common::test::lines_of;
using common::test::Outcome;
using common::test::pieces_of;
using common::test::Scratch;
using nlohmann::json;

Outcome start(const Scratch& scratch, const std::string& arguments, const std::string& environment = "") {
  return common::test::start("reko-silicon", scratch, arguments, environment);
}

void simulate(const Scratch& scratch, const std::string& options, const std::string& environment = "") {
  REQUIRE(start(scratch, "simulate --seed 1 " + options, environment).code == 0);
}

/// Leaves the results in "out".
json run(const Scratch& scratch, const std::string& arguments, const std::string& environment = "") {
  const Outcome outcome = start(scratch, "run " + arguments + " --output out", environment);
  CAPTURE(arguments, outcome.err);
  REQUIRE(outcome.code == 0);
  return common::test::report_in(scratch / "out");
}

std::string tracks_and_vertices(const Scratch& scratch) {
  return bytes_in(scratch / "out/tracks.csv") + bytes_in(scratch / "out/track_hits.csv") +
         bytes_in(scratch / "out/vertices.csv");
}

double number(const json& report, const std::string& place) { return report.at(json::json_pointer(place)); }

TEST_CASE("both layouts are reconstructed with the default settings", "[silicon][program]") {
  const std::string layout = GENERATE("wide", "compact");
  CAPTURE(layout);
  const Scratch scratch;
  simulate(scratch, "--events 2 --pileup 12 --output in --layout " + layout);
  const json report = run(scratch, "in");
  CHECK_THAT(bytes_in(scratch / ".out"), ContainsSubstring("chi2 / ndf") && !ContainsSubstring("Warning"));
  CHECK(report.at("events") == 2);
  CHECK(number(report, "/physics/score") > 0.97);
  CHECK(number(report, "/physics/fake_rate") < 0.01);
  CHECK(number(report, "/physics/vertices/efficiency") > 0.75);
  CHECK(number(report, "/chi2_per_ndf") == Approx(1).margin(0.2));
  for (const char* pull : {"phi", "theta", "q_over_p"})
    CHECK(number(report, std::string("/physics/pulls/endcaps/") + pull + "/core") == Approx(1).margin(0.35));

  const Lines tracks = lines_of(scratch / "out/tracks.csv"), links = lines_of(scratch / "out/track_hits.csv");
  CHECK(tracks.at(0).starts_with(
      "event,track,chi2,ndf,d0,z0,phi,theta,q_over_p,sigma_d0,sigma_z0,sigma_phi,sigma_theta,sigma_q_over_p,status"));
  CHECK(links.at(0) == "event,track,hit");
  CHECK(tracks.size() == 1 + report.at("tracks").get<std::size_t>());
  std::set<std::string> hits, owners;
  for (const std::string& link : links) {
    const auto cells = pieces_of(link, ',');
    hits.insert(cells.at(0) + "," + cells.at(2));
    owners.insert(cells[0] + "," + cells[1]);
  }
  CHECK(hits.size() == links.size());
  CHECK(owners.size() == tracks.size());
}

TEST_CASE("a track whose fit fails keeps its hits, and has empty cells", "[silicon][program]") {
  const Scratch scratch;
  simulate(scratch, "--events 1 --pileup 4 --layout compact --output in");
  scratch.write("in/field.csv", "r,z,br,bz\n0,-900,0,3.8\n0,900,0,3.8\n800,-900,0,3.8\n800,900,0,3.8\n");  // too short
  const json report = run(scratch, "in");
  const Lines tracks = lines_of(scratch / "out/tracks.csv");
  int failed = 0;
  for (std::size_t line = 1; line < tracks.size(); ++line) {
    const auto cells = pieces_of(tracks[line], ',');
    const bool is_ok = cells.at(14) == "ok";
    failed += is_ok ? 0 : 1;
    REQUIRE(std::count(cells.begin() + 4, cells.begin() + 14, "") == (is_ok ? 0 : 10));
    REQUIRE(std::stoi(cells.at(15)) >= 3);
  }
  CHECK(failed > 10);
  CHECK(report.at("failed_fits") == failed);
}

TEST_CASE("the bytes depend on no batch, stream, thread count or truth", "[silicon][program]") {
  const Scratch scratch;
  simulate(scratch, "--events 3 --pileup 3 --layout compact --output in", "OMP_NUM_THREADS=1");
  simulate(scratch, "--events 3 --pileup 3 --layout compact --output again", "OMP_NUM_THREADS=2");
  for (const fs::path& file : fs::directory_iterator(scratch / "in"))
    CHECK((bytes_in(file) == bytes_in(scratch / "again" / file.filename())));

  run(scratch, "in --batch 3", "OMP_NUM_THREADS=1");
  const std::string expected = tracks_and_vertices(scratch), events = bytes_in(scratch / "out/events.csv");
  REQUIRE(expected.size() > 10'000);
  run(scratch, "in --batch 1 --streams 2", "OMP_NUM_THREADS=2");
  CHECK((tracks_and_vertices(scratch) == expected));

  fs::remove(scratch / "in/event000000000-labels.csv");
  scratch.write("in/event000000001-particles.csv", "particle_id,vx,vy,vz,px,py,pz,q\n1,2\n");
  const json report = run(scratch, "in --batch 2 --timing", "OMP_NUM_THREADS=2");
  CHECK((tracks_and_vertices(scratch) == expected && bytes_in(scratch / "out/events.csv") == events));
  CHECK((report.at("damaged_truth_count") == 1 && report.at("physics").at("events") == 1));
}

TEST_CASE("dead modules, a displaced beam and noisy modules cost little", "[silicon][program][statistics]") {
  const Scratch scratch;
  simulate(scratch,
           "--events 1 --pileup 20 --layout compact --output in --dead-modules 0.03 --beam-x 1.5 --beam-y -1 "
           "--beam-z 30 --noisy-modules 0.0005 --noisy-hits 80000");
  const json report = run(scratch, "in");
  CHECK(number(report, "/physics/score") > 0.95);
  CHECK(number(report, "/physics/fake_rate") < 0.015);
  CHECK(number(report, "/fitted_hits") < 0.05 * number(report, "/hits"));  // and yet the run has not stopped
  const auto vertex = pieces_of(lines_of(scratch / "out/vertices.csv").at(1), ',');
  CHECK(std::stod(vertex.at(2)) == Approx(1.5).margin(0.1));
  CHECK(std::stod(vertex.at(3)) == Approx(-1).margin(0.1));
}

TEST_CASE("a damaged event is flagged, and an empty one and those of another detector go on", "[silicon][program]") {
  const Scratch scratch;
  simulate(scratch, "--events 3 --pileup 2 --layout compact --output in/a");
  simulate(scratch, "--events 1 --pileup 2 --output in/b");
  const std::string header = "x,y,z,volume_id,layer_id,module_id\n";
  scratch.write("in/a/event000000000-hits.csv", header + "0,0,0,1,1,1\n");
  scratch.write("in/a/event000000001-hits.csv", header);
  const Outcome outcome = start(scratch, "run in --output out");
  CHECK(outcome.code == 1);
  CHECK_THAT(outcome.err, ContainsSubstring("event000000000-hits.csv: line 2: the hit is"));
  const Lines events = lines_of(scratch / "out/events.csv");
  REQUIRE(events.size() == 5);
  CHECK(events[1].ends_with(",bad_input,0,0,0,0,0,0,0,0,,,bad_input"));
  CHECK_THAT(events[2], ContainsSubstring(",ok,0,0,0,"));
  CHECK((std::stoi(pieces_of(events[3], ',').at(4)) > 10 && std::stoi(pieces_of(events[4], ',').at(4)) > 10));
  CHECK(common::test::report_in(scratch / "out").at("detectors").size() == 2);
}

TEST_CASE("tracks that contradict the field get a warning, and hits with no tracks stop the run",
          "[silicon][program]") {
  const Scratch scratch;
  simulate(scratch, "--events 1 --pileup 25 --layout compact --bz 2 --output in");
  CHECK_THAT(start(scratch, "run in --set bz=4").out, ContainsSubstring("Warning"));

  simulate(scratch, "--events 1 --pileup 0 --layout compact --bz 2 --noisy-modules 1 --noisy-hits 0.7 --output in");
  const std::string noise = "run in --set bz=2 --output out";
  const Outcome stopped = start(scratch, noise);
  CHECK((stopped.code == 1 && !fs::exists(scratch / "out/report.json")));
  CHECK_THAT(stopped.err, ContainsSubstring("hits lie on fitted tracks. Is the field (uniform, 2 T) right"));
  CHECK(start(scratch, noise + " --set check_tracks=false").code == 0);
}

TEST_CASE("a wrong request says what to do", "[silicon][program]") {
  const Scratch scratch;
  simulate(scratch, "--events 2 --pileup 1 --layout compact --output in");
  simulate(scratch, "--events 1 --pileup 1 --detector in/detectors.csv --output own");
  CHECK((bytes_in(scratch / "own/event000000000-hits.csv") == bytes_in(scratch / "in/event000000000-hits.csv")));
  fs::remove(scratch / "own/field.csv");
  scratch.write("alone/hits.csv", "x,y,z,volume_id,layer_id,module_id\n");
  std::string manifest = bytes_in(scratch / "in/manifest.json");
  scratch.write("in/manifest.json", manifest.replace(manifest.find("true"), 4, "false"));
  for (const auto& [arguments, code, message] : std::vector<std::tuple<std::string, int, std::string>>{
           {"run alone", 1, "give --detector FILE"},
           {"run absent.csv", 1, "absent.csv: cannot"},
           {"run own", 1, "give yours with --field FILE"},
           {"run in", 1, "the simulation did not finish"},
           {"run in --field in/field.csv --set bz=2", 2, "not both"},
           {"run in --set min_hits=2", 2, "min_hits must be"},
           {"run in --set pipe_thickness=0.002", 2, "pipe_radius must be"},
           {"simulate --events 1 --output x --layout cms", 2, "wide or compact"},
           {"simulate --events 1 --output x --pile-up -1", 2, "--pileup must be"},
           {"simulate --events 1 --output x --layout wide --detector in/detectors.csv", 2, "not both"}}) {
    CAPTURE(arguments);
    const Outcome outcome = start(scratch, arguments);
    CHECK(outcome.code == code);
    CHECK_THAT(outcome.err, ContainsSubstring(message));
  }
  simulate(scratch, "--events 1 --pileup 1 --layout compact --output in");
  CHECK_FALSE(fs::exists(scratch / "in/event000000001-hits.csv"));
}

TEST_CASE("a TrackML event scores at least 0.95", "[silicon][program][data][statistics]") {
  const auto hits = data_path("trackml/event000001001-hits.csv.gz"), detector = data_path("trackml/detectors.csv.gz");
  if (!hits || !detector) return;
  const Scratch scratch;
  const json report =
      run(scratch, common::test::shell_word(*hits) + " --detector " + common::test::shell_word(*detector));
  CHECK(report.at("hits") == 93'680);
  CHECK(number(report, "/physics/score") >= 0.95);
  CHECK(number(report, "/physics/above_1_gev/fake_rate") < 0.01);
}

}  // namespace silicon::test::program
