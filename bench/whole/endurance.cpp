// SPDX-License-Identifier: Apache-2.0
// Eight streams, each on a host thread of its own, pack and reconstruct batches of several sizes in random order.
#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdlib>
#include <memory>
#include <random>
#include <stdexcept>
#include <vector>

#include "harness/batches.hpp"
#include "support/app/stream_threads.hpp"
#include "whole/memory_use.hpp"
#include "whole/pipelines.hpp"

namespace bench {
namespace {

double endurance_seconds() {
  const char* text = std::getenv("REKO_ENDURANCE_SECONDS");
  if (text == nullptr) return 60;
  char* end = nullptr;
  const double seconds = std::strtod(text, &end);
  if (*end != '\0' || !(seconds > 0 && seconds <= 1e6)) {
    throw std::invalid_argument("REKO_ENDURANCE_SECONDS must be a number above 0, and at most 1e6");
  }
  return seconds;
}

class Endurance {
 public:
  static constexpr std::size_t stream_count = 8, kinds = 5;
  std::atomic<std::size_t> batches = 0, events = 0, changed = 0;

  explicit Endurance(const Pipeline& pipeline) {
    const std::size_t most = on_device() ? pipeline.batch : (pipeline.batch + stream_count - 1) / stream_count;
    sizes_ = {most, (most + 1) / 2, 1, (3 * most + 3) / 4, (most + 7) / 8};
    step_ = (most + 3) / 4;
    const Team team = pipeline.team(2 * most, false);
    for (common::Stream& stream : streams_) workers_.push_back(team(stream));
    for (std::size_t kind = 0; kind < kinds; ++kind) run(0, kind);  // alone, for the first results
  }

  /// Each batch on each stream, twice: a Reconstructor that has had to grow gives later batches more room too.
  void warm_up() {
    threads_.run([&](std::size_t s) {
      for (std::size_t i = 0; i < 2 * kinds; ++i) run(s, i % kinds);
    });
    batches = events = 0;
  }

  void go_on(double seconds) {
    const auto end = std::chrono::steady_clock::now() + std::chrono::duration<double>(seconds);
    threads_.run([&](std::size_t s) {
      std::mt19937 random(static_cast<unsigned>(s));
      while (std::chrono::steady_clock::now() < end) run(s, random() % kinds);
    });
  }

 private:
  void run(std::size_t s, std::size_t kind) {
    Worker& worker = *workers_[s];
    worker.pack(kind * step_, sizes_[kind]);
    worker.steps().complete();
    changed += worker.gave_the_same() ? 0 : 1;
    ++batches;
    events += sizes_[kind];
  }

  std::vector<common::Stream> streams_ = common::make_streams(stream_count);
  std::vector<std::unique_ptr<Worker>> workers_;
  common::StreamThreads threads_{stream_count};
  std::array<std::size_t, kinds> sizes_{};
  std::size_t step_ = 0;
};

void endurance(benchmark::State& state, const Pipeline& pipeline) {
  constexpr std::int64_t heap_slack = 2 << 20;  // for the allocator's and the GPU driver's own caches
  const double seconds = endurance_seconds();
  const MemoryUse memory;
  Endurance run(pipeline);
  run.warm_up();
  const MemoryUse::Bytes before = memory.now();
  for ([[maybe_unused]] auto round : state) state.SetIterationTime(wall_seconds([&] { run.go_on(seconds); }));
  const MemoryUse::Bytes after = memory.now();

  const std::int64_t device_growth = after.kernels - before.kernels, staging_growth = after.staging - before.staging;
  const std::int64_t heap_growth = after.heap - before.heap;
  auto& counters = state.counters;
  counters["batches"] = static_cast<double>(run.batches.load());
  counters["items_per_s"] = rate(run.events.load(), seconds);
  counters["changed_batches"] = static_cast<double>(run.changed.load());
  counters["device_megabytes"] = 1e-6 * static_cast<double>(after.kernels);
  counters["device_growth_bytes"] = static_cast<double>(device_growth);
  counters["host_growth_bytes"] = static_cast<double>(staging_growth + heap_growth);
  // A failed benchmark has no counters, so its message has the numbers.
  const std::string outcome = std::to_string(run.changed.load()) + " of " + std::to_string(run.batches.load()) +
                              " batches were flagged or changed; bytes of growth: " + std::to_string(device_growth) +
                              " on the device, " + std::to_string(staging_growth) + " pinned, " +
                              std::to_string(heap_growth) + " on the heap";
  check(state, run.changed == 0 && device_growth <= 0 && staging_growth <= 0 && heap_growth <= heap_slack,
        outcome.c_str());
}

const bool endurance_registered = [] {
  for (const Pipeline& pipeline : pipelines()) {
    add_last("endurance", "endurance/" + pipeline.name, 1, benchmark::kSecond,
             [&pipeline](benchmark::State& state) { endurance(state, pipeline); });
  }
  return true;
}();

}  // namespace
}  // namespace bench
