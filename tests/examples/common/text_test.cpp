// SPDX-License-Identifier: Apache-2.0
#include "support/io/text.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <vector>

#include "support/app/report.hpp"
#include "support/app/settings.hpp"
#include "support/catch.hpp"
#include "support/io/errors.hpp"
#include "support/io/table.hpp"
#include "support/toys/random.hpp"

using namespace common;
using namespace std::string_view_literals;
using Catch::Matchers::ContainsSubstring;

TEST_CASE("floats read back exactly", "[text]") {
  Random random(1);
  for (int i = 0; i < 5000; ++i) {
    if (const auto value = std::bit_cast<float>(static_cast<std::uint32_t>(random.bits())); std::isnormal(value)) {
      REQUIRE(std::stof(number_text(value)) == value);
    }
  }
  CHECK(number_text(0.1F) == "0.1");
}

TEST_CASE("names sort by the value of their numbers", "[text]") {
  const std::vector<std::string> sorted{"", "2", "a", "a01", "a1", "a1b", "a2", "a10", "a10.1", "a99999999999999999999",
                                        "b"};
  for (std::size_t i = 0; i < sorted.size(); ++i) {
    for (std::size_t j = 0; j < sorted.size(); ++j) {
      CAPTURE(sorted[i], sorted[j]);
      CHECK(natural_less(sorted[i], sorted[j]) == (i < j));
    }
  }
}

TEST_CASE("text is decoded from UTF-8 and UTF-16", "[text]") {
  const std::string text = "a\xC2\xB5\xE2\x82\xAC\xF0\x9F\x98\x80";
  CHECK(decode_text(text) == text);
  CHECK(decode_text("\xEF\xBB\xBF" + text) == text);
  CHECK(decode_text("\xFF\xFE\x61\0\xB5\0\xAC\x20\x3D\xD8\0\xDE"sv) == text);
  CHECK(decode_text("\xFE\xFF\0\x61\0\xB5\x20\xAC\xD8\x3D\xDE\0"sv) == text);
  CHECK_THROWS_WITH(require_text("{\0}\0"sv), ContainsSubstring("byte-order mark"));
  CHECK_THROWS_WITH(require_text("\0{\0}"sv), ContainsSubstring("byte-order mark"));
  CHECK_NOTHROW(require_text("\xFF\xFE{\0"sv));
  CHECK(decode_text("\xB5m") == "\xEF\xBF\xBDm");
}

TEST_CASE("any file name is safe in a table, a report and a terminal", "[text]") {
  CHECK(csv_file_name("plain.json") == "plain.json");
  CHECK(csv_file_name("a,\"b\"\n") == "\"a,\"\"b\"\"\n\"");
  for (const std::string name : {"=1+1", " @a", "007", "1e5", "2024-01-02", "TRUE", "NaN"}) {
    CHECK(csv_file_name(name) == "./" + name);
  }
  CHECK(csv_file_name("/2024/1") == "/2024/1");
  CHECK(csv_file_name("a;=1") == "\"a;=1\"");
  CHECK(csv_file_name("\xC3\xA9\xE9") == "\xC3\xA9\\xe9");
  CHECK(valid_utf8("\xC0\x80\xED\xA0\x80") == R"(\xc0\x80\xed\xa0\x80)");          // overlong, and a surrogate
  CHECK(valid_utf8("\xF4\x90\x80\x80\xE2\x82") == R"(\xf4\x90\x80\x80\xe2\x82)");  // beyond Unicode, and cut short
  CHECK(printable("a\x1b[2J") == R"(a\x1b[2J)");

  Report report;
  report.set("/list/0/file", "\"\xE9\n");
  report.set("/rate", std::numeric_limits<double>::quiet_NaN());
  report.set("/cut", 0.1F);
  report.set_list("/none");
  std::string text = report.text();
  std::erase_if(text, [](char c) { return c == ' ' || c == '\n'; });
  CHECK(text == R"({"list":[{"file":"\"\\xe9\n"}],"rate":null,"cut":0.1,"none":[]})");
}

TEST_CASE("settings take values of their type and refuse others", "[settings]") {
  float cut = 0.5F;
  int count = 4;
  bool clean = true;
  Settings settings;
  settings.add("cut", cut, "mm", "a cut");
  settings.add("count", count, "", "a count");
  settings.add("clean", clean, "", "a switch");
  CHECK_THAT(settings.describe(), ContainsSubstring("cut=0.5 [mm]"));
  CHECK_THROWS_AS(settings.add("cut", count, "", ""), std::logic_error);

  settings.assign("cut = +2e-1");
  settings.assign("count=-010");
  settings.assign("clean=False");
  for (const char* wrong : {"cut", "cut=", "cut=nan", "cut=1e40", "cut=1,5", "cut=1mm", "count=1.5", "count=3000000000",
                            "clean=maybe", "=1"}) {
    CAPTURE(wrong);
    CHECK_THROWS_AS(settings.assign(wrong), UsageError);
  }
  CHECK_THROWS_WITH(settings.assign("cat=1"), ContainsSubstring("'cat'") && ContainsSubstring("cut, count, clean"));
  CHECK(cut == 0.2F);
  CHECK(count == -10);
  CHECK_FALSE(clean);
}
