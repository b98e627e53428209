// SPDX-License-Identifier: Apache-2.0
#include "alice/samples.hpp"

#include <map>

#include "harness/all_cores.hpp"
#include "support/data.hpp"
#include "support/formats/alice/reader.hpp"
#include "support/toys/alice/simulation.hpp"

namespace bench {
namespace {

constexpr std::uint64_t seed = 2027;  // the settings were tuned on 1

alice::SimulationConfig system_of(const std::string& name) {
  if (name == "pp") return alice::pp_system;
  alice::SimulationConfig config = alice::central_system;
  if (name == "central") return config;
  config.dn_deta = std::stod(name);
  config.pile_up = 0;
  return config;
}

}  // namespace

const TpcSample* tpc_sample(const std::string& name, std::size_t count) {
  static std::map<std::string, TpcSample> samples;
  TpcSample& sample = samples[name];
  const std::size_t made = sample.events.size();
  if (name == "recorded") {
    const auto folder = data_path("tpc/clusters");
    if (!folder) return nullptr;
    for (int event = 1; made == 0 && event <= 22; ++event) {
      sample.events.push_back(alice::read_clusters(*folder / (std::to_string(100 + event).substr(1) + ".csv.gz")));
    }
  } else if (made < count) {
    sample.events.resize(count);
    sample.truths.resize(count);
    on_all_cores(count - made, [&](std::size_t i) {
      alice::SimulatedEvent event = alice::simulate_event(system_of(name), seed, made + i);
      event.clusters.charge = {};
      event.clusters.its = event.clusters.trd = {};
      sample.events[made + i] = std::move(event.clusters);
      sample.truths[made + i] = std::move(event.truth);
    });
  }
  return &sample;
}

}  // namespace bench
