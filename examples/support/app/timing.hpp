// SPDX-License-Identifier: Apache-2.0
// Takes packed batches through their kernels, and measures that.
#pragma once

#include <cstddef>
#include <cstdint>
#include <mutex>
#include <string>
#include <tuple>
#include <vector>

#include "support/app/reconstructor.hpp"

namespace common {

class Merger;

/// Seconds on a steady clock.
double now();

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

  void add_stages(const std::vector<StageTime>& more);
  /// Ranks work side by side, so their time is that of the slowest.
  void merge(Merger& merger);
};

/// Adds up the time during which at least one thread holds it. Any number may at once.
class BusyClock {
 public:
  explicit BusyClock(double (*read)() = now) : read_(read) {}

  void lock();
  void unlock();
  /// While none holds it.
  [[nodiscard]] double seconds() const { return seconds_; }

 private:
  double (*read_)();
  std::mutex mutex_;
  int holders_ = 0;
  double since_ = 0, seconds_ = 0;
};

struct PassClocks {
  BusyClock resident, with_transfers;

  /// Uploads, reconstructs and downloads, with a wait after each. For `staged_events` above 0 it also waits after each
  /// stage, and returns their times.
  std::vector<StageTime> run_pass(BatchSteps& batch, std::size_t staged_events = 0);
};

}  // namespace common
