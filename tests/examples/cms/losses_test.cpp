// SPDX-License-Identifier: Apache-2.0
// What reko-cms does about data that it cannot use.
#include "support/app/cms/losses.hpp"

#include "cms/samples.hpp"
#include "common/program.hpp"
#include "support/app/merger.hpp"
#include "support/formats/cms/conditions_file.hpp"
#include "support/formats/cms/fed_file.hpp"

namespace cms::test {
namespace {
namespace losses {

using Catch::Matchers::ContainsSubstring;
using common::test::Lines;
using common::test::lines_of;
using common::test::Outcome;
using common::test::report_in;
using common::test::Scratch;

/// Four events on 25 FEDs.
struct SmallRun {
  Scratch scratch;
  Conditions conditions = small_tracker(1000);
  std::vector<FedEvent> events;

  explicit SmallRun(double pile_up = 5) {
    for (std::uint32_t i = 0; i < 4; ++i)
      events.push_back(pack_feds(conditions, simulate_event(conditions, pile_up, 1, i).digis, i));
  }

  [[nodiscard]] Outcome run(const std::string& options = "") const {
    std::string bytes;
    for (const FedEvent& event : events) bytes += encode_fed_event(event);
    scratch.write("in/run.fed", bytes);
    write_conditions(scratch / "in" / conditions_file_name, conditions);
    return common::test::start("reko-cms", scratch, "run in --output out " + options);
  }
  [[nodiscard]] Lines table(const std::string& name) const { return lines_of(scratch / "out" / name); }
  [[nodiscard]] Lines clusters_of(int event) const {
    Lines rows = table("clusters.csv");
    std::erase_if(rows, [&](const std::string& row) { return !row.starts_with(std::to_string(event) + ","); });
    return rows;
  }
  [[nodiscard]] bool has_dropped(const std::string& row) const {
    return std::ranges::count(table("dropped.csv"), row) == 1;
  }
  [[nodiscard]] nlohmann::json report() const { return report_in(scratch / "out"); }
};

TEST_CASE("reko-cms drops and counts a buffer with a flipped bit, and stops for buffers with no CRC",
          "[cms][program]") {
  SmallRun small;
  test::flip_bits(small.events[1], 2, 20, 0x20);
  REQUIRE(small.run().code == 1);
  CHECK(small.table("dropped_feds.csv") == Lines{"event,fed,cause", "1,52,bad_crc"});
  CHECK(small.has_dropped("1,feds,bad_crc,1"));
  CHECK(small.report().at("flagged_events") == 0);

  test::flip_bits(small.events[1], 2, 20, 0x20);
  for (FedEvent& event : small.events) {
    for (const FedBuffer& buffer : event.buffers)
      std::fill_n(&event.stored.own()[buffer.first_byte + buffer.bytes - 6], 2, 0);
  }
  const Outcome stopped = small.run();
  CHECK(stopped.code == 1);
  CHECK_THAT(stopped.err, ContainsSubstring("run.fed: 100.0 % of the data are in buffers whose CRC is left at 0"));
  CHECK(small.run("--set check_crc=false").code == 0);
}

TEST_CASE("Conditions that leave much unread stop reko-cms, and earlier results stay", "[cms][program]") {
  SmallRun small(GENERATE(0, 300));  // decided at the end, and at the first event
  REQUIRE(small.run().code == 0);
  const Lines earlier = small.table("clusters.csv");
  const char* cause = "conditions lack";
  SECTION("half of each FED") {
    for (std::uint16_t& number : small.conditions.cabling) number = number % 96 < 48 ? number : reko::no_fed_channel;
  }
  SECTION("a fifth of the FEDs") {
    for (std::uint16_t& number : small.conditions.cabling) number = number / 96 % 5 > 0 ? number : reko::no_fed_channel;
  }
  SECTION("bad strips for good") {
    for (std::uint16_t& strip : small.conditions.strips) strip ^= reko::bad_strip;
    cause = "calls bad";
  }
  const Outcome stopped = small.run();
  CHECK(stopped.code == 1);
  CHECK_THAT(stopped.err, ContainsSubstring("in/run.fed, with in/conditions.csv: ") && ContainsSubstring(cause));
  CHECK(small.run("--batch 1 --streams 2 --set fused=off").err == stopped.err);
  CHECK((small.table("clusters.csv") == earlier));
  CHECK(small.run("--set max_uncabled=1 --set max_masked=1").code == 0);
}

TEST_CASE("Noise or gains on a wrong scale stop reko-cms", "[cms][program]") {
  SmallRun small(70);
  const auto scale_noise = [&](int above, int below) {
    for (std::uint16_t& strip : small.conditions.strips) {
      const int code = strip % reko::bad_strip;
      strip = static_cast<std::uint16_t>(strip - code + std::min(code * above / below, 511));
    }
  };
  CHECK(small.run("--set channel=8 --set seed=12").code == 0);
  const char* cause = "gains are relative";
  SECTION("gains in per cent") {
    for (float& gain : small.conditions.gains) gain *= 100;
  }
  SECTION("noise in counts") {
    scale_noise(1, 10);
    cause = "must be in tenths";
  }
  SECTION("three times the noise") {
    scale_noise(3, 1);
    cause = "the digis are in no cluster";
    CHECK(small.run("--set max_unclustered=1").code == 0);
  }
  const Outcome stopped = small.run();
  CHECK(stopped.code == 1);
  CHECK_THAT(stopped.err, ContainsSubstring("in/conditions.csv: ") && ContainsSubstring(cause));
}

TEST_CASE("reko-cms counts the few channels that its conditions lack", "[cms][program]") {
  SmallRun small(300);
  small.conditions.cabling[0] = small.conditions.cabling[30] = reko::no_fed_channel;
  REQUIRE(small.run().code == 0);
  CHECK(small.has_dropped("3,channels,uncabled,2"));
  CHECK(small.report().at("dropped_channels_by_cause") == nlohmann::json{{"uncabled", 8}});
}

TEST_CASE("The sums that stop a run are the same however ranks share its events", "[cms]") {
  EventResult little;
  little.volume = {.bytes = 600, .uncabled_bytes = 300};
  const Event event{DigiEvent{}, "run.fed", 0, std::nullopt};
  Coverage first({}), second({});
  for (Coverage* rank : {&first, &second}) rank->add(event, "c.csv", little);
  CHECK_NOTHROW(first.require_enough());
  common::Merger packer(common::Merger::Numbering([](std::uint64_t own) { return own; }));
  common::Dropped own, theirs;
  own.add("feds", "bad_crc", 1);
  theirs.add("feds", "bad_crc", 2);
  theirs.add("digis", "bad_strip", 5);
  packer.sum(theirs, second);
  common::Merger adder{std::string_view(packer.packed())};
  adder.sum(own, first);
  CHECK(own.counts == decltype(own.counts){{"digis", {{"bad_strip", 5}}}, {"feds", {{"bad_crc", 3}}}});
  CHECK_THROWS_WITH(first.require_enough(), ContainsSubstring("c.csv: 50.0 % of the data"));
}

TEST_CASE("reko-cms flags events that lack many buffers, or whose repeated buffers differ", "[cms][program]") {
  SmallRun small;
  REQUIRE(small.run().code == 0);
  const Lines first = small.clusters_of(0), second = small.clusters_of(1);
  const std::vector<FedEvent> valid = small.events;
  small.events[0].add(53, valid[0].bytes(valid[0].buffers[3]));
  const char* status = "incomplete";
  SECTION("a file that is cut after three buffers") { small.events[3].buffers.resize(3); }
  SECTION("or before its last") { small.events[3].buffers.pop_back(); }
  SECTION("an event of no buffers") { small.events[2] = {}; }
  SECTION("two events with no mark between them") {
    for (const FedBuffer& buffer : valid[3].buffers) small.events[2].add(buffer.fed_id, valid[3].bytes(buffer));
    status = "repeated_fed";
  }
  const Outcome run = small.run();
  CHECK(run.code == 1);
  CHECK_THAT(run.err, ContainsSubstring("damaged event: in/run.fed"));
  CHECK(small.report().at("flagged_by_status") == nlohmann::json{{status, 1}});
  CHECK(small.clusters_of(2).empty() != small.clusters_of(3).empty());
  CHECK((small.clusters_of(0) == first && small.clusters_of(1) == second));
  CHECK(small.has_dropped("0,feds,repeated_fed,1"));
}

TEST_CASE("One FED that sends nothing is counted, and its event is kept", "[cms][program]") {
  SmallRun small;
  small.events[1].buffers.pop_back();
  small.events[3].buffers.erase(small.events[3].buffers.begin());
  REQUIRE(small.run().code == 0);
  CHECK(small.report().at("flagged_events") == 0);
  CHECK(small.has_dropped("3,channels,absent,96"));
}

TEST_CASE("reko-cms counts what it drops of each event of digis, and stops if most are called bad", "[cms][program]") {
  const Scratch scratch;
  const std::string header = "event,module,strip,adc,noise,gain,good\n";
  scratch.write("d.csv", header +
                             "7,9,1,90,2,1,0\n7,9,2,0,2,1,0\n7,9,20,90,2,1,1\n4294967303,9,1,90,2,1,1\n"
                             "4294967303,9,2,90,2,1,1\n4294967303,9,40,20,2,1,1\n");
  REQUIRE(
      common::test::start("reko-cms", scratch, "run d.csv --output out --set max_size=1 --set min_charge=1945").code ==
      0);
  CHECK(lines_of(scratch / "out/dropped.csv") ==
        Lines{"event,what,cause,count", "0,digis,bad_strip,1", "1,clusters,max_size,1", "1,clusters,min_charge,1"});
  CHECK(lines_of(scratch / "out/events.csv").at(2) == "1,d.csv,ok,4294967303,0,0,0");
  CHECK(report_in(scratch / "out").at("dropped_clusters") == 2);

  std::string inverted = header;
  for (int row = 0; row < 800; ++row) inverted += std::to_string(row / 8) + "," + std::to_string(row) + ",5,90,2,1,0\n";
  scratch.write("d.csv", inverted);
  const Outcome stopped = common::test::start("reko-cms", scratch, "run d.csv --output out");
  CHECK(stopped.code == 1);
  CHECK_THAT(stopped.err, ContainsSubstring("d.csv: 100.0 % of the digis"));
  CHECK(report_in(scratch / "out").at("events") == 2);
}

}  // namespace losses
}  // namespace
}  // namespace cms::test
