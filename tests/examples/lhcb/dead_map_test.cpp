// SPDX-License-Identifier: Apache-2.0
// reko-lhcb run --dead.
#include "common/program.hpp"
#include "support/formats/lhcb/bank_file.hpp"
#include "support/formats/lhcb/geometry.hpp"

namespace lhcb::test {
namespace {

RawEvent without_inner_sensors(const RawEvent& whole) {
  RawEvent kept;
  for (std::size_t bank = 0; bank < whole.sources.size(); ++bank) {
    if (whole.sources[bank] == 43 * sensors_per_module || whole.sources[bank] == 47 * sensors_per_module) continue;
    kept.words.insert(kept.words.end(), whole.words.begin() + whole.bank_offsets[bank],
                      whole.words.begin() + whole.bank_offsets[bank + 1]);
    kept.bank_offsets.push_back(static_cast<std::uint32_t>(kept.words.size()));
    kept.sources.push_back(whole.sources[bank]);
    kept.versions.push_back(whole.versions[bank]);
  }
  return kept;
}

TEST_CASE("reko-lhcb finds more tracks with a map of dead sensors, and refuses a wrong one", "[lhcb][program]") {
  using Catch::Matchers::ContainsSubstring;
  const common::test::Scratch scratch;
  const auto start = [&](const std::string& arguments) { return common::test::start("reko-lhcb", scratch, arguments); };
  REQUIRE(start("simulate --events 30 --seed 5 --output in").code == 0);
  for (int event = 0; event < 30; ++event) {
    const std::string name = "in/VP/1_" + std::to_string(event) + ".bin";
    scratch.write(name,
                  encode_bank_file(without_inner_sensors(decode_bank_file(common::read_whole_file(scratch / name)))));
  }
  Geometry moved = built_in_geometry();  // and the beam with it
  for (auto& placement : moved.placement) placement[10] -= 12;
  scratch.write("in/velo_geometry.bin", encode_geometry(moved));

  const auto efficiency = [&](const std::string& options) {
    REQUIRE(start("run in --set pvfinder=off --output out " + options).code == 0);
    return common::test::report_in(scratch / "out")
        .at("physics")
        .at("categories")
        .at("long")
        .at("efficiency")
        .get<double>();
  };
  const double undeclared = efficiency("");
  CHECK(!common::test::report_in(scratch / "out").contains("dead"));
  scratch.write("in/dead.csv", "module,sensor\n");
  CHECK(efficiency("--dead in/dead.csv") == undeclared);
  for (const char* table : {"module,sensor\n43,0\n47,0\n", "module,sensor\n43,\n47,\n", "module\n43\n47\n"}) {
    CAPTURE(table);
    scratch.write("in/dead.csv", table);
    CHECK(efficiency("--dead in/dead.csv") > undeclared + 0.01);
  }
  CHECK(common::test::report_in(scratch / "out").at("dead") == "in/dead.csv");

  scratch.write("wrong.csv", "module,sensor\n43,0\n47,4\n");
  const common::test::Outcome wrong = start("run in --dead wrong.csv");
  CHECK(wrong.code == 1);
  CHECK_THAT(wrong.err, ContainsSubstring("wrong.csv: line 3: sensor is '4'"));
}

}  // namespace
}  // namespace lhcb::test
