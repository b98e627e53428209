// SPDX-License-Identifier: Apache-2.0
// The drivers under Open MPI's launcher, on this machine, against one process.
#ifdef REKO_MPIEXEC

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>
#include <map>
#include <sstream>
#include <string>

#include "common/program.hpp"

namespace ranks_test {

namespace fs = std::filesystem;
using Catch::Matchers::ContainsSubstring;
using common::test::Outcome;
using common::test::Scratch;
using nlohmann::json;

/// `prelude` is shell code that each rank runs first, with its number in $rank. Without one mpiexec starts the driver
/// itself. Ranks talk through shared memory.
Outcome launch(const std::string& driver, const Scratch& scratch, int ranks, const std::string& arguments,
               const std::string& prelude = "") {
  scratch.write(".rank.sh", "export REKO_MPI=1\nrank=$OMPI_COMM_WORLD_RANK\n" + prelude + "\nexec \"$@\"\n");
  const std::string launcher =
      "OMP_NUM_THREADS=1 OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_pml=ob1 "
      "OMPI_MCA_btl=self,vader OMPI_MCA_btl_vader_single_copy_mechanism=none OMPI_MCA_oob_tcp_if_include=lo "
      "OMPI_MCA_plm=isolated OMPI_MCA_odls_base_sigkill_timeout=0 timeout -k 5 120 " +
      common::test::shell_word(REKO_MPIEXEC) + " --oversubscribe --bind-to none --stdin none -n " +
      std::to_string(ranks) + (prelude.empty() ? "" : " sh .rank.sh");
  return start(driver, scratch, arguments, launcher);
}

int occurrences(const std::string& text, const std::string& part) {
  int count = 0;
  for (std::size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

/// Hidden files and folders too.
std::map<std::string, std::string> files_in(const fs::path& folder) {
  std::map<std::string, std::string> files;
  for (const fs::path& path : fs::directory_iterator(folder)) {
    const bool is_compared = fs::is_regular_file(path) && path.filename() != "report.json";
    files[path.filename().string()] = is_compared ? common::test::bytes_in(path) : "";
  }
  return files;
}

bool depends_on_ranks(const std::string& text) {
  return std::ranges::any_of(std::array{"second", "/stages", "/ranks", "/capacity_retries", "/device_bytes", "Speed ",
                                        "Stages ", "Ranks ", "Output ", "Memory ", "clusters/s"},
                             [&](const char* part) { return common::test::contains(text, part); }) &&
         !common::test::contains(text, "secondar") && !text.ends_with("/milliseconds");
}

json steady_values(const json& report) {
  json values = json::object();
  const json flat = report.flatten();
  for (const auto& [place, value] : flat.items()) {
    if (!depends_on_ranks(place)) values[place] = value;
  }
  return values;
}

std::string steady_lines(const std::string& summary) {
  std::istringstream text(summary);
  std::string lines;
  for (std::string line; std::getline(text, line);) lines += depends_on_ranks(line) ? "" : line + "\n";
  return lines;
}

void check_same_report(const json& one, const json& many) {
  const json expected = steady_values(one), found = steady_values(many);
  CHECK(found.size() == expected.size());
  for (const auto& [place, value] : expected.items()) {
    CAPTURE(place);
    if (!value.is_number_float()) {
      CHECK(found.at(place) == value);
    } else {
      CHECK(std::abs(found.at(place).get<double>() - value.get<double>()) <= 1e-9 * std::abs(value.get<double>()));
    }
  }
}

/// Runs on one process, over any earlier run, and on two and three ranks. Returns the report of three.
json check_as_one_process(const std::string& driver, const Scratch& scratch, const std::string& inputs, int code = 0) {
  CAPTURE(driver, inputs);
  const Outcome one = start(driver, scratch, "run " + inputs + " --output one", "OMP_NUM_THREADS=1");
  CAPTURE(one.err);
  REQUIRE(one.code == code);
  const auto expected = files_in(scratch / "one");
  for (const int ranks : {2, 3}) {
    fs::remove_all(scratch / "many");
    const Outcome many = launch(driver, scratch, ranks, "run " + inputs + " --output many");
    CAPTURE(ranks, many.err);
    REQUIRE(many.code == code);
    CHECK(steady_lines(many.out) == steady_lines(one.out));
    std::istringstream messages(one.err);
    for (std::string line; std::getline(messages, line);) {
      CHECK(occurrences(many.err, line + "\n") == occurrences(one.err, line + "\n"));
    }
    const auto found = files_in(scratch / "many");
    CHECK(found.size() == expected.size());
    for (const auto& file : expected) {
      CAPTURE(file.first);
      CHECK((found.at(file.first) == file.second));
    }
    check_same_report(common::test::report_in(scratch / "one"), common::test::report_in(scratch / "many"));
  }
  return common::test::report_in(scratch / "many");
}

void check_all_worked(const json& report) {
  REQUIRE(report.at("ranks").size() == 3);
  for (const json& rank : report.at("ranks")) {
    CHECK(rank.at("events") > 0);
    CHECK(rank.at("host") == report.at("ranks").at(0).at("host"));
    CHECK(rank.contains("device"));
  }
}

void simulate(const std::string& driver, const Scratch& scratch, const std::string& arguments) {
  REQUIRE(start(driver, scratch, "simulate " + arguments).code == 0);
}

void damage_middle(const Scratch& scratch, const fs::path& file) {
  std::string bytes = common::read_whole_file(scratch / file);
  bytes[bytes.size() / 2] ^= 1;
  scratch.write(file, bytes);
}

TEST_CASE("ranks give reko-lhcb's tables for many files, a bad one, one file and one event", "[lhcb][mpi]") {
  const Scratch scratch;
  simulate("reko-lhcb", scratch, "--events 9 --pile-up 3 --output banks");
  simulate("reko-lhcb", scratch, "--events 7 --pile-up 3 --seed 1 --format mdf --output mdf");
  simulate("reko-lhcb", scratch, "--events 1 --pile-up 3 --format json --output single");
  scratch.write("bad, \"one\".json", "{\"x\": [1,");
  scratch.write("barren/notes.json", "{}");
  fs::rename(scratch / "mdf/events.mdf", scratch / "mdf/two\n1,lines.mdf");
  const json many =
      check_as_one_process("reko-lhcb", scratch, "absent banks barren single bad* mdf banks --details", 1);
  CHECK(many.at("unreadable_inputs_count") == 3);
  CHECK(many.at("geometry").size() == 2);
  check_all_worked(many);
  check_all_worked(check_as_one_process("reko-lhcb", scratch, "mdf --batch 2 --streams 2"));
  CHECK(check_as_one_process("reko-lhcb", scratch, "single").at("events") == 1);
}

TEST_CASE("ranks give reko-silicon's tables and score for many files and a bad one", "[silicon][mpi]") {
  const Scratch scratch;
  simulate("reko-silicon", scratch, "--events 7 --pileup 2 --layout compact --output in");
  scratch.write("in/event000000003-hits.csv", "x,y,z,volume_id,layer_id,module_id\n0,0,0,99,1,1\n");
  check_all_worked(check_as_one_process("reko-silicon", scratch, "in --details", 1));
}

TEST_CASE("ranks give reko-cms's tables for one file with a bad event, and for many files", "[cms][mpi]") {
  const Scratch scratch;
  simulate("reko-cms", scratch, "--events 4 --pile-up 0 --output in");
  const std::string buffers = common::read_whole_file(scratch / "in/events.fed");
  scratch.write("in/events.fed", buffers.substr(0, buffers.size() - 100));
  check_all_worked(check_as_one_process("reko-cms", scratch, "in --details", 1));
  for (int file = 0; file < 6; ++file) {
    const std::string row = "0,369120277," + std::to_string(10 + file) + ",90,3,1,1,768,0.029\n";
    scratch.write("digis/" + std::to_string(file) + ".csv",
                  "event,module,strip,adc,noise,gain,good,strips,thickness\n" + row);
  }
  check_all_worked(check_as_one_process("reko-cms", scratch, "digis"));
}

TEST_CASE("ranks give reko-alice's tables for events, and for time frames that stay whole", "[alice][mpi]") {
  const Scratch scratch;
  simulate("reko-alice", scratch, "--events 4 --dn-deta 3 --pile-up 0 --output events");
  simulate("reko-alice", scratch, "--events 3 --system pp --rate 10 --length 0.4 --output frames");
  const json frames = check_as_one_process("reko-alice", scratch, "frames --set slice_core=150 --details");
  CHECK(frames.at("time_frames").at("slices") > 3);
  check_all_worked(frames);
  scratch.write("bad.tpc", "not clusters");
  const json events = check_as_one_process("reko-alice", scratch, "events bad.tpc events events --set bz=0.49", 1);
  CHECK(events.at("warnings").size() == 1);
  check_all_worked(events);
}

TEST_CASE("ranks that pass over each other's records still find their truth", "[alice][mpi][statistics]") {
  const Scratch scratch;
  simulate("reko-alice", scratch, "--events 2000 --dn-deta 0.2 --pile-up 0 --output events");
  const json report = check_as_one_process("reko-alice", scratch, "events");
  CHECK(report.at("physics").at("events") == 2000);
  check_all_worked(report);
}

TEST_CASE("ranks give reko-mu3e's tables and kept frames, from chunks and from tables", "[mu3e][mpi]") {
  const Scratch scratch;
  simulate("reko-mu3e", scratch, "--events 1500 --signal 0.9 --output chunks");
  simulate("reko-mu3e", scratch, "--events 40 --signal 0.5 --format csv --output table");
  damage_middle(scratch, "chunks/hits.chunks");
  const json one_file = check_as_one_process("reko-mu3e", scratch, "chunks", 1);
  CHECK(one_file.at("kept_frames") > 300);
  check_all_worked(one_file);
  simulate("reko-mu3e", scratch, "--events 3000 --output cut");
  fs::resize_file(scratch / "cut/hits.truth", fs::file_size(scratch / "cut/hits.truth") / 3);
  CHECK(check_as_one_process("reko-mu3e", scratch, "cut").at("damaged_truth_count") == 1);
  check_all_worked(check_as_one_process("reko-mu3e", scratch, "table table table table --batch 16 --details"));
}

TEST_CASE("ranks share one table, one compressed file, and time frames with damaged blocks", "[mpi]") {
  const Scratch scratch;
  simulate("reko-mu3e", scratch, "--events 1500 --signal 0.5 --format csv --output hits");
  std::string hits = common::read_whole_file(scratch / "hits/hits.csv");
  hits[hits.find('.', hits.size() / 2)] = 'x';
  scratch.write("hits/hits.csv", hits);
  check_all_worked(check_as_one_process("reko-mu3e", scratch, "hits", 1));
  fs::remove_all(scratch / "one");

  simulate("reko-alice", scratch, "--events 12 --dn-deta 1 --pile-up 0 --format csv --output table");
  check_all_worked(check_as_one_process("reko-alice", scratch, "table"));
  simulate("reko-alice", scratch, "--events 5 --system pp --rate 20 --length 0.4 --output frames");
  damage_middle(scratch, "frames/clusters.tpc");
  REQUIRE(std::system(("gzip -1 " + common::test::shell_word(scratch / "frames/clusters.tpc")).c_str()) == 0);
  check_all_worked(check_as_one_process("reko-alice", scratch, "frames", 1));
}

TEST_CASE("ranks give the bytes of results.h5, with several chunks in several tables", "[mpi][hdf5]") {
  const Scratch scratch;
  const std::string options = " --details --output-format hdf5";
  simulate("reko-cms", scratch, "--events 6 --pile-up 30 --output strips");
  check_all_worked(check_as_one_process("reko-cms", scratch, "strips" + options));
  fs::remove_all(scratch / "one");
  simulate("reko-alice", scratch, "--events 3 --system pp --rate 40 --length 0.4 --output frames");
  check_all_worked(check_as_one_process("reko-alice", scratch, "frames --set slice_core=150" + options));
}

TEST_CASE("a rank that fails ends the job, is named, and leaves no table", "[mu3e][mpi]") {
  const Scratch scratch;
  simulate("reko-mu3e", scratch, "--events 1500 --output in");
  const auto check_failure = [&](const std::string& prelude, const std::string& rank, const std::string& cause) {
    CAPTURE(prelude);
    const Outcome outcome = launch("reko-mu3e", scratch, 3, "run in --details --output out", prelude);
    CHECK(outcome.code == 1);
    CHECK(outcome.out.empty());
    CHECK(occurrences(outcome.err, "error: ") == 1);
    CHECK_THAT(outcome.err, ContainsSubstring(rank) && ContainsSubstring(cause));
    CHECK(fs::is_empty(scratch / "out"));
  };
  // A rank in another working folder is as one on a node with other files.
  scratch.write("blocked/out", "a file");
  check_failure("[ $rank = 2 ] && cd blocked", "error: rank 2 on ", "cannot write");
  fs::create_directory(scratch / "bare");
  check_failure("[ $rank = 1 ] && cd bare", "but rank 1 found 0", "all ranks must see the same files");

  // The last rank throws when it comes to its last file. An earlier run's files stay as they were.
  REQUIRE(start("reko-mu3e", scratch, "run in --output earlier").code == 0);
  const auto earlier = files_in(scratch / "earlier");
  fs::create_directory(scratch / "late");
  fs::create_symlink("../earlier/kept.chunks", scratch / "late/linked.chunks");
  const Outcome thrown = launch("reko-mu3e", scratch, 3, "run in in late --output earlier");
  CHECK(thrown.code == 2);
  CHECK_THAT(thrown.err, ContainsSubstring("error: rank 2 on ") && ContainsSubstring("would replace the input"));
  CHECK((files_in(scratch / "earlier") == earlier));

  // Rank 0 reads the first input, and then waits for ever on a pipe.
  const std::string kill_later = "(while [ ! -d out/.rank0 ]; do sleep 0.05; done; kill -9 $$) &";
  const Outcome killed = launch("reko-mu3e", scratch, 2, "run in pipe --output out",
                                "if [ $rank = 0 ]; then mkfifo pipe; else " + kill_later + " fi");
  CHECK(killed.code == 128 + 9);
  CHECK_THAT(killed.err, ContainsSubstring("rank 1"));
  for (const auto& [name, bytes] : files_in(scratch / "out")) CHECK(name.starts_with('.'));
}

TEST_CASE("help, simulate and a wrong command line come once from several ranks", "[mu3e][mpi]") {
  const Scratch scratch;
  CHECK(launch("reko-mu3e", scratch, 2, "--help").out == start("reko-mu3e", scratch, "--help").out);
  const Outcome made = launch("reko-mu3e", scratch, 2, "simulate --events 3 --output in");
  CHECK(made.code == 0);
  CHECK(occurrences(made.out, "Events") == 1);
  const Outcome wrong = launch("reko-mu3e", scratch, 3, "run in --set kik=1 --output out");
  CHECK(wrong.code == 2);
  CHECK(occurrences(wrong.err, "Did you mean 'kick'?") == 1);

  const std::string own_output = "set -- \"$@\" --output out$rank";
  const Outcome unlike = launch("reko-mu3e", scratch, 2, "run in", own_output);
  CHECK(unlike.code == 2);
  CHECK_THAT(unlike.err, ContainsSubstring("rank 1 has another command line"));
  CHECK_FALSE((fs::exists(scratch / "out") || fs::exists(scratch / "out1")));
}

TEST_CASE("ranks share a run whatever the driver's file is called", "[mu3e][mpi]") {
  const Scratch scratch;
  REQUIRE(start("reko-mu3e", scratch, "simulate --events 3 --output in").code == 0);
  fs::create_symlink(fs::read_symlink("/proc/self/exe").parent_path() / "reko-mu3e", scratch / "trigger");
  REQUIRE(launch(fs::absolute(scratch / "trigger").string(), scratch, 2, "run in --output out").code == 0);
  CHECK(common::test::report_in(scratch / "out").at("ranks").size() == 2);
}

TEST_CASE("under an unknown launcher, REKO_MPI=1 shares the run if MPI finds the ranks, or else stops", "[mu3e][mpi]") {
  const Scratch scratch;
  REQUIRE(start("reko-mu3e", scratch, "simulate --events 3 --output in").code == 0);
  const std::string unknown = "unset OMPI_COMM_WORLD_RANK OMPI_COMM_WORLD_SIZE";
  REQUIRE(launch("reko-mu3e", scratch, 2, "run in --output out", unknown).code == 0);
  CHECK(common::test::report_in(scratch / "out").at("ranks").size() == 2);
  CHECK(common::test::report_in(scratch / "out").at("events") == 3);

  const std::string in_one_task = unknown + "; export SLURM_PROCID=0 SLURM_STEP_NUM_TASKS=1";
  REQUIRE(launch("reko-mu3e", scratch, 2, "run in --output nested", in_one_task).code == 0);
  CHECK(common::test::report_in(scratch / "nested").at("ranks").size() == 2);

  const Outcome alone = launch("reko-mu3e", scratch, 1, "run in --output alone", unknown);
  CHECK(alone.code == 2);
  CHECK_THAT(alone.err, ContainsSubstring("REKO_MPI=1, but no other rank can be found"));
  CHECK_FALSE(fs::exists(scratch / "alone"));
  CHECK(launch("reko-mu3e", scratch, 1, "run in --output alone", "true").code == 0);
}

TEST_CASE("the drivers that a script starts on each rank run on their own", "[mu3e][mpi]") {
  const Scratch scratch;
  const std::string script =
      "unset REKO_MPI; [ $rank = 0 ] && exit; \"$1\" simulate --events $rank --output in$rank; "
      "set -- \"$@\" in$rank --output out$rank";
  REQUIRE(launch("reko-mu3e", scratch, 3, "run", script).code == 0);
  CHECK(common::test::report_in(scratch / "out1").at("events") == 1);
  CHECK(common::test::report_in(scratch / "out2").at("events") == 2);
}

}  // namespace ranks_test

#endif
