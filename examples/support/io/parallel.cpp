// SPDX-License-Identifier: Apache-2.0
#include "support/io/parallel.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdlib>

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include "support/io/text.hpp"

namespace common {
namespace {

/// A worker for each core, since a thread that waits for a task does none. Callers of for_each_index take part.
struct Pool {
  static constexpr int callers = 8;
  tbb::global_control workers{tbb::global_control::max_allowed_parallelism,
                              static_cast<std::size_t>(file_threads()) + 1};
  tbb::task_arena arena{file_threads() + callers, callers};
};

std::atomic<int> open_tasks;

tbb::task_arena& arena() {
  static Pool pool;
  return pool.arena;
}

}  // namespace

int file_threads() {
  static const int threads = [] {
    const char* const stated = std::getenv("OMP_NUM_THREADS");  // NOLINT(concurrency-mt-unsafe): nothing sets one
    return std::clamp(parse_number<int>(stated != nullptr ? stated : "").value_or(tbb::info::default_concurrency()), 1,
                      256);
  }();
  return threads;
}

void for_each_index(std::size_t count, const std::function<void(std::size_t)>& work) {
  if (count == 0) return;
  if (count == 1) return work(0);
  // In isolation a caller that waits takes up no other task, which might be long.
  arena().execute([&] { tbb::this_task_arena::isolate([&] { tbb::parallel_for(std::size_t{0}, count, work); }); });
}

void start_task(std::function<void()> work) {
  // The task lets go of what it holds before it counts as ended.
  auto task = [work = std::make_shared<std::function<void()>>(std::move(work))] {
    std::exchange(*work, nullptr)();
    if (--open_tasks == 0) open_tasks.notify_all();
  };
  ++open_tasks;
  arena().enqueue(std::move(task));
}

void wait_for_tasks() {
  for (int open = open_tasks; open > 0; open = open_tasks) open_tasks.wait(open);
}

OrderedWork::~OrderedWork() {
  for (const Piece& piece : pieces_) piece.done.wait();
}

void OrderedWork::push(std::size_t weight, std::function<void()> work, std::function<void()> finish) {
  const auto must_finish = [&] {
    return weight_ + weight > max_weight_ || std::ssize(pieces_) >= std::ptrdiff_t{4} * file_threads() ||
           pieces_.front().done.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
  };
  while (!pieces_.empty() && must_finish()) finish_first();
  const auto task = std::make_shared<std::packaged_task<void()>>(
      [work = std::move(work)]() mutable { std::exchange(work, nullptr)(); });
  pieces_.push_back({weight, task->get_future(), std::move(finish)});
  weight_ += weight;
  start_task([task] { (*task)(); });
}

void OrderedWork::finish_first() {
  Piece piece = std::move(pieces_.front());
  pieces_.pop_front();
  weight_ -= piece.weight;
  piece.done.get();
  piece.finish();
}

void OrderedWork::finish_all() {
  while (!pieces_.empty()) finish_first();
}

}  // namespace common
