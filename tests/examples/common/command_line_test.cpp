// SPDX-License-Identifier: Apache-2.0
#include <string>
#include <utility>
#include <vector>

#include "common/program.hpp"
#include "support/app/stream.hpp"
#include "support/io/suggestion.hpp"
#include "support/toys/random.hpp"

using Catch::Matchers::ContainsSubstring;
using common::test::Outcome;
using common::test::Scratch;

TEST_CASE("one slip in a name suggests that name", "[common][command_line]") {
  const std::vector<std::string> names{"batch", "streams", "hit_error", "scattering", "slope_scattering", "--pile-up"};
  common::Random random(7, 0);
  for (int trial = 0; trial < 400; ++trial) {
    const std::string& name = names[trial % names.size()];
    std::string typed = common::plain_word(name);
    const auto place = static_cast<std::size_t>(random.uniform() * static_cast<double>(typed.size() - 1));
    const std::size_t slip = trial / names.size() % 4;
    if (slip == 0) typed.erase(place, 1);
    if (slip == 1) typed.insert(place, 1, 'x');
    if (slip == 2) typed[place] = 'X';
    if (slip == 3) std::swap(typed[place], typed[place + 1]);
    CAPTURE(typed);
    CHECK(common::nearest_name(typed, names) == name);
  }
  CHECK(common::nearest_name("scat", names) == "scattering");
  CHECK_FALSE(common::nearest_name("colour", names));
  CHECK_FALSE(common::nearest_name("", names));
}

TEST_CASE("every driver names its back end, lists its settings and suggests the nearest", "[common][command_line]") {
  struct Case {
    const char *driver, *listed, *typed, *meant;
  };
  const Scratch scratch;
  for (const Case& c : {Case{"reko-lhcb", "hit_error=0.0125 [mm]", "hit_eror", "'hit_error'?"},
                        Case{"reko-cms", "max_bad=1 [strips]", "maxbad", "'max_bad'?"},
                        Case{"reko-alice", "trd_min_pt=0.5 [GeV]", "minpt", "'min_pt'?"},
                        Case{"reko-mu3e", "bz=-1 [T]", "Kick", "'kick'?"},
                        Case{"reko-silicon", "beam_x=0 [mm]", "max_hole", "'max_holes'?"}}) {
    CAPTURE(c.driver);
    CHECK_THAT(start(c.driver, scratch, "--version").out, ContainsSubstring("(" + common::Runtime::backend() + ")"));
    CHECK_THAT(start(c.driver, scratch, "--help").out, ContainsSubstring(c.listed) && ContainsSubstring("--config"));
    CHECK_THAT(start(c.driver, scratch, std::string("run in --set ") + c.typed + "=1").err, ContainsSubstring(c.meant));
  }
  for (const auto& [arguments, message] : {std::pair("rnu in", "no command 'rnu'. Did you mean 'run'?"),
                                           {"--verison", "Did you mean '--version'?"},
                                           {"--batch 3 run in", "'--batch' must follow run or simulate"},
                                           {"run in --bacth=3", "no option '--bacth'. Did you mean '--batch'?"},
                                           {"run in --max-tracks 3", "Did you mean '--set max_tracks=VALUE'?"},
                                           {"simulate --event 3", "Did you mean '--events'?"},
                                           {"simulate --events 3", "--output is required"}}) {
    CAPTURE(arguments);
    const Outcome outcome = start("reko-mu3e", scratch, arguments);
    CHECK(outcome.code == 2);
    CHECK_THAT(outcome.err, ContainsSubstring(message));
  }
}

TEST_CASE("a file of settings serves both commands, and the command line wins", "[common][command_line]") {
  const Scratch scratch;
  const std::string text =
      "# a study\r\n\r\n[simulate]\r\nevents = 5\r\noutput=in\r\n[Run]  ; the rest\r\ninput = in\r\nINPUT = in\r\n"
      "--output = \"out #1\"  # quoted\r\nbatch: 3\r\n\tMax-Tracks = 77 ; fewer\r\ntracks = no\r\nkick = '0.5'";
  std::string wide = "\xFF\xFE";
  for (const char c : text) wide += {c, '\0'};
  scratch.write("plain.cfg", text);
  REQUIRE(start("reko-mu3e", scratch, "simulate --config plain.cfg").code == 0);
  for (const std::string& bytes : {text, "\xEF\xBB\xBF" + text, wide}) {
    scratch.write("study.cfg", bytes);
    REQUIRE(start("reko-mu3e", scratch, "run --config study.cfg").code == 0);
    const auto report = common::test::report_in(scratch / "out #1");
    CHECK(report.at("events") == 10);
    CHECK(report.at("batch") == 3);
    CHECK(report.at("settings").at("max_tracks") == 77);
    CHECK(report.at("settings").at("tracks") == false);
    CHECK(report.at("settings").at("kick") == 0.5);
  }

  scratch.write("later.cfg", "kick = 0.25\n");
  const char* mixed = "--config plain.cfg run --set max_tracks=66 --batch 2 --config later.cfg in --output other";
  REQUIRE(start("reko-mu3e", scratch, mixed).code == 0);
  const auto report = common::test::report_in(scratch / "other");
  CHECK(report.at("events") == 5);
  CHECK(report.at("batch") == 2);
  CHECK(report.at("settings").at("max_tracks") == 66);
  CHECK(report.at("settings").at("tracks") == false);
  CHECK(report.at("settings").at("kick") == 0.25);
}

TEST_CASE("a fault in a file of settings is named with its line", "[common][command_line]") {
  const Scratch scratch;
  for (const auto& [line, message] :
       {std::pair("hit_eror = 1", "a.cfg: line 3: run has no setting or option 'hit_eror'. Did you mean 'hit_error'?"),
        {"bacth = 1", "Did you mean 'batch'?"},
        {"batch = many", "a.cfg: line 3: --batch takes a whole number"},
        {"hit_error = 0,5", "a.cfg: line 3: hit_error takes a finite number"},
        {"hit_error = -1", "(hit_error is from a.cfg: line 3)"},
        {"streams = 2", "a.cfg: line 3: streams is given twice"},
        {"pvfinder", "a.cfg: line 3: expected NAME = VALUE"},
        {"model = \"open", "a.cfg: line 3: the quote is not closed"},
        {"[simulat]", "Did you mean 'simulate'?"}}) {
    CAPTURE(line);
    scratch.write("a.cfg", std::string("streams = 1\r\n\n") + line);
    const Outcome outcome = start("reko-lhcb", scratch, "run in --config a.cfg --batch 1 --output out");
    CHECK(outcome.code == 2);
    CHECK_THAT(outcome.err, ContainsSubstring(message));
  }
  scratch.write("long.cfg", std::string(common::mebibyte + 1, '\n'));
  CHECK_THAT(start("reko-lhcb", scratch, "run in --config long.cfg").err, ContainsSubstring("1 MiB at most"));
  CHECK_THAT(start("reko-lhcb", scratch, "run in --config absent").err, ContainsSubstring("absent: cannot open"));
  CHECK_FALSE(std::filesystem::exists(scratch / "out"));
}

TEST_CASE("a switch takes a word for true or false", "[common][command_line]") {
  const Scratch scratch;
  REQUIRE(start("reko-mu3e", scratch, "simulate --events 1 --output in").code == 0);
  for (const auto& [word, is_on] : {std::pair("y", true), {"enable", true}, {"No", false}, {"f", false}}) {
    REQUIRE(start("reko-mu3e", scratch, std::string("run in --output out --details=") + word).code == 0);
    CHECK(common::test::report_in(scratch / "out").at("details") == is_on);
  }
  CHECK_THAT(start("reko-mu3e", scratch, "run in --details=maybe").err, ContainsSubstring("takes true or false"));
}

TEST_CASE("a table with no header is refused, or in a folder passed over with a warning", "[common][command_line]") {
  const auto [driver, header] = GENERATE(
      table<std::string, std::string>({{"reko-mu3e", "frame,layer,x,y,z\n"}, {"reko-alice", "sector,row,x,y,z\n"}}));
  const Scratch scratch;
  scratch.write("in/first.csv", header + "0,0,85,1,2\n");
  scratch.write("in/second.csv", "1,0,85,-1.5,2e-1\n");
  scratch.write("in/notes.csv", "day,weather\n1,fair\n");
  const auto folder = start(driver, scratch, "run in");
  CHECK(folder.code == 0);
  CHECK_THAT(folder.err, ContainsSubstring("second.csv is passed over") && !ContainsSubstring("notes.csv"));
  const auto named = start(driver, scratch, "run in/second.csv");
  CHECK(named.code == 1);
  CHECK_THAT(named.err, ContainsSubstring("add a header"));
}
