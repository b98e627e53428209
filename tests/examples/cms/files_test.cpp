// SPDX-License-Identifier: Apache-2.0
#include "cms/samples.hpp"
#include "common/every_second_piece.hpp"
#include "common/scratch.hpp"
#include "support/catch.hpp"
#include "support/formats/cms/conditions_file.hpp"
#include "support/formats/cms/digi_file.hpp"
#include "support/formats/cms/fed_file.hpp"
#include "support/formats/cms/truth_file.hpp"
#include "support/toys/random.hpp"

namespace cms::test {
namespace {

using Catch::Matchers::ContainsSubstring;
using common::test::Scratch;
using Refusals = std::vector<std::pair<std::string, std::string>>;

TEST_CASE("Conditions come back from their table", "[cms]") {
  const Scratch scratch;
  const Conditions written = small_tracker();
  write_conditions(scratch / "c.csv", written);
  const Conditions read = read_conditions(scratch / "c.csv");
  CHECK(read.cabling == written.cabling);
  CHECK((read.strips == written.strips));
  CHECK(read.gains == written.gains);
  CHECK(std::ranges::equal(read.modules, written.modules, {}, &Module::thickness, &Module::thickness));
}

TEST_CASE("A table of conditions may be in any order, and needs only cabling and noise", "[cms]") {
  const Scratch scratch;
  const Conditions read = read_conditions(scratch.write(
      "c.csv",
      "det_id,pair,fed,channel,noise0,noise1,gain0,gain1,bad_strips,strips\n436228134,1,51,2,30,40,1,1.25,3 254..255,\n"
      "436228134,0,50,0,10,20,1,1,,\n7,2,489,95,5,5,1,1,,768\n"));
  REQUIRE(read.modules.size() == 2);
  CHECK(read.modules[1].thickness == thick_sensor);
  CHECK(read.cabling == std::vector<std::uint16_t>{0xFFFF, 0xFFFF, 42239, 0, 98, 0xFFFF});
  CHECK(read.gains == std::vector<float>{1, 1, 1, 1, 1, 1, 1, 1, 1, 1.25F});
  const auto strip = [&](int i) { return read.strips.at(768 + i); };
  CHECK(std::vector<int>{strip(127), strip(128), strip(258), strip(259), strip(511)} ==
        std::vector<int>{10, 20, 30, 30 + reko::bad_strip, 40 + reko::bad_strip});
}

TEST_CASE("Wrong conditions are refused with file, line and cause", "[cms]") {
  const Scratch scratch;
  const std::string start =
      "det_id,pair,fed,channel,noise0,noise1,gain1,gain0,bad_strips,format_version\n436228134,0,50,0,9,9,1,1,,\n";
  for (const auto& [rows, message] :
       Refusals{{"12345,0,50,1,9,9,1,1,,", "line 3: unknown module 12345"},
                {"436228134,3,50,1,9,9,1,1,,", "line 3: pair 3 is beyond module 436228134"},
                {"436228134,2,50,1,9,9,1,1,,", "line 3: pair 2 is beyond module 436228134"},
                {"436228134,1,50,1,9,9,1,1,,\n436228134,2,50,2,9,9,1,1,,",
                 "line 4: pair 2 is beyond module 436228134, which has at most 512"},
                {"436228134,0,50,1,9,9,1,1,,", "line 3: this module and pair are in line 2 too"},
                {"436228134,1,50,0,9,9,1,1,,", "line 3: this FED and channel are in line 2 too"},
                {"436228134,1,49,1,9,9,1,1,,", "line 3: fed is '49' but must be a whole number from 50 to 489"},
                {"436228134,1,50,96,9,9,1,1,,", "line 3: channel is '96'"},
                {"436228134,1,50,1,9,512,1,1,,", "line 3: noise1 is '512'"},
                {"436228134,1,50,1,9,9,1,0,,", "line 3: gain0 is '0' but must be a positive, finite number"},
                {"436228134,1,50,1,9,9,1,-1,,", "line 3: gain0 is '-1'"},
                {"436228134,1,50,1,9,9,1,inf,,", "line 3: gain0 is 'inf'"},
                {"436228134,1,50,1,9,9,1,1,250..256,", "line 3: bad_strips is '250..256'"},
                {"436228134,1,50,1,9,9,1,1,,2", "line 3: format_version is '2' but must be at most 1"},
                {"436228134,1,50,1,9,9,1,,,", "line 3: gain0 is empty"},
                {"436228134,1,50,1,9", "line 3: the row has 5 fields"}}) {
    CHECK_THROWS_WITH(read_conditions(scratch.write("c.csv", start + rows)), ContainsSubstring("c.csv: " + message));
  }
  CHECK_THROWS_WITH(
      read_conditions(scratch.write("c.csv", "det_id,pair,fed,channel,noise0,noise1,strips\n436228134,2,50,0,9,9,768")),
      ContainsSubstring("line 2: strips is '768' but must be a whole number from 256 to 512"));
  CHECK_THROWS_WITH(read_conditions(scratch.write("c.csv", "det_id,pair,fed,channel,noise0\n")),
                    ContainsSubstring("lacks the column noise1"));
}

TEST_CASE("A geometry comes back from its table, and a wrong one is refused", "[cms]") {
  const Scratch scratch;
  const std::string header = "det_id,x,y,z,across_x,across_y,across_z,along_x,along_y,along_z,pitch,length\n";
  const Geometry own(scratch.write("g.csv", header + "7,1,2,3,0,1,0,0,0,1,0.01,10\n"));
  CHECK(own.sensor(7).value_or(Sensor{}).centre == std::array<float, 3>{1, 2, 3});
  CHECK_FALSE(own.sensor(8).has_value());
  CHECK_THROWS_WITH(Geometry(scratch.write("g.csv", header + "7,1,2,3,0,1,0,0,1,0,0.01,10\n")),
                    ContainsSubstring("g.csv: line 2: across and along must be unit vectors at right angles"));
}

TEST_CASE("A wrong row of digis damages its event alone", "[cms]") {
  const Scratch scratch;
  for (const auto& [rows, message] :
       Refusals{{"1,5,768,50,4,1,1", "line 4: strip is '768' but must be below the module's 768 strips"},
                {"1,436228134,512,50,4,1,1", "line 4: strip is '512' but must be below the module's 512"},
                {"1,5,2,1024,4,1,1", "line 4: adc is '1024'"},
                {"1,5,2,50,52,1,1", "line 4: noise is '52'"},
                {"1,5,2,50,4,0,1", "line 4: gain is '0'"},
                {"1,5,2,50,4,1,2", "line 4: good is '2'"},
                {"1,5,9,50,4,1,1", "line 4: this module and strip are in line 3 too"},
                {"x,5,2,50,4,1,1\n1,5,3,50,4,1,1", "line 4: event is 'x'"}}) {
    std::vector<common::Problem> problems;
    const std::string table =
        "event,module,strip,adc,noise,gain,good\n0,5,1,50,4,1,1\n1,5,9,50,4,1,1\n" + rows + "\n7,5,1,50,4,1,1\n";
    const std::vector<Event> events = events_in(scratch.write("d.csv", table), &problems);
    REQUIRE(events.size() == 3);
    CHECK(std::vector{events[0].damaged, events[1].damaged, events[2].damaged} == std::vector{false, true, false});
    REQUIRE(problems.size() == 1);
    CHECK_THAT(problems[0].cause, ContainsSubstring(message));
  }
}

TEST_CASE("A table of digis that is cut at the end of a row flags its last event", "[cms]") {
  const Scratch scratch;
  // In the event before the last: a sound row, a wrong one, one too many, and one that names no event.
  const std::string row = GENERATE("8,0,2,50,4,1,1", "8,0,2,x,4,1,1", "8,0,1,50,4,1,1", "x,0,2,50,4,1,1");
  const std::size_t rank = GENERATE(0, 1, 2);  // 2 reads alone
  const auto damage_with = [&](int last_module, int step) {
    std::string table = "event,module,strip,adc,noise,gain,good\n";
    for (int event = 0; event < 9; ++event) {
      for (int module = 0; module < 1000; ++module) {
        table += std::to_string(event) + "," + std::to_string(module) + ",1,50,4,1,1\n";
        if (event == 8 && module == 0) table += row + "\n";
      }
    }
    for (int module = 0; module <= last_module; module += step)
      table += "9," + std::to_string(module) + ",1,50,4,1,1\n";
    std::optional<common::test::EverySecondPiece> share;
    if (rank < 2) share.emplace(rank);
    std::vector<common::Problem> problems;
    const std::vector<Event> events = events_in(scratch.write("d.csv", table), &problems);
    const std::size_t earlier = row == "8,0,2,50,4,1,1" ? 0 : 1;
    CHECK(events.at(events.size() - 2).damaged == (earlier == 1));
    REQUIRE(problems.size() == earlier + (events.back().damaged ? 1 : 0));
    return events.back().damaged ? problems.back().cause : "";
  };
  CHECK_THAT(damage_with(900, 1), ContainsSubstring("cut short: its last event ends at module 900"));
  CHECK(damage_with(990, 1).empty());
  CHECK(damage_with(900, 100).empty());  // a quiet event
}

std::vector<std::string> three_events() {
  const Conditions conditions = small_tracker(60);
  std::vector<std::string> events;
  for (const std::uint32_t i : {0, 1, 2})
    events.push_back(encode_fed_event(pack_feds(conditions, simulate_event(conditions, 5, 1, i).digis, i)));
  return events;
}

TEST_CASE("A file of FED buffers is read on after a broken event", "[cms]") {
  const Scratch scratch;
  const std::vector<std::string> valid = three_events();
  std::string broken = valid[1];
  broken[14] = 1;
  std::vector<common::Problem> problems;
  const std::string cut = valid[0].substr(0, 500);
  const auto events =
      events_in(scratch.write("e.fed", valid[0] + broken + valid[2] + std::string(fed_event_mark) + cut), &problems);
  REQUIRE(events.size() == 5);
  CHECK(encode_fed_event(std::get<FedEvent>(events[0].data)) == valid[0]);
  CHECK(events[1].damaged);
  CHECK(events[2].id == 2);
  CHECK(std::get<FedEvent>(events[3].data).buffers.empty());
  CHECK(events[4].damaged);
  REQUIRE(problems.size() == 2);
  CHECK_THAT(problems[0].cause, ContainsSubstring("event 1, at byte " + std::to_string(valid[0].size() + 8)));
  CHECK_THAT(problems[1].cause, ContainsSubstring("the file ends within the event"));
  CHECK(problems[0].kind == common::Problem::Kind::damaged_event);
  CHECK(problems[1].kind == common::Problem::Kind::unreadable);
  CHECK_FALSE(events_in(scratch.write("e.fed", valid[0] + valid[1].substr(0, 5)), &problems).at(0).damaged);
  CHECK(problems.size() == 3);
  CHECK_THROWS_WITH(events_in(scratch.write("e.fed", "text, and no buffers")),
                    ContainsSubstring("not a file of FED buffers"));
}

TEST_CASE("A flipped or cut file of FED buffers keeps the events before the damage", "[cms]") {
  const Scratch scratch;
  const std::vector<std::string> valid = three_events();
  common::Random random(1);
  for (int trial = 0; trial < 60; ++trial) {
    std::string bytes = valid[0] + valid[1] + valid[2];
    const std::size_t place = valid[0].size() + 8 + random.below(trial % 2 == 0 ? 24 : valid[1].size());
    bytes[place] = static_cast<char>(random.bits());
    std::vector<common::Problem> problems;
    const auto events = events_in(scratch.write("e.fed", trial % 3 == 0 ? bytes.substr(0, place) : bytes), &problems);
    REQUIRE(events.size() >= 2);
    CHECK(encode_fed_event(std::get<FedEvent>(events[0].data)) == valid[0]);
    CHECK(std::ranges::count(events, true, &Event::damaged) == std::ssize(problems));
  }
}

TEST_CASE("A wrong size, a damaged mark or a cut within a file costs that event alone", "[cms]") {
  const Scratch scratch;
  const std::vector<std::string> valid = three_events();
  std::vector<std::string> broken;
  for (std::size_t bit = 0; bit < 128; ++bit) {  // of the mark, then of the first size
    broken.push_back(valid[1]);
    broken.back()[bit / 8] = static_cast<char>(valid[1][bit / 8] ^ 1 << bit % 8);
  }
  broken.push_back(std::string(8, '\0') + valid[1].substr(8));
  for (const std::size_t lost : {1, 4, 8, 27, 300}) broken.push_back(valid[1].substr(0, valid[1].size() - lost));
  std::string later;
  for (int i = 0; i < 20; ++i) later += valid[2];
  for (std::size_t i = 0; i < broken.size(); ++i) {
    CAPTURE(i);
    std::vector<common::Problem> problems;
    const auto events = events_in(scratch.write("e.fed", valid[0] + broken[i] + later), &problems);
    REQUIRE(events.size() == 22);
    CHECK(events[1].damaged);
    CHECK(encode_fed_event(std::get<FedEvent>(events[0].data)) == valid[0]);
    CHECK(encode_fed_event(std::get<FedEvent>(events[2].data)) == valid[2]);
    REQUIRE(problems.size() == 1);
    CHECK(problems[0].kind == common::Problem::Kind::damaged_event);
  }
}

TEST_CASE("Event numbers go on where the FEDs' counter wraps, and a damaged buffer does not change them", "[cms]") {
  const Scratch scratch;
  const Conditions conditions = small_tracker();
  const DigiEvent digis = simulate_event(conditions, 5, 1, 0).digis;
  constexpr std::uint32_t turn = 1U << 24U;
  const std::vector<std::uint32_t> numbers{turn - 2, turn - 1, turn, turn + 1, turn - 3, turn + 2};
  std::string bytes, truth = encode_truth_header();
  for (const std::uint32_t number : numbers) {
    FedEvent event = pack_feds(conditions, digis, number);
    test::flip_bits(event, 0, 0, 1ULL << 32U);
    bytes += encode_fed_event(event);
  }
  for (const std::uint32_t id : {0U, 1U, turn - 2, turn - 1, turn, turn + 1, turn + 2})
    truth += encode_truth(id, {{id, 1}});
  scratch.write("e.truth", truth);
  const std::vector<Event> events = events_in(scratch.write("e.fed", bytes));
  REQUIRE(events.size() == numbers.size());
  for (std::size_t i = 0; i < events.size(); ++i) {
    CHECK(events[i].id == numbers[i]);
    CHECK(events[i].truth.value_or(Truth{{0, 0}}).at(0).module == (i == 4 ? 0 : numbers[i]));
  }
}

TEST_CASE("Truth follows its events, and a later version is named", "[cms]") {
  const Scratch scratch;
  const std::vector<std::string> valid = three_events();
  const auto file = scratch.write("e.fed", valid[0] + valid[2]);
  std::string truth =
      encode_truth_header() + encode_truth(0, {}) + encode_truth(1, {{1, 1}}) + encode_truth(2, {{9, 2.5F}});
  CHECK(truth.substr(0, 12) == std::string("REKOSTRP\2\0\0\0", 12));
  scratch.write("e.truth", truth);
  CHECK(events_in(file).at(1).truth.value_or(Truth{}).at(0).strip == 2.5F);
  const auto wide = events_in(scratch.write(
      "e.csv", "event,module,strip,adc,noise,gain,good\n0,5,1,50,4,1,1\n4294967298,5,1,50,4,1,1\n2,5,1,50,4,1,1\n"));
  CHECK(wide.at(1).id == 4294967298);
  CHECK(std::vector{wide.at(1).truth.has_value(), wide.at(2).truth.has_value()} == std::vector{false, true});
  scratch.write("e.truth", truth + encode_truth(4294967298, {{7, 1}}));
  const auto late = events_in(
      scratch.write("e.csv", "event,module,strip,adc,noise,gain,good\n2,5,1,50,4,1,1\n4294967298,5,1,50,4,1,1\n"));
  CHECK(late.at(1).truth.value_or(Truth{}).at(0).module == 7);
  using namespace std::string_literals;
  scratch.write("e.truth", "REKOSTRP\1\0\0\0\2\0\0\0\1\0\0\0\x09\0\0\0\0\0\x20\x40"s);
  CHECK(events_in(file).at(1).truth.value_or(Truth{}).at(0).strip == 2.5F);
  truth[8] = 3;
  scratch.write("e.truth", truth);
  CHECK_THROWS_WITH(events_in(file), ContainsSubstring("e.truth: format version 3"));
}

}  // namespace
}  // namespace cms::test
