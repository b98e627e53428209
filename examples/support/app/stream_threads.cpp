// SPDX-License-Identifier: Apache-2.0
#include "support/app/stream_threads.hpp"

namespace common {

StreamThreads::StreamThreads(std::size_t count, bool in_turn) {
  errors_.resize(count);
  try {
    for (std::size_t index = 1; index < count && !in_turn; ++index) {
      threads_.emplace_back([this, index] { serve(index); });
    }
  } catch (...) {
    stop();
    throw;
  }
}

StreamThreads::~StreamThreads() { stop(); }

void StreamThreads::stop() {
  {
    const std::lock_guard lock(mutex_);
    job_ = nullptr;
    ++jobs_started_;
  }
  changed_.notify_all();
  for (std::thread& thread : threads_) {
    thread.join();
  }
}

void StreamThreads::serve(std::size_t index) {
  for (std::uint64_t served = 0;; ++served) {
    {
      std::unique_lock lock(mutex_);
      changed_.wait(lock, [&] { return jobs_started_ > served; });
      if (job_ == nullptr) {
        return;
      }
    }
    work(index);
  }
}

void StreamThreads::work(std::size_t index) {
  errors_[index] = nullptr;
  try {
    (*job_)(index);
  } catch (...) {
    errors_[index] = std::current_exception();
  }
  const std::lock_guard lock(mutex_);
  if (--working_ == 0) {
    changed_.notify_all();
  }
}

void StreamThreads::run(const std::function<void(std::size_t)>& job) {
  {
    const std::lock_guard lock(mutex_);
    job_ = &job;
    working_ = errors_.size();
    ++jobs_started_;
  }
  changed_.notify_all();
  for (std::size_t index = 0; index < errors_.size() - threads_.size(); ++index) work(index);
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return working_ == 0; });
  for (const std::exception_ptr& error : errors_) {
    if (error) {
      std::rethrow_exception(error);
    }
  }
}

}  // namespace common
