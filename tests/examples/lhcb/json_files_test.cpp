// SPDX-License-Identifier: Apache-2.0
#include <cmath>

#include "common/scratch.hpp"
#include "lhcb/samples.hpp"
#include "support/catch.hpp"
#include "support/formats/lhcb/json_event.hpp"

using namespace lhcb;
using namespace lhcb::test;
using Catch::Matchers::ContainsSubstring;
using common::test::Scratch;
using Kind = common::Problem::Kind;

namespace {

/// One hit in module 0 and two in module 2. `more` goes before the closing brace.
std::string three_hits(const std::string& x = "[1, 2.5, -3e0]", const std::string& more = "") {
  std::string offsets = "0, 1, 1";
  for (int module = 2; module < module_count; ++module) {
    offsets += ", 3";
  }
  return R"({"note": "a \"NaN\"", "z": [7, 8, 9], "y": [4, 5, 6], "x": )" + x + ",\r\n\"module_prefix_sum\": [" +
         offsets + "]" + more + "}";
}

std::string with_truth(const std::string& description, const std::string& particles) {
  return three_hits("[1, 2, 3]",
                    R"(, "montecarlo": {"description": )" + description + R"(, "particles": )" + particles + "}");
}

std::string utf16(const std::string& ascii, bool big_endian) {
  std::string bytes = big_endian ? "\xFE\xFF" : "\xFF\xFE";
  for (const char c : ascii) {
    bytes += big_endian ? std::string{'\0', c} : std::string{c, '\0'};
  }
  return bytes;
}

}  // namespace

TEST_CASE("a JSON event is read in any common encoding", "[lhcb][json]") {
  const Scratch scratch;
  const HitEvent expected{{1, 2.5, -3}, {4, 5, 6}, {7, 8, 9}, {0, 2, 2}};
  const std::string text = three_hits();
  for (const std::string& bytes :
       {text, three_hits("[1, /* \"a */ 2.5, // b\n -3]", ", \"id\": 123456789012345678901234567890"),
        "\xEF\xBB\xBF" + text, utf16(text, false), utf16(text, true), common::test::gzipped("\n" + text),
        three_hits("[1, 2.5, -3]", ", \"unit\": \"\xB5m\"")}) {
    const Event event = read_events(scratch.write("event", bytes)).at(0);
    CHECK(holds(event, expected));
    CHECK_FALSE(event.truth);
  }
}

TEST_CASE("hits and truth survive JSON unchanged", "[lhcb][json]") {
  for (std::uint64_t index = 0; index < 5; ++index) {
    const SimulatedEvent event = small_event(index);
    const JsonEvent read = decode_json_event(encode_json_event(event.hits, &event.hit_truth));
    CHECK(same(read.hits, event.hits));
    CHECK(read.truth == event.hit_truth);
  }
  CHECK(same(decode_json_event(encode_json_event({}, nullptr)).hits, {}));
}

TEST_CASE("coordinates that are not finite reach the reconstruction", "[lhcb][json]") {
  const std::string word = GENERATE("null", "NaN", "Infinity", "-Infinity", "1e39");
  const HitEvent hits = decode_json_event(three_hits("[1, " + word + ", 3]")).hits;
  CHECK(std::isnan(hits.x.at(1)));
  CHECK(hits.x.at(2) == 3);
}

TEST_CASE("truth columns are found by name", "[lhcb][json]") {
  const Truth truth = decode_json_event(with_truth(R"(["hits", "extra", "ISLONG", "eta", "pid"])",
                                                   R"([[[2, 0], "?", true, 3.5, -11]])"))
                          .truth.value();
  Particle expected;
  expected.hits = {2, 0};
  expected.is_long = expected.has_velo = true;
  expected.eta = 3.5;
  expected.pid = -11;
  CHECK(truth == Truth{{expected}, {}, false});
  CHECK(decode_json_event(with_truth(R"(["hits"])", "[[[0, 1, 2]]]")).truth.value().hits_only);
}

TEST_CASE("a fault in a JSON event is named with its place", "[lhcb][json]") {
  const Scratch scratch;
  const auto cause = [&](const std::string& text, Kind kind = Kind::unreadable) {
    const Reading reading(scratch.write("a.json", text));
    CHECK(reading.events.size() == (kind == Kind::unreadable ? 0 : 1));
    return reading.only(kind);
  };
  CHECK_THAT(cause(three_hits(R"([1, "two", 3])")), ContainsSubstring("x[1]: expected a number, found string"));
  CHECK_THAT(cause(three_hits("[1, 2]")), ContainsSubstring("y has 3 values and x has 2"));
  CHECK_THAT(cause(three_hits("1")), ContainsSubstring("\"x\" is not a list"));
  CHECK_THAT(cause(R"({"x": [], "y": []})"), ContainsSubstring("\"z\" is missing"));
  CHECK_THAT(cause(R"({"x": [], "y": [], "z": [], "module_prefix_sum": [0, 0]})"), ContainsSubstring("53 numbers"));
  CHECK_THAT(cause(three_hits("[1, 2, 3]", ",")), ContainsSubstring("line 2"));
  CHECK_THAT(cause(three_hits("[1, 2, 3]", R"(, "reko_format_version": 2)")), ContainsSubstring("version"));
  CHECK_THAT(cause(R"({"events": 3})"), ContainsSubstring("not a VELO event"));
  CHECK_THAT(cause(three_hits(std::string(100'000, '[') + std::string(100'000, ']'))), ContainsSubstring("x[0]"));
  CHECK_THAT(cause(with_truth(R"(["hits"])", "[[[0]], [[1, 3]]]"), Kind::damaged_truth),
             ContainsSubstring("particles[1]: hits[1]: there is no hit 3"));
  CHECK_THAT(cause(with_truth(R"(["key", "hits"])", "[[[0]]]"), Kind::damaged_truth),
             ContainsSubstring("particles[0]"));
}
