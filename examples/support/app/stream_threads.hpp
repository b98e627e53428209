// SPDX-License-Identifier: Apache-2.0
// One host thread for each stream.
#pragma once

#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "support/app/stream.hpp"

namespace common {

/// The threads last as long as this object, so each keeps its OpenMP team. The caller's thread is thread 0.
class StreamThreads {
 public:
  /// With `in_turn`, the caller's thread does the work of all, one after the other.
  explicit StreamThreads(std::size_t count, bool in_turn = !Runtime::runs_streams_at_once());
  ~StreamThreads();
  StreamThreads(const StreamThreads&) = delete;
  StreamThreads& operator=(const StreamThreads&) = delete;

  /// Calls `job(i)` on thread i, for all i at once. When all have ended, rethrows the exception of the lowest i.
  void run(const std::function<void(std::size_t)>& job);

 private:
  void serve(std::size_t index);
  void work(std::size_t index);
  void stop();

  std::mutex mutex_;
  std::condition_variable changed_;
  const std::function<void(std::size_t)>* job_ = nullptr;  // null tells the threads to end
  std::uint64_t jobs_started_ = 0;
  std::size_t working_ = 0;
  std::vector<std::exception_ptr> errors_;
  std::vector<std::thread> threads_;
};

}  // namespace common
