// SPDX-License-Identifier: Apache-2.0
// One host thread for each stream.
#pragma once

#include <cstddef>
#include <functional>
#include <future>
#include <memory>
#include <vector>

#include "support/app/stream.hpp"

namespace common {

/// The threads last as long as this object, so each keeps its OpenMP team. They end once their jobs have.
class StreamThreads {
 public:
  /// With `in_turn`, the caller's thread does each job at once.
  explicit StreamThreads(std::size_t count, bool in_turn = !Runtime::runs_streams_at_once());
  ~StreamThreads();

  /// Gives a job to a thread, after those that it has.
  std::future<void> start(std::size_t thread, std::function<void()> job);
  /// Calls `job(i)` on thread i, for all i at once. When all have ended, rethrows the exception of the lowest i.
  void run(const std::function<void(std::size_t)>& job);

 private:
  struct Worker;

  std::size_t count_;
  std::vector<std::unique_ptr<Worker>> workers_;
};

}  // namespace common
