// SPDX-License-Identifier: Apache-2.0
#include "support/results/write_queue.hpp"

#include <algorithm>
#include <memory>
#include <utility>

#include "support/io/input_file.hpp"
#include "support/io/parallel.hpp"

namespace common {

WriteQueue::WriteQueue() : thread_([this] { write_pieces(); }) {}

WriteQueue::~WriteQueue() {
  {
    const std::lock_guard lock(mutex_);
    is_ending_ = true;
  }
  changed_.notify_all();
  thread_.join();
}

void WriteQueue::add(std::size_t bytes, std::function<Write()> prepare) {
  constexpr std::size_t max_pieces = 1024;
  const std::size_t max_bytes = 16 * mebibyte * static_cast<std::size_t>(std::min(file_threads(), 16));
  const auto task = std::make_shared<std::packaged_task<Write()>>(
      [prepare = std::move(prepare)]() mutable { return std::exchange(prepare, nullptr)(); });
  {
    std::unique_lock lock(mutex_);
    changed_.wait(lock,
                  [&] { return pieces_.size() < 2 || (bytes_ + bytes <= max_bytes && pieces_.size() < max_pieces); });
    if (failure_) std::rethrow_exception(failure_);
    pieces_.push_back({bytes, task->get_future()});
    bytes_ += bytes;
  }
  changed_.notify_all();
  start_task([task] { (*task)(); });
}

void WriteQueue::finish_all() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return pieces_.empty(); });
  if (failure_) std::rethrow_exception(failure_);
}

void WriteQueue::write_pieces() {
  for (std::unique_lock lock(mutex_);; changed_.notify_all()) {
    changed_.wait(lock, [&] { return is_ending_ || !pieces_.empty(); });
    if (pieces_.empty()) return;
    Piece& piece = pieces_.front();
    const bool is_wanted = !is_ending_ && !failure_;
    lock.unlock();
    std::exception_ptr failure;
    try {
      const Write write = piece.write.get();
      if (is_wanted) write();
    } catch (...) {
      failure = std::current_exception();
    }
    lock.lock();
    if (!failure_) failure_ = failure;
    bytes_ -= piece.bytes;
    pieces_.pop_front();
  }
}

}  // namespace common
