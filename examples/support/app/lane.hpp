// SPDX-License-Identifier: Apache-2.0
// A batch of a driver's events, and the stream that reconstructs it.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <memory>
#include <utility>
#include <variant>
#include <vector>

#include "support/app/stream.hpp"
#include "support/app/timing.hpp"
#include "support/io/parallel.hpp"

namespace common {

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
///
/// record(event, result) gets the events in input order. A driver may move work from there to all cores, with a const
/// assess(event, result) that reads nothing that changes; record() then gets its value as a third argument. All other
/// members are called on the loop's own thread.
template <class D>
concept EventDriver = requires(D driver, const typename D::Event& event, const Stream& stream) {
  // Events of one kind can share a batch and a Reconstructor.
  { driver.kind(event) } -> std::same_as<std::size_t>;
  { driver.bytes(event) } -> std::same_as<std::size_t>;
  { driver.make_reconstructor(stream, std::size_t{}) } -> std::same_as<std::unique_ptr<ReconstructorOf<D>>>;
};

template <EventDriver Driver>
struct EventBatch {
  using Event = typename Driver::Event;
  using Result = typename Driver::Result;

  static auto assess(const Driver& driver, const Event& event, const Result& result) {
    if constexpr (requires { driver.assess(event, result); }) {
      return driver.assess(event, result);
    } else {
      return std::monostate{};
    }
  }
  using Assessment = decltype(assess(std::declval<Driver&>(), std::declval<Event&>(), std::declval<Result&>()));
  static constexpr bool is_assessed = !std::same_as<Assessment, std::monostate>;

  std::size_t kind = 0, bytes = 0;
  std::size_t count = 0, valid_count = 0;  // the events that all items stand for, and those that are not damaged
  bool has_valid = false;                  // an item that is not damaged, which may stand for no event
  std::vector<Event> events;
  std::vector<Result> results;  // one for each item
  std::vector<Assessment> assessments;
  std::vector<StageTime> stages;
  std::size_t retries = 0, device_bytes = 0;

  void record(Driver& driver) const {
    for (std::size_t i = 0; i < events.size(); ++i) {
      if constexpr (is_assessed) {
        driver.record(events[i], results[i], assessments[i]);
      } else {
        driver.record(events[i], results[i]);
      }
    }
  }
};

/// One stream with its Reconstructor. One thread at a time may use it.
template <EventDriver Driver>
class Lane {
 public:
  using Batch = EventBatch<Driver>;

  explicit Lane(Stream stream) : stream_(std::move(stream)) {}

  /// Returns whether that took a new Reconstructor.
  bool prepare(Driver& driver, const Batch& batch) {
    if (!batch.has_valid || (reconstructor_ && kind_ == batch.kind)) return false;
    reconstructor_.reset();
    reconstructor_ = driver.make_reconstructor(stream_, kind_ = batch.kind);
    return true;
  }
  void free() { reconstructor_.reset(); }

  void pack(const Batch& batch) {
    std::vector<const decltype(Driver::Event::data)*> valid;
    for (const auto& event : batch.events) {
      if (!event.damaged) valid.push_back(&event.data);
    }
    if (!valid.empty()) reconstructor_->pack(valid);
  }

  /// Runs passes until the outputs fit.
  void complete(Batch& batch, PassClocks& clocks, bool times_stages) {
    while (batch.has_valid) {
      batch.stages = clocks.run_pass(*reconstructor_, times_stages ? batch.valid_count : 0);
      if (!reconstructor_->grow()) break;
      ++batch.retries;
    }
  }

  void unpack(const Driver& driver, Batch& batch) {
    if (batch.has_valid) {
      batch.results = reconstructor_->unpack();
      batch.device_bytes = reconstructor_->upload_bytes() + reconstructor_->working_memory().size();
    }
    // From the back, each result moves to its item's place.
    std::size_t left = batch.results.size();
    batch.results.resize(batch.events.size());
    for (std::size_t end = batch.events.size(); left < end; --end) {
      const std::size_t i = end - 1;
      if (!batch.events[i].damaged) {
        batch.results[i] = std::move(batch.results[--left]);
        continue;
      }
      batch.results[i] = {};
      batch.results[i].status = "bad_input";
    }
    if constexpr (Batch::is_assessed) {
      batch.assessments.resize(batch.events.size());
      for_each_index(batch.events.size(), [&](std::size_t i) {
        batch.assessments[i] = Batch::assess(driver, batch.events[i], batch.results[i]);
      });
    }
  }

 private:
  Stream stream_;
  std::unique_ptr<ReconstructorOf<Driver>> reconstructor_;
  std::size_t kind_ = 0;
};

}  // namespace common
