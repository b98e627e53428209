// SPDX-License-Identifier: Apache-2.0
// Runs packed batches on their streams, and measures them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "support/app/reconstructor.hpp"
#include "support/app/stream_threads.hpp"

namespace common {

class Merger;

/// A batch on one stream, and the events that it stands for. Without `steps` it is empty, and is not run.
struct PackedBatch {
  BatchSteps* steps = nullptr;
  std::size_t events = 0;
};

/// In seconds.
struct Interval {
  double begin = 0;
  double end = 0;
};

/// Seconds on a steady clock.
double now();

/// The time during which at least one of the intervals lasts.
double union_length(std::vector<Interval> intervals);

struct StageTime {
  std::string name;
  double seconds = 0;
  std::uint64_t events = 0;

  static auto fields(auto& self) { return std::tie(self.name, self.seconds, self.events); }
};

struct Timing {
  std::uint64_t events = 0;  // counted once for each repeat
  double resident_seconds = 0;
  double seconds_with_transfers = 0;
  std::uint64_t capacity_retries = 0;
  std::size_t device_bytes = 0;  // the most that all streams have held at once
  std::vector<StageTime> stages;

  /// Runs batch i on thread i, `repeat` times, and leaves its results downloaded. If any has to grow its buffers, the
  /// times of all are dropped and all run again.
  void run_round(std::span<const PackedBatch> batches, int repeat, StreamThreads& threads);

  /// Reconstructs an uploaded batch once more, waiting after each stage.
  void add_stage_times(const PackedBatch& batch);

  /// Ranks work side by side, so their time is that of the slowest.
  void merge(Merger& merger);
};

/// One pass that is not timed, so that first-use costs stay out of the rates.
void warm_up(BatchSteps& batch);

}  // namespace common
