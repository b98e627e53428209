// SPDX-License-Identifier: Apache-2.0
// reko-alice run --dead.
#include <cmath>

#include "alice/detector.hpp"
#include "common/program.hpp"
#include "support/io/text.hpp"

namespace alice::test {
namespace {

/// A track of 1 GeV in sector 4, with 8 clusters before a gap at y from 6 to 9 cm. One far off keeps each row live.
/// live.
std::string track_with_gap() {
  using common::number_text;
  constexpr double radius = 667.13;
  std::string text = "sector,row,x,y,z\n";
  for (int row = 0; row < 97; ++row) {
    const double x = run1_layout.x(row), turn = std::asin(x / radius);
    const bool is_dead = row >= 8 && row < 30;
    text += "4," + number_text(row) + "," + number_text(x) + "," +
            number_text(is_dead ? -10 : radius * (1 - std::cos(turn))) + "," +
            number_text(is_dead ? row * row * 37 % 200 : 0.5 * radius * turn) + "\n";
  }
  return text;
}

TEST_CASE("reko-alice follows a track over a declared dead region, and refuses a wrong map", "[alice][program]") {
  using Catch::Matchers::ContainsSubstring;
  const common::test::Scratch scratch;
  const auto start = [&](const std::string& arguments) {
    return common::test::start("reko-alice", scratch, arguments);
  };
  std::filesystem::create_directory(scratch / "in");
  scratch.write("in/clusters.csv", track_with_gap());
  const auto hits_with = [&](const std::string& rows, const std::string& options = "--dead in/dead.csv") {
    scratch.write("in/dead.csv", "sector,first_row,last_row,y_low,y_high\n" + rows);
    REQUIRE(start("run in --output out " + options).code == 0);
    return common::test::report_in(scratch / "out").at("track_hits").get<int>();
  };
  CHECK(hits_with("4,8,29,5,10\n", "") == 67);
  CHECK(hits_with("4,8,29,5,10\n") == 75);
  CHECK(hits_with("4,8,29,,\n") == 75);
  CHECK(hits_with("4,8,29,,0\n5,8,29,,\n") == 67);
  CHECK(common::test::report_in(scratch / "out").at("dead") == "in/dead.csv");
  CHECK(hits_with("4,8,158,,\n5,155,158,,\n", "--dead in/dead.csv --set run=3") > 0);  // which has 152 rows

  scratch.write("wrong.csv", "sector,first_row,last_row\n4,63,99\n4,99,63\n");
  const common::test::Outcome wrong = start("run in --dead wrong.csv");
  CHECK(wrong.code == 1);
  CHECK_THAT(wrong.err, ContainsSubstring("wrong.csv: line 3: last_row is '63'"));
}

}  // namespace
}  // namespace alice::test
