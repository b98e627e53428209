// SPDX-License-Identifier: Apache-2.0
// reko-cms as a user starts it.
#include "common/program.hpp"

#include "cms/samples.hpp"
#include "support/formats/cms/conditions_file.hpp"
#include "support/formats/cms/fed_file.hpp"
#include "support/formats/cms/frd_file.hpp"

namespace cms::test {
namespace {

using Catch::Matchers::ContainsSubstring;
using common::test::Lines;
using common::test::lines_of;
using common::test::Outcome;
using common::test::report_in;
using common::test::Scratch;

Outcome reko_cms(const Scratch& scratch, const std::string& arguments) {
  return common::test::start("reko-cms", scratch, arguments);
}

std::vector<FedEvent> write_small_run(const Scratch& scratch, const std::string& folder, std::size_t modules) {
  const Conditions conditions = small_tracker(modules);
  write_conditions(scratch / folder / conditions_file_name, conditions);
  std::vector<FedEvent> events;
  std::string bytes;
  for (const std::uint32_t i : {0, 1, 2}) {
    bytes +=
        encode_fed_event(events.emplace_back(pack_feds(conditions, simulate_event(conditions, 70, 1, i).digis, i)));
  }
  scratch.write(folder + "/run.fed.gz", common::test::gzipped(bytes));
  return events;
}

TEST_CASE("reko-cms finds the same clusters in its simulated buffers and digis", "[cms][program]") {
  const Scratch scratch;
  const std::string simulate = "simulate --events 2 --seed 3 --pile-up 1 --output in",
                    settings = " --set max_adjacent_bad=1";
  REQUIRE(reko_cms(scratch, simulate).code == 0);
  const Outcome run = reko_cms(scratch, "run in --output raw --geometry approximate" + settings);
  CHECK(run.code == 0);
  CHECK(run.err.empty());
  CHECK_THAT(run.out, ContainsSubstring("in/conditions.csv") && ContainsSubstring("efficiency") &&
                          ContainsSubstring("not that of CMS"));
  const Lines clusters = lines_of(scratch / "raw/clusters.csv");
  CHECK(clusters.at(0).starts_with("event,module,first_strip,size,charge,barycentre,amplitudes,x,y,z,"));
  const nlohmann::json report = report_in(scratch / "raw");
  CHECK(report.at("events") == 2);
  CHECK(report.at("clusters") == clusters.size() - 1);
  CHECK(report.at("physics").at("efficiency").get<double>() > 0.9);

  REQUIRE(reko_cms(scratch, simulate + " --format csv").code == 0);
  CHECK(reko_cms(scratch, "run in --output digis --geometry in/approximate_geometry.csv" + settings).code == 0);
  CHECK((lines_of(scratch / "digis/clusters.csv") == clusters));
  CHECK(report_in(scratch / "digis").at("physics") == report.at("physics"));
}

TEST_CASE("reko-cms counts the same with no output and no truth, also from the DAQ's file", "[cms][program]") {
  const Scratch scratch;
  REQUIRE(reko_cms(scratch, "simulate --events 2 --pile-up 70 --output in").code == 0);
  REQUIRE(reko_cms(scratch, "run in --output out").code == 0);
  const auto report = report_in(scratch / "out");
  std::string raw;
  for (const Event& event : events_in(scratch / "in/events.fed"))
    raw += encode_frd_event(std::get<FedEvent>(event.data), 1, 0);
  scratch.write("in/daq/run1_ls1.raw", raw);
  const Outcome run = reko_cms(scratch, "run in/daq");
  CHECK(run.code == 0);
  CHECK_THAT(run.out, ContainsSubstring(report.at("clusters").dump() + ", with " + report.at("amplitudes").dump()));
}

TEST_CASE("reko-cms clusters a table of digis, and goes on after a wrong row", "[cms][program]") {
  const Scratch scratch;
  scratch.write("d.csv",
                "event,module,strip,adc,noise,gain,good\n4,9,12,30,2,2,1\n4,9,10,30,2,1,1\n4,9,11,0,2,1,0\n"
                "5,9,1,30,2,-1,1\n6,3,7,1023,2,1,true\n");
  const Outcome run = reko_cms(scratch, "run d.csv --output out");
  CHECK(run.code == 1);
  CHECK_THAT(run.err, ContainsSubstring("d.csv: line 5: gain is '-1'"));
  CHECK(lines_of(scratch / "out/clusters.csv") == Lines{"event,module,first_strip,size,charge,barycentre,amplitudes",
                                                        "0,9,10,3,45,11.166667,30 0 15", "2,3,7,1,255,7.5,255"});
  CHECK(lines_of(scratch / "out/events.csv").at(2) == "1,d.csv,bad_input,5,0,0,0");
  CHECK(reko_cms(scratch, "run d.csv --set max_size=0").code == 2);
}

TEST_CASE("reko-cms centres a sensor on its own strips, whatever the digis say", "[cms][program]") {
  const Scratch scratch;
  scratch.write(
      "d.csv",
      "event,module,strip,adc,noise,gain,good,strips\n0,436228134,260,90,2,1,1,\n1,436228134,260,90,2,1,1,768\n");
  scratch.write("g.csv",
                "det_id,x,y,z,across_x,across_y,across_z,along_x,along_y,along_z,pitch,length\n436228134,60,0,5,0,1,0,"
                "0,0,1,0.25,12\n");
  REQUIRE(reko_cms(scratch, "run d.csv --geometry g.csv --output out").code == 0);
  const Lines clusters = lines_of(scratch / "out/clusters.csv");
  CHECK(clusters.at(1) == "0,436228134,260,1,90,260.5,90,60,1.125,5,0,0.0052083335,12,0,0,0");
  CHECK(clusters.at(2).substr(1) == clusters.at(1).substr(1));
}

TEST_CASE("reko-cms gives each folder its conditions, whatever the batch and streams", "[cms][program]") {
  const Scratch scratch;
  write_small_run(scratch, "in/a", 60);
  write_small_run(scratch, "in/b", 90);
  REQUIRE(reko_cms(scratch, "run in --output plain").code == 0);
  REQUIRE(reko_cms(scratch, "run in --output other --batch 2 --streams 3 --set fused=off").code == 0);
  CHECK(report_in(scratch / "plain").at("conditions").size() == 2);
  CHECK(report_in(scratch / "plain").at("dropped_channels") == 0);
  CHECK(lines_of(scratch / "plain/clusters.csv").size() > 2000);
  CHECK((lines_of(scratch / "plain/clusters.csv") == lines_of(scratch / "other/clusters.csv")));
}

TEST_CASE("reko-cms reports what it dropped, and refuses wrong conditions before it writes", "[cms][program]") {
  const Scratch scratch;
  std::vector<FedEvent> events = write_small_run(scratch, "in", 60);
  const auto make_virgin_raw = [](FedEvent& event, std::size_t buffer) {
    test::flip_bits(event, buffer, 1, 8ULL << 48U);
  };
  make_virgin_raw(events[0], 1);
  for (std::size_t buffer = 0; buffer < events[1].buffers.size(); ++buffer) make_virgin_raw(events[1], buffer);
  test::flip_bits(events[2], 0, 2, 1);
  scratch.write("a/b/damaged.fed",
                encode_fed_event(events[0]) + encode_fed_event(events[1]) + encode_fed_event(events[2]));
  const Outcome run = reko_cms(scratch, "run a --conditions in/conditions.csv --output out --set check_crc=false");
  CHECK(run.code == 1);
  CHECK_THAT(run.out, ContainsSubstring("FEDs: virgin_raw_mode 3") && ContainsSubstring("channels: bad_status 1"));
  const nlohmann::json report = report_in(scratch / "out");
  CHECK(report.at("dropped_feds_by_cause") == nlohmann::json{{"virgin_raw_mode", 3}});
  CHECK(report.at("dropped_channels_by_cause") == nlohmann::json{{"bad_status", 1}});
  CHECK(report.at("flagged_by_status") == nlohmann::json{{"virgin_raw_mode", 1}});
  CHECK(lines_of(scratch / "out/dropped_feds.csv").at(1) == "0,51,virgin_raw_mode");

  CHECK_THAT(reko_cms(scratch, "run a").err, ContainsSubstring("damaged.fed: FED buffers need conditions"));
  scratch.write("wrong.csv", "det_id,pair,fed,channel,noise0,noise1\n1,0,50,0,9,9\n");
  const Outcome refused = reko_cms(scratch, "run a --conditions wrong.csv --output never");
  CHECK(refused.code == 1);
  CHECK_THAT(refused.err, ContainsSubstring("wrong.csv: line 2: unknown module 1"));
  CHECK_FALSE(std::filesystem::exists(scratch / "never"));
}

}  // namespace
}  // namespace cms::test
