// SPDX-License-Identifier: Apache-2.0
// The TPC pipeline from clusters to fitted tracks, from pp to central Pb-Pb, with its physics.
#include <algorithm>
#include <cstddef>
#include <map>
#include <string>

#include "alice/reconstructor.hpp"
#include "alice/samples.hpp"
#include "alice/score.hpp"
#include "batches.hpp"
#include "measure.hpp"

namespace bench {
namespace {

struct Case {
  std::string sample;
  std::size_t batch;  ///< events for each stream
  int streams;
};

void tpc(benchmark::State& state, const Case& shape) {
  const bool on_device = common::Runtime::on_device();
  const std::size_t count = shape.batch * shape.streams;
  const TpcSample* sample = tpc_sample(shape.sample, shape.sample == "central" && on_device ? 16 : count);
  if (sample == nullptr) return state.SkipWithError("the data folder is absent");
  Batches<alice::Reconstructor> batches(sample->events, shape.batch, shape.streams, alice::Settings{});

  alice::Score score;
  double clusters = 0, tracks = 0, memory = 0;
  std::size_t next = 0;
  for (const auto& own : batches.all()) {
    memory += static_cast<double>(own->working_memory().size() + own->upload_bytes());
    for (const alice::EventResult& result : own->unpack()) {
      const std::size_t event = next++ % sample->events.size();
      clusters += static_cast<double>(sample->events[event].x.size());
      tracks += static_cast<double>(result.tracks.size());
      if (!check(state, result.status == "ok", "an event is flagged")) return;
      if (!sample->truths.empty()) score.add(sample->truths[event], result);
    }
  }
  auto& counters = state.counters;
  if (const alice::Tally tally = score.headline(); tally.particles > 0) {
    counters["efficiency"] = 100 * tally.efficiency();
    counters["clones"] = 100 * tally.clone_rate();
    counters["fakes"] = 100 * tally.fake_rate();
    if (!check(state, tally.efficiency() > 0.97 && tally.fake_rate() < 0.03, "the tracks are too poor")) return;
  }

  const int passes = on_device ? 4 : 1;
  Times resident, with_transfers;
  std::map<std::string, Times> stages;
  for ([[maybe_unused]] auto round : state) {
    state.SetIterationTime(resident.time([&] { batches.run(passes, false); }) / passes);
    if (on_device) with_transfers.time([&] { batches.run(passes, true); });
    if (shape.streams == 1) batches.time_stages(stages);
  }

  const auto events = static_cast<double>(count);
  counters["ms_per_event"] = 1e3 * resident.median() / passes / events;
  counters["ns_per_cluster"] = 1e9 * resident.median() / passes / clusters;
  if (on_device) counters["ms_per_event_with_transfers"] = 1e3 * with_transfers.median() / passes / events;
  if (!on_device) counters["threads"] = batches.threads();
  for (auto& [stage, times] : stages) counters["ms_" + stage] = 1e3 * times.median() / static_cast<double>(shape.batch);
  counters["clusters_per_event"] = clusters / events;
  counters["tracks_per_event"] = tracks / events;
  counters["bytes_per_cluster"] = memory / clusters;
}

const bool registered = [] {
  const bool on_device = common::Runtime::on_device();
  const auto add = [](const Case& shape) {
    const std::string name =
        "tpc/" + shape.sample + "/events:" + std::to_string(shape.batch) + "/streams:" + std::to_string(shape.streams);
    benchmark::RegisterBenchmark(name.c_str(), tpc, shape)
        ->UseManualTime()
        ->Iterations(5)
        ->Unit(benchmark::kMillisecond);
  };
  const int streams = on_device ? 4 : 1;
  // Each batch has about the clusters of one central event.
  add({"recorded", 66, streams});
  add({"pp", 64, streams});
  for (const int dn_deta : {100, 250, 500, 1000})
    add({std::to_string(dn_deta), static_cast<std::size_t>(2000 / dn_deta), streams});
  add({"central", 1, 1});
  if (!on_device) return true;
  for (const int count : {2, 4, 8}) add({"central", 1, count});
  add({"central", 4, 4});
  add({"central", 10, 1});
  return true;
}();

}  // namespace
}  // namespace bench
