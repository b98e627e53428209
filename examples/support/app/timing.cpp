// SPDX-License-Identifier: Apache-2.0
#include "support/app/timing.hpp"

#include <algorithm>
#include <chrono>

#include "support/app/merger.hpp"

namespace common {

double now() { return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count(); }

void BusyClock::lock() {
  const std::lock_guard lock(mutex_);
  if (holders_++ == 0) since_ = read_();
}

void BusyClock::unlock() {
  const std::lock_guard lock(mutex_);
  if (--holders_ == 0) seconds_ += read_() - since_;
}

std::vector<StageTime> PassClocks::run_pass(BatchSteps& batch, std::size_t staged_events) {
  std::vector<StageTime> stages;
  const std::lock_guard whole(with_transfers);
  batch.upload();
  batch.wait();
  {
    const std::lock_guard kernels(resident);
    double start = now();
    const StageObserver note = [&](std::string_view name) {
      batch.wait();
      stages.push_back({std::string(name), now() - start, staged_events});
      start = now();
    };
    batch.enqueue(staged_events > 0 ? note : StageObserver());
    batch.wait();
  }
  batch.download();
  batch.wait();
  return stages;
}

void Timing::add_stages(const std::vector<StageTime>& more) {
  for (const StageTime& added : more) {
    auto stage = std::ranges::find(stages, added.name, &StageTime::name);
    if (stage == stages.end()) stage = stages.insert(stage, StageTime{added.name});
    stage->seconds += added.seconds;
    stage->events += added.events;
  }
}

void Timing::merge(Merger& merger) {
  merger.sum(events, capacity_retries);
  merger.most(device_bytes);
  merger.most(resident_seconds);
  merger.most(seconds_with_transfers);
  add_stages(merger.other(stages).value_or(std::vector<StageTime>()));
}

}  // namespace common
