// SPDX-License-Identifier: Apache-2.0
#include "support/io/event_rows.hpp"

#include <atomic>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "common/every_second_piece.hpp"
#include "common/scratch.hpp"
#include "support/catch.hpp"

#include "support/toys/random.hpp"

namespace common::test::event_rows_test {
namespace {

struct TableReading {
  std::atomic<std::size_t> parsed_rows{0};
  std::vector<std::string> found;

  struct Builder final : EventBuilder {
    TableReading* reading;
    std::string rows;

    explicit Builder(TableReading* own) : reading(own) {}
    void add(const CsvReader& table) override {
      ++reading->parsed_rows;
      rows += " " + std::to_string(table.line()) + ":" + std::to_string(table.finite(0) + table.finite(2));
    }
    Handover take(std::optional<std::uint64_t> id, bool damaged) override {
      return [own = reading, text = std::to_string(id.value_or(0)) + (damaged ? "!" : "") + std::exchange(rows, {})] {
        own->found.push_back(text);
      };
    }
  };

  explicit TableReading(const std::filesystem::path& path, std::uint64_t common_lines = 0) {
    InputFile file(path);
    CsvReader table(file, {"value", "event", "other"});
    read_event_rows(
        file, table, 1, [this](const ProblemSink&) { return std::make_unique<Builder>(this); },
        [this](const Problem& problem) { found.push_back(problem.cause); },
        {.common_lines = common_lines, .is_parallel = true});
  }
};

/// One row in `sound` is wrong, out of order or no data. A row that ends with a quote is never skimmed.
std::string seeded_table(std::uint64_t seed, std::size_t sound, const std::string& note) {
  Random random(seed);
  const std::string end = note + (seed % 4 == 0 ? "\r\n" : "\n");
  const auto row_of = [seed](const std::string& id, const std::string& value, const std::string& other) {
    return seed % 2 == 0 ? value + "," + other + "," + id + "," : id + "," + value + "," + other + ",";
  };
  const std::string header = row_of("event", "value", "other");
  std::string table = header + "note\n";
  for (std::size_t row = 0, event = 0; row < 20'000; ++row) {
    event += random.below(8) == 0 ? 1 + random.below(2) : 0;
    const std::string id = std::to_string(event), value = std::to_string(random.below(1000));
    const std::vector<std::string> odd{
        "# a comment",
        header,
        row_of(id, value, "1x"),
        row_of(id, "1x", "0"),
        row_of("?", value, "0"),
        row_of(std::to_string(event / 2), value, "0"),
        row_of(id, value, "0") + end.substr(0, note.size()) + "\r" + row_of("0", "1", "0")};
    table += (random.below(sound) == 0 ? odd[random.below(odd.size())] : row_of(id, value, "0")) + end;
  }
  return table;
}

TEST_CASE("a table that other threads parse gives the events and problems of one thread", "[files]") {
  const Scratch scratch;
  const std::uint64_t seed = GENERATE(range(0, 8));
  const std::size_t sound = seed < 4 ? 3000 : 100;
  const TableReading skimmed(scratch.write("plain.csv", seeded_table(seed, sound, "a")));
  const TableReading in_turn(scratch.write("quoted.csv", seeded_table(seed, sound, "\"a\"")));
  CHECK(in_turn.found.size() > 2000);
  CHECK((skimmed.found == in_turn.found));
  CHECK(skimmed.parsed_rows == in_turn.parsed_rows);
}

TEST_CASE("a rank parses little more of a table than the events that it claims", "[files]") {
  const Scratch scratch;
  const auto path = scratch.write("table.csv", seeded_table(1, 1'000'000'000, "a"));
  const TableReading whole(path);
  std::size_t parsed = 0;
  std::set<std::string> all;
  for (const std::size_t rank : {0, 1}) {
    const EverySecondPiece share(rank);
    const TableReading own(path);
    parsed += own.parsed_rows;
    all.insert(own.found.begin(), own.found.end());
  }
  CHECK((all == std::set(whole.found.begin(), whole.found.end())));
  CHECK(parsed < 22'000);
}

TEST_CASE("every rank reads a table's common lines", "[files]") {
  const Scratch scratch;
  const auto path = scratch.write("table.csv", seeded_table(1, 1'000'000'000, "a"));
  const TableReading whole(path);
  const EverySecondPiece share(GENERATE(0, 1));
  const TableReading own(path, 8000);
  REQUIRE(own.found.size() > 900);  // of eight rows each
  CHECK(std::equal(own.found.begin(), own.found.begin() + 900, whole.found.begin()));
  CHECK(own.found.size() < whole.found.size());
}

TEST_CASE("a table is given up only after max_stray_rows in a row that name no event", "[files]") {
  const Scratch scratch;
  const auto last_of = [&](std::size_t strays) {
    std::string table = "event,value,other\n";
    for (int event = 0; event < 2; ++event) {
      table += std::to_string(event) + ",1,0\n";
      for (std::size_t row = 0; row < strays; ++row) table += "?,1,0\n";
    }
    return TableReading(scratch.write("table.csv", table + "2,1,0\n3,1,0\n")).found.back();
  };
  CHECK(last_of(max_stray_rows - 1).starts_with("3 "));
  CHECK(last_of(max_stray_rows).starts_with("0!"));
}

}  // namespace
}  // namespace common::test::event_rows_test
