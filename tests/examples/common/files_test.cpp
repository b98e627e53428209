// SPDX-License-Identifier: Apache-2.0
#include <fcntl.h>
#include <lzma.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <zstd.h>

#include <csignal>
#include <vector>

#include "common/scratch.hpp"
#include "support/app/inputs.hpp"
#include "support/catch.hpp"
#include "support/io/input_file.hpp"
#include "support/io/output_file.hpp"
#include "support/toys/random.hpp"

using namespace common;
using namespace common::test;
using Catch::Matchers::ContainsSubstring;
namespace fs = std::filesystem;

namespace {

/// Makes writes fail beyond a size, as on a full disk.
class FileSizeLimit {
 public:
  explicit FileSizeLimit(rlim_t bytes) : handler_(std::signal(SIGXFSZ, SIG_IGN)) {
    getrlimit(RLIMIT_FSIZE, &before_);
    const rlimit limit{bytes, before_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &limit);
  }
  ~FileSizeLimit() {
    setrlimit(RLIMIT_FSIZE, &before_);
    std::signal(SIGXFSZ, handler_);
  }

 private:
  void (*handler_)(int);
  rlimit before_{};
};

struct Walk {
  std::vector<std::string> read;
  std::vector<Problem> problems;

  explicit Walk(const fs::path& input) {
    const auto filter = [](const fs::path& path, bool) { return path.filename() != "unwanted"; };
    const auto reader = [&](const fs::path& file) -> std::size_t {
      const std::string bytes = read_whole_file(file);
      if (bytes == "other") {
        throw NotAnEvent("something else");
      }
      if (bytes == "broken") {
        throw FormatError("it is broken");
      }
      read.push_back(file.lexically_relative(input).string());
      return 1;
    };
    read_input(input, filter, reader, [&](const Problem& problem) { problems.push_back(problem); });
  }
};

}  // namespace

TEST_CASE("a window gives a file's bytes, gzipped or not", "[files]") {
  const Scratch scratch;
  Random random(2);
  std::string bytes(300'000, '\0');
  for (char& byte : bytes) {
    byte = static_cast<char>('a' + random.below(26));
  }
  const std::string two_members = gzipped(bytes.substr(0, 1000)) + gzipped(bytes.substr(1000));
  for (const std::string& stored : {bytes, gzipped(bytes), two_members}) {
    InputFile file(scratch.write("file", stored));
    while (file.position() < bytes.size()) {
      const std::size_t count = random.below(50'000);
      REQUIRE((file.peek(count) == bytes.substr(file.position(), count)));
      file.skip(count / 2);
    }
    CHECK(file.peek(1).empty());
    CHECK(file.fault().empty());
  }
}

TEST_CASE("shared bytes outlive the window and the file, mapped or not", "[files]") {
  const Scratch scratch;
  std::string bytes(GENERATE(300'000, 70 * mebibyte), '\0');
  for (std::size_t i = 0; i < bytes.size(); i += 1000) bytes[i] = static_cast<char>(i / 1000);
  Random random(4);
  std::vector<std::pair<std::uint64_t, SharedBytes>> kept;
  for (InputFile file(scratch.write("file", bytes)); !file.peek(1).empty();) {
    kept.emplace_back(file.position(), file.share(1 + random.below(bytes.size() / 8)));
    file.skip(kept.back().second.view.size());
  }
  for (const auto& [place, part] : kept) CHECK((part.view == std::string_view(bytes).substr(place, part.view.size())));
  CHECK(kept.back().first + kept.back().second.view.size() == bytes.size());
}

TEST_CASE("a mapped file that shrinks ends the program with its name, and leaves no part", "[files]") {
  const Scratch scratch;
  const fs::path input = scratch.write("in/events", std::string(3 * mebibyte, 'x')), log = scratch.write("log", "");
  const pid_t child = fork();
  if (child == 0) {
    dup2(open(log.c_str(), O_WRONLY), STDERR_FILENO);
    InputFile file(input);
    const OutputFile output(scratch / "out/table");
    fs::resize_file(input, 10);
    _exit(file.peek(3 * mebibyte).back());
  }
  int status = 0;
  waitpid(child, &status, 0);
  CHECK((WIFEXITED(status) && WEXITSTATUS(status) == exit_failure));
  CHECK_THAT(read_whole_file(log), ContainsSubstring("in/events: after byte 0: the file became shorter"));
  CHECK(fs::is_empty(scratch / "out"));
}

TEST_CASE("Zstandard and xz are read like gzip, and their damage is named", "[files]") {
  const Scratch scratch;
  const std::string text(200'000, 'a');
  std::string zstd(1000, '\0'), xz(1000, '\0');
  zstd.resize(ZSTD_compress(zstd.data(), zstd.size(), text.data(), text.size(), 1));
  std::size_t size = 0;
  REQUIRE(lzma_easy_buffer_encode(0, LZMA_CHECK_CRC32, nullptr, reinterpret_cast<const std::uint8_t*>(text.data()),
                                  text.size(), reinterpret_cast<std::uint8_t*>(xz.data()), &size,
                                  xz.size()) == LZMA_OK);
  xz.resize(size);
  for (const auto& [name, member] : {std::pair("Zstandard", zstd), {"xz", xz}, {"gzip", gzipped(text)}}) {
    const auto read = [&](const std::string& stored) { return read_whole_file(scratch.write("file", stored)); };
    CHECK((read(member + member + std::string(8, '\0')) == text + text));
    CHECK_THROWS_WITH(read(member.substr(0, member.size() - 1)),
                      ContainsSubstring(name + std::string(" stream is cut short")));
    CHECK_THROWS_WITH(read(member + "x" + member.substr(1)),
                      ContainsSubstring(name + std::string(" stream is damaged")));
  }
  CHECK(plain_extension("A.MDF.zst") == ".mdf");
  const fs::path packed = scratch.write("geometry.xz", xz);
  CHECK(find_near(scratch / "event", "geometry") == packed);
}

TEST_CASE("no byte of a compressed member is given before its checksum is known to hold", "[files]") {
  const Scratch scratch;
  std::string text;
  for (int i = 0; i < 50'000; ++i) text += std::to_string(i * 7919) + "\n";
  std::string flipped = gzipped(text);
  flipped[flipped.size() / 2] ^= 4;
  for (const std::string& sound : {std::string(), text}) {
    InputFile file(scratch.write("table", (sound.empty() ? "" : gzipped(sound)) + flipped));
    CHECK((file.rest() == sound));
    CHECK_THAT(file.fault(), ContainsSubstring("the gzip stream is damaged"));
  }
}

TEST_CASE("a format that no driver reads is refused by its name", "[files]") {
  const Scratch scratch;
  using namespace std::string_literals;
  const std::string tar = std::string(257, 'a') + "ustar\0"s;
  for (const auto& [start, name] : {std::pair("root\0\0\xF4"s, "ROOT"),
                                    {"\x89HDF\r\n", "HDF5"},
                                    {"BZh91AY&SY", "bzip2"},
                                    {tar, "tar archive"},
                                    {gzipped(tar), "tar archive"}}) {
    CHECK_THROWS_WITH(read_whole_file(scratch.write("events.mdf", start)), ContainsSubstring(name));
  }
  CHECK(read_whole_file(scratch.write("table", "root,leaf\n")) == "root,leaf\n");
}

TEST_CASE("a file that cannot be read whole is refused with the cause", "[files]") {
  const Scratch scratch;
  CHECK_THROWS_WITH(read_whole_file(scratch / "absent"), ContainsSubstring("absent: cannot open"));
  std::string packed = gzipped("some text");
  CHECK_THROWS_WITH(read_whole_file(scratch.write("cut", packed.substr(0, packed.size() - 1))),
                    ContainsSubstring("cut short"));
  packed[packed.size() - 6] ^= 1;
  CHECK_THROWS_WITH(read_whole_file(scratch.write("flipped", packed)), ContainsSubstring("damaged"));

  const std::string member = gzipped(std::string(mebibyte, ' '));
  std::string bomb;
  for (std::size_t i = 0; i <= max_whole_file_bytes / mebibyte; ++i) {
    bomb += member;
  }
  CHECK_THROWS_WITH(read_whole_file(scratch.write("bomb", bomb)), ContainsSubstring("limit of 64 MiB"));
}

TEST_CASE("an output file appears only when committed", "[files]") {
  const Scratch scratch;
  const fs::path path = scratch.write("table", "old");
  SECTION("abandoned") {
    OutputFile file(path);
    file.write("new");
  }
  SECTION("the disk is full") {
    const std::size_t size = GENERATE(100, 100'000);  // noticed on closing, and on writing
    std::string message;
    try {
      const FileSizeLimit limit(10);
      write_whole_file(path, std::string(size, 'x'));
    } catch (const std::runtime_error& error) {
      message = error.what();
    }
    CHECK_THAT(message, ContainsSubstring("table: cannot write"));
  }
  CHECK(read_whole_file(path) == "old");
  CHECK(std::distance(fs::directory_iterator(scratch.path()), fs::directory_iterator()) == 1);
}

TEST_CASE("a folder is read in natural order, past what is unwanted or broken", "[files]") {
  const Scratch scratch;
  for (const char* name : {"e10", "e2", "e3/b", "e3/a", ".hidden", ".cache/e1", "unwanted/e1"}) {
    scratch.write(name, "event");
  }
  scratch.write("e4", "broken");
  scratch.write("notes/e5", "other");
  fs::create_directory_symlink(scratch.path(), scratch / "loop");

  const Walk walk(scratch.path());
  CHECK(walk.read == std::vector<std::string>{"e2", "e3/a", "e3/b", "e10"});
  REQUIRE(walk.problems.size() == 1);
  CHECK(walk.problems[0].file == scratch / "e4");

  CHECK(Walk(scratch / "notes").problems.at(0).cause == "the folder holds no events");
  CHECK(Walk(scratch / "notes/e5").problems.at(0).cause == "something else");
  CHECK(Walk(scratch / ".hidden").read.size() == 1);
}

TEST_CASE("a companion file is found beside a file or one folder up", "[files]") {
  const Scratch scratch;
  const fs::path above = scratch.write("a/geometry.gz", "");
  const fs::path beside = scratch.write("a/b/geometry", "");
  scratch.write("a/c/d/event", "");
  CHECK(find_near(scratch / "a/b/event", "geometry") == beside);
  CHECK(find_near(scratch / "a/c/event", "geometry") == above);
  CHECK(fs::equivalent(find_near(scratch / "a/c/./event", "geometry").value(), above));
  CHECK_FALSE(find_near(scratch / "a/c/d/event", "geometry"));
}
