// SPDX-License-Identifier: Apache-2.0
// Prepares output on all cores, and writes it in order on one thread of its own.
#pragma once

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <exception>
#include <functional>
#include <future>
#include <mutex>
#include <thread>

namespace common {

/// `add` and `finish_all` are for one thread. They throw what an earlier piece has thrown; nothing is written after it.
class WriteQueue {
 public:
  using Write = std::function<void()>;

  WriteQueue();
  /// Waits for what is running, and writes no more.
  ~WriteQueue();
  WriteQueue(const WriteQueue&) = delete;
  WriteQueue& operator=(const WriteQueue&) = delete;

  /// Calls `prepare` on any thread, and then what it returns on the writing one. Waits while too many `bytes` are due.
  void add(std::size_t bytes, std::function<Write()> prepare);
  void finish_all();

 private:
  struct Piece {
    std::size_t bytes;
    std::future<Write> write;
  };

  void write_pieces();

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Piece> pieces_;  // the first stays until it is written
  std::size_t bytes_ = 0;
  std::exception_ptr failure_;
  bool is_ending_ = false;
  std::thread thread_;
};

}  // namespace common
