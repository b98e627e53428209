// SPDX-License-Identifier: Apache-2.0
// File work on all cores. One pool of oneTBB's threads serves the whole process.
#pragma once

#include <algorithm>
#include <cstddef>
#include <deque>
#include <functional>
#include <future>
#include <memory>
#include <type_traits>
#include <utility>

namespace common {

/// Threads that file work may use at once: OMP_NUM_THREADS if that is set, or else the cores that the process may use.
int file_threads();

/// Calls `work(i)` for each i below `count`, on all cores, and returns when all are done. Rethrows an exception.
void for_each_index(std::size_t count, const std::function<void(std::size_t)>& work);

/// Likewise `work(first, end)`, for stretches of `size` that make up `count`.
template <class Work>
void for_each_stretch(std::size_t count, std::size_t size, const Work& work) {
  for_each_index((count + size - 1) / size, [&](std::size_t i) { work(i * size, std::min(count, (i + 1) * size)); });
}

/// Starts `work`, which must not throw, on another thread.
void start_task(std::function<void()> work);

/// Returns when every task has ended. Not for a task.
void wait_for_tasks();

/// Does work on all cores, and finishes each piece on the owner's thread, in the order in which they were added.
class OrderedWork {
 public:
  /// Unfinished pieces may weigh `max_weight` together, and be four for each thread. Beyond that `add` waits.
  explicit OrderedWork(std::size_t max_weight) : max_weight_(max_weight) {}
  /// Waits for the work that has been added, and does not finish it.
  ~OrderedWork();
  OrderedWork(const OrderedWork&) = delete;
  OrderedWork& operator=(const OrderedWork&) = delete;

  /// Calls `finish(work())`: the inner call soon, on any thread, and the outer within a later `add` or `finish_all`,
  /// which throws what either has thrown. `work` is destroyed on the thread that ran it.
  template <class Work, class Finish>
  void add(std::size_t weight, Work work, Finish finish) {
    auto result = std::make_shared<std::invoke_result_t<Work&>>();
    push(
        weight, [result, work = std::move(work)]() mutable { *result = work(); },
        [result, finish = std::move(finish)]() mutable { finish(std::move(*result)); });
  }
  void finish_all();

 private:
  struct Piece {
    std::size_t weight;
    std::future<void> done;
    std::function<void()> finish;
  };

  void push(std::size_t weight, std::function<void()> work, std::function<void()> finish);
  void finish_first();

  std::size_t max_weight_, weight_ = 0;
  std::deque<Piece> pieces_;
};

}  // namespace common
