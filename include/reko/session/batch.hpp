// SPDX-License-Identifier: Apache-2.0
// What a pipeline gets from a Session: the stream, memory and status of one batch of events.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string_view>
#include <utility>

#include <reko/core/limits.hpp>
#include <reko/core/ragged.hpp>
#include <reko/session/detail/slot.hpp>
#include <reko/session/estimate.hpp>

namespace reko {

/// A pipeline is called twice for each batch: to measure its memory, and to enqueue its work. So it must ask for the
/// same columns each time, and touch their values only in the kernels of a stage(). Copies of a Batch share all this.
template <class Exec = Kokkos::DefaultExecutionSpace>
class Batch {
 public:
  using Memory = MemoryOf<Exec>;

  explicit Batch(detail::Pass<Exec>& pass) : pass_(&pass) {}

  [[nodiscard]] const Exec& exec() const { return pass_->slot->exec; }

  /// The status, for a stage that knows the number of events. The first such call sets it. The Session clears the
  /// status.
  [[nodiscard]] Status<Memory> status(std::size_t events) const {
    if (!own_status().is_cut) own_status() = {columns<StatusFields>(events), true, false};
    detail::Require("Batch").equal("the number of events in a stage's input", events, status().size());
    return status();
  }
  /// The status, once a stage has given the number of events.
  [[nodiscard]] Status<Memory> status() const {
    detail::Require("Batch").that(own_status().is_cut, "the number of events is not known: call status(events) first");
    return own_status().columns;
  }
  [[nodiscard]] std::size_t events() const { return status().size(); }

  /// The same batch, for calls that are to count as one stage of this name, which must outlive the pipeline's call.
  [[nodiscard]] Batch named(std::string_view stage) const {
    Batch other = *this;
    other.name_ = stage;
    return other;
  }
  /// The same batch with a fresh status of its own, for steps whose faults are to leave the other results alone.
  [[nodiscard]] Batch branch() const {
    Batch other = *this;
    other.status_ = pass_->slot->pass_statuses.size();
    pass_->slot->pass_statuses.emplace_back();
    if (own_status().is_cut) other.own_status() = {columns<StatusFields>(events()), true, false};
    return other;
  }

  /// Uninitialised memory, which lasts as long as the batch. It is copied to the host if the pipeline returns it.
  template <class T>
  [[nodiscard]] Span<T, Memory> span(std::size_t size) const {
    return {static_cast<T*>(pass_->cut(size * sizeof(T))), size};
  }
  template <template <template <class> class> class Fields>
  [[nodiscard]] Columns<Fields, Memory> columns(std::size_t size) const {
    return {pointers<Fields>(size, detail::FieldNumbers<Fields>{}), size};
  }
  template <template <template <class> class> class Fields>
  [[nodiscard]] Ragged<Fields, Memory> ragged(std::size_t segments, std::size_t capacity) const {
    return {span<Index>(segments + 1), columns<Fields>(capacity)};
  }

  /// The capacity for an output that follows from so many units of input.
  [[nodiscard]] std::size_t capacity(const Estimate& estimate, std::size_t input) const {
    return pass_->slot->capacities.of(pass_->outputs++, estimate, input);
  }

  /// Calls launch(workspace), with a workspace of at least these bytes, unless the pipeline is being measured.
  template <class Launch>
  void stage(std::string_view name, std::size_t workspace_bytes, const Launch& launch) const {
    detail::Slot<Exec>& slot = *pass_->slot;
    if (pass_->measures) {
      slot.workspace_bytes = std::max(slot.workspace_bytes, workspace_bytes);
      return;
    }
    pass_->turn_to(name_.empty() ? name : name_);
    if (own_status().is_cut && !std::exchange(own_status().is_cleared, true)) clear_status(exec(), status());
    launch(Workspace<Memory>(slot.working.data() + slot.layout.bytes(), slot.workspace_bytes));
  }
  /// Calls launch(), likewise.
  template <class Launch>
  void stage(std::string_view name, const Launch& launch) const {
    stage(name, 0, [&launch](const Workspace<Memory>& /*workspace*/) { launch(); });
  }

 private:
  [[nodiscard]] auto& own_status() const { return pass_->slot->pass_statuses[status_]; }

  template <class T>
  void point(T*& column, std::size_t size) const {
    column = span<T>(size).data();
  }
  template <template <template <class> class> class Fields, std::size_t... I>
  [[nodiscard]] Fields<Pointer> pointers(std::size_t size, std::index_sequence<I...> /*numbers*/) const {
    Fields<Pointer> result{};
    (point(detail::field<I, sizeof...(I)>(result), size), ...);
    return result;
  }

  detail::Pass<Exec>* pass_;
  std::size_t status_ = 0;
  std::string_view name_;
};

}  // namespace reko
