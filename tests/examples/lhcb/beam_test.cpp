// SPDX-License-Identifier: Apache-2.0
// reko-lhcb with a beam that is not on the axis.

#include <string>

#include <reko/vertex/beam_line.hpp>

#include "common/program.hpp"
#include "common/scratch.hpp"
#include "support/catch.hpp"
#include "support/formats/lhcb/geometry.hpp"
#include "support/formats/lhcb/json_event.hpp"
#include "support/formats/lhcb/mdf_record.hpp"
#include "support/toys/lhcb/simulation.hpp"

namespace lhcb {
namespace {

/// Simulated events, moved as a whole so that their beam is the given one.
struct BeamRuns {
  common::test::Scratch scratch;

  /// The detector's halves are `gap` further out.
  void write(const std::string& folder, const reko::BeamLine& beam, int events, float gap = 0) const {
    Geometry geometry = built_in_geometry();
    for (int sensor = 0; sensor < sensor_count; ++sensor) {
      geometry.placement.at(sensor)[9] += sensor / sensors_per_module % 2 == 0 ? -gap : gap;
    }
    for (int index = 0; index < events; ++index) {
      HitEvent hits = simulate_event({.pile_up = 3}, geometry, 21, index).hits;
      for (std::size_t i = 0; i < hits.x.size(); ++i) {
        hits.x[i] += beam.x + beam.tx * hits.z[i];
        hits.y[i] += beam.y + beam.ty * hits.z[i];
      }
      scratch.write(folder + "/" + std::to_string(index) + ".json", encode_json_event(hits, nullptr));
    }
  }
  [[nodiscard]] common::test::Outcome start(const std::string& arguments) const {
    return common::test::start("reko-lhcb", scratch, "run --output out " + arguments);
  }
  [[nodiscard]] nlohmann::json report(const std::string& arguments) const {
    const auto outcome = start(arguments);
    CAPTURE(arguments, outcome.err);
    REQUIRE(outcome.code == 0);
    return common::test::report_in(scratch / "out");
  }
  [[nodiscard]] common::test::Lines vertices() const { return common::test::lines_of(scratch / "out/vertices.csv"); }
};

void check_vertices_kept(const nlohmann::json& moved, const nlohmann::json& on_axis) {
  CHECK(moved.at("beam").at("source") == "measured");
  CHECK(moved.at("tracks").get<double>() == Approx(on_axis.at("tracks").get<double>()).epsilon(0.003));
  for (const char* finder : {"beamline", "pvfinder"}) {
    const double before = on_axis.at("vertices").at(finder).at("vertices");
    CHECK(before > 30);
    CHECK(moved.at("vertices").at(finder).at("vertices").get<double>() >= 0.97 * before);
  }
}

TEST_CASE("A beam off the axis is measured, and keeps the tracks and vertices", "[lhcb][program]") {
  const float gap = GENERATE(0.0F, 27.0F);
  const BeamRuns runs;
  const int events = gap > 0 ? 160 : 40;  // an open VELO sees few vertices
  runs.write("axis", {}, events, gap);
  const auto on_axis = runs.report("axis");
  CHECK(on_axis.at("beam").at("source") == "default");
  CHECK(on_axis.at("beam").at("x") == 0);
  for (const reko::BeamLine beam : {reko::BeamLine{1.2F, 0, 0, 0}, reko::BeamLine{-6, 5, 3e-3F, -2e-3F}}) {
    CAPTURE(gap, beam.x);
    runs.write("moved", beam, events, gap);
    const auto moved = runs.report("moved");
    check_vertices_kept(moved, on_axis);
    CHECK(moved.at("beam").at("x").get<double>() == Approx(beam.x).margin(0.03));
    CHECK(moved.at("beam").at("ty").get<double>() == Approx(beam.ty).margin(3e-4));
    CHECK(moved.at("settings").at("beam_y") == moved.at("beam").at("measured").at("y"));
  }
}

TEST_CASE("The beam of raw banks is measured on the first events, whatever the batch", "[lhcb][program]") {
  const BeamRuns runs;
  Geometry geometry = built_in_geometry();
  std::string records;
  for (std::uint64_t index = 0; index < 100; ++index) {
    records += encode_mdf_record(simulate_event({}, geometry, 22, index).raw, {1, index}, false);
  }
  runs.scratch.write("events.mdf", records);
  runs.scratch.write("axis", encode_geometry(geometry));
  for (auto& sensor : geometry.placement) sensor[10] += 1.2F + 1e-3F * sensor[11];
  runs.scratch.write("moved", encode_geometry(geometry));

  const auto on_axis = runs.report("events.mdf --geometry axis");
  const auto moved = runs.report("events.mdf --geometry moved");
  check_vertices_kept(moved, on_axis);
  CHECK(moved.at("beam").at("events") < 100);
  const auto vertices = runs.vertices();
  CHECK(runs.report("events.mdf --geometry moved --batch 7 --streams 2").at("beam") == moved.at("beam"));
  CHECK((runs.vertices() == vertices));
}

TEST_CASE("One event shows the beam, also after empty ones", "[lhcb][program]") {
  const BeamRuns runs;
  for (int index = 0; index < 300; ++index) {
    runs.scratch.write("empty/" + std::to_string(index) + ".json", encode_json_event({}, nullptr));
  }
  CHECK_FALSE(runs.report("empty").at("beam").contains("measured"));
  runs.write("axis", {}, 1);
  runs.write("moved", {.x = 1.2F}, 1);
  const auto on_axis = runs.report("axis").at("vertices");
  const auto moved = runs.report("empty moved").at("vertices");
  for (const char* finder : {"beamline", "pvfinder"}) {
    CHECK(on_axis.at(finder).at("vertices") > 0);
    CHECK(moved.at(finder).at("vertices") >= on_axis.at(finder).at("vertices"));
  }
}

TEST_CASE("A given beam is kept, unless it would lose vertices", "[lhcb][program]") {
  const BeamRuns runs;
  runs.write("in", {.x = 1.2F, .ty = 1e-3F}, 10);
  const auto beam = runs.report("in --set beam_x=1.17").at("beam");
  CHECK(beam.at("x") == 1.17);
  CHECK(beam.at("ty").get<double>() == Approx(1e-3).margin(3e-4));
  CHECK(runs.report("in --set beam_x=0 --set beamline=off --set pvfinder=off").at("beam").at("x") == 0);

  const auto outcome = runs.start("in --set beam_x=-1.2");
  CHECK(outcome.code == 1);
  CHECK_THAT(outcome.err, Catch::Matchers::ContainsSubstring("the tracks come from beam_x=1."));
}

TEST_CASE("Events of another beam fail the run, and are named", "[lhcb][program]") {
  const BeamRuns runs;
  runs.write("first", {}, 60);
  runs.write("far", {.y = 0.8F}, 8);
  runs.write("near", {.y = 0.12F}, 40);
  for (const auto& [inputs, named] :
       {std::pair("first far first", "far/"), std::pair("first first first near", "near/")}) {
    const auto outcome = runs.start(inputs);
    CHECK(outcome.code == 1);
    CHECK_THAT(outcome.err, Catch::Matchers::ContainsSubstring(named) &&
                                Catch::Matchers::ContainsSubstring("and others lose vertices"));
  }
}

#ifdef REKO_MPIEXEC
TEST_CASE("One stray event is no other beam, however often it is repeated", "[lhcb][program]") {
  const BeamRuns runs;
  runs.write("near", {}, 100);
  runs.write("far", {.x = 1.2F}, 1);
  const auto report = runs.report("near far far far far far far far far --set pvfinder=off");
  CHECK(report.at("beam").at("events_off_beam") >= 8);
}

TEST_CASE("Ranks share the beam that one process measures", "[lhcb][mpi]") {
  const BeamRuns runs;
  runs.write("first", {.x = 1.2F, .tx = 1e-3F}, 24);
  runs.write("second", {.x = -1}, 8);
  const std::string launcher =
      "OMP_NUM_THREADS=1 OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_pml=ob1 "
      "OMPI_MCA_btl=self,vader OMPI_MCA_btl_vader_single_copy_mechanism=none OMPI_MCA_oob_tcp_if_include=lo "
      "OMPI_MCA_plm=isolated OMPI_MCA_odls_base_sigkill_timeout=0 timeout -k 5 120 " +
      common::test::shell_word(REKO_MPIEXEC) + " --oversubscribe --bind-to none --stdin none -n 3";
  CHECK(runs.start("first second").code == 1);
  const auto alone = common::test::report_in(runs.scratch / "out");
  const auto vertices = runs.vertices();
  CHECK(common::test::start("reko-lhcb", runs.scratch, "run first second --output out", launcher).code == 1);
  const auto together = common::test::report_in(runs.scratch / "out");
  CHECK(together.at("ranks").size() == 3);
  CHECK(together.at("beam") == alone.at("beam"));
  CHECK(together.at("unreadable_inputs") == alone.at("unreadable_inputs"));
  CHECK((runs.vertices() == vertices));
}
#endif

}  // namespace
}  // namespace lhcb
