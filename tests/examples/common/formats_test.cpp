// SPDX-License-Identifier: Apache-2.0
// What holds for every format that a driver reads.

#include "common/all_formats.hpp"
#include "common/resaved.hpp"
#include "support/catch.hpp"
#include "support/io/csv_reader.hpp"
#include "support/io/event_rows.hpp"

namespace common::test {
namespace {

using Catch::Matchers::ContainsSubstring;

std::string repeated(std::string_view piece, std::size_t count) {
  std::string all;
  for (std::size_t i = 0; i < count; ++i) all += piece;
  return all;
}

/// Some 2 GiB of `piece`, as gzip members.
std::string bomb_of(std::string_view piece) {
  return repeated(gzipped(repeated(piece, mebibyte / piece.size()), Z_DEFAULT_COMPRESSION), 2048);
}

Delivery read_as(const std::string& name, const std::string& bytes) {
  const Scratch scratch;
  format_named(name).prepare(scratch);
  return format_named(name).read(scratch, bytes);
}

TEST_CASE("every table gives the clean file's values however it was saved", "[formats]") {
  std::size_t tables = 0;
  for (const FormatCase& format : all_formats()) {
    if (!format.is_table()) continue;
    const Scratch scratch;
    format.prepare(scratch);
    for (const std::string& clean : format.samples) {
      const std::string expected = format.read(scratch, clean).values;
      REQUIRE(expected.size() > 100);
      for (std::uint64_t seed = 0; seed < 100; ++seed) {
        Random random(seed, tables);
        const std::string bytes = resaved_table(clean, random);
        CAPTURE(format.name, seed, decode_text(bytes));
        const Delivery found = format.read(scratch, bytes);
        CAPTURE(found.problems);
        REQUIRE(found.problems.empty());
        REQUIRE((found.values == expected));
      }
      ++tables;
    }
  }
  CHECK(tables >= 10);
}

TEST_CASE("a JSON event gives the clean file's values however it was saved", "[formats]") {
  const std::string& clean = format_named("lhcb_json").samples[0];
  const std::string expected = read_as("lhcb_json", clean).values;
  for (std::uint64_t seed = 0; seed < 50; ++seed) {
    Random random(seed);
    std::string text, number;
    for (const char c : clean) {
      if (std::string_view("-.0123456789").find(c) != std::string_view::npos) {
        number += c;
        continue;
      }
      text += number.empty() || random.chance(0.7) ? number : '"' + number + '"';
      text += c == ',' ? one_of({",", ", ", ",\n\t", ", // why\n"}, random) : in_random_case({c}, random);
      number.clear();
    }
    CAPTURE(text);
    const Delivery found = read_as("lhcb_json", resaved_text(text, random));
    CAPTURE(found.problems);
    REQUIRE(found.problems.empty());
    REQUIRE((found.values == expected));
  }
}

TEST_CASE("a huge number anywhere in a binary file is read or refused, and a cut file is never whole", "[formats]") {
  for (const FormatCase& format : all_formats()) {
    if (format.is_table() || format.name == "lhcb_json") continue;
    CAPTURE(format.name);
    const Scratch scratch;
    format.prepare(scratch);
    const std::string& valid = format.samples.back();
    REQUIRE(format.read(scratch, valid).problems.empty());
    CHECK_FALSE(format.read(scratch, valid.substr(0, valid.size() - 3)).problems.empty());
    std::size_t refusals = 0;
    for (std::size_t place = 0; place + 4 <= std::min<std::size_t>(valid.size(), 160); place += 4) {
      for (const char* huge : {"\xFF\xFF\xFF\x7F", "\xF0\xFF\xFF\xFF"}) {
        refusals += format.read(scratch, std::string(valid).replace(place, 4, huge)).problems.empty() ? 0 : 1;
      }
    }
    CHECK(refusals > 0);
  }
}

TEST_CASE("a gzip bomb is given up at a stated limit", "[formats]") {
  const auto [name, piece] =
      GENERATE(table<std::string, std::string>({{"alice_events", std::string(1, '\0')},
                                                {"alice_frames", std::string(1, '\0')},
                                                {"mu3e_chunks", std::string(1, '\0')},
                                                {"cms_fed", std::string(1, '\0')},
                                                {"cms_conditions", std::string(4000, ' ') + "\n"},
                                                {"cms_digis", "5," + std::string(4000, '?') + "\n"},
                                                {"lhcb_json", "["}}));
  CAPTURE(name);
  const Delivery found = read_as(name, gzipped(format_named(name).samples[0]) + bomb_of(piece));
  CHECK_THAT(found.problems, ContainsSubstring("limit of 64 MiB"));
  CHECK(found.values.size() < mebibyte);
}

TEST_CASE("a gzip bomb of empty events is given up too", "[formats]") {
  const std::string blanks(4000, ' ');
  CHECK_THAT(read_as("mu3e_hits", gzipped("frame,layer,x,y,z\n") + bomb_of("5,,,," + blanks + '\n')).problems,
             ContainsSubstring("limit of 64 MiB"));
  CHECK_THAT(
      read_as("alice_clusters", gzipped("event,sector,row,x,y,z\n") + bomb_of("5,,,,," + blanks + '\n')).problems,
      ContainsSubstring("limit of 64 MiB"));
  const Delivery marks = read_as("cms_fed", bomb_of("\xFF"));
  CHECK_THAT(marks.problems, ContainsSubstring("limit of 64 MiB"));
  CHECK(marks.values.size() < 16 * mebibyte);
}

TEST_CASE("a file that only packs well is read", "[formats]") {
  const Scratch scratch;
  const std::string zeros(3 * mebibyte, '\0');
  CHECK((read_whole_file(scratch.write("zeros", gzipped(zeros, Z_DEFAULT_COMPRESSION))) == zeros));
  const std::string& hits = format_named("mu3e_hits").samples[0];
  const Delivery found = read_as("mu3e_hits", gzipped(hits + repeated(",,,,,\n", 100'000), Z_DEFAULT_COMPRESSION));
  CHECK(found.problems.empty());
  CHECK((found.values == read_as("mu3e_hits", hits).values));
}

TEST_CASE("sound events are read to the end, however well they pack", "[formats]") {
  const std::string& hits = format_named("mu3e_hits").samples[0];
  const std::size_t header_end = hits.find('\n');
  const std::string header = hits.substr(0, header_end) + ",note\n";
  const std::string row = hits.substr(header_end + 1, hits.find('\n', header_end + 1) - header_end - 1) + ',';
  const std::size_t rows = 2 * max_wasted_bytes / mebibyte + 8;
  const std::string packed_row = gzipped(row + std::string(mebibyte / 2, 'a') + '\n', Z_DEFAULT_COMPRESSION);
  const Delivery found = read_as("mu3e_hits", gzipped(header) + repeated(packed_row, rows));
  CAPTURE(found.problems);
  CHECK(found.problems.empty());
  CHECK((found.values == read_as("mu3e_hits", header + repeated(row + "a\n", rows)).values));
}

TEST_CASE("text that holds nothing is given up at a stated limit", "[formats]") {
  const std::string& digis = format_named("cms_digis").samples[0];
  CHECK_THAT(read_as("cms_digis", digis + std::string(max_idle_csv_rows + 1, '\n')).problems,
             ContainsSubstring("more than 2^22 rows"));
  CHECK_THAT(read_as("cms_digis", digis + repeated("?\n", max_stray_rows + 1)).problems,
             ContainsSubstring("rows before it name no event"));
  CHECK_THAT(read_as("lhcb_json", "{\"x\":" + std::string(mebibyte, '[')).problems,
             ContainsSubstring("limit of 2^20 lists"));
  const std::size_t deep = 100'000;
  CHECK_THAT(read_as("lhcb_json", "{\"x\":" + std::string(deep, '[') + std::string(deep, ']') + "}").problems,
             ContainsSubstring("x[0]: expected a number, found array"));
}

}  // namespace
}  // namespace common::test
