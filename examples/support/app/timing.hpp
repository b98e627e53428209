// SPDX-License-Identifier: Apache-2.0
// Runs packed batches on their streams, and measures them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "support/app/stream_threads.hpp"

namespace common {

class Merger;

/// A batch on one stream. The calls are those of a driver's Reconstructor, and `wait` is its stream's.
class PackedBatch {
 public:
  virtual ~PackedBatch() = default;

  /// The items that the kernels see. If there are none, the batch is not run.
  [[nodiscard]] virtual std::size_t size() const = 0;
  /// The events that those items stand for.
  [[nodiscard]] virtual std::size_t events() const { return size(); }
  virtual void upload() = 0;
  virtual void reconstruct(const std::function<void(std::string_view stage)>& after_stage) = 0;
  virtual void download() = 0;
  virtual void wait() = 0;
  virtual bool grow() = 0;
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
  std::vector<StageTime> stages;

  /// Runs batch i on thread i, `repeat` times, and leaves its results downloaded. If any has to grow its buffers, the
  /// times of all are dropped and all run again.
  void run_round(std::span<PackedBatch* const> batches, int repeat, StreamThreads& threads);

  /// Reconstructs an uploaded batch once more, waiting after each stage.
  void add_stage_times(PackedBatch& batch);

  /// Ranks work side by side, so their time is that of the slowest.
  void merge(Merger& merger);
};

/// One pass that is not timed, so that first-use costs stay out of the rates.
void warm_up(PackedBatch& batch);

}  // namespace common
