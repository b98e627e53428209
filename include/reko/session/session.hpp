// SPDX-License-Identifier: Apache-2.0
// Owns the memory of a pipeline, so that its caller need not size any.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include <reko/core/table.hpp>
#include <reko/session/job.hpp>

namespace reko {

/// Runs batches of events through pipelines. A pipeline is a function of (const Batch<Exec>&, arguments...) that
/// returns the columns which the host is to get. Each batch takes the next of the Session's streams, in turn. Once
/// batches stop growing, nothing is allocated. One thread at a time may use a Session and its Jobs, and all must end
/// before Kokkos does.
template <class Exec = Kokkos::DefaultExecutionSpace>
class Session {
 public:
  using Host = HostMemoryOf<Exec>;
  using Memory = MemoryOf<Exec>;

  /// With one batch in flight.
  explicit Session(const Exec& exec = Exec(), const Allocator& allocator = {})
      : Session(std::vector<Exec>(1, exec), allocator) {}
  /// With a batch in flight on each of these instances, which need not differ.
  explicit Session(const std::vector<Exec>& streams, const Allocator& allocator = {}) {
    detail::Require("Session").at_least("the number of streams", streams.size(), 1);
    const auto learned = std::make_shared<std::vector<Estimate>>();
    for (const Exec& exec : streams) slots_.push_back(std::make_shared<detail::Slot<Exec>>(exec, allocator, learned));
  }
  Session(const Session&) = delete;
  Session(Session&&) noexcept = default;
  Session& operator=(const Session&) = delete;
  Session& operator=(Session&&) noexcept = default;
  ~Session() = default;

  /// Uninitialised host columns, for you to fill and pass to the next submit(). The first input of a batch waits for
  /// the batch that had its stream before, and ends that one's Job.
  template <template <template <class> class> class Fields>
  [[nodiscard]] Ragged<Fields, Host> input(std::size_t events, std::size_t rows) {
    return input([&](Carver<Host>& carver) { return carver.template ragged<Fields>(events, rows); });
  }
  /// The same, filled with a segment for each of `events`, which are Tables or vectors of rows.
  template <template <template <class> class> class Fields, class Event = std::vector<Row<Fields>>>
  [[nodiscard]] Ragged<Fields, Host> input(const std::vector<Event>& events) {
    std::size_t rows = 0;
    for (const Event& event : events) rows += event.size();
    detail::Require("Session::input").at_most("the number of rows", rows, max_rows);
    const Ragged<Fields, Host> all = input<Fields>(events.size(), rows);
    Index next = all.offsets[0] = 0;
    for (std::size_t event = 0; event < events.size(); ++event) {
      for (const Row<Fields>& row : events[event]) all.rows.set_row(next++, row);
      all.offsets[event + 1] = next;
    }
    return all;
  }
  /// Any columns, as Mirror::cut() gives them.
  template <class Carve>
  requires std::is_invocable_v < const Carve&, Carver<Host>
  & > [[nodiscard]] auto input(const Carve& carve) { return open()->input.cut(carve); }

  /// Gives up the inputs since the last submit(), as after a failure to fill them.
  void discard_inputs() { is_open_ = false; }

  /// Enqueues the inputs' copy, the pipeline and the results' copy, and returns the Job without waiting.
  ///
  /// The pipeline gets each input() as columns on the device. A std::span, or a Kokkos::View that Exec cannot access,
  /// is copied to the inputs first. Either kind of View becomes a Span. The pipeline and all other arguments are copied
  /// into the Job; wrap a large one in std::cref.
  template <class Pipeline, class... Arguments>
  [[nodiscard]] auto submit(Pipeline pipeline, const Arguments&... arguments) {
    auto job = prepare(std::move(pipeline), arguments...);
    job.upload();
    job.enqueue();
    job.download();
    return job;
  }

  /// submit() without enqueueing anything.
  template <class Pipeline, class... Arguments>
  [[nodiscard]] auto prepare(Pipeline pipeline, const Arguments&... arguments) {
    const std::shared_ptr<detail::Slot<Exec>> slot = open();
    is_open_ = false;
    next_ = (next_ + 1) % slots_.size();
    return Job<Exec, Pipeline, decltype(for_device(slot->input, arguments))...>(slot, std::move(pipeline),
                                                                                for_device(slot->input, arguments)...);
  }

 private:
  const std::shared_ptr<detail::Slot<Exec>>& open() {
    detail::Slot<Exec>& slot = *slots_[next_];
    if (!std::exchange(is_open_, true)) {
      slot.wait();
      ++slot.batch;
      slot.input.clear();
      slot.capacities.clear();
    }
    return slots_[next_];
  }

  template <class T, std::size_t Size>
  static Span<const T, Memory> for_device(Mirror<Exec>& input, const std::span<T, Size>& values) {
    using Value = std::remove_const_t<T>;
    const auto own = input.cut([&](Carver<Host>& carver) { return carver.template span<Value>(values.size()); });
    std::ranges::copy(values, own.data());
    return input.on_device(own);
  }
  template <class Argument>
  static auto for_device(Mirror<Exec>& input, const Argument& argument) {
    if constexpr (!Kokkos::is_view_v<Argument>) {
      return input.on_device(argument);
    } else if constexpr (Kokkos::SpaceAccessibility<Exec, typename Argument::memory_space>::accessible) {
      return Span<typename Argument::value_type, Memory>(argument);
    } else {
      const Span<typename Argument::const_value_type, Kokkos::HostSpace> values(argument);
      return for_device(input, std::span(values.data(), values.size()));
    }
  }

  std::vector<std::shared_ptr<detail::Slot<Exec>>> slots_;
  std::size_t next_ = 0;
  bool is_open_ = false;
};

}  // namespace reko
