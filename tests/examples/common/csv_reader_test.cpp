// SPDX-License-Identifier: Apache-2.0
#include "support/io/csv_reader.hpp"

#include <cmath>
#include <iostream>
#include <sstream>

#include "common/resaved.hpp"
#include "common/scratch.hpp"
#include "support/catch.hpp"
#include "support/io/text.hpp"
#include "support/toys/random.hpp"

namespace common::test {
namespace {

using Catch::Matchers::ContainsSubstring;
using Rows = std::vector<std::pair<std::int64_t, float>>;

Rows rows_of(const std::string& bytes) {
  const Scratch scratch;
  InputFile file(scratch.write("table.csv", bytes));
  CsvReader table(file, {"det_id", "gain"}, {"note"});
  Rows rows;
  while (table.next()) {
    table.require_whole_row();
    const std::int64_t id = table.whole(0);
    rows.emplace_back(id, table.positive(1));
  }
  return rows;
}

TEST_CASE("a table is read however it was saved", "[common][csv]") {
  const std::string plain = "det_id,gain\n7,1.5\n369120277,2\n";
  for (const std::string& bytes : std::vector<std::string>{
           plain,
           gzipped(plain),
           "\xEF\xBB\xBF" + plain,
           in_utf16(plain, true),
           in_utf16(plain, false),
           "det_id,gain\r\n7,1.5\r\n369120277,2",
           "det_id,gain\r7,1.5\r369120277,2\r",
           "sep=;\nGains, of \"today\"\n\nGain;Det ID;\n1,5;7;\n;;\n2;369120277,0;\n",
           "gain\tdet_id\n1.5\t7\n2\t369120277\n",
           "# det_id, gain\n 7 , +1.5\n# a \"comment\n3.69120277e+08, 2.0\n",
           "DetId   gain\n  7 \t 1.5\n369120277 2  \n",
           "# det_id gain\n7 1.5\n369120277 2\n",
           "The det_id and gain of each\nAll, by det_id, gain, time\n# det_id, gain\n" + plain,
           "det_id;gain\n7;1,500\n\"# saved, again\";\n  # indented\nDET_ID;Gain\n369120277,000;2\n",
           "label,det_id,gain\n#N/A,7,1.5\n# 1,8,1\n\"#2\",369120277,2\n",
           "det_id;gain\n7;1,5\n369120277;2.0\n",
           "det_id,gain\n7,1.5\ndet_id,gain\n369120277,2\n",
           "DetId,Det ID,gain,det-id\n1,7,1.5,1\n2,369120277,2,2\n",
           "det_id;gain\n7.000;1.5\n369120277,0;2,000\n",
           ",note,\"det_id\",\"gain\"\n0,\"a, \"\"b\"\"\nc\",\"7\",\"1.5\"\n1,5\" wide,369120277,2\n"}) {
    CAPTURE(bytes);
    CHECK(rows_of(bytes) == Rows{{7, 1.5F}, {369120277, 2}});
  }
}

TEST_CASE("a fault in a table is named with its line", "[common][csv]") {
  CHECK_THROWS_AS(rows_of("a,b\n1,2\n"), NotAnEvent);
  for (const auto& [bytes, message] : std::vector<std::pair<std::string, std::string>>{
           {"", "the file is empty"},
           {"det_id,gain,GAIN\n", "line 1: the header has the column gain twice"},
           {"det_id,gain\r\n\r\n7,0\r\n", "line 3: gain is '0' but must be a positive, finite number"},
           {"det_id,gain\n7,nan\n", "line 2: gain is 'nan'"},
           {"det_id,gain\n7,\n", "line 2: gain is empty"},
           {"det_id,gain\n7.5,1\n", "line 2: det_id is '7.5' but must be a whole number"},
           {"det_id,gain\n3.69E+08,1\n", "det_id is '3.69E+08'"},
           {"det_id,gain\n7,1,5\n", "line 2: the row has 3 fields but the header has 2"},
           {"det_id,gain,note\n7,1,\"a\nb\"\n8\n", "line 4: the row has 1 fields"},
           {"det_id,gain\n7,1,5\n", "decimal commas need semicolons or tabs"},
           {"det_id,gain\n7,\"1,500\"\n", "a comma may be a decimal mark or set off thousands"},
           {"det_id\tgain\n7\t1.5\n8\t1,500\n",
            "line 3: gain is '1,500' but line 2 has '1.5', so a point or a comma may"},
           {"det_id;gain\n7.000;1,5\n", "line 2: gain is '1,5' but line 2 has '7.000'"},
           {"det_id,gain [%]\n7,1\n", "line 1: the header has 'gain [%]'; units are fixed"},
           {"det_id,gain\n7,1\ngain,det_id\n1,8\n", "line 3: a second header has other columns or another order"},
           {"det_id,gain\n#REF!,1\n", "line 2: det_id is '#REF!'"},
           {"PK\x03\x04", "save the table as CSV"},
           {in_utf16("det_id,gain\n7,15", false).substr(0, 33), "line 2: gain is '1\xEF\xBF\xBD'"},
           {"det_id,gain\n7,\"1\n8,1\n", "line 2: a quote is never closed"},
           {"det_id,gain\n" + std::string(2 * max_csv_row_bytes, '7'), "line 2: the row is longer than 1 MiB"}}) {
    CAPTURE(message);
    CHECK_THROWS_WITH(rows_of(bytes), ContainsSubstring(message));
  }
}

TEST_CASE("rows that were commented out are left out, with one warning if they may be data", "[common][csv]") {
  std::ostringstream messages;
  std::streambuf* const standard = std::cerr.rdbuf(messages.rdbuf());
  Rows rows;
  CHECK_NOTHROW(rows = rows_of(",det_id,gain\n0,7,1\n#1,8,1\n#2,9,1\n3,10,1\n"));
  std::cerr.rdbuf(standard);
  CHECK(rows == Rows{{7, 1}, {10, 1}});
  CHECK_THAT(messages.str(),
             ContainsSubstring("table.csv: line 3: rows that start with #") && !ContainsSubstring("line 4"));
}

TEST_CASE("rows are whole across the reader's chunks", "[common][csv]") {
  Random random(1);
  std::string text = "det_id,gain\r\n";
  Rows expected;
  while (text.size() < 300'000) {
    expected.emplace_back(random.below(100000), 1 + random.below(9));
    text += std::to_string(expected.back().first) + "," + std::to_string(expected.back().second) + "\r\n";
  }
  CHECK((rows_of(text) == expected));
  CHECK((rows_of(in_utf16(text, false)) == expected));
}

TEST_CASE("a number in a table is the nearest float, also near the middle between two", "[common][csv]") {
  Random random(2);
  std::vector<std::string> numbers{"16777217",
                                   "16777217.0",
                                   "8388608.5",
                                   "0.5",
                                   "5.",
                                   ".25",
                                   "007",
                                   "1e3",
                                   "2.5E-3",
                                   "999999999999999",
                                   "18446744073709551617",
                                   "0.00000000000000000000001"};
  for (int i = 0; i < 20'000; ++i) {
    const auto low = static_cast<float>(std::ldexp(1 + random.uniform(), static_cast<int>(random.below(30)) - 6));
    const double middle = (double{low} + std::nextafter(low, 2 * low)) / 2;
    numbers.push_back(fixed_text(middle, 2 + static_cast<int>(random.below(14))));
  }
  std::string text = "a,b,c\n";
  for (const std::string& number : numbers) text.append(number).append(",-").append(number + ", \"" + number + "\"\n");
  const Scratch scratch;
  InputFile file(scratch.write("table.csv", text));
  CsvReader table(file, {"a", "b", "c"});
  for (const std::string& number : numbers) {
    CAPTURE(number);
    const float nearest = parse_number<float>(number).value_or(0);
    REQUIRE((table.next() && table.real(0) == nearest && table.real(1) == -nearest && table.real(2) == nearest));
  }
  for (const std::string wrong : {"-", ".", "-.", "1.2.3", "1-2", "--1", "1e", "0x10"})
    CHECK_THROWS_WITH(rows_of("det_id,gain\n7," + wrong + "\n"), ContainsSubstring("line 2: gain is"));
}

TEST_CASE("a character is whole across the decoder's pieces", "[common][csv]") {
  using namespace std::string_view_literals;
  for (const std::string_view bytes :
       {"\xFF\xFE\x61\0\x3D\xD8\0\xDE"sv, "\xFF\xFE\0\0\x61\0\0\0\0\xF6\x01\0"sv, "\x61\xF0\x9F\x98\x80"sv}) {
    for (std::size_t cut = 0; cut < 6; ++cut) {
      TextDecoder decoder(bytes);
      const std::string_view rest = bytes;
      std::string text;
      decoder.append(rest.substr(decoder.append(rest.substr(0, cut), false, text)), true, text);
      CHECK(text == "a\xF0\x9F\x98\x80");
    }
  }
}

}  // namespace
}  // namespace common::test
