// SPDX-License-Identifier: Apache-2.0
// Streams events through a driver's Reconstructor in batches, and hands the results back in input order.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <functional>
#include <memory>
#include <new>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "support/app/stream.hpp"
#include "support/app/stream_threads.hpp"
#include "support/app/timing.hpp"
#include "support/io/input_file.hpp"

namespace common {

/// A batch is closed once its events, with their truth, hold this much.
inline constexpr std::size_t max_batch_bytes = 512 * mebibyte;

/// How many events an item stands for, in batches and rates: its `event_count` if it has one, as a chunk of frames
/// does.
template <class Event>
std::size_t events_in(const Event& item) {
  if constexpr (requires { item.event_count; }) {
    return item.event_count;
  } else {
    return 1;
  }
}

template <class Driver>
using ReconstructorOf = Reconstructor<decltype(Driver::Event::data), typename Driver::Result>;

/// An Event has `data` for the Reconstructor, which a `damaged` event never reaches. A Result has a `status`. A static
/// `memory_advice`, if there is one, ends the message about an item that does not fit in memory.
template <class D>
concept EventDriver = requires(D driver, const typename D::Event& event, const typename D::Result& result,
                               const Stream& stream) {
  // Events of one kind can share a batch and a Reconstructor.
  { driver.kind(event) } -> std::same_as<std::size_t>;
  { driver.bytes(event) } -> std::same_as<std::size_t>;
  // Called on the streams' threads, so it must not change the driver.
  {
    std::as_const(driver).make_reconstructor(stream, std::size_t{})
    } -> std::same_as<std::unique_ptr<ReconstructorOf<D>>>;
  driver.record(event, result);
};

/// One stream with its Reconstructor and its batch.
template <EventDriver Driver>
class Lane {
 public:
  using Event = typename Driver::Event;

  explicit Lane(Stream stream) : stream_(std::move(stream)) {}

  /// An item that stands for more than `batch` events is a batch of its own.
  [[nodiscard]] bool accepts(const Event& event, std::size_t kind, std::size_t batch) const {
    return events_.empty() || (kind == kind_ && count_ + events_in(event) <= batch);
  }
  [[nodiscard]] bool is_full(std::size_t batch) const { return count_ >= batch || bytes_ >= max_batch_bytes; }
  [[nodiscard]] std::size_t bytes() const { return bytes_; }
  /// The batch that would split this one in two; 0 if it is a single item.
  [[nodiscard]] std::size_t half() const { return events_.size() > 1 ? count_ / 2 : 0; }
  /// Whether the last `pack` made a new Reconstructor.
  [[nodiscard]] bool is_new() const { return is_new_; }

  void add(Event&& event, std::size_t kind, std::size_t bytes) {
    if (std::exchange(kind_, kind) != kind) {
      reconstructor_.reset();
    }
    bytes_ += bytes;
    count_ += events_in(event);
    events_.push_back(std::move(event));
  }

  void pack(const Driver& driver) {
    for (const Event& event : events_) {
      if (!event.damaged) {
        valid_.push_back(&event.data);
        valid_count_ += events_in(event);
      }
    }
    is_new_ = !valid_.empty() && !reconstructor_;
    if (is_new_) {
      reconstructor_ = driver.make_reconstructor(stream_, kind_);
      device_bytes_ = 0;
    }
    if (!valid_.empty()) {
      reconstructor_->pack(valid_);
    }
    if (is_new_) warm_up(*reconstructor_);
  }

  void unpack() {
    if (valid_.empty()) return;
    results_ = reconstructor_->unpack();
    device_bytes_ = std::max(device_bytes_, reconstructor_->upload_bytes() + reconstructor_->working_memory().size());
  }

  /// Empties the lane, and frees its Reconstructor. Appends its events to `waiting`, each with its kind.
  void give_back(std::vector<std::pair<Event, std::size_t>>& waiting) {
    reconstructor_.reset();
    for (Event& event : events_) waiting.emplace_back(std::move(event), kind_);
    clear();
  }

  /// Empties the lane.
  void record(Driver& driver) {
    typename Driver::Result damaged;
    damaged.status = "bad_input";
    std::size_t next = 0;
    for (const Event& event : events_) {
      driver.record(event, event.damaged ? damaged : results_.at(next++));
    }
    clear();
  }

  [[nodiscard]] PackedBatch packed() const { return {valid_.empty() ? nullptr : reconstructor_.get(), valid_count_}; }
  /// A Reconstructor's buffers never shrink, so this counts for its largest batch.
  [[nodiscard]] std::size_t device_bytes() const { return reconstructor_ ? device_bytes_ : 0; }

 private:
  void clear() {
    events_.clear();
    valid_.clear();
    results_.clear();
    bytes_ = count_ = valid_count_ = 0;
  }

  Stream stream_;
  std::unique_ptr<ReconstructorOf<Driver>> reconstructor_;
  std::size_t kind_ = 0;
  std::size_t bytes_ = 0, device_bytes_ = 0;
  std::size_t count_ = 0, valid_count_ = 0;  // the events that events_ and valid_ stand for
  bool is_new_ = false;
  std::vector<Event> events_;
  std::vector<const decltype(Event::data)*> valid_;
  std::vector<typename Driver::Result> results_;
};

/// Told of the batch and the streams with which a loop goes on.
using ShrinkObserver = std::function<void(int batch, int streams)>;

/// Works in rounds: fill a batch for each stream, reconstruct them all at once, record them. Nothing is read or
/// written while the clocks run. When memory runs out it halves the batch, or else the streams, and tries again.
/// `driver` must outlive this object.
template <EventDriver Driver>
class EventLoop {
 public:
  using Event = typename Driver::Event;

  EventLoop(Driver& driver, int batch, int streams, int repeat, ShrinkObserver on_shrink = {})
      : driver_(&driver),
        batch_(static_cast<std::size_t>(batch)),
        streams_(static_cast<std::size_t>(streams)),
        repeat_(repeat),
        on_shrink_(std::move(on_shrink)),
        threads_(streams_) {
    for (Stream& stream : make_streams(streams)) lanes_.emplace_back(std::move(stream));
  }

  void add(Event&& event) {
    const std::size_t kind = driver_->kind(event);
    place(std::move(event), kind);
  }

  /// Reconstructs and records the events that are waiting.
  void flush() {
    try {
      reconstruct();
    } catch (const std::bad_alloc& error) {
      shrink(error.what());
      std::vector<std::pair<Event, std::size_t>> waiting;
      for (Lane<Driver>& lane : lanes_) lane.give_back(waiting);
      filling_ = 0;
      for (auto& [event, kind] : waiting) place(std::move(event), kind);
      return flush();
    }
    for (Lane<Driver>& lane : lanes_) {
      lane.record(*driver_);
    }
    filling_ = 0;
    ++rounds_;
  }

  [[nodiscard]] const Timing& timing() const { return timing_; }

 private:
  void place(Event&& event, std::size_t kind) {
    const std::size_t bytes = driver_->bytes(event);
    if (!lanes_[filling_].accepts(event, kind, batch_)) {
      next_lane();
    }
    lanes_[filling_].add(std::move(event), kind, bytes);
    if (lanes_[filling_].is_full(batch_)) {
      next_lane();
    }
  }

  void next_lane() {
    if (++filling_ == streams_) {
      flush();
    }
  }

  /// A round that throws is not counted.
  void reconstruct() {
    constexpr std::size_t stage_sampling = 16;  // rounds
    Timing timing = timing_;
    threads_.run([&](std::size_t i) { lanes_[i].pack(*driver_); });
    std::vector<PackedBatch> batches(lanes_.size());
    std::ranges::transform(lanes_, batches.begin(), &Lane<Driver>::packed);
    timing.run_round(batches, repeat_, threads_);
    threads_.run([&](std::size_t i) { lanes_[i].unpack(); });
    if (batches[0].steps != nullptr && (lanes_[0].is_new() || rounds_ % stage_sampling == 0))
      timing.add_stage_times(batches[0]);
    std::size_t held = 0;
    for (const Lane<Driver>& lane : lanes_) held += lane.device_bytes();
    timing.device_bytes = std::max(timing.device_bytes, held);
    timing_ = std::move(timing);
  }

  void shrink(const std::string& cause) {
    const Lane<Driver>& fullest = *std::ranges::max_element(lanes_, {}, &Lane<Driver>::bytes);
    if (fullest.half() > 0) {
      batch_ = fullest.half();
    } else if (streams_ > 1) {
      streams_ /= 2;
    } else {
      std::string message = "out of memory, even with the smallest --batch on one stream";
      if constexpr (requires { Driver::memory_advice; }) message += Driver::memory_advice;
      throw std::runtime_error(message + ". " + cause);
    }
    if (on_shrink_) on_shrink_(static_cast<int>(batch_), static_cast<int>(streams_));
  }

  Driver* driver_;
  std::size_t batch_;
  std::size_t streams_;  // the lanes beyond these stay empty
  int repeat_;
  ShrinkObserver on_shrink_;
  StreamThreads threads_;
  std::vector<Lane<Driver>> lanes_;
  std::size_t filling_ = 0;
  std::size_t rounds_ = 0;
  Timing timing_;
};

}  // namespace common
