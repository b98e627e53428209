// SPDX-License-Identifier: Apache-2.0
// What went wrong with each event of a batch.
#pragma once

#include <cstddef>
#include <cstdint>

#include <reko/core/columns.hpp>
#include <reko/core/detail/launch.hpp>
#include <reko/core/detail/require.hpp>
#include <reko/core/faults.hpp>
#include <reko/core/span.hpp>

namespace reko {

/// The flaw that the `quantity` of a status or Outcome holds, if its fault is bad_input.
KOKKOS_INLINE_FUNCTION constexpr Flaw flaw_of(Quantity quantity) { return static_cast<Flaw>(quantity); }

template <template <class> class Field>
struct StatusFields {
  Field<Fault> fault;  ///< the event's first fault, which stays: later kernels skip the event
  Field<Index>
      needed;  ///< with overflow or too_large, the rows that this event needed; with bad_input, the row at fault
  Field<Quantity> quantity;  ///< and of what; with bad_input, see flaw_of()

  static constexpr ColumnInfo columns[] = {{"fault"}, {"needed"}, {"quantity"}};
};

/// One row for each event. Its size is the number of events in the batch.
template <class Memory>
using Status = Columns<StatusFields, Memory>;

/// What a team function returns to each of its threads. All threads of a team must make the call, which starts and ends
/// with a barrier. The team's vector length must be 1, and on a GPU its size a power of two.
struct Outcome {
  Fault fault = Fault::ok;
  Index count = 0;  ///< rows written; with overflow or too_large, rows needed; with bad_input, the row at fault
  Quantity quantity = Quantity::rows;
};

namespace detail {

KOKKOS_FORCEINLINE_FUNCTION constexpr Outcome bad_input(Flaw flaw, std::size_t row = 0) {
  return {Fault::bad_input, static_cast<Index>(row), static_cast<Quantity>(flaw)};
}

struct FillStatus {
  static constexpr const char* label = "reko::clear_status";
  Status<AnyMemory> status;
  Fault fault;

  KOKKOS_FUNCTION void operator()(std::size_t event) const { status.set_row(event, {fault, 0, Quantity::rows}); }
};

struct AdmitEvents {
  static constexpr const char* label = "reko::clear_status::admit";
  Span<const Index, AnyMemory> events;
  Status<AnyMemory> status;

  KOKKOS_FUNCTION void operator()(std::size_t i) const {
    if (events[i] < status.size()) status.fault[events[i]] = Fault::ok;
  }
};

}  // namespace detail

/// Marks every event ok. Starts each batch.
template <class Exec>
void clear_status(const Exec& exec, const Status<MemoryOf<Exec>>& status) {
  detail::Require("clear_status").bound("status", status);
  detail::launch_range(exec, status.size(), detail::FillStatus{status, Fault::ok});
}

/// Marks the listed events ok and all others skipped. List each event once; numbers beyond the batch are ignored.
template <class Exec>
void clear_status(const Exec& exec, const Span<const Index, MemoryOf<Exec>>& events,
                  const Status<MemoryOf<Exec>>& status) {
  const detail::Require require("clear_status");
  require.bound("events", events);
  require.bound("status", status);
  detail::launch_range(exec, status.size(), detail::FillStatus{status, Fault::skipped});
  detail::launch_range(exec, events.size(), detail::AdmitEvents{events, status});
}

}  // namespace reko
