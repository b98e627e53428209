// SPDX-License-Identifier: Apache-2.0
// Streams events through a driver's Reconstructor in batches, and hands the results back in input order.
#pragma once

#include <algorithm>
#include <cstddef>
#include <deque>
#include <functional>
#include <future>
#include <memory>
#include <new>
#include <numeric>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "support/app/lane.hpp"
#include "support/app/stream_threads.hpp"
#include "support/io/input_file.hpp"

namespace common {

/// A batch is closed once its events, with their truth, hold this much.
inline constexpr std::size_t max_batch_bytes = 512 * mebibyte;

struct LoopOptions {
  int batch = 1, streams = 1;
  int timed_passes = 0;  // of each batch, while nothing else runs; with 0 all work overlaps
  /// Told of the batch and the streams with which the loop goes on when memory has run out.
  std::function<void(int batch, int streams)> on_shrink{};
  /// After a batch is recorded. Its events and results live as long as the pointer.
  std::function<void(std::shared_ptr<const void>)> on_recorded{};
};

/// Each stream's thread packs, reconstructs and unpacks a batch, while the caller's thread fills the next and records
/// the last. When memory runs out the loop halves the batch, or else the streams, and tries again. `driver` must
/// outlive this object.
template <EventDriver Driver>
class EventLoop {
 public:
  using Event = typename Driver::Event;

  EventLoop(Driver& driver, LoopOptions options)
      : driver_(&driver),
        options_(std::move(options)),
        batch_(static_cast<std::size_t>(options_.batch)),
        streams_(static_cast<std::size_t>(options_.streams)),
        device_bytes_(streams_),
        threads_(streams_) {
    for (Stream& stream : make_streams(options_.streams)) lanes_.emplace_back(std::move(stream));
  }
  ~EventLoop() {
    wait_for_streams();
    wait_for_tasks();
  }
  EventLoop(const EventLoop&) = delete;
  EventLoop& operator=(const EventLoop&) = delete;

  void add(Event&& event) {
    const std::size_t kind = driver_->kind(event);
    place(std::move(event), kind);
    if (!closed_.empty()) advance(false);
  }

  /// Reconstructs and records the events that are waiting.
  void flush() { advance(true); }

  /// After flush().
  [[nodiscard]] Timing timing() const {
    Timing timing = timing_;
    timing.resident_seconds = clocks_.resident.seconds();
    timing.seconds_with_transfers = clocks_.with_transfers.seconds();
    return timing;
  }

 private:
  using Batch = EventBatch<Driver>;
  static constexpr std::size_t stage_sampling = 16;  // the first stream times the stages of one batch in so many

  struct Load {
    std::size_t bytes = 0;
    std::size_t half = 0;  // the batch that would split it in two; 0 for a single item
  };

  struct Flight {
    std::shared_ptr<Batch> batch;
    std::size_t lane = 0;
    bool is_first = false;  // of its Reconstructor
    std::shared_future<void> done{};
  };

  /// An item that stands for more events than a batch is one of its own.
  void place(Event&& event, std::size_t kind) {
    const std::size_t count = events_in(event);
    if (open_ && (kind != open_->kind || open_->count + count > batch_)) close();
    if (!open_) {
      open_ = std::make_shared<Batch>();
      open_->kind = kind;
      open_->events.reserve(last_items_);
    }
    open_->bytes += driver_->bytes(event);
    open_->count += count;
    open_->valid_count += event.damaged ? 0 : count;
    open_->has_valid = open_->has_valid || !event.damaged;
    open_->events.push_back(std::move(event));
    if (open_->count >= batch_ || open_->bytes >= max_batch_bytes) close();
  }

  void close() {
    if (!open_) return;
    last_items_ = open_->events.size();
    closed_.push_back(std::exchange(open_, nullptr));
  }

  /// Starts the closed batches, each as soon as its stream is free. Only then is that stream's last batch recorded.
  void advance(bool to_the_end) {
    while (true) {
      if (to_the_end) close();
      if (closed_.empty() && (!to_the_end || flights_.empty())) return;
      std::vector<Flight> landed;
      try {
        if (options_.timed_passes > 0) {
          while (!closed_.empty() && flights_.size() < streams_) board();
          if (flights_.size() < streams_ && !to_the_end) return;
          run_timed_round();
          while (!flights_.empty()) landed.push_back(take_first());
        } else {
          if (flights_.size() == streams_ || closed_.empty()) {
            flights_.front().done.get();
            landed.push_back(take_first());
          }
          if (!closed_.empty()) launch(board());
        }
      } catch (const std::bad_alloc& error) {
        start_again(error.what());
      }
      for (Flight& flight : landed) record(std::move(flight));
    }
  }

  Flight& board() {
    const std::size_t lane = flights_.empty() ? 0 : (flights_.back().lane + 1) % streams_;
    Flight& flight = flights_.emplace_back(Flight{std::move(closed_.front()), lane});
    closed_.pop_front();
    if (const Batch& batch = *flight.batch; batch.bytes >= largest_.bytes)
      largest_ = {batch.bytes, batch.events.size() > 1 ? batch.count / 2 : 0};
    flight.is_first = lanes_[lane].prepare(*driver_, *flight.batch);
    return flight;
  }

  Flight take_first() {
    Flight flight = std::move(flights_.front());
    flights_.pop_front();
    return flight;
  }

  bool times_stages(const Flight& flight) {
    return flight.lane == 0 && (first_lane_batches_++ % stage_sampling == 0 || flight.is_first);
  }

  void launch(Flight& flight) {
    const auto job = [this, &lane = lanes_[flight.lane], &batch = *flight.batch, staged = times_stages(flight)] {
      lane.pack(batch);
      lane.complete(batch, clocks_, staged);
      lane.unpack(*driver_, batch);
    };
    flight.done = threads_.start(flight.lane, job);
  }

  /// A Reconstructor's first batch also runs before it is timed, which takes the costs of first use.
  void run_timed_round() {
    const auto on_all = [&](const auto& step) {
      threads_.run([&](std::size_t i) {
        if (i < flights_.size()) step(lanes_[i], *flights_[i].batch, flights_[i].is_first);
      });
    };
    PassClocks untimed;
    on_all([&](Lane<Driver>& lane, Batch& batch, bool is_first) {
      lane.pack(batch);
      if (is_first) lane.complete(batch, untimed, false);
    });
    wait_for_tasks();
    on_all([&](Lane<Driver>& lane, Batch& batch, bool /*is_first*/) {
      for (int pass = 0; pass < options_.timed_passes; ++pass) lane.complete(batch, clocks_, false);
    });
    if (times_stages(flights_[0]))
      threads_.start(0, [&] { lanes_[0].complete(*flights_[0].batch, untimed, true); }).get();
    on_all([&](Lane<Driver>& lane, Batch& batch, bool /*is_first*/) { lane.unpack(*driver_, batch); });
  }

  void record(Flight flight) {
    const Batch& batch = *flight.batch;
    batch.record(*driver_);
    timing_.events += batch.valid_count * static_cast<std::size_t>(std::max(options_.timed_passes, 1));
    timing_.capacity_retries += batch.retries;
    timing_.add_stages(batch.stages);
    // A Reconstructor's buffers never shrink.
    device_bytes_[flight.lane] = std::max(flight.is_first ? 0 : device_bytes_[flight.lane], batch.device_bytes);
    timing_.device_bytes = std::max(timing_.device_bytes, std::reduce(device_bytes_.begin(), device_bytes_.end()));
    if (options_.on_recorded) options_.on_recorded(flight.batch);
    start_task([freed_there = std::move(flight.batch)] {});
  }

  void wait_for_streams() const {
    for (const Flight& flight : flights_) {
      if (flight.done.valid()) flight.done.wait();
    }
  }

  /// Frees the streams' memory, and deals all that is not recorded into smaller batches or fewer streams.
  void start_again(const std::string& cause) {
    wait_for_streams();
    for (Lane<Driver>& lane : lanes_) lane.free();
    std::ranges::fill(device_bytes_, 0);
    close();
    for (; !flights_.empty(); flights_.pop_back()) closed_.push_front(std::move(flights_.back().batch));
    if (const std::size_t half = std::exchange(largest_, {}).half; half > 0) {
      batch_ = half;
    } else if (streams_ > 1) {
      streams_ /= 2;
    } else {
      std::string message = "out of memory, even with the smallest --batch on one stream";
      if constexpr (requires { Driver::memory_advice; }) message += Driver::memory_advice;
      throw std::runtime_error(message + ". " + cause);
    }
    if (options_.on_shrink) options_.on_shrink(static_cast<int>(batch_), static_cast<int>(streams_));
    for (const std::shared_ptr<Batch>& batch : std::exchange(closed_, {})) {
      for (Event& event : batch->events) place(std::move(event), batch->kind);
    }
  }

  Driver* driver_;
  LoopOptions options_;
  std::size_t batch_;
  std::size_t streams_;  // the lanes beyond these stay empty
  std::vector<Lane<Driver>> lanes_;
  std::vector<std::size_t> device_bytes_;  // of each lane
  std::shared_ptr<Batch> open_;
  std::deque<std::shared_ptr<Batch>> closed_;
  std::deque<Flight> flights_;  // in input order
  Load largest_;                // of the batches for which the streams hold memory
  std::size_t last_items_ = 0, first_lane_batches_ = 0;
  PassClocks clocks_;
  Timing timing_;
  StreamThreads threads_;
};

}  // namespace common
