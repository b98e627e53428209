// SPDX-License-Identifier: Apache-2.0
// The one clock for work on streams: events on a GPU, the wall clock on a CPU.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "support/app/stream.hpp"

namespace bench {

using Action = std::function<void()>;

/// Wall-clock seconds, for work that has ended when it returns.
double wall_seconds(const Action& work);

/// With several streams, none starts before a lap does, and the lap ends when all have.
class Timer {
 public:
  explicit Timer(std::vector<common::Stream> streams = std::vector<common::Stream>(1));
  ~Timer();

  /// Waits for the streams, and starts the first lap.
  void start();
  /// Ends a lap after what is enqueued so far, and starts the next. Does not wait for a GPU.
  void mark();
  /// Waits for the streams. The seconds of each lap since start().
  [[nodiscard]] std::vector<double> laps() const;

  /// One lap, of what `enqueue` enqueues.
  double time(const Action& enqueue) {
    start();
    enqueue();
    mark();
    return laps().front();
  }

 private:
  class Marks;
  std::vector<common::Stream> streams_;
  std::unique_ptr<Marks> marks_;
};

}  // namespace bench
