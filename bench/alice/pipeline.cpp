// SPDX-License-Identifier: Apache-2.0
// The TPC pipeline from clusters to fitted tracks, from pp to central Pb-Pb, with its physics.
#include <algorithm>
#include <cstddef>
#include <map>
#include <string>

#include "alice/one_core.hpp"
#include "alice/samples.hpp"
#include "alice/settings.hpp"
#include "harness/batches.hpp"
#include "harness/measure.hpp"
#include "support/app/alice/event.hpp"
#include "support/scoring/alice/score.hpp"

namespace bench {
namespace {

struct Case {
  std::string sample;
  std::size_t batch;  ///< events for each stream
  int streams;
};

void tpc(benchmark::State& state, const Case& shape) {
  const std::size_t count = shape.batch * shape.streams;
  // Beside a GPU all the central events are made at once, on all cores. Of pp, larger batches hold copies.
  const TpcSample* sample =
      tpc_sample(shape.sample, shape.sample == "central" && on_device() ? 16 : std::min<std::size_t>(count, 256));
  if (sample == nullptr) return state.SkipWithError("the data folder is absent");
  Batches<alice::Reconstructor> batches(sample->events, shape.batch, shape.streams, alice::Settings{});

  alice::Score score;
  Work work;
  double tracks = 0, memory = 0;
  std::size_t next = 0;
  for (const auto& own : batches.all()) {
    memory += static_cast<double>(own->working_memory().size() + own->upload_bytes());
    for (const alice::EventResult& result : own->unpack()) {
      const std::size_t event = next++ % sample->events.size();
      work += tpc_work(sample->events[event], result);
      tracks += static_cast<double>(result.tracks.size());
      if (!check(state, result.status == "ok", "an event is flagged")) return;
      if (!sample->truths.empty()) score.add(sample->truths[event], result);
    }
  }
  auto& counters = state.counters;
  // One pp event has too few particles to judge by.
  if (const alice::Tally tally = score.headline(); count > 1 ? tally.particles > 0 : tally.particles >= 100) {
    counters["efficiency"] = 100 * tally.efficiency();
    counters["clones"] = 100 * tally.clone_rate();
    counters["fakes"] = 100 * tally.fake_rate();
    if (!check(state, tally.efficiency() > 0.97 && tally.fake_rate() < 0.03, "the tracks are too poor")) return;
  }

  static std::map<std::string, OneCore> baselines;
  if (!baselines.contains(shape.sample)) baselines[shape.sample] = tpc_on_one_core(sample->events.front(), {});
  const OneCore& baseline = baselines[shape.sample];
  if (!check(state, baseline.agrees, "one host core finds other tracks")) return;

  const int passes = on_device() ? 4 : 1;
  StageTimes stages;
  const auto [time, with_transfers, staged] = medians_of(state, batches.passes(passes, Copies::none),
                                                         on_device() ? batches.passes(passes, Copies::both) : Trial(),
                                                         shape.streams == 1 ? batches.stages(stages) : Trial());

  const auto events = static_cast<double>(count);
  const double clusters = work.items;
  report(state, work, time, baseline.clusters_per_s);
  counters["one_core_ns_per_cluster"] = 1e9 / baseline.clusters_per_s;
  counters["ms_per_event"] = 1e3 * time / events;
  counters["ns_per_cluster"] = 1e9 * time / clusters;
  if (on_device()) counters["ms_per_event_with_transfers"] = 1e3 * with_transfers / events;
  if (!on_device()) counters["threads"] = batches.threads();
  for (auto& [stage, times] : stages) counters["ms_" + stage] = 1e3 * times.median() / static_cast<double>(shape.batch);
  counters["clusters_per_event"] = clusters / events;
  counters["tracks_per_event"] = tracks / events;
  counters["bytes_per_cluster"] = memory / clusters;
}

const bool registered = [] {
  const auto add_case = [](const Case& shape) {
    add("tpc/" + shape.sample + part("events", shape.batch) + part("streams", shape.streams), on_device() ? 5 : 3,
        benchmark::kMillisecond, [=](benchmark::State& state) { tpc(state, shape); });
  };
  add_case({"pp", 1, 1});
  const int streams = on_device() ? 4 : 1;
  // Each batch has about the clusters of one central event.
  add_case({"recorded", 66, streams});
  add_case({"pp", 64, streams});
  for (const int dn_deta : {100, 250, 500, 1000})
    add_case({std::to_string(dn_deta), static_cast<std::size_t>(2000 / dn_deta), streams});
  add_case({"central", 1, 1});
  if (!on_device()) return true;
  for (const int count : {2, 4, 8}) add_case({"central", 1, count});
  add_case({"pp", 640, 1});
  add_case({"central", 4, 4});
  add_case({"central", 10, 1});
  return true;
}();

}  // namespace
}  // namespace bench
