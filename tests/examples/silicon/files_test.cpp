// SPDX-License-Identifier: Apache-2.0
// The tables of modules, hits and truth. common/formats_test.cpp saves each of them in other ways.
#include "common/resaved.hpp"
#include "silicon/format_cases.hpp"
#include "support/catch.hpp"

namespace silicon::test::files {

using Catch::Matchers::ContainsSubstring;
using common::Problem;
using common::test::Scratch;
using Refusals = std::vector<std::pair<std::string, std::string>>;

struct Read {
  Event event;
  std::vector<Problem> problems;
};

Read read(const std::filesystem::path& file) {
  Read all;
  all.event = HitReader(three_modules()).read(file, [&](const Problem& problem) { all.problems.push_back(problem); });
  return all;
}

constexpr const char* module_header =
    "volume_id,layer_id,module_id,cx,cy,cz,rot_xu,rot_xv,rot_xw,rot_yu,rot_yv,rot_yw,rot_zu,rot_zv,rot_zw,module_t,"
    "module_minhu,module_maxhu,module_hv,pitch_u,pitch_v,x_over_x0,error_u,format_version\n";

TEST_CASE("a module's axes are the columns of its rotation, and a wrong module is refused with its line", "[silicon]") {
  const Scratch scratch;
  // Its w is left-handed, and its axes are rounded.
  const std::string start =
      std::string(module_header) + "7,2,1,1,2,3,0.707,0,-0.707,0.707,0,0.707,0,1,0,0.15,8,9,36,0.05,0.06,,0.01,\n";
  const Module m = read_modules(scratch.write("d.csv", start)).at(0);
  CHECK((m.u.y == 0.707F && m.v.z == 1 && m.centre.z == 3 && m.max_half_u == 9 && m.pitch_v == 0.06F));
  CHECK((!m.x_over_x0 && m.error_u == 0.01F && !m.error_v));
  for (const auto& [row, message] :
       Refusals{{"7,2,1,0,0,0,1,0,0,0,1,0,0,0,1,1,8,8,36,1,1,,,", "line 2 has the same volume_id"},
                {"7,2,2,0,0,0,1,0.01,0,0,1,0,0,0,1,1,8,8,36,1,1,,,", "the axes in rot_xu to rot_zw"},
                {"7,2,2,0,0,0,1,0,0,0,1,0,0,0,2,1,8,8,36,1,1,,,", "the axes in rot_xu to rot_zw"},
                {"7,2,2,0,0,0,1,0,0,0,1,0,0,0,1,1,8,8,0,1,1,,,", "module_hv is '0' but must be positive"},
                {"7,2,2,0,0,0,1,0,0,0,1,0,0,0,1,1,8,8,36,-1,1,,,", "pitch_u is '-1' but must be positive"},
                {"7,2,2,0,0,0,1,0,0,0,1,0,0,0,1,1,8,8,36,1,1,1.5,,", "x_over_x0 is '1.5'"},
                {"7,2,2,0,0,0,1,0,0,0,1,0,0,0,1,1,8,8,36,1,1,,0,", "error_u is '0'"},
                {"7,2,2,nan,0,0,1,0,0,0,1,0,0,0,1,1,8,8,36,1,1,,,", "cx is 'nan'"},
                {"7,2,2,1e9,0,0,1,0,0,0,1,0,0,0,1,1,8,8,36,1,1,,,", "the module is wrong: its centre"},
                {"7,2,2,0,0,0,1,0,0,0,1,0,0,0,1,1,8,8,36,1,1,,,2", "format_version is '2'"}}) {
    CHECK_THROWS_WITH(read_modules(scratch.write("d.csv", start + row)),
                      ContainsSubstring("d.csv: line 3: " + message));
  }
}

TEST_CASE("a detector's field is the chosen one, or else the one beside it, and is never made up", "[silicon]") {
  const Scratch scratch;
  const auto file = scratch / "detectors.csv";
  write_modules(file, three_modules().modules);
  CHECK_THROWS_WITH(load_detector(file), ContainsSubstring("detectors.csv: only TrackML's field is built in"));
  scratch.write("field.csv.gz", common::test::gzipped("r,z,br,bz\n0,0,0,3\n0,9,0,3\n9,0,0,3\n9,9,0,3\n"));
  const auto other = scratch.write("other.csv", "r,z,br,bz\n0,0,0,4\n0,9,0,4\n9,0,0,4\n9,9,0,4\n");
  const auto bz_of = [&](const FieldChoice& choice) {
    return load_detector(file, choice).detector.field.point(0).field.z;
  };
  CHECK(bz_of({}) == 3);
  CHECK(bz_of({.file = other}) == 4);
  CHECK(bz_of({.bz = -1}) == -1);
  CHECK_THROWS_AS(bz_of({other, -1}), common::UsageError);
}

TEST_CASE("a wrong hit damages its event, and is named with its line", "[silicon]") {
  const Scratch scratch;
  const std::string start = "module_id,layer_id,volume_id,z,y,x,event_id,format_version\n7.0,2,2,500,340,38,5,\n";
  const Read good = read(scratch.write("h.csv", start));
  REQUIRE(good.event.data.size() == 1);
  CHECK((good.event.data[0].module == 1 && good.event.data[0].at.x == 38 && !good.event.truth));
  for (const auto& [row, message] :
       Refusals{{"2,2,1,0,0,30,5,", "the detector has no volume 1, layer 2, module 2"},
                {"1,2,1,0,0,32,5,", "the hit is 2.0 mm from its volume 1, layer 2, module 1"},
                {"1,2,1,0,10,30,5,", "the hit is 2.0 mm"},
                {"1,2,1,-33,0,30,5,", "the hit is 3.0 mm"},
                {"7,2,2,500,260,38,5,", "the hit is 16.0 mm"},  // at the trapezoid's narrow end
                {"1,2,1,1,0.5,3,5,", "seem to be in cm"},
                {"1,2,1,3e38,3e38,3e38,5,", "the hit is over 1e6 mm"},
                {"1,2,1,0,inf,30,5,", "y is 'inf' but must be a finite number"},
                {"1.5,2,1,0,0,30,5,", "module_id is '1.5'"},
                {"1,2,1,0,0", "the row has 5 fields"},
                {"1,2,1,0,0,30,6,", "a second event starts"},
                {"1,2,1,0,0,30,5,2", "format_version is '2'"}}) {
    const auto [event, problems] = read(scratch.write("h.csv", start + row));
    CAPTURE(row);
    REQUIRE(problems.size() == 1);
    CHECK((event.damaged && event.data.empty() && problems[0].kind == Problem::Kind::damaged_event));
    CHECK_THAT(problems[0].cause, ContainsSubstring("line 3: ") && ContainsSubstring(message));
  }
}

TEST_CASE("a hit is taken anywhere on its module, and refused well away from it", "[silicon]") {
  const Scratch scratch;
  common::Random random(22);
  for (int trial = 0; trial < 150; ++trial) {
    const auto row = static_cast<reko::Index>(random.below(3));
    const Module& m = three_modules().modules[row];
    const auto along = static_cast<float>(random.uniform()), across = static_cast<float>(random.uniform(-1, 1));
    const Point on =
        m.centre + (2 * along - 1) * m.half_v * m.v + across * std::lerp(m.min_half_u, m.max_half_u, along) * m.u;
    const std::array ways{(2 * m.max_half_u + 10) * m.u, (2 * m.half_v + 10) * m.v, 2.0F * cross(m.u, m.v)};
    const float sign = random.chance(0.5) ? 1 : -1;
    const bool is_moved = trial % 2 == 1;
    write_hits(scratch / "h.csv", three_modules(), {{is_moved ? on + sign * ways.at(random.below(3)) : on, row}});
    CAPTURE(trial);
    REQUIRE(read(scratch / "h.csv").event.damaged == is_moved);
  }
}

TEST_CASE("a cut compressed file gives no hits, and a header alone an empty event", "[silicon]") {
  const Scratch scratch;
  std::string text = "x,y,z,volume_id,layer_id,module_id\n";
  const Read empty = read(scratch.write("h.csv", text));
  CHECK((empty.problems.empty() && !empty.event.damaged && empty.event.data.empty()));
  for (int i = 0; i < 3000; ++i) text += "30,0," + common::number_text(i / 100.0) + ",1,2,1\n";
  const std::string packed = common::test::gzipped(text);
  const Read cut = read(scratch.write("h.csv.gz", packed.substr(0, packed.size() - 200)));
  CHECK((cut.event.damaged && cut.problems.size() == 1));
}

TEST_CASE("truth is joined by hit_id with all 64 bits of a particle's id, and wrong truth costs no hit", "[silicon]") {
  const Scratch scratch;
  const auto hits =
      scratch.write("e-hits.csv", "hit_id,x,y,z,volume_id,layer_id,module_id\n9,30,0,0,1,2,1\n4,30,1,0,1,2,1\n");
  const std::string particles =
      "particle_id,vx,vy,vz,px,py,pz,q\n18446744073709551614,0,0,0,1,0,0,1\n18446744073709551615,0,0,0,1,0,0,1\n";
  const std::string labels = "hit_id,particle_id,tx,weight\n4,18446744073709551615,30,0.5\n";
  const auto read_with = [&](const std::string& more_particles, const std::string& more_labels) {
    scratch.write("e-particles.csv", particles + more_particles);
    scratch.write("e-truth.csv", labels + more_labels);
    return read(hits);
  };
  const Truth truth = read_with("", "9,0,30,0\n5,0,30,0\n").event.truth.value_or(Truth{});
  REQUIRE(truth.labels.size() == 2);
  CHECK((truth.labels[0].particle == no_particle && truth.labels[1].particle == 1 && truth.labels[1].weight == 0.5F));

  for (const auto& [more_particles, more_labels, message] : std::vector<std::array<std::string, 3>>{
           {"", "", "no row has the hit_id 9"},
           {"", "4,0,30,0\n", "line 3: hit_id is '4'"},
           {"", "9,77,30,0\n", "line 3: particle_id is '77'"},
           {"", "9,1.84467E+19,30,0\n", "line 3: particle_id is '1.84467E+19'"},
           {"", "9,0,30,-1\n", "line 3: weight is '-1'"},
           {"18446744073709551615,0,0,0,1,0,0,1\n", "9,0,30,0\n", "line 4: particle_id is"}}) {
    const auto [event, problems] = read_with(more_particles, more_labels);
    REQUIRE(problems.size() == 1);
    CHECK((event.data.size() == 2 && !event.truth && problems[0].kind == Problem::Kind::damaged_truth));
    CHECK_THAT(problems[0].cause, ContainsSubstring(message));
  }
}

}  // namespace silicon::test::files
