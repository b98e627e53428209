// SPDX-License-Identifier: Apache-2.0
#include "support/io/records.hpp"

#include <algorithm>
#include <atomic>
#include <set>
#include <string>
#include <thread>

#include "common/every_second_piece.hpp"
#include "common/scratch.hpp"
#include "support/catch.hpp"
#include "support/toys/random.hpp"

namespace common::test::records {
namespace {

/// A record is 'R', its size in a byte, and bytes that are all alike.
RecordSize measure(InputFile& head) {
  const std::string_view bytes = head.peek(2);
  if (bytes.size() < 2 || bytes[0] != 'R' || bytes[1] < 3) throw FormatError("header");
  return {static_cast<std::size_t>(bytes[1])};
}

struct Reading {
  std::atomic<std::size_t> decoded{0};
  std::vector<std::string> found;

  bool read(InputFile& file, std::uint64_t index, const std::function<void(std::string&&)>& on_event,
            const ProblemSink& on_problem) {
    ++decoded;
    const std::string place = std::to_string(index) + " at " + std::to_string(file.position());
    try {
      const std::size_t size = measure(file).bytes;
      const std::string_view record = file.peek(size);
      if (record.size() < size || record.find_first_not_of(record[2], 2) != std::string::npos)
        throw FormatError("body");
      on_event(place + record[2]);
      file.skip(size);
    } catch (const FormatError& error) {
      on_problem({Problem::Kind::damaged_event, file.path(), place + error.what()});
      file.skip_to_next("R");
    }
    return true;
  }

  void read_all(const std::filesystem::path& path, bool in_turn) {
    const std::function<void(std::string &&)> on_event = [&](std::string&& event) { found.push_back(event); };
    const ProblemSink on_problem = [&](const Problem& problem) { found.push_back(problem.cause); };
    InputFile file(path);
    for (std::uint64_t index = 0; in_turn && !file.peek(1).empty(); ++index) read(file, index, on_event, on_problem);
    if (!in_turn) read_records(file, measure, std::bind_front(&Reading::read, this), on_event, on_problem);
  }
};

std::string seeded_records(std::size_t count, Random& random) {
  std::string bytes;
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t size = 4 + random.below(70);
    bytes += std::string{'R', static_cast<char>(size)} + std::string(size - 2, static_cast<char>('a' + i % 26));
  }
  return bytes;
}

TEST_CASE("records that other threads read give the events and problems of one thread", "[files]") {
  const Scratch scratch;
  Random random(GENERATE(range(0, 8)));
  std::string bytes = seeded_records(3000, random);
  for (std::size_t i = random.below(20); i > 0; --i) bytes[random.below(bytes.size())] = '\1';
  bytes.resize(bytes.size() - random.below(3));
  Reading plain, parallel;
  plain.read_all(scratch.write("records", bytes), true);
  parallel.read_all(scratch / "records", false);
  CHECK(plain.found.size() > 2980);
  CHECK(parallel.found == plain.found);
}

TEST_CASE("a rank decodes only the records that it claims, beside a file's first and last", "[files]") {
  const Scratch scratch;
  Random random(1);
  scratch.write("records", seeded_records(3000, random));
  std::size_t decoded = 0;
  std::set<std::string> all;
  for (const std::size_t rank : {0, 1}) {
    const EverySecondPiece share(rank);
    Reading own;
    own.read_all(scratch / "records", false);
    decoded += own.decoded;
    all.insert(own.found.begin(), own.found.end());
  }
  CHECK(all.size() == 3000);
  CHECK(decoded == 3000 + 2);
}

TEST_CASE("ordered work is finished in order, within its weight, and throws where it is finished", "[files]") {
  std::vector<int> finished;
  OrderedWork work(10);
  const auto add = [&](int i) {
    const auto slow_at_first = [i] {
      std::this_thread::sleep_for(std::chrono::microseconds(i % 5 == 0 ? 300 : 0));
      return i < 100 ? i : throw std::runtime_error("the last");
    };
    work.add(4, slow_at_first, [&](int value) { finished.push_back(value); });
  };
  for (int i = 0; i <= 100; ++i) {
    add(i);
    CHECK(std::ssize(finished) >= i - 1);
  }
  CHECK_THROWS_WITH(work.finish_all(), "the last");
  CHECK((finished.size() == 100 && std::ranges::is_sorted(finished)));
}

}  // namespace
}  // namespace common::test::records
