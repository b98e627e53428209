// SPDX-License-Identifier: Apache-2.0
// Reads the next small files on all cores, and gives what they held when their turn comes.
#pragma once

#include <cstddef>
#include <deque>
#include <exception>
#include <filesystem>
#include <functional>
#include <utility>
#include <vector>

#include "support/io/records.hpp"

namespace common {

template <class Event>
class ReadAhead {
 public:
  using Path = std::filesystem::path;
  using EventSink = std::function<void(Event&&)>;
  /// Returns the number of events. It is called on any thread.
  using Read = std::function<std::size_t(const Path&, const EventSink&, const ProblemSink&)>;

  explicit ReadAhead(Read read) : read_(std::move(read)) {}

  /// A regular file for which `read` will be called, after those that were expected before it.
  void expect(const Path& file) { expected_.push_back(file.native()); }

  /// As the Read does, for any file.
  std::size_t read(const Path& file, const EventSink& on_event, const ProblemSink& on_problem) {
    if (expected_.empty() || expected_.front() != file.native()) return read_(file, on_event, on_problem);
    while (started_.size() < std::min<std::size_t>(expected_.size(), 2 * file_threads()))
      start(expected_[started_.size()]);
    expected_.pop_front();
    std::future<Outcome> next = std::move(started_.front());
    started_.pop_front();
    Outcome outcome = next.get();
    outcome.findings.deliver(on_event, on_problem);
    if (outcome.failure) std::rethrow_exception(outcome.failure);
    return outcome.events;
  }

  ~ReadAhead() {
    for (const std::future<Outcome>& outcome : started_) outcome.wait();
  }
  ReadAhead(const ReadAhead&) = delete;
  ReadAhead& operator=(const ReadAhead&) = delete;

 private:
  struct Outcome {
    Findings<Event> findings;
    std::size_t events = 0;
    std::exception_ptr failure;
  };

  void start(const Path& file) {
    const auto task = std::make_shared<std::packaged_task<Outcome()>>([this, file] {
      Outcome outcome;
      try {
        outcome.events = read_(file, outcome.findings.event_sink(), outcome.findings.problem_sink());
      } catch (...) {
        outcome.failure = std::current_exception();
      }
      return outcome;
    });
    started_.push_back(task->get_future());
    start_task([task] { (*task)(); });
  }

  Read read_;
  std::deque<std::string> expected_;
  std::deque<std::future<Outcome>> started_;  // for the first of those
};

}  // namespace common
