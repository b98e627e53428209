// SPDX-License-Identifier: Apache-2.0
// A batch of one event, from the start of its copy to the device to the end of the copy back.
#include <algorithm>
#include <cstddef>
#include <memory>
#include <string>

#include "harness/batches.hpp"
#include "harness/gpu.hpp"
#include "whole/pipelines.hpp"

namespace bench {
namespace {

class Latencies {
 public:
  double time(const Action& enqueue) {
    double seconds = 0;
    for_host_.add(wall_seconds([&] { seconds = timer_.time(enqueue); }));
    return on_stream_.add(seconds);
  }
  void report(benchmark::State& state, const std::string& prefix) {
    state.counters[prefix + "median_us"] = 1e6 * on_stream_.median();
    state.counters[prefix + "p99_us"] = 1e6 * on_stream_.quantile(0.99);
    state.counters[prefix + "wall_median_us"] = 1e6 * for_host_.median();
    state.counters[prefix + "wall_p99_us"] = 1e6 * for_host_.quantile(0.99);
  }

 private:
  Timer timer_;
  Times on_stream_, for_host_;
};

#if defined(KOKKOS_ENABLE_CUDA)

/// A graph holds the batch's sizes, so each event has its own. Results are wiped before the replay that is checked.
bool time_graphs(benchmark::State& state, Worker& worker, const common::Stream& stream, const Pipeline& pipeline) {
  cudaStream_t native = native_stream(stream);
  const std::size_t events = std::min<std::size_t>(pipeline.distinct, 100);
  const std::size_t replays = (static_cast<std::size_t>(pipeline.singles) + events - 1) / events;
  Latencies latencies;
  for (std::size_t event = 0; event < events; ++event) {
    worker.pack(event, 1);
    const auto replay = [&] { worker.steps().resubmit(); };
    replay();
    replay();  // which captures the graph
    stream.wait();
    for (std::size_t i = 0; i < replays; ++i) latencies.time(replay);
    const auto memory = worker.steps().working_memory();
    require_success(cudaMemsetAsync(memory.data(), 0, memory.size(), native));
    worker.steps().download();
    replay();
    stream.wait();
    if (!worker.gave_the_same()) return false;
  }
  latencies.report(state, "graph_");
  return true;
}

#endif

void latency(benchmark::State& state, const Pipeline& pipeline) {
  common::Stream stream;
  const std::unique_ptr<Worker> worker = pipeline.team(pipeline.distinct, true)(stream);
  for (std::size_t event = 0; event < pipeline.distinct; ++event) {
    worker->pack(event, 1);
    worker->steps().complete();
    if (!check(state, worker->gave_the_same(), "an event is flagged")) return;
  }

  Latencies latencies;
  std::size_t event = 0;
  for ([[maybe_unused]] auto round : state) {
    worker->pack(event, 1);
    state.SetIterationTime(latencies.time([&steps = worker->steps()] {
      steps.upload();
      steps.reconstruct();
      steps.download();
    }));
    if (event++ < pipeline.distinct && !check(state, worker->gave_the_same(), "an output has changed")) return;
  }
  latencies.report(state, "");
#if defined(KOKKOS_ENABLE_CUDA)
  check(state, time_graphs(state, *worker, stream, pipeline), "the graph's output differs");
#endif
}

const bool latency_registered = [] {
  for (const Pipeline& pipeline : pipelines()) {
    add_last("", "latency/" + pipeline.name, pipeline.singles, benchmark::kMicrosecond,
             [&pipeline](benchmark::State& state) { latency(state, pipeline); });
  }
  return true;
}();

}  // namespace
}  // namespace bench
