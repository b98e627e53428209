// SPDX-License-Identifier: Apache-2.0
#include "common/scratch.hpp"
#include "support/catch.hpp"
#include "support/formats/surfaces/detector_files.hpp"

namespace surfaces::test {
namespace {

using Catch::Matchers::ContainsSubstring;
using common::test::Scratch;
using Refusals = std::vector<std::pair<std::string, std::string>>;

TEST_CASE("A table of surfaces applies its alignment, and a wrong one is refused with its line", "[surfaces]") {
  const Scratch scratch;
  const std::string start =
      "surface,kind,x,y,z,u_x,u_y,u_z,v_x,v_y,v_z,radius,half_v,x_over_x0,grams,shift_u,rotation_w,format_version\n"
      "0,Plane,0,0,50,0,1,0,-1,0,0,,,0.01,0.2,0.5,0.1,\n";
  const reko::Placement<float> place = read_surfaces(scratch.write("s.csv", start)).at(0).placement;
  CHECK(place.centre.y == 0.5F);
  CHECK(place.u.x == Approx(-std::sin(0.1)));
  CHECK(place.w.z == Approx(1));
  for (const auto& [row, message] :
       Refusals{{"2,plane,0,0,0,1,0,0,0,1,0,,,0,0,,,", "surface is '2' but must be 1"},
                {"1,cone,0,0,0,1,0,0,0,1,0,,,0,0,,,", "kind is 'cone' but must be plane, cylinder or line"},
                {"1,plane,0,0,,1,0,0,0,1,0,,,0,0,,,", "z is empty"},
                {"1,plane,0,0,0,1,0,0,0.1,1,0,,,0,0,,,", "u and v must be unit vectors"},
                {"1,cylinder,0,0,0,0,1,0,0,0,1,,,0,0,,,", "the surface is wrong: its radius"},
                {"1,line,0,0,0,0,1,0,0,0,1,,-5,0,0,,,", "the surface is wrong: half_u and half_v"},
                {"1,line,0,0,0,0,1,0,0,0,1,,,nan,0,,,", "x_over_x0 is 'nan'"},
                {"1,line,0,0,0,0,1,0,0,0,1,,,0,0,,,2", "format_version is '2'"}}) {
    CHECK_THROWS_WITH(read_surfaces(scratch.write("s.csv", start + row)),
                      ContainsSubstring("s.csv: line 3: " + message));
  }
}

TEST_CASE("A wrong field map is refused with its line", "[surfaces]") {
  const Scratch scratch;
  const std::string start = "r,z,br,bz\n0,0,0,2\n0,10,0,2\n0,20,0,2\n0,30,0,2\n5,0,0,2\n5,10,0,2\n";
  CHECK(read_field_map(scratch.write("f.csv", start + "5,30,0,2\n5,20,0.25,2\n")).point(6).field.x == 0.25F);
  for (const auto& [table, message] :
       Refusals{{start + "5,20,0,2\n", "line 8: the grid lacks the points after it"},
                {start + "5,30,0,2\n", "line 8: the grid lacks the point before it"},
                {start + "5,20,0,2\n5,30,0,2\n0,10,0,2\n", "line 10: an earlier point has the same position"},
                {start + "5,23,0,2\n5,30,0,2\n", "line 8: its z breaks the even spacing"},
                {start + "5,20,0,20000\n5,30,0,2\n", "line 8: the field must be within 50 tesla"},
                {start + "-5,20,0,2\n", "line 8: r must be at least 0"},
                {"r,z,br,bz\n0,0,0,2\n0,10,0,2\n", "line 2: all points have the same r"},
                {"x,z,bx,bz\n0,0,0,2\n", "line 2: a map needs the columns"},
                {"r,z,br,bz\ncm,cm,T,T\n0,0,0,2\n", "line 2: "}}) {
    CHECK_THROWS_WITH(read_field_map(scratch.write("f.csv", table)), ContainsSubstring("f.csv: " + message));
  }
}

}  // namespace
}  // namespace surfaces::test
