// SPDX-License-Identifier: Apache-2.0
#include "support/app/stream_threads.hpp"

#include <thread>
#include <utility>

#include <oneapi/tbb/concurrent_queue.h>

namespace common {

struct StreamThreads::Worker {
  using Job = std::packaged_task<void()>;

  tbb::concurrent_bounded_queue<Job> jobs;  // an empty one ends the thread
  std::jthread thread{[this] {
    for (Job job; jobs.pop(job), job.valid(); job = {}) job();
  }};

  ~Worker() { jobs.emplace(); }
};

StreamThreads::StreamThreads(std::size_t count, bool in_turn) : count_(count) {
  while (!in_turn && workers_.size() < count) workers_.push_back(std::make_unique<Worker>());
}

StreamThreads::~StreamThreads() = default;

std::future<void> StreamThreads::start(std::size_t thread, std::function<void()> job) {
  Worker::Job task(std::move(job));
  std::future<void> done = task.get_future();
  workers_.empty() ? task() : workers_[thread]->jobs.push(std::move(task));
  return done;
}

void StreamThreads::run(const std::function<void(std::size_t)>& job) {
  std::vector<std::future<void>> all(count_);
  for (std::size_t i = 0; i < count_; ++i) all[i] = start(i, [&job, i] { job(i); });
  for (const std::future<void>& done : all) done.wait();
  for (std::future<void>& done : all) done.get();
}

}  // namespace common
