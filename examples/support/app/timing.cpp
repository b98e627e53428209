// SPDX-License-Identifier: Apache-2.0
#include "support/app/timing.hpp"

#include <algorithm>
#include <chrono>
#include <limits>

#include "support/app/merger.hpp"

namespace common {
namespace {

struct Passes {
  std::vector<Interval> resident;
  std::vector<Interval> with_transfers;
  bool grew = false;
};

Passes run_passes(BatchSteps& batch, int repeat) {
  Passes passes;
  for (int pass = 0; pass < repeat && !passes.grew; ++pass) {
    const double start = now();
    batch.upload();
    batch.wait();
    const double uploaded = now();
    batch.reconstruct();
    batch.wait();
    const double reconstructed = now();
    batch.download();
    batch.wait();
    passes.with_transfers.push_back({start, now()});
    passes.resident.push_back({uploaded, reconstructed});
    passes.grew = pass == 0 && batch.grow();
  }
  return passes;
}

double busy_time(const std::vector<Passes>& streams, std::vector<Interval> Passes::*kind) {
  std::vector<Interval> all;
  for (const Passes& passes : streams) {
    all.insert(all.end(), (passes.*kind).begin(), (passes.*kind).end());
  }
  return union_length(std::move(all));
}

void add_to_stage(std::vector<StageTime>& stages, const StageTime& more) {
  auto stage = std::ranges::find(stages, more.name, &StageTime::name);
  if (stage == stages.end()) stage = stages.insert(stage, StageTime{more.name});
  stage->seconds += more.seconds;
  stage->events += more.events;
}

}  // namespace

double now() { return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count(); }

double union_length(std::vector<Interval> intervals) {
  std::sort(intervals.begin(), intervals.end(), [](const Interval& a, const Interval& b) { return a.begin < b.begin; });
  double length = 0;
  double reached = std::numeric_limits<double>::lowest();
  for (const Interval& interval : intervals) {
    length += std::max(0.0, interval.end - std::max(interval.begin, reached));
    reached = std::max(reached, interval.end);
  }
  return length;
}

void warm_up(BatchSteps& batch) { run_passes(batch, 1); }

void Timing::run_round(std::span<const PackedBatch> batches, int repeat, StreamThreads& threads) {
  std::vector<Passes> streams(batches.size());
  while (true) {
    threads.run([&](std::size_t i) {
      if (batches[i].steps != nullptr) streams[i] = run_passes(*batches[i].steps, repeat);
    });
    if (std::none_of(streams.begin(), streams.end(), [](const Passes& passes) { return passes.grew; })) {
      break;
    }
    ++capacity_retries;
  }
  for (const PackedBatch& batch : batches) events += batch.events * static_cast<std::size_t>(repeat);
  resident_seconds += busy_time(streams, &Passes::resident);
  seconds_with_transfers += busy_time(streams, &Passes::with_transfers);
}

void Timing::add_stage_times(const PackedBatch& batch) {
  double start = now();
  batch.steps->enqueue([&](std::string_view name) {
    batch.steps->wait();
    const double seconds = now() - start;
    add_to_stage(stages, {std::string(name), seconds, batch.events});
    start = now();
  });
  batch.steps->wait();
}

void Timing::merge(Merger& merger) {
  merger.sum(events, capacity_retries);
  merger.most(device_bytes);
  merger.most(resident_seconds);
  merger.most(seconds_with_transfers);
  for (const StageTime& stage : merger.other(stages).value_or(std::vector<StageTime>())) add_to_stage(stages, stage);
}

}  // namespace common
