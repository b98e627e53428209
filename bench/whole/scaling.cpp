// SPDX-License-Identifier: Apache-2.0
// On a CPU, each pipeline on all the threads beside the same batch on one.
#include <memory>
#include <vector>

#include "harness/batches.hpp"
#include "whole/pipelines.hpp"

namespace bench {
namespace {

void scaling(benchmark::State& state, const Pipeline& pipeline) {
  const Team team = pipeline.team(pipeline.batch, false);
  std::vector<common::Stream> streams{common::Stream(), one_thread().front()};
  std::vector<std::unique_ptr<Worker>> workers;
  std::vector<Trial> trials;
  for (common::Stream& stream : streams) {
    Worker* worker = workers.emplace_back(team(stream)).get();
    worker->pack(0, pipeline.batch);
    worker->steps().complete();
    if (!check(state, worker->gave_the_same(), "an event is flagged, or depends on the threads")) return;
    trials.push_back(on_streams([worker] { worker->steps().reconstruct(); }, 1, {stream}));
  }
  const auto [time, one_thread_time] = medians_of(state, trials[0], trials[1]);
  state.counters["items_per_s"] = rate(pipeline.batch, time);
  state.counters["speedup"] = one_thread_time / time;
  state.counters["concurrency"] = streams.front().concurrency();
}

const bool scaling_registered = [] {
  if (on_device()) return false;
  for (const Pipeline& pipeline : pipelines()) {
    add_last("", "scaling/" + pipeline.name, 3, benchmark::kMillisecond,
             [&pipeline](benchmark::State& state) { scaling(state, pipeline); });
  }
  return true;
}();

}  // namespace
}  // namespace bench
