// SPDX-License-Identifier: Apache-2.0
// What `simulate` writes for time frames, as the readers see it.
#include "support/toys/alice/simulation_files.hpp"

#include "common/scratch.hpp"
#include "support/catch.hpp"
#include "support/formats/alice/reader.hpp"
#include "support/toys/alice/simulation_frames.hpp"

namespace alice::test {
namespace {

/// Of two frames. Leaves out their slices.
std::vector<Event> simulate_and_read(const common::test::Scratch& scratch, const SimulationRequest& request) {
  write_simulation({2, 1, scratch.path()}, request);
  std::vector<Event> events;
  read_event_file(
      scratch / (request.format == "csv" ? "clusters.csv" : "clusters.tpc"), {1},
      [&](Event&& event) {
        if (!event.slice) events.push_back(std::move(event));
      },
      [](const common::Problem& problem) { FAIL(problem.cause); });
  return events;
}

TEST_CASE("Simulated frames come back from either form with their truth and map, or as events alone", "[alice]") {
  const common::test::Scratch scratch;
  const FrameConfig config{.system = {.dn_deta = 1}, .rate = 30, .length = 150, .distortions = 3};
  const Truth second = simulate_frame(config, 1, 1).truth;
  REQUIRE((!second.labels.empty() && !second.its_labels.empty() && !second.trd_labels.empty()));
  SimulationRequest request{.dn_deta = "1", .rate = "30", .length = "0.15", .distortions = "3"};
  for (const char* format : {"binary", "csv"}) {
    request.format = format;
    const std::vector<Event> frames = simulate_and_read(scratch, request);
    REQUIRE(frames.size() == 2);
    CHECK((frames[1].truth == second));
    CHECK((frames[1].calibration && frames[1].drift_velocity == 2.65F));
  }

  // Nothing of the earlier simulation may be read with these.
  request = {.dn_deta = "1", .rate = "30", .length = "0.15", .alone = true, .no_truth = true};
  const std::vector<Event> events = simulate_and_read(scratch, request);
  const FrameSimulation first(config, 1, 0);
  REQUIRE(events.size() == first.collisions().size() + second.collisions.size());
  const Clusters alone = first.alone(1).clusters;
  CHECK((events[1].data.z == alone.z && events[1].data.charge == alone.charge && events[1].data.its == alone.its));
  CHECK((!alone.z.empty() && !events[1].truth && !events[1].calibration));
}

TEST_CASE("A request for frames that cannot be met is refused with its cause, and writes nothing", "[alice]") {
  const common::test::Scratch scratch;
  const auto check = [&](const SimulationRequest& request, const char* cause) {
    CHECK_THROWS_WITH(write_simulation({1, 1, scratch / "out"}, request), Catch::Matchers::ContainsSubstring(cause));
  };
  check({.rate = "0"}, "above 0");
  check({.length = "33"}, "--length takes a number from 0 to 32");
  check({.rate = "50", .distortions = "6"}, "--distortions takes");
  check({.distortions = "5"}, "give --rate or --length");
  check({.alone = true}, "give --rate or --length");
  check({.pile_up = "1", .rate = "50"}, "--pile-up is for triggered events");
  check({.rate = "50", .distortions = "5", .alone = true}, "no distortions");
  check({.system = "pbpb", .rate = "201"}, "at most 200.0");
  check({.system = "pbpb", .length = "11"}, "3.00 ms at most; lower --length, or add --no-truth");
  check({.system = "pbpb", .format = "csv", .length = "2"}, "1.50 ms at most");
  CHECK(!std::filesystem::exists(scratch / "out"));
}

}  // namespace
}  // namespace alice::test
