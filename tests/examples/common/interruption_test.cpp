// SPDX-License-Identifier: Apache-2.0
// What a driver leaves behind when it is stopped, or cannot write.
#include <fcntl.h>
#include <spawn.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <map>

#include "common/program.hpp"
#include "support/app/earlier_run.hpp"

namespace common::test {
namespace {

using Catch::Matchers::ContainsSubstring;
using FolderContents = std::map<std::string, std::string>;

FolderContents contents_of(const std::filesystem::path& folder) {
  FolderContents contents;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    if (entry.is_regular_file()) contents[entry.path().filename().string()] = bytes_in(entry.path());
  }
  return contents;
}

std::ptrdiff_t hidden_in(const std::filesystem::path& folder) {
  return std::ranges::count_if(contents_of(folder), [](const auto& file) { return file.first.starts_with('.'); });
}

/// `reko-mu3e run` into "out", with its tables open, waiting for input that does not come.
class WaitingRun {
 public:
  explicit WaitingRun(const Scratch& scratch, const std::string& format = "csv") {
    const std::string pipe = scratch / "pipe";
    std::vector<std::string> words{std::filesystem::read_symlink("/proc/self/exe").parent_path() / "reko-mu3e",
                                   "run",
                                   pipe,
                                   "--output",
                                   scratch / "out",
                                   "--output-format",
                                   format};
    std::vector<char*> arguments(words.size() + 1);
    std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
    posix_spawnattr_t attributes;
    sigset_t all;
    sigfillset(&all);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &all);  // a shell's background job ignores SIGINT
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);
    REQUIRE(mkfifo(pipe.c_str(), 0600) == 0);
    REQUIRE(posix_spawn(&process_, arguments[0], nullptr, &attributes, arguments.data(), environ) == 0);
    posix_spawnattr_destroy(&attributes);
    while ((pipe_ = open(pipe.c_str(), O_WRONLY | O_NONBLOCK | O_CLOEXEC)) < 0) {
      REQUIRE(waitpid(process_, nullptr, WNOHANG) == 0);
      usleep(2000);
    }
  }
  ~WaitingRun() { close(pipe_); }
  WaitingRun(const WaitingRun&) = delete;
  WaitingRun& operator=(const WaitingRun&) = delete;

  /// Whether the program ended by this signal.
  [[nodiscard]] bool stop(int signal) const {
    int status = 0;
    return kill(process_, signal) == 0 && waitpid(process_, &status, 0) > 0 && WIFSIGNALED(status) &&
           WTERMSIG(status) == signal;
  }

 private:
  pid_t process_ = 0;
  int pipe_ = -1;
};

FolderContents earlier_run(const Scratch& scratch) {
  REQUIRE(start("reko-mu3e", scratch, "simulate --events 200 --signal 1 --output in").code == 0);
  REQUIRE(start("reko-mu3e", scratch, "run in --output out").code == 0);
  return contents_of(scratch / "out");
}

TEST_CASE("a run that is stopped leaves the earlier one's folder as it was", "[interruption]") {
  const Scratch scratch;
  const FolderContents before = earlier_run(scratch);
  const WaitingRun run(scratch, GENERATE("csv", "hdf5"));
  CHECK(hidden_in(scratch / "out") > 0);
  CHECK(run.stop(GENERATE(SIGINT, SIGTERM)));
  CHECK((contents_of(scratch / "out") == before));
}

TEST_CASE("the parts of a killed run go with the next run, and those of a live one stay", "[interruption]") {
  const Scratch scratch;
  const WaitingRun run(scratch);
  const std::ptrdiff_t parts = hidden_in(scratch / "out");
  CHECK(parts == std::ssize(contents_of(scratch / "out")));
  CHECK(start("reko-mu3e", scratch, "simulate --events 1 --output out").code == 2);
  write_whole_file(scratch / "out/other.txt", "from a writer that the folder's lock does not reach");
  CHECK(hidden_in(scratch / "out") == parts);
  CHECK(run.stop(SIGKILL));
  CHECK(hidden_in(scratch / "out") == parts);
  scratch.write("out/.notes.part", "the user's");
  earlier_run(scratch);
  CHECK(hidden_in(scratch / "out") == 1);
}

TEST_CASE("a run that cannot write says so, and leaves the earlier one's folder as it was", "[interruption]") {
  const Scratch scratch;
  const FolderContents before = earlier_run(scratch);
  const Outcome outcome = start("reko-mu3e", scratch, "run in in --output out", "ulimit -f 16 &&");
  CHECK(outcome.code == 1);
  CHECK_THAT(outcome.err, ContainsSubstring("cannot write: File too large"));
  CHECK((contents_of(scratch / "out") == before));
}

TEST_CASE("results.h5 that cannot be written, early or late, gives one line and replaces nothing", "[interruption]") {
  const Scratch scratch;
  const FolderContents before = earlier_run(scratch);
  const std::string run = "run in --details --output-format hdf5 --output ";
  REQUIRE(start("reko-mu3e", scratch, run + "whole").code == 0);
  const std::uintmax_t blocks = (std::filesystem::file_size(scratch / "whole/results.h5") - 1) / 512;
  const std::string limit = std::to_string(blocks * GENERATE(3U, 4U) / 4);
  const Outcome outcome = start("reko-mu3e", scratch, run + "out", "ulimit -f " + limit + " &&");
  CHECK(outcome.code == 1);
  CHECK(outcome.err == "error: out/results.h5: cannot write: File too large\n");
  CHECK((contents_of(scratch / "out") == before));
}

TEST_CASE("a run in one format removes the tables of one in the other", "[interruption]") {
  const Scratch scratch;
  const std::size_t plain = earlier_run(scratch).size();
  REQUIRE(start("reko-mu3e", scratch, "run in --output out --output-format hdf5").code == 0);
  CHECK(report_in(scratch / "out").at("files") == nlohmann::json{"kept.chunks", "results.h5"});
  CHECK(contents_of(scratch / "out").size() == 3);
  CHECK(earlier_run(scratch).size() == plain);
  CHECK_FALSE(std::filesystem::exists(scratch / "out/results.h5"));
}

TEST_CASE("a simulation that cannot write leaves nothing that runs without an error", "[interruption]") {
  const Scratch scratch;
  const auto [driver, options] = GENERATE(table<std::string, std::string>(
      {{"reko-mu3e", "--events 200 --format csv"}, {"reko-lhcb", "--events 40 --pile-up 0.5 --format json"}}));
  REQUIRE(start(driver, scratch, "simulate --events 1 --output in").code == 0);
  const Outcome outcome = start(driver, scratch, "simulate --output in " + options, "ulimit -f 80 &&");
  CHECK(outcome.code == 1);
  CHECK_THAT(outcome.err, ContainsSubstring("cannot write"));
  CHECK(hidden_in(scratch / "in") == 0);
  const Outcome run = start(driver, scratch, "run in");
  CHECK(run.code == 1);
  CHECK_THAT(run.err, ContainsSubstring(driver == "reko-lhcb" ? "the simulation did not finish" : "holds no events"));
}

TEST_CASE("old and new files of a set never lie side by side", "[interruption]") {
  const Scratch scratch;
  for (const char* name : {"a.csv", "b.csv", "report.json", "other"}) scratch.write(name, "old");
  {
    OutputFile a(scratch / "a.csv"), b(scratch / "b.csv"), report(scratch / "report.json");
    for (OutputFile* file : {&a, &b, &report}) {
      file->write("new");
      file->close();
    }
    a.commit();
  }
  CHECK(contents_of(scratch.path()) == FolderContents{{"a.csv", "new"}, {"other", "old"}});
}

TEST_CASE("a run removes the details of the one before, but not another driver's results", "[interruption]") {
  const Scratch scratch;
  const FolderContents plain = earlier_run(scratch);
  REQUIRE(start("reko-mu3e", scratch, "run in --details --output out").code == 0);
  CHECK(contents_of(scratch / "out").size() > plain.size());
  CHECK(earlier_run(scratch).size() == plain.size());
  scratch.write("digis.csv",
                "event,module,strip,adc,noise,gain,good,strips,thickness\n0,369120277,9,90,3,1,1,768,0.029\n");
  REQUIRE(start("reko-cms", scratch, "run digis.csv --output out").code == 0);
  CHECK((contents_of(scratch / "out").at("kept.chunks") == plain.at("kept.chunks")));
}

TEST_CASE("a run fails if its summary is its only result and cannot be written", "[interruption]") {
  const Scratch scratch;
  earlier_run(scratch);
  const std::string to_full_disk = " >/dev/full 2>.err #";  // in place of start()'s own redirections
  const Outcome lost = start("reko-mu3e", scratch, "run in" + to_full_disk);
  CHECK(lost.code == 1);
  CHECK_THAT(lost.err, ContainsSubstring("standard output"));
  CHECK(start("reko-mu3e", scratch, "run in --output out" + to_full_disk).code == 0);
}

TEST_CASE("of an earlier run, only the files that its report lists are removed", "[interruption]") {
  const Scratch scratch;
  for (const char* name : {"outside.csv", "out/hits.csv", "out/notes.csv"}) scratch.write(name, "old");
  scratch.write("out/report.json", R"({"files": ["hits.csv"]})");
  remove_earlier_run(scratch / "out", "reko-cms");
  CHECK(contents_of(scratch / "out").size() == 3);
  scratch.write("out/report.json", R"({"driver": "reko-cms", "files": ["hits.csv", "../outside.csv", "..", 7]})");
  remove_earlier_run(scratch / "out", "reko-cms");
  CHECK(contents_of(scratch / "out") == FolderContents{{"notes.csv", "old"}});
  CHECK(std::filesystem::exists(scratch / "outside.csv"));
}

TEST_CASE("a damaged stream in a pipe stops the run, and no table is written", "[mu3e]") {
  const Scratch scratch;
  REQUIRE(start("reko-mu3e", scratch, "simulate --events 1500 --format csv --output in").code == 0);
  REQUIRE(start("reko-mu3e", scratch, "run /dev/stdin --output sound", "gzip -1 <in/hits.csv | tee hits.gz |").code ==
          0);
  std::string stream = common::test::bytes_in(scratch / "hits.gz");
  scratch.write("junk.gz", stream + "what follows a sound member");
  CHECK(start("reko-mu3e", scratch, "run /dev/stdin --output junk", "cat junk.gz |").code == 1);
  CHECK(common::test::report_in(scratch / "junk").at("events") == 1500);
  stream[stream.size() - 6] ^= 1;  // its CRC-32
  scratch.write("hits.gz", stream);
  const Outcome outcome = start("reko-mu3e", scratch, "run /dev/stdin --output out", "cat hits.gz |");
  CHECK(outcome.code == 1);
  CHECK(common::test::contains(outcome.err, "the gzip stream is damaged. It came through a pipe"));
  CHECK_FALSE(std::filesystem::exists(scratch / "out/events.csv"));
}

}  // namespace
}  // namespace common::test
