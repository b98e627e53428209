// SPDX-License-Identifier: Apache-2.0
// One batch on its way through a pipeline.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

#include <reko/session/batch.hpp>
#include <reko/session/detail/graph.hpp>

namespace reko {

/// Called with a stage's name when its kernels have been enqueued.
using StageObserver = std::function<void(std::string_view stage)>;

/// What Session::submit() and prepare() return. A Job and its results last until its Session starts another batch on
/// the same stream. After that its functions throw std::logic_error.
template <class Exec, class Pipeline, class... Arguments>
class Job {
  using Memory = MemoryOf<Exec>;
  using Host = HostMemoryOf<Exec>;
  using Returned = std::invoke_result_t<const Pipeline&, const Batch<Exec>&, const Arguments&...>;

  static_assert(
      detail::Rebased<Returned, Memory, Host>::has_columns,
      "reko: a pipeline returns columns, or a tuple of them, or an aggregate that is a template of their memory space");

 public:
  /// What the pipeline returns, with its columns in host memory.
  using Result = typename detail::Rebased<Returned, Memory, Host>::Type;

  Job(std::shared_ptr<detail::Slot<Exec>> slot, Pipeline pipeline, Arguments... arguments)
      : slot_(std::move(slot)),
        batch_(slot_->batch),
        pipeline_(std::move(pipeline)),
        arguments_(std::move(arguments)...),
        result_(lay_out()) {}
  Job(const Job&) = delete;
  Job(Job&&) noexcept = default;
  Job& operator=(const Job&) = delete;
  Job& operator=(Job&& other) noexcept {
    if (this != &other) {  // a lambda cannot be assigned
      std::destroy_at(this);
      std::construct_at(this, std::move(other));
    }
    return *this;
  }
  /// Waits for the batch, whose kernels may read what the pipeline owns.
  ~Job() {
    if (slot_ && slot_->batch == batch_) slot_->wait();
  }

  /// Waits for the batch. If events overflowed, it enlarges the outputs and runs the batch again, until they fit or
  /// that does not help. A flagged event has no rows from the stage that flagged it on: see status().
  [[nodiscard]] Result result() {
    while (!is_complete_) {
      if (!is_downloaded_) start();
      is_complete_ = !grow();
    }
    return last_result();
  }
  /// A row for each event, as result() leaves them. Empty if no stage of the pipeline has a status.
  [[nodiscard]] Status<Host> status() {
    std::ignore = result();
    return slot().statuses.front();
  }

  /// Runs the batch again on what its inputs hold now. Refill them only after result() has returned. On CUDA this
  /// replays a graph, which saves most of the launches' time, so all kernels must be ones that CUDA can capture.
  void resubmit() {
    graph_.launch(slot().exec, [this] { start(); });
    slot().is_busy = is_downloaded_ = true;
    is_complete_ = false;
  }

  // The steps of a batch, for a caller that times or interleaves them. The first three only enqueue.

  void upload() { busy_slot().input.upload(slot_->exec); }
  /// May be repeated on one upload.
  void enqueue(const StageObserver& after_stage = {}) {
    detail::Pass<Exec> pass{&busy_slot(), false, &after_stage};
    is_downloaded_ = is_complete_ = false;
    call(pass);
    for (const auto& own : slot_->pass_statuses) {
      if (own.is_cut && !own.is_cleared) clear_status(slot_->exec, own.columns);
    }
    pass.turn_to({});
  }
  void download() {
    const detail::Slot<Exec>& own = busy_slot();
    const std::size_t bytes = own.layout.returned_bytes();
    copy(own.exec, own.results.first(bytes), own.working.first(bytes));
    for (const auto& other : own.layout.others()) {
      copy(own.exec, Span<std::byte, Host>(own.results.data() + other.offset, other.bytes),
           Span<const std::byte, Memory>(other.data, other.bytes));
    }
    is_downloaded_ = true;
  }
  /// Waits, and gives what the last download() brought, whatever overflowed.
  [[nodiscard]] const Result& last_result() {
    slot().wait();
    return result_;
  }
  /// Waits. True if an event of the last download() overflowed, and the outputs were enlarged: enqueue the batch again.
  bool grow() {
    slot().wait();
    if (!is_downloaded_ || !slot_->capacities.grow(slot_->statuses)) return false;
    result_ = lay_out();
    return true;
  }

  /// Of the batch's outputs that have an Estimate of this quantity.
  [[nodiscard]] std::size_t capacity(Quantity quantity) const { return slot().capacities.of(quantity); }
  /// Waits, and gives those outputs another capacity.
  void set_capacity(Quantity quantity, std::size_t rows) {
    slot().wait();
    slot_->capacities.set(quantity, rows);
    result_ = lay_out();
  }

  /// The device memory of this batch's outputs, intermediate results and workspace.
  [[nodiscard]] Span<std::byte, Memory> working_memory() const {
    return slot().working.first(slot_->layout.bytes() + slot_->workspace_bytes);
  }
  [[nodiscard]] std::size_t input_bytes() const { return slot().input.bytes(); }
  [[nodiscard]] std::size_t result_bytes() const { return slot().layout.result_bytes(); }

 private:
  [[nodiscard]] detail::Slot<Exec>& slot() const {
    if (!slot_ || slot_->batch != batch_) {
      throw std::logic_error("reko::Job: its memory has gone to a later batch; a Session has one batch on each stream");
    }
    return *slot_;
  }
  detail::Slot<Exec>& busy_slot() {
    slot().is_busy = true;
    return *slot_;
  }

  void start() {
    upload();
    enqueue();
    download();
  }

  Returned call(detail::Pass<Exec>& pass) const {
    slot_->pass_statuses.assign(1, {});
    const Batch<Exec> batch(pass);
    return std::apply(std::as_const(pipeline_), std::tuple_cat(std::tie(batch), arguments()));
  }
  [[nodiscard]] std::tuple<const Arguments&...> arguments() const { return arguments_; }

  /// Measures the pipeline, finds memory for it, and says where its results will be. If that throws, the Job is over.
  Result lay_out() {
    detail::Slot<Exec>& own = slot();
    ++own.batch;
    own.layout.clear();
    own.workspace_bytes = 0;
    detail::Pass<Exec> pass{&own, true};
    const Returned returned = call(pass);

    const auto mark = [&own](void* address, std::size_t bytes) {
      own.layout.mark_returned(address, bytes);
      return address;
    };
    detail::rebase<Memory, Memory>(returned, mark);
    for (const auto& status : own.pass_statuses) detail::rebase<Memory, Memory>(status.columns, mark);
    own.layout.close();
    own.results.reserve(own.layout.result_bytes());
    own.working.reserve(own.layout.bytes() + own.workspace_bytes);

    const auto to_host = [&own](void* address, std::size_t bytes) -> void* {
      return own.results.data() + own.layout.result_offset(address, bytes);
    };
    own.statuses.clear();
    for (const auto& status : own.pass_statuses)
      own.statuses.push_back(detail::rebase<Memory, Host>(status.columns, to_host));
    Result result = detail::rebase<Memory, Host>(returned, to_host);
    batch_ = own.batch;
    graph_ = {};
    is_downloaded_ = is_complete_ = false;
    return result;
  }

  std::shared_ptr<detail::Slot<Exec>> slot_;
  std::uint64_t batch_;
  Pipeline pipeline_;
  std::tuple<Arguments...> arguments_;
  detail::Graph<Exec> graph_;
  bool is_downloaded_ = false, is_complete_ = false;
  Result result_;
};

}  // namespace reko
