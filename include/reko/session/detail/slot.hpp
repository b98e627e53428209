// SPDX-License-Identifier: Apache-2.0
// The memory of one batch in flight, and the state of a pass over its pipeline.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string_view>
#include <utility>
#include <vector>

#include <reko/session/detail/capacities.hpp>
#include <reko/session/detail/layout.hpp>
#include <reko/session/mirror.hpp>

namespace reko::detail {

template <class Exec>
struct Slot {
  Exec exec;
  std::shared_ptr<std::vector<Estimate>> learned;
  Mirror<Exec> input;
  Arena<MemoryOf<Exec>> working;  ///< the layout's columns, and then the workspace
  Arena<HostMemoryOf<Exec>> results;
  Capacities capacities{*learned};
  Layout layout;
  std::size_t workspace_bytes = 0;
  std::vector<Status<AnyMemory>> statuses;  ///< on the host; the first is the batch's own
  std::uint64_t batch = 0;                  ///< counts the batches that have had this slot
  bool is_busy = false;                     ///< work may be on the stream

  struct PassStatus {
    Status<MemoryOf<Exec>> columns;
    bool is_cut = false, is_cleared = false;
  };
  std::vector<PassStatus> pass_statuses;

  Slot(Exec space, const Allocator& allocator, std::shared_ptr<std::vector<Estimate>> shared)
      : exec(std::move(space)),
        learned(std::move(shared)),
        input(allocator),
        working("reko::Session::working", allocator.device),
        results("reko::Session::results", allocator.host) {}
  Slot(const Slot&) = delete;
  Slot& operator=(const Slot&) = delete;
  ~Slot() { wait(); }

  void wait() {
    if (std::exchange(is_busy, false)) exec.fence("reko::Session::wait");
  }
};

/// One call of a pipeline, which either measures or enqueues.
template <class Exec>
struct Pass {
  Slot<Exec>* slot;
  bool measures;
  const std::function<void(std::string_view)>* after_stage = nullptr;
  std::size_t columns = 0, outputs = 0;  ///< asked for so far
  std::string_view stage{};

  void* cut(std::size_t bytes) {
    return measures ? slot->layout.add(bytes) : slot->working.data() + slot->layout.offset_of(columns++, bytes);
  }

  /// Successive calls of one name are one stage.
  void turn_to(std::string_view next) {
    if (next != stage && !stage.empty() && after_stage != nullptr && *after_stage) (*after_stage)(stage);
    stage = next;
  }
};

}  // namespace reko::detail
