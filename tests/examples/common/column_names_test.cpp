// SPDX-License-Identifier: Apache-2.0
#include "support/io/column_names.hpp"

#include <string>
#include <utility>

#include "common/program.hpp"
#include "support/toys/random.hpp"

namespace column_names_test {

using Catch::Matchers::ContainsSubstring;

TEST_CASE("a heading is near a name that its author may have meant, and no other", "[common][csv]") {
  for (const char* heading :
       {"event_id", "EventNumber", "evt", "evt_id", "events", "ievent", "event (n)", "ev", "iev"}) {
    CHECK(common::is_near(heading, "event"));
  }
  for (const char* heading : {"bz", "Bz [T]", "bz_kG", "tesla", "B", "b_field"})
    CHECK(common::is_near(heading, "bz_tesla"));
  CHECK(common::is_near("gain", "gain0"));
  CHECK(common::is_near("run", "lhc_run"));
  CHECK(common::is_near("z [cm]", "z"));
  CHECK_FALSE(common::is_near("sigma_z", "z"));
  CHECK_FALSE(common::is_near("lhc_fill", "lhc_run"));
  CHECK_FALSE(common::is_near("run_number", "lhc_run"));
  for (const char* name : {"event", "time", "charge", "gain0", "bad_strips", "format_version", "x"}) {
    for (const char* heading :
         {"", "#", "id", "note", "index", "Unnamed: 0", "known0", "pixel_id", "comment", "label"}) {
      CAPTURE(name, heading);
      CHECK_FALSE(common::is_near(heading, name));
    }
  }
}

TEST_CASE("any one slip leaves a heading near its name", "[common][csv]") {
  common::Random random(18, 0);
  for (const std::string name : {"time", "event", "charge", "bad_strips", "lorentz_shift"}) {
    for (int trial = 0; trial < 100; ++trial) {
      std::string typed = common::column_key(name);
      const std::size_t place = random.below(typed.size() - 1);
      if (trial % 4 == 0) typed.erase(place, 1);
      if (trial % 4 == 1) typed.insert(place, 1, 'x');
      if (trial % 4 == 2) typed[place] = 'x';
      if (trial % 4 == 3) std::swap(typed[place], typed[place + 1]);
      CAPTURE(typed);
      CHECK(common::is_near(typed, name));
    }
  }
}

TEST_CASE("a driver refuses a column that it would ignore for a default", "[common][csv]") {
  const common::test::Scratch scratch;
  const auto run_with = [&](const std::string& driver, const std::string& table) {
    scratch.write("in.csv", table);
    return start(driver, scratch, "run in.csv");
  };
  for (const auto& [heading, cause] : {std::pair("bz", "'bz' but no bz_tesla"),
                                       {"event_id", "'event_id' but no event"},
                                       {"min_pt", "'min_pt', which is the name of a setting"}}) {
    const auto outcome = run_with("reko-alice", std::string("sector,row,x,y,z,") + heading + "\n0,0,85.2,0,10,1\n");
    CHECK(outcome.code == 1);
    CHECK_THAT(outcome.err, ContainsSubstring("in.csv: line 1: ") && ContainsSubstring(cause));
  }
  CHECK(run_with("reko-alice", "event,event_id,sector,row,x,y,z,time_bin\n0,7,0,0,85.2,0,10,3\n").code == 0);
  CHECK_THAT(run_with("reko-mu3e", "frame,layer,x,y,z,Bz\n0,0,23.3,0,1,1\n").err, ContainsSubstring("'Bz', which is"));
}

TEST_CASE("a table with a header alone leaves earlier results in place", "[common][csv]") {
  const common::test::Scratch scratch;
  scratch.write("full.csv", "frame,layer,x,y,z\n0,0,23.3,0,1\n");
  scratch.write("empty.csv", "frame,layer,x,y,z\n");
  REQUIRE(start("reko-mu3e", scratch, "run full.csv --output out").code == 0);
  CHECK(start("reko-mu3e", scratch, "run empty.csv --output out").code == 1);
  CHECK(common::test::lines_of(scratch / "out/frames.csv").size() == 2);
}

}  // namespace column_names_test
