// SPDX-License-Identifier: Apache-2.0
#include "harness/timer.hpp"

#include <chrono>
#include <cstddef>
#include <span>
#include <utility>

#include "harness/gpu.hpp"

namespace bench {

using Clock = std::chrono::steady_clock;
using Streams = std::span<const common::Stream>;

double wall_seconds(const Action& work) {
  const auto start = Clock::now();
  work();
  return std::chrono::duration<double>(Clock::now() - start).count();
}

#if defined(REKO_DETAIL_GPU)

/// Events on the first stream. The others wait for the first event, and are waited for by each later one.
class Timer::Marks {
 public:
  Marks() : joint_(create()), events_{create(), create()} {}
  ~Marks() {
    events_.push_back(joint_);
    for (const Event event : events_) static_cast<void>(REKO_DETAIL_GPU(EventDestroy)(event));
  }

  void start(Streams streams) {
    count_ = 0;
    record(streams.front());
    for (const common::Stream& other : streams.subspan(1)) {
      require_success(REKO_DETAIL_GPU(StreamWaitEvent)(native_stream(other), events_.front(), 0));
    }
  }
  void add(Streams streams) {
    for (const common::Stream& other : streams.subspan(1)) {
      require_success(REKO_DETAIL_GPU(EventRecord)(joint_, native_stream(other)));
      require_success(REKO_DETAIL_GPU(StreamWaitEvent)(native_stream(streams.front()), joint_, 0));
    }
    record(streams.front());
  }
  [[nodiscard]] std::size_t count() const { return count_; }
  [[nodiscard]] double seconds_before(std::size_t mark) const {
    float milliseconds = 0;
    require_success(REKO_DETAIL_GPU(EventSynchronize)(events_[mark]));
    require_success(REKO_DETAIL_GPU(EventElapsedTime)(&milliseconds, events_[mark - 1], events_[mark]));
    return 1e-3 * milliseconds;
  }

 private:
  using Event = REKO_DETAIL_GPU(Event_t);

  static Event create() {
    Event event = nullptr;
    require_success(REKO_DETAIL_GPU(EventCreate)(&event));
    return event;
  }
  void record(const common::Stream& stream) {
    if (count_ == events_.size()) events_.push_back(create());
    require_success(REKO_DETAIL_GPU(EventRecord)(events_[count_++], native_stream(stream)));
  }

  Event joint_;
  std::vector<Event> events_;
  std::size_t count_ = 0;
};

#else

class Timer::Marks {
 public:
  void start(Streams /*streams*/) { times_.assign(1, Clock::now()); }
  void add(Streams streams) {
    for (const common::Stream& stream : streams) stream.wait();
    times_.push_back(Clock::now());
  }
  [[nodiscard]] std::size_t count() const { return times_.size(); }
  [[nodiscard]] double seconds_before(std::size_t mark) const {
    return std::chrono::duration<double>(times_[mark] - times_[mark - 1]).count();
  }

 private:
  std::vector<Clock::time_point> times_;
};

#endif

Timer::Timer(std::vector<common::Stream> streams) : streams_(std::move(streams)), marks_(std::make_unique<Marks>()) {}

Timer::~Timer() = default;

void Timer::start() {
  for (const common::Stream& stream : streams_) stream.wait();
  marks_->start(streams_);
}

void Timer::mark() { marks_->add(streams_); }

std::vector<double> Timer::laps() const {
  std::vector<double> seconds;
  for (std::size_t mark = 1; mark < marks_->count(); ++mark) seconds.push_back(marks_->seconds_before(mark));
  return seconds;
}

}  // namespace bench
