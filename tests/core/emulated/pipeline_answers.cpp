// SPDX-License-Identifier: Apache-2.0
// `write FILE` saves what the four pipelines make of a few simulated events, and `check FILE` compares with that. One
// program has the CPU's pipelines and writes; another has them on emulated waves and checks.
#include <cmath>
#include <cstdlib>
#include <exception>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "alice/settings.hpp"
#include "examples/cms/samples.hpp"
#include "lhcb/settings.hpp"
#include "mu3e/settings.hpp"
#include "support/app/alice/event.hpp"
#include "support/app/lhcb/event.hpp"
#include "support/app/mu3e/event.hpp"
#include "support/formats/lhcb/geometry.hpp"
#include "support/formats/mu3e/chunks.hpp"
#include "support/toys/alice/simulation_frames.hpp"
#include "support/toys/lhcb/simulation.hpp"
#include "support/toys/mu3e/simulation.hpp"

namespace {

struct Answer {
  double tolerance = 0;  // floats differ by rounding
  std::vector<double> values;
};

struct Answers : std::map<std::string, Answer> {
  void add(const std::string& name, double value, double tolerance = 0) {
    (*this)[name].tolerance = tolerance;
    (*this)[name].values.push_back(value);
  }
  template <class Integers>
  void add_all(const std::string& name, const Integers& values) {
    for (const auto value : values) add(name, value);
  }
};

template <class Event, class... Settings>
auto result_of(const Event& event, const Settings&... settings) {
  auto result = make_reconstructor(common::Stream(), settings...)->result_of(event);
  if (result.status != "ok") throw std::runtime_error("an event is flagged " + result.status);
  return result;
}

void add_velo(Answers& answers) {
  const lhcb::Geometry geometry = lhcb::built_in_geometry();
  const lhcb::EventData event = lhcb::simulate_event({}, geometry, 7, 0).raw;
  const auto result = result_of(event, lhcb::default_settings(), &geometry);
  answers.add_all("velo.hit_offsets", result.hit_offsets);
  answers.add_all("velo.hits", result.hits);
  for (const auto& track : result.tracks) answers.add("velo.tx", track.tx, 1e-5);
  for (const auto& [name, found] :
       {std::pair{"beamline", result.found.beamline}, {"pvfinder", result.found.pvfinder}}) {
    answers.add(std::string(name) + ".z", found.vertices.z.at(0), 1e-3);
    for (const auto& vertex : found.vertices) answers.add(std::string(name) + ".tracks", vertex.tracks, 0.01);
  }
}

void add_strips(Answers& answers) {
  const cms::Conditions conditions = cms::test::small_tracker(600);
  cms::FedEvent event = cms::pack_feds(conditions, cms::simulate_event(conditions, 70, 2, 0).digis, 0);
  event.conditions = cms::share_conditions(conditions);
  for (const bool fused : {true, false}) {
    cms::Settings settings;
    settings.fused = fused;
    const auto result = result_of(cms::EventData(event), settings);
    answers.add_all("strips.amplitudes", result.amplitudes);
    for (const auto& cluster : result.clusters) answers.add("strips.barycentre", cluster.barycentre);
  }
}

void add_tpc(Answers& answers) {
  const alice::Settings settings{.drift_velocity = static_cast<float>(alice::drift_velocity_of(1))};
  const auto frame = alice::simulate_frame({.system = {.dn_deta = 3}, .rate = 100, .length = 20}, 9, 0);
  const auto result = result_of(frame.clusters, settings);
  answers.add_all("tpc.hit_offsets", result.hit_offsets);
  answers.add_all("tpc.hits", result.hits);
  for (const float t0 : result.tracks.times.t0) answers.add("tpc.t0", t0, 0.01);
  for (const float dedx : result.tracks.losses.dedx) answers.add("tpc.dedx", dedx, 0.1);
}

void add_frames(Answers& answers) {
  mu3e::Chunk chunk = mu3e::simulate_chunks({.signal = 0.5}, 5, 0, 60).chunks.front();
  chunk.wants_tracks = true;
  const auto result = result_of(chunk, mu3e::Settings{});
  for (const auto& frame : result.frames) {
    answers.add("frames.reason", static_cast<int>(frame.reason));
    answers.add("frames.triplets", frame.triplets);
    answers.add("frames.z", frame.z, 0.01);
  }
  for (const auto& track : result.tracks) answers.add_all("frames.hits", track.hits.in_layer);
}

bool write(const Answers& answers, const std::string& path) {
  std::ofstream file(path);
  file << std::setprecision(17);
  for (const auto& [name, answer] : answers) {
    for (const double value : answer.values) file << name << ' ' << value << '\n';
  }
  return file.flush().good();
}

bool check(Answers answers, const std::string& path) {
  std::map<std::string, std::vector<double>> expected;
  std::ifstream file(path);
  std::string key;
  for (double value = 0; file >> key >> value;) expected[key].push_back(value);
  bool all_agree = file.eof() && expected.size() == answers.size();
  for (const auto& [name, wanted] : expected) {
    const Answer& own = answers[name];
    std::size_t same = 0;
    for (std::size_t i = 0; i < std::min(wanted.size(), own.values.size()); ++i) {
      same += std::abs(own.values[i] - wanted[i]) <= own.tolerance ? 1 : 0;
    }
    std::cout << name << ": " << same << " of " << own.values.size() << " agree with the " << wanted.size()
              << " saved\n";
    all_agree = all_agree && same == wanted.size() && same == own.values.size();
  }
  return all_agree;
}

}  // namespace

int main(int argc, char** argv) try {
  const std::string mode = argc == 3 ? argv[1] : "";
  if (mode != "write" && mode != "check") throw std::invalid_argument("the arguments are write FILE, or check FILE");
  const common::Runtime runtime;
  Answers answers;
  for (const auto add : {add_velo, add_strips, add_tpc, add_frames}) add(answers);
  return (mode == "write" ? write(answers, argv[2]) : check(answers, argv[2])) ? EXIT_SUCCESS : EXIT_FAILURE;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return EXIT_FAILURE;
}
