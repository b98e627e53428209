// SPDX-License-Identifier: Apache-2.0
// No run replaces a file that it reads, or writes beside another run.
#include <filesystem>
#include <map>
#include <string>

#include "common/program.hpp"
#include "support/io/folder_lock.hpp"

namespace inputs_kept_test {

namespace fs = std::filesystem;
using Catch::Matchers::ContainsSubstring;
using common::test::Outcome;
using common::test::Scratch;

std::map<fs::path, std::string> files_below(const fs::path& folder) {
  std::map<fs::path, std::string> files;
  for (const fs::path& path : fs::recursive_directory_iterator(folder)) {
    files[path] = fs::is_regular_file(path) ? common::read_whole_file(path) : "";
  }
  return files;
}

void check_refused(const std::string& driver, const Scratch& scratch, const std::string& arguments,
                   const std::string& name) {
  CAPTURE(driver, arguments);
  const auto before = files_below(scratch / "out");
  const Outcome outcome = start(driver, scratch, "run " + arguments + " --output out");
  CHECK(outcome.code == 2);
  CHECK_THAT(outcome.err, ContainsSubstring("would replace the input out/" + name));
  CHECK((files_below(scratch / "out") == before));
}

constexpr const char* mu3e_hits = "frame,layer,x,y,z\n0,0,23.3,0,1\n0,1,29.8,1,2\n";
constexpr const char* tpc_clusters = "sector,row,x,y,z\n0,0,85.2,0,10\n0,1,86.0,0,10.1\n";

TEST_CASE("an input with the name of a result is kept, however it is reached", "[common][outputs]") {
  const auto [driver, name, text] = GENERATE(table<std::string, std::string, std::string>(
      {{"reko-mu3e", "frames.csv", mu3e_hits},
       {"reko-alice", "events.csv", tpc_clusters},
       {"reko-cms", "clusters.csv", "event,module,strip,adc,noise,gain,good\n0,1,5,100,4,1,1\n"}}));
  const Scratch scratch;
  const fs::path input = scratch.write("out/" + name, text);
  fs::create_directories(scratch / "soft");
  fs::create_symlink(input, scratch / "soft/a.csv");
  fs::create_hard_link(input, scratch / "hard.csv");
  for (const std::string& way : {"out/" + name, std::string("out"), std::string("soft"), std::string("hard.csv")}) {
    check_refused(driver, scratch, way, name);
  }
}

TEST_CASE("so are files that options name, and a file that gives an error", "[common][outputs]") {
  const Scratch scratch;
  scratch.write("in.csv", tpc_clusters);
  scratch.write("out/tracks.csv", "layer,x,y,z\n0,0,3.9,2\n");
  check_refused("reko-alice", scratch, "in.csv --its out/tracks.csv", "tracks.csv");
  scratch.write("out/input.csv", tpc_clusters);
  check_refused("reko-alice", scratch, "out", "tracks.csv");  // which holds no events, and is passed over
  scratch.write("out/report.json", "batch = 3\n");
  check_refused("reko-alice", scratch, "in.csv --config out/report.json", "report.json");
  check_refused("reko-lhcb", scratch, "out/report.json", "report.json");
  scratch.write("out/events.csv", "sector,row,x,y\n0,0,85.2,0\n");
  fs::remove(scratch / "out/report.json");
  fs::remove(scratch / "out/tracks.csv");
  check_refused("reko-alice", scratch, "out", "events.csv");
}

TEST_CASE("a run may write beside its inputs, again and again", "[common][outputs]") {
  const Scratch scratch;
  scratch.write("out/input.csv", mu3e_hits);
  for (const char* more : {" --details", "", ""}) {
    REQUIRE(start("reko-mu3e", scratch, std::string("run out --output out") + more).code == 0);
    CHECK(common::test::report_in(scratch / "out").at("events") == 1);
  }
  const auto before = files_below(scratch / "out");
  CHECK(start("reko-mu3e", scratch, "run mistyped.csv --output out").code == 1);
  CHECK((files_below(scratch / "out") == before));
  for (const auto& [file, bytes] : before) {  // without their report, the kept frames are the user's
    if (file.stem() != "input" && file.stem() != "kept") fs::remove(file);
  }
  check_refused("reko-mu3e", scratch, "out", "kept.chunks");
}

TEST_CASE("a second command is refused while one writes to a folder", "[common][outputs]") {
  const Scratch scratch;
  scratch.write("hits.csv", mu3e_hits);
  {
    const common::FolderLock first(scratch / "a/b");
    for (const char* command : {"run hits.csv --output a/b", "simulate --events 1 --output a/../a/b/"}) {
      const Outcome second = start("reko-mu3e", scratch, command);
      CHECK(second.code == 2);
      CHECK_THAT(second.err, ContainsSubstring("another task is writing there"));
    }
  }
  CHECK_FALSE(fs::exists(scratch / "a"));

  fs::create_directory(scratch / "own");
  { const common::FolderLock lock(scratch / "new/../own"); }
  CHECK((fs::exists(scratch / "own") && !fs::exists(scratch / "new")));
}

}  // namespace inputs_kept_test
