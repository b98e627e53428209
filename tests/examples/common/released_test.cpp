// SPDX-License-Identifier: Apache-2.0
// What a release wrote opens whole in every later one.
#include <filesystem>
#include <string>

#include "common/program.hpp"
#include "support/data.hpp"

namespace common::test {
namespace {

/// Reconstructs a folder that `simulate` wrote, whose name starts with its driver's.
void check_simulation(const Scratch& scratch, const std::string& name, const std::string& more = "") {
  CAPTURE(name);
  const Outcome outcome =
      start("reko-" + name.substr(0, name.find('-')), scratch, "run " + name + more + " --output out-" + name);
  CHECK(outcome.code == 0);
  CHECK(outcome.err.empty());
  const auto report = report_in(scratch / ("out-" + name));
  CHECK(report.at("events") == nlohmann::json::parse(read_whole_file(scratch / name / "manifest.json")).at("events"));
  for (const char* count : {"flagged_events", "damaged_events_count", "damaged_truth_count"})
    CHECK(report.at(count) == 0);
  CHECK((report.contains("physics") || report.contains("truth")));
}

TEST_CASE("Every release's files are read whole, and scored against their truth", "[common][data]") {
  const auto folder = data_path("released");
  if (!folder) return;
  int simulations = 0;
  for (const auto& archive : std::filesystem::directory_iterator(*folder)) {
    if (archive.path().extension() != ".xz") continue;
    const Scratch scratch;
    REQUIRE(std::system(("tar -xf " + shell_word(archive.path()) + " -C " + shell_word(scratch.path())).c_str()) == 0);
    Lines names;
    for (const auto& entry : std::filesystem::directory_iterator(scratch.path())) {
      if (std::filesystem::exists(entry.path() / "manifest.json")) names.push_back(entry.path().filename());
    }
    for (const std::string& name : names) {
      check_simulation(scratch, name, name.starts_with("lhcb") ? " --model pvfinder/pvfinder_toy.safetensors" : "");
      ++simulations;
    }
  }
  CHECK(simulations >= 9);
}

}  // namespace
}  // namespace common::test
