// SPDX-License-Identifier: Apache-2.0
// The four pipelines behind one interface, for the benchmarks that treat them alike.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "support/app/reconstructor.hpp"
#include "support/app/stream.hpp"

namespace bench {

/// A Reconstructor and a sample of events.
class Worker {
 public:
  virtual ~Worker() = default;

  /// `size` events from `first` on, starting again if there are too few.
  virtual void pack(std::size_t first, std::size_t size) = 0;
  [[nodiscard]] virtual common::BatchSteps& steps() const = 0;

  /// True if no event is flagged, and the results equal the first that any worker of the Team got for this batch.
  /// Several workers may call it at once, if each of their batches has been seen before.
  virtual bool gave_the_same() = 0;
};

/// Makes workers that share a sample.
using Team = std::function<std::unique_ptr<Worker>(common::Stream&)>;

struct Pipeline {
  std::string name;
  /// On a sample of up to so many different events. With `single`, a Mu3e event is a frame and not a chunk of them.
  std::function<Team(std::size_t events, bool single)> team;
  std::size_t batch;     ///< events that keep all the cores of a CPU busy, or a stream of a GPU
  std::size_t distinct;  ///< events for batches of one
  int singles;           ///< such batches to time
};

const std::vector<Pipeline>& pipelines();

}  // namespace bench
